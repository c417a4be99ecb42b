//! Leads, their orders and their tasks.

mod acts;
pub mod desk;
mod order;
pub mod overlap;
pub mod placing;
pub mod progress;
mod roster;
pub mod slots;
pub mod stay;
mod task;
#[cfg(test)]
mod tests;
pub mod words;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::acts::{Actor, Delivery};
pub use self::order::{Brief, Cut, Gate, Order, OrderId};
pub use self::roster::{Changed, Roster};
pub use self::task::{Move, Mover, Outcome, Priority, Task, TaskId, TaskKind, TaskState};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Lead,
    Writer,
    Reader,
    Reviewer,
    /// The one assistant above all projects. Its project is its own folder.
    Navi,
}

impl Role {
    pub const ALL: [Role; 5] = [Role::Lead, Role::Writer, Role::Reader, Role::Reviewer, Role::Navi];

    /// Whether it has a desk, and no task.
    pub fn leads(self) -> bool {
        matches!(self, Role::Lead | Role::Navi)
    }

    pub fn word(self) -> &'static str {
        match self {
            Role::Lead => "lead",
            Role::Writer => "writer",
            Role::Reader => "reader",
            Role::Reviewer => "reviewer",
            Role::Navi => "navi",
        }
    }
}

/// A session's place in a team.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    /// The main checkout of the project's own repository.
    pub project: PathBuf,
    pub role: Role,
    /// A lead has neither.
    pub order: Option<OrderId>,
    pub task: Option<TaskId>,
    /// `None` is the default one.
    pub profile: Option<String>,
}
