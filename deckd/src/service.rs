//! The `deckd` program: the one steady process that a service manager wants to watch, while keeper and
//! server come and go behind it.

use std::fs::File;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use protocol::Paths;
use protocol::client::Connection;
use protocol::handshake::Control;
use signal_hook::consts::{SIGINT, SIGTERM};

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

fn serve() -> anyhow::Result<()> {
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
        let outcome: Result<(), String> =
            Connection::control(&paths, Control::Stop { only_if_empty: true })?.receive()?;
        outcome.unwrap_or_else(|why| eprintln!("deckd: {why}"));
    }
    Ok(())
}
