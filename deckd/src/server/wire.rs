//! A client's socket.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use protocol::frame::{self, Frames};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::os::{Peer, watch};

pub struct Wire {
    stream: AsyncFd<UnixStream>,
    accepted_at: jiff::Timestamp,
}

impl Wire {
    pub fn new(stream: UnixStream) -> io::Result<Wire> {
        stream.set_nonblocking(true)?;
        Ok(Wire { stream: watch(stream, Interest::READABLE)?, accepted_at: jiff::Timestamp::now() })
    }

    pub fn peer(&self) -> anyhow::Result<Peer> {
        Peer::of(self.as_fd(), self.accepted_at)
    }

    /// Ends the connection, whoever else still holds it.
    pub fn hang_up(&self) {
        let _ = self.stream.get_ref().shutdown(std::net::Shutdown::Both);
    }

    /// Returns once `frames` has a frame to take. Safe to cancel.
    pub async fn wait_for_frame(&self, frames: &mut Frames) -> io::Result<()> {
        while !frames.is_ready()? {
            self.stream.async_io(Interest::READABLE, |stream| frames.fill(stream)).await?;
        }
        Ok(())
    }

    pub async fn receive<T: DeserializeOwned>(&self, frames: &mut Frames) -> io::Result<T> {
        self.wait_for_frame(frames).await?;
        frame::json(frames.take()?.unwrap_or_default().1)
    }

    pub async fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut bytes = Vec::new();
        frame::put_json(&mut bytes, message);
        self.send_bytes(&bytes).await
    }

    pub async fn send_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        let mut sent = 0;
        loop {
            sent += write_some(self, &bytes[sent..])?;
            if sent == bytes.len() {
                return Ok(());
            }
            writable(self).await;
        }
    }
}

impl AsFd for Wire {
    fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        self.stream.as_fd()
    }
}

/// Writes as much as there is room for, which may be nothing.
pub fn write_some(fd: impl AsFd, bytes: &[u8]) -> io::Result<usize> {
    match rustix::io::retry_on_intr(|| rustix::io::write(&fd, bytes)) {
        Err(rustix::io::Errno::AGAIN) => Ok(0),
        written => Ok(written?),
    }
}

/// Waits for room. Descriptors are watched for room only while they have none, as otherwise every read
/// at the other end would wake the server.
pub async fn writable(fd: impl AsFd) {
    match fd.as_fd().try_clone_to_owned().and_then(|copy| watch(copy, Interest::WRITABLE)) {
        Ok(copy) => drop(copy.writable().await),
        Err(_) => tokio::time::sleep(Duration::from_millis(20)).await,
    }
}
