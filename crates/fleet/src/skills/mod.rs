//! Skills from git sources.

mod source;
pub mod words;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::source::Source;
use crate::tier::{Tier, Verdict};

/// The file that makes a folder a skill.
pub const MAIN_FILE: &str = "SKILL.md";

/// Skills that wait for the person's approval. The commit's id vouches for every byte of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub project: PathBuf,
    pub source: Source,
    pub commit: String,
    /// Names the folder that the commit was fetched into.
    pub stage: u64,
    pub names: Vec<String>,
}

/// The files of one commit.
pub trait Tree {
    /// Every one that is no folder.
    fn entries(&self) -> &[Entry];
    /// `None` if it has more than `max` bytes.
    fn read(&self, entry: &Entry, max: usize) -> Result<Option<Vec<u8>>, String>;
}

pub struct Entry {
    /// As the commit spells it, which may be anything.
    pub path: String,
    pub mode: Mode,
    pub id: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
    Submodule,
}

#[derive(Debug)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// In its source.
    pub folder: String,
    /// [`MAIN_FILE`] is first.
    pub files: Vec<File>,
    /// How it acts by itself.
    pub powers: Vec<String>,
}

#[derive(Debug)]
pub struct File {
    /// Below the skill's folder.
    pub path: String,
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

/// It is kept as JSON beside the skill's files, so a new field needs a default.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Installed {
    pub name: String,
    pub description: String,
    /// `None` for a global one.
    pub project: Option<PathBuf>,
    pub source: Source,
    pub commit: String,
}

impl Installed {
    pub fn scope(&self) -> &'static str {
        if self.project.is_some() { "project" } else { "global" }
    }
}

/// Any finding makes a request destructive.
pub fn verdict(findings: &[String]) -> Option<Verdict> {
    let more = if findings.len() > 1 { format!(", and {} more", findings.len() - 1) } else { String::new() };
    Some(Verdict { tier: Tier::Destructive, why: format!("{}{more}", findings.first()?) })
}

/// Whether it can be a skill's name, and so a folder's.
pub fn is_name(text: &str) -> bool {
    text.len() <= 64
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
}

/// A name as people and front matter spell it, such as `fm:PDF Tools`, as fm does.
pub fn name_from(text: &str) -> String {
    let text = text.trim().to_lowercase();
    let words = text.trim_start_matches("fm:").split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-")
}
