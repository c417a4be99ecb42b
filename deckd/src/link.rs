//! The private socket between keeper and server. During an upgrade they are different versions, so
//! these messages only ever gain fields and kinds, and an unknown kind is passed over.

use std::io::{self, IoSlice, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;

use fleet::SessionId;
use protocol::{Launch, OsText, Paths, frame};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::{Deserialize, Serialize};

use crate::os;

const MAX_FDS: usize = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    // Whichever of the two is new is told all that the other holds, by these three in this order.
    /// With the descriptors of [`Commons`].
    Commons,
    /// With the PTY's master.
    Held(Held),
    HandedOver {
        from: u32,
    },

    // From the keeper.
    /// It is new, and holds nothing.
    Empty {
        keeper: u32,
    },
    /// It has become the new program.
    Upgraded,
    Spawned {
        id: SessionId,
        pid: u32,
    },
    NotSpawned {
        id: SessionId,
        why: String,
    },
    Exited {
        id: SessionId,
        code: i32,
    },
    NotUpgraded {
        why: String,
    },

    // From the server.
    /// It has taken up the sessions.
    Serving,
    /// With the PTY's master.
    Spawn {
        id: SessionId,
        record: String,
        launch: Launch,
    },
    /// This session's end is in the store.
    Forget {
        id: SessionId,
        pid: u32,
    },
    Upgrade {
        program: OsText,
    },
    Quit,
}

/// What the keeper knows of a session.
#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    pub id: SessionId,
    pub pid: u32,
    /// The keeper that started it. Only that one can collect its exit status.
    pub parent: u32,
    /// The server's record of it, which the keeper does not read. It stands in for a lost store.
    pub record: String,
    pub exit_code: Option<i32>,
}

/// What both processes hold open, so that none of it is ever closed while one of them lives.
pub struct Commons {
    pub lock: Arc<OwnedFd>,
    /// Clients that connect while there is no server wait in its queue.
    pub listener: Arc<OwnedFd>,
    /// Output that has been read and is not yet in the journal.
    pub stage: Arc<OwnedFd>,
}

impl Commons {
    pub fn from_fds(fds: Vec<OwnedFd>) -> Option<Commons> {
        let [lock, listener, stage] = <[OwnedFd; MAX_FDS]>::try_from(fds).ok()?.map(Arc::new);
        Some(Commons { lock, listener, stage })
    }

    pub fn fds(&self) -> [&Arc<OwnedFd>; MAX_FDS] {
        [&self.lock, &self.listener, &self.stage]
    }
}

pub fn listen(paths: &Paths) -> io::Result<UnixListener> {
    let _ = std::fs::remove_file(paths.socket());
    let listener = paths.with_socket(UnixListener::bind)?;
    rustix::fs::chmod(paths.socket(), 0o600.into())?;
    Ok(listener)
}

pub struct Link(pub UnixStream);

impl Link {
    /// Takes over standard input, so that this is the only descriptor of it.
    pub fn from_stdin() -> io::Result<Link> {
        let link = io::stdin().as_fd().try_clone_to_owned()?;
        rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
        Ok(Link(link.into()))
    }

    pub fn send(&self, message: &Message, fds: &[impl AsFd]) -> io::Result<()> {
        let mut bytes = Vec::new();
        frame::put_json(&mut bytes, message);
        let fds: Vec<BorrowedFd> = fds.iter().map(AsFd::as_fd).collect();
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !fds.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(&fds));
        }
        let sent = loop {
            match rustix::net::sendmsg(&self.0, &[IoSlice::new(&bytes)], &mut control, SendFlags::empty()) {
                Err(Errno::INTR) => {}
                // Where the descriptors do not fit in the socket's buffer yet, macOS fails and does not wait.
                Err(Errno::MSGSIZE) => _ = poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], None),
                sent => break sent?,
            }
        };
        (&self.0).write_all(&bytes[sent..])
    }

    pub fn tell(&self, message: &Message) -> io::Result<()> {
        self.send(message, &[] as &[OwnedFd])
    }

    /// Reads no further than the message's end, as the keeper may exec before it reads the next. The
    /// descriptors are missing if this process has no room for them.
    pub fn receive(&self) -> io::Result<(Option<Message>, Vec<OwnedFd>)> {
        let mut header = [0; frame::HEADER];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let receive = || {
            rustix::net::recvmsg(
                &self.0,
                &mut [IoSliceMut::new(&mut header)],
                &mut control,
                os::RECEIVE_CLOEXEC,
            )
        };
        let received = rustix::io::retry_on_intr(receive)?.bytes;
        let mut fds = Vec::new();
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                fds.extend(rights);
            }
        }
        if os::RECEIVE_CLOEXEC.is_empty() {
            fds.iter().try_for_each(|fd| fcntl_setfd(fd, FdFlags::CLOEXEC))?;
        }
        let payload = frame::read_exact(&header[..received], &self.0)?;
        Ok((frame::json(&payload).ok(), fds))
    }
}
