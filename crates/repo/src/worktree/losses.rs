//! What exists only in a worktree or on its branch.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use fleet::train::{Change, ChangeState};
use git2::{Oid, Repository};

use super::prepare::MERGE_SUBJECT;
use super::records::{Record, Stage};
use super::{Workshop, Worktree, include, naming, ports, registration};
use crate::checkout::Checkout;
use crate::{Error, train};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// Edited, staged or untracked; or named by `.worktreeinclude` and changed since setup.
    pub files: BTreeSet<PathBuf>,
    /// Those that are not [`Safe`], newest first: a short id and the subject.
    pub commits: Vec<String>,
}

impl Losses {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.commits.is_empty()
    }
}

/// When a commit can do without a branch that goes.
#[derive(Clone, Copy)]
pub enum Safe<'a> {
    /// Any other branch, tag or remote has it, or one of `changes` has merged it, in whatever style.
    Elsewhere { changes: &'a [Change] },
    /// A tag has it, or a branch that is not named like fm's, here or on a remote. As fm deletes none of
    /// those, no series of removals loses it. What a branch only started from is also safe for as long as
    /// another of fm's has it, apart from those that are `going` too, and so is what one of `changes` has
    /// merged into a branch that stays.
    Merged { going: &'a [String], changes: &'a [Change] },
    /// This commit has it.
    Within(&'a str),
}

pub fn find(workshop: &Workshop, worktree: &Worktree, safe: Safe) -> Result<Losses, Error> {
    let mut losses = Losses::default();
    let main = Repository::open(&worktree.repo)?;
    let record = Record::read(&worktree.path);
    let mut tips: Vec<Oid> = crate::tip(&main, &worktree.branch).into_iter().collect();
    let has_files = match record.as_ref().map(|it| it.stage) {
        Some(Stage::Removing | Stage::Cleared) => false,
        Some(Stage::Adding) => worktree.path.join(".git").exists(),
        _ => worktree.path.exists(),
    };
    if has_files {
        let checkout = Checkout::open(&worktree.path)?;
        if checkout.top != worktree.path || registration(worktree).is_none() {
            return Err(Error::NoRepository(worktree.path.clone()));
        }
        tips.extend(checkout.git.refname_to_id("HEAD"));
        losses.files.extend(checkout.unsaved()?);
        losses.files.extend(edited_copies(workshop, worktree, &checkout)?);
        in_submodules(&checkout.git, Path::new(""), &mut losses.commits)?;
    }
    let start = record.map(|it| it.commit).unwrap_or_default();
    losses.commits.splice(..0, commits(&main, &worktree.branch, &tips, &start, safe)?);
    Ok(losses)
}

/// What deleting a branch that began at `start` would destroy.
pub fn of_branch(repo: &Path, branch: &str, start: &str, safe: Safe) -> Result<Losses, Error> {
    let git = Repository::open(repo)?;
    let tips = Vec::from_iter(crate::tip(&git, branch));
    Ok(Losses { files: BTreeSet::new(), commits: commits(&git, branch, &tips, start, safe)? })
}

/// What `tips` lead to that is not safe without `branch`, which began at `start`.
fn commits(
    git: &Repository,
    branch: &str,
    tips: &[Oid],
    start: &str,
    safe: Safe,
) -> Result<Vec<String>, Error> {
    let stays = |name: &str, going: &[String]| match name.strip_prefix("refs/heads/") {
        Some(name) => name != branch && !going.iter().any(|it| it == name),
        // The stash is no home for a commit: it is there to be dropped. So are the train's pins.
        None => name != "refs/stash" && !name.starts_with(train::REFS),
    };
    let without_landed = |mut ids: Vec<Oid>, changes: &[Change], going: &[String]| {
        let landed = landed(git, &ids, changes, |target| stays(&format!("refs/heads/{target}"), going));
        ids.retain(|id| !landed.iter().any(|commit| train::descends(git, *commit, *id)));
        describe(git, ids)
    };
    let (going, changes) = match safe {
        Safe::Merged { going, changes } => (going, changes),
        Safe::Elsewhere { changes } => {
            return without_landed(only_under(git, tips, None, |name| stays(name, &[]))?, changes, &[]);
        }
        Safe::Within(commit) => {
            return describe(git, only_under(git, tips, train::commit_id(git, commit).ok(), |_| false)?);
        }
    };
    let is_home = |name: &str| match name.splitn(3, '/').collect::<Vec<_>>()[..] {
        [_, "heads", name] => !naming::is_ours(name),
        [_, "remotes", name] => name.split_once('/').is_some_and(|(_, name)| !naming::is_ours(name)),
        [_, kind, _] => kind == "tags",
        _ => false,
    };
    let mut unmerged = only_under(git, tips, None, is_home)?;
    if let Some(start) = git.revparse_single(start).ok().filter(|_| !unmerged.is_empty()) {
        let own = HashSet::<_>::from_iter(only_under(git, tips, Some(start.id()), is_home)?);
        let alone = HashSet::<_>::from_iter(only_under(git, tips, None, |name| stays(name, going))?);
        // Those that were made to give a task its start.
        let is_our_merge = |id: &Oid| {
            git.find_commit(*id).is_ok_and(|it| {
                it.parent_count() > 1 && it.message_bytes().starts_with(MERGE_SUBJECT.as_bytes())
            })
        };
        unmerged.retain(|id| own.contains(id) || alone.contains(id) && !is_our_merge(id));
    }
    without_landed(unmerged, changes, going)
}

/// The commits of the merged changes that may include some of `ids`, and are still on a target that `stays`.
fn landed(git: &Repository, ids: &[Oid], changes: &[Change], stays: impl Fn(&str) -> bool) -> Vec<Oid> {
    let made = ids.iter().filter_map(|id| Some(git.find_commit(*id).ok()?.time().seconds()));
    let Some(earliest) = made.min() else { return Vec::new() };
    let is_on_target = |change: &Change| {
        let merged_as = change.merged_as.as_deref().and_then(|it| train::commit_id(git, it).ok());
        let ends = crate::tip(git, &change.target).zip(merged_as);
        // A forge has merged into a branch of its own.
        change.pull().is_some() || ends.is_some_and(|(tip, commit)| train::descends(git, tip, commit))
    };
    let merged =
        changes.iter().filter(|it| it.state == ChangeState::Merged && it.state_since.as_second() >= earliest);
    let there = merged.filter(|it| stays(&it.target) && is_on_target(it));
    there.filter_map(|it| train::commit_id(git, &it.commit).ok()).collect()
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
        let tips: Vec<_> = branches.chain(inner.refname_to_id("HEAD")).collect();
        let is_kept = |name: &str| name.starts_with("refs/remotes/") || name.starts_with("refs/tags/");
        let lost = describe(&inner, only_under(&inner, &tips, None, is_kept)?)?;
        commits.extend(lost.iter().map(|it| format!("{it} (in {})", path.display())));
        in_submodules(&inner, &path, commits)?;
    }
    Ok(())
}

/// The commits that `tips` lead to, and neither `start` nor any kept reference does.
fn only_under(
    git: &Repository,
    tips: &[Oid],
    start: Option<Oid>,
    is_kept: impl Fn(&str) -> bool,
) -> Result<Vec<Oid>, Error> {
    let mut walk = git.revwalk()?;
    tips.iter().try_for_each(|tip| walk.push(*tip))?;
    let kept = git.references()?.flatten().filter(|it| is_kept(&String::from_utf8_lossy(it.name_bytes())));
    kept.filter_map(|it| Some(it.peel_to_commit().ok()?.id()))
        .chain(start)
        .try_for_each(|id| walk.hide(id))?;
    Ok(walk.collect::<Result<_, _>>()?)
}

fn describe(git: &Repository, ids: Vec<Oid>) -> Result<Vec<String>, Error> {
    let line = |id: Oid| {
        let commit = git.find_commit(id)?;
        let subject = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default());
        Ok(format!("{:.8} {subject}", id.to_string()))
    };
    ids.into_iter().map(line).collect()
}
