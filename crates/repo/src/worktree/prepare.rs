//! A task's worktree, made so that a caller that was killed can ask again.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use git2::{Oid, Repository, RepositoryState};

use super::records::{self, Record, Stage};
use super::{Workshop, Worktree, include, is_locked, lock, ports, programs};
use crate::checkout::Checkout;
use crate::error::{Error, at};

/// For a merge, where git knows of nobody.
pub const IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "fm"),
    ("GIT_AUTHOR_EMAIL", "fm@localhost"),
    ("GIT_COMMITTER_NAME", "fm"),
    ("GIT_COMMITTER_EMAIL", "fm@localhost"),
];

/// Whatever the person's configuration says, nothing waits for them.
const MERGE: &str =
    "merge --quiet --ff --no-edit --no-verify --no-gpg-sign --no-verify-signatures --no-autostash";

pub const MERGE_SUBJECT: &str = "Start from the work on ";

#[derive(Clone, Copy, Debug)]
pub struct Prepare<'a> {
    /// The main checkout.
    pub repo: &'a Path,
    /// What the folder and the branch are named after.
    pub subject: &'a str,
    /// Unique to the task.
    pub token: &'a str,
    /// The branch or commit to start from.
    pub start: &'a str,
    /// The branches or commits to merge into that.
    pub merge: &'a [String],
    pub is_detached: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    pub worktree: Worktree,
    /// Where the task's own work starts: HEAD once it was first ready.
    pub commit: String,
    /// Of the branches to merge, those that conflicted or are gone.
    pub unmerged: Vec<String>,
}

