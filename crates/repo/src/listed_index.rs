//! A split or a sparse index, which libgit2 cannot read, as git lists it.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use git2::{
    Index, IndexEntry, IndexEntryExtendedFlag, IndexEntryFlag, IndexTime, ObjectFormat, Oid, Repository,
};

use crate::Error;
use crate::worktree::{Workshop, programs};

/// It has no sizes or times, so a comparison reads every file. The listing runs no hook or filter.
pub fn listed_index(git: &Repository, top: &Path) -> Result<Index, Error> {
    let (env, interrupt) = (std::env::vars_os().collect(), &AtomicBool::new(false));
    let reader = Workshop { home: top, env, setup: "", teardown: "", mark: None, interrupt, report: &|_| {} };
    // A fetch of missing trees would run what the repository's settings name, which an agent may have written.
    let mut list = reader.git(top);
    list.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")])
        .args(["-c", "core.hooksPath=/dev/null"]);
    let listing = programs::run_alone(list.args(["ls-files", "-z", "--stage", "-v"]))?;
    let mut index = Index::new_ext(git.object_format())?;
    for line in listing.split(|byte| *byte == 0).filter(|it| !it.is_empty()) {
        let unreadable = || git2::Error::from_str("git lists its index in an unknown form");
        index.add(&entry(line, git.object_format()).ok_or_else(unreadable)?)?;
    }
    Ok(index)
}

/// From `TAG MODE ID STAGE\tPATH`.
fn entry(line: &[u8], format: ObjectFormat) -> Option<IndexEntry> {
    let (head, path) = line.split_at(line.iter().position(|it| *it == b'\t')?);
    let [tag, mode, id, stage] = Vec::from_iter(str::from_utf8(head).ok()?.split(' '))[..] else {
        return None;
    };
    let is_assumed = tag.starts_with(char::is_lowercase);
    let is_skipped = tag.eq_ignore_ascii_case("S");
    Some(IndexEntry {
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        mode: u32::from_str_radix(mode, 8).ok()?,
        uid: 0,
        gid: 0,
        file_size: 0,
        id: Oid::from_str_ext(id, format).ok()?,
        flags: stage.parse::<u16>().ok()? << 12 | if is_assumed { IndexEntryFlag::VALID.bits() } else { 0 },
        flags_extended: if is_skipped { IndexEntryExtendedFlag::SKIP_WORKTREE.bits() } else { 0 },
        path: path[1..].to_vec(),
    })
}
