//! Starting deckd from another program.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use fleet::caller::Privilege;
use protocol::paths::make_private;
use protocol::program;
use protocol::{Paths, SESSION_VARIABLE, client};

use crate::role::Role;
use crate::{login, mark};

/// Makes sure that deckd is running, and returns a warning for the person if there is one.
pub fn start(paths: &Paths) -> anyhow::Result<Option<&'static str>> {
    let plan = login::plan();
    let started = start_in(paths, plan.leave_scope)?;
    Ok(plan.warning.filter(|_| started))
}

/// Returns whether this call was the one that started it.
pub(crate) fn start_in(paths: &Paths, own_scope: bool) -> anyhow::Result<bool> {
    let take_turn = || {
        make_private(&paths.state)?;
        let turn =
            File::options().create(true).append(true).mode(0o600).open(paths.state.join("start.lock"))?;
        turn.lock().map(|()| turn)
    };
    let _turn = take_turn().with_context(|| {
        format!("cannot use the folder {}; set FM_HOME to another", paths.state.display())
    })?;
    if client::connect(paths).is_ok() {
        return Ok(false);
    }
    // It would inherit the mark, and take every agent that has it for the person.
    ensure!(!mark::is_marked(paths), Privilege::Daemon.refusal(None));
    if own_scope {
        let [program, options @ ..] = login::OWN_SCOPE;
        let mut scoped = Command::new(program);
        scoped.args(options).arg(program::runnable()).args(Role::FirstKeeper.args(paths));
        // A user manager is not always there to ask.
        if detach(scoped, paths).is_ok() && client::connect(paths).is_ok() {
            return Ok(true);
        }
    }
    let complaint = detach(Role::FirstKeeper.command(&program::own(), paths), paths)?;
    match client::connect(paths) {
        Ok(_) => Ok(true),
        Err(error) if complaint.is_empty() => bail!("{error}; see {}", paths.log().display()),
        Err(_) => bail!("{}", complaint.trim_end()),
    }
}

/// Runs the keeper as nobody's child, in a process session of its own. Returns what it said before
/// it came up or gave up.
fn detach(mut keeper: Command, paths: &Paths) -> io::Result<String> {
    // deckd is no part of the session, or the Claude, that it was started from.
    for (name, value) in std::env::vars_os() {
        if name == SESSION_VARIABLE || claude::is_session_variable(&name, &value) {
            keeper.env_remove(name);
        }
    }
    // For its own git and ssh, which outlast this login.
    keeper.envs(
        protocol::logins::own_agent().map(|_| ("SSH_AUTH_SOCK", crate::server::agent_link::forwarded(paths))),
    );
    keeper.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    // SAFETY: between fork and exec this calls only setsid, fork and _exit, which are async-signal-safe.
    unsafe {
        keeper.pre_exec(|| {
            rustix::process::setsid()?;
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        });
    }
    let mut go_between = keeper.spawn()?;
    let mut complaint = String::new();
    let stderr = go_between.stderr.take();
    go_between.wait()?;
    stderr.map(|mut stderr| stderr.read_to_string(&mut complaint)).transpose()?;
    Ok(complaint)
}
