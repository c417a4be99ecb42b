//! A checkout as it is now: which paths differ from HEAD, and what is at each.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git2::{
    AttrCheckFlags, AttrValue, Diff, DiffOptions, ErrorCode, Index, IndexEntryFlag, Oid, Repository, Tree,
};

use crate::Error;
use crate::listed_index::listed_index;
use crate::sweep::{Sweep, is_skipped};

/// A larger file is never read: its size and time stand for it.
pub(crate) const LARGEST_FILE: u64 = 2 << 20;

pub(crate) const FILE: u32 = 0o100644;
pub(crate) const PROGRAM: u32 = 0o100755;
pub(crate) const LINK: u32 = 0o120000;
const SUBMODULE: u32 = 0o160000;

/// What is at a path. `mode` is git's.
#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    pub mode: u32,
    pub content: Content,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Content {
    Bytes(Vec<u8>),
    /// Unread content, by a word that changes when it does.
    Stamp(String),
}

pub(crate) struct Checkout {
    pub git: Repository,
    pub top: PathBuf,
    index: Index,
    /// The time of the index file, from before it was read. None if there is none that libgit2 reads.
    written: Option<(i64, i64)>,
    /// `core.fileMode`: whether the executable bit on disk means anything.
    trusts_mode: bool,
    autocrlf: bool,
}

impl Checkout {
    pub fn open(dir: &Path) -> Result<Self, Error> {
        let top = crate::top(dir).ok_or_else(|| Error::NoRepository(dir.to_owned()))?;
        let git = Repository::open(&top)?;
        let config = git.config()?;
        let trusts_mode = config.get_bool("core.fileMode").unwrap_or(true);
        let autocrlf =
            config.get_bool("core.autocrlf").unwrap_or_else(|error| error.code() != ErrorCode::NotFound);
        let mut written = git.path().join("index").metadata().ok().map(|it| (it.mtime(), it.mtime_nsec()));
        let index = match git.index() {
            Ok(index) => index,
            Err(_) => {
                let mut index = listed_index(&git, &top)?;
                git.set_index(&mut index)?;
                written = None;
                index
            }
        };
        Ok(Self { git, top, index, written, trusts_mode, autocrlf })
    }

    /// None on a branch without commits.
    pub fn head(&self) -> Result<Option<Tree<'_>>, Error> {
        head_tree(&self.git)
    }

    /// The paths that may differ from `head`: staged, edited, untracked, every submodule, and those
    /// that git was told not to look at.
    pub fn suspects(&self, head: Option<&Tree>) -> Result<BTreeSet<PathBuf>, Error> {
        let mut paths = self.unstaged()?;
        paths.extend(self.staged(head)?);
        Ok(paths)
    }

    fn staged(&self, head: Option<&Tree>) -> Result<BTreeSet<PathBuf>, Error> {
        Ok(paths_of(&self.git.diff_tree_to_index(head, Some(&self.index), None)?).collect())
    }

    /// The paths that may differ from the index.
    fn unstaged(&self) -> Result<BTreeSet<PathBuf>, Error> {
        let entries = Vec::from_iter(self.index.iter());
        let mut paths = match self.sweep().and_then(|sweep| sweep.doubts(&entries)) {
            Some(doubts) if doubts.is_empty() => BTreeSet::new(),
            doubts => self.judge(doubts.unwrap_or_default())?,
        };
        for entry in &entries {
            let path = Path::new(OsStr::from_bytes(&entry.path));
            if is_skipped(entry) {
                // Absent, it is outside a sparse checkout. Present, it may hide an edit from git.
                match self.top.join(path).symlink_metadata() {
                    Ok(_) => paths.insert(path.to_owned()),
                    Err(_) => paths.remove(path),
                };
            } else if entry.mode == SUBMODULE || IndexEntryFlag::from_bits_truncate(entry.flags).is_valid() {
                paths.insert(path.to_owned());
            }
        }
        Ok(paths)
    }

    fn sweep(&self) -> Option<Sweep<'_>> {
        let written = self.written.filter(|_| !self.index.has_conflicts())?;
        let respells = self.git.config().ok()?.get_bool("core.precomposeUnicode").unwrap_or(false);
        Some(Sweep { top: &self.top, written, trusts_mode: self.trusts_mode, respells })
    }

    /// What is edited or untracked at and under these paths, or anywhere if there are none.
    fn judge(&self, paths: Vec<Vec<u8>>) -> Result<BTreeSet<PathBuf>, Error> {
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true).ignore_submodules(true);
        // Or a nested repository with no files checked out would go unseen.
        options.enable_fast_untracked_dirs(true);
        // By default libgit2 locks the index, to refresh the times in it.
        options.update_index(false).disable_pathspec_match(true);
        for path in paths {
            options.pathspec(path)?;
        }
        Ok(paths_of(&self.git.diff_index_to_workdir(Some(&self.index), Some(&mut options))?).collect())
    }

    /// What the working tree has at `path`. A file of more than `limit` bytes is not read.
    pub fn on_disk(&self, path: &Path, limit: u64) -> Option<Entry> {
        let full = self.top.join(path);
        // A folder that became a link no longer holds its files.
        if full.parent()?.canonicalize().ok()? != full.parent()? {
            return None;
        }
        let metadata = full.symlink_metadata().ok()?;
        let tracked = self.index.get_path(path, 0);
        if metadata.is_symlink() {
            let target = fs::read_link(&full).ok()?.into_os_string().into_vec();
            return Some(Entry { mode: LINK, content: Content::Bytes(target) });
        }
        if metadata.is_dir() {
            let text = match tracked.filter(|entry| entry.mode == SUBMODULE) {
                Some(entry) => describe_submodule(&full).unwrap_or_else(|| submodule_line(entry.id)),
                None => full.join(".git").exists().then(|| "Nested repository\n".to_owned())?,
            };
            return Some(Entry { mode: SUBMODULE, content: Content::Bytes(text.into_bytes()) });
        }
        if !metadata.is_file() {
            return None;
        }
        let executable = match self.trusts_mode {
            true => metadata.mode() & 0o100 != 0,
            false => tracked.is_some_and(|entry| entry.mode == PROGRAM),
        };
        let content = match (metadata.len() <= limit).then(|| read(&full)).flatten() {
            Some(bytes) => Content::Bytes(self.with_gits_line_ends(path, bytes)),
            None => Content::Stamp(stamp(&metadata)),
        };
        Some(Entry { mode: if executable { PROGRAM } else { FILE }, content })
    }

    /// As [`stored`], with the line ends that [`Self::on_disk`] gives.
    pub fn in_tree(&self, tree: Option<&Tree>, path: &Path, limit: u64) -> Option<Entry> {
        let Entry { mode, content } = stored(&self.git, tree, path, limit)?;
        let content = match content {
            Content::Bytes(bytes) => Content::Bytes(self.with_gits_line_ends(path, bytes)),
            stamp => stamp,
        };
        Some(Entry { mode, content })
    }

    /// Where git converts line ends, CRLF and LF are the same.
    fn with_gits_line_ends(&self, path: &Path, bytes: Vec<u8>) -> Vec<u8> {
        if !bytes.contains(&b'\r') || bytes.contains(&0) {
            return bytes;
        }
        let attribute = |name| {
            AttrValue::from_string(self.git.get_attr(path, name, AttrCheckFlags::default()).ok().flatten())
        };
        let converts = match attribute("text") {
            AttrValue::False => false,
            AttrValue::Unspecified => self.autocrlf || attribute("eol") != AttrValue::Unspecified,
            _ => true,
        };
        let kept = |at: &usize| !(converts && bytes[*at..].starts_with(b"\r\n"));
        (0..bytes.len()).filter(kept).map(|at| bytes[at]).collect()
    }

    /// The paths at which the index or the working tree differs from HEAD.
    pub fn unsaved(&self) -> Result<BTreeSet<PathBuf>, Error> {
        let head = self.head()?;
        let mut paths = self.staged(head.as_ref())?;
        paths.extend(self.unstaged()?.into_iter().filter(|path| self.differs(head.as_ref(), path)));
        Ok(paths)
    }

    /// The paths at which the working tree differs from HEAD.
    pub fn uncommitted(&self) -> Result<Vec<PathBuf>, Error> {
        let head = self.head()?;
        Ok(self
            .suspects(head.as_ref())?
            .into_iter()
            .filter(|path| self.differs(head.as_ref(), path))
            .collect())
    }

    fn differs(&self, tree: Option<&Tree>, path: &Path) -> bool {
        self.on_disk(path, LARGEST_FILE) != self.in_tree(tree, path, LARGEST_FILE)
    }
}

