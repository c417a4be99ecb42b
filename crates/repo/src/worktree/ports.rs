//! Each worktree's port. A file `.ports/PORT` holds the worktree's path, and counts for as long as that
//! folder exists, also after its session is forgotten. The file's time is when setup ended.

use std::ffi::OsString;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener};
use std::ops::Range;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Worktree, lock};
use crate::error::{Error, at};

/// Above development servers' defaults, and below the ports that the system gives to connections.
const PORTS: Range<u16> = 20_000..30_000;

const FOLDER: &str = ".ports";

fn record(home: &Path, port: u16) -> PathBuf {
    home.join(FOLDER).join(port.to_string())
}

pub fn holder(home: &Path, port: u16) -> Option<PathBuf> {
    fs::read(record(home, port)).ok().map(|path| OsString::from_vec(path).into())
}

fn write(home: &Path, port: u16, path: &Path) -> Result<(), Error> {
    let record = record(home, port);
    fs::write(&record, path.as_os_str().as_bytes()).map_err(at(&record))
}

/// Gives the folder at `path` a port that no other worktree has and nothing listens on, or the one
/// that it `had`, if that is still its own.
pub fn claim(home: &Path, path: &Path, had: Option<u16>) -> Result<u16, Error> {
    let folder = home.join(FOLDER);
    fs::create_dir_all(&folder).map_err(at(&folder))?;
    let _lock = lock(home)?;
    if let Some(port) = had.filter(|port| holder(home, *port).is_some_and(|it| it == path)) {
        return Ok(port);
    }
    // From a random place, as another user's fm chooses from the same ports.
    let start = RandomState::new().hash_one(path) as usize % PORTS.len();
    let is_free = |port: &u16| !holder(home, *port).is_some_and(|it| it.exists()) && !is_in_use(*port);
    let port = PORTS.cycle().skip(start).take(PORTS.len()).find(is_free).ok_or(Error::NoPort)?;
    write(home, port, path).map(|()| port)
}

fn is_in_use(port: u16) -> bool {
    [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()]
        .into_iter()
        .any(|host| TcpListener::bind((host, port)).is_err_and(|error| error.kind() == ErrorKind::AddrInUse))
}

pub fn mark_ready(home: &Path, worktree: &Worktree) -> Result<(), Error> {
    let _lock = lock(home)?;
    write(home, worktree.port, &worktree.path)
}

pub fn ready_at(home: &Path, worktree: &Worktree) -> Option<SystemTime> {
    record(home, worktree.port).metadata().ok()?.modified().ok()
}

pub fn release(home: &Path, worktree: &Worktree) -> Result<(), Error> {
    if holder(home, worktree.port).as_ref() != Some(&worktree.path) {
        return Ok(());
    }
    let record = record(home, worktree.port);
    fs::remove_file(&record).map_err(at(&record))
}
