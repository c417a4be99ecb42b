//! The fleet's ids, records and rules. Nothing here does I/O or reads a clock.

pub mod actions;
pub mod activity;
pub mod agent;
pub mod audit;
pub mod caller;
pub mod card;
pub mod decisions;
pub mod event;
mod launch;
pub mod memory;
pub mod message;
pub mod names;
pub mod navi;
pub mod notes;
pub mod notices;
mod numbered;
mod os_text;
pub mod request;
pub mod rules;
pub mod search;
pub mod secrets;
pub mod session;
pub mod settings;
pub mod sizing;
pub mod skills;
pub mod team;
pub mod text;
pub mod tier;
pub mod tools;
pub mod train;
pub mod vault;

pub use launch::Launch;
pub use os_text::OsText;
pub use session::{Ending, Kind, Recipe, Session, SessionId, State, Worktree};
pub use settings::Settings;
