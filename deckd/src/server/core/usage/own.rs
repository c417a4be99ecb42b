//! Continuing the person's own sessions at the reset, if they have asked for that.

use fleet::{SessionId, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::server::core::Core;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limited {
    pub at: Timestamp,
    pub until: Timestamp,
}

impl Core {
    /// Returns when the next is due.
    pub(super) fn continue_own(&mut self, now: Timestamp) -> Option<Timestamp> {
        let has_gone_on = |id: &SessionId, since| {
            self.present.get(id).and_then(|it| it.agent.as_ref()).is_none_or(|it| it.worked_at > Some(since))
        };
        self.usage.record.own.retain(|id, it| !has_gone_on(id, it.at));
        let due: Vec<_> = self.usage.record.own.extract_if(.., |_, it| it.until <= now).collect();
        for (id, Limited { at, .. }) in due {
            if self.settings.usage_continues_own && self.is_as_left(id, at) {
                self.continue_turn(id);
            }
        }
        self.usage.record.own.values().map(|it| it.until).min()
    }

    fn is_as_left(&self, id: SessionId, since: Timestamp) -> bool {
        let is_free = match self.live(id) {
            Some(live) => live.sight().draft.is_some_and(|it| it.is_empty()),
            None => self.present.get(&id).is_some_and(|it| it.state == State::Parked),
        };
        is_free && !self.queues.contains_key(&id) && !self.was_typed_into(id, since)
    }
}
