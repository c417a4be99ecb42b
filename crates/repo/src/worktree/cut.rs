//! An order's integration branch.

use std::path::Path;

use fleet::team::Cut;
use git2::{BranchType, ErrorCode, Oid, Repository};

use super::{Workshop, lock, naming, programs, records};
use crate::checkout::Checkout;
use crate::{Error, tip};

impl Workshop<'_> {
    /// Makes a branch named after `subject` at the branch `base`, or at the default branch if that is
    /// empty. A branch of that name that is there already serves, so the call can be repeated.
    pub fn cut(&self, repo: &Path, base: &str, subject: &str) -> Result<Cut, Error> {
        let git = open(repo)?;
        let (base, commit) = self::base(&git, repo, base)?;
        let notes = [uncommitted(repo), elsewhere(&git, &base, commit), behind(&git, &base, commit)];
        let folder = self.folder(repo)?;
        let lock = lock(&folder)?;
        let fits = |name: &str, branch: &str| {
            !records::is_taken(&folder.join(name)) && tip(&git, branch).is_none_or(|it| it == commit)
        };
        let (_, branch) = naming::choose(&git, subject, fits);
        let (is_new, commit) = (tip(&git, &branch).is_none(), commit.to_string());
        if is_new {
            programs::run(self.git_holding(repo, &lock)?.args(["branch", "--no-track", &branch, &commit]))?;
        }
        Ok(Cut {
            repo: repo.to_owned(),
            branch,
            base,
            commit,
            notes: notes.into_iter().flatten().collect(),
            pull: None,
            delivery: None,
            merged: None,
        })
    }
}

/// The branch that the setting `base` stands for, and its tip.
pub fn base(git: &Repository, repo: &Path, base: &str) -> Result<(String, Oid), Error> {
    if git.branches(Some(BranchType::Local))?.next().is_none() && git.head().is_err() {
        return Err(Error::NoCommit(repo.to_owned()));
    }
    let base = match base {
        "" => default_branch(git).ok_or_else(|| Error::NoDefaultBranch(repo.to_owned()))?,
        base => base.to_owned(),
    };
    let commit =
        tip(git, &base).ok_or_else(|| Error::NoBase { repo: repo.to_owned(), base: base.clone() })?;
    Ok((base, commit))
}

pub fn open(repo: &Path) -> Result<Repository, Error> {
    Repository::open(repo).map_err(|error| match error.code() {
        ErrorCode::NotFound => Error::NeedsGit(repo.to_owned()),
        _ => error.into(),
    })
}

/// What follows `prefix` in the name that the symbolic reference `name` points to.
fn target(git: &Repository, name: &str, prefix: &str) -> Option<String> {
    let reference = git.find_reference(name).ok()?;
    Some(str::from_utf8(reference.symbolic_target_bytes()?).ok()?.strip_prefix(prefix)?.to_owned())
}

fn checked_out(git: &Repository) -> Option<String> {
    target(git, "HEAD", "refs/heads/")
}

fn default_branch(git: &Repository) -> Option<String> {
    let origins = target(git, "refs/remotes/origin/HEAD", "refs/remotes/origin/");
    let candidates = [origins, Some("main".to_owned()), Some("master".to_owned()), checked_out(git)];
    candidates.into_iter().flatten().find(|branch| tip(git, branch).is_some())
}

fn some(count: usize, noun: &str) -> Option<String> {
    (count > 0).then(|| fleet::text::counted(count, noun))
}

/// How many commits `tip` has that `base` lacks, if any.
fn beyond(git: &Repository, tip: Oid, base: Oid) -> Option<String> {
    some(git.graph_ahead_behind(tip, base).ok()?.0, "commit")
}

fn uncommitted(repo: &Path) -> Option<String> {
    let files = Checkout::open(repo).ok()?.unsaved().ok()?;
    let files = some(files.len(), "file")?;
    Some(format!("The checkout has uncommitted changes in {files}, which tasks will not see."))
}

fn elsewhere(git: &Repository, base: &str, commit: Oid) -> Option<String> {
    let commits = beyond(git, git.refname_to_id("HEAD").ok()?, commit)?;
    let place = checked_out(git).map_or("no branch".to_owned(), |branch| format!("`{branch}`"));
    Some(format!("The checkout is on {place}, with {commits} that `{base}` lacks and tasks will not see."))
}

fn behind(git: &Repository, base: &str, commit: Oid) -> Option<String> {
    let upstream = git.find_branch(base, BranchType::Local).ok()?.upstream().ok()?;
    let commits = beyond(git, upstream.get().target()?, commit)?;
    let name = String::from_utf8_lossy(upstream.name_bytes().ok()?);
    Some(format!("`{base}` is {commits} behind `{name}`, as last fetched, and tasks start from `{base}`."))
}
