//! Leads and their tasks. [`Roster`] holds the records and decides; this performs what follows. Each step is
//! derived from stored state, so a new server simply carries on.

mod asking;
mod calls;
mod holding;
mod leads;
mod orders;
mod rows;
mod starting;
mod tending;
mod waking;
mod workshop;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fleet::names::NameError;
use fleet::team::{Order, OrderId, Roster, Task, TaskId};
use fleet::{Session, SessionId};
use jiff::Timestamp;
use protocol::Response;
use protocol::team::TASKS_IN_A_PAGE;

pub use self::calls::{Pending, Receipt};
pub use self::rows::{last_entries, lean};
pub use self::starting::{SETUP_LIMIT, SHORTAGE_PACE};
pub use self::tending::{detail_of, findings_of};
use self::waking::Waiter;
pub use self::workshop::{Bench, find_repo};
use super::Core;
use crate::server::history::tables::{DESKS, ORDERS, StoredTeam, TASKS};

#[derive(Default)]
pub struct Team {
    pub roster: Roster,
    /// The newest last.
    receipts: VecDeque<Receipt>,
    waiters: Vec<Waiter>,
    /// The tasks whose worktree is being made, each with what stops that until it has been used.
    preparing: HashMap<TaskId, Option<Arc<AtomicBool>>>,
    /// Those whose work git is being asked about.
    checking: Vec<TaskId>,
    started_at: Timestamp,
    holds: holding::Holds,
    /// When to schedule again although no record has changed.
    pub schedule_at: Option<Timestamp>,
}

impl Team {
    pub fn schedule_soon(&mut self) {
        self.schedule_at = Some(Timestamp::UNIX_EPOCH);
    }
}

impl Core {
    /// For a change of settings, or a new server.
    pub(super) fn reschedule(&mut self) {
        self.team.schedule_soon();
        self.stir_away();
        self.guests.stir();
    }

    pub(super) fn save_team(&mut self) {
        let (changed, roster, archive) =
            (self.team.roster.take_changed(), &self.team.roster, &self.shared.archive);
        for order in changed.orders.iter().filter_map(|&id| roster.order(id)) {
            archive.put(ORDERS, order.id.0, Some(order.clone()));
            self.watchers.tell(|pending| {
                pending.orders.insert(order.id, order.clone());
                // One that is reopened may be new to a watcher.
                pending.tasks.extend(roster.tasks_of(order.id).map(|it| (it.id, self.with_cost(it))));
            });
        }
        for task in changed.tasks.iter().filter_map(|&id| roster.task(id)) {
            let task = self.with_cost(task);
            self.watchers.tell(|pending| drop(pending.tasks.insert(task.id, task.clone())));
            archive.put(TASKS, task.id.0, Some(task));
        }
        for desk in changed.desks.iter().filter_map(|project| roster.desk(project)) {
            archive.put(DESKS, desk.key, Some(desk.clone()));
        }
        self.budget_hears_of_team(&changed);
    }

    /// Before the spool is read, as that may have a task's last words.
    pub(super) fn take_up_team(
        &mut self,
        StoredTeam { orders, tasks, desks, mut receipts, changes, lanes, deliveries }: StoredTeam,
    ) {
        self.yard.train.take_up(changes, lanes);
        self.take_up_deliveries(deliveries);
        self.team.roster.take_up(orders, tasks, desks);
        if self.team.receipts.is_empty() {
            receipts.sort_by_key(|it| it.number);
            self.team.receipts = receipts.into();
        }
        self.carry_on_with_team();
    }

    /// Also after a restart that did not come about.
    pub(super) fn carry_on_with_team(&mut self) {
        self.stir_train();
        let unfinished = self.team.roster.open_tasks().filter(|it| it.state.holds_slot());
        for id in unfinished.map(|it| it.id).collect::<Vec<_>>() {
            self.take_up_task(id);
        }
        self.reschedule();
    }

