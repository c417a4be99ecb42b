//! The tools that open, read and close an order.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LEAD, TASKS, define};
use crate::team::OrderId;
use crate::tools::schema::LINE;

/// Open an order: one feature, with its own integration branch. Read the code first, and call this before
/// spawn_agent. The person is asked to approve the plan: until they do, the order's writers stay queued,
/// while readers and reviewers run. Their answer reaches you as a message. With workstreamId, it replaces
/// that order's brief, or reopens it if it is closed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SetBrief {
    /// What every task of the order can read.
    pub brief: Brief,
    /// Markdown for the person to approve: the tasks, the files that each owns, their sequence, the risks.
    /// Needed unless the plan gate is off.
    #[schemars(length(max = 24_000))]
    pub plan: Option<String>,
    /// The order in the person's own words.
    #[schemars(length(max = 4000))]
    pub text: Option<String>,
    /// The order to change. Leave it out to open a new one.
    pub workstream_id: Option<OrderId>,
    /// The Navi's message that the order is for, such as N3. The Navi then hears how it goes.
    #[schemars(length(max = 24), pattern(LINE))]
    pub asked: Option<String>,
}

define!(SetBrief, "brief", LEAD,
    instead: "read the brief with brief_read, and propose a change with ask_lead",
    r#"{"brief": {"goal": "Invoices can be exported as CSV.", "why": "Accounting retypes them each month.",
        "pointers": ["src/invoices/"], "constraints": ["No new dependency."],
        "doneWhen": ["GET /invoices.csv lists every invoice of the account."]},
        "plan": "One writer adds the route and its tests.", "text": "Let people export invoices"}"#
);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Brief {
    /// What will be true afterwards.
    #[schemars(length(max = 1000))]
    pub goal: String,
    /// The reason, so that a task can settle small questions itself.
    #[schemars(length(max = 2000))]
    pub why: String,
    /// Files, functions and documents to start from.
    #[schemars(length(max = 20), inner(length(max = 1000)))]
    pub pointers: Vec<String>,
    /// What must not change or be used.
    #[schemars(length(max = 20), inner(length(max = 1000)))]
    pub constraints: Vec<String>,
    /// Outcomes that can be checked.
    #[schemars(length(min = 1, max = 20), inner(length(max = 1000)))]
    pub done_when: Vec<String>,
}

/// Close an order that is done or given up. Its open tasks are stopped and their sessions end. Nothing is
/// merged or deleted: the work stays on the tasks' branches.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Close {
    pub workstream_id: OrderId,
    /// How it ended, for the person to read.
    #[schemars(length(max = 500), pattern(LINE))]
    pub why: String,
    /// For an automation's run: it did not achieve its goal.
    #[serde(default)]
    pub failed: bool,
    /// For an automation's run: no later one would have anything to do.
    #[serde(default)]
    pub nothing_left: bool,
}

define!(Close, "close", LEAD,
    instead: "to finish your own task, end your turn with its result",
    r#"{"workstreamId": "W3", "why": "The export works, and its tests pass."}"#
);

/// Read the brief of the order that your task is part of. It has the goal, the reason, pointers,
/// constraints, and what counts as done.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BriefRead {}

define!(BriefRead, "brief_read", TASKS, instead: "`fm orders` shows the orders, and brief changes one", "{}");
