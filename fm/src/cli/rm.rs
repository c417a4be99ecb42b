use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Forget a session that has ended, with its history
#[derive(clap::Args)]
pub struct Args {
    /// Their ids, names or repositories
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { sessions }: Args) -> Outcome {
    super::for_each(sessions, |session| daemon.ask(Request::Remove { session }).map(drop))
}
