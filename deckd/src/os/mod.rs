//! What is particular to Linux.

mod alarm;
mod peer;

use std::io;
use std::os::fd::OwnedFd;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal};

pub use self::alarm::Alarm;
pub use self::peer::{Peer, own_mark_limit, put_mark_limit};

/// A handle on one process, which stays true to it when its id is used again, and becomes readable
/// when it ends.
pub struct Process(pub OwnedFd);

impl Process {
    pub fn open(pid: u32) -> io::Result<Process> {
        let pid = Pid::from_raw(pid as i32).ok_or(rustix::io::Errno::SRCH)?;
        Ok(Process(rustix::process::pidfd_open(pid, PidfdFlags::empty())?))
    }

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

/// The variables that a process started with.
pub fn environment_of(
    pid: u32,
) -> anyhow::Result<impl Iterator<Item = (std::ffi::OsString, std::ffi::OsString)>> {
    Ok(procfs::process::Process::new(pid as i32)?.environ()?.into_iter())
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

/// Every process that has not ended.
pub fn processes(variable: &str) -> Vec<ProcessInfo> {
    let all = procfs::process::all_processes().into_iter().flatten().flatten();
    all.filter_map(|process| {
        let stat = process.stat().ok().filter(|stat| stat.state != 'Z' || stat.num_threads > 1)?;
        let variable = process
            .environ()
            .ok()
            .and_then(|mut all| all.remove(std::ffi::OsStr::new(variable))?.into_string().ok());
        Some(ProcessInfo {
            pid: stat.pid as u32,
            parent: stat.ppid as u32,
            leader: stat.session as u32,
            variable,
        })
    })
    .collect()
}

/// What there is for agents, with the disk that `dir` is on. What cannot be read holds nothing up.
pub fn machine(dir: &std::path::Path) -> fleet::team::slots::Machine {
    use procfs::Current;
    static CORES: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    let memory = procfs::Meminfo::current().ok();
    fleet::team::slots::Machine {
        cores: *CORES as u64,
        memory: memory.as_ref().map_or(u64::MAX, |it| it.mem_total),
        free_memory: memory.and_then(|it| it.mem_available).unwrap_or(u64::MAX),
        free_disk: rustix::fs::statvfs(dir).map_or(u64::MAX, |it| it.f_bavail.saturating_mul(it.f_frsize)),
    }
}

/// A file that lives only in memory, for as long as some process has it open.
pub fn memory_file(len: usize) -> io::Result<OwnedFd> {
    let file = rustix::fs::memfd_create("deckd", rustix::fs::MemfdFlags::CLOEXEC)?;
    rustix::fs::ftruncate(&file, len as u64)?;
    Ok(file)
}

/// What `ps` and `top` call this process.
pub fn set_name(name: &std::ffi::CStr) {
    let _ = rustix::thread::set_name(name);
}

/// Closes every descriptor but the standard three. Call it before the process opens any of its own.
pub fn close_inherited() {
    let open = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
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
        let mut limit = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: getrlimit writes only to `limit`.
        (unsafe { libc::getrlimit64(resource, &mut limit) } == 0).then_some((limit.rlim_cur, limit.rlim_max))
    };
    (0..).map_while(get).collect()
}

/// Comes as near to these limits as this process's own hard limits allow. It allocates nothing.
pub fn set_resource_limits(wanted: &[(u64, u64)], own: &[(u64, u64)]) {
    for (resource, (&(soft, hard), &(_, ceiling))) in (0..).zip(wanted.iter().zip(own)) {
        let limit = libc::rlimit64 { rlim_cur: soft.min(ceiling), rlim_max: hard.min(ceiling) };
        // SAFETY: setrlimit only reads `limit`.
        unsafe { libc::setrlimit64(resource, &limit) };
    }
}

/// Whether the process with this id is one that was running at that time.
pub fn was_running_at(pid: u32, time: jiff::Timestamp) -> bool {
    let Ok(stat) = procfs::process::Process::new(pid as i32).and_then(|process| process.stat()) else {
        return false;
    };
    let age = rustix::time::clock_gettime(rustix::time::ClockId::Boottime).tv_sec
        - (stat.starttime / procfs::ticks_per_second()) as i64;
    jiff::Timestamp::now().as_second() - age <= time.as_second() + 2
}

/// This process's parent or, if that is a shell that only ran it, the shell's.
pub fn parent_beyond_shell() -> Option<u32> {
    let parent =
        procfs::process::Process::new(std::os::unix::process::parent_id() as i32).ok()?.stat().ok()?;
    Some(if ["sh", "dash", "bash", "zsh"].contains(&&*parent.comm) { parent.ppid } else { parent.pid } as u32)
}

pub fn is_stopped(pid: u32) -> bool {
    procfs::process::Process::new(pid as i32)
        .and_then(|process| process.stat())
        .is_ok_and(|stat| stat.state == 'T')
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
