//! How much harm a tool call could do, and why.
//!
//! The only way to Safe is a small grammar (`grammar`): a listed command with listed options, literal words and
//! ordinary files of the repository. Everything else that is found in a command can only raise its tier. What is
//! known of programs and files is in `data/`, in the shape of the person's own `tiers.json`.

mod entry;
mod file;
mod globs;
mod grammar;
mod judge;
pub mod lint;
mod pattern;
mod sed;
mod set;
mod shell;
mod site;
mod sql;
#[cfg(test)]
mod tests;
mod verdict;

pub use entry::Entry;
#[cfg(feature = "schema")]
pub use file::schema;
pub use file::{SCHEMA, SCHEMA_NAME, STUB};
pub use judge::{classify, team};
pub use set::{Listed, Set};
pub use shell::commands;
pub use site::{Files, Site};
