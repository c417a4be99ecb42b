//! Where a process that was started in a [`Role`] begins.

use std::ffi::OsString;

use protocol::Paths;
use rustix::process::{Resource, Rlimit};

use crate::link::Link;
use crate::log::{self, log};
use crate::role::Role;
use crate::{keeper, os, server};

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
