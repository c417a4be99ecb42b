//! Listing automations, their runs and their revisions.

use anyhow::Context;
use fleet::automation::{Definition, Revision, RunId};
use fleet::budget::words::of_limit;
use fleet::text::{counted, one_line, printable_lines};
use jiff::{SignedDuration, Timestamp};
use protocol::automation::{Ask, Reply, Row, RunRow};
use protocol::{Request, Response};

use super::{One, ask, named, only_row};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{print, say};
use crate::{table, team};

const RUNS_LISTED: usize = 50;

/// Show one, with its prompt, its next runs and its spend
#[derive(clap::Args)]
pub struct Show {
    /// Print its definition instead
    #[arg(long)]
    toml: bool,
    /// Print the definition as it was at this revision
    #[arg(long, value_name = "NUMBER")]
    revision: Option<u32>,
    #[command(flatten)]
    one: One,
}

/// In this machine's zone.
fn clock(at: Timestamp) -> String {
    protocol::local(at).strftime("%a %Y-%m-%d %H:%M").to_string()
}

/// What it will do, in a line.
pub fn outlook(Row { id, state, why, schedule, next_run_at, .. }: &Row) -> String {
    let next = match (schedule.as_ref().zip(*next_run_at), &**state) {
        (Some((schedule, at)), _) => {
            format!(": {schedule}; next on {} {}", clock(at), protocol::local(at).strftime("%Z"))
        }
        (None, "active") if schedule.is_none() => format!(", with no schedule; `fm auto run {id}` runs it"),
        (None, "active") => ", but its schedule has no moment left before its stop.at".into(),
        _ => String::new(),
    };
    format!(
        "{id} is {state}{next}{}",
        why.as_ref().map(|it| format!("; {}", one_line(it))).unwrap_or_default()
    )
}

pub fn list(daemon: &Daemon, all: bool, json: bool) -> anyhow::Result<()> {
    let Reply::Automations(rows) = ask(daemon, Ask::List { all })? else { return Err(unexpected()) };
    if json {
        return Ok(table::print_json(rows)?);
    } else if rows.is_empty() {
        say("no automations; `fm auto add NAME --prompt TEXT --cron '0 9 * * 1-5'` makes one");
        return Ok(());
    }
    let cells = |it: Row| {
        let last = it.last_run.map(|run| format!("{} {}", run.id, run.outcome.word()));
        let flag = (it.abandoned > 0).then(|| format!("{} abandoned", it.abandoned));
        [
            it.id.to_string(),
            it.name,
            team::project_name(&it.project),
            it.state,
            it.next_run_at.map(clock).unwrap_or_default(),
            flag.or(last).unwrap_or_default(),
            of_limit(it.spent_today_usd, it.daily_usd),
            it.why.or(it.schedule).unwrap_or_default(),
        ]
    };
    Ok(table::print(
        ["ID", "NAME", "PROJECT", "STATE", "NEXT", "LAST", "TODAY", "SCHEDULE"],
        rows.into_iter().map(cells),
    )?)
}

fn revisions(daemon: &Daemon, name: &str, limit: usize) -> anyhow::Result<Vec<Revision>> {
    let Reply::Revisions(all) = ask(daemon, Ask::Revisions { of: named(name), limit })? else {
        return Err(unexpected());
    };
    Ok(all)
}

/// With the automation's id, as its name may change.
pub fn last_revision(daemon: &Daemon, name: &str) -> anyhow::Result<(String, Revision)> {
    let id = only_row(ask(daemon, Ask::Describe(named(name)))?)?.id.to_string();
    let last = revisions(daemon, &id, 1)?.pop().context("its definition is not in the store")?;
    Ok((id, last))
}

/// As it is into a pipe or a file, and made safe on a terminal.
fn print_document(text: &str) -> anyhow::Result<()> {
    use std::io::IsTerminal;
    let safe = || printable_lines(&text.replace("\r\n", "\n")).map(|line| line + "\n").collect::<String>();
    Ok(if std::io::stdout().is_terminal() { print(safe()) } else { print(text) }?)
}

