//! The first exchange on a connection. These messages only ever gain fields, so that any two versions
//! can tell each other apart, and any `fm` can restart or stop any deckd.

use serde::{Deserialize, Serialize};

use crate::OsText;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Goes up whenever one side could misread a message of the other's, past the handshake.
pub const PROTOCOL: u32 = 7;

/// From the client. A [`crate::Request`] follows at once, unless `control` or `offer` is set.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub version: String,
    pub control: Option<Control>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offer: Option<Box<crate::offer::Offer>>,
}

/// Answered with `Result<(), String>`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    /// Move onto this program, keeping every session.
    Restart { program: OsText },
    /// End every session, then deckd.
    Stop { only_if_empty: bool },
    /// Take this [`crate::spool::Envelope`], which the spool had no room for.
    Hear(serde_json::Value),
}

/// From deckd, before it acts on anything: a client that got no welcome may safely ask again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub protocol: u32,
    pub version: String,
    pub server_pid: u32,
    pub keeper_pid: u32,
    /// The path of deckd's program, and the identity of the file that it was started from.
    pub program: OsText,
    pub program_identity: Option<(u64, u64)>,
    /// What the person should know, such as a full disk.
    pub problems: Vec<String>,
    /// Random for each server, so that one knows a link that leads back to itself.
    #[serde(default)]
    pub instance: u64,
}

impl Welcome {
    /// What to tell the person if this `fm` cannot talk to that deckd.
    pub fn mismatch(&self) -> Option<String> {
        let both = format!(
            "this fm is {VERSION} (protocol {PROTOCOL}) and deckd is {} (protocol {})",
            self.version, self.protocol
        );
        match self.protocol.cmp(&PROTOCOL) {
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Less => {
                Some(format!("{both}; run `fm daemon restart` to update deckd, which keeps every session"))
            }
            std::cmp::Ordering::Greater => Some(format!(
                "{both}; update this fm, or use the one that deckd came with ({})",
                self.program.display()
            )),
        }
    }
}
