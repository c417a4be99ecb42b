//! Keeping each open run true to its order.

use std::path::Path;

use anyhow::ensure;
use fleet::State;
use fleet::activity::Phase;
use fleet::automation::{Activity, AutomationId, Next, Outcome, Run, Trigger, words};
use fleet::message::{Delivery, Message};
use fleet::notes::Mark;
use fleet::request::{Kind, Request};
use fleet::team::{Gate, Mover, Order, OrderId, TaskKind, TaskState};
use fleet::text::one_line;
use fleet::tools::args::Close;
use jiff::Timestamp;

use crate::server::core::Core;

const MAX_FOLLOW_UP_CHARS: usize = 8000;

impl Core {
    /// Returns when to look again unprompted.
    pub(super) fn follow_runs(&mut self, now: Timestamp) -> Option<Timestamp> {
        let open = self.automations.open.iter().filter_map(|id| self.automations.all.get(id));
        let open: Vec<_> = open.flat_map(|it| it.open_runs().map(|run| (it.id, run.clone()))).collect();
        open.into_iter().filter_map(|(id, run)| self.follow_order(id, run, now)).min()
    }

    fn follow_order(&mut self, id: AutomationId, before: Run, now: Timestamp) -> Option<Timestamp> {
        let order = self.team.roster.order(before.order?)?;
        let (mut run, activity) =
            (before.clone(), self.activity(order, before.outcome == Outcome::Abandoned));
        let next = run.follow(activity, now);
        let (order, project, title) = (order.id, order.project.clone(), order.title.clone());
        if next == Next::TellPerson {
            run.note = self.trouble_of_lead(&project).unwrap_or(run.note);
        }
        if run != before {
            self.keep_run(id, run.clone());
        }
        match next {
            Next::Nothing => return None,
            Next::LookAgain(at) => return Some(at),
            // If it cannot be started, the order is abandoned next.
            Next::RemindLead => drop(self.rouse_for_run(&project, words::reminder(id, order))),
            Next::TellPerson => {
                let text = format!(
                    "{order} \"{title}\" was left open (`fm auto send {id} …`, or `fm order close {order}`), as {}",
                    one_line(&run.note)
                );
                self.tell_person("an automation's order is abandoned", &text);
                self.add_mark(&project, Mark { at: now, text, edit: None });
            }
        }
        Some(now)
    }

    /// What a lead does counts for all its orders, but for one that it `has_left`.
    fn activity(&self, order: &Order, has_left: bool) -> Activity {
        let (roster, waiting) = (&self.team.roster, |what: String| Some(Activity::Waiting(what)));
        let tasks = || roster.open_tasks().filter(|it| it.order == order.id);
        let changes =
            || self.yard.train.open().filter(|it| it.order == Some(order.id) && it.state.is_moving());
        let is_asking =
            |task: &fleet::team::Task| task.local_session().is_some_and(|id| self.inbox.needs_person(id));
        let is_shut = !matches!(order.gate, Gate::Off | Gate::Approved);

        let own = || {
            let has_work = !has_left || tasks().next().is_some();
            if let Some(why) = self.budget_hold(&order.project, Some(order.id)).filter(|_| has_work) {
                return waiting(format!("you, as {why}"));
            }
            let is_at_work = tasks().any(|it| it.state == TaskState::Running && !is_asking(it))
                || changes().any(|it| it.is_under_way())
                || self.usage_hold().is_some() && !has_left;
            if is_at_work {
                return Some(Activity::Working);
            } else if let Gate::Waiting(request) = order.gate {
                return waiting(format!("your approval of its plan, {request}"));
            } else if let Some(task) = tasks().find(|it| is_asking(it)) {
                return waiting(format!("your answer to {}", task.id));
            } else if let Some(change) = changes().find(|it| !it.waits_for_lead()) {
                return waiting(format!("{}; see `fm train`", change.id));
            } else if self.forge.is_delivering(order.id) {
                return waiting("its pull request".into());
            }
            let may_start =
                |it: &&fleet::team::Task| !(roster.is_stuck(it) || is_shut && it.kind == TaskKind::Write);
            tasks().filter(may_start).any(|it| it.state == TaskState::Queued).then_some(Activity::Working)
        };
        let of_lead = || self.activity_of_lead(&order.project).filter(|_| !has_left);
        own().or_else(of_lead).unwrap_or(Activity::Idle)
    }

