//! Each tool's parameters.

use serde::{Deserialize, Serialize};

use crate::request::RequestId;
use crate::team::{OrderId, Outcome, Priority, TaskId, TaskKind, TaskState};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Brief {
    pub goal: String,
    pub why: String,
    pub pointers: Vec<String>,
    pub constraints: Vec<String>,
    pub done_when: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SetBrief {
    pub brief: Brief,
    pub plan: Option<String>,
    pub text: Option<String>,
    pub workstream_id: Option<OrderId>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Close {
    pub workstream_id: OrderId,
    pub why: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SpawnAgent {
    pub workstream_id: OrderId,
    pub title: String,
    pub prompt: String,
    #[serde(default)]
    pub kind: TaskKind,
    #[serde(default)]
    pub paths: Vec<String>,
    #[serde(default)]
    pub depends_on: Vec<TaskId>,
    #[serde(default)]
    pub priority: Priority,
    pub profile: Option<String>,
    pub repo: Option<String>,
    pub pr: Option<String>,
    #[serde(default)]
    pub qa: bool,
    #[serde(default)]
    pub not_duplicate_of: Vec<TaskId>,
    pub not_duplicate_why: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MessageAgent {
    pub task_id: TaskId,
    pub message: String,
    #[serde(default)]
    pub now: bool,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Agents {
    pub task_id: Option<TaskId>,
    pub workstream_id: Option<OrderId>,
    pub state: Option<TaskState>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AgentTranscript {
    pub task_id: TaskId,
    pub last: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WaitForAgents {
    #[serde(default)]
    pub task_ids: Vec<TaskId>,
    pub workstream_id: Option<OrderId>,
    pub timeout_sec: Option<u32>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StopAgent {
    pub task_id: TaskId,
    pub reason: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AskUser {
    pub questions: Vec<Question>,
    pub blocking: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Question {
    pub question: String,
    #[serde(default)]
    pub header: String,
    #[serde(default)]
    pub multi_select: bool,
    pub options: Vec<Choice>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Choice {
    pub label: String,
    #[serde(default)]
    pub description: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GetAnswer {
    pub question_id: RequestId,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BriefRead {}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AskLead {
    pub question: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UpdateTask {
    pub task_id: Option<TaskId>,
    pub status: Option<Outcome>,
    pub notes: Option<String>,
}
