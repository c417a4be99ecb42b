//! Secrets, and the commands that only the person may let run. No record here holds a secret's value.

pub mod dotenv;
pub mod listing;
mod sink;
pub mod words;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::sink::{Sink, check_variable};
use crate::audit::Action;
use crate::request::RequestId;
use crate::team::OrderId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    #[default]
    Irreversible,
    Money,
    Credential,
}

/// A command that waits for the person's confirmation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gated {
    pub project: PathBuf,
    pub order: Option<OrderId>,
    pub argv: Vec<String>,
    /// The file that the first word named when it was asked for.
    pub program: PathBuf,
    /// With no link in it.
    pub cwd: PathBuf,
    pub class: Class,
    pub reason: String,
    pub seconds: u32,
    pub secrets: Vec<Passed>,
}

/// A secret that a command gets as the variable `name`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passed {
    pub name: String,
    pub key: String,
    pub sink: Sink,
}

/// A secret that the person is asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub project: PathBuf,
    pub order: Option<OrderId>,
    pub key: String,
    pub why: String,
    pub sink: Sink,
    /// Git does not ignore its file.
    pub is_tracked: bool,
    /// Its sink has something already.
    pub replaces: bool,
}

/// A secret that the person has given. One key may be in several sinks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Secret {
    /// The request that it answered, and its key in the store.
    pub request: RequestId,
    pub project: PathBuf,
    pub key: String,
    pub sink: Sink,
    pub fingerprint: String,
    pub at: Timestamp,
}

/// A secret itself, on its way to or from its sink.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Value(String);

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("***")
    }
}

impl Value {
    /// Half of what Linux allows a variable.
    pub const MAX_BYTES: usize = 64 << 10;

    pub fn exactly(text: String) -> Value {
        Value(text)
    }

    /// Without the line break that ends a pipe's or a file's text.
    pub fn from_lines(text: &str) -> Value {
        Value(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text).to_owned())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn check(&self) -> Result<(), &'static str> {
        match &self.0 {
            text if text.trim().is_empty() => Err("the value is empty"),
            text if text.len() > Value::MAX_BYTES => Err("the value is over the limit of 64 KB"),
            text if text.contains('\0') => Err("the value has a NUL byte; give it in base64"),
            _ => Ok(()),
        }
    }
}

/// What became of a command that the person confirmed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// With its status, or 128 plus the signal that ended it.
    Ran(i32),
    TimedOut,
    Interrupted,
    /// It surely did not start, and why.
    NotRun(String),
    /// It was about to start, and no more is known.
    Unknown,
}

impl Outcome {
    /// From what `fm gated` reported, if it got as far as that, and from why deckd stopped it, if it did.
    pub fn judge(reported: Option<Outcome>, stopped: Option<Outcome>) -> Outcome {
        match (reported, stopped) {
            (None, Some(Outcome::NotRun(why))) => Outcome::NotRun(why),
            (None, _) => Outcome::NotRun("deckd or its session ended before it could start".into()),
            // The command may get deckd's signal before `fm gated` does.
            (
                Some(Outcome::Ran(1..) | Outcome::Interrupted | Outcome::Unknown),
                Some(stopped @ (Outcome::Interrupted | Outcome::TimedOut)),
            ) => stopped,
            (Some(reported), _) => reported,
        }
    }

    pub fn action(&self) -> Action {
        match self {
            Outcome::Ran(_) => Action::Ran,
            Outcome::TimedOut => Action::TimedOut,
            Outcome::Interrupted => Action::Interrupted,
            Outcome::NotRun(_) => Action::NotRun,
            Outcome::Unknown => Action::Unknown,
        }
    }
}
