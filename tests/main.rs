//! End-to-end tests: the built `fm`, used as a person or a script would, each test in a world of its own.

// Those that read `/proc` or need systemd are left out elsewhere, and what they share stays.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod adopt;
mod agents;
mod attach;
mod claude;
mod clients;
mod commands;
mod completions;
mod daemon;
mod doctor;
mod environment;
mod fidelity;
mod history;
mod hosts;
mod leaving;
mod looking_back;
mod manual;
mod pass_through;
mod queries;
mod resources;
mod review;
mod settings;
mod setup;
#[cfg(target_os = "linux")]
mod stored;
mod support;
mod survival;
mod tiers;
mod tmux;
mod versions;
mod worktrees;
