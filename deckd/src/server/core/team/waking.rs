//! Getting wakes to a lead, once each: as a message when it is at rest, or as the result of a tool that waits.

use std::path::{Path, PathBuf};

use fleet::State;
use fleet::activity::Phase;
use fleet::message::{Delivery, Message};
use fleet::request::RequestId;
use fleet::team::desk::Desk;
use fleet::team::{Actor, TaskId, TaskState, words};
use fleet::tools::args::WaitForAgents;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::calls::Pending;
use crate::server::core::Core;

/// Claude Code moves a call that takes two minutes to the background.
const PATIENCE_SECONDS: u32 = 100;

pub struct Waiter {
    call: Pending,
    until: Until,
    since: Timestamp,
    deadline: Timestamp,
}

pub enum Until {
    Answered(RequestId),
    /// None of these tasks of this project is working or about to.
    Still(PathBuf, Vec<TaskId>),
}

impl Core {
    pub(super) fn hold_call(&mut self, call: Pending, until: Until, seconds: Option<u32>) {
        let since = Timestamp::now();
        let deadline = since + SignedDuration::from_secs(seconds.unwrap_or(PATIENCE_SECONDS).into());
        self.team.waiters.push(Waiter { call, until, since, deadline });
    }

    pub(super) fn wait_for_agents(&mut self, args: &WaitForAgents, call: Pending) {
        let (roster, actor) = (&self.team.roster, &call.actor);
        let awaited = || {
            let order = args.workstream_id.map(|id| roster.find_order(actor, id)).transpose()?;
            let named =
                args.task_ids.iter().map(|&id| roster.find_task(actor, id)).collect::<Result<Vec<_>, _>>()?;
            let project = named.first().map(|it| &*it.project).or(order.map(|it| &*it.project));
            let project = project.map_or_else(|| actor.project(), Ok)?;
            let open = roster
                .open_tasks()
                .filter(|it| it.project == project && order.is_none_or(|order| order.id == it.order));
            let ids = if named.is_empty() { open.map(|it| it.id).collect() } else { args.task_ids.clone() };
            Ok::<_, String>(Until::Still(project.to_owned(), ids))
        };
        match awaited() {
            Ok(until) => self.hold_call(call, until, args.timeout_sec),
            Err(why) => call.show(Err(anyhow::Error::msg(why))),
        }
    }

    /// The person's own calls take nothing away from a lead.
    pub(super) fn takes_wakes(&self, actor: &Actor, project: &Path) -> bool {
        !actor.is_person() || self.lead_of(project).is_none()
    }

    /// Returns the next deadline.
    pub(in crate::server::core) fn answer_tool_waiters(&mut self, now: Timestamp) -> Option<Timestamp> {
        for Waiter { call, until, since, deadline } in std::mem::take(&mut self.team.waiters) {
            // A prompt that the person has given it meanwhile reaches it only once the call returns.
            let caller = call.actor.session.and_then(|id| self.record(id)?.agent.as_ref());
            let is_met =
                caller.is_some_and(|it| it.prompted_at > Some(since)) || self.is_met(&call.actor, &until);
            let result = match &until {
                _ if call.answer.is_closed() => continue,
                _ if !is_met && now < deadline => {
                    self.team.waiters.push(Waiter { call, until, since, deadline });
                    continue;
                }
                Until::Answered(id) => self.get_answer(&call.actor, *id),
                Until::Still(project, ids) => Ok(self.end_wait(&call.actor, project, ids, !is_met)),
            };
            self.conclude_call(call, result);
        }
        self.team.waiters.iter().map(|it| it.deadline).min()
    }

    fn is_met(&self, actor: &Actor, until: &Until) -> bool {
        let roster = &self.team.roster;
        match until {
            Until::Answered(id) => self.question(*id).is_none_or(|(_, asked)| asked.reply.is_some()),
            Until::Still(project, ids) => {
                let is_needed = roster.desk(project).is_some_and(Desk::is_pressing) && !actor.is_person();
                let mut tasks = ids.iter().filter_map(|&id| roster.task(id));
                is_needed
                    || !tasks.any(|it| {
                        it.state == TaskState::Running
                            || it.state == TaskState::Queued && !roster.is_stuck(it)
                    })
            }
        }
    }

