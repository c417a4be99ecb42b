//! The environment of the person's login shell, for what deckd starts with no caller's to use. It is
//! read each time, so a change to their profile needs no restart.

use std::env::{join_paths, split_paths, var_os};
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::time::Duration;

use crate::os;

const PATIENCE: Duration = Duration::from_secs(10);
/// What a login gives the shell. The rest of deckd's environment is that of whichever command started it.
#[rustfmt::skip]
const FROM_LOGIN: &[&str] = &[
    "HOME", "USER", "LOGNAME", "SHELL", "PATH", "LANG", "LC_", "TZ", "TMPDIR", "XDG_", "DBUS_", "DISPLAY",
    "WAYLAND_DISPLAY", "SSH_AUTH_SOCK", "FM_HOME", "CLAUDE_CONFIG_DIR",
];
/// Sets the variables apart from whatever the profile prints.
const MARK: &str = "fm-environment";

pub type Environment = Vec<(OsString, OsString)>;

/// Blocks. If the shell fails, this is what a login would have given it.
pub fn environment() -> Environment {
    let is_from_login = |name: &OsString| {
        FROM_LOGIN.iter().any(|known| {
            name == known || known.ends_with('_') && name.as_bytes().starts_with(known.as_bytes())
        })
    };
    let base: Environment = std::env::vars_os().filter(|(name, _)| is_from_login(name)).collect();
    let printed = ask_shell(&base)
        .inspect_err(|error| crate::log::log!("cannot run the login shell: {error}"))
        .unwrap_or_default();
    let entries = printed.split(|&byte| byte == 0).skip_while(|entry| *entry != MARK.as_bytes());
    let split = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&value[1..]).to_owned()))
    };
    Some(entries.filter_map(split).collect::<Environment>()).filter(|found| !found.is_empty()).unwrap_or(base)
}

/// What to set so that a command of ssh's, which reads no profile, runs as after a login. What is set already stays, and
/// folders that only its PATH has come first. Blocks.
pub fn additions() -> Environment {
    let mut login = environment();
    let of_login: Vec<_> =
        login.iter().filter(|it| it.0 == "PATH").flat_map(|it| split_paths(&it.1)).collect();
    let own = var_os("PATH").unwrap_or_default();
    let folders = split_paths(&own).filter(|it| !of_login.contains(it)).chain(of_login.iter().cloned());
    let path = join_paths(folders).map(|it| ("PATH".into(), it));
    login.retain(|(name, _)| name != "PATH" && var_os(name).is_none());
    login.extend(path);
    login
}

fn ask_shell(base: &Environment) -> io::Result<Vec<u8>> {
    // A file and not a pipe, which something that the profile starts could hold open.
    let mut output = os::scratch_file()?;
    let mut shell = Command::new(var_os("SHELL").unwrap_or("/bin/sh".into()));
    shell
        .args(["-l", "-i", "-c", &format!("printf '\\0%s\\0' {MARK}; env -0")])
        .env_clear()
        .envs(base.iter().cloned());
    os::run_for(shell.stdout(output.try_clone()?), PATIENCE)?;
    let mut printed = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut printed)?;
    Ok(printed)
}
