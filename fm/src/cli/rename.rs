use std::process::ExitCode;

use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Give a session another name
#[derive(clap::Args)]
pub struct Args {
    /// Its id, name or repository
    session: String,
    /// Its new name
    name: String,
}

pub fn run(daemon: &Daemon, Args { session, name }: Args) -> Outcome {
    daemon.ask(Request::Rename { session, name })?;
    Ok(ExitCode::SUCCESS)
}
