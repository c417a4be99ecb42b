//! The record of a change.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SessionId;
use crate::numbered::numbered_id;
use crate::request::RequestId;
use crate::team::{Mover, OrderId, TaskId};

numbered_id!(ChangeId, 'C', "a change's id looks like C2; `fm train` lists them");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeState {
    /// It waits for a verdict, or for the person's approval.
    Reviewing,
    Queued,
    Checking,
    Merged,
    /// By a review or the check. It starts over when its writer has a new commit.
    Failed,
    Conflict,
    Withdrawn,
}

/// Whose work it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Task(TaskId),
    /// One from `fm new --worktree`.
    Session(SessionId),
    /// An order's integration branch, on its way to the base.
    Order,
    Branch,
    /// It is merged by its forge, and is in no lane.
    Pull(Pull),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub number: u64,
    pub url: String,
}

/// Whose verdict it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    Reviewer(TaskId),
    Lead,
    Person(RequestId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reviewer {
    Task(TaskId),
    Lead,
    Person,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub at: Timestamp,
    /// The one that was read. The verdict holds for no other.
    pub commit: String,
    pub by: Reviewer,
    pub blocking: u32,
    pub non_blocking: u32,
    pub summary: String,
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub path: String,
    pub line: Option<u32>,
    pub text: String,
    pub is_blocking: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub at: Timestamp,
    pub by: Mover,
    pub to: ChangeState,
    pub note: String,
}

/// A pinned commit on its way to a branch. It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: ChangeId,
    /// The main checkouts of its project's own repository, and of the one that it is in.
    pub project: PathBuf,
    pub repo: PathBuf,
    pub order: Option<OrderId>,
    /// One line.
    pub title: String,
    pub source: Source,
    pub branch: String,
    pub commit: String,
    pub target: String,
    /// Those that must be merged first.
    pub after: Vec<ChangeId>,
    /// Who added it.
    pub by: Mover,
    pub added_at: Timestamp,
    pub state: ChangeState,
    pub state_since: Timestamp,
    /// What it waits for, or why it failed.
    pub why: Option<String>,
    pub skips_review: bool,
    /// It lands only with the person's approval of its commit.
    pub needs_approval: bool,
    pub reviews: Vec<Review>,
    /// The tasks that were started to review it.
    pub reviewers: Vec<TaskId>,
    pub awaited: Option<Awaited>,
    /// Why its verdict is left to the person.
    pub doubt: Option<String>,
    /// How often a conflict or the check has sent it back.
    pub returns: u32,
    /// The session of the check that it is in, or that it failed.
    pub check: Option<SessionId>,
    /// The end of that check's output.
    pub log: String,
    pub conflicts: Vec<String>,
    /// Its target was red at this commit, and it did not mend that.
    pub held_at: Option<String>,
    /// The commit on its target that has it.
    pub merged_as: Option<String>,
    /// Where its target stood before the train put it there.
    #[serde(default)]
    pub landed_on: Option<String>,
    /// It has ended, and worktrees that were made for it may be left.
    pub has_leftovers: bool,
    pub history: Vec<Step>,
}

impl ChangeState {
    pub fn word(self) -> &'static str {
        match self {
            ChangeState::Reviewing => "reviewing",
            ChangeState::Queued => "queued",
            ChangeState::Checking => "checking",
            ChangeState::Merged => "merged",
            ChangeState::Failed => "failed",
            ChangeState::Conflict => "conflict",
            ChangeState::Withdrawn => "withdrawn",
        }
    }

    pub fn has_ended(self) -> bool {
        matches!(self, ChangeState::Merged | ChangeState::Withdrawn)
    }

    /// Whether it is on its way, with nothing to be mended.
    pub fn is_moving(self) -> bool {
        matches!(self, ChangeState::Reviewing | ChangeState::Queued | ChangeState::Checking)
    }
}

impl std::fmt::Display for Reviewer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Reviewer::Task(id) => id.fmt(f),
            Reviewer::Lead => f.write_str("the lead"),
            Reviewer::Person => f.write_str("the person"),
        }
    }
}

impl Change {
    /// The person's own branch, in the project's own repository.
    pub fn new(
        id: ChangeId,
        repo: PathBuf,
        branch: &str,
        commit: &str,
        target: &str,
        now: Timestamp,
    ) -> Change {
        Change {
            id,
            project: repo.clone(),
            repo,
            order: None,
            title: branch.to_owned(),
            source: Source::Branch,
            branch: branch.to_owned(),
            commit: commit.to_owned(),
            target: target.to_owned(),
            after: Vec::new(),
            by: Mover::Person,
            added_at: now,
            state: ChangeState::Reviewing,
            state_since: now,
            why: None,
            skips_review: false,
            needs_approval: false,
            reviews: Vec::new(),
            reviewers: Vec::new(),
            awaited: None,
            doubt: None,
            returns: 0,
            check: None,
            log: String::new(),
            conflicts: Vec::new(),
            held_at: None,
            merged_as: None,
            landed_on: None,
            has_leftovers: false,
            history: Vec::new(),
        }
    }

    pub fn task(&self) -> Option<TaskId> {
        if let Source::Task(id) = self.source { Some(id) } else { None }
    }

    pub fn pull(&self) -> Option<&Pull> {
        if let Source::Pull(pull) = &self.source { Some(pull) } else { None }
    }

    /// Whether it will get further with nothing from its lead or the person.
    pub fn is_under_way(&self) -> bool {
        self.state.is_moving()
            && self.held_at.is_none()
            && matches!(self.awaited, None | Some(Awaited::Reviewer(_)))
    }

    pub fn waits_for_lead(&self) -> bool {
        self.awaited == Some(Awaited::Lead)
    }

    /// Of its present commit.
    pub fn last_review(&self) -> Option<&Review> {
        self.reviews.iter().rfind(|it| it.commit == self.commit)
    }
}
