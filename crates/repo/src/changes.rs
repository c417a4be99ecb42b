//! What differs between a baseline and the working tree.

use std::path::Path;

use fleet::vault::listing::covers;
use git2::{DiffOptions, Patch};

use crate::baseline::{Baseline, Budget, Kept};
use crate::checkout::{Checkout, Content, Entry, LARGEST_FILE};
use crate::{Error, sinks, trees};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// None when HEAD is detached.
    pub branch: Option<String>,
    /// In order of path.
    pub files: Vec<FileChange>,
}

/// A file that is binary or was not read counts no lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// From the checkout's root.
    pub path: String,
    pub added: usize,
    pub removed: usize,
}

/// The files around `dir` that differ from `baseline`, which [`crate::snapshot`] made in `objects`.
pub fn changes(dir: &Path, objects: &Path, baseline: &str) -> Result<Changes, Error> {
    let checkout = Checkout::open(dir)?;
    let mut files = Vec::new();
    compare(&checkout, objects, baseline, |path, old, new| {
        let (_, added, removed) = match patch(old, new)? {
            Some(patch) => patch.line_stats()?,
            None => (0, 0, 0),
        };
        files.push(FileChange { path: path.to_string_lossy().into_owned(), added, removed });
        Ok(())
    })?;
    Ok(Changes { branch: crate::branch(&checkout.top), files })
}

/// The same changes as a unified diff. It holds the files' own bytes, so it is not safe to print.
pub fn diff(dir: &Path, objects: &Path, baseline: &str) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    compare(&Checkout::open(dir)?, objects, baseline, |path, old, new| {
        write_file(&mut text, path, old, new)
    })?;
    Ok(text)
}

/// Calls `each` with every path that differs, what was there and what is.
fn compare(
    checkout: &Checkout,
    objects: &Path,
    baseline: &str,
    mut each: impl FnMut(&Path, Option<&Entry>, Option<&Entry>) -> Result<(), Error>,
) -> Result<(), Error> {
    let baseline = Baseline::load(checkout, objects, baseline).ok_or(Error::BaselineGone)?;
    let head = checkout.head()?;
    let mut on_disk = checkout.suspects(head.as_ref())?;
    on_disk.extend(baseline.uncommitted.keys().cloned());
    let mut paths = trees::differences(&checkout.git, baseline.tree.as_ref(), head.as_ref())?;
    paths.extend(on_disk.iter().cloned());
    let (mut budget, sinks) = (Budget::new(), sinks::beside(objects));
    for path in paths {
        let kept = baseline.uncommitted.get(&path);
        // Like is compared with like: a copy with the file's bytes, a stamp with its stamp.
        let limit = match kept {
            _ if covers(&sinks, &checkout.top.join(&path)) => 0,
            Some(Kept::Copy(..)) => LARGEST_FILE,
            Some(Kept::Stamp(..)) => 0,
            _ => budget.limit(),
        };
        let old = match kept {
            Some(kept) => kept.entry()?,
            None => checkout.in_tree(baseline.tree.as_ref(), &path, limit),
        };
        let new = match on_disk.contains(&path) {
            true => checkout.on_disk(&path, limit),
            false => checkout.in_tree(head.as_ref(), &path, limit),
        };
        if old != new {
            budget.spend(new.as_ref().or(old.as_ref()));
            each(&path, old.as_ref(), new.as_ref())?;
        }
    }
    Ok(())
}

/// None if either side was not read.
fn patch<'a>(old: Option<&'a Entry>, new: Option<&'a Entry>) -> Result<Option<Patch<'a>>, Error> {
    let bytes = |entry: Option<&'a Entry>| match entry.map(|entry| &entry.content) {
        Some(Content::Bytes(bytes)) => Some(bytes.as_slice()),
        Some(Content::Stamp(_)) => None,
        None => Some([].as_slice()),
    };
    let (Some(old), Some(new)) = (bytes(old), bytes(new)) else { return Ok(None) };
    Ok(Some(Patch::from_buffers(old, None, new, None, Some(DiffOptions::new().indent_heuristic(true)))?))
}

pub(crate) fn write_file(
    text: &mut Vec<u8>,
    path: &Path,
    old: Option<&Entry>,
    new: Option<&Entry>,
) -> Result<(), Error> {
    let (a, b) = (quoted("a/", path), quoted("b/", path));
    let modes = match (old.map(|old| old.mode), new.map(|new| new.mode)) {
        (None, Some(new)) => format!("new file mode {new:o}\n"),
        (Some(old), None) => format!("deleted file mode {old:o}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old:o}\nnew mode {new:o}\n"),
        _ => String::new(),
    };
    text.extend(format!("diff --git {a} {b}\n{modes}").bytes());
    let (a, b) = (old.map_or("/dev/null", |_| &a), new.map_or("/dev/null", |_| &b));
    let Some(mut patch) = patch(old, new)? else {
        text.extend(
            format!("Files {a} and {b} differ (too large, too many, unreadable or secret)\n").bytes(),
        );
        return Ok(());
    };
    let mut named = false;
    Ok(patch.print(&mut |_, _, line| {
        match line.origin() {
            'F' => {}
            'B' => text.extend(format!("Binary files {a} and {b} differ\n").bytes()),
            origin => {
                if origin == 'H' && !std::mem::replace(&mut named, true) {
                    text.extend(format!("--- {a}\n+++ {b}\n").bytes());
                }
                if matches!(origin, ' ' | '+' | '-') {
                    text.push(origin as u8);
                }
                text.extend(line.content());
            }
        }
        true
    })?)
}

/// A name as git writes it: in quotes and with escapes if it could be taken for something else.
fn quoted(prefix: &str, path: &Path) -> String {
    let plain = |name: &&str| !name.contains(|c: char| c.is_control() || c == '"' || c == '\\');
    if let Some(name) = path.to_str().filter(plain) {
        return format!("{prefix}{name}");
    }
    let escape = |byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(byte) => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{prefix}{}\"", path.as_os_str().as_encoded_bytes().iter().map(escape).collect::<String>())
}