pub fn one(daemon: &Daemon, Show { toml, revision, one }: Show) -> anyhow::Result<()> {
    let name = &one.automation;
    if let Some(number) = revision {
        let found = revisions(daemon, name, usize::MAX)?.into_iter().find(|it| it.number == number);
        return print_document(&found.context("it has no such revision; `fm auto history` lists them")?.text);
    }
    let (id, last) = last_revision(daemon, name)?;
    if toml {
        return print_document(&last.text);
    }
    let (row, it) = (only_row(ask(daemon, Ask::Describe(named(&id)))?)?, Definition::parse(&last.text)?);
    let schedule = it.schedule().ok().flatten();
    let next = std::iter::successors(row.next_run_at, |&at| schedule.as_ref()?.after(at));
    let next = next.take(3).take_while(|at| it.stops_at().is_none_or(|last| *at <= last));
    let stops = [
        (!it.stop_at.is_empty()).then(|| format!("after {}", it.stop_at)),
        (it.stop_runs > 0).then(|| format!("after {}", counted(it.stop_runs as usize, "run"))),
        it.stops_when_done.then(|| "when nothing is left to do".into()),
    ];
    let spent =
        [(row.spent_today_usd, row.daily_usd, "today"), (row.spent_month_usd, row.monthly_usd, "this month")];
    let sheet = team::sheet([
        ("Held", row.why.into_iter().collect()),
        ("Project", vec![table::folder(&row.project.to_string_lossy(), std::env::home_dir().as_deref())]),
        ("Schedule", row.schedule.into_iter().collect()),
        ("Next", next.map(clock).collect()),
        ("Stops", stops.into_iter().flatten().collect()),
        ("Spent", spent.map(|(spent, limit, when)| format!("{} {when}", of_limit(spent, limit))).into()),
        (
            "Last run",
            row.last_run
                .map(|it| format!("{} {} {}", it.id, it.outcome.word(), it.note))
                .into_iter()
                .collect(),
        ),
        ("Plans", vec![if it.terms.plan_gate { "need your approval" } else { "need no approval" }.into()]),
        ("Profile", vec![it.terms.profile]),
        ("Tools", it.terms.tools),
        ("Secrets", it.terms.secrets.iter().map(|(name, key)| format!("{name}, from {key}")).collect()),
        ("Hosts", it.terms.hosts),
        ("Prompt", vec![it.prompt]),
    ]);
    Ok(print(format!(
        "{id} {}: {}, revision {}\n\n{}",
        one_line(&row.name),
        row.state,
        row.revision,
        team::text(&sheet)
    ))?)
}

pub fn history(daemon: &Daemon, name: &str, json: bool) -> anyhow::Result<()> {
    let all = revisions(daemon, name, usize::MAX)?;
    if json {
        return Ok(table::print_json(all)?);
    }
    let read: Vec<_> = all.iter().map(|it| Definition::parse(&it.text).unwrap_or_default()).collect();
    let cells = |(index, it): (usize, &Revision)| {
        let before = index.checked_sub(1).map(|index| &read[index]);
        let keys = fleet::settings::automation::ALL.iter();
        let changed =
            keys.filter(|key| before.is_some_and(|before| key.text(before) != key.text(&read[index])));
        [
            it.number.to_string(),
            clock(it.at),
            it.by.word().into(),
            changed.map(|it| it.key).collect::<Vec<_>>().join(", "),
        ]
    };
    Ok(table::print(["REVISION", "AT", "BY", "CHANGED"], all.iter().enumerate().map(cells))?)
}

pub fn runs(daemon: &Daemon, name: &str, all: bool, json: bool) -> anyhow::Result<()> {
    let limit = if all { usize::MAX } else { RUNS_LISTED };
    let Reply::Runs(runs) = ask(daemon, Ask::Runs { of: named(name), limit })? else {
        return Err(unexpected());
    };
    if json {
        return Ok(table::print_json(runs)?);
    } else if runs.is_empty() {
        say("it has not run yet; `fm auto run` runs it now");
        return Ok(());
    }
    let cells = |it: RunRow| {
        let moment = it.cause.as_ref().filter(|_| it.trigger == "schedule").and_then(|it| it.parse().ok());
        let if_begun = |text: String| it.order.map(|_| text).unwrap_or_default();
        let tokens = it.tokens.input + it.tokens.output + it.tokens.cache_read + it.tokens.cache_write;
        [
            it.id.to_string(),
            clock(moment.unwrap_or(it.started_at)),
            it.trigger.clone(),
            it.order.map(String::from).unwrap_or_default(),
            it.outcome.word().into(),
            if_begun(format!("{:#}", SignedDuration::from_secs(it.duration_secs))),
            if_begun(tokens.to_string()),
            if_begun(table::dollars(it.cost_usd)),
            one_line(&it.note),
        ]
    };
    let header = ["ID", "AT", "TRIGGER", "ORDER", "OUTCOME", "TOOK", "TOKENS", "COST", "NOTE"];
    Ok(table::print(header, runs.into_iter().map(cells))?)
}

pub fn body(daemon: &Daemon, name: &str, run: RunId) -> anyhow::Result<()> {
    let Response::Text(text) = daemon.ask(Request::Automation(Ask::Payload(named(name), run)))? else {
        return Err(unexpected());
    };
    print_document(&text)
}
