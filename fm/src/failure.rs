//! Errors become a message and an exit status here, and nowhere else.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use protocol::client;

pub type Outcome = anyhow::Result<ExitCode>;

/// An error with an exit status other than 1.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub status: u8,
    pub message: String,
}

pub fn usage(message: &str) -> anyhow::Error {
    Failure { status: 2, message: message.to_owned() }.into()
}

/// Prints to standard error, which may be gone.
pub fn say(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "fm: {message}");
}

/// Prints to standard output. Unlike `print!`, this does not panic on a closed pipe.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_ref())?;
    stdout.flush()
}

/// Asks on the terminal. With none, the answer is no.
pub fn says_yes(question: &str) -> io::Result<bool> {
    Ok(io::stdin().is_terminal() && io::stderr().is_terminal() && agrees(&format!("fm: {question}"))?)
}

/// For a caller that knows that there is a terminal.
pub fn agrees(question: &str) -> io::Result<bool> {
    let mut answer = String::new();
    write!(io::stderr(), "{question} [y/N] ")?;
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

pub fn report(error: &anyhow::Error) -> ExitCode {
    // As in `fm logs S | head`.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    say(format_args!("{error:#}"));
    ExitCode::from(match (error.downcast_ref::<Failure>(), error.downcast_ref()) {
        (Some(failure), _) => failure.status,
        (_, Some(client::Error::NotRunning | client::Error::Silent(_))) => 2,
        _ => 1,
    })
}

/// Ends this command the way that a session's program ended.
pub fn exit_as(exit_code: Option<i32>) -> ExitCode {
    let status = exit_code.and_then(|code| u8::try_from(code).ok());
    status.map(ExitCode::from).unwrap_or_else(|| {
        say("the session ended, but its exit status was lost when deckd's keeper died");
        ExitCode::FAILURE
    })
}
