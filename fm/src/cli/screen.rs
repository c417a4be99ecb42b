use std::process::ExitCode;

use protocol::{Request, Response};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};

/// Print what is on a session's screen, as plain text
#[derive(clap::Args)]
pub struct Args {
    /// Its id, name or repository
    session: String,
}

pub fn run(daemon: &Daemon, Args { session }: Args) -> Outcome {
    let Response::Text(text) = daemon.ask(Request::Screen { session })? else { return Err(unexpected()) };
    print(text)?;
    Ok(ExitCode::SUCCESS)
}
