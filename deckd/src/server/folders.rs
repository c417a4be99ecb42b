//! Hearing of changes in a folder.

use std::path::Path;
use std::time::Duration;

use tokio::task::{AbortHandle, spawn_local};
use tokio::time::sleep;

use crate::log::log;
pub use crate::os::Change;
use crate::os::FolderWatch;

/// How often to look at a folder that cannot be watched, as when the user is out of inotify instances.
const POLL: Duration = Duration::from_millis(250);
/// Lets a removal of the whole folder finish first.
const AFTER_REMOVAL: Duration = Duration::from_millis(200);

/// Calls `changed` now and after each such change to a file in `dir`, until the handle is aborted.
pub fn watch(dir: &Path, change: Change, mut changed: impl FnMut() + 'static) -> AbortHandle {
    let mut watcher = FolderWatch::new(dir, change)
        .inspect_err(|error| log!("cannot watch a folder, so looking at it often: {error}"));
    let task = async move {
        loop {
            changed();
            let Ok(watcher) = &mut watcher else {
                sleep(POLL).await;
                continue;
            };
            watcher.changed().await;
            if change == Change::Removed {
                sleep(AFTER_REMOVAL).await;
            }
        }
    };
    spawn_local(task).abort_handle()
}
