//! What fm knows of git repositories. Every call blocks.
//!
//! Reading is done with libgit2 and plain files, so it never runs a repository's hooks, filters or
//! fsmonitor, never takes its locks and never writes inside it. Only [`worktree`] and [`train`] write,
//! with the git program and the person's own set-up wherever a branch or a checkout is touched.

mod baseline;
mod changes;
mod checkout;
pub mod crew;
mod error;
mod listed_index;
mod os;
mod sinks;
pub mod source;
mod sweep;
#[cfg(test)]
mod tests;
pub mod train;
mod trees;
pub mod worktree;

use std::fs;
use std::path::{Path, PathBuf};

pub use baseline::snapshot;
pub use changes::{Changes, FileChange, changes, diff};
pub use error::Error;

/// The root of the checkout that `dir` is in.
pub fn top(dir: &Path) -> Option<PathBuf> {
    let is_top = |dir: &&Path| dir.join(".git").is_file() || dir.join(".git/HEAD").exists();
    dir.canonicalize().ok()?.ancestors().find(is_top).map(Path::to_owned)
}

/// The main checkout of the repository that `dir` is in, or the repository itself if it is bare.
pub fn main_path(dir: &Path) -> Option<PathBuf> {
    let top = top(dir)?;
    match common_dir(&top).filter(|common| common.is_dir()) {
        Some(common) if common.file_name()?.as_encoded_bytes().starts_with(b".") => {
            common.parent().map(Path::to_owned)
        }
        Some(bare) => Some(bare),
        None => Some(top),
    }
}

/// The name of the repository that `dir` is in. A linked worktree has its main checkout's name.
pub fn name(dir: &Path) -> Option<String> {
    name_of(&main_path(dir)?)
}

fn name_of(main: &Path) -> Option<String> {
    let name = main.file_name()?.to_string_lossy();
    Some(name.strip_suffix(".git").unwrap_or(&name).to_owned())
}

/// The branch that the checkout at `top` is on. None when HEAD is detached.
pub fn branch(top: &Path) -> Option<String> {
    let git = git2::Repository::open(top).ok()?;
    let head = git.find_reference("HEAD").ok()?;
    let name = head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?;
    Some(String::from_utf8_lossy(name).into_owned())
}

/// Whether the repository at `repo` has a local branch of this name.
pub fn has_branch(repo: &Path, branch: &str) -> bool {
    git2::Repository::open(repo).is_ok_and(|git| tip(&git, branch).is_some())
}

/// Where a local branch stands.
fn tip(git: &git2::Repository, branch: &str) -> Option<git2::Oid> {
    git.refname_to_id(&format!("refs/heads/{branch}")).ok()
}

/// The git folder that the worktree at `top` shares, if it is a linked one.
fn common_dir(top: &Path) -> Option<PathBuf> {
    let read = |path: PathBuf| path.is_file().then(|| fs::read_to_string(path).ok())?;
    let own = top.join(read(top.join(".git"))?.strip_prefix("gitdir:")?.trim());
    own.join(read(own.join("commondir"))?.trim()).canonicalize().ok()
}
