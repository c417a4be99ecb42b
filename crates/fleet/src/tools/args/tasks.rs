//! The tools that start, follow, steer and end a task.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, TASKS, define};
use crate::team::{OrderId, Outcome, Priority, TaskId, TaskKind, TaskState};
use crate::tools::schema::{LINE, SLUG};

/// Start a task: a Claude session of its own, in its own worktree. With no slot free it is queued, and
/// starts by itself. A writer that seems to repeat work in flight is refused. Its result reaches you as a
/// message, so start all the tasks that you can and then end your turn.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SpawnAgent {
    /// Its order, from brief.
    pub workstream_id: OrderId,
    /// The outcome in a few plain words, as the person sees it on the board.
    #[schemars(length(max = 80), pattern(LINE))]
    pub title: String,
    /// It cannot see your conversation, so say all of it: the goal, the files that it owns, the interfaces
    /// to keep, what to leave to other tasks, and how to check the work.
    #[schemars(length(max = 8000))]
    pub prompt: String,
    /// A writer commits to a branch of its own. Readers and reviewers cannot edit.
    #[serde(default)]
    pub kind: TaskKind,
    /// The files that a writer will change, as paths or globs from the repository's root. They are compared
    /// with those of other writers.
    #[serde(default)]
    #[schemars(length(max = 50), inner(length(max = 500), pattern(LINE)))]
    pub paths: Vec<String>,
    /// It starts once the work of these tasks has landed, with their commits in its worktree. Use it for shared types and
    /// interfaces.
    #[serde(default)]
    #[schemars(length(max = 64))]
    pub depends_on: Vec<TaskId>,
    /// Its place in the queue.
    #[serde(default)]
    pub priority: Priority,
    /// A profile from your instructions, which chooses model and effort.
    #[schemars(pattern(SLUG))]
    pub profile: Option<String>,
    /// By name, if the project has several repositories. By default the project's own.
    #[schemars(length(max = 500), pattern(LINE))]
    pub repo: Option<String>,
    /// The task id or branch to look at. A review needs it.
    #[schemars(length(max = 500), pattern(LINE))]
    pub pr: Option<String>,
    /// Has a review try the change out as a user would.
    #[serde(default)]
    pub qa: bool,
    /// After a refusal as a duplicate: the tasks that it named, if this is other work. Needs notDuplicateWhy.
    #[serde(default)]
    #[schemars(length(max = 10))]
    pub not_duplicate_of: Vec<TaskId>,
    /// How this work differs from theirs.
    #[schemars(length(max = 200), pattern(LINE))]
    pub not_duplicate_why: Option<String>,
}

define!(SpawnAgent, "spawn_agent", LEAD,
    instead: "do the work yourself, or propose another task with ask_lead",
    r#"{"workstreamId": "W3", "title": "Invoices export as CSV", "paths": ["src/invoices/**"],
        "prompt": "Add GET /invoices.csv, with a row for each invoice, and tests. Leave the web pages alone."}"#
);

/// Send a task a message, to steer it or to answer its question. A task that is done, failed or stopped is
/// queued again and continues its conversation. A task may write only to an open task of its own order, 10
/// times in 10 minutes.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MessageAgent {
    pub task_id: TaskId,
    #[schemars(length(max = 8000))]
    pub message: String,
    /// Interrupt what it is doing first. Only for a lead, and for when going on would waste work.
    #[serde(default)]
    pub now: bool,
}

define!(
    MessageAgent,
    "message_agent",
    super::TEAM,
    r#"{"taskId": "T7", "message": "Write dates as 2026-03-31."}"#
);

/// List the project's tasks. Each has its state, what it waits for, its result, changed files and cost.
/// Results reach you by themselves, so do not poll this.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Agents {
    /// Only this task.
    pub task_id: Option<TaskId>,
    /// Only this order's.
    pub workstream_id: Option<OrderId>,
    /// Only those in this state. An idle task has ended its turn and waits for an answer.
    pub state: Option<TaskState>,
}

define!(Agents, "agents", LEAD,
    instead: "read your order with brief_read, or ask about other tasks with ask_lead",
    r#"{"workstreamId": "W3", "state": "running"}"#
);

/// Read the end of a task's conversation. Use it to check what the task really did before you rely on its
/// result, or to see why it is stuck.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentTranscript {
    pub task_id: TaskId,
    /// How many entries.
    #[schemars(range(min = 1, max = 500), extend("default" = 40))]
    pub last: Option<usize>,
}

define!(AgentTranscript, "agent_transcript", LEAD,
    instead: "ask that task with message_agent",
    r#"{"taskId": "T7", "last": 20}"#
);

/// Wait until tasks have stopped working, one of them asks something, or the time is up. It returns the
/// news that would have come as a message. Ending your turn waits too, costs nothing, and leaves you free
/// for the person, so use this only for short waits.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WaitForAgents {
    /// By default all that are open.
    #[serde(default)]
    #[schemars(length(max = 128))]
    pub task_ids: Vec<TaskId>,
    /// Only this order's.
    pub workstream_id: Option<OrderId>,
    #[schemars(range(max = 3600), extend("default" = 100))]
    pub timeout_sec: Option<u32>,
}

define!(WaitForAgents, "wait_for_agents", LEAD,
    instead: "tell the lead what you wait for with ask_lead, and end your turn",
    r#"{"taskIds": ["T7"], "timeoutSec": 60}"#
);

/// Stop a task and free its slot. Its worktree and commits stay, and message_agent continues it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StopAgent {
    pub task_id: TaskId,
    /// For its history.
    #[schemars(length(max = 200))]
    pub reason: Option<String>,
}

define!(StopAgent, "stop_agent", LEAD,
    instead: "give up your own task with update_task, or raise another's with ask_lead",
    r#"{"taskId": "T7", "reason": "The person dropped this part."}"#
);

/// Add a note to your task's history, or say what the end of this turn means. You need not call it to
/// finish: ending your turn counts as done, and your last message is the result that the lead reads.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UpdateTask {
    /// Your own, which is the default.
    pub task_id: Option<TaskId>,
    /// Give failed if the work cannot be done, and idle if you end your turn to wait.
    pub status: Option<Outcome>,
    /// A finding or a decision that is worth keeping.
    #[schemars(length(max = 4000))]
    pub notes: Option<String>,
}

define!(UpdateTask, "update_task", TASKS,
    instead: "steer a task with message_agent, or end it with stop_agent",
    r#"{"notes": "Totals were already rounded in the database, so the export does not round."}"#
);
