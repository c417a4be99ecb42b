//! The record of a task.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::progress::Run;
use super::{OrderId, Post, Role};
use crate::numbered::numbered_id;
use crate::train::{ChangeId, ChangeState};
use crate::{SessionId, Worktree};

numbered_id!(TaskId, 'T', "a task's id looks like T7; `fm tasks` lists them");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    #[default]
    Write,
    Read,
    Review,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    #[default]
    Queued,
    Running,
    /// Its turn is over and its work is not: it waits for an answer, or was interrupted.
    Idle,
    Done,
    Failed,
    Cancelled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Priority {
    Low,
    #[default]
    Normal,
    High,
    Critical,
}

/// What a task says that the end of its turn means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Running,
    Idle,
    Done,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mover {
    Person,
    Lead,
    Task,
    Deckd,
}

/// A line of a task's history. One that only adds a note has the state that it was in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub at: Timestamp,
    pub by: Mover,
    pub to: TaskState,
    pub note: String,
}

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub order: OrderId,
    pub project: PathBuf,
    /// The main checkout of the repository that it works in.
    pub repo: PathBuf,
    pub title: String,
    pub prompt: String,
    pub kind: TaskKind,
    pub profile: Option<String>,
    pub priority: Priority,
    pub depends_on: Vec<TaskId>,
    /// The globs of the files that a writer is meant to change.
    pub paths: Vec<String>,
    pub created_at: Timestamp,
    pub state: TaskState,
    pub state_since: Timestamp,
    /// What it waits for, while it is queued, being set up, held or idle.
    pub why: Option<String>,
    /// Where it has been placed, unless that is this machine. Then `session` is that host's, and the worktree's path
    /// is one there, never to be opened here.
    #[serde(default)]
    pub host: Option<String>,
    pub session: Option<SessionId>,
    /// Its branch is empty unless it is a writer's. `fm gc` may have removed it since.
    pub worktree: Option<Worktree>,
    /// Its last words, or why it failed or was stopped.
    pub result: Option<String>,
    /// What it has really changed.
    pub files: Vec<String>,
    /// The writers that have changed some of the same files.
    pub overlaps: Vec<TaskId>,
    pub cost_usd: Option<f64>,
    pub history: Vec<Move>,
    /// A writer's newest change, and how far that is.
    #[serde(default)]
    pub change: Option<(ChangeId, ChangeState)>,
    #[serde(default)]
    pub run: Run,
}

impl TaskKind {
    pub fn word(self) -> &'static str {
        match self {
            TaskKind::Write => "write",
            TaskKind::Read => "read",
            TaskKind::Review => "review",
        }
    }

    pub fn role(self) -> Role {
        match self {
            TaskKind::Write => Role::Writer,
            TaskKind::Read => Role::Reader,
            TaskKind::Review => Role::Reviewer,
        }
    }
}

impl TaskState {
    pub fn word(self) -> &'static str {
        match self {
            TaskState::Queued => "queued",
            TaskState::Running => "running",
            TaskState::Idle => "idle",
            TaskState::Done => "done",
            TaskState::Failed => "failed",
            TaskState::Cancelled => "cancelled",
        }
    }

    pub fn is_open(self) -> bool {
        self == TaskState::Queued || self.holds_slot()
    }

    pub fn holds_slot(self) -> bool {
        matches!(self, TaskState::Running | TaskState::Idle)
    }
}

impl Mover {
    pub fn word(self) -> &'static str {
        match self {
            Mover::Person => "person",
            Mover::Lead => "lead",
            Mover::Task => "task",
            Mover::Deckd => "deckd",
        }
    }
}

impl Task {
    /// A queued writer, in the project's own repository.
    pub fn new(id: TaskId, order: OrderId, project: PathBuf, title: &str, now: Timestamp) -> Task {
        Task {
            id,
            order,
            repo: project.clone(),
            project,
            title: title.to_owned(),
            prompt: String::new(),
            kind: TaskKind::Write,
            profile: None,
            priority: Priority::Normal,
            depends_on: Vec::new(),
            paths: Vec::new(),
            created_at: now,
            state: TaskState::Queued,
            state_since: now,
            why: None,
            host: None,
            session: None,
            worktree: None,
            result: None,
            files: Vec::new(),
            overlaps: Vec::new(),
            cost_usd: None,
            history: Vec::new(),
            change: None,
            run: Run::default(),
        }
    }

    pub fn post(&self) -> Post {
        let (project, role, profile) = (self.project.clone(), self.kind.role(), self.profile.clone());
        Post { project, role, order: Some(self.order), task: Some(self.id), profile }
    }

    pub(super) fn enter(&mut self, to: TaskState, at: Timestamp) {
        if self.state != to {
            (self.state, self.state_since, self.why) = (to, at, None);
            self.run.wants_park = !to.is_open();
            self.run.is_starting &= to == TaskState::Running;
        }
    }

    /// Its change, unless that has been merged.
    pub fn unlanded(&self) -> Option<(ChangeId, ChangeState)> {
        self.change.filter(|(_, state)| *state != ChangeState::Merged)
    }

    pub fn branch(&self) -> Option<&str> {
        Some(self.worktree.as_ref()?.branch.as_str()).filter(|it| !it.is_empty())
    }
}
