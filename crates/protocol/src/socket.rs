//! What Unix sockets do differently on Linux and macOS.

use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[cfg(target_os = "linux")]
pub(crate) fn peer_user(stream: &UnixStream) -> Option<u32> {
    Some(rustix::net::sockopt::socket_peercred(stream).ok()?.uid.as_raw())
}

#[cfg(target_os = "macos")]
pub(crate) fn peer_user(stream: &UnixStream) -> Option<u32> {
    let (mut user, mut group) = (0, 0);
    // SAFETY: getpeereid writes only to these two.
    (unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) } == 0).then_some(user)
}

/// Calls `use_path` with a short path that leads to `dir`.
pub(crate) fn with_short_path<T>(
    dir: &Path,
    use_path: impl FnOnce(PathBuf) -> io::Result<T>,
) -> io::Result<T> {
    if cfg!(target_os = "linux") {
        let folder = std::fs::File::open(dir)?;
        return use_path(format!("/proc/self/fd/{}", folder.as_raw_fd()).into());
    }
    // TMPDIR may be long itself.
    let private = std::fs::Permissions::from_mode(0o700);
    let scratch = tempfile::Builder::new().prefix("fm-").permissions(private).tempdir_in("/tmp")?;
    let link = scratch.path().join("state");
    symlink(std::path::absolute(dir)?, &link)?;
    use_path(link)
}

/// Use this in place of the stream's own. On macOS that fails once the other end has hung up, although what it
/// sent is still there to read, and no read can wait any more.
pub fn set_read_timeout(stream: &UnixStream, timeout: Option<Duration>) -> io::Result<()> {
    unless_hung_up(stream.set_read_timeout(timeout))
}

pub fn set_write_timeout(stream: &UnixStream, timeout: Option<Duration>) -> io::Result<()> {
    unless_hung_up(stream.set_write_timeout(timeout))
}

fn unless_hung_up(set: io::Result<()>) -> io::Result<()> {
    match set {
        Err(error) if error.raw_os_error() == Some(rustix::io::Errno::INVAL.raw_os_error()) => Ok(()),
        set => set,
    }
}
