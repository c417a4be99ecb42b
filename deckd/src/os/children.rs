//! Starting other programs.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process_group, setsid};

/// Gives it a process session of its own, so that nothing that it runs can reach for the caller's terminal.
pub fn leave_terminal(command: &mut Command) {
    // SAFETY: setsid is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// Where a program runs that has no folder of its own.
pub fn home_or_root() -> PathBuf {
    std::env::home_dir().filter(|it| it.is_dir()).unwrap_or("/".into())
}

/// Runs a command to its end, or kills it and what it started when its time is up.
pub fn run_for(command: &mut Command, patience: Duration) -> io::Result<ExitStatus> {
    leave_terminal(command);
    let mut child = command.stdin(Stdio::null()).stderr(Stdio::null()).spawn()?;
    if !super::wait_for_exit(child.id(), Instant::now() + patience) {
        kill_process_group(Pid::from_child(&child), Signal::KILL)?;
    }
    child.wait()
}

/// The program's side of a PTY.
pub fn open_slave(master: &OwnedFd) -> io::Result<OwnedFd> {
    let name = rustix::pty::ptsname(master, Vec::new())?;
    Ok(rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?)
}
