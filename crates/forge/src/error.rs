use jiff::Timestamp;

/// Each is one printable line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(
        "gh is not installed, and pull requests need it; install it (https://cli.github.com) and run `gh auth login`"
    )]
    NoGh,
    #[error("gh is not logged in to {0}; run `gh auth login --hostname {0}`")]
    LoggedOut(String),
    #[error("GitHub's rate limit is used up until {}", .0.strftime("%H:%M:%S UTC"))]
    Limited(Timestamp),
    #[error("GitHub refused it: {said} (HTTP {status})")]
    Refused { status: u16, said: String },
    /// Trying again may help.
    #[error("{0}")]
    Passing(String),
    #[error("{0}")]
    Lasting(String),
}
