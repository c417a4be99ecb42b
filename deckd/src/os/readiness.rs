//! Waiting for a descriptor in the server's runtime.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

/// A type that keeps one descriptor open for as long as it lives.
pub trait OwnsFd: AsRawFd {}
impl OwnsFd for OwnedFd {}
impl OwnsFd for Arc<OwnedFd> {}
impl OwnsFd for UnixListener {}
impl OwnsFd for UnixStream {}

pub fn watch<T: OwnsFd>(fd: T, interest: Interest) -> io::Result<AsyncFd<T>> {
    // SAFETY: an `OwnsFd` keeps its descriptor open and the same, and nothing here replaces the one
    // inside an `AsyncFd`.
    Ok(unsafe { AsyncFd::register_with_interest(fd, interest) }?)
}
