//! The tools of leads and tasks. Each is defined once, in [`args`]; its schema, its checks and its manual
//! follow from that.

pub mod args;
mod check;
mod manual;
mod schema;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

pub use self::manual::reference;
pub use self::schema::{is_key, is_topic, is_variable};
use crate::team::Role;

pub struct Tool {
    pub name: &'static str,
    pub roles: &'static [Role],
    instead: &'static str,
    example: &'static str,
    /// Made on first use.
    schema: fn() -> &'static Value,
}

macro_rules! tools {
    ($($variant:ident($args:ident),)*) => {
        /// A call whose arguments are within their limits.
        #[derive(Debug)]
        pub enum Call {
            $($variant(args::$args),)*
        }

        impl Tool {
            pub const ALL: &[Tool] = &[$(args::$args::TOOL),*];

            fn read(&self, arguments: Value) -> serde_json::Result<Call> {
                $(if self.name == args::$args::TOOL.name {
                    return serde_json::from_value(arguments).map(Call::$variant);
                })*
                unreachable!("every tool is in this list")
            }
        }
    };
}

tools! {
    Brief(SetBrief),
    Close(Close),
    SpawnAgent(SpawnAgent),
    MessageAgent(MessageAgent),
    Agents(Agents),
    AgentTranscript(AgentTranscript),
    WaitForAgents(WaitForAgents),
    StopAgent(StopAgent),
    AskUser(AskUser),
    GetAnswer(GetAnswer),
    ChangeEnqueue(ChangeEnqueue),
    OpenPullRequest(OpenPullRequest),
    ReviewAgent(ReviewAgent),
    ReviewRead(ReviewRead),
    GatedRun(GatedRun),
    RequestSecret(RequestSecret),
    RequestWithdraw(RequestWithdraw),
    Decide(Decide),
    DecisionsSearch(DecisionsSearch),
    Remember(Remember),
    Forget(Forget),
    MemoryRead(MemoryRead),
    Checklist(Checklist),
    Nudge(Nudge),
    ChatImage(ChatImage),
    SkillInstall(SkillInstall),
    AutomationCreate(AutomationCreate),
    AutomationList(AutomationList),
    AutomationUpdate(AutomationUpdate),
    AutomationPause(AutomationPause),
    AutomationDelete(AutomationDelete),
    AutomationRun(AutomationRun),
    AutomationRuns(AutomationRuns),
    UsageResume(UsageResume),
    FactoryStatus(FactoryStatus),
    ProjectMessage(ProjectMessage),
    ChatSearch(ChatSearch),
    ChatRead(ChatRead),
    BriefRead(BriefRead),
    AskLead(AskLead),
    UpdateTask(UpdateTask),
    RequestReview(RequestReview),
    Report(Report),
}

impl Tool {
    pub fn of(role: Role) -> impl Iterator<Item = &'static Tool> {
        Tool::ALL.iter().filter(move |tool| tool.roles.contains(&role))
    }

    /// The error suggests one of the tools that `role` has, or of all.
    pub fn find(name: &str, role: Option<Role>) -> Result<&'static Tool, String> {
        Tool::ALL.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let own = Tool::ALL.iter().filter(|tool| role.is_none_or(|role| tool.roles.contains(&role)));
            let names: Vec<_> = own.map(|tool| tool.name).collect();
            let hint = check::nearest(name, names.iter().copied())
                .map_or(format!("there are {}", names.join(", ")), |near| format!("did you mean {near}?"));
            format!("there is no tool {}; {hint}", check::echo(name))
        })
    }

    fn schema(&self) -> &'static Value {
        (self.schema)()
    }

    pub fn description(&self) -> &'static str {
        self.schema()["description"].as_str().unwrap_or_default()
    }

    /// The JSON schema of its arguments.
    pub fn input_schema(&self) -> Map<String, Value> {
        let mut schema = self.schema().as_object().cloned().unwrap_or_default();
        schema.shift_remove("description");
        schema
    }

    /// Arguments that are within its limits.
    pub fn example(&self) -> Value {
        serde_json::from_str(self.example).unwrap_or_default()
    }
}

impl Call {
    /// The error says why `role` may not make this call, and what to do instead.
    pub fn parse(role: Role, name: &str, arguments: Value) -> Result<Call, String> {
        let tool = Tool::find(name, Some(role))?;
        if !tool.roles.contains(&role) {
            let instead =
                if role == Role::Navi { "ask a project's lead with project_message" } else { tool.instead };
            return Err(format!("{name} is for {}, not {}s; {instead}", tool.holders(), role.word()));
        }
        let mut arguments = if arguments.is_null() { json!({}) } else { arguments };
        check::arguments(tool.schema(), &mut arguments).map_err(|faults| format!("{name}: {faults}"))?;
        tool.read(arguments).map_err(|error| format!("{name}: {error}"))
    }
}
