//! Hooks: which ones fm asks for, what it keeps of their payloads, and what those mean.

use fleet::activity::{Failure, Need, Sign, Turn};
use fleet::agent::{Opening, Report};
use fleet::message::fingerprint;
use fleet::request::{Call, Closing};
use fleet::settings::agents::Ground;
use fleet::text::shorten;
use fleet::tier::Tier;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[rustfmt::skip]
pub const EVENTS: &[&str] = &[
    "SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
    "PostToolUseFailure", "PostToolBatch", "Stop", "StopFailure", "SubagentStart", "SubagentStop", "PreCompact",
    "PostCompact",
];
/// The event that stands for a call of the status line.
pub const STATUS_LINE: &str = "StatusLine";
/// The hook takes a millisecond; this is for a disk that hangs.
const TIMEOUT_SECONDS: u32 = 5;
/// The hook for a permission waits for as long as the person takes.
const WAITING_SECONDS: u32 = 7 * 24 * 60 * 60;
/// What is kept of a command, a prompt or a reply.
const MAX_CHARS: usize = 300;
const READING_TOOLS: &[&str] =
    &["Read", "Grep", "Glob", "WebFetch", "WebSearch", "AskUserQuestion", "ToolSearch", "TodoWrite"];

/// The value of the `hooks` setting that runs `command` on each of [`EVENTS`].
pub fn settings(command: &str) -> Value {
    let entry = |event| {
        let timeout = if event == "PermissionRequest" { WAITING_SECONDS } else { TIMEOUT_SECONDS };
        json!([{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}])
    };
    EVENTS.iter().map(|&event| (event, entry(event))).collect()
}

/// What fm keeps of a payload: no file contents and no tool output. Hooks of one version are read by a
/// deckd of another, so this only ever gains fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hook {
    pub event: String,
    pub conversation: String,
    pub transcript: String,
    pub cwd: String,
    /// Why it starts, ends, compacts or failed.
    pub cause: String,
    pub tool: String,
    /// The tool's subject, the prompt, or the last words.
    pub text: String,
    /// The whole of the last words, where `text` has only their start.
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
    pub allowed: Option<Allowed>,
    pub limits: Option<fleet::usage::Reading>,
    /// The hook has ended the turn, for a budget.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_held: bool,
    prompt: Option<u64>,
    is_subagent: bool,
    agent: String,
    subagents_left: bool,
    work_left: bool,
    model: Option<String>,
    permission_mode: Option<String>,
    context_percent: Option<f64>,
    version: Option<String>,
    total_usd: Option<f64>,
}

/// A call of a lead's or a task's that the hook itself let through, for the audit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowed {
    pub ground: Ground,
    pub tier: Tier,
    /// The whole of it, if it is a shell's.
    pub command: Option<String>,
}

/// The parts of a payload that are read. The rest, which can be megabytes, is only skipped.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    hook_event_name: Option<String>,
    session_id: String,
    transcript_path: Option<String>,
    cwd: Option<String>,
    source: Value,
    reason: Value,
    trigger: Value,
    error: Value,
    tool_name: Option<String>,
    tool_input: Subject,
    prompt: Option<String>,
    last_assistant_message: Option<String>,
    agent_id: Option<String>,
    background_tasks: Option<Vec<Value>>,
    session_crons: Option<Vec<IgnoredAny>>,
    model: Value,
    permission_mode: Option<String>,
    context_window: Value,
    rate_limits: Value,
    version: Option<String>,
    cost: Value,
}

/// A tool of the person's own may give these names any type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    command: Value,
    file_path: Value,
    notebook_path: Value,
    url: Value,
    pattern: Value,
    query: Value,
    skill: Value,
    description: Value,
    questions: Value,
}

