//! The process at the other end of a socket, and the variable that carries the agents' mark. No process can read
//! another's limits here. A variable is inherited as they are, but can be dropped, which leaves ancestry alone.

use std::os::fd::BorrowedFd;
use std::time::Instant;

use anyhow::{Context, ensure};
use fleet::caller::Mark;
use protocol::Launch;

use super::process::{brief, variable_of};
use crate::os::{MAX_LINEAGE, Peer, Process, socket_option, was_running_at};

impl Peer {
    /// Fails if the process that last used the other end has closed it or ended, as its id may be another's by now.
    pub fn of(socket: BorrowedFd, accepted_at: jiff::Timestamp) -> anyhow::Result<Peer> {
        const ENDED: &str = "its process has ended";
        // SAFETY: this option's value is a process id.
        let pid = unsafe { socket_option::<libc::pid_t>(socket, libc::SOL_LOCAL, libc::LOCAL_PEERPID) };
        let pid = pid.context(ENDED)? as u32;
        let process = Process::open(pid).context(ENDED)?;
        ensure!(was_running_at(pid, accepted_at), ENDED);
        let peer = Peer::read(pid).context("cannot read its process");
        ensure!(!process.wait(Instant::now()), ENDED);
        peer
    }

    fn read(pid: u32) -> std::io::Result<Peer> {
        let mark_limit = mark_limit(variable_of(pid, Mark::VARIABLE)?);
        let (mut lineage, mut next) = (Vec::new(), pid);
        while next != 0 && lineage.len() < MAX_LINEAGE {
            lineage.push(next);
            next = match brief(next) {
                Ok(info) => info.pbsi_ppid,
                // It has just ended.
                Err(error) if error.raw_os_error() == Some(libc::ESRCH) && next != pid => 0,
                Err(error) => return Err(error),
            };
        }
        Ok(Peer { mark_limit, lineage })
    }
}

fn mark_limit(value: Option<String>) -> u64 {
    value.and_then(|it| it.parse().ok()).unwrap_or(u64::MAX)
}

pub fn own_mark_limit() -> u64 {
    mark_limit(std::env::var(Mark::VARIABLE).ok())
}

pub fn put_mark(launch: &mut Launch, limit: u64) {
    launch.env.retain(|(name, _)| **name != *Mark::VARIABLE);
    launch.env.push((Mark::VARIABLE.into(), limit.to_string().into()));
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;
    use std::os::unix::net::UnixStream;

    use super::*;

    #[test]
    fn a_peer_has_its_mark_and_its_ancestors_until_it_hangs_up() {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let peer = Peer::of(ours.as_fd(), jiff::Timestamp::now()).unwrap();
        assert_eq!(peer.mark_limit, own_mark_limit());
        assert_eq!(peer.lineage[..2], [std::process::id(), std::os::unix::process::parent_id()]);
        drop(theirs);
        assert!(Peer::of(ours.as_fd(), jiff::Timestamp::now()).is_err());
    }
}
