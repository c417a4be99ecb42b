//! The daemon that owns every session. It is two processes, each of which restarts the other: a small
//! keeper that is the sessions' parent, and a server that does everything else.

mod bridge;
mod entry;
mod keeper;
mod kept;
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
pub use entry::{run_role_if_asked, run_role_if_asked_of_fm};
pub use login::{logout_ends_sessions, logout_warning};
pub use mark::is_marked;
#[cfg(target_os = "linux")]
pub use os::environment_of;
pub use os::{
    Process, make_stdin_pollable, parent_beyond_shell, pid_namespace, processes, resource_limits, start_of,
    wait_for_exit,
};
pub use server::login_shell::additions as login_additions;
pub use service::command;
pub use start::start;
