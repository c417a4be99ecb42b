//! The fleet's ids, records and rules. Nothing here does I/O or reads a clock.

mod launch;
pub mod names;
mod os_text;
pub mod session;
pub mod settings;
pub mod sizing;
pub mod text;

pub use launch::Launch;
pub use os_text::OsText;
pub use session::{Kind, Session, SessionId, State};
pub use settings::Settings;
