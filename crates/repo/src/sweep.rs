//! Ruling out, on all cores, the files that are as the index has them. libgit2 judges the rest: left to itself, it
//! walks the whole checkout on one thread.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use git2::{IndexEntry, IndexEntryExtendedFlag, IndexTime};

use crate::checkout::{FILE, LINK, PROGRAM};
use crate::crew;

const FILES_A_THREAD: usize = 2_000;
const MAX_THREADS: usize = 8;
/// With more to judge than this, a walk is as quick.
const MAX_DOUBTS: usize = 20_000;

/// The names that the index has in a folder. A folder among them has no entry.
type Children<'a> = Vec<(&'a [u8], Option<&'a IndexEntry>)>;

pub(crate) struct Sweep<'a> {
    pub top: &'a Path,
    /// When the index was written, or earlier. A file that is no older may have been edited within the same tick.
    pub written: (i64, i64),
    pub trusts_mode: bool,
    /// `core.precomposeUnicode`: git may spell a name otherwise than the disk.
    pub respells: bool,
}

impl Sweep<'_> {
    /// The files that may differ from `entries`, and the files and folders that those lack. None if the checkout
    /// is unusual, and all of it has to be judged.
    pub fn doubts(&self, entries: &[IndexEntry]) -> Option<Vec<Vec<u8>>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.min(MAX_THREADS).min(entries.len() / FILES_A_THREAD);
        let found = crew::share(&folders(entries), threads, |(folder, children)| self.look(folder, children));
        let doubts = Vec::from_iter(found.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten());
        (doubts.len() <= MAX_DOUBTS && doubts.iter().all(|path| self.is_literal(path))).then_some(doubts)
    }

    fn look(&self, folder: &[u8], children: &Children) -> Option<Vec<Vec<u8>>> {
        let path = |name: &[u8]| if folder.is_empty() { name.to_vec() } else { [folder, name].join(&b'/') };
        let listing = match fs::read_dir(self.top.join(OsStr::from_bytes(folder))) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            listing => Some(listing.ok()?),
        };
        let (mut doubts, mut is_there) = (Vec::new(), vec![false; children.len()]);
        for found in listing.into_iter().flatten() {
            let found = found.ok()?;
            let name = found.file_name();
            let Ok(at) = children.binary_search_by_key(&name.as_bytes(), |child| child.0) else {
                match name == ".git" {
                    true => folder.is_empty().then_some(())?,
                    false => doubts.push(path(name.as_bytes())),
                }
                continue;
            };
            is_there[at] = true;
            match children[at].1 {
                Some(entry) if found.metadata().is_ok_and(|file| self.is_unchanged(entry, &file)) => {}
                Some(entry) => doubts.push(entry.path.clone()),
                // A link in a folder's place would be followed.
                None => found.file_type().ok()?.is_dir().then_some(())?,
            }
        }
        let missing =
            children.iter().zip(is_there).filter_map(|(child, is_there)| child.1.filter(|_| !is_there));
        doubts.extend(missing.filter(|entry| !is_skipped(entry)).map(|entry| entry.path.clone()));
        Some(doubts)
    }

    /// The index has the low 32 bits of each number.
    fn is_unchanged(&self, entry: &IndexEntry, file: &Metadata) -> bool {
        let is_at =
            |time: IndexTime, at: (i64, i64)| (time.seconds().into(), time.nanoseconds().into()) == at;
        let has_mode = match entry.mode {
            FILE | PROGRAM => {
                file.is_file() && (!self.trusts_mode || (entry.mode ^ file.mode()) & 0o100 == 0)
            }
            mode => mode == LINK && file.is_symlink(),
        };
        let modified = (file.mtime(), file.mtime_nsec());
        has_mode
            && modified < self.written
            && is_at(entry.mtime, modified)
            && is_at(entry.ctime, (file.ctime(), file.ctime_nsec()))
            && [entry.file_size, entry.ino, entry.uid, entry.gid]
                == [file.size() as u32, file.ino() as u32, file.uid(), file.gid()]
    }

    /// Whether libgit2 takes it for just this path, and not for a pattern or another spelling.
    fn is_literal(&self, path: &[u8]) -> bool {
        let is_odd =
            |byte: &u8| *byte == b'\\' || byte.is_ascii_control() || self.respells && !byte.is_ascii();
        let is_wild =
            path.iter().any(|byte| b"*?[".contains(byte)) && self.top.join(OsStr::from_bytes(path)).is_dir();
        !is_wild && !matches!(path, [b'!' | b'#' | b' ', ..] | [.., b' ']) && !path.iter().any(is_odd)
    }
}

/// Whether git was told to leave it out of the checkout.
pub(crate) fn is_skipped(entry: &IndexEntry) -> bool {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
}

/// The root and each folder with an entry under it, with its children in order.
fn folders(entries: &[IndexEntry]) -> Vec<(&[u8], Children<'_>)> {
    let mut folders = HashMap::from([([].as_slice(), Children::new())]);
    for entry in entries {
        let (mut path, mut entry) = (entry.path.as_slice(), Some(entry));
        loop {
            let slash = path.iter().rposition(|byte| *byte == b'/');
            let (folder, name) = slash.map_or((&path[..0], path), |at| (&path[..at], &path[at + 1..]));
            let children = folders.entry(folder).or_default();
            children.push((name, entry.take()));
            if folder.is_empty() || children.len() > 1 {
                break;
            }
            path = folder;
        }
    }
    folders.values_mut().for_each(|children| children.sort_by_key(|child| child.0));
    folders.into_iter().collect()
}
