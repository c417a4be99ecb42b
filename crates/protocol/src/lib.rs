//! What `fm` and deckd share: where things are, the settings file, and the messages on the socket.

pub mod client;
pub mod files;
pub mod frame;
pub mod handshake;
mod messages;
pub mod paths;
pub mod settings_file;

pub use fleet::{Launch, OsText};
pub use messages::*;
pub use paths::Paths;
