use std::process::ExitCode;
use std::time::Duration;

use anyhow::{bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fleet::State;
use protocol::Request;

use super::seconds;
use crate::daemon::{Daemon, only_session};
use crate::failure::{Outcome, print};

/// Wait until a session's turn is over or it needs you, and print its state
#[derive(clap::Args)]
pub struct Args {
    /// Wait for one of these states instead
    #[arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true, value_parser = state_parser())]
    state: Vec<State>,
    /// Give up after this time, with exit status 1
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Its id, name or repository
    session: String,
}

fn state_parser() -> impl TypedValueParser<Value = State> {
    let named = |word: String| {
        State::ALL.into_iter().find(|state| state.word().eq_ignore_ascii_case(&word)).ok_or("no such state")
    };
    PossibleValuesParser::new(State::ALL.map(State::word)).try_map(named)
}

pub fn run(daemon: &Daemon, Args { state: states, timeout, session }: Args) -> Outcome {
    // By its id from here on, whatever comes to have its name.
    let session = daemon.describe(&session)?.session.id.to_string();
    let Some(response) =
        daemon.ask_within(Request::Wait { session: session.clone(), states: states.clone() }, timeout)?
    else {
        let session = daemon.describe(&session)?.session;
        bail!("the time is up, and {} is {}", session.name, session.state.word());
    };
    let session = only_session(response)?.session;
    print(format!("{}\n", session.state.word()))?;
    ensure!(states.is_empty() || states.contains(&session.state), "{} has ended", session.name);
    Ok(ExitCode::SUCCESS)
}
