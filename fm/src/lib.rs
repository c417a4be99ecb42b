//! The `fm` program: commands, the board, and attaching a terminal to a session. It reaches deckd only through
//! the `protocol` crate, and links deckd's library just to start it.

mod attach;
mod busy;
mod cli;
mod conversations;
mod daemon;
mod doctor;
mod failure;
mod gated;
mod hook;
mod json;
mod launch;
mod mcp;
mod project;
mod recall;
mod setup;
mod table;
mod team;
mod told;
mod train;
mod tui;
mod worktree;

pub use cli::{command, main};
