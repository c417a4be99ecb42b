//! Worktrees that fm makes for sessions, from the first folder to the last branch.

mod include;
mod losses;
mod naming;
mod ports;
mod programs;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use fleet::Worktree;
use git2::{Repository, WorktreeLockStatus};
pub use losses::Losses;

use crate::checkout::Checkout;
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
    /// Setting this stops the step under way. It is cleared again, so that clearing up can run.
    pub interrupt: &'a AtomicBool,
    pub report: &'a dyn Fn(Progress),
}

impl Workshop<'_> {
    /// Makes a branch at the HEAD of the checkout around `dir` and a worktree on it, both named after
    /// `subject`, and sets it up. On failure neither is left.
    pub fn create(&self, dir: &Path, subject: &str) -> Result<Worktree, Error> {
        let source = Checkout::open(dir)?;
        let commit = source.git.head().ok().and_then(|head| head.target());
        let commit = commit.ok_or_else(|| Error::NoCommit(source.top.clone()))?;
        let included = include::matching(self, &source, include::patterns(&source.top)?)?;
        let worktree = self.add(&source, &commit.to_string(), subject)?;
        if let Err(error) = include::copy(self, &source.top, &included, &worktree.path) {
            self.despite(self.delete(&worktree));
            return Err(error);
        }
        let ready = || {
            self.script("setup", self.setup, &worktree)?;
            self.go_on()?;
            ports::mark_ready(self.home, &worktree)
        };
        ready().inspect_err(|_| self.despite(self.remove(&worktree, true)))?;
        Ok(worktree)
    }

    /// What [`Self::remove`] would destroy that exists nowhere else.
    pub fn losses(&self, worktree: &Worktree) -> Result<Losses, Error> {
        losses::find(self, worktree)
    }

    /// Runs teardown, then deletes the worktree and its branch, whatever they hold. A teardown that
    /// fails keeps them, unless `force` is given.
    pub fn remove(&self, worktree: &Worktree, force: bool) -> Result<(), Error> {
        let home = self.home.canonicalize().unwrap_or(self.home.to_owned());
        if worktree.path.ancestors().nth(2) != Some(&home) {
            return Err(Error::NotOurs(worktree.path.clone()));
        }
        if registration(worktree)
            .is_some_and(|it| matches!(it.is_locked(), Ok(WorktreeLockStatus::Locked(_))))
        {
            return Err(Error::Locked(worktree.path.clone()));
        }
        if worktree.path.is_dir() {
            let torn_down = self.script("teardown", self.teardown, worktree);
            if force { self.despite(torn_down) } else { torn_down? }
        }
        self.delete(worktree)
    }

    fn add(&self, source: &Checkout, commit: &str, subject: &str) -> Result<Worktree, Error> {
        let no_repository = || Error::NoRepository(source.top.clone());
        let repo = crate::main_path(&source.top).ok_or_else(no_repository)?;
        let folder = self.home.join(naming::slug(&crate::name(&repo).ok_or_else(no_repository)?));
        fs::create_dir_all(&folder).map_err(at(&folder))?;
        let folder = folder.canonicalize().map_err(at(&folder))?;
        // git fails on finding a worktree that another git is halfway through making.
        let lock = lock(&folder)?;
        self.go_on()?;
        let (path, branch) = naming::choose(&source.git, &folder, subject, &ports::holders(self.home));
        fs::create_dir(&path).map_err(at(&path))?;
        let port = ports::claim(self.home, &path).inspect_err(|_| drop(fs::remove_dir(&path)))?;
        let worktree = Worktree { path, branch, repo, port };
        // From a commit's id, so that git sets no upstream and leaves the configuration's lock alone.
        let args = ["worktree", "add", "--quiet", "--no-track", "-b", &worktree.branch];
        let added = programs::run(self.git(&source.top).args(args).arg(&worktree.path).arg(commit));
        drop(lock);
        self.go_on().and(added).inspect_err(|_| self.despite(self.delete(&worktree)))?;
        Ok(worktree)
    }

    fn delete(&self, worktree: &Worktree) -> Result<(), Error> {
        let Worktree { path, branch, repo, .. } = worktree;
        let _lock = path.parent().filter(|folder| folder.is_dir()).map(lock).transpose()?;
        remove_folder(path).map_err(at(path))?;
        ports::release(self.home, worktree)?;
        if registration(worktree).is_some() {
            programs::run(self.git(repo).args(["worktree", "remove", "--force"]).arg(path))?;
        }
        if Repository::open(repo).is_ok_and(|git| naming::has_branch(&git, branch)) {
            // git keeps a branch that is checked out elsewhere.
            self.despite(programs::run(self.git(repo).args(["branch", "--quiet", "-D", branch])).map(drop));
        }
        Ok(())
    }

    fn go_on(&self) -> Result<(), Error> {
        if self.interrupt.swap(false, Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn despite(&self, outcome: Result<(), Error>) {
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
    let names = git.worktrees().ok()?;
    let mut all = names.iter_bytes().filter_map(|name| git.find_worktree(str::from_utf8(name).ok()?).ok());
    all.find(|worktree| worktree.path() == path)
}

fn remove_folder(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        // Some package caches, such as Go's, are read-only.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            make_writable(path)?;
            fs::remove_dir_all(path)
        }
        removed => removed,
    }
}

fn make_writable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    let inside = fs::read_dir(folder)?.flatten();
    inside
        .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
        .try_for_each(|it| make_writable(&it.path()))
}
