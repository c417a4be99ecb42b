//! The fleet's ids, records and rules. Nothing here does I/O or reads a clock.

pub mod names;
pub mod session;
pub mod settings;
pub mod sizing;
pub mod text;

pub use session::{Kind, Session, SessionId, State};
pub use settings::Settings;
