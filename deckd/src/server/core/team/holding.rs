//! Holding agents for a usage limit or a budget. A turn that a hold cuts short gets its continuation at once, as a
//! stored message that waits out the hold like any other of fm's. So it comes once, whatever happens meanwhile.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use fleet::activity::Phase;
use fleet::message::{Delivery, Message, Sender};
use fleet::team::{Mover, OrderId, TaskState};
use fleet::{SessionId, State};
use jiff::{SignedDuration, Timestamp};

use crate::server::core::Core;

/// Between two agents that go on.
const STAGGER: SignedDuration = SignedDuration::from_millis(500);
/// After a turn is cut short, for the menu that Claude Code may open then.
const SETTLING: SignedDuration = SignedDuration::from_secs(2);
const CONTINUATION: &str =
    "[fm] A limit cut your turn short, and you may work again. Carry on from where you were.";

#[derive(Default)]
pub struct Holds {
    /// When each agent was last seen to be held. A turn's end shows late, and its hold may have gone by then.
    seen_at: HashMap<SessionId, Timestamp>,
    /// Those whose mail has been held, and has yet to get its turn.
    kept: HashSet<SessionId>,
    released_at: Timestamp,
}

impl Core {
    /// What says that the agents of this order, or with none the project's lead, are held.
    pub(in crate::server::core) fn hold_for(&self, project: &Path, order: Option<OrderId>) -> Option<String> {
        self.budget_hold(project, order).or_else(|| self.usage_hold()).map(|why| format!("held, as {why}"))
    }

    /// Likewise for a session.
    pub(in crate::server::core) fn hold_on(&self, session: SessionId) -> Option<String> {
        let post = self.present.get(&session)?.post.as_ref()?;
        let is_let_through =
            self.usage.is_trying(session) && self.budget_hold(&post.project, post.order).is_none();
        let at_home = self.guests.stay_in(session).and_then(|it| it.placement.hold.as_ref());
        let here = || self.hold_for(&post.project, post.order).filter(|_| !is_let_through);
        at_home.map(|why| format!("held, as {why}")).or_else(here)
    }

    /// Likewise, if it has messages and all wait for that.
    pub(in crate::server::core) fn mail_hold(&self, session: SessionId) -> Option<String> {
        let is_all = self.queues.contains_key(&session) && self.mail(session).all(Message::can_be_held);
        is_all.then(|| self.hold_on(session))?
    }

    /// For whatever may have changed the answer of `budget_hold` or `usage_hold`.
    pub(in crate::server::core) fn holds_changed(&mut self) {
        let (holds, present) = (&mut self.team.holds, &self.present);
        holds.seen_at.retain(|id, _| present.contains_key(id));
        holds.kept.retain(|id| self.queues.contains_key(id));
        let agents = present.values().filter(|it| it.post.is_some()).map(|it| it.id);
        for id in agents.chain(self.queues.keys().copied()).collect::<Vec<_>>() {
            self.refresh_later(id);
        }
        self.reschedule();
    }

    /// Why its next message may not go yet, and until when if that is only for a moment.
    pub(in crate::server::core) fn keep_back(
        &mut self,
        session: SessionId,
        now: Timestamp,
    ) -> Option<(String, Option<Timestamp>)> {
        if let Some(why) = self.mail_hold(session) {
            self.team.holds.kept.insert(session);
            return Some((why, None));
        }
        let record = self.present.get(&session)?;
        let settled_at = record.cut_at.unwrap_or_default() + SETTLING;
        // The person's own too, as that menu would take it for its answer.
        if record.state == State::Limited && now < settled_at {
            return Some(("it has just hit a limit".into(), Some(settled_at)));
        }
        self.mail(session).next().filter(|it| it.can_be_held() && self.team.holds.kept.contains(&session))?;
        let due = (self.team.holds.released_at + STAGGER).max(settled_at);
        if now < due {
            return Some(("agents go on one at a time".into(), Some(due)));
        }
        self.team.holds.kept.remove(&session);
        self.team.holds.released_at = now;
        None
    }

    /// Its hook has ended its turn for a hold, so it is continued even if that has gone by now.
    pub(in crate::server::core) fn stopped_by_hold(&mut self, session: SessionId, at: Timestamp) {
        self.team.holds.seen_at.insert(session, at.max(Timestamp::now()));
    }

    /// Before its messages and its task are seen to.
    pub(in crate::server::core) fn tend_hold(&mut self, id: SessionId, phase: Option<Phase>, now: Timestamp) {
        let Some((record, agent)) = self.present.get(&id).and_then(|it| Some((it, it.agent.as_ref()?)))
        else {
            return;
        };
        let (worked_at, is_agent) = (agent.worked_at, record.post.is_some());
        let turn_at = agent.witnesses.turn.as_ref().map(|it| it.at);
        let is_cut = record.cut_at < turn_at && phase.is_some_and(|it| agent.witnesses.was_cut_short(it));
        if let Some(stale) = self.continuation(id).filter(|it| Some(it.sent_at) < worked_at).map(|it| it.id) {
            self.set_delivery(stale, Delivery::Cancelled, Some("it has gone on without it".into()));
        }
        if is_cut {
            self.present.entry(id).and_modify(|it| it.cut_at = turn_at);
            self.save(id);
        }
        if is_agent && self.hold_on(id).is_some() {
            self.team.holds.seen_at.insert(id, now);
        }
        let task = self.task_in(id).or(self.guests.stay_in(id).map(|it| &it.task));
        let is_stopped = task.is_some_and(|it| it.state == TaskState::Cancelled);
        let was_held = is_agent
            && (phase != Some(Phase::Idle) || self.team.holds.seen_at.get(&id).copied() >= worked_at);
        if is_cut && was_held && !is_stopped && self.continuation(id).is_none() {
            self.continue_turn(id);
        }
        self.say_why_held(id, phase);
    }

    pub(in crate::server::core) fn continue_turn(&mut self, session: SessionId) {
        self.team.holds.kept.insert(session);
        let _ = self.post_from(Sender::Hold, session, CONTINUATION.into(), false);
    }

    fn say_why_held(&mut self, session: SessionId, phase: Option<Phase>) {
        let is_still = matches!(phase, None | Some(Phase::Idle | Phase::Failed(_)));
        if self.guests.stay_in(session).is_some() {
            return self.guest_is_held(session, self.mail_hold(session).filter(|_| is_still));
        }
        let task = self.task_in(session).filter(|it| it.state == TaskState::Running && !it.run.is_starting);
        let Some(task) = task else { return };
        let (id, why) = (task.id, self.mail_hold(session).filter(|_| is_still));
        if task.why != why {
            if let Some(why) = &why {
                self.team.roster.move_task(id, TaskState::Running, Mover::Deckd, why, Timestamp::now());
            }
            self.team.roster.edit(id, |task| task.why = why);
        }
    }
}