/// What `tree` has at `path`. A blob of more than `limit` bytes is not read, nor is one that a partial
/// clone lacks.
pub(crate) fn stored(git: &Repository, tree: Option<&Tree>, path: &Path, limit: u64) -> Option<Entry> {
    let entry = tree?.get_path(path).ok()?;
    let (id, mode) = (entry.id(), entry.filemode() as u32);
    let read = || {
        let (size, _) = git.odb().ok()?.read_header(id).ok()?;
        Some((size as u64 <= limit).then(|| git.find_blob(id).ok())??.content().to_vec())
    };
    let content = match mode {
        SUBMODULE => Content::Bytes(submodule_line(id).into_bytes()),
        FILE | PROGRAM | LINK => read().map_or_else(|| Content::Stamp(id.to_string()), Content::Bytes),
        _ => return None,
    };
    Some(Entry { mode, content })
}

fn head_tree(git: &Repository) -> Result<Option<Tree<'_>>, Error> {
    match git.head() {
        Ok(head) => Ok(Some(head.peel_to_tree()?)),
        Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn paths_of(diff: &Diff) -> impl Iterator<Item = PathBuf> {
    // Collecting the components drops the slash after a nested repository's name.
    diff.deltas().filter_map(|delta| Some(delta.new_file().path()?.components().collect()))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn stamp(metadata: &Metadata) -> String {
    format!("{}@{}.{}", metadata.len(), metadata.mtime(), metadata.mtime_nsec())
}

fn submodule_line(commit: Oid) -> String {
    format!("Subproject commit {commit}\n")
}

/// A submodule's commit, and a line for each uncommitted file in it. None if it is not checked out.
fn describe_submodule(dir: &Path) -> Option<String> {
    let inner = Checkout::open(dir).ok().filter(|inner| inner.top == dir)?;
    let mut text = submodule_line(inner.git.head().ok()?.target()?);
    for path in inner.uncommitted().ok()? {
        let stamp = dir.join(&path).symlink_metadata().map_or("deleted".to_owned(), |file| stamp(&file));
        text += &format!("Uncommitted {} ({stamp})\n", path.display());
    }
    Some(text)
}

#[cfg(test)]
impl Checkout {
    /// What is edited or untracked by way of a sweep, if that will do, and by a walk of everything.
    pub fn swept_and_walked(&self) -> (Option<BTreeSet<PathBuf>>, BTreeSet<PathBuf>) {
        let doubts = self.sweep().and_then(|sweep| sweep.doubts(&Vec::from_iter(self.index.iter())));
        let judge = |it: Vec<_>| if it.is_empty() { BTreeSet::new() } else { self.judge(it).unwrap() };
        (doubts.map(judge), self.judge(Vec::new()).unwrap())
    }
}
