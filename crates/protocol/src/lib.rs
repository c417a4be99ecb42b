//! What `fm` and deckd share: where things are, the settings file, and the messages on the socket.

pub mod client;
pub mod frame;
pub mod handshake;
mod messages;
mod os_text;
pub mod paths;
pub mod settings_file;

pub use messages::*;
pub use os_text::OsText;
pub use paths::Paths;
