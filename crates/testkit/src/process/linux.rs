//! Processes as `/proc` tells of them.
//!
//! A mark is a soft `RLIMIT_RTTIME`, which binds only real-time tasks. Unlike ancestry or a variable, a
//! limit survives `setsid`, a double fork and an emptied environment.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use procfs::process::{LimitValue, Process};
use rustix::process::{Resource, Rlimit};

use super::{Mark, to_pid};

impl Mark {
    pub(crate) fn apply(self, command: &mut Command) {
        let limit = Rlimit { current: Some(self.0), maximum: None };
        // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(move || Ok(rustix::process::setrlimit(Resource::Rttime, limit)?)) };
    }

    /// The words that put this mark on the command that follows them.
    pub(crate) fn prefix(self) -> [String; 2] {
        ["prlimit".to_owned(), format!("--rttime={}:", self.0)]
    }

    /// The living processes that carry this mark.
    pub(crate) fn bearers(self) -> Vec<u32> {
        let marked = |process: &Process| {
            process.limits().is_ok_and(
                |limits| matches!(limits.max_realtime_timeout.soft_limit, LimitValue::Value(n) if n == self.0),
            )
        };
        let all = procfs::process::all_processes().expect("list /proc").flatten();
        all.filter(marked).map(|process| process.pid as u32).filter(|&pid| is_alive(pid)).collect()
    }
}

/// The `/proc` entry of a process that must exist, for its memory, descriptors, threads and CPU time.
#[track_caller]
pub fn inspect(pid: u32) -> Process {
    Process::new(pid as i32).expect("the process exists")
}

/// How often the threads of a process have been scheduled.
pub fn wake_ups(pid: u32) -> u64 {
    let threads = inspect(pid).tasks().unwrap().flatten().filter_map(|task| task.status().ok());
    threads.map(|it| it.voluntary_ctxt_switches.unwrap() + it.nonvoluntary_ctxt_switches.unwrap()).sum()
}

/// Whether `pid` still runs. A zombie does not, once its last thread has let go of its files.
pub fn is_alive(pid: u32) -> bool {
    Process::new(pid as i32)
        .and_then(|process| process.stat())
        .is_ok_and(|stat| !matches!(stat.state, 'Z' | 'X') || stat.num_threads > 1)
}

pub fn parent(pid: u32) -> Option<u32> {
    Some(Process::new(pid as i32).ok()?.stat().ok()?.ppid as u32)
}

/// Its value as the process started.
#[track_caller]
pub fn variable(pid: u32, name: &str) -> Option<String> {
    inspect(pid).environ().unwrap().remove(OsStr::new(name))?.into_string().ok()
}

#[track_caller]
pub fn cwd(pid: u32) -> PathBuf {
    inspect(pid).cwd().unwrap()
}

/// Makes every write of `pid` past `bytes` into a file fail, as on a full disk. `None` lifts the limit.
#[track_caller]
pub fn limit_file_size(pid: u32, bytes: Option<u64>) {
    set_soft_limit(pid, Resource::Fsize, bytes);
}

/// Lets `pid` open only descriptors below `count`. `None` lifts the limit.
#[track_caller]
pub fn limit_descriptors(pid: u32, count: Option<u64>) {
    set_soft_limit(pid, Resource::Nofile, count);
}

#[track_caller]
fn set_soft_limit(pid: u32, resource: Resource, soft: Option<u64>) {
    let maximum = rustix::process::getrlimit(resource).maximum;
    let limit = Rlimit { current: soft.or(maximum), maximum };
    rustix::process::prlimit(Some(to_pid(pid)), resource, limit).expect("set the limit");
}