impl Hook {
    /// `None` for what is no payload.
    pub fn trim(payload: &[u8]) -> Option<Hook> {
        let it: Payload = crate::json::read(payload).filter(|it: &Payload| !it.session_id.is_empty())?;
        let event = it.hook_event_name.unwrap_or(STATUS_LINE.to_owned());
        let Subject { command, file_path, notebook_path, url, pattern, query, skill, description, questions } =
            &it.tool_input;
        let subjects = [
            command,
            file_path,
            notebook_path,
            url,
            pattern,
            query,
            skill,
            description,
            &questions[0]["question"],
        ];
        let subject =
            subjects.into_iter().find_map(Value::as_str).map(|subject| match subject.split_once('\n') {
                // What follows may be a file, in a here-document.
                Some((first_line, _)) => format!("{first_line} …"),
                None => subject.to_owned(),
            });
        // A failed tool's error is its output.
        let error = if event == "StopFailure" { &it.error } else { &Value::Null };
        let tasks = it.background_tasks.unwrap_or_default();
        let text = subject.as_deref().or(it.prompt.as_deref()).or(it.last_assistant_message.as_deref());
        Some(Hook {
            conversation: it.session_id,
            transcript: it.transcript_path.unwrap_or_default(),
            cwd: it.cwd.unwrap_or_default(),
            cause: shorten(
                [&it.source, &it.reason, &it.trigger, error]
                    .into_iter()
                    .find_map(Value::as_str)
                    .unwrap_or_default(),
                40,
            ),
            tool: it.tool_name.unwrap_or_default(),
            text: shorten(text.unwrap_or_default(), MAX_CHARS),
            reply: text
                .filter(|text| event == "Stop" && text.len() > MAX_CHARS)
                .map(|text| shorten(text, fleet::team::progress::MAX_RESULT_CHARS)),
            allowed: None,
            limits: crate::limits::reading(&it.rate_limits),
            is_held: false,
            prompt: it.prompt.as_deref().map(fingerprint),
            is_subagent: it.agent_id.is_some(),
            agent: it.agent_id.unwrap_or_default(),
            subagents_left: tasks.iter().any(|task| task["type"] == "subagent"),
            work_left: !tasks.is_empty() || it.session_crons.is_some_and(|crons| !crons.is_empty()),
            model: it.model.as_str().or(it.model["id"].as_str()).map(String::from),
            permission_mode: it.permission_mode,
            context_percent: it.context_window["used_percentage"].as_f64(),
            version: it.version,
            total_usd: it.cost["total_cost_usd"].as_f64(),
            event,
        })
    }

    /// The tool and its subject, or else the text or the cause.
    pub fn summary(&self) -> String {
        let text = self.text.strip_prefix(&format!("{}/", self.cwd)).unwrap_or(&self.text);
        match (&*self.tool, text) {
            ("", "") => self.cause.clone(),
            ("" | "AskUserQuestion", text) => text.to_owned(),
            ("ExitPlanMode", _) => "a plan".to_owned(),
            (tool, text) => format!("{tool} {text}").trim_end().to_owned(),
        }
    }

    /// What it ended its turn with, if that is what this tells of.
    pub fn last_words(&self) -> Option<&str> {
        (self.event == "Stop" && !self.is_subagent).then(|| self.reply.as_deref().unwrap_or(&self.text))
    }

    /// Whether `text` is the start of a prompt.
    pub fn is_prompt(&self) -> bool {
        self.event == "UserPromptSubmit"
    }

    /// Whether a reply of the model's, and its tools, are over.
    pub fn ends_step(&self) -> bool {
        !self.is_subagent && matches!(&*self.event, "PostToolBatch" | "Stop")
    }

    /// Whether prompts that were typed during the turn go to the model now.
    pub fn takes_queued_prompts(&self) -> bool {
        !self.is_subagent && matches!(&*self.event, "PostToolBatch" | "Stop" | "StopFailure")
    }

    fn call_name(&self) -> String {
        format!("{} {}", self.tool, self.text)
    }

    /// The call that `payload`, which this was trimmed from at `at`, is about.
    pub fn call(&self, at: jiff::Timestamp, payload: &[u8]) -> Option<Call> {
        Some(self.call_with(at, crate::json::read::<Value>(payload)?.get_mut("tool_input")?.take()))
    }

    fn call_with(&self, nonce: jiff::Timestamp, input: Value) -> Call {
        let (tool, cwd, agent) = (self.tool.clone(), self.cwd.clone(), self.agent.clone());
        Call { nonce, tool, input, cwd, agent, name: self.call_name() }
    }

    /// The shell command that is about to run or be asked about, as far as it was kept. Where auto mode cannot
    /// judge one, its dialog comes with no `PermissionRequest`.
    pub fn announced_command(&self, at: jiff::Timestamp) -> Option<Call> {
        (self.event == "PreToolUse" && self.tool == "Bash")
            .then(|| self.call_with(at, json!({"command": self.text})))
    }

    pub fn closing(&self) -> Option<Closing> {
        let agent = self.agent.clone();
        match &*self.event {
            "PostToolUse" | "PostToolUseFailure" => Some(Closing::Call { agent, name: self.call_name() }),
            "PostToolBatch" | "Stop" | "StopFailure" => Some(Closing::Agent(agent)),
            "SubagentStop" if !agent.is_empty() => Some(Closing::Agent(agent)),
            "SessionEnd" => Some(Closing::All),
            _ => None,
        }
    }

