//! The processes below this one. On Linux it is a subreaper, so none can leave. On macOS an orphan does, and is
//! known by the command's process session or by the id of fm's session in its environment.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use fleet::vault::Outcome;
use protocol::SESSION_VARIABLE;
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

/// How long programs get to clean up.
const GRACE: Duration = Duration::from_secs(3);
/// For processes that start others as they are killed.
const KILL_ROUNDS: usize = 3;

pub fn spawn(command: &mut Command) -> io::Result<Child> {
    #[cfg(target_os = "linux")]
    process::set_child_subreaper(Some(process::getpid()))?;
    // SAFETY: between fork and exec this makes only system calls.
    unsafe {
        command.pre_exec(|| {
            // With no terminal, it cannot write past the mask to /dev/tty.
            process::setsid()?;
            #[cfg(target_os = "linux")]
            process::set_parent_process_death_signal(Some(Signal::KILL))?;
            Ok(())
        });
    }
    command.spawn()
}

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

pub fn end(command: Option<u32>, session: fleet::SessionId, first: Signal) {
    for signal in [first].into_iter().chain([Signal::KILL; KILL_ROUNDS]) {
        let (found, deadline) = (descendants(command, session), Instant::now() + GRACE);
        if found.is_empty() {
            return;
        }
        for pid in found.iter().filter_map(|&pid| Pid::from_raw(pid as i32)) {
            let _ = process::kill_process(pid, signal).and(process::kill_process(pid, Signal::CONT));
        }
        found.into_iter().for_each(|pid| _ = deckd::wait_for_exit(pid, deadline));
    }
}

fn descendants(command: Option<u32>, session: fleet::SessionId) -> Vec<u32> {
    let (own, id, loses_orphans) = (std::process::id(), session.to_string(), cfg!(target_os = "macos"));
    let mut others = deckd::processes(loses_orphans.then_some(SESSION_VARIABLE));
    others.retain(|it| it.pid != own);
    let orphans = others.extract_if(.., |it| {
        loses_orphans && (Some(it.leader) == command || it.variable.as_ref() == Some(&id))
    });
    let mut found: Vec<u32> = orphans.map(|it| it.pid).collect();
    let mut parents = [&[own], &found[..]].concat();
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |it| it.parent == parent) {
            parents.push(child.pid);
            found.push(child.pid);
        }
    }
    found
}
