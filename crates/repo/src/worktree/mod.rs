//! Worktrees that fm makes for sessions, from the first folder to the last branch.

mod clearing;
pub(crate) mod cut;
mod exchange;
pub(crate) mod include;
mod inventory;
mod losses;
mod naming;
mod ports;
pub(crate) mod prepare;
pub(crate) mod programs;
pub(crate) mod records;
mod removing;
mod work;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

pub use exchange::{SENT, free_branch, offer};
use fleet::Worktree;
use git2::{Oid, Repository, WorktreeLockStatus};
pub use inventory::{Found, Inventory, inventory, is_there};
pub use losses::{Losses, Safe};
pub use prepare::{Prepare, Prepared};
pub use programs::{POLL, end_group};
use records::{Record, Stage};
use removing::remove_folder;
pub use work::{Work, work};

use crate::error::{Error, at};

/// What there is to tell the person along the way.
pub enum Progress<'a> {
    /// The project's command of this name has started.
    Running(&'static str),
    /// A piece of what that command printed.
    Output(&'a [u8]),
    /// `.worktreeinclude` names this path, but it was not copied, for this reason.
    Skipped(&'a Path, &'static str),
    /// Clearing up went on despite this.
    Despite(&'a Error),
}

/// Makes and removes one project's worktrees. Any number of these may be at work at once.
pub struct Workshop<'a> {
    /// Where all projects' worktrees are, as `PROJECT/NAME`.
    pub home: &'a Path,
    /// The environment of git and of the project's commands.
    pub env: Vec<(OsString, OsString)>,
    pub setup: &'a str,
    pub teardown: &'a str,
    /// The limit that marks what it runs as an agent's.
    pub mark: Option<u64>,
    /// Setting this stops the step under way. It is cleared again, so that clearing up can run.
    pub interrupt: &'a AtomicBool,
    pub report: &'a dyn Fn(Progress),
}

impl Workshop<'_> {
    /// Makes a branch at the HEAD of the checkout around `dir` and a worktree on it, both named after
    /// `subject`, and sets it up. On failure neither is left.
    pub fn create(&self, dir: &Path, subject: &str) -> Result<Worktree, Error> {
        let no_repository = || Error::NoRepository(dir.to_owned());
        let top = crate::top(dir).ok_or_else(no_repository)?;
        let repo = crate::main_path(&top).ok_or_else(no_repository)?;
        let git = Repository::open(&top)?;
        let commit = git.refname_to_id("HEAD").map_err(|_| Error::NoCommit(top.clone()))?;
        let included = include::wanted(self, &top)?;
        let folder = self.folder(&repo)?;
        let lock = lock(&folder)?;
        self.go_on()?;
        let mut record = self.reserve(&git, &repo, &folder, subject, None, false)?;
        self.add(&top, &record.worktree, Some(commit), lock)
            .and_then(|()| include::copy(self, &top, &included, &record.worktree.path))
            .inspect_err(|_| self.despite(self.delete(&record.worktree)))?;
        self.set_up(&mut record, None).inspect_err(|_| self.despite(self.remove(&record.worktree, true)))?;
        Ok(record.worktree)
    }

    /// What [`Self::remove`] would destroy that is not `safe`.
    pub fn losses(&self, worktree: &Worktree, safe: Safe) -> Result<Losses, Error> {
        losses::find(self, worktree, safe)
    }

    /// What [`Self::delete_branch`] would destroy of a branch that began at `start`.
    pub fn losses_of_branch(
        &self,
        repo: &Path,
        branch: &str,
        start: &str,
        safe: Safe,
    ) -> Result<Losses, Error> {
        losses::of_branch(repo, branch, start, safe)
    }

    /// Runs teardown, then deletes the worktree and its branch, whatever they hold. A teardown that
    /// fails keeps them, unless `force` is given.
    pub fn remove(&self, worktree: &Worktree, force: bool) -> Result<(), Error> {
        let home = self.home.canonicalize().unwrap_or(self.home.to_owned());
        if worktree.path.ancestors().nth(2) != Some(&home) {
            return Err(Error::NotOurs(worktree.path.clone()));
        }
        if is_locked(worktree) {
            return Err(Error::Locked(worktree.path.clone()));
        }
        if worktree.path.is_dir() {
            let torn_down = self.script("teardown", self.teardown, worktree, None);
            if force { self.despite(torn_down) } else { torn_down? }
        }
        self.delete(worktree)
    }

    /// Where the worktrees of `repo` are. It is locked while one is added or removed, as git fails on
    /// finding a worktree that another git is halfway through making.
    pub(crate) fn folder(&self, repo: &Path) -> Result<PathBuf, Error> {
        let name = crate::name_of(repo).ok_or_else(|| Error::NoRepository(repo.to_owned()))?;
        let folder = self.home.join(naming::slug(&name));
        fs::create_dir_all(&folder).and_then(|()| folder.canonicalize()).map_err(at(&folder))
    }

    /// Takes a name, an empty folder and a port. `folder` is locked.
    fn reserve(
        &self,
        git: &Repository,
        repo: &Path,
        folder: &Path,
        subject: &str,
        token: Option<&str>,
        is_detached: bool,
    ) -> Result<Record, Error> {
        let is_free = |name: &str, branch: &str| {
            !records::is_taken(&folder.join(name)) && crate::tip(git, branch).is_none()
        };
        let (name, branch) = naming::choose(git, subject, is_free);
        let (path, branch) = (folder.join(name), if is_detached { String::new() } else { branch });
        fs::create_dir(&path).map_err(at(&path))?;
        let reserved = ports::claim(self.home, &path, None).and_then(|port| {
            let record = Record::new(Worktree { path: path.clone(), branch, repo: repo.into(), port }, token);
            record.write().map(|()| record)
        });
        reserved.inspect_err(|_| drop(fs::remove_dir(&path)))
    }

    /// Checks out `start`, or else the worktree's branch, which then exists.
    fn add(&self, from: &Path, worktree: &Worktree, start: Option<Oid>, lock: File) -> Result<(), Error> {
        let mut git = self.git_holding(from, &lock)?;
        git.args(["worktree", "add", "--quiet"]);
        match (start, worktree.branch.as_str()) {
            (None, branch) => git.arg(&worktree.path).arg(branch),
            (Some(commit), "") => git.arg("--detach").arg(&worktree.path).arg(commit.to_string()),
            // From a commit's id, so that git sets no upstream and leaves the configuration's lock alone.
            (Some(commit), branch) => {
                git.args(["--no-track", "-b", branch]).arg(&worktree.path).arg(commit.to_string())
            }
        };
        let added = programs::run(&mut git);
        self.go_on().and(added).map(drop)
    }

    fn set_up(&self, record: &mut Record, lock: Option<&File>) -> Result<(), Error> {
        if !self.setup.is_empty() {
            record.enter(Stage::SettingUp)?;
            self.script("setup", self.setup, &record.worktree, lock)?;
        }
        self.go_on()?;
        ports::mark_ready(self.home, &record.worktree)?;
        record.enter(Stage::Ready)
    }

    pub(crate) fn delete(&self, worktree: &Worktree) -> Result<(), Error> {
        let Worktree { path, branch, repo, .. } = worktree;
        let _lock = path.parent().filter(|folder| folder.is_dir()).map(lock).transpose()?;
        let mut record = Record::read(path);
        if let Some(record) = &mut record {
            // A full disk must not stop what frees it.
            self.despite(record.enter(Stage::Removing));
        }
        self.clear(worktree)?;
        ports::release(self.home, worktree)?;
        if crate::has_branch(repo, branch) {
            // git keeps a branch that is checked out elsewhere.
            self.despite(self.delete_branch(repo, branch));
        }
        let lane = record.as_ref().and_then(|it| crate::train::target_of(it.token.as_deref()?));
        self.despite(lane.map_or(Ok(()), |target| crate::train::forget_batch(repo, target)));
        record.map_or(Ok(()), Record::forget)
    }

    /// Whatever it holds, unless it is checked out.
    pub fn delete_branch(&self, repo: &Path, branch: &str) -> Result<(), Error> {
        programs::run(self.git(repo).args(["branch", "-D", "--quiet", branch])).map(drop)
    }

    /// Deletes the worktree's folder and git's record of it. The folder around it is locked.
    fn clear(&self, worktree: &Worktree) -> Result<(), Error> {
        let Worktree { path, repo, .. } = worktree;
        remove_folder(path).map_err(at(path))?;
        if registration(worktree).is_some() {
            // Twice, for the lock of a git that was killed while adding it.
            programs::run(self.git(repo).args(["worktree", "remove", "--force", "--force"]).arg(path))?;
        }
        Ok(())
    }

    pub(crate) fn go_on(&self) -> Result<(), Error> {
        if self.interrupt.swap(false, Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn despite(&self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            (self.report)(Progress::Despite(&error));
        }
    }
}

/// Waits for other processes to be done with `folder`, and has it until the result is dropped.
fn lock(folder: &Path) -> Result<File, Error> {
    File::open(folder).and_then(|file| file.lock().map(|()| file)).map_err(at(folder))
}

/// What git has on record about a worktree.
fn registration(Worktree { path, repo, .. }: &Worktree) -> Option<git2::Worktree> {
    let git = Repository::open(repo).ok()?;
    // git names it after its folder, unless that name was taken.
    let namesake = path.file_name().and_then(|name| git.find_worktree(name.to_str()?).ok());
    if let Some(namesake) = namesake.filter(|it| it.path() == path) {
        return Some(namesake);
    }
    let names = git.worktrees().ok()?;
    let mut all = names.iter_bytes().filter_map(|name| git.find_worktree(str::from_utf8(name).ok()?).ok());
    all.find(|worktree| worktree.path() == path)
}

/// Whether `git worktree lock` protects it.
pub fn is_locked(worktree: &Worktree) -> bool {
    registration(worktree).is_some_and(|it| matches!(it.is_locked(), Ok(WorktreeLockStatus::Locked(_))))
}
