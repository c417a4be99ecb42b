//! The review baseline: HEAD's tree, and over it whatever was uncommitted.
//!
//! The private folder holds files named by their git hash. One is the listing, whose name is the
//! baseline. Its records end in NUL: first the tree's id, then `MODE blob ID PATH`,
//! `MODE stamp STAMP PATH` or `0 gone - PATH`.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use fleet::vault::listing::covers;
use git2::{ObjectType, Oid, Tree};

use crate::checkout::{Checkout, Content, Entry, LARGEST_FILE};
use crate::error::{Error, at};
use crate::sinks;

/// How much is read for one baseline or one comparison. Past it, files are known by their stamps.
pub(crate) struct Budget {
    files: usize,
    bytes: u64,
}

impl Budget {
    pub fn new() -> Self {
        Self { files: 5_000, bytes: 64 << 20 }
    }

    /// The size of the largest file that may be read next.
    pub fn limit(&self) -> u64 {
        if self.files == 0 { 0 } else { self.bytes.min(LARGEST_FILE) }
    }

    pub fn spend(&mut self, entry: Option<&Entry>) {
        if let Some(Entry { content: Content::Bytes(bytes), .. }) = entry {
            self.files = self.files.saturating_sub(1);
            self.bytes = self.bytes.saturating_sub(bytes.len() as u64);
        }
    }
}

/// Records the working tree around `dir` as it is now, with untracked files and without ignored
/// ones, and returns the baseline's name. Only what is uncommitted is copied, and only to `objects`.
/// A secret's sink never is.
pub fn snapshot(dir: &Path, objects: &Path) -> Result<String, Error> {
    let checkout = Checkout::open(dir)?;
    let head = checkout.head()?;
    fs::create_dir_all(objects).map_err(at(objects))?;
    let mut listing = head.as_ref().map(|tree| tree.id().to_string()).unwrap_or_default().into_bytes();
    listing.push(0);
    let mut budget = Budget::new();
    for path in checkout.suspects(head.as_ref())? {
        let mut entry = checkout.on_disk(&path, budget.limit());
        if covers(&sinks::beside(objects), &checkout.top.join(&path)) {
            entry = checkout.on_disk(&path, 0);
        }
        budget.spend(entry.as_ref());
        let fields = match entry {
            Some(Entry { mode, content: Content::Bytes(bytes) }) => {
                format!("{mode:o} blob {} ", keep(objects, &bytes)?)
            }
            Some(Entry { mode, content: Content::Stamp(stamp) }) => format!("{mode:o} stamp {stamp} "),
            None => "0 gone - ".to_owned(),
        };
        listing.extend([fields.as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat());
    }
    keep(objects, &listing)
}

fn keep(objects: &Path, bytes: &[u8]) -> Result<String, Error> {
    let name = Oid::hash_object(ObjectType::Blob, bytes)?.to_string();
    let path = objects.join(&name);
    // The length gives away a copy that a power cut left empty.
    if !path.metadata().is_ok_and(|kept| kept.len() == bytes.len() as u64) {
        let mut file = tempfile::NamedTempFile::new_in(objects).map_err(at(objects))?;
        file.write_all(bytes).map_err(at(&path))?;
        file.persist(&path).map_err(|failed| at(&path)(failed.error))?;
    }
    Ok(name)
}

pub(crate) struct Baseline<'a> {
    pub tree: Option<Tree<'a>>,
    pub uncommitted: BTreeMap<PathBuf, Kept>,
}

pub(crate) enum Kept {
    Copy(u32, PathBuf),
    Stamp(u32, String),
    Gone,
}

impl Kept {
    pub fn entry(&self) -> Result<Option<Entry>, Error> {
        let (mode, content) = match self {
            Self::Copy(mode, file) => (mode, Content::Bytes(fs::read(file).or(Err(Error::BaselineGone))?)),
            Self::Stamp(mode, stamp) => (mode, Content::Stamp(stamp.clone())),
            Self::Gone => return Ok(None),
        };
        Ok(Some(Entry { mode: *mode, content }))
    }
}

impl<'a> Baseline<'a> {
    pub fn load(checkout: &'a Checkout, objects: &Path, name: &str) -> Option<Self> {
        let listing = fs::read(objects.join(name)).ok()?;
        let mut records = listing.strip_suffix(b"\0")?.split(|byte| *byte == 0);
        let tree = match str::from_utf8(records.next()?).ok()? {
            "" => None,
            id => Some(checkout.git.revparse_single(id).ok()?.into_tree().ok()?),
        };
        let uncommitted = records.map(|record| parse(record, objects)).collect::<Option<_>>()?;
        Some(Self { tree, uncommitted })
    }
}

fn parse(record: &[u8], objects: &Path) -> Option<(PathBuf, Kept)> {
    let mut fields = record.splitn(4, |byte| *byte == b' ');
    let mut word = || str::from_utf8(fields.next()?).ok();
    let kept = match (u32::from_str_radix(word()?, 8).ok()?, word()?, word()?) {
        (mode, "blob", id) => Kept::Copy(mode, objects.join(id)),
        (mode, "stamp", stamp) => Kept::Stamp(mode, stamp.to_owned()),
        _ => Kept::Gone,
    };
    Some((OsStr::from_bytes(fields.next()?).into(), kept))
}
