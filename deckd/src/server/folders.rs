//! Hearing of changes in a folder.

use std::path::Path;
use std::time::Duration;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use tokio::io::Interest;
use tokio::task::{AbortHandle, spawn_local};
use tokio::time::sleep;

use super::wire;
use crate::log::log;

/// How often to look at a folder that cannot be watched, as when the user is out of inotify instances.
const POLL: Duration = Duration::from_millis(250);
/// Lets a removal of the whole folder finish first.
const AFTER_REMOVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Removed,
    Written,
}

/// Calls `changed` now and after each such change to a file in `dir`, until the handle is aborted.
pub fn watch(dir: &Path, change: Change, mut changed: impl FnMut() + 'static) -> AbortHandle {
    let flags = match change {
        Change::Removed => WatchFlags::DELETE | WatchFlags::MOVED_FROM,
        Change::Written => WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO,
    };
    let watcher = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
    let watcher = watcher.and_then(|watcher| inotify::add_watch(&watcher, dir, flags).map(|_| watcher));
    let watcher = watcher.map_err(Into::into).and_then(|watcher| wire::watch(watcher, Interest::READABLE));
    let watcher = watcher.inspect_err(|error| log!("cannot watch a folder, so looking at it often: {error}"));
    let task = async move {
        loop {
            changed();
            let Ok(watcher) = &watcher else {
                sleep(POLL).await;
                continue;
            };
            let _ =
                watcher.async_io(Interest::READABLE, |fd| Ok(rustix::io::read(fd, &mut [0; 4096])?)).await;
            if change == Change::Removed {
                sleep(AFTER_REMOVAL).await;
            }
        }
    };
    spawn_local(task).abort_handle()
}
