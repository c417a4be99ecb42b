//! Pull requests on GitHub, through the person's own `gh` and `git`. fm never sees a token.
//!
//! [`Site`] is the edge: its calls block, have time limits, and are harmless to repeat. The rest is pure.

mod address;
mod api;
mod deliver;
mod error;
mod programs;
pub mod records;
mod remotes;
mod reply;
#[cfg(test)]
mod tests;
pub mod verdict;
pub mod watch;

use std::path::Path;

use repo::worktree::Workshop;

pub use self::address::{Address, Subject};
pub use self::deliver::{Parcel, Sent};
pub use self::error::Error;
pub use self::remotes::Remote;

/// A repository, and how programs are run in it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub workshop: &'a Workshop<'a>,
    pub repo: &'a Path,
}
