//! Which worktrees fm has.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, test_kill_process};

use super::records::{self, Record, Stage};
use super::{Worktree, ports};

#[derive(Debug, Default)]
pub struct Inventory {
    /// Also those whose folder was deleted by other means.
    pub found: Vec<Found>,
    /// Those that were cleared away after a merge, of which only the name is kept.
    pub cleared: Vec<Worktree>,
    /// Folders among them that fm has no record of.
    pub strays: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Found {
    pub worktree: Worktree,
    pub is_tasks: bool,
    /// The target whose changes are checked in it, if it is the train's.
    pub lane: Option<String>,
    /// The command that makes it is still running, so its session may be yet to start.
    pub is_new: bool,
}

/// What is in [`super::Workshop::home`], in order of path.
pub fn inventory(home: &Path) -> Inventory {
    let mut inventory = Inventory::default();
    let Ok(home) = home.canonicalize() else { return inventory };
    let names: BTreeSet<_> = names(&home).chain(names(&home.join(records::FOLDER))).collect();
    for path in names.iter().map(|name| home.join(name)) {
        match Record::read(&path) {
            Some(Record { worktree, stage: Stage::Cleared, .. }) => {
                inventory.cleared.push(worktree);
                inventory.strays.extend(path.exists().then_some(path));
            }
            Some(Record { worktree, token, maker, .. }) if worktree.path == path => {
                let is_running = Pid::from_raw(maker as i32).is_some_and(|it| test_kill_process(it).is_ok());
                let is_tasks = token.is_some();
                let lane = token.as_deref().and_then(crate::train::target_of).map(str::to_owned);
                let is_new = is_running && !is_tasks;
                inventory.found.push(Found { worktree, is_tasks, lane, is_new });
            }
            _ => inventory.strays.extend(path.exists().then_some(path)),
        }
    }
    inventory
}

/// Each `PROJECT/NAME` in `folder`.
fn names(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let shown = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."))
    };
    shown(folder).flat_map(move |project| {
        shown(&project.path()).map(move |it| Path::new(&project.file_name()).join(it.file_name()))
    })
}

/// False once fm has removed it, also if another has its name by now.
pub fn is_there(Worktree { path, port, .. }: &Worktree) -> bool {
    match Record::read(path) {
        Some(record) => record.worktree.port == *port && record.stage != Stage::Cleared,
        None => path.ancestors().nth(2).and_then(|home| ports::holder(home, *port)).as_ref() == Some(path),
    }
}
