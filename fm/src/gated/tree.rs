//! The processes below this one. It is a subreaper, so none can leave.

use std::time::{Duration, Instant};

use fleet::vault::Outcome;
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// How long programs get to clean up.
const GRACE: Duration = Duration::from_secs(3);
/// For processes that start others as they are killed.
const KILL_ROUNDS: usize = 3;

/// Collects every child until there is none, and tells how `pid` ended.
pub fn reap(pid: u32, tell: impl Fn(Outcome)) {
    while let Ok(Some((child, status))) = rustix::io::retry_on_intr(|| process::wait(WaitOptions::empty())) {
        if child.as_raw_pid() as u32 == pid {
            tell(match status.terminating_signal() {
                // Whoever ends the session may reach the command first.
                Some(SIGHUP | SIGINT | SIGTERM) => Outcome::Interrupted,
                signal => Outcome::Ran(status.exit_status().unwrap_or(128 + signal.unwrap_or(0))),
            });
        }
    }
}

pub fn end(first: Signal) {
    for signal in [first].into_iter().chain([Signal::KILL; KILL_ROUNDS]) {
        let (found, deadline) = (descendants(), Instant::now() + GRACE);
        if found.is_empty() {
            return;
        }
        for pid in found.iter().copied().filter_map(Pid::from_raw) {
            let _ = process::kill_process(pid, signal).and(process::kill_process(pid, Signal::CONT));
        }
        found.into_iter().for_each(|pid| _ = deckd::wait_for_exit(pid as u32, deadline));
    }
}

fn descendants() -> Vec<i32> {
    let all = procfs::process::all_processes().into_iter().flatten().flatten();
    let mut others: Vec<_> = all.filter_map(|it| it.stat().ok()).collect();
    let (mut found, mut parents) = (Vec::new(), vec![std::process::id() as i32]);
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |it| it.ppid == parent) {
            parents.push(child.pid);
            found.push(child.pid);
        }
    }
    found
}
