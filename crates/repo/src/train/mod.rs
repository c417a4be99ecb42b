//! What the merge train asks of git. A caller that was killed at any point can make the same call again.

mod assemble;
mod checkouts;
mod commits;
mod land;
mod lane;
mod merging;
mod usual;

use std::fs;
use std::path::Path;

pub use assemble::{Assemble, Member};
pub use checkouts::obstacle;
use fleet::vault::{Sink, listing};
use git2::{Oid, Repository};
pub(crate) use lane::{forget_batch, target_of, turn_token};
pub use usual::usual_check;

use crate::baseline::Budget;
use crate::checkout::stored;
use crate::worktree::cut;
use crate::{Error, changes, tip, trees};

/// Where the train's own references are. They keep commits from `git gc`, but are no home for them.
pub(crate) const REFS: &str = "refs/fm/";

/// The full id of the commit that a local branch, or else any revision, names.
pub fn resolve(repo: &Path, revision: &str) -> Option<String> {
    let git = Repository::open(repo).ok()?;
    tip(&git, revision).or_else(|| commit_id(&git, revision).ok()).map(|id| id.to_string())
}

pub fn branch_tip(repo: &Path, branch: &str) -> Option<String> {
    Some(tip(&Repository::open(repo).ok()?, branch)?.to_string())
}

/// Whether `commit` is `ancestor` or descends from it.
pub fn contains(repo: &Path, commit: &str, ancestor: &str) -> bool {
    let ask = |git: Repository| {
        Some(descends(&git, commit_id(&git, commit).ok()?, commit_id(&git, ancestor).ok()?))
    };
    Repository::open(repo).ok().and_then(ask).unwrap_or(false)
}

/// The branch that the project's `base` setting stands for.
pub fn base_branch(repo: &Path, setting: &str) -> Result<String, Error> {
    Ok(cut::base(&cut::open(repo)?, repo, setting)?.0)
}

/// Keeps `commit`, beside the change's earlier ones, whatever becomes of its branch.
pub fn pin(repo: &Path, change: u64, commit: &str) -> Result<(), Error> {
    let git = cut::open(repo)?;
    let id = commit_id(&git, commit)?;
    keep(&git, &format!("{REFS}changes/{change}/{id}"), id)
}

/// Whether any of the change's commits is pinned.
pub fn is_pinned(repo: &Path, change: u64) -> bool {
    Repository::open(repo).is_ok_and(|git| pins(&git, change).is_ok_and(|mut all| all.next().is_some()))
}

/// Leaves all of the change's commits to `git gc`.
pub fn unpin(repo: &Path, change: u64) -> Result<(), Error> {
    let git = cut::open(repo)?;
    Ok(pins(&git, change)?.try_for_each(|pin| pin?.delete())?)
}

fn pins(git: &Repository, change: u64) -> Result<git2::References<'_>, git2::Error> {
    git.references_glob(&format!("{REFS}changes/{change}/*"))
}

/// What `commit` would bring to `target`, a branch or a commit's full id, in the format of [`crate::diff`].
/// It is not safe to print.
pub fn diff(repo: &Path, target: &str, commit: &str) -> Result<String, Error> {
    diff_without(repo, target, commit, &[])
}

/// Likewise, with no line of these sinks.
pub fn diff_without(repo: &Path, target: &str, commit: &str, sinks: &[Sink]) -> Result<String, Error> {
    let git = cut::open(repo)?;
    // A pull request's target is a remote-tracking branch.
    let remote = |error| git.refname_to_id(&format!("refs/remotes/{target}")).or(Err(error));
    let by_id = |error| {
        Oid::from_str_ext(target, git.object_format()).ok().filter(|id| id.to_string() == target).ok_or(error)
    };
    let (onto, commit) = (target_tip(&git, target).or_else(remote).or_else(by_id)?, commit_id(&git, commit)?);
    let sides = [vec![commit, onto], merging::squashed(&git, onto, commit)?].concat();
    let tree = |id| git.find_commit(id)?.tree();
    let (old, new) = (git.merge_base_many(&sides).ok().map(tree).transpose()?, tree(commit)?);
    let (mut text, mut budget) = (Vec::new(), Budget::new());
    for path in trees::differences(&git, old.as_ref(), Some(&new))? {
        let limit = if listing::covers(sinks, &repo.join(&path)) { 0 } else { budget.limit() };
        let [old, new] = [old.as_ref(), Some(&new)].map(|tree| stored(&git, tree, &path, limit));
        budget.spend(new.as_ref().or(old.as_ref()));
        changes::write_file(&mut text, &path, old.as_ref(), new.as_ref())?;
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn target_tip(git: &Repository, target: &str) -> Result<Oid, Error> {
    tip(git, target).ok_or_else(|| Error::NoBranch(target.to_owned()))
}

pub(crate) fn commit_id(git: &Repository, revision: &str) -> Result<Oid, git2::Error> {
    Ok(git.revparse_single(revision)?.peel_to_commit()?.id())
}

pub(crate) fn descends(git: &Repository, commit: Oid, ancestor: Oid) -> bool {
    commit == ancestor || git.graph_descendant_of(commit, ancestor).unwrap_or(false)
}

/// Sets a reference that has one writer at a time.
fn keep(git: &Repository, name: &str, id: Oid) -> Result<(), Error> {
    if git.refname_to_id(name) != Ok(id) {
        // What a writer that was killed has left.
        let _ = fs::remove_file(git.commondir().join(format!("{name}.lock")));
        git.reference(name, id, true, "fm").map_err(Error::Write)?;
    }
    Ok(())
}
