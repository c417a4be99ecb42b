//! The tools for decisions and memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::define;
use crate::team::{OrderId, Role};
use crate::tools::schema::{KEY, LINE, TOPIC};

const KEEPERS: &[Role] = &[Role::Lead, Role::Navi];

/// Record a decision, yours or the person's answer, so that later agents follow it and nobody asks twice. It
/// supersedes an earlier one with the same key and scope. Never a secret.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Decide {
    /// What it is about.
    #[schemars(length(max = 80), pattern(KEY))]
    pub key: String,
    /// What was decided.
    #[schemars(length(max = 2000))]
    pub value: String,
    /// The reason, and who chose.
    #[schemars(length(max = 2000))]
    pub why: Option<String>,
    /// Whether it holds for one order, or for the project from now on.
    #[serde(default)]
    pub scope: DecisionScope,
    /// Left out, it is the only open order, or else the whole project.
    pub workstream_id: Option<OrderId>,
}

define!(Decide, "decide", KEEPERS,
    instead: "put what you chose in your result, or ask with ask_lead",
    r#"{"key": "export.dates", "value": "ISO 8601, in UTC", "why": "Accounting's importer needs it.", "scope": "project"}"#
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecisionScope {
    Project,
    #[default]
    Workstream,
}

/// Search this project's decisions, best and newest first. Do so before you ask or choose.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DecisionsSearch {
    /// Words that must all occur, or an id such as D12 to read one whole.
    #[schemars(length(max = 200))]
    pub query: String,
}

define!(DecisionsSearch, "decisions_search", &Role::ALL, r#"{"query": "export dates"}"#);

/// Add one entry to the memory that later agents start with. Keep what will still matter and is not in the
/// repository. The person sees it, and can undo it. Never a secret.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Remember {
    /// user is how the person works, and every project reads it.
    pub scope: MemoryScope,
    /// The entry, in plain words.
    #[schemars(length(max = 1000), pattern(LINE))]
    pub text: String,
    /// Words quoted from the one entry that this takes the place of.
    #[schemars(length(max = 1000))]
    pub replaces: Option<String>,
    /// A file of the project's for detail, which agents read only when they need it.
    #[schemars(pattern(TOPIC))]
    pub topic: Option<String>,
}

define!(Remember, "remember", KEEPERS,
    instead: "put what is worth keeping in your result",
    r#"{"scope": "project", "text": "The tests need the database: run make db first."}"#
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MemoryScope {
    User,
    Project,
}

/// Take an entry that no longer holds out of memory. The person sees it, and can undo it. To change one, use
/// remember with replaces.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Forget {
    /// Whose memory it is in.
    pub scope: MemoryScope,
    /// Words quoted from that one entry.
    #[schemars(length(max = 1000))]
    pub entry: String,
    /// Why it no longer holds.
    #[schemars(length(max = 300), pattern(LINE))]
    pub reason: Option<String>,
    /// The topic that it is in, if any.
    #[schemars(pattern(TOPIC))]
    pub topic: Option<String>,
}

define!(Forget, "forget", KEEPERS,
    instead: "say in your result what no longer holds",
    r#"{"scope": "project", "entry": "run make db", "reason": "The tests start it themselves now."}"#
);

/// Read one of the topics that the project's memory lists.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MemoryRead {
    #[schemars(pattern(TOPIC))]
    pub topic: String,
}

define!(MemoryRead, "memory_read", &Role::ALL, r#"{"topic": "releases"}"#);
