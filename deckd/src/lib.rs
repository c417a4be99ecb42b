//! The daemon that owns every session. It is two processes, each of which restarts the other: a small
//! keeper that is the sessions' parent, and a server that does everything else.

mod bridge;
mod keeper;
mod link;
mod log;
mod login;
mod mark;
mod os;
mod role;
mod server;
pub mod service;
mod start;
mod tunnels;

pub use bridge::bridge;
pub use login::logout_warning;
pub use mark::is_marked;
pub use os::{environment_of, parent_beyond_shell, resource_limits, wait_for_exit};
pub use role::run_role_if_asked;
pub use service::command;
pub use start::start;
