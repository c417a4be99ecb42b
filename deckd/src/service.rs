//! The `deckd` program: the one steady process that a service manager wants to watch, while keeper and
//! server come and go behind it.

use std::fs::File;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{CommandFactory, Parser};
use protocol::Paths;
use protocol::client::Connection;
use protocol::handshake::Control;
use signal_hook::consts::{SIGINT, SIGTERM};

const EXIT_PATIENCE: Duration = Duration::from_secs(10);

/// The daemon that owns fm's sessions
///
/// fm starts it when needed; this program is for service managers. It starts deckd unless that is
/// running already, and stays in the foreground until deckd stops. On SIGTERM or SIGINT it stops a deckd
/// that has no sessions, and leaves one that has them running: only `fm daemon stop` ends sessions.
///
/// Data and the socket are under $FM_HOME, or else ~/.local/state/fm.
#[derive(Parser)]
#[command(name = "deckd", version)]
struct Args {}

pub fn command() -> clap::Command {
    Args::command()
}

pub fn main() -> ExitCode {
    let Args {} = Args::parse();
    serve().map_or_else(
        |error| {
            eprintln!("deckd: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Starts deckd unless it is running, and returns when it stops or this process is told to.
pub fn serve() -> anyhow::Result<()> {
    let paths = Paths::from_env()?;
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    crate::start::start_in(&paths, false)?;
    eprintln!("deckd: listening on {}", paths.socket().display());

    let (lock, waiting) = (File::open(paths.lock())?, signals.handle());
    std::thread::spawn(move || {
        let _ = lock.lock_shared();
        waiting.close();
    });
    if signals.forever().next().is_some() {
        let mut stop = Connection::control(&paths, Control::Stop { only_if_empty: true })?;
        match stop.receive::<Result<(), String>>()? {
            // The next start of the service must not find a deckd that is on its way out.
            Ok(()) => {
                for pid in [stop.welcome.keeper_pid, stop.welcome.server_pid] {
                    crate::wait_for_exit(pid, Instant::now() + EXIT_PATIENCE);
                }
            }
            Err(why) => eprintln!("deckd: {why}"),
        }
    }
    Ok(())
}
