//! Finding, measuring and ending the processes that a test started.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod native;

use rustix::process::{Pid, Signal};

pub use self::native::*;
use crate::wait::poll;

/// A label that a command and all its descendants carry. It is random, so unlike a name no stranger shares it.
#[derive(Clone, Copy)]
pub(crate) struct Mark(u64);

impl Mark {
    pub(crate) fn new() -> Mark {
        Mark(fastrand::u64(1 << 40..1 << 62))
    }

    /// Kills every bearer; false if some remain. deckd's two halves revive each other, so all are stopped first,
    /// and another round catches any that had just been forked.
    pub(crate) fn kill_all(self) -> bool {
        poll(|| {
            let bearers = self.bearers();
            for signal in [Signal::STOP, Signal::KILL] {
                for &pid in &bearers {
                    let _ = rustix::process::kill_process(to_pid(pid), signal);
                }
            }
            bearers.is_empty().then_some(())
        })
        .is_some()
    }
}

fn to_pid(pid: u32) -> Pid {
    Pid::from_raw(pid as i32).expect("a pid above zero")
}

#[track_caller]
pub(crate) fn signal(pid: u32, signal: Signal) {
    rustix::process::kill_process(to_pid(pid), signal).expect("signal the process");
}
