use std::process::ExitCode;

use fleet::request::RequestId;
use fleet::request::answer::Answer;

use super::answer::give;
use super::send::text_or_stdin;
use crate::daemon::Daemon;
use crate::failure::Outcome;

/// Deny a request
///
/// This stops the turn. With a reason, the agent reads that and goes on.
#[derive(clap::Args)]
pub struct Args {
    /// What to do instead; - reads it from standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Such as Q7
    request: RequestId,
}

pub fn run(daemon: &Daemon, Args { reason, request }: Args) -> Outcome {
    give(daemon, request, Answer::Deny(reason.map(text_or_stdin).transpose()?), "")
        .map(|()| ExitCode::SUCCESS)
}