    fn end_wait(&mut self, actor: &Actor, project: &Path, ids: &[TaskId], is_late: bool) -> Value {
        let has_wakes =
            self.team.roster.desk(project).is_some_and(Desk::has_wakes) && self.takes_wakes(actor, project);
        let wakes = if has_wakes { self.team.roster.desk_mut(project).take_wakes() } else { Vec::new() };
        self.wakes_read(project, &wakes);
        let tasks = ids.iter().filter_map(|&id| self.team.roster.task(id));
        json!({
            "timedOut": is_late,
            "tasks": tasks.map(|it| json!({"taskId": it.id, "state": it.state, "why": it.why})).collect::<Value>(),
            "wakes": wakes.into_iter().map(|it| it.text).collect::<Value>(),
        })
    }

    /// For a message that has failed. If it was a lead's, that was told that its task would get it.
    pub(in crate::server::core) fn task_missed(&mut self, message: &Message) {
        self.guest_missed(message.session, message.why.as_deref().unwrap_or_default(), &message.text);
        let task = self.task_in(message.session).filter(|it| it.state.holds_slot()).map(|it| it.id);
        if let Some((id, text)) = task.zip(message.text.strip_prefix(words::FROM_LEAD)) {
            let why = message.why.as_deref().unwrap_or_default();
            self.team.roster.wake_about(id, |task| words::missed(task, why, text, Timestamp::now()));
        }
    }

    /// Tells a lead that has heard a task's question, and come to rest without answering, that the task waits.
    pub(in crate::server::core) fn recall_question(&mut self, id: TaskId, now: Timestamp) {
        let roster = &self.team.roster;
        let is_passed_over = roster.task(id).is_some_and(|task| {
            task.state == TaskState::Idle
                && task.run.has_asked
                && roster.desk(&task.project).is_none_or(|it| !it.has_wakes() && it.posted.is_none())
                && self
                    .lead_of(&task.project)
                    .is_none_or(|it| it.state.is_at_rest() || it.state == State::Parked)
        });
        if is_passed_over {
            self.team.roster.wake_about(id, |task| words::waiting(task, now));
        }
    }

    /// Returns when to try again unprompted.
    pub(in crate::server::core) fn send_wakes(&mut self, now: Timestamp) -> Option<Timestamp> {
        let busy = self.team.roster.desks().filter(|it| it.has_wakes() || it.posted.is_some());
        let projects: Vec<PathBuf> = busy.map(|it| it.project.clone()).collect();
        projects.iter().filter_map(|project| self.wake_lead(project, now)).min()
    }

    /// Takes the wakes that were posted off the desk, if they have arrived.
    pub(in crate::server::core) fn confirm_wakes(&mut self, project: &Path) {
        let posted = self.team.roster.desk(project).and_then(|it| it.posted.as_ref());
        // Claude Code may yet lose one that it has only queued.
        let message = posted.and_then(|it| self.messages.get(&it.message));
        if message.is_some_and(|it| it.delivery == Delivery::Delivered && !it.is_queued)
            && let Some(posted) = self.team.roster.desk_mut(project).posted.take()
        {
            self.wakes_read(project, &posted.wakes);
        }
    }

    fn wake_lead(&mut self, project: &Path, now: Timestamp) -> Option<Timestamp> {
        self.confirm_wakes(project);
        if let Some(posted) = &self.team.roster.desk(project)?.posted {
            let (id, lead) = (posted.message, self.lead_of(project));
            let retry_at = posted.retry_at(lead.is_some_and(|it| it.state == State::Parked));
            let message = self.messages.get(&id);
            let is_of_lead = message.map(|it| it.session) == lead.map(|it| it.id);
            match message.map(|it| it.delivery) {
                Some(Delivery::Waiting | Delivery::Typing | Delivery::Delivered) => return None,
                Some(Delivery::Cancelled) => self.team.roster.desk_mut(project).posted = None,
                Some(Delivery::Failed) if is_of_lead && now < retry_at => return Some(retry_at),
                Some(Delivery::Failed) | None => {
                    self.drop_messages(|it| it.id == id);
                    self.team.roster.desk_mut(project).take_back();
                }
            }
        }
        let (due, lead) = (self.team.roster.desk(project)?.due()?, self.lead_of(project)?);
        let phase = lead.agent.as_ref()?.witnesses.decide(now).phase;
        let is_at_rest = lead.state == State::Parked
            || lead.state != State::Starting
                && lead.ending.is_none()
                && matches!(phase, Phase::Idle | Phase::Failed(_));
        let session = Some(lead.id).filter(|id| is_at_rest && !self.queues.contains_key(id))?;
        if self.hold_on(session).is_some() {
            return None;
        } else if now < due {
            return Some(due);
        }
        let mut desk = std::mem::take(self.team.roster.desk_mut(project));
        desk.post(now, |text| self.post(session, text.to_owned(), false).ok());
        *self.team.roster.desk_mut(project) = desk;
        None
    }
}
