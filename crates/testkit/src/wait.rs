//! Waiting for a condition, with a deadline.

use std::thread;
use std::time::{Duration, Instant};

/// How long any wait lasts before it fails. Only a failing test uses it up, so it allows for a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Calls `probe` until it gives a value, or [`PATIENCE`] runs out.
pub(crate) fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let found = probe();
        let waited = start.elapsed();
        if found.is_some() || waited > PATIENCE {
            return found;
        }
        // Quick at first, since most waits are short; then sparing, since many probes start a process.
        thread::sleep((waited / 8).clamp(Duration::from_millis(1), Duration::from_millis(100)));
    }
}

/// Waits until `probe` gives a value. `what` completes "timed out waiting for".
#[track_caller]
pub fn wait_for<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    match poll(probe) {
        Some(found) => found,
        None => panic!("timed out waiting for {what}"),
    }
}

/// Waits until `condition` holds. `what` completes "timed out waiting for".
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || condition().then_some(()));
}
