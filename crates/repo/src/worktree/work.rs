//! What a task has done in its worktree.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Worktree;
use crate::checkout::Checkout;
use crate::{Error, trees};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub commits: usize,
    pub head: String,
    /// Changed, whether committed or not.
    pub files: Vec<String>,
    /// Edited, staged or untracked.
    pub uncommitted: Vec<String>,
    /// Whether HEAD is still on the worktree's branch, or on none if the worktree is a detached one.
    pub is_on_branch: bool,
}

/// What has happened in `worktree` since the commit `since`. It only reads.
pub fn work(worktree: &Worktree, since: &str) -> Result<Work, Error> {
    if !worktree.path.join(".git").is_file() {
        return Err(Error::NoRepository(worktree.path.clone()));
    }
    let checkout = Checkout::open(&worktree.path)?;
    let git = &checkout.git;
    let (head, since) = (git.head()?.peel_to_commit()?, git.revparse_single(since)?.peel_to_commit()?);
    let uncommitted = checkout.unsaved()?;
    let mut files = uncommitted.clone();
    files.extend(trees::differences(git, Some(&since.tree()?), Some(&head.tree()?))?);
    let names = |paths: BTreeSet<PathBuf>| paths.iter().map(|it| it.to_string_lossy().into_owned()).collect();
    Ok(Work {
        commits: git.graph_ahead_behind(head.id(), since.id())?.0,
        head: head.id().to_string(),
        files: names(files),
        uncommitted: names(uncommitted),
        is_on_branch: crate::branch(&checkout.top).unwrap_or_default() == worktree.branch,
    })
}
