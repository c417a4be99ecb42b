//! A blocking connection to deckd.

use std::io::{self, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::frame::{self, Frames};
use crate::handshake::{Control, Hello, PROTOCOL, VERSION, Welcome};
use crate::team::Origin;
use crate::{Paths, Request, socket};

/// How long deckd may take to say welcome. It covers the restart of a crashed server.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);
/// How many servers may die on us in a row before they say welcome.
const TRIES: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "deckd is not running; `fm claude` or `fm daemon start` starts it, and any parked sessions are there then"
    )]
    NotRunning,
    #[error("deckd did not answer within {} seconds; see {}", PATIENCE.as_secs(), .0.log().display())]
    Silent(Paths),
    #[error("{0}")]
    Mismatch(String),
    #[error("cannot talk to deckd at {}: {}", .0.socket().display(), .1)]
    Io(Paths, io::Error),
    /// A host's link is down, and may come back.
    #[error("{0}")]
    Unreachable(String),
    /// No tunnel is to be had, as for a host that has been removed.
    #[error("{0}")]
    Refused(String),
}

pub struct Connection {
    pub stream: UnixStream,
    pub frames: Frames,
    pub welcome: Welcome,
}

/// Connects, checking that the other end is this user's.
pub fn connect(paths: &Paths) -> Result<UnixStream, Error> {
    let checked = paths.with_socket(UnixStream::connect).and_then(|stream| match is_own_user(&stream) {
        true => Ok(stream),
        false => Err(io::Error::other("it belongs to another user; set FM_HOME to a folder of your own")),
    });
    checked.is_ok().then(|| crate::logins::note_agent(paths));
    checked.map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => Error::NotRunning,
        _ => Error::Io(paths.clone(), error),
    })
}

/// Whether the process at the other end runs as this user.
pub fn is_own_user(stream: &UnixStream) -> bool {
    socket::peer_user(stream) == Some(rustix::process::geteuid().as_raw())
}

/// The hello and the request, to send in one write.
pub fn opening(request: &Request) -> Vec<u8> {
    let mut bytes = hello(None, None);
    frame::put_json(&mut bytes, request);
    bytes
}

pub(crate) fn hello(control: Option<Control>, offer: Option<Box<crate::offer::Offer>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame::put_json(&mut bytes, &Hello { protocol: PROTOCOL, version: VERSION.to_owned(), control, offer });
    bytes
}

impl Connection {
    /// Sends a request, whose responses are then there to [`Connection::receive`].
    pub fn request(paths: &Paths, request: &Request) -> Result<Connection, Error> {
        let connection = Connection::open(paths, &opening(request))?;
        connection.welcome.mismatch().map_or(Ok(connection), |why| Err(Error::Mismatch(why)))
    }

    /// Opens a connection for MCP, to a deckd of any version.
    pub fn mcp(paths: &Paths, origin: Option<Origin>) -> Result<Connection, Error> {
        Connection::open(paths, &opening(&Request::Mcp { origin: origin.map(Box::new) }))
    }

    /// Sends one of the requests that every version understands.
    pub fn control(paths: &Paths, control: Control) -> Result<Connection, Error> {
        Connection::open(paths, &hello(Some(control), None))
    }

    /// Sends a request down a tunnel to a host's deckd. The link is live only while their protocols agree.
    pub fn over(tunnel: UnixStream, request: &Request) -> io::Result<Connection> {
        Connection::greet(tunnel, &opening(request))
    }

    fn open(paths: &Paths, opening: &[u8]) -> Result<Connection, Error> {
        persist(paths, || {
            Connection::greet(connect(paths)?, opening).map_err(|it| Error::Io(paths.clone(), it))
        })
    }

    fn greet(mut stream: UnixStream, opening: &[u8]) -> io::Result<Connection> {
        socket::set_read_timeout(&stream, Some(PATIENCE))?;
        socket::set_write_timeout(&stream, Some(PATIENCE))?;
        // A deckd of another version may hang up early, having said which it is.
        stream.write_all(opening).or_else(|error| if is_lost(&error) { Ok(()) } else { Err(error) })?;
        let mut frames = Frames::default();
        let welcome = receive(&stream, &mut frames)?;
        socket::set_read_timeout(&stream, None)?;
        Ok(Connection { stream, frames, welcome })
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        receive(&self.stream, &mut self.frames)
    }
}

/// Tries again for as long as servers die before they have acted.
pub(crate) fn persist<T>(paths: &Paths, attempt: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
    for _ in 0..TRIES {
        match attempt() {
            Err(Error::Io(_, error)) if is_lost(&error) => {}
            Err(Error::Io(_, error)) if error.kind() == ErrorKind::WouldBlock => break,
            outcome => return outcome,
        }
    }
    Err(Error::Silent(paths.clone()))
}

pub(crate) fn receive<T: DeserializeOwned>(stream: &UnixStream, frames: &mut Frames) -> io::Result<T> {
    let mut parts = Vec::new();
    loop {
        match frames.take()? {
            Some((frame::PART, _)) if parts.len() >= frame::MAX_LONG_BYTES => {
                return Err(io::Error::new(ErrorKind::InvalidData, "a message was too large"));
            }
            Some((frame::PART, payload)) => parts.extend_from_slice(payload),
            Some((_, payload)) if parts.is_empty() => return frame::json(payload),
            Some((_, payload)) => {
                parts.extend_from_slice(payload);
                return frame::json(&parts);
            }
            None => frames.fill(stream)?,
        }
    }
}

/// Whether an error means that the other end went away.
pub fn is_lost(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe)
}
