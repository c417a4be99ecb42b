//! The command line. Help, man page, completions and the reference are all generated from here.

mod adopt;
mod allow;
mod answer;
mod attach;
mod audit;
mod auto;
mod budget;
mod checklist;
mod claude;
mod completions;
mod config;
mod cost;
mod daemon;
mod decisions;
mod deny;
mod diff;
mod doctor;
mod events;
mod explain;
mod gc;
mod host;
mod image;
mod inbox;
mod init;
mod keys;
mod kill;
mod lead;
mod logs;
mod ls;
mod mcp;
mod memory;
mod messages;
mod navi;
mod new;
mod nudges;
mod order;
mod orders;
mod park;
mod quiet;
mod relaunch;
mod rename;
mod repos;
mod resume;
mod rm;
mod role;
mod rules;
mod run;
mod screen;
mod search;
mod secret;
mod seen;
mod send;
mod skill;
mod status;
mod stop;
mod task;
mod tasks;
mod tier;
mod token;
mod tool;
mod train;
mod transcript;
mod uninstall;
mod usage;
mod wait;

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::daemon::Daemon;
use crate::failure::{Outcome, report, say};
use crate::guide;
use crate::remote::{self, serve};

pub use self::secret::prompt as prompt_for_secret;

/// Run many Claude Code sessions from a terminal
///
/// Sessions run inside a daemon, deckd, and go on when you detach, close the terminal or log out. With no
/// command, fm opens the board, or lists them if it has no terminal.
///
/// SESSION is a session's id, the start of its id, its name, or its repository's name. Any id or
/// --repo folder may follow a host's name, as in box:Q7 or box:/src/shop. The exit status is
/// 0 for success, 1 for a refusal or failure, and 2 for wrong usage or no daemon. Settings, data and the
/// socket are under $FM_HOME if that is set, and otherwise in the XDG folders.
#[derive(Parser)]
#[command(name = "fm", version, max_term_width = 100, arg = remote::host_option())]
struct Cli {}

/// A command, with its arguments read.
type Action = Box<dyn FnOnce() -> Outcome>;

struct Entry {
    name: &'static str,
    define: fn(clap::Command) -> clap::Command,
    read: fn(&mut ArgMatches) -> clap::error::Result<Action>,
}

/// Each name is a module with an `Args`, and a `run` that takes the daemon and those, unless it says otherwise.
macro_rules! commands {
    ($($name:ident $(=> $run:expr)?,)*) => {
        &[$(Entry {
            name: stringify!($name),
            define: <$name::Args as clap::Args>::augment_args,
            read: |matches| {
                let args = $name::Args::from_arg_matches_mut(matches)?;
                Ok(Box::new(|| commands!(@run $name $($run)?)(args)))
            },
        }),*]
    };
    (@run $name:ident) => { |args| with_daemon(Daemon::locate()?, |daemon| $name::run(daemon, args)) };
    (@run $name:ident $run:expr) => { $run };
}

const COMMANDS: &[Entry] = commands! {
    claude => claude::run,
    new,
    run,
    attach,
    ls,
    lead,
    orders,
    order,
    tasks,
    task,
    train,
    checklist,
    nudges,
    image,
    decisions,
    memory,
    secret,
    skill,
    navi,
    auto,
    budget,
    usage,
    token,
    inbox,
    allow,
    deny,
    answer,
    rules,
    audit,
    screen,
    logs,
    transcript,
    search,
    adopt,
    diff,
    keys,
    send,
    messages,
    wait,
    stop,
    park,
    resume,
    relaunch,
    tool,
    mcp => |args: mcp::Args| with_daemon(Daemon::at(args.paths()?), mcp::run),
    tier => |args| with_daemon(Daemon::locate()?, |daemon| tier::run(&daemon.paths, args)),
    explain,
    events,
    cost,
    quiet,
    seen,
    repos,
    kill,
    rename,
    rm,
    gc,
    host,
    status => |args| status::run(&Daemon::locate()?, args),
    daemon,
    config => |args| config::run(&Daemon::locate()?, args),
    role,
    init,
    uninstall,
    doctor => |args| doctor::run(&Daemon::locate()?, args),
    completions => completions::run,
};

/// Its subcommands are empty until they are built.
pub fn command() -> clap::Command {
    command_of(COMMANDS)
}

