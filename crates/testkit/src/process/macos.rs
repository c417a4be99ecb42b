//! Processes as `ps` and libproc tell of them.
//!
//! A mark is a variable. Those of Apple's own programs are hidden, so such a program is found only while it has
//! a marked ancestor.

use std::path::PathBuf;
use std::process::Command;

use super::Mark;

const VARIABLE: &str = "TESTKIT_WORLD";

impl Mark {
    pub(crate) fn apply(self, command: &mut Command) {
        command.env(VARIABLE, self.0.to_string());
    }

    /// The words that put this mark on the command that follows them.
    pub(crate) fn prefix(self) -> [String; 2] {
        ["env".to_owned(), format!("{VARIABLE}={}", self.0)]
    }

    /// The living processes that carry this mark.
    pub(crate) fn bearers(self) -> Vec<u32> {
        let (listing, mark) =
            (ps(&["-ax", "-o", "pid=", "-o", "ppid=", "-o", "command="]), &self.prefix()[1]);
        let read = |line: &str| {
            let mut words = line.split_whitespace();
            let (pid, parent): (u32, u32) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            Some((pid, parent, words.any(|it| it == mark)))
        };
        let (mut others, mut found) = (listing.lines().filter_map(read).collect::<Vec<_>>(), Vec::new());
        while let Some(at) =
            others.iter().position(|(_, parent, is_marked)| *is_marked || found.contains(parent))
        {
            found.push(others.swap_remove(at).0);
        }
        found.retain(|&pid| is_alive(pid));
        found
    }
}

/// A command is followed by its variables.
fn ps(args: &[&str]) -> String {
    let output = Command::new("/bin/ps").arg("-wwE").args(args).output().expect("run ps");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Of a process that has not ended.
///
/// # Safety
/// `T` is the type of this flavour, and any bytes are a value of it.
unsafe fn info<T>(pid: u32, flavour: libc::c_int) -> Option<T> {
    let (mut info, len) = (std::mem::MaybeUninit::<T>::zeroed(), size_of::<T>() as libc::c_int);
    // SAFETY: proc_pidinfo writes at most `len` bytes to `info`, and the caller vouches for `T`.
    unsafe {
        (libc::proc_pidinfo(pid as i32, flavour, 0, info.as_mut_ptr().cast(), len) == len)
            .then(|| info.assume_init())
    }
}

/// How often the threads of a process have been scheduled.
pub fn wake_ups(pid: u32) -> u64 {
    // SAFETY: this flavour's type is plain numbers.
    unsafe { info::<libc::proc_taskinfo>(pid, libc::PROC_PIDTASKINFO) }.expect("the process exists").pti_csw
        as u64
}

/// Whether `pid` still runs. A zombie does not.
pub fn is_alive(pid: u32) -> bool {
    parent(pid).is_some()
}

pub fn parent(pid: u32) -> Option<u32> {
    // SAFETY: this flavour's type is plain numbers.
    let info = unsafe { info::<libc::proc_bsdshortinfo>(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;
    (info.pbsi_status != libc::SZOMB).then_some(info.pbsi_ppid)
}

/// Its value as the process started, up to any space.
pub fn variable(pid: u32, name: &str) -> Option<String> {
    let line = ps(&["-o", "command=", "-p", &pid.to_string()]);
    line.split_whitespace().rev().find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

#[track_caller]
pub fn cwd(pid: u32) -> PathBuf {
    // SAFETY: this flavour's type is plain numbers.
    let info = unsafe { info::<libc::proc_vnodepathinfo>(pid, libc::PROC_PIDVNODEPATHINFO) };
    let path = info.expect("the process exists").pvi_cdir.vip_path;
    let bytes = path.as_flattened().iter().map(|&it| it as u8).take_while(|&it| it != 0);
    String::from_utf8(bytes.collect()).expect("a path in UTF-8").into()
}