    fn activity_of_lead(&self, project: &Path) -> Option<Activity> {
        let lead = self.lead_of(project)?;
        let answer_to = |it: &Request| Activity::Waiting(format!("your answer to {}", it.id));
        // No wake gets past either of these.
        if self.inbox.needs_person(lead.id) {
            return self.inbox.requests().find(|it| it.session == lead.id && it.is_dialog()).map(answer_to);
        } else if self.is_held_by_draft(lead.id) {
            return Some(Activity::Waiting("you to send or clear the draft in its lead's input box".into()));
        }
        let has_mail = self.team.roster.desk(project).is_some_and(|it| it.has_wakes() || it.posted.is_some())
            && self.failed_wake(project).is_none();
        // Its state would hide a turn behind a request that its tools have made.
        let agent = lead.agent.as_ref().filter(|_| lead.pid.is_some());
        let phase = agent.map(|it| it.witnesses.decide(Timestamp::now()).phase);
        let is_busy = matches!(phase, Some(Phase::Starting | Phase::Running | Phase::Silent));
        if has_mail || is_busy || self.has_gated_running(project) {
            return Some(Activity::Working);
        }
        // These hold up only the orders that they are about, if any.
        let is_apart = |it: &Request| {
            it.is_offer() || matches!(it.content.kind, Kind::Plan | Kind::Landing(_) | Kind::Budget(_))
        };
        let mut requests = self.inbox.requests().filter(|it| !is_apart(it));
        requests.find(|it| it.session == lead.id || it.content.kind.project() == Some(project)).map(answer_to)
    }

    /// It is tried again and again, which is no work.
    fn failed_wake(&self, project: &Path) -> Option<&Message> {
        let posted = self.team.roster.desk(project)?.posted.as_ref()?;
        self.messages.get(&posted.message).filter(|it| it.delivery == Delivery::Failed)
    }

    /// What is wrong with a lead that has left an order through no choice of its own.
    fn trouble_of_lead(&self, project: &Path) -> Option<String> {
        if let Some(why) = self.failed_wake(project).and_then(|it| it.why.as_ref()) {
            return Some(format!("its lead cannot be reached: {why}"));
        }
        let lead = self.lead_of(project).or_else(|| self.last_lead_of(project))?;
        match (lead.state, lead.exit_code) {
            (_, Some(code @ 1..)) => {
                Some(format!("its lead exited with {code}; see `fm screen {}`", lead.id))
            }
            (State::Failed, _) => Some(format!("its lead's turn failed: {}", lead.doing()?)),
            _ => None,
        }
    }

    fn run_of(&self, order: OrderId) -> Option<(AutomationId, Run)> {
        let charter = self.team.roster.order(order)?.charter.as_ref()?;
        Some((charter.automation, self.open_run(charter.automation, charter.run)?))
    }

    /// Before the order is closed by a call of `close`.
    pub(in crate::server::core) fn take_verdict_on_run(&mut self, close: &Close, now: Timestamp) {
        let Some((id, mut run)) = self.run_of(close.workstream_id) else { return };
        if close.nothing_left {
            let _ = self.edit_automation(id, |it| {
                it.has_nothing_left = it.definition.stops_when_done;
                it.plan_from(now);
            });
        }
        if close.failed {
            run.end(Outcome::Failed, &close.why, now);
            self.keep_run(id, run);
        }
    }

    pub(in crate::server::core) fn end_run_of(
        &mut self,
        order: OrderId,
        by: Mover,
        why: &str,
        now: Timestamp,
    ) {
        if let Some((id, mut run)) = self.run_of(order) {
            run.end(if by == Mover::Person { Outcome::Stopped } else { Outcome::Done }, why, now);
            self.automations.last_failure.remove(&id);
            self.keep_run(id, run);
        }
    }

    /// It goes to the last run's order if that is open, and otherwise starts a run.
    pub(super) fn follow_up(&mut self, id: AutomationId, text: &str) -> anyhow::Result<Run> {
        let (text, automation) = (fleet::message::clean(text)?, self.automation(id)?);
        ensure!(
            text.chars().count() <= MAX_FOLLOW_UP_CHARS,
            "a follow-up has up to {MAX_FOLLOW_UP_CHARS} characters; shorten it"
        );
        let last =
            automation.runs.iter().rfind(|it| it.order.is_some() || it.is_open()).filter(|it| it.is_open());
        let Some(mut run) = last.cloned() else {
            return self.trigger_automation(id, Trigger::FollowUp, text);
        };
        let Some(order) = run.order else { anyhow::bail!("{} is just starting; try again", run.id) };
        self.rouse_for_run(&automation.project.clone(), words::follow_up(order, &text))?;
        run.follow(Activity::Working, Timestamp::now());
        self.keep_run(id, run.clone());
        Ok(run)
    }
}
