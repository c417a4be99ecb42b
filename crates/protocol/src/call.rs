//! Running a command on a host, between our `fm` and its `fm call`.
//!
//! We send a [`Call`] and an [`INPUT`] frame, and nothing runs until both have come. The host sends output, and last an
//! [`End`].

use std::time::Duration;

use serde::{Deserialize, Serialize};
use terminal::Size;

use crate::OsText;

/// To the host: all of standard input.
pub const INPUT: u8 = 1;
/// To the host: end the command.
pub const INTERRUPT: u8 = 2;
pub const STDOUT: u8 = 3;
pub const STDERR: u8 = 4;
/// Starts a line of standard output that has the id of the session to attach to.
pub const ATTACH: &str = "\0attach ";

pub const MAX_INPUT_MB: usize = 16;
/// How long a host remembers that it has run a call.
pub const REMEMBERED: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub args: Vec<OsText>,
    pub caller: Caller,
    /// Those variables of ours that describe the terminal.
    pub env: Vec<(String, String)>,
    /// Run it in a session of its own, as it needs a terminal.
    pub in_session: bool,
    /// A call without one only reads: it may run twice, and it ends with the link.
    pub once: Option<Once>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Once {
    pub key: u128,
    /// Not if an earlier try is known to have started it, or was so long ago that the host may have forgotten.
    pub may_start: bool,
    /// Its standard output must not be written to disk.
    pub prints_secret: bool,
}

/// What a command needs to know of the machine that it is run for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    /// What the host is called there.
    pub host: String,
    pub size: Option<Size>,
    pub prints_to_terminal: bool,
    pub can_attach: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Exited(u8),
    /// Likewise, but not all of its output was kept for a second try.
    ExitedUnheard(u8),
    /// The host cannot tell whether it ran, or how it ended.
    Unknown,
}
