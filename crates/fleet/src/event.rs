//! What happened in a session, as it is stored and streamed.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Session, SessionId};

/// How long before a session's start and after its end an event of it may be.
const MARGIN: SignedDuration = SignedDuration::from_mins(1);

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
    /// The keys among which a session's stored events are. A later one is only streamed.
    pub fn keys_of(session: &Session) -> Range<u64> {
        let key = |at: Timestamp, margin| Event::key_at(at.saturating_add(margin).unwrap_or(at));
        let end = session.ended_at.filter(|_| session.has_ended());
        key(session.started_at, -MARGIN)..end.map_or(u64::MAX, |at| key(at.max(session.started_at), MARGIN))
    }

    pub fn key_at(at: Timestamp) -> u64 {
        u64::try_from(at.as_nanosecond().max(0)).unwrap_or(u64::MAX)
    }
}
