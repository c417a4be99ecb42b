//! Other processes, through kqueue and libproc.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::time::Instant;
use std::{io, ptr};

use libc::{proc_bsdinfo, proc_bsdshortinfo};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};

use super::events::subscribe;
use crate::os::{ProcessInfo, SHELLS};

/// A handle on one process, which becomes readable when it ends.
pub struct Process(pub OwnedFd, Pid);

impl Process {
    /// One that has ended is not there, whether or not its parent has collected it.
    pub fn open(pid: u32) -> io::Result<Process> {
        let (id, queue) = (Pid::from_raw(pid as i32).ok_or(Errno::SRCH)?, rustix::event::kqueue::kqueue()?);
        subscribe(&queue, libc::EVFILT_PROC, pid as usize, libc::NOTE_EXIT)?;
        Ok(Process(queue, id))
    }

    /// Only the id can be signalled, so this first looks that the process still has it.
    pub fn signal(&self, signal: Signal) -> rustix::io::Result<()> {
        if self.wait(Instant::now()) {
            Err(Errno::SRCH)
        } else {
            rustix::process::kill_process(self.1, signal)
        }
    }
}

/// Of a process that has not ended.
///
/// # Safety
/// `T` is the type of this flavour, and any bytes are a value of it.
unsafe fn info<T>(pid: u32, flavour: libc::c_int) -> io::Result<T> {
    let (mut info, len) = (MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::c_int);
    // SAFETY: proc_pidinfo writes at most `len` bytes to `info`, and the caller vouches for `T`.
    unsafe {
        match libc::proc_pidinfo(pid as i32, flavour, 0, info.as_mut_ptr().cast(), len) == len {
            true => Ok(info.assume_init()),
            false => Err(io::Error::last_os_error()),
        }
    }
}

/// This much can be read of any user's process, such as a `sudo` or `login` among a caller's ancestors.
pub(super) fn brief(pid: u32) -> io::Result<proc_bsdshortinfo> {
    // SAFETY: this flavour's type is plain numbers.
    unsafe { info(pid, libc::PROC_PIDT_SHORTBSDINFO) }
}

/// Of this user's processes only.
fn full(pid: u32) -> Option<proc_bsdinfo> {
    // SAFETY: this flavour's type is plain numbers.
    unsafe { info(pid, libc::PROC_PIDTBSDINFO) }.ok()
}

/// The device of this process's controlling terminal.
pub(super) fn own_terminal() -> Option<libc::dev_t> {
    Some(full(std::process::id())?.e_tdev as _)
}

/// The value of a variable as a process of this user started. Those of Apple's own programs are hidden.
pub(super) fn variable_of(pid: u32, name: &str) -> io::Result<Option<String>> {
    let read = |buffer: *mut u8, mut len: usize| {
        let mut key = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid as i32];
        // SAFETY: sysctl writes at most `len` bytes to `buffer`, or with none only says how many there are.
        match unsafe { libc::sysctl(key.as_mut_ptr(), 3, buffer.cast(), &mut len, ptr::null_mut(), 0) } {
            0 => Ok(len),
            _ => Err(io::Error::last_os_error()),
        }
    };
    // Some versions leave the count at its start out of the length, and cut what has no room to spare.
    let mut block = vec![0; read(ptr::null_mut(), 0)? + 16];
    let len = read(block.as_mut_ptr(), block.len())?;
    Ok(find_variable(&block[..len], name))
}

/// The block has the number of arguments, the program's path, padding, the arguments and the variables.
fn find_variable(block: &[u8], name: &str) -> Option<String> {
    let (count, texts) = block.split_first_chunk()?;
    let words = texts.split(|&byte| byte == 0).skip(1).skip_while(|it| it.is_empty());
    let mut variables = words.skip(u32::from_ne_bytes(*count) as usize);
    let value = variables.find_map(|it| it.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    String::from_utf8(value.to_vec()).ok()
}

/// Every process that has not ended.
pub fn processes(variable: Option<&str>) -> Vec<ProcessInfo> {
    // SAFETY: with no buffer, proc_listallpids only counts.
    let count = unsafe { libc::proc_listallpids(ptr::null_mut(), 0) };
    // With room for those that start meanwhile.
    let mut pids = vec![0u32; count.max(0) as usize + 256];
    // SAFETY: it writes no more than the buffer's bytes.
    let count = unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size_of_val(&pids[..]) as _) };
    pids.truncate(count.max(0) as usize);
    let read = |pid: u32| {
        let leader = rustix::process::getsid(Some(Pid::from_raw(pid as i32)?));
        Some(ProcessInfo {
            pid,
            parent: brief(pid).ok().filter(|it| it.pbsi_status != libc::SZOMB)?.pbsi_ppid,
            leader: Pid::as_raw(leader.ok()) as u32,
            variable: variable.and_then(|name| variable_of(pid, name).ok()?),
        })
    };
    pids.into_iter().filter_map(read).collect()
}

/// When a process that has not ended started, as Claude Code counts it: in seconds since 1970.
pub fn start_of(pid: u32) -> Option<u64> {
    full(pid).map(|it| it.pbi_start_tvsec)
}

/// Ids hold among all processes, so there is no name.
pub fn pid_namespace() -> String {
    String::new()
}

/// Whether the process with this id is one that was running at that time.
pub fn was_running_at(pid: u32, time: jiff::Timestamp) -> bool {
    start_of(pid).is_some_and(|start| start as i64 <= time.as_second() + 2)
}

/// This process's parent or, if that is a shell that only ran it, the shell's.
pub fn parent_beyond_shell() -> Option<u32> {
    let parent = brief(std::os::unix::process::parent_id()).ok()?;
    let name: String =
        parent.pbsi_comm.iter().take_while(|&&it| it != 0).map(|&it| it as u8 as char).collect();
    Some(if SHELLS.contains(&&*name) { parent.pbsi_ppid } else { parent.pbsi_pid })
}

pub fn is_stopped(pid: u32) -> bool {
    brief(pid).is_ok_and(|it| it.pbsi_status == libc::SSTOP)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_is_not_taken_from_an_argument_or_a_longer_name() {
        let block = [&3u32.to_ne_bytes()[..], b"/bin/x\0\0\0x\0\0A=argument\0AB=longer\0A=1\0\0"].concat();
        assert_eq!(find_variable(&block, "A").as_deref(), Some("1"));
        assert_eq!(find_variable(&block, "B"), None);
    }

    #[test]
    fn this_process_is_listed_with_its_parent_and_variables() {
        let all = processes(Some("PATH"));
        let own = all.iter().find(|it| it.pid == std::process::id()).unwrap();
        assert_eq!(own.parent, std::os::unix::process::parent_id());
        assert_eq!(own.variable, std::env::var("PATH").ok());
    }
}
