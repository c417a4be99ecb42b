use std::time::Duration;

use anyhow::ensure;
use fleet::State;
use protocol::{Request, Response};

use crate::daemon::{Daemon, only_session, unexpected};
use crate::failure::{Outcome, print};

/// How long one session may take to start before the next is started anyway.
const PATIENCE: Duration = Duration::from_secs(20);

/// Bring back a parked or ended session's conversation, in the background
#[derive(clap::Args)]
pub struct Args {
    /// Every parked session, one after another
    #[arg(short, long, conflicts_with = "sessions")]
    all: bool,
    /// Their ids, names or repositories
    #[arg(value_name = "SESSION", required_unless_present = "all")]
    sessions: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { all, mut sessions }: Args) -> Outcome {
    if all {
        daemon.start()?;
        sessions = daemon
            .list(false)?
            .iter()
            .filter(|it| it.session.state == State::Parked)
            .map(|it| it.session.id.to_string())
            .collect();
    }
    super::for_each(sessions, |session| {
        let ssh_agent = std::env::var_os("SSH_AUTH_SOCK").map(Into::into);
        let Response::Started(id) = daemon.ask(Request::Resume { session, ssh_agent })? else {
            return Err(unexpected());
        };
        await_start(daemon, id.to_string())
    })
}

/// Returns once the session's new process is up, and says how it is.
pub fn await_start(daemon: &Daemon, session: String) -> anyhow::Result<()> {
    let states = State::ALL.into_iter().filter(|&state| state != State::Starting).collect();
    let started = daemon.ask_within(Request::Wait { session: session.clone(), states }, Some(PATIENCE))?;
    let session = started.map_or_else(|| daemon.describe(&session), only_session)?.session;
    ensure!(
        !session.has_ended(),
        "{} ended as soon as it started; `fm logs {}` says why",
        session.name,
        session.id
    );
    Ok(print(format!("{} is {}\n", session.name, session.state.word()))?)
}
