//! The record of a session.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Shown as eight hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SessionId(pub u32);

impl std::fmt::Display for SessionId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl std::str::FromStr for SessionId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<SessionId, Self::Err> {
        u32::from_str_radix(text, 16).map(SessionId)
    }
}

impl TryFrom<String> for SessionId {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<SessionId, Self::Error> {
        text.parse()
    }
}

impl From<SessionId> for String {
    fn from(id: SessionId) -> String {
        id.to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Claude,
    Program,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Running,
    Exited,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            State::Running => "running",
            State::Exited => "exited",
        }
    }
}

/// The summary that is kept of every session until the person removes it. It is stored as JSON, so a
/// new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub name: String,
    pub kind: Kind,
    /// The name of the git repository that `cwd` is in.
    pub repo: Option<String>,
    pub cwd: String,
    /// The command line, for showing; a long one is cut.
    pub command: String,
    pub pid: Option<u32>,
    pub state: State,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    /// 128 plus the signal if one ended it; `None` if the status could not be collected.
    pub exit_code: Option<i32>,
    /// Why the end of its history was not saved.
    pub history_gap: Option<String>,
}

/// A command line may hold a whole prompt.
const MAX_COMMAND_CHARS: usize = 300;

impl Session {
    pub fn is_live(&self) -> bool {
        self.state != State::Exited
    }

    pub fn end(&mut self, exit_code: Option<i32>, now: Timestamp) {
        (self.state, self.pid, self.exit_code, self.ended_at) = (State::Exited, None, exit_code, Some(now));
    }

    pub fn describe_command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        crate::text::shorten(&shell_words::join(words), MAX_COMMAND_CHARS)
    }
}
