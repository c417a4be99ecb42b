//! Other machines. This deckd has one connection to each, keeps what each last said, and opens tunnels to them.

use std::io::{self, Write};
use std::os::unix::net::UnixStream;

use fleet::caller::Privilege;
use fleet::host::Host;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::client::{self, Connection, Error};
use crate::handshake::Welcome;
use crate::watch::Update;
use crate::{Listed, OsText, Paths, Request, Response, Waiting, frame};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// Answered with that one host, once it is live or has failed, and in ten seconds at most. `env` is for
    /// the command, and is stored.
    Add {
        name: String,
        command: Vec<String>,
        env: Vec<(String, String)>,
        ssh_agent: Option<OsText>,
    },
    Remove(String),
    /// Answered at once, from what is known. Without `with_rows`, sessions and inboxes are left empty. An
    /// agent is told of no host.
    List {
        with_rows: bool,
    },
    /// After [`Response::Done`] the connection is a tunnel. It is refused, with nothing sent, unless the host is live.
    Open {
        host: String,
        service: Service,
        ssh_agent: Option<OsText>,
    },
}

/// What is at the far end of a tunnel. A host can open none to us.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    /// The socket of its deckd.
    Deckd,
    /// The standard input and output of its `fm` with these arguments, in its home folder and a process session of
    /// its own, with the environment of a login.
    Program(Vec<String>),
}

pub type Reply = Vec<Known>;

/// What a host last said. Its ids are its own, and its text has yet to be made safe.
#[derive(Debug, Serialize, Deserialize)]
pub struct Known {
    pub host: Host,
    /// With those that have ended lately.
    pub sessions: Vec<Listed>,
    pub inbox: Vec<Waiting>,
}

/// For a client that follows the fleet. The first has all that is known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct News {
    pub host: Host,
    /// `update` replaces all that was said of this host before.
    pub is_whole: bool,
    /// It has no screens, notices or hosts.
    pub update: Update,
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        (!matches!(self, Ask::List { .. })).then_some(Privilege::Hosts)
    }
}

impl Connection {
    /// As [`Connection::request`], to a host's deckd if there is one. An error may come after that has acted.
    pub fn request_at(paths: &Paths, host: Option<&str>, request: &Request) -> Result<Connection, Error> {
        let Some(host) = host else { return Connection::request(paths, request) };
        Connection::over(open(paths, host, Service::Deckd)?, request).map_err(|_| {
            Error::Unreachable(format!(
                "{host}'s deckd did not answer; it may be stopped, or the link broken (see `fm host ls`)"
            ))
        })
    }
}

/// A tunnel, through this machine's deckd. It ends when the link does.
pub fn open(paths: &Paths, host: &str, service: Service) -> Result<UnixStream, Error> {
    let ssh_agent = std::env::var_os("SSH_AUTH_SOCK").map(Into::into);
    let opening = client::opening(&Request::Hosts(Ask::Open { host: host.to_owned(), service, ssh_agent }));
    client::persist(paths, || {
        let mut stream = client::connect(paths)?;
        let failed = |error| Error::Io(paths.clone(), error);
        crate::socket::set_read_timeout(&stream, Some(client::PATIENCE)).map_err(failed)?;
        stream.write_all(&opening).map_err(failed)?;
        if let Some(why) = read_one::<Welcome>(&stream).map_err(failed)?.mismatch() {
            return Err(Error::Mismatch(why));
        }
        match read_one(&stream).map_err(failed)? {
            Response::Done => crate::socket::set_read_timeout(&stream, None).map(|()| stream).map_err(failed),
            Response::Unreachable(why) => Err(Error::Unreachable(why)),
            Response::Refused(why) => Err(Error::Refused(why)),
            _ => Err(failed(io::ErrorKind::InvalidData.into())),
        }
    })
}

/// Reads no byte past it, as those are the far end's.
fn read_one<T: DeserializeOwned>(stream: &UnixStream) -> io::Result<T> {
    frame::json(&frame::read_exact(&[], stream)?)
}
