//! Commits to and from a host, by git's own protocol on a socket. At the far end is [`Workshop::serve`].

use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use git2::Repository;
use rustix::io::{FdFlags, fcntl_setfd};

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
    /// only if it is still at `last`. Returns its tip.
    pub fn bring_back(
        &self,
        repo: &Path,
        socket: UnixStream,
        key: u64,
        branch: &str,
        last: Option<&str>,
    ) -> Result<String, Error> {
        let force = if branch_tip(repo, branch).as_deref() == last { "+" } else { "" };
        let (mut git, address) = self.git_over(repo, &socket);
        git.args([
            "-c",
            "fetch.fsckObjects=true",
            "-c",
            "maintenance.auto=false",
            "-c",
            "gc.auto=0",
            "fetch",
        ]);
        git.args(["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", &address]);
        programs::run_alone(git.arg(format!("{force}{}:refs/heads/{branch}", reference(key))))?;
        branch_tip(repo, branch).ok_or_else(|| Error::NoBranch(branch.to_owned()))
    }

    /// The git that answers [`Self::send`], or else [`Self::bring_back`], on its stdio. It makes the copy if need be.
    pub fn serve(&self, copy: &Path, receives: bool) -> Result<Command, Error> {
        std::fs::create_dir_all(copy).map_err(at(copy))?;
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
