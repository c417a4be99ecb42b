//! Tasks that this machine runs for another, their home. The home reaches them through `fm guests`.

use std::path::{Path, PathBuf};

use fleet::Recipe;
use serde::{Deserialize, Serialize};

use crate::{OsText, Paths};

/// The hidden command, and what it may be asked to be.
pub const COMMAND: &str = "guests";
pub const LINK: &str = "link";
pub const RECEIVE: &str = "receive";
pub const UPLOAD: &str = "upload";

/// After it the connection carries what the two deckds say to each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    /// Stands for the home, and for its name for this machine.
    pub home: u64,
    /// Claude Code as a login here would start it, or why it cannot.
    pub recipe: Result<Recipe, String>,
    pub fm: Option<OsText>,
}

/// Names a host's copy of a repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyName {
    pub key: u64,
    pub name: String,
}

impl CopyName {
    pub fn of(home: u64, repo: &Path) -> CopyName {
        let name = repo.file_name().unwrap_or_default().to_string_lossy().into_owned();
        CopyName { key: home ^ crate::budget::key_of(repo), name }
    }

    /// Its last part is the repository's name, as sessions and worktrees are called after that.
    pub fn path(&self, paths: &Paths) -> PathBuf {
        let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let name = self.name.replace(|c| !is_plain(c), "-");
        let name = Some(name.trim_start_matches('.')).filter(|it| !it.is_empty()).unwrap_or("repo");
        paths.copies().join(format!("{:016x}/{name}", self.key))
    }

    /// The arguments of the host's `fm`, for [`RECEIVE`] or [`UPLOAD`].
    pub fn command(&self, what: &str) -> Vec<String> {
        vec![COMMAND.into(), what.into(), self.key.to_string(), self.name.clone()]
    }
}
