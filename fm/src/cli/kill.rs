use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// End a session's program and everything that it started
///
/// They get SIGTERM and SIGHUP, and SIGKILL two seconds later. This returns when they are gone. History is
/// kept.
#[derive(clap::Args)]
pub struct Args {
    /// Their ids, names or repositories
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { sessions }: Args) -> Outcome {
    super::for_each(sessions, |session| daemon.ask(Request::Kill { session }).map(drop))
}
