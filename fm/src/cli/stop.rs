use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use fleet::State;
use protocol::Request;

use crate::daemon::Daemon;
use crate::failure::Outcome;

const PATIENCE: Duration = Duration::from_secs(10);

/// Interrupt Claude's turn, as Escape does
///
/// A dialog that is open is refused. The session stays, ready for the next prompt.
#[derive(clap::Args)]
pub struct Args {
    /// Its id, name or repository
    session: String,
}

pub fn run(daemon: &Daemon, Args { session }: Args) -> Outcome {
    daemon.ask(Request::Stop { session: session.clone() })?;
    let states = State::ALL
        .into_iter()
        .filter(|state| state.is_at_rest() || matches!(state, State::Parked | State::Starting))
        .collect();
    let has_stopped =
        daemon.ask_within(Request::Wait { session: session.clone(), states }, Some(PATIENCE))?.is_some();
    let session = daemon.describe(&session)?.session;
    let (name, state) = (&session.name, session.state.word());
    ensure!(
        has_stopped,
        "{name} is still {state}: it has queued prompts, subagents or a start-up dialog; see `fm screen {}`",
        session.id
    );
    Ok(ExitCode::SUCCESS)
}
