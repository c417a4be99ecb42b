//! Starting this program, whether it is `fm` or `deckd`, as the keeper or the server.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use protocol::Paths;

use crate::link::Link;

/// The arguments that choose a role are passed between versions, and so never change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The keeper of a new deckd. It closes its standard error once deckd is up.
    FirstKeeper,
    /// These three have the link to the other as their standard input.
    Keeper,
    UpgradedKeeper,
    Server,
}

impl Role {
    pub fn flag(self) -> &'static str {
        match self {
            Role::FirstKeeper => "--new-keeper",
            Role::Keeper => "--keeper",
            Role::UpgradedKeeper => "--upgraded-keeper",
            Role::Server => "--server",
        }
    }

    pub fn args(self, paths: &Paths) -> [OsString; 3] {
        [self.flag().into(), paths.state.clone().into(), paths.settings.clone().into()]
    }

    pub fn command(self, program: &Path, paths: &Paths) -> Command {
        let mut command = Command::new(program);
        command
            .arg0("deckd")
            .args(self.args(paths))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    /// Starts the other half of deckd.
    pub fn spawn_linked(self, paths: &Paths) -> io::Result<(Child, Link)> {
        let (ours, theirs) = UnixStream::pair()?;
        let child = self
            .command(&crate::kept::program(paths), paths)
            .stdin(OwnedFd::from(theirs))
            .process_group(0)
            .spawn()?;
        Ok((child, Link(ours)))
    }
}
