//! Timers and folders as kqueues, which become readable when something has happened.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, ptr};

use jiff::Timestamp;
use rustix::event::kqueue::kqueue;
use rustix::fs::{Mode, OFlags};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::os::Change;

/// Nothing tells when a writer has closed a file, so it gets this long to finish.
const SAVING: Duration = Duration::from_millis(50);
/// Each file that is watched takes a descriptor.
const MAX_FILES: usize = 256;
const NO_EVENT: libc::kevent =
    libc::kevent { ident: 0, filter: 0, flags: 0, fflags: 0, data: 0, udata: ptr::null_mut() };

/// Makes the changes and takes as many events as are there and fit, without waiting. Returns how many it took.
/// rustix has no timers on the wall clock.
fn kevent(queue: &OwnedFd, changes: &[libc::kevent], events: &mut [libc::kevent]) -> io::Result<usize> {
    let now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: kevent reads `changes` and `now`, and writes `events`, within their lengths.
    let count = unsafe {
        libc::kevent(
            queue.as_raw_fd(),
            changes.as_ptr(),
            changes.len() as _,
            events.as_mut_ptr(),
            events.len() as _,
            &now,
        )
    };
    usize::try_from(count).map_err(|_| io::Error::last_os_error())
}

pub(super) fn subscribe(queue: &OwnedFd, filter: i16, ident: usize, fflags: u32) -> io::Result<()> {
    let wish = libc::kevent { ident, filter, flags: libc::EV_ADD | libc::EV_CLEAR, fflags, ..NO_EVENT };
    kevent(queue, &[wish], &mut []).map(drop)
}

fn take_events(queue: &OwnedFd) -> io::Result<()> {
    match kevent(queue, &[], &mut [NO_EVENT; 64])? {
        0 => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(()),
    }
}

/// Waits until something has happened, and takes that off the queue. Safe to cancel.
pub async fn next_event(source: &AsyncFd<OwnedFd>) {
    let _ = source.async_io(Interest::READABLE, take_events).await;
}

pub fn wall_timer() -> io::Result<OwnedFd> {
    Ok(kqueue()?)
}

/// It counts the time that the machine sleeps, but does not follow a clock that is set meanwhile.
pub fn set_wall_timer(queue: &OwnedFd, at: Option<Timestamp>) {
    let timer = libc::kevent { filter: libc::EVFILT_TIMER, ..NO_EVENT };
    let _ = kevent(queue, &[libc::kevent { flags: libc::EV_DELETE, ..timer }], &mut []);
    if let Some(at) = at {
        let fflags = libc::NOTE_ABSOLUTE | libc::NOTE_USECONDS | libc::NOTE_MACH_CONTINUOUS_TIME;
        let (flags, data) = (libc::EV_ADD | libc::EV_ONESHOT, at.as_microsecond() as isize + 1);
        let _ = kevent(queue, &[libc::kevent { flags, fflags, data, ..timer }], &mut []);
    }
}

/// A folder tells only that its list of names has changed, and not how, so this also reports changes that were
/// not asked for. A file that is written in place has to be watched itself.
pub struct FolderWatch {
    queue: AsyncFd<OwnedFd>,
    dir: PathBuf,
    change: Change,
    /// Each is watched until it is closed.
    _folder: OwnedFd,
    files: Vec<OwnedFd>,
}

impl FolderWatch {
    pub fn new(dir: &Path, change: Change) -> io::Result<FolderWatch> {
        let queue = crate::os::watch(kqueue()?, Interest::READABLE)?;
        let _folder = watch_writes(queue.get_ref(), dir)?;
        let mut watch = FolderWatch { queue, dir: dir.to_owned(), change, _folder, files: Vec::new() };
        watch.watch_files();
        Ok(watch)
    }

    pub async fn changed(&mut self) {
        next_event(&self.queue).await;
        if self.change == Change::Written {
            tokio::time::sleep(SAVING).await;
            let _ = take_events(self.queue.get_ref());
        }
        self.watch_files();
    }

    fn watch_files(&mut self) {
        if self.change == Change::Written {
            let paths = fs::read_dir(&self.dir).into_iter().flatten().flatten().map(|entry| entry.path());
            // Under FM_HOME the store and the log are beside the settings.
            let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "toml" || it == "json"));
            self.files =
                paths.flat_map(|path| watch_writes(self.queue.get_ref(), &path)).take(MAX_FILES).collect();
        }
    }
}

fn watch_writes(queue: &OwnedFd, path: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::from_bits_retain(libc::O_EVTONLY as _) | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = rustix::fs::open(path, flags, Mode::empty())?;
    let notes = libc::NOTE_WRITE | libc::NOTE_EXTEND | libc::NOTE_DELETE | libc::NOTE_RENAME;
    subscribe(queue, libc::EVFILT_VNODE, file.as_raw_fd() as usize, notes)?;
    Ok(file)
}