    pub fn report(&self, pid: Option<u32>) -> Report {
        let call = self.call_name();
        let need = if self.tool == "AskUserQuestion" { Need::Answer } else { Need::Approval };
        let (working, is_manual) = (Sign::Turn(Turn::Working), self.cause == "manual");
        let mut signs = match &*self.event {
            STATUS_LINE => vec![],
            "SessionStart" if self.cause != "compact" => vec![Sign::Turn(Turn::Ready)],
            // These two always open a dialog, and one that would take a paste for its answer.
            "PreToolUse" if matches!(&*self.tool, "AskUserQuestion" | "ExitPlanMode") => {
                vec![working, Sign::Asked(need, call)]
            }
            "UserPromptSubmit" | "PreToolUse" => vec![working],
            "PermissionRequest" => vec![Sign::Asked(need, call)],
            "PostToolUse" | "PostToolUseFailure" => vec![working, Sign::Closed(Some(call))],
            // No `Stop` follows.
            "PostToolBatch" if self.is_held => {
                vec![working, Sign::Closed(None), Sign::Turn(Turn::Interrupted)]
            }
            "PostToolBatch" if !self.is_subagent => vec![working, Sign::Closed(None)],
            "PreCompact" if is_manual => vec![working],
            "PostCompact" if is_manual => vec![Sign::Turn(Turn::Ready)],
            "Stop" => vec![Sign::Turn(if self.subagents_left { Turn::Delegated } else { Turn::Over })],
            "StopFailure" => {
                vec![Sign::Turn(Turn::Failed(failure(&format!("{} {}", self.cause, self.text))))]
            }
            _ => vec![Sign::Alive],
        };
        // A subagent's doings are no turn of the session's.
        for sign in signs.iter_mut().filter(|sign| self.is_subagent && matches!(sign, Sign::Turn(_))) {
            *sign = Sign::Alive;
        }
        let own = |value: &Option<String>| value.clone().filter(|_| !self.is_subagent);
        Report {
            pid,
            conversation: self.conversation.clone(),
            transcript: self.transcript.clone(),
            opening: match (&*self.event, &*self.cause) {
                ("SessionStart", "startup" | "clear") => Some(Opening::Fresh),
                ("SessionStart", cause) if cause != "compact" => Some(Opening::Resumed),
                _ => None,
            },
            signs,
            doing: match &*self.event {
                "UserPromptSubmit" if self.text.starts_with("<task-notification>") => None,
                "UserPromptSubmit" | "PreToolUse" | "PermissionRequest" | "Stop" | "StopFailure" => {
                    Some(self.summary())
                }
                "SessionStart" if self.cause == "clear" => Some(String::new()),
                _ => None,
            },
            prompt: self.prompt.filter(|_| self.event == "UserPromptSubmit"),
            // Before as well as after, since an interrupted tool has no hook after it.
            may_have_edited: !self.tool.is_empty() && !READING_TOOLS.contains(&&*self.tool),
            has_background_work: (self.event == "Stop").then_some(self.work_left),
            model: own(&self.model),
            permission_mode: own(&self.permission_mode),
            context_percent: self.context_percent.filter(|_| !self.is_subagent),
            version: self.version.clone(),
            total_usd: self.total_usd,
        }
    }
}

/// By the kind of error that a hook names, or the words that Claude Code shows for it.
pub(crate) fn failure(text: &str) -> Failure {
    let text = text.to_lowercase();
    let limits =
        ["rate_limit", "billing_error", "(429)", "rate limit", "usage limit", "hit your", "credit balance"];
    if limits.iter().any(|limit| text.contains(limit)) { Failure::Limit } else { Failure::Other }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hook(mut payload: Value) -> Hook {
        payload["session_id"] = "c1".into();
        payload["cwd"] = "/shop".into();
        Hook::trim(payload.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn no_file_contents_or_output_are_kept() {
        for (tool, input, summary) in [
            ("Write", json!({"file_path": "/shop/a.txt", "content": "SECRET"}), "Write a.txt"),
            (
                "Bash",
                json!({"command": "cat > a <<E\nSECRET\nE", "description": "Save"}),
                "Bash cat > a <<E …",
            ),
            ("mcp__own__tool", json!({"query": {"nested": "SECRET"}}), "mcp__own__tool"),
        ] {
            let payload = json!({
                "hook_event_name": "PostToolUseFailure", "tool_name": tool, "tool_input": input,
                "tool_response": {"stdout": "SECRET"}, "error": "SECRET",
            });
            assert_eq!(hook(payload.clone()).summary(), summary);
            assert!(!serde_json::to_string(&hook(payload)).unwrap().contains("SECRET"));
        }
    }

    #[test]
    fn what_is_no_payload_is_nothing() {
        for payload in ["", "[]", "{}", "{\"session_id\":", "\u{0}"] {
            assert_eq!(Hook::trim(payload.as_bytes()), None);
        }
    }

    #[test]
    fn a_stop_ends_the_turn_unless_subagents_are_left() {
        let stop = |kind| {
            hook(json!({"hook_event_name": "Stop", "background_tasks": [{"type": kind}]})).report(None)
        };
        assert_eq!(
            (stop("shell").signs, stop("shell").has_background_work),
            (vec![Sign::Turn(Turn::Over)], Some(true))
        );
        assert_eq!(stop("subagent").signs, [Sign::Turn(Turn::Delegated)]);
    }
}
