//! Requests: whatever waits for the person.

pub mod answer;
pub mod content;
pub mod route;
pub mod standing;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::numbered::numbered_id;
use crate::tier::{Tier, Verdict};
use crate::train::ChangeId;
use crate::{SessionId, skills, vault};

numbered_id!(RequestId, 'Q', "a request's id looks like Q7; `fm inbox` lists them");

/// It is stored as JSON while it is open, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: RequestId,
    pub session: SessionId,
    pub opened_at: Timestamp,
    pub content: Content,
    pub verdict: Verdict,
    /// The tool call that it is about, if a hook told of one.
    pub call: Option<Call>,
    /// The labels of its dialog, once that has been on a screen of ours.
    pub options: Vec<String>,
    /// Why the last answer did not reach it.
    pub miss: Option<String>,
}

/// What the person is shown. Its text is the agent's: see [`crate::text`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub kind: Kind,
    /// One line, which may be cut.
    pub summary: String,
    /// The whole of it.
    pub body: String,
    pub format: Format,
    /// What else the call says, such as the agent's own description of it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Permission,
    Question(Vec<Question>),
    Plan,
    /// Known from the screen alone. One that fm does not know is answered only in its terminal.
    Dialog {
        is_known: bool,
    },
    /// An offer to allow a command in a repository for good.
    Rule {
        repo: PathBuf,
        command: String,
    },
    /// A change that waits for the person's verdict. The body is its whole diff.
    Landing(ChangeId),
    /// A proposal to give one of a project's settings this value.
    Setting {
        project: PathBuf,
        key: String,
        value: String,
    },
    Gated(Box<vault::Gated>),
    Secret(Box<vault::Wanted>),
    Skill(Box<skills::Offer>),
    Budget(Box<crate::budget::Raise>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Text,
    Command,
    Diff,
    Markdown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub question: String,
    pub header: String,
    pub multi_select: bool,
    pub options: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub description: String,
    /// A mock-up or some code, or empty.
    #[serde(default)]
    pub preview: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// When its hook started, to the nanosecond. A hook that comes back after a crash is known by it.
    pub nonce: Timestamp,
    pub tool: String,
    /// Null in a client's copy.
    pub input: Value,
    pub cwd: String,
    /// The subagent that makes it, or empty for the session's own agent.
    pub agent: String,
    /// How later hooks name it. Two calls may have the same.
    pub name: String,
}

impl Call {
    /// The command, if it is a shell's.
    pub fn command(&self) -> Option<&str> {
        self.input["command"].as_str().filter(|_| self.tool == "Bash")
    }
}

impl Kind {
    pub fn word(&self) -> &'static str {
        match self {
            Kind::Permission => "permission",
            Kind::Question(_) => "question",
            Kind::Plan => "plan",
            Kind::Dialog { .. } => "dialog",
            Kind::Rule { .. } => "rule",
            Kind::Landing(_) => "landing",
            Kind::Setting { .. } => "setting",
            Kind::Gated(_) => "gated",
            Kind::Secret(_) => "secret",
            Kind::Skill(_) => "skill",
            Kind::Budget(_) => "budget",
        }
    }

    /// The project that it is about, if it says so itself.
    pub fn project(&self) -> Option<&std::path::Path> {
        match self {
            Kind::Gated(it) => Some(&it.project),
            Kind::Secret(it) => Some(&it.project),
            Kind::Skill(it) => Some(&it.project),
            Kind::Budget(it) => it.project.as_deref(),
            _ => None,
        }
    }

    /// `None` for a permission, whose tier depends on the call.
    pub fn verdict(&self) -> Option<Verdict> {
        let (tier, why) = match self {
            Kind::Permission => return None,
            Kind::Question(_) => (Tier::Safe, "it only asks"),
            Kind::Plan => (Tier::Caution, "approving a plan starts the work"),
            Kind::Dialog { is_known: true } => (Tier::Caution, "it changes what Claude Code trusts or does"),
            Kind::Dialog { is_known: false } => (Tier::Caution, "fm does not know this dialog"),
            Kind::Rule { .. } => (Tier::Caution, "a rule lasts until it is revoked"),
            Kind::Landing(_) => (Tier::Caution, "it is merged if its check passes"),
            Kind::Setting { .. } => (Tier::Caution, "a setting lasts until you change it"),
            Kind::Gated(_) => (Tier::Destructive, "it runs exactly as shown, once"),
            Kind::Secret(_) => (Tier::Caution, "the value is written where this says"),
            Kind::Budget(_) => (Tier::Caution, "agents go on spending"),
            Kind::Skill(_) => (Tier::Caution, "the project's agents follow a skill's instructions"),
        };
        Some(Verdict { tier, why: why.to_owned() })
    }
}

