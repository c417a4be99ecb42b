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

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::daemon::Daemon;
use crate::failure::{Outcome, report, say};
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
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Claude(claude::Args),
    New(new::Args),
    Run(run::Args),
    Attach(attach::Args),
    Ls(ls::Args),
    Lead(lead::Args),
    Orders(orders::Args),
    Order(order::Args),
    Tasks(tasks::Args),
    Task(task::Args),
    Train(train::Args),
    Checklist(checklist::Args),
    Nudges(nudges::Args),
    Image(image::Args),
    Decisions(decisions::Args),
    Memory(memory::Args),
    Secret(secret::Args),
    Skill(skill::Args),
    Navi(navi::Args),
    Auto(auto::Args),
    Budget(budget::Args),
    Usage(usage::Args),
    Token(token::Args),
    Inbox(inbox::Args),
    Allow(allow::Args),
    Deny(deny::Args),
    Answer(answer::Args),
    Rules(rules::Args),
    Audit(audit::Args),
    Screen(screen::Args),
    Logs(logs::Args),
    Transcript(transcript::Args),
    Search(search::Args),
    Adopt(adopt::Args),
    Diff(diff::Args),
    Keys(keys::Args),
    Send(send::Args),
    Messages(messages::Args),
    Wait(wait::Args),
    Stop(stop::Args),
    Park(park::Args),
    Resume(resume::Args),
    Relaunch(relaunch::Args),
    Tool(tool::Args),
    Mcp(mcp::Args),
    Tier(tier::Args),
    Explain(explain::Args),
    Events(events::Args),
    Cost(cost::Args),
    Quiet(quiet::Args),
    Seen(seen::Args),
    Repos(repos::Args),
    Kill(kill::Args),
    Rename(rename::Args),
    Rm(rm::Args),
    Gc(gc::Args),
    Host(host::Args),
    Status(status::Args),
    Daemon(daemon::Args),
    Config(config::Args),
    Role(role::Args),
    Init(init::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

/// Its subcommands are empty until they are built.
pub fn command() -> clap::Command {
    Cli::command()
}

/// Builds only the subcommand that is named, for a quick start. The overall help needs them all.
fn parse(args: Vec<OsString>) -> Cli {
    let mut cli = command();
    if args.get(1).is_some_and(|word| cli.find_subcommand(word).is_none()) {
        cli.build();
    }
    let read = cli.try_get_matches_from(&args).and_then(|it| match it.contains_id(remote::HOST_OPTION) {
        // Routing takes it out, and a command for a host must never run here instead.
        true => {
            Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, "--host does not go with that\n"))
        }
        false => Cli::from_arg_matches(&it),
    });
    read.unwrap_or_else(|error| refuse(&args, error))
}

/// Exits if this is wrong usage.
pub fn check(args: Vec<OsString>) {
    parse(args);
}

pub fn refuse(args: &[OsString], error: clap::Error) -> ! {
    let is_answer = args.iter().any(|word| word == "answer");
    use clap::error::ErrorKind::{UnknownArgument, ValueValidation};
    // clap would repeat the word, which may be a secret.
    if is_answer && matches!(error.kind(), UnknownArgument | ValueValidation) {
        let help = "give a request, such as Q7, and its answer: after `--` if that starts with a dash, or `-` \
                        to type or pipe a secret\n";
        clap::Error::raw(error.kind(), help).exit()
    }
    error.exit()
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
        _ => run(parse(args).command.unwrap_or(Command::Ls(ls::Args::default()))),
    }
}

fn run(command: Command) -> Outcome {
    let daemon =
        &if let Command::Mcp(args) = &command { Daemon::at(args.paths()?) } else { Daemon::locate()? };
    if let Some(outcome) = crate::attach::carry_on_if_upgraded(daemon) {
        return outcome;
    }
    if !matches!(command, Command::Status(_) | Command::Config(_) | Command::Doctor(_)) {
        daemon.mistake.iter().for_each(say);
    }
    match command {
        Command::Claude(args) => claude::run(args),
        Command::New(args) => new::run(daemon, args),
        Command::Run(args) => run::run(daemon, args),
        Command::Attach(args) => attach::run(daemon, args),
        Command::Ls(args) => ls::run(daemon, args),
        Command::Lead(args) => lead::run(daemon, args),
        Command::Orders(args) => orders::run(daemon, args),
        Command::Order(args) => order::run(daemon, args),
        Command::Tasks(args) => tasks::run(daemon, args),
        Command::Task(args) => task::run(daemon, args),
        Command::Train(args) => train::run(daemon, args),
        Command::Checklist(args) => checklist::run(daemon, args),
        Command::Nudges(args) => nudges::run(daemon, args),
        Command::Image(args) => image::run(daemon, args),
        Command::Decisions(args) => decisions::run(daemon, args),
        Command::Memory(args) => memory::run(daemon, args),
        Command::Secret(args) => secret::run(daemon, args),
        Command::Skill(args) => skill::run(daemon, args),
        Command::Navi(args) => navi::run(daemon, args),
        Command::Auto(args) => auto::run(daemon, args),
        Command::Budget(args) => budget::run(daemon, args),
        Command::Usage(args) => usage::run(daemon, args),
        Command::Token(args) => token::run(daemon, args),
        Command::Inbox(args) => inbox::run(daemon, args),
        Command::Allow(args) => allow::run(daemon, args),
        Command::Deny(args) => deny::run(daemon, args),
        Command::Answer(args) => answer::run(daemon, args),
        Command::Rules(args) => rules::run(daemon, args),
        Command::Audit(args) => audit::run(daemon, args),
        Command::Screen(args) => screen::run(daemon, args),
        Command::Logs(args) => logs::run(daemon, args),
        Command::Transcript(args) => transcript::run(daemon, args),
        Command::Search(args) => search::run(daemon, args),
        Command::Adopt(args) => adopt::run(daemon, args),
        Command::Diff(args) => diff::run(daemon, args),
        Command::Keys(args) => keys::run(daemon, args),
        Command::Send(args) => send::run(daemon, args),
        Command::Messages(args) => messages::run(daemon, args),
        Command::Wait(args) => wait::run(daemon, args),
        Command::Stop(args) => stop::run(daemon, args),
        Command::Park(args) => park::run(daemon, args),
        Command::Resume(args) => resume::run(daemon, args),
        Command::Relaunch(args) => relaunch::run(daemon, args),
        Command::Tool(args) => tool::run(daemon, args),
        Command::Mcp(_) => mcp::run(daemon),
        Command::Tier(args) => tier::run(&daemon.paths, args),
        Command::Explain(args) => explain::run(daemon, args),
        Command::Events(args) => events::run(daemon, args),
        Command::Cost(args) => cost::run(daemon, args),
        Command::Quiet(args) => quiet::run(daemon, args),
        Command::Seen(args) => seen::run(daemon, args),
        Command::Repos(args) => repos::run(daemon, args),
        Command::Kill(args) => kill::run(daemon, args),
        Command::Rename(args) => rename::run(daemon, args),
        Command::Rm(args) => rm::run(daemon, args),
        Command::Gc(args) => gc::run(daemon, args),
        Command::Host(args) => host::run(daemon, args),
        Command::Status(args) => status::run(daemon, args),
        Command::Daemon(args) => daemon::run(daemon, args),
        Command::Config(args) => config::run(daemon, args),
        Command::Role(args) => role::run(daemon, args),
        Command::Init(args) => init::run(daemon, args),
        Command::Uninstall(args) => uninstall::run(daemon, args),
        Command::Doctor(args) => doctor::run(daemon, args),
        Command::Completions(args) => completions::run(args),
    }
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
