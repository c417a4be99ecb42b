use std::collections::BTreeMap;
use std::process::ExitCode;

use fleet::Session;
use fleet::agent::Tokens;
use fleet::host::LOCAL;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::{remote, table};

/// Show what Claude sessions have cost, on this machine and every host
///
/// The figures are Claude Code's own, in US dollars at API prices; on a subscription they are what the use
/// would have cost. fm estimates nothing, and says where there is no figure. A session that you remove
/// takes its cost with it, though not out of `fm budget`.
#[derive(clap::Args)]
pub struct Args {
    /// What to add up by
    #[arg(long, value_enum, default_value_t = By::Session)]
    by: By,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Ended sessions always count, so this changes nothing
    #[arg(short, long, hide = true)]
    all: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    Session,
    Project,
    Day,
}

#[derive(Default, Serialize)]
struct Row {
    /// Under the names that the grouping gives them.
    #[serde(flatten)]
    key: BTreeMap<&'static str, String>,
    /// Null if none of its sessions has a figure.
    cost_usd: Option<f64>,
    sessions: usize,
    /// How many of those have none.
    unknown: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<Tokens>,
}

pub fn run(daemon: &Daemon, Args { by, json, .. }: Args) -> Outcome {
    let asked = remote::all_sessions(&daemon.paths, &remote::hosts(&daemon.paths, false)?);
    let mut hosts = vec![(remote::here().to_owned(), daemon.list(true)?)];
    hosts.extend(asked.answers("is left out"));
    let rows = add_up(hosts.iter().flat_map(|(host, all)| all.iter().map(|it| (&**host, &it.session))), by);
    if json {
        table::print_json(rows)?;
    } else if rows.is_empty() {
        say("no Claude session has run yet");
    } else {
        let cost = |cost_usd: Option<f64>, unknown| match (cost_usd, unknown) {
            (None, _) => "unknown".to_owned(),
            (Some(cost), 0) => table::dollars(cost),
            (Some(cost), _) => format!("{} and {unknown} unknown", table::dollars(cost)),
        };
        let count = |row: &Row, part: fn(Tokens) -> u64| {
            row.tokens.map(|tokens| part(tokens).to_string()).unwrap_or_default()
        };
        let cells = |row: &Row| {
            let label =
                row.key.iter().find(|(name, _)| !["id", "host"].contains(name)).map(|it| it.1.clone());
            let host = row.key.get("host").filter(|it| *it != LOCAL).map(|it| format!("{it}:"));
            let label = host.unwrap_or_default() + &label.unwrap_or_default();
            let input = |it: Tokens| it.input.saturating_add(it.cache_read).saturating_add(it.cache_write);
            [label, cost(row.cost_usd, row.unknown), count(row, input), count(row, |it| it.output)]
        };
        let total = cost(
            rows.iter().filter_map(|row| row.cost_usd).reduce(|sum, cost| sum + cost),
            rows.iter().map(|row| row.unknown).sum(),
        );
        let header = match by {
            By::Session => ["SESSION", "COST", "TOKENS IN", "TOKENS OUT"],
            By::Project => ["PROJECT", "COST", "TOKENS IN", "TOKENS OUT"],
            By::Day => ["DAY", "COST", "", ""],
        };
        table::print(
            header,
            rows.iter().map(cells).chain([["total".into(), total, String::new(), String::new()]]),
        )?;
        if super::budget::list(daemon, false).is_ok_and(|(_, is_subscription)| is_subscription) {
            say(fleet::budget::words::ONLY_A_MEASURE);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn add_up<'a>(sessions: impl Iterator<Item = (&'a str, &'a Session)>, by: By) -> Vec<Row> {
    let mut rows: BTreeMap<String, Row> = BTreeMap::new();
    for (host, session, agent) in sessions.filter_map(|(host, it)| Some((host, it, it.agent.as_ref()?))) {
        // With no prompt there was nothing to pay for.
        let cost = agent.cost_usd().or(agent.worked_at.is_none().then_some(0.0));
        let shares = match by {
            By::Session => vec![(
                format!("{}{}{host}", session.started_at.as_nanosecond(), session.id),
                vec![
                    ("id", remote::qualified(host, session.id)),
                    ("host", host.to_owned()),
                    ("name", session.name.clone()),
                ],
                cost,
            )],
            By::Project => {
                let project = session.repo.clone().unwrap_or(session.cwd.clone());
                vec![(project.clone(), vec![("project", project)], cost)]
            }
            By::Day => {
                let unknown = cost.is_none().then(|| (protocol::local(session.started_at).date(), None));
                let days = agent.spend.iter().map(|(day, cost)| (*day, Some(*cost))).chain(unknown);
                days.map(|(day, cost)| (day.to_string(), vec![("day", day.to_string())], cost)).collect()
            }
        };
        for (order, key, cost) in shares {
            let row =
                rows.entry(order).or_insert_with(|| Row { key: key.into_iter().collect(), ..Row::default() });
            row.cost_usd = row.cost_usd.into_iter().chain(cost).reduce(|sum, cost| sum + cost);
            (row.sessions, row.unknown) = (row.sessions + 1, row.unknown + usize::from(cost.is_none()));
            row.tokens = (by != By::Day).then(|| row.tokens.into_iter().chain([agent.tokens()]).sum());
        }
    }
    rows.into_values().collect()
}
