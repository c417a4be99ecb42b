//! Saying what takes long.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::failure::say;

const PATIENCE: Duration = Duration::from_secs(1);

/// Does `work`. If that takes long, a person at the terminal is told what it is.
pub fn slow<T>(what: impl Display, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let ((_working, ended), what) = (mpsc::channel::<()>(), what.to_string());
    std::thread::spawn(move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            say(format_args!("still {what}…"));
        }
    });
    work()
}
