//! The tools for reviews and the merge train.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, define};
use crate::team::{OrderId, Role, TaskId};
use crate::tools::schema::LINE;
use crate::train::ChangeId;

/// Put what you have committed up for review now. Ending your turn as done does the same, so you rarely need
/// this.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RequestReview {
    /// For your task's history.
    #[schemars(length(max = 4000))]
    pub summary: Option<String>,
}

define!(RequestReview, "request_review", &[Role::Writer],
    instead: "a writer's commits are put up for review when it is done",
    r#"{"summary": "The export and its tests."}"#
);

/// Give your verdict on the commit that you have checked out. Call it once, before your last message. A
/// blocking finding sends the change back to its writer; with none, it goes on to be checked and merged.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Report {
    /// How many findings must be fixed before it lands.
    #[schemars(range(max = 1000))]
    pub blocking: u32,
    #[schemars(range(max = 1000))]
    pub non_blocking: u32,
    /// The verdict and its reasons, and what you could not check.
    #[schemars(length(max = 4000))]
    pub summary: String,
    /// Each finding that has a place in the code.
    #[serde(default)]
    #[schemars(length(max = 50))]
    pub findings: Vec<Finding>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Finding {
    /// From the repository's root.
    #[schemars(length(max = 500), pattern(LINE))]
    pub path: String,
    /// In the file as the change leaves it.
    #[schemars(range(min = 1, max = 100_000_000))]
    pub line: Option<u32>,
    /// How it fails, and what would mend it.
    #[schemars(length(max = 1000))]
    pub text: String,
    #[serde(default)]
    pub blocking: bool,
}

define!(Report, "report", &[Role::Reviewer],
    instead: "a lead gives its verdict with review_agent, and a task puts its findings in its last message",
    r#"{"blocking": 1, "nonBlocking": 0, "summary": "The export is right but for one case.",
        "findings": [{"path": "src/invoices/csv.rs", "line": 41, "blocking": true, "text": "A comma in a name is not quoted."}]}"#
);

/// Read changes' states and their latest reviews, with every finding. By default a lead gets the project's open
/// changes, a writer its own, and a reviewer the one that it reviews.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReviewRead {
    /// One change: its id, task, branch or pull request. That also gives a failed check's output.
    #[schemars(length(max = 500), pattern(LINE))]
    pub pr: Option<String>,
}

define!(ReviewRead, "review_read", super::TEAM, r#"{"pr": "C2"}"#);

/// Approve a change that waits for your review, or send any change back to its writer with notes.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReviewAgent {
    /// Its writer. Give this or changeId.
    pub task_id: Option<TaskId>,
    pub change_id: Option<ChangeId>,
    pub approve: bool,
    /// What is to be changed. Needed to send it back.
    #[schemars(length(max = 8000))]
    pub notes: Option<String>,
    /// The commit that you read. The verdict is refused if the change has moved on.
    #[schemars(length(max = 64), pattern(LINE))]
    pub commit: Option<String>,
}

define!(ReviewAgent, "review_agent", LEAD,
    instead: "a reviewer gives its verdict with report",
    r#"{"taskId": "T7", "approve": false, "notes": "Names with commas break the file. Quote them, and test that."}"#
);

/// Put work on the merge train, which alone merges. A writer's result gets there by itself, so use this for a
/// branch or pull request from elsewhere, for the commits of a task that failed, to try a change again, or to
/// order changes. Landing on any branch but an order's needs the person's approval.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChangeEnqueue {
    /// A pull request's address.
    #[schemars(length(max = 500), pattern(LINE))]
    pub pr_url: Option<String>,
    #[schemars(length(max = 500), pattern(LINE))]
    pub branch: Option<String>,
    pub task_id: Option<TaskId>,
    /// The order on whose branch it is to land, instead of the base branch.
    pub workstream_id: Option<OrderId>,
    /// Changes, or their tasks, branches or pull requests, that must merge first.
    #[serde(default)]
    #[schemars(length(max = 20), inner(length(max = 500), pattern(LINE)))]
    pub after: Vec<String>,
}

define!(ChangeEnqueue, "change_enqueue", LEAD,
    instead: "commit your work and end your turn, which puts it on the train",
    r#"{"taskId": "T7", "after": ["T6"]}"#
);
