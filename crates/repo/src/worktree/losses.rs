//! What exists only in a worktree or on its branch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use git2::{Oid, Repository};

use super::{Workshop, Worktree, include, ports, registration};
use crate::Error;
use crate::checkout::Checkout;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// Edited, staged or untracked; or named by `.worktreeinclude` and changed since setup.
    pub files: BTreeSet<PathBuf>,
    /// Those that no other branch, tag or remote has, newest first: a short id and the subject.
    pub commits: Vec<String>,
}

impl Losses {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.commits.is_empty()
    }
}

pub fn find(workshop: &Workshop, worktree: &Worktree) -> Result<Losses, Error> {
    let mut losses = Losses::default();
    let main = Repository::open(&worktree.repo)?;
    let branch = format!("refs/heads/{}", worktree.branch);
    let mut tips: Vec<Oid> = main.refname_to_id(&branch).into_iter().collect();
    if worktree.path.exists() {
        let checkout = Checkout::open(&worktree.path)?;
        if checkout.top != worktree.path || registration(worktree).is_none() {
            return Err(Error::NoRepository(worktree.path.clone()));
        }
        tips.extend(checkout.git.refname_to_id("HEAD"));
        losses.files.extend(checkout.unsaved()?);
        losses.files.extend(edited_copies(workshop, worktree, &checkout)?);
        in_submodules(&checkout.git, Path::new(""), &mut losses.commits)?;
    }
    // The stash is no home for a commit: it is there to be dropped.
    let is_kept = |name: &[u8]| name != branch.as_bytes() && name != b"refs/stash";
    losses.commits.splice(..0, only_under(&main, tips, is_kept)?);
    Ok(losses)
}

fn edited_copies(
    workshop: &Workshop,
    worktree: &Worktree,
    checkout: &Checkout,
) -> Result<Vec<PathBuf>, Error> {
    let ready_at = ports::ready_at(workshop.home, worktree);
    // The list itself may be untracked, and so only in the main checkout.
    let patterns = include::patterns(&worktree.path)?.or(include::patterns(&worktree.repo)?);
    let mut paths = include::matching(workshop, checkout, patterns)?;
    paths.retain(|path| {
        worktree.path.join(path).symlink_metadata().and_then(|it| it.modified()).ok() > ready_at
    });
    Ok(paths)
}

/// A worktree has its own clone of each submodule, so commits in one are safe only once pushed.
fn in_submodules(git: &Repository, prefix: &Path, commits: &mut Vec<String>) -> Result<(), Error> {
    for submodule in git.submodules()? {
        let Ok(inner) = submodule.open() else { continue };
        let path = prefix.join(submodule.path());
        let branches = inner.references_glob("refs/heads/*")?.flatten().filter_map(|it| it.target());
        let tips = branches.chain(inner.refname_to_id("HEAD")).collect();
        let is_kept = |name: &[u8]| name.starts_with(b"refs/remotes/") || name.starts_with(b"refs/tags/");
        commits.extend(
            only_under(&inner, tips, is_kept)?.iter().map(|it| format!("{it} (in {})", path.display())),
        );
        in_submodules(&inner, &path, commits)?;
    }
    Ok(())
}

/// The commits that `tips` lead to and no kept reference does.
fn only_under(
    git: &Repository,
    tips: Vec<Oid>,
    is_kept: impl Fn(&[u8]) -> bool,
) -> Result<Vec<String>, Error> {
    let mut walk = git.revwalk()?;
    tips.into_iter().try_for_each(|tip| walk.push(tip))?;
    for reference in git.references()?.flatten().filter(|it| is_kept(it.name_bytes())) {
        if let Ok(commit) = reference.peel_to_commit() {
            walk.hide(commit.id())?;
        }
    }
    let describe = |id: Result<Oid, git2::Error>| {
        let commit = git.find_commit(id?)?;
        let subject = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default());
        Ok(format!("{:.8} {subject}", commit.id().to_string()))
    };
    walk.map(describe).collect()
}
