//! Ending sessions' processes, with everything that they started.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use fleet::SessionId;
use protocol::SESSION_VARIABLE;
use rustix::process::Signal;

use crate::os::{self, ProcessInfo};

/// How long programs get to save their work and clean up.
const GRACE: Duration = Duration::from_secs(2);

/// Blocks until the trees of these sessions, given with their pids, are gone. Returns whether they are.
pub fn end(sessions: &[(SessionId, u32)]) -> bool {
    // An interactive shell ignores the first, and a stopped process needs the last to act on either.
    let rounds =
        [&[Signal::TERM, Signal::HUP, Signal::CONT][..], &[Signal::KILL], &[Signal::KILL], &[Signal::KILL]];
    let mut found = members(&os::processes(Some(SESSION_VARIABLE)), sessions, &HashSet::new());
    for signals in rounds {
        if found.is_empty() {
            break;
        }
        signals.iter().for_each(|&signal| found.iter().for_each(|&pid| os::signal(pid, signal)));
        let deadline = Instant::now() + GRACE;
        found.retain(|&pid| !os::wait_for_exit(pid, deadline));
        found = members(&os::processes(Some(SESSION_VARIABLE)), sessions, &found);
    }
    found.is_empty()
}

/// Whether the session has left a process running that is no longer its descendant, such as a server.
pub fn has_strays(id: SessionId, pid: u32) -> bool {
    let all = os::processes(Some(SESSION_VARIABLE));
    members(&all, &[(id, pid)], &HashSet::new()) != members(&all, &[], &[pid].into())
}

/// The processes in the sessions' own process sessions, those that carry their ids in the environment
/// (a server left running with `setsid`, say), those found before, and the descendants of all these.
fn members(all: &[ProcessInfo], sessions: &[(SessionId, u32)], known: &HashSet<u32>) -> HashSet<u32> {
    let (ids, leaders): (HashSet<String>, HashSet<u32>) =
        sessions.iter().map(|(id, pid)| (id.to_string(), *pid)).unzip();
    let mut children: HashMap<u32, Vec<u32>> = HashMap::new();
    let mut queue = Vec::new();
    for process in all {
        children.entry(process.parent).or_default().push(process.pid);
        let is_marked = process.variable.as_ref().is_some_and(|id| ids.contains(id));
        if is_marked || leaders.contains(&process.leader) || known.contains(&process.pid) {
            queue.push(process.pid);
        }
    }
    let mut found = HashSet::new();
    while let Some(pid) = queue.pop() {
        found.insert(pid);
        queue.extend(children.remove(&pid).unwrap_or_default());
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_is_found_by_session_ancestry_and_mark() {
        let process = |pid, parent, leader, mark: Option<&str>| ProcessInfo {
            pid,
            parent,
            leader,
            variable: mark.map(String::from),
        };
        let all = [
            process(10, 2, 10, None),
            process(11, 1, 10, None),
            process(12, 11, 12, None),
            process(13, 1, 13, Some("0000000a")),
            process(14, 1, 14, None),
            process(20, 2, 20, Some("0000000b")),
            process(2, 1, 2, None),
        ];
        assert_eq!(members(&all, &[(SessionId(10), 10)], &[14, 99].into()), [10, 11, 12, 13, 14].into());
    }
}
