//! Knowing what Claude sessions do, talking to them and parking them, with the real Claude Code.

/// Runs each named `fn(World)` twice: with Claude's status reports (OSC 7501), and as if it had none.
macro_rules! with_and_without_status {
    ($($test:ident),* $(,)?) => {
        mod with_status {
            $(#[test] fn $test() { super::$test(super::claude_world()) })*
        }
        mod without_status {
            $(#[test] fn $test() {
                let world = super::claude_world();
                super::set(&world, "claude.program_status", "false");
                super::$test(world)
            })*
        }
    };
}

mod agent;
mod automation;
pub mod board;
mod budget;
mod callers;
#[cfg(target_os = "linux")]
mod crashes;
mod details;
mod hooks;
pub mod inbox;
mod install;
mod memory;
mod messages;
mod navi;
mod notes;
mod notifications;
mod observed;
mod parking;
mod setup;
mod skills;
mod states;
pub mod team;
mod train;
pub mod usage;
mod vault;
mod web;

pub use self::team::commands::brief;

pub mod prelude {
    pub use testkit::{
        Output, Screen, Signal, Terminal, Value, World, claude_code, json, process, scripted, wait_for,
        wait_until,
    };

    pub use super::agent::Agent;
    pub use super::setup::*;
    pub use crate::support::*;
}
