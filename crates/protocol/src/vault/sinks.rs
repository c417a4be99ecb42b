//! Reading and writing sinks. No link is followed, at any part of a path.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fleet::vault::{Sink, Value, dotenv, listing};
use rustix::fs::{CWD, Mode, OFlags, mkdirat, openat};
use rustix::io::Errno;

use crate::files;

const MAX_FILE_BYTES: u64 = 4 << 20;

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
    fs::remove_file(Place::open(&file(state, sink), false)?.draft())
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
        _ => fs::remove_file(&place.path),
    }
}

/// A name in a folder that is held open, so that nothing can be put in the folder's place meanwhile.
struct Place {
    folder: File,
    /// By way of `folder`.
    path: PathBuf,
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
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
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
        let path = Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name);
        Ok(Place { folder: folder.into(), path })
    }

    fn draft(&self) -> PathBuf {
        self.path.with_file_name(listing::DRAFT)
    }

    fn text(&self) -> io::Result<String> {
        let found = fs::symlink_metadata(&self.path)?;
        if found.is_symlink() {
            return Err(io::Error::other("it is a symbolic link"));
        } else if !found.is_file() || found.len() > MAX_FILE_BYTES {
            return Err(io::Error::other("it is not a regular file of up to 4 MB"));
        }
        let (flags, mut bytes) = (OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC, Vec::new());
        let file = File::from(openat(CWD, &self.path, flags, Mode::empty()).map_err(explain)?);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
        fleet::text::decode(&bytes).map_err(|_| io::Error::other("it is not text in UTF-8"))
    }

    fn replace(&self, text: &str) -> io::Result<()> {
        let draft = self.draft();
        let _ = fs::remove_file(&draft);
        let mut new = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        let written = new.write_all(text.as_bytes()).and_then(|()| new.sync_all());
        written
            .and_then(|()| fs::rename(&draft, &self.path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))?;
        File::open(format!("/proc/self/fd/{}", self.folder.as_raw_fd()))?.sync_all()
    }
}
