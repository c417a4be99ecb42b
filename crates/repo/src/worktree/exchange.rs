//! Commits to and from a host, by git's own protocol on a socket. At the far end is [`Workshop::serve`].

use std::fs;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use git2::Repository;
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{Workshop, Worktree, lock, naming, programs};
use crate::error::{Error, at};
use crate::train::{branch_tip, resolve};

/// On a host, what a task starts from is a branch under this, so that it is none that is checked out.
pub const SENT: &str = "fm-sent/";
const AUTHOR: [&str; 2] = ["user.name", "user.email"];

/// On a host, it points to the branch of the task with this key.
fn reference(key: u64) -> String {
    format!("{}guests/{key:016x}", crate::train::REFS)
}

/// The branch that a worktree for `subject` would get.
pub fn free_branch(repo: &Path, subject: &str) -> Result<String, Error> {
    let git = super::cut::open(repo)?;
    Ok(naming::choose(&git, subject, |_, branch| crate::tip(&git, branch).is_none()).1)
}

/// Lets the home of the task with this key fetch its branch, or with `None` no longer.
pub fn offer(copy: &Path, key: u64, worktree: Option<&Worktree>) -> Result<(), Error> {
    let git = super::cut::open(copy)?;
    match worktree.map(|it| &it.branch).filter(|it| !it.is_empty()) {
        Some(branch) => {
            git.reference_symbolic(&reference(key), &format!("refs/heads/{branch}"), true, "").map(drop)
        }
        None => git.find_reference(&reference(key)).map_or(Ok(()), |mut it| it.delete()),
    }
    .map_err(Error::Write)
}

/// A write past this size ends the program, and leaves no core file.
fn limit_files(program: &mut Command, bytes: u64) {
    let limit = |resource, most: u64| {
        let most = Some(getrlimit(resource).current.map_or(most, |it| it.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })
    };
    // SAFETY: these are single system calls, which are safe between fork and exec.
    unsafe { program.pre_exec(move || Ok(limit(Resource::Fsize, bytes).and(limit(Resource::Core, 0))?)) };
}

/// Removes the unfinished packs of exactly this size. Returns whether there was one.
fn remove_cut_off(repo: &Path, bytes: u64) -> bool {
    let packs =
        Repository::open(repo).ok().and_then(|it| fs::read_dir(it.commondir().join("objects/pack")).ok());
    let is_cut_off = |it: &fs::DirEntry| {
        it.file_name().as_encoded_bytes().starts_with(b"tmp_pack_")
            && it.metadata().is_ok_and(|it| it.len() == bytes)
    };
    packs
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_cut_off)
        .filter(|it| fs::remove_file(it.path()).is_ok())
        .count()
        > 0
}