impl Request {
    pub fn tool(&self) -> Option<&str> {
        Some(&self.call.as_ref()?.tool)
    }

    /// Whether it may be allowed with others, from a popup, or with nobody asked.
    pub fn is_routine(&self) -> bool {
        self.content.kind == Kind::Permission && self.verdict.tier == Tier::Safe
    }

    /// Whether a dialog of its session's stands behind it.
    pub fn is_dialog(&self) -> bool {
        !self.is_offer() && !self.is_from_tool()
    }

    /// Whether nothing waits for its answer.
    pub fn is_offer(&self) -> bool {
        matches!(self.content.kind, Kind::Rule { .. })
    }

    /// Whether it comes from a lead's tool or from the train.
    pub fn is_from_tool(&self) -> bool {
        self.call.is_none()
            && !matches!(self.content.kind, Kind::Permission | Kind::Dialog { .. } | Kind::Rule { .. })
    }

    /// A copy for a client, without the body if that has more than `max_body` bytes.
    pub fn public(&self, max_body: usize) -> Request {
        let Content { kind, summary, body, format, notes } = &self.content;
        let body = if body.len() > max_body { String::new() } else { body.clone() };
        let call = self.call.as_ref().map(|Call { nonce, tool, cwd, agent, .. }| Call {
            nonce: *nonce,
            tool: tool.clone(),
            input: Value::Null,
            cwd: cwd.clone(),
            agent: agent.clone(),
            name: String::new(),
        });
        Request {
            content: Content {
                kind: kind.clone(),
                summary: summary.clone(),
                body,
                format: *format,
                notes: notes.clone(),
            },
            verdict: self.verdict.clone(),
            call,
            options: self.options.clone(),
            miss: self.miss.clone(),
            ..*self
        }
    }
}

/// A hook's word that calls are over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closing {
    /// One of this agent's, by [`Call::name`].
    Call {
        agent: String,
        name: String,
    },
    Agent(String),
    All,
}

impl Closing {
    /// Those of `open` that it ends, said at `at`. Of two calls with one name it ends neither.
    pub fn ends<'a>(&self, at: Timestamp, open: impl Iterator<Item = &'a Request>) -> Vec<RequestId> {
        let is_meant = |call: &Call| match self {
            Closing::Call { agent, name } => call.agent == *agent && call.name == *name,
            Closing::Agent(agent) => call.agent == *agent,
            Closing::All => true,
        };
        let meant = open.filter(|it| it.call.as_ref().is_some_and(|call| call.nonce < at && is_meant(call)));
        let ids: Vec<RequestId> = meant.map(|it| it.id).collect();
        if matches!(self, Closing::Call { .. }) && ids.len() > 1 { Vec::new() } else { ids }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn at(millis: i64) -> Timestamp {
        Timestamp::from_millisecond(millis).unwrap()
    }

    pub fn request(kind: Kind, tier: Tier) -> Request {
        let input = serde_json::json!({"command": "make"});
        let (tool, cwd, agent, name) = ("Bash".into(), "/shop".into(), String::new(), "Bash make".into());
        Request {
            id: RequestId(7),
            session: SessionId(1),
            opened_at: at(0),
            content: Content {
                kind,
                summary: "make".into(),
                body: "make".into(),
                format: Format::Command,
                notes: vec![],
            },
            verdict: Verdict { tier, why: "it is so".into() },
            call: Some(Call { nonce: at(0), tool, input, cwd, agent, name }),
            options: vec![],
            miss: None,
        }
    }

    #[test]
    fn a_closing_ends_only_earlier_calls_that_it_surely_means() {
        let one = request(Kind::Permission, Tier::Safe);
        let twin = Request { id: RequestId(8), ..one.clone() };
        let call = |name: &str| Closing::Call { agent: String::new(), name: name.into() };
        let count = |closing: Closing, millis, open: &[&Request]| {
            closing.ends(at(millis), open.iter().copied()).len()
        };
        assert_eq!(count(call("Bash make"), 1, &[&one]), 1);
        assert_eq!(count(call("Bash make"), -1, &[&one]), 0);
        assert_eq!(count(call("Bash ls"), 1, &[&one]), 0);
        assert_eq!(count(call("Bash make"), 1, &[&one, &twin]), 0);
        assert_eq!(count(Closing::Agent("a1".into()), 1, &[&one]), 0);
        assert_eq!(count(Closing::Agent(String::new()), 1, &[&one, &twin]), 2);
    }
}
