use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{anyhow, bail, ensure};
use protocol::client::{self, Connection};
use protocol::handshake::Control;
use protocol::{Request, Response};

use crate::daemon::Daemon;
use crate::failure::{Outcome, agrees, print};

/// How long a process that has said goodbye may take to end.
const EXIT_PATIENCE: Duration = Duration::from_secs(10);

/// Start, restart or stop deckd
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start deckd, unless it is running
    Start,
    /// Start deckd and stay in the foreground until it stops, for a service manager
    ///
    /// On SIGTERM or SIGINT this stops a deckd that has no sessions, and leaves one that has them running.
    Run,
    /// Move deckd and attached clients onto this fm's version, keeping every session
    Restart,
    /// End every session, then deckd
    Stop {
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    match action {
        Action::Start => {}
        Action::Run => return deckd::service::serve().map(|()| ExitCode::SUCCESS),
        Action::Restart => {
            control(daemon, Control::Restart { program: protocol::program::installed()?.into() })?;
        }
        Action::Stop { yes } => return stop(daemon, yes),
    }
    let start = || daemon.start().and_then(|()| daemon.converse(Request::Status));
    // The socket of a deckd that has just been killed takes connections for a moment.
    let (_, connection) = start().or_else(|why| match why.downcast_ref() {
        Some(protocol::client::Error::NotRunning) => start(),
        _ => Err(why),
    })?;
    connection.welcome.problems.iter().for_each(crate::failure::say);
    print(format!("deckd {} is running\n", connection.welcome.version))?;
    Ok(ExitCode::SUCCESS)
}

fn stop(daemon: &Daemon, yes: bool) -> Outcome {
    if !yes && io::stdin().is_terminal() {
        confirm(daemon)?;
    }
    let was_running = control(daemon, Control::Stop { only_if_empty: false })?;
    print(if was_running { "deckd has stopped\n" } else { "deckd is not running\n" })?;
    Ok(ExitCode::SUCCESS)
}

fn confirm(daemon: &Daemon) -> anyhow::Result<()> {
    let what = match daemon.ask(Request::List { all: false }) {
        Ok(Response::Sessions(mut sessions)) => {
            sessions.retain(|listed| listed.size.is_some());
            if sessions.is_empty() {
                return Ok(());
            }
            let names: Vec<&str> = sessions.iter().map(|listed| listed.session.name.as_str()).collect();
            format!("{} running session(s): {}", names.len(), fleet::text::shorten(&names.join(", "), 400))
        }
        Err(error) if matches!(error.downcast_ref(), Some(client::Error::NotRunning)) => return Ok(()),
        _ => "every running session".to_owned(),
    };
    ensure!(agrees(&format!("This ends {what}. Stop deckd?"))?, "deckd runs on");
    Ok(())
}

/// Returns once the processes that are to end have ended, with whether deckd was running.
fn control(daemon: &Daemon, control: Control) -> anyhow::Result<bool> {
    let mut connection = match Connection::control(&daemon.paths, control.clone()) {
        Err(client::Error::NotRunning) => return Ok(false),
        connection => connection?,
    };
    let log = daemon.paths.log();
    let outcome: Result<(), String> = connection
        .receive()
        .map_err(|_| anyhow!("deckd's server ended halfway; try again, and see {}", log.display()))?;
    outcome.map_err(|why| anyhow!(why))?;
    let keeper = matches!(control, Control::Stop { .. }).then_some(connection.welcome.keeper_pid);
    for pid in keeper.into_iter().chain([connection.welcome.server_pid]) {
        if !deckd::wait_for_exit(pid, Instant::now() + EXIT_PATIENCE) {
            bail!("deckd's process {pid} has not ended; see {}", log.display());
        }
    }
    Ok(true)
}
