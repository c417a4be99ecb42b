//! What requests about leads, orders and tasks carry.

use std::path::PathBuf;

use fleet::Recipe;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::OsText;

/// The field of an MCP call's `_meta` that carries its [`ToolCall::key`].
pub const KEY_FIELD: &str = "fm/key";

pub const TASKS_IN_A_PAGE: usize = 500;

/// Where the person is. It counts for nothing from an agent, whose own session says all this.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    /// The main checkout of the repository that the caller is in.
    pub project: PathBuf,
    /// Claude Code with no arguments, as the caller's shell would start it. Its program is empty if it is not installed.
    pub recipe: Option<Recipe>,
    /// The caller's own program, for hooks and the MCP bridge.
    pub fm: Option<OsText>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub arguments: Value,
    /// Random, and the same when a call is repeated after a crash. It then takes effect once.
    pub key: u64,
    /// `None` outside a repository.
    pub origin: Option<Origin>,
}

/// One part of what an agent is told by a hook. Claude Code takes only so much from each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Recall {
    Work,
    Decisions,
    UserMemory,
    ProjectMemory,
}

impl Recall {
    pub const ALL: [Recall; 4] = [Recall::Work, Recall::Decisions, Recall::UserMemory, Recall::ProjectMemory];

    pub fn word(self) -> &'static str {
        match self {
            Recall::Work => "work",
            Recall::Decisions => "decisions",
            Recall::UserMemory => "user-memory",
            Recall::ProjectMemory => "project-memory",
        }
    }

    /// Where the text that a session was last given is kept.
    pub fn file(self, paths: &crate::Paths, id: fleet::SessionId) -> PathBuf {
        paths.outfit(id)[0].with_extension(self.word())
    }

    /// Claude Code puts a longer text in a file, and shows the model only its start.
    pub const MAX_CHARS: usize = 9800;
}
