//! What is particular to Linux.

mod events;
mod peer;
pub mod popup;
mod process;

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

use procfs::Current;
use rustix::net::RecvFlags;

pub use self::events::*;
pub use self::peer::*;
pub use self::process::*;

pub const OWN_DESCRIPTORS: &str = "/proc/self/fd";
/// Keeps the machine awake until its standard input ends.
pub const KEEP_AWAKE: &[&str] =
    &["systemd-inhibit", "--what=sleep", "--mode=block", "--who=fm", "--why=Agents are at work", "cat"];
/// How high the soft limit on open files can go, if not to the hard one.
pub const MAX_OPEN_FILES: Option<u64> = None;
/// Has the descriptors in a message closed on exec from the moment that they arrive.
pub const RECEIVE_CLOEXEC: RecvFlags = RecvFlags::CMSG_CLOEXEC;

/// How many bytes there are, and how many of them could be had.
pub fn memory() -> [Option<u64>; 2] {
    procfs::Meminfo::current().map_or([None; 2], |it| [Some(it.mem_total), it.mem_available])
}

/// Memory to map, which lasts as long as some process has it open.
pub fn shared_memory(len: usize) -> io::Result<OwnedFd> {
    let file = scratch_file()?;
    file.set_len(len as u64)?;
    Ok(file.into())
}

/// A file with no name, which lasts as long as some process has it open.
pub fn scratch_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("deckd", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

/// Makes a standard input that is a terminal one that `poll` takes, as here every one is.
pub fn make_stdin_pollable() {}

/// What `ps` and `top` call this process.
pub fn set_name(name: &std::ffi::CStr) {
    let _ = rustix::thread::set_name(name);
}

/// Lets other threads go first when processors are short.
pub fn give_way() {
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 5);
}

/// One heap for all threads: each extra one would keep its own free memory.
pub fn use_one_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: mallopt only sets a parameter of the allocator.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Gives the heap's free pages back to the system.
pub fn trim_heap() {
    #[cfg(target_env = "gnu")]
    // SAFETY: malloc_trim touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// This process's control group.
pub fn control_group() -> String {
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    groups.lines().find_map(|line| line.strip_prefix("0::")).unwrap_or_default().to_owned()
}
