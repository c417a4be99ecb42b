//! What the person does to the train.

use fleet::train::ChangeId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// All of them or none. One that is on the train already moves on to its newest commit.
    Add {
        /// Each a task, an order, a session with a worktree, a branch, or a pull request's address or `#number`.
        subjects: Vec<String>,
        /// By default a task's integration branch, or else the base branch.
        onto: Option<String>,
        /// Changes, or whatever is on the train as one.
        after: Vec<String>,
        skips_review: bool,
    },
    /// Starts it over at its branch's newest commit.
    Retry(ChangeId),
    Withdraw(ChangeId),
    /// Refused if the change is no longer at `commit`, which may be the start of an id.
    Approve {
        id: ChangeId,
        commit: Option<String>,
    },
    /// The reason goes to its writer.
    Reject {
        id: ChangeId,
        reason: String,
    },
}
