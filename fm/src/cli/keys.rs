use std::process::ExitCode;

use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Type keys into a session
///
/// Keys have their tmux names: Enter, Escape, Tab, BTab, BSpace, Space, Up, Down, Left, Right, Home, End,
/// PageUp, PageDown, Insert, Delete and F1 to F12, with C- for Ctrl, M- for Alt and S- for Shift. Any
/// other word is typed as it is.
#[derive(clap::Args)]
pub struct Args {
    /// Type every word as it is, even one that names a key
    #[arg(short, long)]
    literal: bool,
    /// Its id, name or repository
    session: String,
    /// Key names and text, typed in order
    #[arg(value_name = "KEY", required = true, allow_hyphen_values = true)]
    keys: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { literal, session, keys }: Args) -> Outcome {
    daemon.ask(Request::Keys { session, keys, literal })?;
    Ok(ExitCode::SUCCESS)
}