    fn with_cost(&self, task: &Task) -> Task {
        let agent = task.local_session().and_then(|id| self.record(id)?.agent.as_ref());
        Task { cost_usd: agent.and_then(|it| it.cost_usd()).or(task.cost_usd), ..task.clone() }
    }

    /// For a new watcher: the open orders, with all their tasks.
    pub(super) fn team_records(&self) -> (Vec<Order>, Vec<Task>) {
        let orders: Vec<Order> = self.team.roster.open_orders().cloned().collect();
        let tasks =
            orders.iter().flat_map(|it| self.team.roster.tasks_of(it.id)).map(|it| self.with_cost(it));
        let tasks = tasks.collect();
        (orders, tasks)
    }

    pub(super) fn list_team(&self, only: Option<OrderId>, all: bool, after: Option<TaskId>) -> Response {
        let roster = &self.team.roster;
        if let Some(id) = only.filter(|&id| roster.order(id).is_none()) {
            return Response::Refused(format!("there is no order {id}; `fm orders --all` lists them"));
        }
        let orders: Vec<&Order> = match only {
            Some(id) => roster.order(id).into_iter().collect(),
            None if all => roster.orders().take_while(|_| after.is_none()).collect(),
            None => roster.open_orders().collect(),
        };
        let mut tasks: Vec<&Task> = match only {
            None if all => roster.tasks_after(after.unwrap_or(TaskId(0))).take(TASKS_IN_A_PAGE).collect(),
            _ => {
                orders.iter().flat_map(|it| roster.tasks_of(it.id)).filter(|it| Some(it.id) > after).collect()
            }
        };
        tasks.sort_by_key(|it| it.id);
        Response::Team {
            orders: orders.into_iter().filter(|_| after.is_none()).cloned().collect(),
            tasks: tasks.into_iter().take(TASKS_IN_A_PAGE).map(|it| self.with_cost(it)).collect(),
            guests: self.guests.at_work().map(|(_, it)| (it.id, it.repo.clone())).collect(),
        }
    }

    pub(super) fn describe_task(&self, id: TaskId) -> Response {
        match self.team.roster.task(id) {
            Some(task) => Response::Task(self.with_cost(task).into()),
            None => Response::Refused(format!("there is no task {id}; `fm tasks --all` lists them")),
        }
    }

    /// The id of the session of the task that `wanted` names, or else `wanted`.
    pub(super) fn unalias(&self, wanted: &str) -> Result<String, NameError> {
        let task = TaskId::spelled(wanted).and_then(|id| self.team.roster.task(id));
        match task.filter(|_| !self.present.values().any(|it| it.name == wanted)) {
            Some(Task { id, host: Some(host), session: Some(session), .. }) => {
                Err(NameError::Elsewhere(*id, format!("{host}:{session}")))
            }
            Some(task) => task.session.map(|id| id.to_string()).ok_or(NameError::Unstarted(task.id)),
            None => Ok(wanted.to_owned()),
        }
    }

    fn task_in(&self, session: SessionId) -> Option<&Task> {
        let id = self.record(session)?.post.as_ref()?.task?;
        self.team.roster.task(id).filter(|it| it.local_session() == Some(session))
    }

    /// Whether the end of its turn is no news for the person: a task's goes to its lead, if any, and a lead that has
    /// tasks at work has not finished.
    pub(super) fn reports_to_team(&self, record: &Session) -> bool {
        let post = record.post.as_ref().filter(|it| self.lead_of(&it.project).is_some());
        let is_at_work = |project: &Path| {
            self.team.roster.will_wake(project)
                || self.yard.train.open().any(|it| it.project == project && it.is_under_way())
        };
        post.is_some_and(|post| post.task.is_some() || is_at_work(&post.project))
            || self.guests.stay_in(record.id).is_some()
            || self.task_in(record.id).is_some_and(|it| it.run.judges.is_some())
    }
}
