//! What a row of a list stands for, and so what an action is about.

use fleet::notes::Notes;
use fleet::request::RequestId;
use fleet::team::{OrderId, TaskId};
use fleet::train::{Change, ChangeId};
use fleet::{HostId, SessionId, State};

use crate::tui::model::{Model, led_by};

/// A task is known by its own id, as it may have no session yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    Session(SessionId),
    Order(OrderId),
    Task(TaskId),
    Folded(OrderId),
    /// One that no session is behind.
    Request(RequestId),
    Change(ChangeId),
    /// All of a project's, by the key of its notes.
    Marks(u64),
}

impl Row {
    pub fn of_session(id: SessionId, model: &Model) -> Row {
        let task = model.cards.get(&id).and_then(|card| model.task_of(card)).map(|it| Row::Task(it.id));
        let stray = model.strays().find(|it| it.request.session == id).map(|it| Row::Request(it.request.id));
        task.or(stray).unwrap_or(Row::Session(id))
    }

    pub fn session(self, model: &Model) -> Option<SessionId> {
        match self {
            Row::Session(id) => Some(id),
            Row::Task(id) => model.teams.tasks.get(&id)?.session,
            Row::Request(id) => Some(model.waiting(Some(id))?.request.session),
            Row::Change(_) => Some(model.writer(self.change(model)?)?.id),
            Row::Marks(_) => {
                let project = &*self.marked(model)?.project;
                let leads = model.cards.values().filter(|it| led_by(it) == Some(project));
                Some(leads.max_by_key(|it| (it.state != State::Exited, it.started_at))?.id)
            }
            Row::Order(_) | Row::Folded(_) => None,
        }
    }

    /// Where it runs.
    pub fn host(self, model: &Model) -> HostId {
        match self {
            Row::Session(id) => id.host(),
            Row::Task(id) => self.session(model).map_or(id.host(), SessionId::host),
            Row::Order(id) | Row::Folded(id) => id.host(),
            Row::Request(id) => id.host(),
            Row::Change(id) => id.host(),
            Row::Marks(key) => HostId::of_number(key),
        }
    }

    pub fn marked(self, model: &Model) -> Option<&Notes> {
        if let Row::Marks(key) = self { model.notes.get(&key) } else { None }
    }

    pub fn change(self, model: &Model) -> Option<&Change> {
        if let Row::Change(id) = self { model.train.changes.get(&id) } else { None }
    }
}
