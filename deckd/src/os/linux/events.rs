//! Timers and folders as descriptors, which become readable when something has happened.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use jiff::Timestamp;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create, timerfd_settime,
};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::os::Change;

/// Waits until something has happened, and takes that off the descriptor. Safe to cancel.
pub async fn next_event(source: &AsyncFd<OwnedFd>) {
    let _ = source.async_io(Interest::READABLE, |fd| Ok(rustix::io::read(fd, &mut [0; 4096])?)).await;
}

pub fn wall_timer() -> io::Result<OwnedFd> {
    Ok(timerfd_create(TimerfdClockId::Realtime, TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK)?)
}

pub fn set_wall_timer(timer: &OwnedFd, at: Option<Timestamp>) {
    let time = at.map(|at| Timespec { tv_sec: at.as_second(), tv_nsec: at.subsec_nanosecond().into() });
    let once = Itimerspec { it_interval: Timespec::default(), it_value: time.unwrap_or_default() };
    let _ = timerfd_settime(timer, TimerfdTimerFlags::ABSTIME, &once);
}

pub struct FolderWatch(AsyncFd<OwnedFd>);

impl FolderWatch {
    pub fn new(dir: &Path, change: Change) -> io::Result<FolderWatch> {
        let flags = match change {
            Change::Removed => WatchFlags::DELETE | WatchFlags::MOVED_FROM,
            Change::Delivered | Change::Written => WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO,
        };
        let watcher = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        inotify::add_watch(&watcher, dir, flags)?;
        Ok(FolderWatch(crate::os::watch(watcher, Interest::READABLE)?))
    }

    pub async fn changed(&mut self) {
        next_event(&self.0).await;
    }
}
