use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// End an idle Claude's process and keep its place
///
/// A parked session uses no memory to speak of. Attaching, sending or `fm resume` brings back the same
/// conversation, folder, environment and flags.
#[derive(clap::Args)]
pub struct Args {
    /// Even if that interrupts a turn, or loses a draft or background work
    #[arg(long)]
    force: bool,
    /// Their ids, names or repositories
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { force, sessions }: Args) -> Outcome {
    super::for_each(sessions, |session| {
        daemon.ask(Request::Park { session, force, relaunch: false }).map(drop)
    })
}
