//! Answering the hook at the end of an agent's step, for budgets and for the person's reserve.
//!
//! Claude Code tells its cost only to the status line, and only after 300 ms without news, so a run of quick steps
//! would never be counted. The hook's wait is that pause.

use std::fs;

use claude::hooks::{Hook, STATUS_LINE};
use fleet::SessionId;
use fleet::budget::{Scope, Word};
use fleet::team::Post;
use jiff::{SignedDuration, Timestamp};
use protocol::Response;
use protocol::budget::{Reply, gates};
use tokio::sync::oneshot;

use crate::log::log;
use crate::server::core::Core;
use crate::server::core::requests::Step;

/// For a status line. After that the step's cost counts with the next one's.
const PATIENCE: SignedDuration = SignedDuration::from_secs(3);

/// What shows whether a step's cost has come.
#[derive(Default)]
pub struct Meter {
    /// Of the last status line, and of the last that had a higher cost.
    line_at: Timestamp,
    grew_at: Timestamp,
    /// Of the step's first tool call.
    call_at: Option<Timestamp>,
    /// The person began this turn under the reserve, which is theirs to use.
    has_reserve: bool,
}

pub struct Waiting {
    session: SessionId,
    at: Timestamp,
    reply: oneshot::Sender<Option<String>>,
}

impl Meter {
    /// The cost of a step whose tools took a while has come before its end.
    fn has_counted(&self, ended_at: Timestamp) -> bool {
        self.line_at > ended_at || self.call_at.is_some_and(|at| self.grew_at > at)
    }
}

impl Core {
    pub(super) fn meter(
        &mut self,
        session: SessionId,
        post: &Post,
        at: Timestamp,
        hook: &Hook,
        has_grown: bool,
    ) {
        if hook.event == "SessionStart" || hook.is_prompt() {
            self.budget.stale.insert(Scope::Project(post.project.clone()));
        }
        let meter = self.budget.meters.entry(session).or_default();
        if hook.is_prompt() {
            meter.has_reserve = self.usage.is_in_reserve() && Word::of_prompt(&hook.text) == Word::Person;
        }
        match &*hook.event {
            STATUS_LINE if has_grown => (meter.line_at, meter.grew_at) = (at, at),
            STATUS_LINE => meter.line_at = meter.line_at.max(at),
            "PreToolUse" => _ = meter.call_at.get_or_insert(at),
            _ if hook.ends_step() || hook.is_prompt() => meter.call_at = None,
            _ => {}
        }
    }

    pub(super) fn take_step(&mut self, session: SessionId, at: Timestamp) -> Step {
        self.read_spool();
        let (reply, replied) = oneshot::channel();
        self.budget.steps.push(Waiting { session, at: at.min(Timestamp::now()), reply });
        Step::Later(Box::pin(async {
            let why = replied.await;
            why.map_or(Response::Refused("deckd is stopping".into()), |it| Response::Budget(Reply::Step(it)))
        }))
    }

    /// Returns the next deadline.
    pub(super) fn answer_steps(&mut self, now: Timestamp) -> Option<Timestamp> {
        for step in std::mem::take(&mut self.budget.steps) {
            let post = self.present.get(&step.session).and_then(|it| it.post.as_ref());
            let is_counted = self.budget.meters.get(&step.session).is_some_and(|it| it.has_counted(step.at))
                && !self.awaits_booking(step.session);
            let why = post.and_then(|post| self.stop_for(step.session, post));
            match post.is_none() || why.is_some() || is_counted || now >= step.at + PATIENCE {
                true => _ = step.reply.send(why),
                false => self.budget.steps.push(step),
            }
        }
        self.budget.steps.iter().map(|it| it.at + PATIENCE).min()
    }

    /// Why this agent may take no other step.
    fn stop_for(&self, session: SessionId, post: &Post) -> Option<String> {
        let has_reserve = self.budget.meters.get(&session).is_some_and(|it| it.has_reserve);
        let reserve = || self.usage_hold().filter(|_| self.usage.is_in_reserve() && !has_reserve);
        let at_home = || self.guests.stay_in(session)?.placement.hold.clone();
        self.budget_hold(&post.project, self.payers(post).first().copied()).or_else(at_home).or_else(reserve)
    }

    /// The reserve may have begun or ended.
    pub(in crate::server::core) fn gates_changed(&mut self) {
        self.budget.meters.values_mut().for_each(|it| it.has_reserve &= self.usage.is_in_reserve());
        self.budget.stale.insert(Scope::All);
    }

    fn is_under_limit(&self, session: SessionId, post: &Post) -> bool {
        self.settings.usage_reserve_percent > 0
            || self.is_under_budget(post)
            || self.guests.stay_in(session).is_some_and(|it| it.placement.booked.is_some())
    }

    /// A lead can come to any of its project's open orders in the middle of a turn.
    pub(in crate::server::core) fn is_under_budget(&self, post: &Post) -> bool {
        let is_own = |id: &_| self.team.roster.order(*id).is_some_and(|it| it.project == post.project);
        let open = self.budget.open_orders.iter().copied().filter(|id| post.task.is_none() && is_own(id));
        let orders = self.payers(post).into_iter().chain(open).flat_map(|id| self.scopes_of_order(id));
        let mut scopes = [Scope::All, Scope::Project(post.project.clone())].into_iter().chain(orders);
        scopes.any(|it| self.budget.standing.contains_key(&it))
    }

    /// What the last server left is written anew, or removed.
    pub(super) fn take_up_gates(&mut self) {
        let files = fs::read_dir(gates(&self.shared.paths)).into_iter().flatten().flatten();
        let sessions = files.filter_map(|it| it.file_name().to_str()?.parse().ok());
        self.budget.gates = sessions.map(|id| (id, None)).collect();
    }

    pub(super) fn write_gates(&mut self) {
        let agents =
            self.present.values().filter(|it| it.pid.is_some() || it.state == fleet::State::Starting);
        let agents = agents.filter_map(|it| Some((it.id, it.post.as_ref()?)));
        let gated = agents.filter(|(id, post)| self.is_under_limit(*id, post));
        let wanted =
            gated.map(|(id, post)| (id, Some(self.stop_for(id, post).unwrap_or_default()))).collect();
        let (old, folder) = (std::mem::replace(&mut self.budget.gates, wanted), gates(&self.shared.paths));
        for id in old.keys().filter(|id| !self.budget.gates.contains_key(id)) {
            let _ = fs::remove_file(folder.join(id.to_string()));
        }
        for (id, why) in self.budget.gates.iter_mut().filter(|(id, why)| old.get(id) != Some(why)) {
            let write = |()| fs::write(folder.join(id.to_string()), why.as_deref().unwrap_or_default());
            if let Err(error) = fs::create_dir_all(&folder).and_then(write) {
                log!("cannot write the gate of {id}: {error}");
                *why = None;
            }
        }
        self.budget.meters.retain(|id, _| self.running.contains_key(id));
    }
}
