//! The keeper becomes a new program by exec, so it stays the sessions' parent. All that it holds stays
//! open throughout: the new program finds the link on its standard input, and a list of the rest on its
//! standard output. That list only ever gains fields.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;

use rustix::io::{FdFlags, fcntl_setfd};
use serde::{Deserialize, Serialize};

use super::{Keeper, Sessions};
use crate::link::{Commons, Held, Link};
use crate::os;
use crate::role::Role;

#[derive(Serialize, Deserialize)]
struct List {
    commons: Vec<RawFd>,
    sessions: Vec<(Held, RawFd)>,
}

impl Keeper {
    /// Returns only if that failed.
    pub(super) fn exec(&self, program: &Path, link: &Link) -> io::Result<std::convert::Infallible> {
        let commons: Vec<&OwnedFd> = self.commons.iter().flat_map(Commons::fds).map(|fd| &**fd).collect();
        let sessions =
            self.sessions.values().map(|(held, master)| (held.clone(), master.as_raw_fd())).collect();
        let mut list = os::scratch_file()?;
        list.write_all(&serde_json::to_vec(&List {
            commons: commons.iter().map(|fd| fd.as_raw_fd()).collect(),
            sessions,
        })?)?;
        list.rewind()?;
        let mut command = Role::UpgradedKeeper.command(program, &self.paths);
        command.stdin(OwnedFd::from(link.0.try_clone()?)).stdout(list);

        let all = || commons.iter().copied().chain(self.sessions.values().map(|(_, master)| master));
        let error = all()
            .try_for_each(|fd| fcntl_setfd(fd, FdFlags::empty()))
            .map_or_else(Into::into, |()| command.exec());
        // A failed exec has changed the standard streams and SIGPIPE all the same.
        all().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
        Link::from_stdin()?;
        rustix::stdio::dup2_stdout(io::stderr())?;
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
        Err(error)
    }
}

/// What the program before this one held.
pub fn inherit() -> io::Result<(Option<Commons>, Sessions)> {
    let list = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let List { commons, sessions } = serde_json::from_reader(io::BufReader::new(list))?;
    rustix::stdio::dup2_stdout(io::stderr())?;
    let own = |fd| {
        // SAFETY: the list names each descriptor that was left open for this program, once.
        let fd = unsafe { OwnedFd::from_raw_fd(fd) };
        let _ = fcntl_setfd(&fd, FdFlags::CLOEXEC);
        fd
    };
    let sessions = sessions.into_iter().map(|(held, master)| (held.id, (held, own(master)))).collect();
    Ok((Commons::from_fds(commons.into_iter().map(own).collect()), sessions))
}
