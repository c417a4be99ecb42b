//! A session's `SSH_AUTH_SOCK` is a link that attaching points at the client's own ssh agent, so that
//! it goes on working after the login that started the session has ended.

use std::fs;
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use fleet::SessionId;
use protocol::Paths;
use protocol::paths::{MAX_SOCKET_PATH, make_private};

pub fn path(paths: &Paths, id: SessionId) -> PathBuf {
    let link = paths.state.join("agent").join(id.to_string());
    if link.as_os_str().len() <= MAX_SOCKET_PATH {
        return link;
    }
    // ssh could not connect to that.
    std::env::temp_dir().join(format!("fm-agent-{}/{id}", rustix::process::geteuid().as_raw()))
}

/// Makes the link lead to `agent`, if that is a socket.
pub fn point(link: &Path, agent: &Path) -> io::Result<()> {
    // The client may itself be in a session, whose link will not last.
    let agent = if agent.parent() == link.parent() { fs::read_link(agent)? } else { agent.to_owned() };
    let dir = link.parent().filter(|dir| !dir.is_symlink());
    let (Some(dir), true) = (dir, fs::metadata(&agent)?.file_type().is_socket()) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    make_private(dir)?;
    let new = link.with_extension("new");
    let _ = fs::remove_file(&new);
    std::os::unix::fs::symlink(agent, &new)?;
    fs::rename(new, link)
}
