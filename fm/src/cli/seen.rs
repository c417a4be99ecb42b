use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Take the mark off sessions that have finished, as attaching or looking at them on the board does
#[derive(clap::Args)]
pub struct Args {
    /// Their ids, names or repositories
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { sessions }: Args) -> Outcome {
    super::for_each(sessions, |session| daemon.ask(Request::Seen { session }).map(drop))
}
