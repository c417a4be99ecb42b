//! All orders, tasks and desks, with the indexes that keep the past out of the way of the present.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::desk::{Desk, Wake};
use super::{Gate, Move, Mover, Order, OrderId, Task, TaskId, TaskKind, TaskState};
use crate::text::shorten;

/// A longer history loses lines from its middle.
const MAX_MOVES: usize = 200;
const MAX_NOTE_CHARS: usize = 2000;

#[derive(Default)]
pub struct Roster {
    orders: BTreeMap<OrderId, Order>,
    tasks: BTreeMap<TaskId, Task>,
    desks: BTreeMap<PathBuf, Desk>,
    open: BTreeSet<TaskId>,
    /// With those that have closed since changes were last taken.
    open_orders: BTreeSet<OrderId>,
    by_order: HashMap<OrderId, Vec<TaskId>>,
    last_order: u64,
    changed: Changed,
}

/// What is yet to be stored and told.
#[derive(Default, PartialEq)]
pub struct Changed {
    pub orders: BTreeSet<OrderId>,
    pub tasks: BTreeSet<TaskId>,
    pub desks: BTreeSet<PathBuf>,
}

impl Roster {
    /// Takes in the stored records that are not known here. Those that were known are stored again.
    pub fn take_up(&mut self, orders: Vec<Order>, tasks: Vec<Task>, desks: Vec<Desk>) {
        let changed = Changed {
            orders: self.orders.keys().copied().collect(),
            tasks: self.tasks.keys().copied().collect(),
            desks: self.desks.keys().cloned().collect(),
        };
        orders.into_iter().filter(|it| !changed.orders.contains(&it.id)).for_each(|it| self.add_order(it));
        tasks.into_iter().filter(|it| !changed.tasks.contains(&it.id)).for_each(|it| self.add_task(it));
        desks.into_iter().for_each(|it| _ = self.desks.entry(it.project.clone()).or_insert(it));
        self.changed = changed;
    }

    pub fn take_changed(&mut self) -> Changed {
        self.open_orders.retain(|id| self.orders.get(id).is_some_and(Order::is_open));
        std::mem::take(&mut self.changed)
    }

    pub fn has_changed(&self) -> bool {
        self.changed != Changed::default()
    }

    pub fn order(&self, id: OrderId) -> Option<&Order> {
        self.orders.get(&id)
    }

    pub fn order_mut(&mut self, id: OrderId) -> Option<&mut Order> {
        self.open_orders.insert(id);
        self.orders.get_mut(&id).inspect(|_| _ = self.changed.orders.insert(id))
    }

    pub fn orders(&self) -> impl DoubleEndedIterator<Item = &Order> {
        self.orders.values()
    }

    pub fn open_orders(&self) -> impl DoubleEndedIterator<Item = &Order> {
        self.open_orders.iter().filter_map(|id| self.orders.get(id)).filter(|it| it.is_open())
    }

    pub fn next_order(&mut self) -> OrderId {
        self.last_order += 1;
        OrderId(self.last_order)
    }

    pub fn add_order(&mut self, order: Order) {
        self.last_order = self.last_order.max(order.id.0);
        self.changed.orders.insert(order.id);
        self.open_orders.extend(order.is_open().then_some(order.id));
        self.orders.insert(order.id, order);
    }

    pub fn task(&self, id: TaskId) -> Option<&Task> {
        self.tasks.get(&id)
    }

    /// Its state is changed with [`Roster::move_task`].
    pub fn task_mut(&mut self, id: TaskId) -> Option<&mut Task> {
        self.tasks.get_mut(&id).inspect(|_| _ = self.changed.tasks.insert(id))
    }

    pub fn edit(&mut self, id: TaskId, change: impl FnOnce(&mut Task)) {
        self.task_mut(id).map(change);
    }

    /// Oldest first, here and below.
    pub fn tasks(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.tasks.values()
    }

    pub fn tasks_after(&self, last: TaskId) -> impl Iterator<Item = &Task> {
        self.tasks.range(last..).map(|(_, it)| it).skip_while(move |it| it.id == last)
    }

    pub fn open_tasks(&self) -> impl DoubleEndedIterator<Item = &Task> {
        self.open.iter().filter_map(|id| self.tasks.get(id))
    }

    pub fn tasks_of(&self, order: OrderId) -> impl DoubleEndedIterator<Item = &Task> {
        self.by_order.get(&order).into_iter().flatten().filter_map(|id| self.tasks.get(id))
    }

    pub fn next_task(&self) -> TaskId {
        TaskId(self.tasks.keys().next_back().map_or(1, |last| last.0 + 1))
    }

    pub fn queue(&mut self, task: Task, by: Mover, note: &str, at: Timestamp) {
        let id = task.id;
        self.add_task(task);
        self.move_task(id, TaskState::Queued, by, note, at);
    }

    fn add_task(&mut self, task: Task) {
        self.open.extend(task.state.is_open().then_some(task.id));
        self.by_order.entry(task.order).or_default().push(task.id);
        self.changed.tasks.insert(task.id);
        self.tasks.insert(task.id, task);
    }

    pub fn move_task(&mut self, id: TaskId, to: TaskState, by: Mover, note: &str, at: Timestamp) {
        let Some(task) = self.task_mut(id) else { return };
        task.enter(to, at);
        if task.history.len() >= MAX_MOVES {
            task.history.remove(MAX_MOVES / 2);
        }
        task.history.push(Move { at, by, to, note: shorten(note, MAX_NOTE_CHARS) });
        _ = if to.is_open() { self.open.insert(id) } else { self.open.remove(&id) };
    }

    pub fn desk(&self, project: &Path) -> Option<&Desk> {
        self.desks.get(project)
    }

    pub fn desks(&self) -> impl Iterator<Item = &Desk> {
        self.desks.values()
    }

    pub fn desk_mut(&mut self, project: &Path) -> &mut Desk {
        let key = self.desks.values().map(|it| it.key + 1).max().unwrap_or(0);
        self.changed.desks.insert(project.to_owned());
        self.desks.entry(project.to_owned()).or_insert_with(|| Desk::new(key, project))
    }

    /// Whether the project's lead will hear more without anybody's help.
    pub fn will_wake(&self, project: &Path) -> bool {
        let is_refused = |task: &Task| {
            task.kind == TaskKind::Write
                && self.order(task.order).is_some_and(|it| matches!(it.gate, Gate::Needed | Gate::Denied))
        };
        let goes_on = |task: &Task| match task.state {
            TaskState::Queued => !self.is_stuck(task) && !is_refused(task),
            state => state == TaskState::Running,
        };
        self.desk(project).is_some_and(Desk::has_wakes)
            || self.open_tasks().any(|it| it.project == project && goes_on(it))
    }

    /// Tells the task's lead.
    pub fn wake_about(&mut self, id: TaskId, wake: impl FnOnce(&Task) -> Wake) {
        if let Some((project, wake)) = self.task(id).map(|task| (task.project.clone(), wake(task))) {
            self.desk_mut(&project).add(wake);
        }
    }
}
