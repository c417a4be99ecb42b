//! A session's `SSH_AUTH_SOCK` is a link, so that it goes on working after the login that started the session has
//! ended. Attaching points it at the client's own ssh agent. For an agent that ssh has forwarded it leads to a
//! socket of deckd's instead, which passes each connection to the newest login that still answers.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use fleet::SessionId;
use protocol::paths::{MAX_SOCKET_PATH, make_private};
use protocol::{Paths, logins};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Semaphore;
use tokio::task::spawn_local;
use tokio::time::{sleep, timeout};

/// The agent of a login whose link has died takes connections, and never answers.
const PATIENCE: Duration = Duration::from_secs(2);
/// SSH_AGENTC_REQUEST_IDENTITIES, after its length.
const LIST_KEYS: [u8; 5] = [0, 0, 0, 1, 11];
/// This also ends the circle when a login's agent is this very socket, forwarded back.
const MAX_CONNECTIONS: usize = 128;

pub fn path(paths: &Paths, id: SessionId) -> PathBuf {
    within_reach(paths, &id.to_string(), || id.to_string())
}

/// The socket that stands for whichever agent is being forwarded.
pub fn forwarded(paths: &Paths) -> PathBuf {
    within_reach(paths, "ssh", || logins::digest(&paths.state))
}

fn within_reach(paths: &Paths, name: &str, name_among_others: impl Fn() -> String) -> PathBuf {
    let path = paths.state.join("agent").join(name);
    if path.as_os_str().len() <= MAX_SOCKET_PATH {
        return path;
    }
    // ssh could not connect to that.
    std::env::temp_dir().join(format!(
        "fm-agent-{}/{}",
        rustix::process::geteuid().as_raw(),
        name_among_others()
    ))
}

/// What to use from now on for a client's agent. The client may itself be in a session, whose link will not last.
pub fn lasting(paths: &Paths, agent: &Path) -> io::Result<PathBuf> {
    let agent = agent.canonicalize()?;
    Ok(if logins::agents(paths).contains(&agent) { forwarded(paths) } else { agent })
}

/// Makes the session's link lead to `agent`, if that is a socket.
pub fn point(paths: &Paths, id: SessionId, agent: &Path) -> io::Result<()> {
    let link = path(paths, id);
    let agent = match lasting(paths, agent)? {
        // It may be a link of the person's own, which they move.
        lasting if lasting != forwarded(paths) && agent.parent() != link.parent() => agent.to_owned(),
        lasting => lasting,
    };
    if !fs::metadata(&agent)?.file_type().is_socket() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let new = link.with_extension("new");
    make_room(&new)?;
    std::os::unix::fs::symlink(agent, &new)?;
    fs::rename(new, link)
}

fn make_room(path: &Path) -> io::Result<()> {
    make_private(path.parent().filter(|dir| !dir.is_symlink()).ok_or(io::ErrorKind::InvalidInput)?)?;
    let _ = fs::remove_file(path);
    Ok(())
}

/// Listens on [`forwarded`] for as long as the server runs.
pub fn serve(paths: &Paths) -> io::Result<()> {
    let (paths, socket) = (paths.clone(), forwarded(paths));
    make_room(&socket)?;
    let (listener, room) = (UnixListener::bind(&socket)?, Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    let socket = socket.canonicalize()?;
    spawn_local(async move {
        loop {
            let Ok((mut client, _)) = listener.accept().await else {
                // Out of descriptors.
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let Ok(place) = room.clone().try_acquire_owned() else { continue };
            let agents: Vec<_> = logins::agents(&paths).into_iter().filter(|it| *it != socket).collect();
            spawn_local(async move {
                let mut agent = UnixStream::connect(choose(&agents).await?).await.ok()?;
                copy_bidirectional(&mut client, &mut agent).await.ok().map(|_| drop(place))
            });
        }
    });
    Ok(())
}

/// The first that answers. If none does the newest may just be slow, or waiting to be unlocked.
async fn choose(agents: &[PathBuf]) -> Option<&PathBuf> {
    for agent in agents.iter().filter(|_| agents.len() > 1) {
        let ask = async {
            let mut stream = UnixStream::connect(agent).await?;
            stream.write_all(&LIST_KEYS).await?;
            stream.read_u32().await
        };
        if matches!(timeout(PATIENCE, ask).await, Ok(Ok(_))) {
            return Some(agent);
        }
    }
    agents.first()
}
