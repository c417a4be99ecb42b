//! Running this program, whether it is `fm` or `deckd`, as the keeper or the server.

use std::ffi::OsString;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use protocol::Paths;
use rustix::process::{Resource, Rlimit};

use crate::link::Link;
use crate::log::{self, log};
use crate::{keeper, os, server};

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
    fn flag(self) -> &'static str {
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

/// As [`run_role_if_asked`], for a program that can also be its sessions' hook and bridge.
pub fn run_role_if_asked_of_fm() {
    crate::kept::IS_FM.store(true, std::sync::atomic::Ordering::Relaxed);
    run_role_if_asked();
}

/// Call this first in `main`. It does not return if the arguments name a role.
pub fn run_role_if_asked() {
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    let [flag, state, settings] = &args[..] else { return };
    let roles = [Role::FirstKeeper, Role::Keeper, Role::UpgradedKeeper, Role::Server];
    let Some(role) = roles.into_iter().find(|role| flag == role.flag()) else { return };
    let paths = Paths { state: state.into(), settings: settings.into() };
    if role != Role::UpgradedKeeper {
        os::close_inherited();
    }
    let result =
        prepare(&paths, if role == Role::Server { "server" } else { "keeper" }).and_then(|()| match role {
            Role::Server => server::run(paths, Link::from_stdin()?),
            _ => keeper::run(paths, role),
        });
    if let Err(error) = &result {
        log!("{error:#}");
        eprintln!("{error:#}");
    }
    std::process::exit(result.is_err().into());
}

fn prepare(paths: &Paths, name: &'static str) -> anyhow::Result<()> {
    os::set_name(c"deckd");
    rustix::process::umask(0o077.into());
    std::env::set_current_dir("/")?;
    log::init(paths.log(), name);
    // Not bound by the soft limits of whichever command happened to start it.
    for resource in [Resource::Nofile, Resource::Cpu, Resource::Fsize, Resource::As, Resource::Data] {
        let limit = rustix::process::getrlimit(resource);
        let current = limit.maximum.or(os::MAX_OPEN_FILES.filter(|_| resource == Resource::Nofile));
        let _ = rustix::process::setrlimit(resource, Rlimit { current, ..limit });
    }
    for signal in [libc::SIGHUP, libc::SIGXFSZ] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    Ok(())
}
