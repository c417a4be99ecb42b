//! `fm auto`: its subcommands, and how each reaches deckd.

mod define;
mod hook;
mod show;

use std::process::ExitCode;

use fleet::automation::{Outcome as Ending, RunId};
use fleet::text::one_line;
use protocol::automation::{Act, Ask, Named, Reply, Row, RunRow};
use protocol::{Request, Response};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};

/// Give a project's lead an order on a schedule, or on a webhook
///
/// AUTOMATION is an automation's name, or its id, such as A1. With no subcommand, this lists them.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Args)]
struct One {
    /// Its name or id
    automation: String,
}

#[derive(clap::Subcommand)]
enum Action {
    Add(define::Add),
    /// List them, each with its schedule, last run and spend
    #[command(alias = "list")]
    Ls {
        /// Also those that are finished or killed
        #[arg(short, long)]
        all: bool,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    Show(show::Show),
    Edit(define::Edit),
    Set(define::Set),
    /// List the last 100 revisions of its definition
    History {
        /// Print one JSON array, with each one's text
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        one: One,
    },
    /// Run it now, unless its last run is still being worked on or a budget is used up. Prints the run's id
    Run(One),
    /// List its runs, oldest first
    Runs {
        /// All of the last 1,000, and not only 50
        #[arg(short, long)]
        all: bool,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
        /// Print this run's webhook body or follow-up instead
        #[arg(long, value_name = "RUN", conflicts_with_all = ["all", "json"])]
        body: Option<RunId>,
        #[command(flatten)]
        one: One,
    },
    /// Follow up on its last run: in that run's order if it is open, or else as a new run
    Send {
        #[command(flatten)]
        one: One,
        /// What to tell its lead; - reads it from standard input
        text: String,
    },
    Hook(hook::Args),
    /// Let its schedule and webhooks start nothing. A run that has begun goes on
    Pause(One),
    /// Go on with its schedule from now
    Resume(One),
    /// Close its open orders, and never run it again. Its records stay
    Kill(One),
    /// Delete it, with its runs and webhooks. The orders that it opened stay
    #[command(alias = "remove")]
    Rm(One),
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    match action.unwrap_or(Action::Ls { all: false, json: false }) {
        Action::Add(args) => define::add(daemon, args)?,
        Action::Edit(args) => define::edit(daemon, args)?,
        Action::Set(args) => define::set(daemon, args)?,
        Action::Ls { all, json } => show::list(daemon, all, json)?,
        Action::Show(args) => show::one(daemon, args)?,
        Action::History { json, one } => show::history(daemon, &one.automation, json)?,
        Action::Runs { body: Some(run), one, .. } => show::body(daemon, &one.automation, run)?,
        Action::Runs { all, json, one, .. } => show::runs(daemon, &one.automation, all, json)?,
        Action::Run(one) => start(daemon, &one, Act::Run)?,
        Action::Send { one, text } => start(daemon, &one, Act::FollowUp(super::send::text_or_stdin(text)?))?,
        Action::Hook(args) => return hook::run(daemon, args),
        Action::Pause(one) => change(daemon, &one.automation, Act::Pause)?,
        Action::Resume(one) => change(daemon, &one.automation, Act::Resume)?,
        Action::Kill(one) => change(daemon, &one.automation, Act::Kill)?,
        Action::Rm(one) => {
            say(format_args!("deleted {}", only_row(act(daemon, &one.automation, Act::Remove)?)?.id))
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn named(name: &str) -> Named {
    Named { name: name.to_owned(), near: std::env::current_dir().ok().and_then(|dir| repo::main_path(&dir)) }
}

fn ask(daemon: &Daemon, ask: Ask) -> anyhow::Result<Reply> {
    let Response::Automation(reply) = daemon.ask(Request::Automation(ask))? else { return Err(unexpected()) };
    Ok(reply)
}

fn act(daemon: &Daemon, name: &str, act: Act) -> anyhow::Result<Reply> {
    ask(daemon, Ask::Act { of: named(name), act, origin: daemon.origin().map(Box::new) })
}

fn only_row(reply: Reply) -> anyhow::Result<Row> {
    let Reply::Automations(mut rows) = reply else { return Err(unexpected()) };
    rows.pop().ok_or_else(unexpected)
}

fn change(daemon: &Daemon, name: &str, change: Act) -> anyhow::Result<()> {
    only_row(act(daemon, name, change)?).map(|row| say(show::outlook(&row)))
}

fn start(daemon: &Daemon, one: &One, start: Act) -> anyhow::Result<()> {
    let Reply::Runs(mut runs) = act(daemon, &one.automation, start)? else { return Err(unexpected()) };
    let RunRow { id, outcome, note, .. } = runs.pop().ok_or_else(unexpected)?;
    anyhow::ensure!(outcome != Ending::Skipped, "{id} is skipped: {}", one_line(&note));
    Ok(print(format!("{id}\n"))?)
}
