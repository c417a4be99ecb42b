//! What happened in a session, as it is stored and streamed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SessionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    State,
    Hook,
    Message,
    Request,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// To the nanosecond, at the source. It is also the event's key, so one that is taken twice is stored once.
    pub at: Timestamp,
    pub session: SessionId,
    pub kind: Source,
    /// The new state, the hook's event, or what became of the message or the request.
    pub name: String,
    pub detail: String,
}

impl Event {
    pub fn key_at(at: Timestamp) -> u64 {
        u64::try_from(at.as_nanosecond().max(0)).unwrap_or(u64::MAX)
    }
}
