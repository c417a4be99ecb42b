//! What the train has for each target: a lock, a reference to its last batch, and a worktree.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use fleet::Worktree;
use git2::{ObjectType, Oid, Repository};

use super::REFS;
use crate::Error;
use crate::worktree::records::{self, Record};
use crate::worktree::{Prepare, Workshop, cut, include, programs};

/// With the target, the token of a lane's worktree.
const TOKEN: &str = "train onto ";

/// Housekeeping is left to the person's own commands.
const NO_UPKEEP: [&str; 4] = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];

/// A turn at one target. It begins once every git of an earlier turn has ended.
pub struct Lane<'a> {
    pub workshop: &'a Workshop<'a>,
    pub git: Repository,
    pub repo: &'a Path,
    pub target: &'a str,
    pub lock: File,
}

/// The target whose lane has the worktree with this token.
pub fn target_of(token: &str) -> Option<&str> {
    token.strip_prefix(TOKEN)
}

/// The token that is locked for a turn at `target`.
pub fn turn_token(target: &str) -> String {
    format!("turn at {target}")
}

/// Leaves the target's last batch to `git gc`.
pub fn forget_batch(repo: &Path, target: &str) -> Result<(), Error> {
    let Ok(git) = Repository::open(repo) else { return Ok(()) };
    let batch = git.find_reference(&batch_ref(target)?);
    batch.map_or(Ok(()), |mut batch| batch.delete().map_err(Error::Write))
}

/// The reference to the tip of the target's last batch. Named by a hash, as `a` may outlive its branch and
/// be in the way of `a/b`.
pub fn batch_ref(target: &str) -> Result<String, Error> {
    Ok(format!("{REFS}lanes/{}", Oid::hash_object(ObjectType::Blob, target.as_bytes())?))
}

impl<'a> Lane<'a> {
    pub fn enter(workshop: &'a Workshop<'a>, repo: &'a Path, target: &'a str) -> Result<Self, Error> {
        let file = records::token_file(&workshop.folder(repo)?, repo, &turn_token(target))?;
        let lock = workshop.wait_for(&file)?;
        Ok(Self { workshop, git: cut::open(repo)?, repo, target, lock })
    }

    /// A git that is part of this turn for as long as it runs.
    pub fn command(&self, dir: &Path) -> Result<Command, Error> {
        let mut git = self.workshop.git_holding(dir, &self.lock)?;
        git.args(NO_UPKEEP);
        Ok(git)
    }

    pub fn run(&self, dir: &Path, args: &[&str]) -> Result<Vec<u8>, Error> {
        programs::run_alone(self.command(dir)?.args(args))
    }

    /// Gives the lane's worktree exactly the files of `commit`, and whatever git ignores.
    pub fn check_out(&self, commit: Oid) -> Result<Worktree, Error> {
        if let Some(worktree) = self.worktree()? {
            if worktree.path.join(".git").is_file() && self.reset(&worktree, commit).is_ok() {
                return Ok(worktree);
            }
            // A check can do anything to it, and it holds nobody's work.
            self.workshop.remove(&worktree, true)?;
        }
        let (subject, token) = (format!("train {}", self.target), format!("{TOKEN}{}", self.target));
        let start = &commit.to_string();
        let order = Prepare {
            repo: self.repo,
            subject: &subject,
            token: &token,
            start,
            merge: &[],
            is_detached: true,
        };
        let workshop = Workshop { setup: "", teardown: "", env: self.workshop.env.clone(), ..*self.workshop };
        Ok(workshop.prepare(&order)?.worktree)
    }

    /// Once whatever was making it has ended. One that was left half made is removed.
    fn worktree(&self) -> Result<Option<Worktree>, Error> {
        let (folder, token) = (self.workshop.folder(self.repo)?, format!("{TOKEN}{}", self.target));
        let Some(record) = Record::of_token(&folder, self.repo, &token) else { return Ok(None) };
        if record.stage == records::Stage::Ready {
            return Ok(Some(record.worktree));
        }
        self.workshop.delete(&record.worktree).map(|()| None)
    }

    fn reset(&self, Worktree { path, .. }: &Worktree, commit: Oid) -> Result<(), Error> {
        // A check that ran out of time may have been killed in the middle of a git command.
        let _ = fs::remove_file(Repository::open(path)?.path().join("index.lock"));
        let included = include::wanted(self.workshop, self.repo)?;
        let is_inside =
            |file: &Path| file.parent().is_some_and(|it| it.canonicalize().is_ok_and(|real| real == it));
        for copy in included.iter().map(|it| path.join(it)).filter(|it| is_inside(it)) {
            let _ = fs::remove_file(copy);
        }
        self.run(path, &["checkout", "--quiet", "--force", "--detach", &commit.to_string()])?;
        self.run(path, &["clean", "-ffdq"])?;
        if path.join(".gitmodules").exists() {
            let each = "git reset --quiet --hard && git clean -ffdq";
            self.run(path, &["submodule", "--quiet", "foreach", "--recursive", each])?;
        }
        include::copy(self.workshop, self.repo, &included, path)
    }
}

impl Workshop<'_> {
    /// Removes the worktree and the reference of a lane that has no batch.
    pub fn clear_lane(&self, repo: &Path, target: &str) -> Result<(), Error> {
        let lane = Lane::enter(self, repo, target)?;
        lane.worktree()?.map_or(Ok(()), |worktree| self.remove(&worktree, true))?;
        forget_batch(repo, target)
    }
}