fn command_of(entries: &[Entry]) -> clap::Command {
    Cli::command().subcommands(entries.iter().map(|it| clap::Command::new(it.name).defer(it.define)))
}

/// Builds only the subcommand that is named, for a quick start. The overall help needs them all.
fn parse(args: Vec<OsString>) -> Action {
    let find = |name: &OsStr| COMMANDS.iter().find(|it| name == it.name);
    let mut cli = match args.get(1).map(|word| (word, find(word))) {
        Some((_, Some(entry))) => command_of(std::slice::from_ref(entry)),
        Some((word, None)) if word != "--version" => {
            let mut whole = command();
            whole.build();
            guide::by_topic(whole)
        }
        _ => command_of(&[]),
    };
    let read = cli.try_get_matches_from_mut(&args).and_then(|mut matches| {
        // Routing takes it out, and a command for a host must never run here instead.
        if matches.contains_id(remote::HOST_OPTION) {
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, "--host does not go with that\n"));
        }
        match matches.remove_subcommand().and_then(|(name, matches)| Some((find(name.as_ref())?, matches))) {
            Some((entry, mut matches)) => (entry.read)(&mut matches),
            None => Ok(parse(["fm", "ls"].map(OsString::from).into())),
        }
    });
    read.unwrap_or_else(|error| refuse(&args, error))
}

/// Exits if this is wrong usage.
pub fn check(args: Vec<OsString>) {
    drop(parse(args));
}

pub fn refuse(args: &[OsString], error: clap::Error) -> ! {
    let is_answer = args.iter().any(|word| word == "answer");
    // clap would repeat the word, which may be a secret.
    if is_answer && matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::ValueValidation) {
        let help = "give a request, such as Q7, and its answer: after `--` if that starts with a dash, or `-` \
                        to type or pipe a secret\n";
        clap::Error::raw(error.kind(), help).exit()
    }
    guide::with_tip(args, error).exit()
}

pub fn main() -> ExitCode {
    let args: Vec<OsString> = std::env::args_os().collect();
    let outcome = match &args[..] {
        [_, command, rest @ ..] if command == "hook" || command == "statusline" => {
            crate::hook::run(rest);
            Ok(ExitCode::SUCCESS)
        }
        [_, command, rest @ ..] if command == "gated" => crate::gated::run(rest),
        [_, command] if command == "bridge" => bridge(),
        [_, command, rest @ ..] if command == "complete" => crate::completion::run(rest),
        [_, command, rest @ ..] if command == protocol::guests::COMMAND => crate::guests::run(rest),
        [_, command, rest @ ..] if command == "recall" => crate::recall::run(rest),
        [_, command] if command == serve::CALL => serve::call(),
        [_, command, rest @ ..] if command == serve::CALLED => serve::called(rest).and_then(run_here),
        [_] if crate::attach::has_terminal() => crate::tui::run(),
        _ => remote::route(&args).unwrap_or_else(|| run_here(args)),
    };
    outcome.unwrap_or_else(|error| report(&error))
}

fn bridge() -> Outcome {
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return Err(crate::failure::usage(
            "another machine runs this, with no terminal; see `fm host add --help`",
        ));
    }
    deckd::bridge(protocol::Paths::from_env()?).map(|()| ExitCode::SUCCESS)
}

pub fn run_here(args: Vec<OsString>) -> Outcome {
    match &args[..] {
        // Past clap, which would take a leading `--` for its own.
        [_, command, rest @ ..] if command == "claude" => claude::run(claude::Args { args: rest.to_vec() }),
        _ => parse(args)(),
    }
}

/// `status`, `config` and `doctor` do without this, as they report a mistake in the settings themselves.
fn with_daemon(daemon: Daemon, run: impl FnOnce(&Daemon) -> Outcome) -> Outcome {
    crate::attach::carry_on_if_upgraded(&daemon).unwrap_or_else(|| {
        daemon.mistake.iter().for_each(say);
        run(&daemon)
    })
}

/// Does something for each of these, going on past those for which it fails.
fn for_each<T>(all: Vec<T>, action: impl Fn(T) -> anyhow::Result<()>) -> Outcome {
    let failures = all.into_iter().filter_map(|it| action(it).err());
    Ok(failures.fold(ExitCode::SUCCESS, |_, error| report(&error)))
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or("give a number of seconds")
}
