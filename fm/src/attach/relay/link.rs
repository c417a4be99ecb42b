//! The connection to deckd, and making it again.

use std::io;
use std::os::unix::net::UnixStream;

use anyhow::bail;
use protocol::client::{self, Connection};
use protocol::frame::{self, Frames};
use protocol::handshake::Welcome;
use protocol::{Attach, Request};

use super::{RETURN_PATIENCE, Relay};
use crate::attach::for_host;
use crate::attach::tty::Tty;
use crate::attach::upgrade::{self, Handover};

pub struct Link {
    pub stream: UnixStream,
    pub frames: Frames,
    /// Whether deckd has said welcome. Until then nothing typed is sent, so nothing typed is lost with it.
    pub is_greeted: bool,
}

impl Relay<'_> {
    /// Goes on with a connection that is attached already.
    pub fn adopt(&mut self, Connection { stream, frames, welcome }: Connection) -> io::Result<()> {
        stream.set_nonblocking(true)?;
        match &mut self.far {
            Some(far) => {
                far.watch(&self.daemon.paths, &stream)?;
                far.stamp(&mut self.unsent);
            }
            None => self.server_program = welcome.program_identity,
        }
        self.link = Some(Link { stream, frames, is_greeted: true });
        Ok(())
    }

    pub(super) fn send(&mut self) {
        let Some(link) = self.link.as_ref().filter(|link| link.is_greeted && !self.unsent.is_empty()) else {
            return;
        };
        // If the server is gone, reading finds that out, after it has taken the server's last words.
        self.sent += rustix::io::write(&link.stream, &self.unsent[self.sent..]).unwrap_or(0);
        if self.sent == self.unsent.len() {
            self.unsent.clear();
            self.sent = 0;
        }
    }

    /// Drops the connection. Frames that it had any part of are not sent again: a key must never arrive twice.
    pub(super) fn hang_up(&mut self) {
        self.link = None;
        let whole = frame::boundary_after(&self.unsent, std::mem::take(&mut self.sent));
        self.unsent.drain(..whole);
        if let Some(far) = &mut self.far {
            far.lose(RETURN_PATIENCE);
            self.unsent.clear();
        }
    }

    pub(super) fn enter_tunnel(&mut self) -> anyhow::Result<()> {
        let Some(far) = &mut self.far else { return Ok(()) };
        let Some(stream) = far.tunnel()? else { return Ok(()) };
        far.watch(&self.daemon.paths, &stream)?;
        self.open(stream, for_host(&self.attach))
    }

    pub(super) fn reconnect(&mut self) -> anyhow::Result<()> {
        let stream = match client::connect(&self.daemon.paths) {
            Err(client::Error::NotRunning) => {
                bail!("deckd has ended; `fm logs {}` shows the output", self.id)
            }
            stream => stream?,
        };
        self.open(stream, self.attach.clone())
    }

    fn open(&mut self, stream: UnixStream, attach: Attach) -> anyhow::Result<()> {
        let request = Request::Attach { session: self.id.to_string(), attach };
        // A failure shows as a lost connection.
        let _ = rustix::io::write(&stream, &client::opening(&request));
        stream.set_nonblocking(true)?;
        self.link = Some(Link { stream, frames: Frames::default(), is_greeted: false });
        Ok(())
    }

    pub(super) fn meet(&mut self, welcome: &Welcome, tty: &Tty) -> anyhow::Result<()> {
        // Its program is not ours to run, and the link is live only while our protocols agree.
        if let Some(far) = &self.far {
            far.stamp(&mut self.unsent);
            self.probed_at.is_none().then(|| self.probe(tty)).transpose()?;
            return Ok(());
        }
        if let Some(program) = upgrade::newer_program(self.server_program, welcome) {
            let (name, attach, unsent) = (self.name.clone(), self.attach.clone(), self.unsent.clone());
            upgrade::exec(program, &Handover { id: self.id, name, attach, tty: tty.state(), unsent });
        }
        // A new server knows no colours.
        if std::mem::replace(&mut self.server_program, welcome.program_identity).is_some()
            && self.probed_at.is_none()
        {
            self.probe(tty)?;
        }
        welcome.mismatch().map_or(Ok(()), |why| bail!(why))
    }
}
