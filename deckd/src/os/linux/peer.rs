//! The process at the other end of a socket, and the limit that carries the agents' mark.

use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd};
use std::time::Instant;

use anyhow::{Context, ensure};
use procfs::process::{LimitValue, Limits, Stat};
use procfs::{FromRead, ProcError};
use protocol::Launch;
use rustix::process::Resource;

use crate::os::{MAX_LINEAGE, Peer, Process, resource_limits, socket_option, was_running_at};

/// Linux has not enforced this limit since 2.4, so lowering it takes nothing away.
const MARKED: Resource = Resource::Locks;

impl Peer {
    /// Fails if the process that connected has ended, as its id may be another's by now.
    pub fn of(socket: BorrowedFd, accepted_at: jiff::Timestamp) -> anyhow::Result<Peer> {
        const ENDED: &str = "its process has ended";
        // SAFETY: this option's value is a `ucred`, which is plain numbers.
        let pid =
            unsafe { socket_option::<libc::ucred>(socket, libc::SOL_SOCKET, libc::SO_PEERCRED) }?.pid as u32;
        ensure!(pid != 0, "its process is outside deckd's container");
        // SAFETY: this option's value is an int.
        let process =
            match unsafe { socket_option::<libc::c_int>(socket, libc::SOL_SOCKET, libc::SO_PEERPIDFD) } {
                // SAFETY: the descriptor was opened for this call.
                Ok(fd) => Process(unsafe { OwnedFd::from_raw_fd(fd) }),
                // Before Linux 6.5 there is only the id, and the age of the process that has it.
                Err(error) if error.raw_os_error() == Some(libc::ENOPROTOOPT) => {
                    let process = Process::open(pid)?;
                    ensure!(was_running_at(pid, accepted_at), ENDED);
                    process
                }
                Err(error) => return Err(error.into()),
            };
        let peer = Peer::read(pid).context("cannot read its process");
        ensure!(!process.wait(Instant::now()), ENDED);
        peer
    }

    fn read(pid: u32) -> Result<Peer, ProcError> {
        let mark_limit = match Limits::from_file(format!("/proc/{pid}/limits"))?.max_file_locks.hard_limit {
            LimitValue::Unlimited => u64::MAX,
            LimitValue::Value(limit) => limit,
        };
        let (mut lineage, mut next) = (Vec::new(), pid);
        while next != 0 && lineage.len() < MAX_LINEAGE {
            lineage.push(next);
            next = match Stat::from_file(format!("/proc/{next}/stat")) {
                Ok(stat) => stat.ppid as u32,
                // It has just ended, or is another user's and hidden.
                Err(ProcError::NotFound(_) | ProcError::PermissionDenied(_)) if next != pid => 0,
                Err(error) => return Err(error),
            };
        }
        Ok(Peer { mark_limit, lineage })
    }
}

pub fn own_mark_limit() -> u64 {
    rustix::process::getrlimit(MARKED).maximum.unwrap_or(u64::MAX)
}

pub fn put_mark(launch: &mut Launch, limit: u64) {
    put_mark_limit(&mut launch.limits, limit);
}

/// Sets it in a list like that of [`resource_limits`]. Any that are missing become this process's own.
fn put_mark_limit(limits: &mut Vec<(u64, u64)>, limit: u64) {
    limits.extend(resource_limits().into_iter().skip(limits.len()));
    limits.get_mut(MARKED as usize).into_iter().for_each(|both| *both = (limit, limit));
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;
    use std::os::unix::net::{UnixListener, UnixStream};
    use std::os::unix::process::{CommandExt, parent_id};

    use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};

    use super::*;

    #[test]
    fn a_peer_has_its_limit_and_its_ancestors() {
        let (ours, _theirs) = UnixStream::pair().unwrap();
        let peer = Peer::of(ours.as_fd(), jiff::Timestamp::now()).unwrap();
        assert_eq!(peer.mark_limit, own_mark_limit());
        assert_eq!(peer.lineage[..2], [std::process::id(), parent_id()]);
    }

    #[test]
    fn a_peer_that_has_ended_is_nobody_though_its_socket_lives_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("socket");
        let (listener, address) = (UnixListener::bind(&path).unwrap(), SocketAddrUnix::new(&path).unwrap());
        let socket = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None).unwrap();
        let mut command = std::process::Command::new("true");
        // SAFETY: between fork and exec this makes one system call, on values that were moved in.
        unsafe { command.pre_exec(move || Ok(rustix::net::connect(&socket, &address)?)) };
        let mut child = command.spawn().unwrap();
        let (stream, _) = listener.accept().unwrap();
        let peer = || Peer::of(stream.as_fd(), jiff::Timestamp::now()).map(|peer| peer.lineage);

        assert!(crate::os::wait_for_exit(child.id(), Instant::now() + std::time::Duration::from_secs(30)));
        assert_eq!(peer().unwrap_err().to_string(), "its process has ended");
        child.wait().unwrap();
        peer().unwrap_err();
    }

    #[test]
    fn a_launch_with_no_limits_of_its_own_is_marked_too() {
        let mut limits = Vec::new();
        put_mark_limit(&mut limits, 5);
        assert_eq!(limits[libc::RLIMIT_LOCKS as usize], (5, 5));
    }
}
