//! What differs between Linux and macOS. `linux/` and `macos/` give the same names, and this file has what is
//! built on them alike.

mod alarm;
mod children;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
mod native;
mod readiness;

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Instant;

#[cfg(target_os = "macos")]
use libc::{getrlimit, rlimit, setrlimit};
#[cfg(target_os = "linux")]
use libc::{getrlimit64 as getrlimit, rlimit64 as rlimit, setrlimit64 as setrlimit};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};

pub use self::alarm::Alarm;
pub use self::children::{home_or_root, leave_terminal, open_slave, run_for};
pub use self::native::*;
pub use self::readiness::watch;

/// Of more ancestors than this, only the nearest are looked at.
const MAX_LINEAGE: usize = 4096;
const SHELLS: [&str; 4] = ["sh", "dash", "bash", "zsh"];

/// The process at the other end of a socket.
pub struct Peer {
    /// The value of what carries the agents' mark.
    pub mark_limit: u64,
    /// Its id, its parent's, and so on.
    pub lineage: Vec<u32>,
}

/// What happens to a file in a folder that is watched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Removed,
    /// It is renamed into the folder, whole.
    Delivered,
    /// A TOML or JSON file is saved, in any way.
    Written,
}

impl Process {
    /// Returns whether it ended by the deadline.
    pub fn wait(&self, deadline: Instant) -> bool {
        let wait = || {
            let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok();
            poll(&mut [PollFd::new(&self.0, PollFlags::IN)], left.as_ref())
        };
        rustix::io::retry_on_intr(wait) == Ok(1)
    }
}

/// Returns whether the process ended by the deadline, or had already.
pub fn wait_for_exit(pid: u32, deadline: Instant) -> bool {
    match Process::open(pid) {
        Ok(process) => process.wait(deadline),
        Err(error) => error.raw_os_error() == Some(libc::ESRCH),
    }
}

pub fn signal(pid: u32, signal: Signal) {
    if let Some(pid) = Pid::from_raw(pid as i32) {
        // It may have ended, or become another user's.
        let _ = rustix::process::kill_process(pid, signal);
    }
}

pub struct ProcessInfo {
    pub pid: u32,
    pub parent: u32,
    /// The leader of its process session.
    pub leader: u32,
    /// The value of the variable that was asked for, as the process started.
    pub variable: Option<String>,
}

/// What there is for agents, with the disk that `dir` is on. What cannot be read holds nothing up.
pub fn machine(dir: &std::path::Path) -> fleet::team::slots::Machine {
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let [memory, free_memory] = memory().map(|bytes| bytes.unwrap_or(u64::MAX));
    fleet::team::slots::Machine {
        cores: *CORES as u64,
        memory,
        free_memory,
        free_disk: rustix::fs::statvfs(dir).map_or(u64::MAX, |it| it.f_bavail.saturating_mul(it.f_frsize)),
    }
}

/// Closes every descriptor but the standard three. Call it before the process opens any of its own.
pub fn close_inherited() {
    let open = std::fs::read_dir(OWN_DESCRIPTORS).into_iter().flatten().flatten();
    let numbers: Vec<i32> = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for number in numbers.into_iter().filter(|&number| number > 2) {
        // SAFETY: nothing in this process owns an inherited descriptor. The listing's own is closed
        // by now, and closing it again only fails.
        unsafe { libc::close(number) };
    }
}

/// The soft and hard value of each of this process's resource limits, by number.
pub fn resource_limits() -> Vec<(u64, u64)> {
    let get = |resource| {
        let mut limit = rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: getrlimit writes only to `limit`.
        (unsafe { getrlimit(resource, &mut limit) } == 0).then_some((limit.rlim_cur, limit.rlim_max))
    };
    (0..).map_while(get).collect()
}

/// Comes as near to these limits as this process's own hard limits allow. It allocates nothing.
pub fn set_resource_limits(wanted: &[(u64, u64)], own: &[(u64, u64)]) {
    for (resource, (&(soft, hard), &(_, ceiling))) in (0..).zip(wanted.iter().zip(own)) {
        let limit = rlimit { rlim_cur: soft.min(ceiling), rlim_max: hard.min(ceiling) };
        // SAFETY: setrlimit only reads `limit`.
        unsafe { setrlimit(resource, &limit) };
    }
}

/// # Safety
/// `T` is the type of this socket option, and any bytes are a value of it.
unsafe fn socket_option<T>(socket: BorrowedFd, level: libc::c_int, name: libc::c_int) -> io::Result<T> {
    let (mut value, mut len) = (std::mem::MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::socklen_t);
    // SAFETY: getsockopt writes at most `len` bytes to `value`, and the caller vouches for `T`.
    unsafe {
        match libc::getsockopt(socket.as_raw_fd(), level, name, value.as_mut_ptr().cast(), &mut len) {
            0 => Ok(value.assume_init()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}
