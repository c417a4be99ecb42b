use std::process::ExitCode;

use anyhow::bail;
use fleet::budget::{Period, Scope, parse_limit, words};
use fleet::text::one_line;
use protocol::budget::{Ask, Reply, Row};
use protocol::{Request, Response};
use serde_json::json;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::table;

/// Show what leads and tasks have spent, against their budgets
///
/// Limits are settings: `fm config set budget.daily_usd 20`, and likewise with --project or `fm auto set`. Your own
/// sessions do not count, and are never stopped.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Also closed orders, and what has spent nothing this month
    #[arg(short, long)]
    all: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Let held agents go on: raise a limit for this period only, or reset a project's breaker
    Raise {
        /// `all`, a project's name or folder, an automation's name or id, or an order's id
        name: String,
        /// The new limit in dollars. Without it, agents may spend half the setting more
        #[arg(value_parser = parse_limit)]
        usd: Option<f64>,
        /// Which limit. Without it, those that are used up
        #[arg(long, value_enum, ignore_case = true)]
        period: Option<Span>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Span {
    Day,
    Month,
}

pub fn run(daemon: &Daemon, Args { json, all, action }: Args) -> Outcome {
    if let Some(Action::Raise { name, usd, period }) = action {
        let period = period.map(|it| if matches!(it, Span::Day) { Period::Day } else { Period::Month });
        // One that is in force hides a past one of the same name.
        let among = |all| find(&list(daemon, all)?.0, name.trim());
        let ask = Ask::Raise { scope: among(false).or_else(|_| among(true))?, period, to_usd: usd };
        let Response::Budget(Reply::Raised(lines)) = daemon.ask(Request::Budget(ask))? else {
            return Err(unexpected());
        };
        print(lines.iter().map(|it| one_line(it) + "\n").collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let (rows, is_subscription) = list(daemon, all)?;
    let period = |row: &Row| row.period.map_or("breaker", Period::word);
    if json {
        table::print_json(rows.iter().map(|it| {
            json!({
                "scope": it.scope.word(), "name": it.name, "period": period(it), "spent_usd": it.spent_usd,
                "limit_usd": it.limit_usd, "state": it.state,
            })
        }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let cells = |it: &Row| {
        let (spent, limit) =
            (table::dollars(it.spent_usd), it.limit_usd.map_or("none".into(), table::dollars));
        [it.scope.word().into(), it.name.clone(), period(it).into(), spent, limit, it.state.word().into()]
    };
    table::print(["SCOPE", "NAME", "PERIOD", "SPENT", "LIMIT", "STATE"], rows.iter().map(cells))?;
    if is_subscription {
        say(words::ONLY_A_MEASURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// With whether the login is a subscription.
pub fn list(daemon: &Daemon, all: bool) -> anyhow::Result<(Vec<Row>, bool)> {
    match daemon.ask(Request::Budget(Ask::List { all }))? {
        Response::Budget(Reply::Rows { rows, is_subscription }) => Ok((rows, is_subscription)),
        _ => Err(unexpected()),
    }
}

fn find(rows: &[Row], name: &str) -> anyhow::Result<Scope> {
    let id = |scope: &Scope| match scope {
        Scope::All => "all".to_owned(),
        Scope::Project(project) => project.display().to_string(),
        Scope::Automation(id) => id.to_string(),
        Scope::Order(id) => id.to_string(),
    };
    if let Some(row) = rows.iter().find(|it| id(&it.scope).eq_ignore_ascii_case(name)) {
        return Ok(row.scope.clone());
    }
    let mut named: Vec<&Scope> =
        rows.iter().filter(|it| it.name.eq_ignore_ascii_case(name)).map(|it| &it.scope).collect();
    named.dedup();
    let folder = std::fs::canonicalize(name).ok().map(Scope::Project);
    match named[..] {
        [scope] => Ok(scope.clone()),
        [] if let Some(row) = rows.iter().find(|it| Some(&it.scope) == folder.as_ref()) => {
            Ok(row.scope.clone())
        }
        [] => bail!("no budget is for {}; `fm budget --all` lists them", one_line(name)),
        _ => {
            let ids: Vec<String> = named.into_iter().map(id).collect();
            bail!("several budgets have that name; give one of {}", one_line(&ids.join(", ")))
        }
    }
}
