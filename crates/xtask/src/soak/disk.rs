//! A disk for fm's state folder that can be made full: a tmpfs that only this run's processes see.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rustix::process::{getegid, geteuid};
use testkit::World;

/// A task starts only while 1 GB is free. Only what is written takes memory.
const ROOMY: u64 = 3 << 30;
/// What is left to write once the disk has been shrunk.
const SLACK: u64 = 8 << 20;

/// Returns whether this machine allows it. A child tries first, as there is no way back from a half-made one.
pub fn enter_namespace() -> Result<bool> {
    let mut trial = Command::new("true");
    // SAFETY: this process has one thread, so its child may allocate.
    unsafe { trial.pre_exec(unshare) };
    let is_allowed = trial.status().is_ok();
    is_allowed.then(unshare).transpose().context("cannot enter a mount namespace")?;
    Ok(is_allowed)
}

fn unshare() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: neither flag changes what this process's descriptors or memory mean.
    checked(unsafe { libc::unshare(libc::CLONE_NEWNS | if user == 0 { 0 } else { libc::CLONE_NEWUSER }) })?;
    if user != 0 {
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    mount(Path::new("none"), Path::new("/"), libc::MS_REC | libc::MS_PRIVATE, "")
}

fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn mount(source: &Path, target: &Path, flags: libc::c_ulong, options: &str) -> io::Result<()> {
    let (source, target) =
        (CString::new(source.as_os_str().as_bytes())?, CString::new(target.as_os_str().as_bytes())?);
    let options = CString::new(options)?;
    // SAFETY: each pointer is to a string that outlives the call.
    checked(unsafe {
        libc::mount(source.as_ptr(), target.as_ptr(), c"tmpfs".as_ptr(), flags, options.as_ptr().cast())
    })
}

pub struct Disk(PathBuf);

/// The disk has room again once this is dropped.
pub struct Full<'a> {
    disk: &'a Disk,
    ballast: File,
}

impl Disk {
    /// Worktrees stay outside it, as what an agent does about its own failed commands is not fm's doing.
    pub fn mount(world: &World) -> Result<Disk> {
        let (state, worktrees) = (world.fm_home(), world.path("worktrees"));
        [&state, &worktrees].into_iter().try_for_each(fs::create_dir_all)?;
        mount(Path::new("soak"), &state, 0, &format!("size={ROOMY},mode=700"))
            .context("cannot mount a tmpfs")?;
        let disk = Disk(state);
        fs::create_dir(disk.0.join("worktrees"))?;
        mount(&worktrees, &disk.0.join("worktrees"), libc::MS_BIND, "")?;
        Ok(disk)
    }

    fn resize(&self, bytes: u64) -> io::Result<()> {
        mount(Path::new("soak"), &self.0, libc::MS_REMOUNT, &format!("size={bytes}"))
    }

    pub fn fill(&self) -> Result<Full<'_>> {
        let full = Full { disk: self, ballast: tempfile::tempfile_in(&self.0)? };
        // It is refused if more than the slack is written in between.
        crate::wait::until("the disk to shrink", || {
            let space = rustix::fs::statvfs(&self.0)?;
            Ok(self.resize((space.f_blocks - space.f_bfree) * space.f_frsize + SLACK).is_ok())
        })?;
        full.top_up();
        Ok(full)
    }
}

impl Full<'_> {
    pub fn top_up(&self) {
        while (&self.ballast).write_all(&[0; 4096]).is_ok() {}
    }
}

impl Drop for Full<'_> {
    fn drop(&mut self) {
        let _ = self.disk.resize(ROOMY);
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        if let Ok(path) = CString::new(self.0.as_os_str().as_bytes()) {
            // SAFETY: the pointer is to a string that outlives the call.
            unsafe { libc::umount2(path.as_ptr(), libc::MNT_DETACH) };
        }
    }
}
