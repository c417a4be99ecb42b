//! What `fm` and deckd share: where things are, the settings file, and the messages on the socket.

pub mod automation;
pub mod budget;
pub mod call;
pub mod client;
pub mod files;
pub mod frame;
pub mod guests;
pub mod handling;
pub mod handshake;
pub mod hosts;
pub mod loading;
pub mod logins;
pub mod memory;
mod messages;
pub mod navi;
pub mod notes;
pub mod offer;
pub mod paths;
mod privilege;
pub mod program;
pub mod roles;
pub mod settings_file;
pub mod skills;
pub mod socket;
pub mod spool;
pub mod team;
pub mod tiering;
pub mod train;
pub mod usage;
pub mod vault;
pub mod watch;
pub mod web;

pub use fleet::{Launch, OsText};
pub use messages::*;
pub use paths::Paths;

/// A moment in this machine's time zone, by which days are counted.
pub fn local(at: jiff::Timestamp) -> jiff::ZonedDateTime {
    at.to_zoned_datetime(jiff::tz::TimeZone::system())
}
