//! The `fm` program: commands, the board, and attaching a terminal to a session. It reaches deckd only through
//! the `protocol` crate, and links deckd's library just to start it.

mod attach;
mod busy;
mod cli;
mod completion;
mod conversations;
mod daemon;
mod doctor;
mod editor;
mod failure;
mod gated;
mod guests;
mod guide;
mod hook;
mod json;
mod launch;
mod mcp;
mod outdated;
mod progress;
mod project;
mod recall;
mod remote;
mod setup;
mod table;
mod team;
mod told;
mod train;
mod tui;
mod worktree;

pub use cli::{command, main};
pub use completion::script as completion_script;
pub use setup::alias::Shell;
pub use setup::service::packaged_unit;
