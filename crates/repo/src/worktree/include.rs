//! `.worktreeinclude`: the ignored files, such as `.env`, that a new worktree gets a copy of.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use fleet::vault::{Sink, dotenv, listing};

use super::{Progress, Workshop, programs};
use crate::checkout::Checkout;
use crate::error::{Error, at};
use crate::sinks;

const FILE: &str = ".worktreeinclude";
const MAX_BYTES: u64 = 1 << 20;

/// The files that a new worktree gets from the checkout at `top`.
pub fn wanted(workshop: &Workshop, top: &Path) -> Result<Vec<PathBuf>, Error> {
    match patterns(top)? {
        // Opening a checkout reads its whole index.
        None => Ok(Vec::new()),
        patterns => matching(workshop, &Checkout::open(top)?, patterns),
    }
}

/// The files of `checkout` that `patterns` name and git ignores.
pub fn matching(
    workshop: &Workshop,
    checkout: &Checkout,
    patterns: Option<String>,
) -> Result<Vec<PathBuf>, Error> {
    let Some(patterns) = patterns else { return Ok(Vec::new()) };
    // git matches them, so that they mean just what they would in a .gitignore.
    let mut file = tempfile::NamedTempFile::new().map_err(at(&std::env::temp_dir()))?;
    file.write_all(patterns.as_bytes()).map_err(at(file.path()))?;
    let args = ["ls-files", "-z", "--others", "--ignored", "--exclude-from"];
    let named = programs::run(workshop.git(&checkout.top).args(args).arg(file.path()))?;
    // A name that ends in a slash is another repository.
    let files = named.split(|byte| *byte == 0).filter(|name| !name.is_empty() && !name.ends_with(b"/"));
    let paths = files.map(|name| PathBuf::from(OsStr::from_bytes(name)));
    Ok(paths.filter(|path| checkout.git.is_path_ignored(path).unwrap_or(false)).collect())
}

/// The text of the checkout's `.worktreeinclude`, if it has one.
pub fn patterns(top: &Path) -> Result<Option<String>, Error> {
    let Ok(path) = top.join(FILE).canonicalize() else { return Ok(None) };
    if !path.starts_with(top) {
        return Err(Error::Include("it is a link out of the checkout; make it a file"));
    }
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_BYTES) {
        return Err(Error::Include("it must be a file of at most 1 MB"));
    }
    let bytes = fs::read(&path).map_err(at(&path))?;
    match fleet::text::decode(&bytes) {
        Ok(text) if !text.contains('\0') => Ok(Some(text.replace('\r', "\n"))),
        _ => Err(Error::Include("it is not UTF-8; save it as UTF-8")),
    }
}

/// Copies `paths` from one checkout's root to another's, reading and writing nothing outside them.
/// No secret goes along.
pub fn copy(workshop: &Workshop, from: &Path, paths: &[PathBuf], to: &Path) -> Result<(), Error> {
    // Links go last, when it is known whether their targets are there.
    let (links, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| from.join(path).is_symlink());
    for path in files.into_iter().chain(links) {
        workshop.go_on()?;
        let sinks = sinks::listed(workshop.home.parent());
        if let Some(why) = copy_one(from, path, to, &sinks).map_err(at(&from.join(path)))? {
            (workshop.report)(Progress::Skipped(path, why));
        }
    }
    Ok(())
}

/// Returns why not, if it was not copied whole.
fn copy_one(from: &Path, path: &Path, to: &Path, sinks: &[Sink]) -> io::Result<Option<&'static str>> {
    let Ok(real) = from.join(path).canonicalize() else { return Ok(Some("it leads nowhere")) };
    let Ok(target) = real.strip_prefix(from) else { return Ok(Some("it is a link out of the checkout")) };
    let new = to.join(path);
    let is_in_the_way = |it: &Path| to.join(it).symlink_metadata().is_ok_and(|found| !found.is_dir());
    if path.ancestors().any(is_in_the_way) || new.exists() {
        return Ok(Some("the commit has something else there"));
    }
    fs::create_dir_all(new.parent().unwrap_or(to))?;
    if target != path && to.join(target).exists() {
        let up: PathBuf = path.components().skip(1).map(|_| "..").collect();
        symlink(up.join(target), new)?;
    } else if real.is_file() && listing::covers(sinks, &real) {
        return copy_without_secrets(&real, &new, sinks).map(Some);
    } else if real.is_file() {
        fs::copy(real, new)?;
    } else {
        return Ok(Some("it is neither a file nor a link to what the worktree has"));
    }
    Ok(None)
}

/// Returns what was left out.
fn copy_without_secrets(file: &Path, new: &Path, sinks: &[Sink]) -> io::Result<&'static str> {
    let names: Vec<_> =
        sinks.iter().filter(|it| it.path() == Some(file)).filter_map(Sink::variable).collect();
    let Some(text) = fleet::text::decode(&fs::read(file)?).ok().filter(|_| !names.is_empty()) else {
        return Ok("it is a secret that you gave; copy it in `setup` if it is needed");
    };
    let rest = names.iter().fold(text, |text, name| dotenv::set(&text, name, None));
    fs::File::options().write(true).create_new(true).mode(0o600).open(new)?.write_all(rest.as_bytes())?;
    Ok("it has secrets that you gave; the worktree gets only its other lines, unless `setup` copies it")
}
