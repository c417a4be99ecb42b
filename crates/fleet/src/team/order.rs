//! The record of an order.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::numbered::numbered_id;
use crate::request::RequestId;
pub use crate::tools::args::Brief;

numbered_id!(OrderId, 'W', "an order's id looks like W3; `fm orders` lists them");

/// One feature. It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub id: OrderId,
    /// The main checkout of the project's own repository.
    pub project: PathBuf,
    /// One line.
    pub title: String,
    /// In the person's words, if the lead passed those on.
    pub text: String,
    pub brief: Brief,
    /// Markdown.
    pub plan: Option<String>,
    pub gate: Gate,
    /// One for each repository that it has had a task in, the project's own first.
    pub cuts: Vec<Cut>,
    pub opened_at: Timestamp,
    /// When, and why.
    pub closed: Option<(Timestamp, String)>,
    /// If an automation opened it.
    #[serde(default)]
    pub charter: Option<Box<crate::automation::Charter>>,
}

/// Whether an order's writers may start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Off,
    /// deckd opened the order, and its lead has yet to give a plan.
    Needed,
    Waiting(RequestId),
    Approved,
    Denied,
}

/// An integration branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// The main checkout.
    pub repo: PathBuf,
    pub branch: String,
    /// The branch that it was cut from, and where that stood.
    pub base: String,
    pub commit: String,
    /// What of the person's work it lacks.
    pub notes: Vec<String>,
    /// The order's one pull request in this repository.
    #[serde(default)]
    pub pull: Option<crate::train::Pull>,
    /// How its delivery through a forge stands, in a line.
    #[serde(default)]
    pub delivery: Option<String>,
    /// The commit of it that its pull request was merged at.
    #[serde(default)]
    pub merged: Option<String>,
}

impl Order {
    pub fn new(id: OrderId, project: PathBuf, title: String, opened_at: Timestamp) -> Order {
        let (text, brief, plan, cuts, closed, charter) = Default::default();
        Order { id, project, title, text, brief, plan, gate: Gate::Off, cuts, opened_at, closed, charter }
    }

    pub fn is_open(&self) -> bool {
        self.closed.is_none()
    }

    pub fn state(&self) -> &'static str {
        match self.gate {
            _ if !self.is_open() => "closed",
            Gate::Needed | Gate::Waiting(_) | Gate::Denied => "planning",
            Gate::Off | Gate::Approved => "open",
        }
    }

    pub fn cut(&self, repo: &Path) -> Option<&Cut> {
        self.cuts.iter().find(|it| it.repo == repo)
    }

    /// The integration branch in the project's own repository.
    pub fn branch(&self) -> Option<&str> {
        Some(&self.cuts.first()?.branch)
    }
}
