//! Other processes, through pidfds and `/proc`.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::OwnedFd;

use procfs::process::Stat;
use rustix::process::{Pid, PidfdFlags, Signal};

use crate::os::{ProcessInfo, SHELLS};

/// A handle on one process, which stays true to it when its id is used again, and becomes readable
/// when it ends.
pub struct Process(pub OwnedFd);

impl Process {
    pub fn open(pid: u32) -> io::Result<Process> {
        let pid = Pid::from_raw(pid as i32).ok_or(rustix::io::Errno::SRCH)?;
        Ok(Process(rustix::process::pidfd_open(pid, PidfdFlags::empty())?))
    }

    pub fn signal(&self, signal: Signal) -> rustix::io::Result<()> {
        rustix::process::pidfd_send_signal(&self.0, signal)
    }
}

fn stat(pid: u32) -> Option<Stat> {
    procfs::process::Process::new(pid as i32).and_then(|process| process.stat()).ok()
}

/// The variables that a process started with.
pub fn environment_of(pid: u32) -> anyhow::Result<impl Iterator<Item = (OsString, OsString)>> {
    Ok(procfs::process::Process::new(pid as i32)?.environ()?.into_iter())
}

/// Every process that has not ended.
pub fn processes(variable: Option<&str>) -> Vec<ProcessInfo> {
    let all = procfs::process::all_processes().into_iter().flatten().flatten();
    all.filter_map(|process| {
        let stat = process.stat().ok().filter(|stat| stat.state != 'Z' || stat.num_threads > 1)?;
        let variable =
            variable.and_then(|name| process.environ().ok()?.remove(OsStr::new(name))?.into_string().ok());
        Some(ProcessInfo {
            pid: stat.pid as u32,
            parent: stat.ppid as u32,
            leader: stat.session as u32,
            variable,
        })
    })
    .collect()
}

/// When a process that has not ended started, as Claude Code counts it: in clock ticks since boot.
pub fn start_of(pid: u32) -> Option<u64> {
    stat(pid).filter(|stat| stat.state != 'Z').map(|stat| stat.starttime)
}

/// Names the set of processes among which this one's ids hold.
pub fn pid_namespace() -> String {
    std::fs::read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the process with this id is one that was running at that time.
pub fn was_running_at(pid: u32, time: jiff::Timestamp) -> bool {
    let Some(stat) = stat(pid) else { return false };
    let age = rustix::time::clock_gettime(rustix::time::ClockId::Boottime).tv_sec
        - (stat.starttime / procfs::ticks_per_second()) as i64;
    jiff::Timestamp::now().as_second() - age <= time.as_second() + 2
}

/// This process's parent or, if that is a shell that only ran it, the shell's.
pub fn parent_beyond_shell() -> Option<u32> {
    let parent = stat(std::os::unix::process::parent_id())?;
    Some(if SHELLS.contains(&&*parent.comm) { parent.ppid } else { parent.pid } as u32)
}

pub fn is_stopped(pid: u32) -> bool {
    stat(pid).is_some_and(|stat| stat.state == 'T')
}
