use std::process::ExitCode;

use fleet::decisions::{Decision, DecisionId};
use fleet::team::OrderId;
use fleet::text::{one_line, printable};
use jiff::Timestamp;
use protocol::memory::{Ask, DECISIONS_IN_A_PAGE, Reply};
use protocol::{Request, Response};
use serde::Serialize;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::project::Project;
use crate::{table, team};

/// List or search a project's decisions, show one, or remove one
///
/// Leads record them, and later leads and tasks start with them. The best match comes first, and then the newest.
#[derive(clap::Args)]
#[command(disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    project: Project,
    /// Also those that a later one has superseded
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Words that must all occur, or an id such as D12
    words: Vec<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove a wrong decision. The one that it superseded holds again
    #[command(alias = "remove")]
    Rm {
        /// Such as D12
        decision: DecisionId,
    },
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    id: DecisionId,
    at: Timestamp,
    key: &'a str,
    value: &'a str,
    why: Option<&'a str>,
    scope: &'a str,
    order: Option<OrderId>,
    superseded_by: Option<DecisionId>,
}

fn row(it: &Decision) -> Row<'_> {
    let Decision { id, at, order, superseded_by, .. } = *it;
    Row {
        id,
        at,
        key: &it.key,
        value: &it.value,
        why: it.why.as_deref(),
        scope: it.scope(),
        order,
        superseded_by,
    }
}

fn ask(daemon: &Daemon, ask: Ask) -> anyhow::Result<Vec<Decision>> {
    match daemon.ask(Request::Memory(ask))? {
        Response::Memory(Reply::Decisions(decisions)) => Ok(decisions),
        _ => Err(unexpected()),
    }
}

pub fn run(daemon: &Daemon, Args { action, project, all, json, words }: Args) -> Outcome {
    let (project, query) = (project.path()?, words.join(" "));
    if let Some(Action::Rm { decision: id }) = action {
        let earlier = ask(daemon, Ask::RemoveDecision { project, id })?.pop().filter(|it| it.id < id);
        earlier.inspect(|it| say(format_args!("this holds again: {}", it.line())));
        return Ok(ExitCode::SUCCESS);
    }
    let mut found = Vec::new();
    for skip in (0..).step_by(DECISIONS_IN_A_PAGE) {
        found.extend(ask(
            daemon,
            Ask::Decisions { project: project.clone(), query: query.clone(), all, skip },
        )?);
        if found.len() < skip + DECISIONS_IN_A_PAGE {
            break;
        }
    }
    match &found[..] {
        _ if json => table::print_json(found.iter().map(row))?,
        [] if words.is_empty() => say("this project has no decisions; its lead records them"),
        [] => say("no decision has all of those words"),
        [one] if DecisionId::spelled(query.trim()).is_some() => show(one)?,
        _ => {
            let now = Timestamp::now();
            let cells = |it: &Decision| {
                [it.id.to_string(), table::age(it.at, now), reach(it), it.key.clone(), one_line(&it.value)]
            };
            table::print(["ID", "AGE", "FOR", "KEY", "VALUE"], found.iter().map(cells))?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn reach(decision: &Decision) -> String {
    let reach = decision.order.map_or("project".into(), |id| id.to_string());
    decision.superseded_by.map_or(reach.clone(), |id| format!("{reach} until {id}"))
}

fn show(it: &Decision) -> std::io::Result<()> {
    let mut sheet = vec![("Value", vec![it.value.clone()])];
    sheet.extend(it.why.iter().map(|why| ("Why", vec![why.clone()])));
    sheet.push(("For", vec![reach(it)]));
    let age = table::age(it.at, Timestamp::now());
    print(format!("{} {}, decided {age} ago\n\n{}", it.id, printable(&it.key), team::text(&sheet)))
}