impl Workshop<'_> {
    /// Makes and sets up the worktree of `order.token`, or whatever is missing of it. On failure nothing
    /// is left but what may hold work.
    pub fn prepare(&self, order: &Prepare) -> Result<Prepared, Error> {
        let git = super::cut::open(order.repo)?;
        let folder = self.folder(order.repo)?;
        let token_file = records::token_file(&folder, order.repo, order.token)?;
        let turn = self.wait_for(&token_file)?;
        let record = match Record::of_token(&folder, order.repo, order.token) {
            Some(record) if record.stage == Stage::Ready && record.worktree.path.exists() => {
                if !record.worktree.path.join(".git").is_file() {
                    return Err(Error::Broken(record.worktree.path));
                }
                self.catch_up(&git, record, order, &turn)?
            }
            known => self.make(&git, &folder, order, known, &turn).map_err(with_output)?,
        };
        Ok(Prepared { worktree: record.worktree, commit: record.commit, unmerged: record.unmerged })
    }

    /// Moves a plain checkout of a branch to where that is now, unless somebody has moved it elsewhere.
    fn catch_up(
        &self,
        git: &Repository,
        mut record: Record,
        order: &Prepare,
        turn: &File,
    ) -> Result<Record, Error> {
        let tip = crate::tip(git, order.start).filter(|_| order.is_detached && order.merge.is_empty());
        if let Some(tip) = tip.map(|it| it.to_string()).filter(|it| *it != record.commit)
            && [&record.commit, &tip].contains(&&head(&record.worktree)?)
        {
            let mut git = self.git_holding(&record.worktree.path, turn)?;
            programs::run(git.args(["checkout", "--quiet", "--detach", &tip]))?;
            record.commit = tip;
            record.write()?;
        }
        Ok(record)
    }

    /// Keeps [`Self::prepare`] and [`Self::assemble`] from handing out `worktree`, until the result is dropped.
    pub fn withhold(&self, worktree: &Worktree) -> Result<Option<File>, Error> {
        let token = Record::read(&worktree.path).and_then(|it| it.token);
        let Some((token, folder)) = token.zip(worktree.path.parent()) else { return Ok(None) };
        let token = crate::train::target_of(&token).map(crate::train::turn_token).unwrap_or(token);
        self.wait_for(&records::token_file(folder, &worktree.repo, &token)?).map(Some)
    }

    /// Locks `path`, once whatever an earlier call started has ended.
    pub(crate) fn wait_for(&self, path: &Path) -> Result<File, Error> {
        loop {
            let file = records::open(path).map_err(at(path))?;
            match file.try_lock() {
                // Unless its last holder removed it.
                Ok(()) if file.metadata().map_err(at(path))?.nlink() > 0 => return Ok(file),
                Err(TryLockError::Error(cause)) => return Err(at(path)(cause)),
                _ => self.go_on()?,
            }
            std::thread::sleep(programs::POLL);
        }
    }

    fn make(
        &self,
        git: &Repository,
        folder: &Path,
        order: &Prepare,
        known: Option<Record>,
        turn: &File,
    ) -> Result<Record, Error> {
        let included = include::wanted(self, order.repo)?;
        let lock = lock(folder)?;
        self.go_on()?;
        let known = match known {
            Some(mut record) if is_worth_keeping(&record) => {
                drop(lock);
                if record.commit.is_empty() {
                    record.commit = head(&record.worktree)?;
                }
                self.despite(self.script("teardown", self.teardown, &record.worktree, Some(turn)));
                return self.set_up(&mut record, Some(turn)).map(|()| record);
            }
            known => known,
        };
        let start = match &known {
            Some(record) if crate::tip(git, &record.worktree.branch).is_some() => None,
            _ => Some(
                branch_or_commit(git, order.start).ok_or_else(|| Error::NoBranch(order.start.to_owned()))?,
            ),
        };
        let mut record = match known {
            Some(record) => self.empty(record, start.is_none())?,
            None => {
                let token = Some(order.token);
                let record =
                    self.reserve(git, order.repo, folder, order.subject, token, order.is_detached)?;
                let name = record.worktree.path.file_name().unwrap_or_default().as_encoded_bytes();
                turn.set_len(0).and_then(|()| turn.write_all_at(name, 0)).map_err(at(folder))?;
                record
            }
        };
        let fill = || {
            self.add(order.repo, &record.worktree, start, lock)?;
            if !record.was_ready {
                record.unmerged = self.merge(git, &record.worktree.path, order.merge, turn)?;
                record.commit = match start.filter(|_| order.merge.is_empty()) {
                    Some(commit) => commit.to_string(),
                    None => head(&record.worktree)?,
                };
            }
            include::copy(self, order.repo, &included, &record.worktree.path)?;
            self.set_up(&mut record, Some(turn))
        };
        match fill() {
            Ok(()) => Ok(record),
            Err(error) => {
                self.despite(self.undo(record, turn));
                Err(error)
            }
        }
    }

    /// Gives a worktree that holds nothing an empty folder again.
    fn empty(&self, mut record: Record, has_branch: bool) -> Result<Record, Error> {
        record.was_ready &= has_branch;
        record.enter(Stage::Removing)?;
        self.clear(&record.worktree)?;
        let Worktree { path, port, .. } = &mut record.worktree;
        fs::create_dir(&path).map_err(at(path))?;
        *port = ports::claim(self.home, path, Some(*port))?;
        record.enter(Stage::Adding).map(|()| record)
    }

    /// Takes back what a call that failed has made.
    fn undo(&self, mut record: Record, turn: &File) -> Result<(), Error> {
        if record.stage != Stage::Adding {
            self.despite(self.script("teardown", self.teardown, &record.worktree, Some(turn)));
        }
        if !record.was_ready {
            return self.delete(&record.worktree);
        }
        let _lock = record.worktree.path.parent().map(lock).transpose()?;
        record.enter(Stage::Removing)?;
        self.clear(&record.worktree)
    }

    /// Merges `branches` into the new checkout at `path`, and returns those that it could not.
    fn merge(
        &self,
        git: &Repository,
        path: &Path,
        branches: &[String],
        turn: &File,
    ) -> Result<Vec<String>, Error> {
        let is_nobody = !branches.is_empty()
            && programs::run(self.git(path).args(["var", "GIT_COMMITTER_IDENT"])).is_err();
        let merges = |branch: &str, tip: Oid| -> Result<bool, Error> {
            let mut git = self.git_holding(path, turn)?;
            git.args(MERGE.split(' ')).args(["-m", &format!("{MERGE_SUBJECT}{branch}"), &tip.to_string()]);
            git.envs(IDENTITY.into_iter().filter(|_| is_nobody));
            if programs::run(&mut git).is_ok() {
                return Ok(true);
            }
            programs::run(self.git_holding(path, turn)?.args(["reset", "--quiet", "--hard"])).map(|_| false)
        };
        let mut unmerged = Vec::new();
        for branch in branches {
            self.go_on()?;
            if !branch_or_commit(git, branch).map_or(Ok(false), |tip| merges(branch, tip))? {
                unmerged.push(branch.clone());
            }
        }
        Ok(unmerged)
    }
}

/// A tag does not stand in for a branch that is gone.
fn branch_or_commit(git: &Repository, name: &str) -> Option<Oid> {
    let commit = || crate::train::commit_id(git, name).ok().filter(|id| id.to_string().starts_with(name));
    crate::tip(git, name).or_else(commit)
}

fn head(worktree: &Worktree) -> Result<String, Error> {
    Ok(Repository::open(&worktree.path)?.refname_to_id("HEAD")?.to_string())
}

/// Whether a half-made worktree lacks only its setup, or has files that git did not put there.
fn is_worth_keeping(Record { worktree, stage, .. }: &Record) -> bool {
    let has_edits = |checkout: Checkout| {
        checkout.git.state() == RepositoryState::Clean
            && checkout.uncommitted().is_ok_and(|it| !it.is_empty())
    };
    worktree.path.join(".git").is_file()
        && match stage {
            Stage::SettingUp | Stage::Ready => true,
            // git locks a worktree until it is checked out.
            Stage::Adding => !is_locked(worktree) && Checkout::open(&worktree.path).is_ok_and(has_edits),
            Stage::Removing | Stage::Cleared => false,
        }
}

/// Nobody watches a task's setup, so its error has to tell what it printed.
fn with_output(error: Error) -> Error {
    match &error {
        Error::Script { tail, .. } if !tail.is_empty() => {
            Error::Unwatched { tail: tail.clone(), error: Box::new(error) }
        }
        _ => error,
    }
}
