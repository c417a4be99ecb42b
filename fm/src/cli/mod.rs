//! The command line. Help, man page, completions and the reference are all generated from here.

mod attach;
mod claude;
mod config;
mod daemon;
mod keys;
mod kill;
mod logs;
mod ls;
mod rename;
mod rm;
mod run;
mod screen;
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::daemon::Daemon;
use crate::failure::{Outcome, report, say};

/// Run many Claude Code sessions from a terminal
///
/// Sessions run inside a daemon, deckd, and go on when you detach, close the terminal or log out. With no
/// command, fm lists them.
///
/// SESSION is a session's id, the start of its id, its name, or its repository's name. The exit status is
/// 0 for success, 1 for a refusal or failure, and 2 for wrong usage or no daemon. Settings, data and the
/// socket are under $FM_HOME if that is set, and otherwise in the XDG folders.
#[derive(Parser)]
#[command(name = "fm", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Claude(claude::Args),
    Run(run::Args),
    Attach(attach::Args),
    Ls(ls::Args),
    Screen(screen::Args),
    Logs(logs::Args),
    Keys(keys::Args),
    Kill(kill::Args),
    Rename(rename::Args),
    Rm(rm::Args),
    Status(status::Args),
    Daemon(daemon::Args),
    Config(config::Args),
}

pub fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    let outcome = match &args[..] {
        // Past clap, which would take a leading `--` for its own.
        [_, command, rest @ ..] if command == "claude" => claude::run(claude::Args { args: rest.to_vec() }),
        _ => run(Cli::parse_from(args).command.unwrap_or(Command::Ls(ls::Args::default()))),
    };
    outcome.unwrap_or_else(|error| report(&error))
}

fn run(command: Command) -> Outcome {
    let daemon = &Daemon::locate()?;
    if let Some(outcome) = crate::attach::carry_on_if_upgraded(daemon) {
        return outcome;
    }
    if !matches!(command, Command::Status(_) | Command::Config(_)) {
        daemon.mistake.iter().for_each(say);
    }
    match command {
        Command::Claude(args) => claude::run(args),
        Command::Run(args) => run::run(daemon, args),
        Command::Attach(args) => attach::run(daemon, args),
        Command::Ls(args) => ls::run(daemon, args),
        Command::Screen(args) => screen::run(daemon, args),
        Command::Logs(args) => logs::run(daemon, args),
        Command::Keys(args) => keys::run(daemon, args),
        Command::Kill(args) => kill::run(daemon, args),
        Command::Rename(args) => rename::run(daemon, args),
        Command::Rm(args) => rm::run(daemon, args),
        Command::Status(args) => status::run(daemon, args),
        Command::Daemon(args) => daemon::run(daemon, args),
        Command::Config(args) => config::run(daemon, args),
    }
}

/// Makes one request for each session, going on past those that fail.
fn for_each(daemon: &Daemon, sessions: Vec<String>, request: fn(String) -> protocol::Request) -> Outcome {
    let failures = sessions.into_iter().filter_map(|session| daemon.ask(request(session)).err());
    Ok(failures.fold(ExitCode::SUCCESS, |_, error| report(&error)))
}
