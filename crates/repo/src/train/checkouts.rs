//! Whether a target can be moved under the checkout that has it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use git2::{ObjectType, Oid, Repository, Tree};

use super::lane::batch_ref;
use super::{descends, target_tip};
use crate::worktree::{Workshop, programs};
use crate::{Error, trees};

/// The files in a checkout's git folder that tell of an unfinished command.
const UNFINISHED: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("BISECT_START", "bisect"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// Those with a line for each branch that such a command will come back to.
const RETURNS: [&str; 4] =
    ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"];

pub enum Way {
    /// No checkout has the target.
    Free,
    /// One has it, and can follow. It has the new version of `ahead` already, as after a git that was killed.
    Through {
        place: Place,
        ahead: Vec<PathBuf>,
    },
    Blocked(String),
}

pub struct Place {
    pub top: PathBuf,
    git_dir: PathBuf,
}

impl Place {
    fn names(&self, file: &str, branch: &str) -> bool {
        let is_it = |line: &str| {
            let line = line.strip_prefix("ref: ").unwrap_or(line);
            line.strip_prefix("refs/heads/").unwrap_or(line) == branch
        };
        fs::read_to_string(self.git_dir.join(file)).is_ok_and(|text| text.lines().any(is_it))
    }

    pub fn is_on(&self, branch: &str) -> bool {
        let head = |git: Repository| Some(git.find_reference("HEAD").ok()?.symbolic_target_bytes()?.to_vec());
        self.names("HEAD", branch)
            || self.with_reftable().and_then(head) == Some(format!("refs/heads/{branch}").into())
    }

    fn has(&self, name: &str) -> bool {
        self.git_dir.join(name).exists()
            || self.with_reftable().is_some_and(|git| git.find_reference(name).is_ok())
    }

    /// There HEAD and its like are no files.
    fn with_reftable(&self) -> Option<Repository> {
        self.git_dir.join("reftable").exists().then(|| Repository::open(&self.git_dir).ok())?
    }
}

/// What keeps the last batch from landing on `target`, as far as that can be told without trying.
pub fn obstacle(repo: &Path, target: &str) -> Option<String> {
    let git = Repository::open(repo).ok()?;
    let base = target_tip(&git, target).ok()?;
    let tip = git.refname_to_id(&batch_ref(target).ok()?).ok().filter(|tip| descends(&git, *tip, base));
    let (env, interrupt) = (std::env::vars_os().collect(), &AtomicBool::new(false));
    let reader =
        Workshop { home: repo, env, setup: "", teardown: "", mark: None, interrupt, report: &|_| {} };
    match way(&reader, &git, target, base, tip.unwrap_or(base)) {
        Ok(Way::Blocked(why)) => Some(why),
        _ => None,
    }
}

/// How `target` can go from `base` to `tip`. It only reads.
pub fn way(workshop: &Workshop, git: &Repository, target: &str, base: Oid, tip: Oid) -> Result<Way, Error> {
    let mut places = places(git)?;
    places.retain(|it| it.is_on(target) || RETURNS.iter().any(|file| it.names(file, target)));
    let Some(place) = places.pop() else { return Ok(Way::Free) };
    let top = place.top.display();
    let blocked = |why| Ok(Way::Blocked(why));
    if let Some(other) = places.pop() {
        let other = other.top.display();
        return blocked(format!(
            "{target} is checked out in {top} and in {other}; switch one to another branch"
        ));
    }
    // It may have been moved, or be on a disk that is not there just now.
    if !place.top.join(".git").exists() {
        return blocked(format!(
            "{target} is checked out in {top}, which is gone; run `git worktree prune` or `git worktree repair`"
        ));
    }
    if let Some((_, command)) = UNFINISHED.iter().find(|(file, _)| place.has(file)) {
        return blocked(format!("a {command} is under way on {target} in {top}; finish or abort it"));
    }
    let lock = place.git_dir.join("index.lock");
    if lock.exists() {
        return blocked(format!("git is at work in {top}; if it is not, remove {}", lock.display()));
    }
    let (old, new) = (git.find_commit(base)?.tree()?, git.find_commit(tip)?.tree()?);
    let changed = trees::differences(git, Some(&old), Some(&new))?;
    let is_ahead = |path: &PathBuf| changed.contains(path) && is_as_in(&new, &place.top, path);

    let status =
        ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules"];
    let status = programs::run_alone(workshop.git(&place.top).args(status))?;
    let (mut ahead, mut edited) = (Vec::new(), Vec::new());
    for line in status.split(|byte| *byte == 0) {
        let [staged, unstaged, _, name @ ..] = line else { continue };
        let path = PathBuf::from(OsStr::from_bytes(name));
        // With both, the index has a version of its own.
        if [staged, unstaged].contains(&&b' ') && is_ahead(&path) { &mut ahead } else { &mut edited }
            .push(path);
    }
    if !edited.is_empty() {
        let files = listed(&edited);
        return blocked(format!(
            "{target} is checked out in {top} with edits to {files}; commit or stash them"
        ));
    }
    let mut in_the_way = Vec::new();
    for path in changed.iter().filter(|path| trees::file(&old, path).is_none()) {
        match untracked_at(&old, &place.top, path) {
            Some(_) if is_ahead(path) => ahead.push(path.clone()),
            found => in_the_way.extend(found),
        }
    }
    in_the_way.dedup();
    if !in_the_way.is_empty() {
        let files = listed(&in_the_way);
        return blocked(format!(
            "landing would overwrite {files} in {top}, which git does not track; move that away"
        ));
    }
    Ok(Way::Through { place, ahead })
}

/// Every checkout that git has on record.
fn places(git: &Repository) -> Result<Vec<Place>, Error> {
    let main = Repository::open(git.commondir())?;
    let own = main.workdir().or(git.workdir().filter(|_| !git.is_worktree()));
    let mut places = Vec::from_iter(
        own.map(|top| Place { top: top.components().collect(), git_dir: git.commondir().to_owned() }),
    );
    for entry in fs::read_dir(git.commondir().join("worktrees")).into_iter().flatten().flatten() {
        let Ok(link) = fs::read(entry.path().join("gitdir")) else { continue };
        let link = entry.path().join(OsStr::from_bytes(link.trim_ascii_end()));
        places.extend(link.parent().map(|top| Place { top: top.to_owned(), git_dir: entry.path() }));
    }
    Ok(places)
}

/// Whether the checkout at `top` has at `path` just what `tree` has, which may be nothing.
fn is_as_in(tree: &Tree, top: &Path, path: &Path) -> bool {
    let file = top.join(path);
    match (trees::file(tree, path), file.symlink_metadata()) {
        (Some(entry), Ok(found)) => {
            let id = entry.id();
            found.is_file() && Oid::hash_file_ext(ObjectType::Blob, file, id.object_format()) == Ok(id)
        }
        (None, found) => !found.is_ok_and(|it| !it.is_dir()),
        (Some(_), Err(_)) => false,
    }
}

/// The file outside `tracked` that would have to go for a new one at `path`.
fn untracked_at(tracked: &Tree, top: &Path, path: &Path) -> Option<PathBuf> {
    let is_file = |it: &Path| top.join(it).symlink_metadata().is_ok_and(|found| !found.is_dir());
    if let Some(file) = path.ancestors().filter(|it| is_file(it)).last() {
        return trees::file(tracked, file).is_none().then(|| file.to_owned());
    }
    let mut inside = fs::read_dir(top.join(path)).ok()?.flatten();
    inside.find_map(|it| untracked_at(tracked, top, &path.join(it.file_name())))
}

fn listed(paths: &[PathBuf]) -> String {
    fleet::team::words::listed(&Vec::from_iter(paths.iter().map(|it| it.to_string_lossy().into_owned())))
}
