//! What `fm gc` prints.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use fleet::team::{OrderId, TaskId};
use protocol::Paths;
use serde::Serialize;
use serde_json::json;
use walkdir::os::unix::MetadataExt;

use super::item::{Item, name_of};
use crate::table;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Fate {
    Stays,
    /// In a dry run.
    Goes,
    Removed,
    Failed,
}

impl Fate {
    pub fn is_gone(self) -> bool {
        matches!(self, Fate::Goes | Fate::Removed)
    }
}

impl From<Fate> for &str {
    fn from(fate: Fate) -> Self {
        match fate {
            Fate::Stays => "stays",
            Fate::Goes => "goes",
            Fate::Removed => "removed",
            Fate::Failed => "failed",
        }
    }
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    /// A mere branch has none.
    pub path: Option<String>,
    pub branch: Option<String>,
    pub order: Option<OrderId>,
    pub task: Option<TaskId>,
    pub session: Option<String>,
    pub bytes: u64,
    pub fate: Fate,
    pub why: String,
}

impl Row {
    pub fn new(item: &Item, fate: Fate, why: String) -> Row {
        let path = item.folder();
        Row {
            name: item.name(),
            path: path.map(|it| it.display().to_string()),
            branch: Some(item.branch().to_owned()).filter(|it| !it.is_empty()),
            order: item.order,
            task: item.task,
            session: item.session.clone(),
            bytes: path.map_or(0, disk_use),
            fate,
            why,
        }
    }

    pub fn stray(path: PathBuf) -> Row {
        Row {
            name: name_of(&path),
            path: Some(path.display().to_string()),
            branch: None,
            order: None,
            task: None,
            session: None,
            bytes: disk_use(&path),
            fate: Fate::Stays,
            why: "fm has no record of it".to_owned(),
        }
    }

    pub fn pins(fate: Fate, why: String) -> Row {
        let (path, branch, order, task, session) = Default::default();
        Row { name: "refs/fm/changes".to_owned(), path, branch, order, task, session, bytes: 0, fate, why }
    }

    fn cells(&self) -> [String; 5] {
        let owner = match (self.task, self.order, &self.session) {
            (Some(task), Some(order), _) => format!("{task} of {order}"),
            (_, Some(order), _) => order.to_string(),
            (_, _, session) => session.clone().unwrap_or("-".to_owned()),
        };
        let size = self.path.as_ref().map_or("-".to_owned(), |_| size(self.bytes));
        [self.name.clone(), size, owner, <&str>::from(self.fate).to_owned(), self.why.clone()]
    }
}

pub fn print(paths: &Paths, rows: &[Row], is_dry_run: bool, as_json: bool) -> io::Result<()> {
    let sum = |is_gone| rows.iter().filter(|it| it.fate.is_gone() == is_gone).map(|it| it.bytes).sum::<u64>();
    let (freed, kept) = (sum(true), sum(false));
    let [store, journal, baselines] =
        [paths.store(), paths.journal(), paths.baselines()].map(|it| disk_use(&it));
    if as_json {
        let bytes =
            json!({"freed": freed, "kept": kept, "store": store, "journal": journal, "baselines": baselines});
        return crate::json::print(&json!({"items": rows, "bytes": bytes}));
    }
    if !rows.is_empty() {
        table::print(["NAME", "SIZE", "FOR", "FATE", "WHY"], rows.iter().map(Row::cells))?;
    }
    let verb = if is_dry_run { "would free" } else { "freed" };
    let [freed, kept, store, journal, baselines] = [freed, kept, store, journal, baselines].map(size);
    crate::failure::print(format!(
        "Worktrees: {verb} {freed}, kept {kept}. Store {store}, journal {journal}, baselines {baselines}.\n"
    ))
}

/// As `du` counts it.
fn disk_use(path: &Path) -> u64 {
    let mut linked = HashSet::new();
    let files = walkdir::WalkDir::new(path).into_iter().flatten().filter_map(|it| it.metadata().ok());
    let once = files.filter(|it| it.is_dir() || it.nlink() == 1 || linked.insert((it.dev(), it.ino())));
    once.map(|it| it.blocks() * 512).sum()
}

fn size(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ 1e9.. => format!("{:.1} GB", bytes / 1e9),
        bytes @ 1e6.. => format!("{:.1} MB", bytes / 1e6),
        bytes => format!("{:.0} KB", bytes / 1e3),
    }
}
