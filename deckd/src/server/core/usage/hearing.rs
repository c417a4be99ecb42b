//! What sessions tell of the login's limits. A turn fails first, and the status line then gives the reset.

use claude::hooks::{Hook, STATUS_LINE};
use claude::limits;
use fleet::activity::{Failure, Phase, Turn};
use fleet::{Kind, Launch, Session, SessionId};
use jiff::{SignedDuration, Timestamp};

use super::own::Limited;
use crate::server::core::Core;

/// Before Escape is pressed again. Two in quick succession would open another menu.
const KEY_PATIENCE: SignedDuration = SignedDuration::from_secs(3);

/// When its last turn failed for a limit, if it did.
fn limited_at(record: &Session) -> Option<Timestamp> {
    let turn = record.agent.as_ref()?.witnesses.turn.as_ref()?;
    (turn.what == Turn::Failed(Failure::Limit)).then_some(turn.at)
}

impl Core {
    /// How the agents that there are, or are about to be, get started.
    pub(super) fn agents_launches(&self) -> impl Iterator<Item = &Launch> {
        let running = self.present.values().filter(|it| it.post.is_some()).map(|it| &it.recipe);
        running.chain(self.team.roster.desks().map(|it| &it.recipe)).flatten().map(|it| &it.launch)
    }

    fn has_agents_login(&self, record: &Session) -> bool {
        let own = record.recipe.as_ref().map(|it| &it.launch);
        record.post.is_some()
            || own.is_some_and(|own| self.agents_launches().any(|it| limits::is_same_login(own, it)))
    }

    pub(in crate::server::core) fn usage_hears(&mut self, id: SessionId, at: Timestamp, hook: &Hook) {
        let (now, record) = (Timestamp::now(), &mut self.usage.record);
        let is_try = record.trying.is_some_and(|(trying, since)| trying == id && since < at);
        match &*hook.event {
            "PreToolUse" | "Stop" if is_try => {
                record.trying = None;
                record.usage.lift(now);
            }
            "StopFailure" => _ = self.take_limit(id, now),
            STATUS_LINE => {
                self.take_reading(id, hook);
                self.take_limit(id, now);
            }
            _ => return,
        }
        self.usage_changed(now);
    }

    fn take_reading(&mut self, id: SessionId, hook: &Hook) {
        let Some(record) = self.present.get(&id) else { return };
        let turn = record.agent.as_ref().and_then(|it| it.witnesses.turn.as_ref());
        let is_telling = hook.limits.is_some() || turn.is_some_and(|it| it.what == Turn::Over);
        if !is_telling || self.usage.readings.insert(id, hook.limits) == Some(hook.limits) {
            return;
        }
        self.usage.readings.retain(|id, _| self.present.contains_key(id));
        if self.has_agents_login(record) || self.agents_launches().next().is_none() {
            self.usage.record.usage.read(hook.limits);
        }
    }

    fn take_limit(&mut self, id: SessionId, now: Timestamp) -> Option<()> {
        let record = self.present.get(&id).filter(|it| it.kind == Kind::Claude)?;
        let (at, reading) = (limited_at(record)?, self.usage.readings.get(&id).copied().flatten());
        let reset = reading
            .and_then(|it| it.full_until(now))
            .filter(|_| record.doing().is_some_and(limits::is_of_plan));
        if record.post.is_none() {
            self.usage.record.own.insert(id, Limited { at, until: reset? });
            self.has_agents_login(record).then_some(())?;
        }
        let record = &mut self.usage.record;
        let was_try = record.trying.is_some_and(|(trying, since)| trying == id && since < at);
        if record.usage.hit(at, reset, was_try, now) {
            record.trying = None;
        }
        Some(())
    }

    /// Whether the person has typed into it since then.
    pub(super) fn was_typed_into(&self, id: SessionId, since: Timestamp) -> bool {
        let typed_at = self.live(id).and_then(|live| live.typed_at());
        typed_at > self.usage.closed_at.get(&id).copied().max(Some(since))
    }

    /// Closes the menu that Claude Code opens at a limit, in a session that fm is to continue. Returns when to look
    /// again, for as long as that menu is fm's to deal with.
    pub(in crate::server::core) fn close_limit_menu(
        &mut self,
        id: SessionId,
        phase: Option<Phase>,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let record = self.present.get(&id).filter(|_| matches!(phase, Some(Phase::Needs(_))))?;
        let at = limited_at(record).filter(|_| record.post.is_some() || self.settings.usage_continues_own)?;
        let live = self.live(id).filter(|_| !self.was_typed_into(id, at))?;
        let due = self.usage.closed_at.get(&id).filter(|it| **it > at).map(|it| *it + KEY_PATIENCE);
        if due.is_some_and(|due| now < due) {
            return due;
        }
        live.dialog().filter(|(dialog, _)| limits::is_menu(dialog))?;
        live.type_keys(&["Escape".to_owned()], false);
        self.usage.closed_at.retain(|id, _| self.present.contains_key(id));
        // The time of a key is known only roughly.
        self.usage.closed_at.insert(id, Timestamp::now() + SignedDuration::from_millis(50));
        Some(now + KEY_PATIENCE)
    }
}
