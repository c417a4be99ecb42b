//! What tests and benchmarks need in order to use fm from outside, as a person would.
//!
//! A [`World`] is a throwaway home with its own deckd. A [`Terminal`] runs a command of that world in a PTY
//! and shows what a person would see. A [`Model`] plays the Messages API for the real Claude Code.
//! An [`Sshd`] makes one world a machine that another can log in to.
//!
//! Nothing here depends on the product's crates, so a mistake there cannot hide itself. Helpers panic rather
//! than return errors: the message is the test's failure.

pub mod claude_code;
mod desktop;
mod github;
pub mod model;
mod modes;
mod nearby;
mod npm;
mod output;
pub mod process;
pub mod pty;
mod require;
mod screen;
mod search_path;
mod seat;
mod sshd;
pub mod stored;
mod terminal;
mod wait;
mod world;

pub use desktop::{Desktop, Popup};
pub use github::{Fault, GitHub};
pub use model::{Model, scripted};
pub use modes::Modes;
pub use npm::{mcp_conformance, mcp_inspector};
pub use output::Output;
pub use pty::Size;
pub use require::{require, skip};
pub use rustix::process::Signal;
pub use screen::{Appearance, Cell, Screen};
pub use serde_json::{Value, json};
pub use sshd::Sshd;
pub use terminal::{Replies, Terminal};
pub use vt100::Color;
pub use wait::{PATIENCE, wait_for, wait_until};
pub use world::{Session, Status, World};
