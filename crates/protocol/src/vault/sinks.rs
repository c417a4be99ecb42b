//! Reading and writing sinks. No link is followed, at any part of a path.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fleet::vault::{Sink, Value, dotenv, listing};
use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, fsync, mkdirat, openat, renameat, statat, unlinkat};
use rustix::io::Errno;

use crate::files;

const MAX_FILE_BYTES: u64 = 4 << 20;
/// Opens a folder only to reach what is in it, where that takes less than the right to list it.
#[cfg(target_os = "linux")]
const TO_PASS: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const TO_PASS: OFlags = OFlags::RDONLY;

/// Where the secrets of orders are. Links on the way to `state` are the person's own.
pub fn folder(state: &Path) -> PathBuf {
    state.canonicalize().unwrap_or(state.to_owned()).join("secrets")
}

pub fn file(state: &Path, sink: &Sink) -> PathBuf {
    match sink {
        Sink::Env { path, .. } | Sink::File(path) => path.clone(),
        Sink::Order { order, name } => folder(state).join(format!("{order}.{name}")),
    }
}

/// The sinks with a path that may have a value.
pub fn listed(state: &Path) -> Vec<Sink> {
    listing::parse(&files::read(&state.join(listing::FILE), 64).ok().flatten().unwrap_or_default())
}

/// Changes what is [`listed`]. Only deckd does.
pub fn relist(state: &Path, change: impl FnOnce(&mut Vec<Sink>)) -> io::Result<()> {
    let old = listed(state);
    let mut new = old.clone();
    change(&mut new);
    new.retain(|it| it.path().is_some());
    new.sort_by(|a, b| (a.path(), a.variable()).cmp(&(b.path(), b.variable())));
    new.dedup();
    if new == old { Ok(()) } else { files::replace(&state.join(listing::FILE), &serde_json::to_vec(&new)?) }
}

/// In doubt it is not, and nor is a file that git has already.
pub fn is_ignored(path: &Path, env: &[(OsString, OsString)]) -> bool {
    let mut git = Command::new("git");
    git.envs(env.iter().cloned()).stdin(Stdio::null());
    git.current_dir(path.ancestors().skip(1).find(|it| it.is_dir()).unwrap_or(path));
    git.args(["-c", "core.fsmonitor=false", "check-ignore", "--quiet", "--"]).arg(path);
    git.output().is_ok_and(|it| it.status.success())
}

/// Removes what a crash in the middle of a write has left beside it.
pub fn drop_draft(state: &Path, sink: &Sink) -> io::Result<()> {
    Place::open(&file(state, sink), false)?.remove(listing::DRAFT.as_ref())
}

/// `None` if it has no value.
pub fn read(state: &Path, sink: &Sink) -> io::Result<Option<Value>> {
    let text = match Place::open(&file(state, sink), false).and_then(|place| place.text()) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        text => text?,
    };
    let value = match sink {
        Sink::Env { name, .. } => dotenv::get(&text, name).map(Value::exactly),
        _ => Some(Value::from_lines(&text)),
    };
    Ok(value.filter(|it| !it.expose().is_empty()))
}

/// Whole or not at all, and for this user alone.
pub fn write(state: &Path, sink: &Sink, value: &Value) -> io::Result<()> {
    let (place, value) = (Place::open(&file(state, sink), true)?, value.expose());
    let old = match place.text() {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        old => old?,
    };
    let Sink::Env { name, .. } = sink else {
        // ssh takes no key whose last line is not ended.
        return place.replace(&format!("{value}{}", if value.contains('\n') { "\n" } else { "" }));
    };
    let new = dotenv::set(&old, name, Some(value));
    if dotenv::get(&new, name).as_deref() != Some(value) {
        return Err(io::Error::other("another of its lines has a quote that is never closed"));
    }
    place.replace(&new)
}

pub fn remove(state: &Path, sink: &Sink) -> io::Result<()> {
    let place = Place::open(&file(state, sink), false)?;
    match sink {
        Sink::Env { name, .. } => place.replace(&dotenv::set(&place.text()?, name, None)),
        _ => place.remove(&place.name),
    }
}

/// A name in a folder that is held open, so that nothing can be put in the folder's place meanwhile.
struct Place {
    folder: OwnedFd,
    name: OsString,
}

fn explain(error: Errno) -> io::Error {
    match error {
        Errno::LOOP | Errno::NOTDIR => {
            io::Error::other("its path has a symbolic link, or a file where a folder should be")
        }
        error => error.into(),
    }
}

impl Place {
    fn open(path: &Path, makes_folders: bool) -> io::Result<Place> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidInput)?;
        let flags = TO_PASS | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut folder = openat(CWD, "/", flags, Mode::empty())?;
        for part in parent {
            let open = || openat(&folder, part, flags, Mode::empty());
            let next = match open() {
                Err(Errno::NOENT) if makes_folders => {
                    mkdirat(&folder, part, Mode::RWXU).and_then(|()| open())
                }
                next => next,
            };
            folder = next.map_err(explain)?;
        }
        Ok(Place { folder, name: name.to_owned() })
    }

    fn remove(&self, name: &OsStr) -> io::Result<()> {
        Ok(unlinkat(&self.folder, name, AtFlags::empty())?)
    }

    fn text(&self) -> io::Result<String> {
        let found = statat(&self.folder, &self.name, AtFlags::SYMLINK_NOFOLLOW)?;
        let kind = FileType::from_raw_mode(found.st_mode);
        if kind == FileType::Symlink {
            return Err(io::Error::other("it is a symbolic link"));
        } else if kind != FileType::RegularFile || found.st_size as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other("it is not a regular file of up to 4 MB"));
        }
        let (flags, mut bytes) = (OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC, Vec::new());
        let file = File::from(openat(&self.folder, &self.name, flags, Mode::empty()).map_err(explain)?);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        fleet::text::decode(&bytes).map_err(|_| io::Error::other("it is not text in UTF-8"))
    }

    fn replace(&self, text: &str) -> io::Result<()> {
        let (folder, draft) = (&self.folder, OsStr::new(listing::DRAFT));
        let _ = self.remove(draft);
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut new = File::from(openat(folder, draft, flags, Mode::RUSR | Mode::WUSR)?);
        let written = new.write_all(text.as_bytes()).and_then(|()| new.sync_all());
        written
            .and_then(|()| Ok(renameat(folder, draft, folder, &self.name)?))
            .inspect_err(|_| drop(self.remove(draft)))?;
        Ok(fsync(openat(folder, ".", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?)?)
    }
}
