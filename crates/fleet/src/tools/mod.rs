//! The tools of leads and tasks.

pub mod args;

use serde::Deserialize;
use serde_json::Value;

use crate::team::Role;

/// A call whose arguments are within their limits.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Brief(args::SetBrief),
    Close(args::Close),
    SpawnAgent(args::SpawnAgent),
    MessageAgent(args::MessageAgent),
    Agents(args::Agents),
    AgentTranscript(args::AgentTranscript),
    WaitForAgents(args::WaitForAgents),
    StopAgent(args::StopAgent),
    AskUser(args::AskUser),
    GetAnswer(args::GetAnswer),
    BriefRead(args::BriefRead),
    AskLead(args::AskLead),
    UpdateTask(args::UpdateTask),
}

impl Call {
    /// The error says why `role` may not make this call, and what to do instead.
    pub fn parse(role: Role, name: &str, arguments: Value) -> Result<Call, String> {
        let is_a_tasks = ["brief_read", "ask_lead", "update_task"].contains(&name);
        if name != "message_agent" && is_a_tasks == (role == Role::Lead) {
            return Err(format!("a {} has no tool {name}", role.word()));
        }
        serde_json::from_value(serde_json::json!({name: arguments})).map_err(|error| error.to_string())
    }
}
