//! What is particular to macOS.

mod events;
mod peer;
pub mod popup;
mod process;

use std::ffi::CStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};
use rustix::net::RecvFlags;
use rustix::shm;

pub use self::events::*;
pub use self::peer::*;
pub use self::process::*;

pub const OWN_DESCRIPTORS: &str = "/dev/fd";
/// Keeps the machine awake until its standard input ends. Closing the lid still puts it to sleep.
pub const KEEP_AWAKE: &[&str] = &["caffeinate", "-i", "cat"];
/// `OPEN_MAX`. The hard limit is "unlimited", which setrlimit(2) refuses as the soft one.
pub const MAX_OPEN_FILES: Option<u64> = Some(10240);
/// There is no such flag, so descriptors are marked once they have arrived.
pub const RECEIVE_CLOEXEC: RecvFlags = RecvFlags::empty();

/// How many bytes there are, and how many of them could be had.
pub fn memory() -> [Option<u64>; 2] {
    let total = number(c"hw.memsize");
    // What `memory_pressure` calls the free percentage. Free pages alone would leave out every cache.
    [total, total.zip(number(c"kern.memorystatus_level")).map(|(total, percent)| total / 100 * percent)]
}

/// One of the kernel's numbers, of 32 or 64 bits.
fn number(name: &CStr) -> Option<u64> {
    let mut bytes = [0; 8];
    let mut len = bytes.len();
    // SAFETY: sysctlbyname writes at most `len` bytes to `bytes`, and is given nothing to set.
    let status = unsafe {
        libc::sysctlbyname(name.as_ptr(), bytes.as_mut_ptr().cast(), &mut len, std::ptr::null_mut(), 0)
    };
    (status == 0).then(|| u64::from_le_bytes(bytes))
}

/// Memory to map, which lasts as long as some process has it open. `len` is a number of whole pages.
pub fn shared_memory(len: usize) -> io::Result<OwnedFd> {
    // A name has at most 31 bytes.
    let name = format!("/deckd-{:016x}", fastrand::u64(..));
    let memory = shm::open(
        &name,
        shm::OFlags::CREATE | shm::OFlags::EXCL | shm::OFlags::RDWR,
        Mode::RUSR | Mode::WUSR,
    )?;
    shm::unlink(&name)?;
    rustix::fs::ftruncate(&memory, len as u64)?;
    Ok(memory)
}

/// A file with no name, which lasts as long as some process has it open. Shared memory cannot be read or written as one.
pub fn scratch_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// Makes a standard input that is a terminal one that `poll` takes. It refuses `/dev/tty`, which `fzf` and
/// `xargs -o` hand on, but not the device that this stands for.
pub fn make_stdin_pollable() {
    let reopen = || {
        let given = rustix::fs::fstat(rustix::stdio::stdin()).ok().filter(|it| it.st_rdev != 0)?;
        if given.st_rdev != rustix::fs::stat("/dev/tty").ok()?.st_rdev {
            return None;
        }
        let real = format!("/dev/ttys{:03}", rustix::fs::minor(own_terminal()?));
        let real =
            rustix::fs::open(real, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).ok()?;
        (rustix::fs::fstat(&real).ok()?.st_rdev == own_terminal()?).then(|| rustix::stdio::dup2_stdin(real))
    };
    reopen();
}

/// `ps` shows the first argument, which is this name already.
pub fn set_name(_: &CStr) {}

/// Lets other threads go first when processors are short.
pub fn give_way() {
    // SAFETY: this only sets a parameter of the calling thread.
    unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}

/// The allocator has no such setting.
pub fn use_one_heap() {}

/// Gives the heap's free pages back to the system.
pub fn trim_heap() {
    unsafe extern "C" {
        fn malloc_zone_pressure_relief(zone: *mut libc::c_void, goal: usize) -> usize;
    }
    // SAFETY: this touches only memory that is free. No zone and no goal mean all of it.
    unsafe { malloc_zone_pressure_relief(std::ptr::null_mut(), 0) };
}

/// There are no control groups.
pub fn control_group() -> String {
    String::new()
}
