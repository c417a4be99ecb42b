//! Running git and the project's own commands.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group, setsid};

use super::{Progress, Workshop, Worktree};
use crate::error::{Error, at};

/// What points git at another repository than the one that it runs in, as inside a git hook.
const REDIRECTS: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"];

pub const POLL: Duration = Duration::from_millis(10);
/// How long an interrupted command has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);
/// How long a git that nobody watches may take, with its hooks and its signing program.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
const TAIL_BYTES: u64 = 2000;
const TAIL_LINES: usize = 20;

impl Workshop<'_> {
    /// A program in this environment, with this mark.
    pub fn command(&self, program: &str, dir: &Path) -> Command {
        let mut command = Command::new(program);
        let env = self.env.iter().filter(|(name, _)| !REDIRECTS.iter().any(|it| name == it));
        command.env_clear().envs(env.cloned()).current_dir(dir).env("PWD", dir).stdin(Stdio::null());
        if let Some(limit) = self.mark {
            crate::os::put_mark(&mut command, limit);
        }
        command
    }

    pub(crate) fn git(&self, dir: &Path) -> Command {
        let mut git = self.command("git", dir);
        git.env("GIT_OPTIONAL_LOCKS", "0").args(["-c", "core.fsmonitor=false"]);
        git
    }

    /// A git that keeps `lock` for as long as it runs, also if this process is killed.
    pub(crate) fn git_holding(&self, dir: &Path, lock: &File) -> Result<Command, Error> {
        let mut git = self.git(dir);
        git.stdin(lock.try_clone().map_err(at(dir))?);
        Ok(git)
    }

    /// Runs the project's command `key` in the worktree, to its end. `lock` is kept until then, also if
    /// this process is killed, but not by what the command leaves running.
    pub(super) fn script(
        &self,
        key: &'static str,
        script: &str,
        worktree: &Worktree,
        lock: Option<&File>,
    ) -> Result<(), Error> {
        if script.is_empty() {
            return Ok(());
        }
        (self.report)(Progress::Running(key));
        // Not a pipe, which a server that the command leaves running would hold open, and then die of.
        let log = tempfile::tempfile_in(self.home).map_err(at(self.home))?;
        let share = || log.try_clone().map_err(at(self.home));
        let mut sh = self.command("/bin/sh", &worktree.path);
        match lock {
            Some(lock) => sh
                .args(["-c", r#"/bin/sh -c "$0" </dev/null; exit $?"#, script])
                .stdin(lock.try_clone().map_err(at(self.home))?),
            None => sh.args(["-c", script]),
        };
        sh.envs(worktree.variables()).stdout(share()?).stderr(share()?);
        leave_terminal(&mut sh);
        let cannot_run = |cause| Error::CannotRun { program: "sh", cause };
        let (mut child, mut shown) = (sh.spawn().map_err(cannot_run)?, 0);
        loop {
            let status = child.try_wait().map_err(cannot_run)?;
            shown = self.show(&log, shown);
            let error = match status {
                Some(status) if status.success() => return Ok(()),
                Some(status) => Error::Script { key, status, tail: tail(&log, shown) },
                None if self.go_on().is_err() => Error::Interrupted,
                None => {
                    std::thread::sleep(POLL);
                    continue;
                }
            };
            end_group(&mut child);
            return Err(error);
        }
    }

    /// Reports what `log` holds from `offset` on, and returns where that ended.
    fn show(&self, log: &File, mut offset: u64) -> u64 {
        let (mut piece, end) = ([0; 8192], log.metadata().map_or(0, |log| log.len()));
        while offset < end
            && let Ok(len @ 1..) = log.read_at(&mut piece, offset)
        {
            (self.report)(Progress::Output(&piece[..len]));
            offset += len as u64;
        }
        offset
    }
}

/// The last lines of a log of `len` bytes.
pub(crate) fn tail(log: &File, len: u64) -> String {
    let mut bytes = vec![0; len.min(TAIL_BYTES) as usize];
    let read = log.read_at(&mut bytes, len.saturating_sub(TAIL_BYTES)).unwrap_or(0);
    let text = String::from_utf8_lossy(&bytes[..read]);
    let lines: Vec<_> = fleet::text::printable_lines(text.trim_end()).collect();
    lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
}

/// Ends a command and whatever it started.
pub fn end_group(child: &mut Child) {
    let (group, deadline) = (Pid::from_child(child), Instant::now() + GRACE);
    let _ = kill_process_group(group, Signal::TERM);
    while child.try_wait().is_ok() && rustix::process::test_kill_process_group(group).is_ok() {
        if Instant::now() > deadline {
            let _ = kill_process_group(group, Signal::KILL);
            break;
        }
        std::thread::sleep(POLL);
    }
    let _ = child.wait();
}

/// With no terminal, a password prompt fails instead of waiting unseen.
pub(crate) fn leave_terminal(command: &mut Command) {
    // SAFETY: setsid is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// Runs what [`Workshop::git`] began, and returns its output.
pub fn run(git: &mut Command) -> Result<Vec<u8>, Error> {
    let output = git.output().map_err(|cause| Error::CannotRun { program: "git", cause })?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(git, &output)) }
}

/// As [`run`], by way of [`output_alone`].
pub fn run_alone(git: &mut Command) -> Result<Vec<u8>, Error> {
    let output = output_alone(git)?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(git, &output)) }
}

/// Runs a git that has no terminal to ask on, and gets to its end even if this process does not. Of its
/// errors, only the last lines are kept.
pub fn output_alone(git: &mut Command) -> Result<Output, Error> {
    let mut run = || {
        // Not pipes, which it would die of, and which what a hook leaves running would hold open.
        let (out, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        leave_terminal(git.env_remove("GPG_TTY").stdout(out.try_clone()?).stderr(errors.try_clone()?));
        let mut child = git.spawn()?;
        let (group, (running, ended)) = (Pid::from_child(&child), mpsc::channel::<()>());
        std::thread::Builder::new().spawn(move || {
            if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let _ = kill_process_group(group, Signal::TERM);
            }
        })?;
        let status = child.wait()?;
        drop(running);
        let mut stdout = vec![0; out.metadata()?.len() as usize];
        out.read_exact_at(&mut stdout, 0)?;
        Ok(Output { status, stdout, stderr: tail(&errors, errors.metadata()?.len()).into_bytes() })
    };
    run().map_err(|cause| Error::CannotRun { program: "git", cause })
}

pub fn failure(git: &Command, output: &Output) -> Error {
    let args: Vec<_> = git.get_args().map(|word| word.to_string_lossy()).collect();
    let words = args.chunks(2).find(|pair| pair[0] != "-c").unwrap_or_default();
    let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    let said = if said.is_empty() { output.status.to_string() } else { said };
    Error::Git { command: words.join(" "), said }
}
