//! Logins over ssh, and the agents that they forward. Each client notes its own, and deckd uses whichever works.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::os::unix::fs::{FileTypeExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::paths::make_private;
use crate::{Paths, SESSION_VARIABLE};

/// sshd sets it in every login.
pub const SSH_VARIABLE: &str = "SSH_CONNECTION";

pub fn is_over_ssh() -> bool {
    env::var_os(SSH_VARIABLE).is_some()
}

/// The agent of this process's login, if that is over ssh. A session's is a link of deckd's.
pub fn own_agent() -> Option<PathBuf> {
    let agent =
        env::var_os("SSH_AUTH_SOCK").filter(|_| is_over_ssh() && env::var_os(SESSION_VARIABLE).is_none());
    fs::canonicalize(agent?).ok()
}

/// Adds this login's agent, and forgets those whose logins have ended.
pub fn note_agent(paths: &Paths) -> Option<()> {
    let (agent, folder) = (own_agent()?, folder(paths));
    make_private(&folder).ok()?;
    symlink(&agent, folder.join(digest(&agent))).ok()?;
    let links = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    links.filter(|link| !link.exists()).try_for_each(fs::remove_file).ok()
}

/// The newest login's comes first.
pub fn agents(paths: &Paths) -> Vec<PathBuf> {
    let dated = |link: fs::DirEntry| {
        let agent = fs::read_link(link.path()).ok()?;
        let socket = fs::metadata(&agent).ok().filter(|it| it.file_type().is_socket())?;
        Some((socket.modified().ok()?, agent))
    };
    let mut agents: Vec<_> =
        fs::read_dir(folder(paths)).into_iter().flatten().flatten().filter_map(dated).collect();
    agents.sort();
    agents.into_iter().rev().map(|(_, agent)| agent).collect()
}

/// A short name that stands for `path`.
pub fn digest(path: &Path) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(path))
}

fn folder(paths: &Paths) -> PathBuf {
    paths.state.join("agent/logins")
}
