//! deckd's log. It holds ids, pids and errors, and never what a session shows, is typed or is named.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

/// At this size the log becomes `deckd.log.1`, replacing the one before.
const MAX_BYTES: u64 = 512 * 1024;

static TARGET: OnceLock<(PathBuf, &str)> = OnceLock::new();

macro_rules! log {
    ($($format:tt)*) => { $crate::log::write(format_args!($($format)*)) };
}
pub(crate) use log;

pub fn init(path: PathBuf, role: &'static str) {
    TARGET.get_or_init(|| (path, role));
    // A panic's message may quote session content; its place is enough.
    std::panic::set_hook(Box::new(|panic| {
        log!("panic at {}", panic.location().map(|at| at.to_string()).unwrap_or_default())
    }));
}

/// Opens the file for each line, as lines are rare and both processes write them. There is nowhere to
/// report a failure to.
pub fn write(message: std::fmt::Arguments) {
    let Some((path, role)) = TARGET.get() else { return };
    if fs::metadata(path).is_ok_and(|log| log.len() >= MAX_BYTES) {
        let _ = fs::rename(path, path.with_added_extension("1"));
    }
    let line = format!("{:.3} {role}[{}] {message}\n", jiff::Timestamp::now(), std::process::id());
    let _ = OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)
        .and_then(|mut log| log.write_all(line.as_bytes()));
}