impl Workshop<'_> {
    /// A git that runs no hook, and reaches nothing but `socket`, by the address that comes with it.
    fn git_over(&self, repo: &Path, socket: &UnixStream) -> (Command, String) {
        let (mut git, fd) = (self.git(repo), socket.as_raw_fd());
        git.env("GIT_ALLOW_PROTOCOL", "fd").args(["-c", "core.hooksPath=/dev/null"]);
        // SAFETY: fcntl is one system call, which is safe between fork and exec, and the caller keeps `socket` open.
        unsafe { git.pre_exec(move || Ok(fcntl_setfd(BorrowedFd::borrow_raw(fd), FdFlags::empty())?)) };
        (git, format!("fd::{fd}"))
    }

    /// Gives a host's copy these branches under their own names, and `starts`, which may be commits, under
    /// [`SENT`]. What is not here is passed over.
    pub fn send(
        &self,
        repo: &Path,
        socket: UnixStream,
        branches: &[String],
        starts: &[String],
    ) -> Result<(), Error> {
        let named = branches.iter().map(|it| ("", it)).chain(starts.iter().map(|it| (SENT, it)));
        let spec = |(under, name): (&str, &String)| {
            Some(format!("+{}:refs/heads/{under}{name}", resolve(repo, name)?))
        };
        let specs: std::collections::BTreeSet<String> = named.filter_map(spec).collect();
        if specs.is_empty() {
            return Ok(());
        }
        let (mut git, address) = self.git_over(repo, &socket);
        git.args(["-c", "push.negotiate=false", "-c", "push.pushOption=", "push", "--quiet"]);
        git.args(["--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", &address]);
        programs::run_alone(git.args(specs)).map(drop)
    }

    /// Brings the commits of the task with this key to `branch`, and nothing else. Commits of that are replaced
    /// only if it is still at `last`, and no more than `max_mb` is taken. Returns its tip.
    pub fn bring_back(
        &self,
        repo: &Path,
        socket: UnixStream,
        key: u64,
        branch: &str,
        last: Option<&str>,
        max_mb: u64,
    ) -> Result<String, Error> {
        let force = if branch_tip(repo, branch).as_deref() == last { "+" } else { "" };
        let (mut git, address) = self.git_over(repo, &socket);
        // All that comes is kept as one file, and so is under the limit on those.
        limit_files(git.args(["-c", "fetch.unpackLimit=1"]), max_mb << 20);
        git.args(["-c", "fetch.fsckObjects=true", "-c", "fetch.writeCommitGraph=false"]);
        git.args(["-c", "maintenance.auto=false", "-c", "gc.auto=0", "fetch"]);
        git.args(["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", &address]);
        programs::run_alone(git.arg(format!("{force}{}:refs/heads/{branch}", reference(key))))
            .map_err(|why| if remove_cut_off(repo, max_mb << 20) { Error::TooLarge(max_mb) } else { why })?;
        branch_tip(repo, branch).ok_or_else(|| Error::NoBranch(branch.to_owned()))
    }

    /// The git that answers [`Self::send`], or else [`Self::bring_back`], on its stdio. It makes the copy if need be.
    pub fn serve(&self, copy: &Path, receives: bool) -> Result<Command, Error> {
        fs::create_dir_all(copy).map_err(at(copy))?;
        let _turn = lock(copy)?;
        if Repository::open(copy).is_err() {
            // It never has files of its own, so its HEAD is on a branch that nothing is sent to.
            programs::run(self.git(copy).args(["init", "--quiet", "--initial-branch=fm-copy"]))?;
        }
        let mut git = self.git(copy);
        git.args(["-c", "core.hooksPath=/dev/null", "-c", "receive.shallowUpdate=true"]);
        git.args(["-c", "receive.denyNonFastForwards=false", "-c", "receive.autogc=false"]);
        git.args([if receives { "receive-pack" } else { "upload-pack" }, "."])
            .stdin(std::process::Stdio::inherit());
        Ok(git)
    }

    /// Deletes a copy, unless it has a worktree.
    pub fn remove_copy(&self, copy: &Path) -> Result<(), Error> {
        let _turn = lock(copy)?;
        if let Some(found) = super::inventory(self.home).found.into_iter().find(|it| it.worktree.repo == copy)
        {
            return Err(Error::HasWorktree(found.worktree.path));
        }
        super::remove_folder(copy).map_err(at(copy))?;
        copy.parent().map(fs::remove_dir);
        Ok(())
    }

    /// The name and address that commits get in this repository.
    pub fn author(&self, repo: &Path) -> Option<[String; 2]> {
        let [name, address] =
            AUTHOR.map(|key| programs::run(self.git(repo).args(["config", "--get", key])).ok());
        Some([name?, address?].map(|it| String::from_utf8_lossy(&it).trim().to_owned()))
    }

    /// Unless it has one.
    pub fn give_author(&self, copy: &Path, author: &[String; 2]) -> Result<(), Error> {
        let _turn = lock(copy)?;
        let set =
            |(key, value)| programs::run(self.git(copy).args(["config", "--", key]).arg(value)).map(drop);
        if self.author(copy).is_some() { Ok(()) } else { AUTHOR.into_iter().zip(author).try_for_each(set) }
    }
}
