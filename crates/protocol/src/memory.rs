//! Memory's files, and what the person's commands for memory and decisions carry.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fleet::caller::Privilege;
use fleet::decisions::{Decision, DecisionId};
use fleet::memory::{Edit, EditId, Page, Place, automation_of};
use fleet::text::printable;
use fleet::tools::is_topic;
use serde::{Deserialize, Serialize};

use crate::{Paths, files};

pub const DECISIONS_IN_A_PAGE: usize = 1000;
/// How many of the last edits are listed.
pub const EDITS_LISTED: usize = 1000;
const MAX_MB: u64 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// `query` is words or an id. `all` adds those that are superseded.
    Decisions {
        project: PathBuf,
        query: String,
        all: bool,
        skip: usize,
    },
    /// Answered with the decision that holds in its place, if any.
    RemoveDecision {
        project: PathBuf,
        id: DecisionId,
    },
    /// The edits to the user's memory and to this project's, oldest first.
    Log {
        project: Option<PathBuf>,
    },
    Undo(EditId),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Decisions(Vec<Decision>),
    Edits(Vec<Edit>),
}

impl Ask {
    /// Reading too, or one project's lead could read another's.
    pub fn privilege(&self) -> Option<Privilege> {
        Some(Privilege::Memory)
    }
}

/// A file of memory. It need not be there.
pub struct File {
    pub place: Place,
    pub path: PathBuf,
}

fn folder(paths: &Paths, project: Option<&Path>) -> PathBuf {
    let mut folder = paths.settings.with_file_name("memory");
    folder.extend(project.map(|it| it.strip_prefix("/").unwrap_or(it)));
    folder
}

/// What a file's name, or the person's word for it, comes to: `Release notes.MD` is `release-notes`.
pub fn slug(name: &str) -> String {
    let name = name.trim().to_lowercase().replace([' ', '_'], "-");
    name.strip_suffix(".md").unwrap_or(&name).to_owned()
}

/// The Markdown files by their [`slug`]. Of two with the same, the one that fm would have made counts.
fn files_in(folder: &Path) -> BTreeMap<String, PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    names.retain(|name| name.to_lowercase().ends_with(".md"));
    names.sort_by_key(|name| (name == "MEMORY.md", *name == slug(name) + ".md", name.clone()));
    names.iter().map(|name| (slug(name), folder.join(name))).collect()
}

/// Those that count, and that agents are told of.
pub fn topics(paths: &Paths, project: &Path) -> Vec<String> {
    all_topics(paths, project).into_iter().filter(|it| automation_of(it).is_none()).collect()
}

/// The project's topics that have something in them.
pub fn all_topics(paths: &Paths, project: &Path) -> Vec<String> {
    let has_text = |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    let files = files_in(&folder(paths, Some(project))).into_iter();
    files.filter(|(name, path)| is_topic(name) && name != "memory" && has_text(path)).map(|it| it.0).collect()
}

impl File {
    pub fn find(paths: &Paths, project: Option<&Path>, place: Place) -> Result<File, String> {
        let folder = match (&place, project) {
            (Place::User, _) => folder(paths, None),
            (_, Some(project)) => folder(paths, Some(project)),
            (_, None) => return Err("this folder is not in a git repository; change to the project's".into()),
        };
        let name = place.to_string();
        Ok(File { path: files_in(&folder).remove(&slug(&name)).unwrap_or(folder.join(name)), place })
    }

    /// Its path, safe to print.
    pub fn name(&self) -> String {
        printable(&self.path.to_string_lossy())
    }

    /// A missing file reads as an empty one.
    pub fn read(&self) -> Result<Page, String> {
        let bytes =
            files::read(&self.path, MAX_MB).map_err(|why| format!("cannot read {}: {why}", self.name()))?;
        Ok(Page::decode(&bytes.unwrap_or_default()))
    }

    /// Unless somebody has changed it from `old` meanwhile.
    pub fn replace(&self, old: &Page, new: &Page) -> Result<(), String> {
        if self.read()? != *old {
            return Err(format!("{} was edited just then; try again", self.name()));
        }
        files::replace(&self.path, &new.encode())
            .map_err(|why| format!("cannot write {}: {why}", self.name()))
    }
}
