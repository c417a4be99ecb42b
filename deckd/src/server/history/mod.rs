//! A session's output, from the PTY to the store and back.
//!
//! Output is read into the [`Stage`], written to the session's open block in the journal folder, and
//! moved to the store by the [`Archive`] once that block is closed. At every moment each byte is in a
//! place that outlives the server.

mod archive;
mod block;
#[cfg(test)]
mod fixture;
mod journal;
mod reader;
mod search;
mod stage;
pub mod tables;

pub use archive::{Archive, Job};
pub use block::{BlockId, blocks_in_journal};
pub use journal::Journal;
pub use reader::{NOT_KEPT, Reader, Source};
pub use search::search;
pub use stage::{STAGE_BYTES, Stage};
pub use tables::Stored;
