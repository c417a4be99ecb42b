use std::process::ExitCode;

use fleet::audit;
use fleet::request::{Format, Kind, Request, RequestId};
use fleet::text::{one_line, printable_lines, shorten};
use fleet::tier::Tier;
use jiff::Timestamp;
use protocol::Waiting;
use protocol::hosts::Known;
use serde_json::{Value, json};

use super::audit::closed_requests;
use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};
use crate::remote::{self, Asked, Listings};
use crate::table;

/// List what waits for you, or show one request whole
///
/// Permission prompts, questions, plans and start-up dialogs of every session and host are here, each with its risk
/// tier. Answer with `fm allow`, `fm deny` or `fm answer`.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Also what has been answered or has expired, as far as the audit has it
    #[arg(short, long, conflicts_with = "request")]
    all: bool,
    /// Show all of this one, such as Q7 or box:Q7
    request: Option<RequestId>,
}

struct Row<'a> {
    /// With its host, unless it is this machine's and can be no other's.
    id: String,
    host: &'a str,
    stale_since: Option<Timestamp>,
    waiting: &'a Waiting,
}

/// Notes what is shown, so that no id of those is later taken for another host's.
fn rows<'a>(daemon: &Daemon, ours: &'a [Waiting], hosts: &'a [Known]) -> Vec<Row<'a>> {
    let row = |waiting: &'a Waiting| Row {
        id: remote::own(waiting.request.id),
        host: remote::here(),
        stale_since: None,
        waiting,
    };
    let theirs = hosts.iter().flat_map(|Known { host, inbox, .. }| {
        inbox.iter().map(|it| Row {
            id: host.qualify(it.request.id),
            host: &host.name,
            stale_since: host.stale_since,
            waiting: it,
        })
    });
    let mut rows: Vec<Row> = ours.iter().map(row).chain(theirs).collect();
    if !hosts.is_empty() {
        let mut listings = Listings::read(&daemon.paths);
        listings.add(rows.iter().map(|it| (it.host, it.waiting.request.id)));
        for row in &mut rows[..ours.len()] {
            if listings.hosts(row.waiting.request.id).any(|it| it != row.host) {
                row.id = format!("{}:{}", row.host, row.id);
            }
        }
    }
    rows
}

struct Closed {
    /// With its host if there are hosts, where the same number may be open.
    id: Option<String>,
    host: String,
    row: audit::Row,
}

fn closed(daemon: &Daemon, hosts: &[Known]) -> anyhow::Result<Vec<Closed>> {
    let asked = Asked::new(&daemon.paths, hosts, remote::PATIENCE, |paths, host| {
        closed_requests(|request| Ok(remote::converse(paths, host, &request)?.0))
    });
    let ours = (remote::here().to_owned(), closed_requests(|request| daemon.ask(request))?);
    let mut closed = Vec::new();
    for (host, rows) in [ours].into_iter().chain(asked.answers("is shown as last known")) {
        let id = |id| if hosts.is_empty() { remote::own(id) } else { format!("{host}:{id}") };
        closed.extend(rows.into_iter().map(|row| Closed {
            id: row.request.map(id),
            host: host.clone(),
            row,
        }));
    }
    Ok(closed)
}

pub fn run(daemon: &Daemon, Args { json, all, request }: Args) -> Outcome {
    let (ours, mut hosts) = (daemon.inbox(request)?, remote::hosts(&daemon.paths, true)?);
    if request.is_some() {
        hosts.iter_mut().for_each(|it| it.inbox.retain(|it| Some(it.request.id) == request));
    } else if !all {
        hosts.iter().filter_map(|it| it.host.trouble()).for_each(say);
    }
    let mut waiting = rows(daemon, &ours, &hosts);
    waiting.truncate(if request.is_some() { ours.len() } else { usize::MAX });
    let closed = if all { closed(daemon, &hosts)? } else { Vec::new() };
    if json {
        table::print_json(closed.iter().map(closed_json).chain(waiting.iter().map(as_json)))?;
    } else if request.is_some() {
        print(waiting.iter().map(whole).collect::<String>())?;
    } else if waiting.is_empty() && closed.is_empty() {
        say("nothing waits for you");
    } else {
        let now = Timestamp::now();
        let row = |Row { id, host, stale_since, waiting: Waiting { request: it, name, .. } }: &Row| {
            let miss = if it.miss.is_some() { "(your answer missed) " } else { "" };
            [
                id.clone(),
                shorten(name, 80),
                remote::label(host, *stale_since, now),
                table::age(it.opened_at, now),
                it.verdict.tier.word().into(),
                it.tool()
                    .filter(|_| it.content.kind == Kind::Permission)
                    .unwrap_or(it.content.kind.word())
                    .into(),
                format!("{miss}{}", shorten(&it.content.summary, 60)),
                it.verdict.why.clone(),
            ]
        };
        let closed_row = |Closed { id, host, row: it }: &Closed| {
            let (id, session) = (id.clone(), it.session.map(|id| id.to_string()));
            let cells =
                [id, session, Some(it.action.word()), it.tier.map(|it| it.word().into()), it.tool.clone()];
            let [id, session, state, tier, tool] = cells.map(Option::unwrap_or_default);
            [
                id,
                session,
                host.clone(),
                state,
                tier,
                tool,
                shorten(&one_line(it.summary()), 60),
                String::new(),
            ]
        };
        let rows = closed.iter().map(closed_row).chain(waiting.iter().map(row));
        table::print_by_host(
            !hosts.is_empty(),
            ["ID", "SESSION", "HOST", "FOR", "TIER", "WHAT", "SUMMARY", "WHY"],
            rows,
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn as_json(Row { id, host, stale_since, waiting: Waiting { request, name, repo } }: &Row) -> Value {
    let Request { id: _, session, opened_at, content, verdict, call, options, miss } = request;
    json!({
        "id": id, "session": session, "kind": content.kind.word(), "tier": verdict.tier, "tool": request.tool(),
        "summary": content.summary, "why": verdict.why, "state": "open", "name": name, "repo": repo,
        "opened_at": opened_at, "body": Some(&content.body).filter(|it| !it.is_empty()), "notes": content.notes,
        "questions": if let Kind::Question(questions) = &content.kind { Some(questions) } else { None },
        "options": options, "cwd": call.as_ref().map(|it| &it.cwd),
        "subagent": call.as_ref().map(|it| &it.agent).filter(|it| !it.is_empty()), "miss": miss,
        "host": host, "stale_since": stale_since,
    })
}

fn closed_json(Closed { id, host, row }: &Closed) -> Value {
    json!({
        "id": id, "session": row.session, "kind": row.kind, "tier": row.tier, "tool": row.tool,
        "summary": row.summary(), "why": row.detail(), "state": row.action, "repo": row.repo,
        "host": host, "stale_since": null,
    })
}

/// The agent's text is behind a bar, so that none of it can pass for ours.
fn whole(Row { id, waiting: Waiting { request, name, .. }, .. }: &Row) -> String {
    let Request { content, verdict, call, options, miss, .. } = request;
    let has_colour =
        remote::prints_to_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    let quote = |text: &str, is_diff: bool| -> String {
        let line = |line: String| match line.chars().next().filter(|_| is_diff && has_colour) {
            Some('+') => format!("│ \x1b[32m{line}\x1b[m\n"),
            Some('-') => format!("│ \x1b[31m{line}\x1b[m\n"),
            _ => format!("│ {line}\n"),
        };
        printable_lines(text).map(line).collect()
    };
    let what =
        one_line(request.tool().filter(|_| content.kind == Kind::Permission).unwrap_or(content.kind.word()));
    let by = if call.as_ref().is_some_and(|it| !it.agent.is_empty()) { "a subagent of " } else { "" };
    let place = call.as_ref().map(|it| format!(", in {}", one_line(&it.cwd))).unwrap_or_default();
    let mut text = format!("{id}  {what} from {by}{}{place}\n", one_line(name));
    text += &format!("{}: {}\n\n", verdict.tier.word(), one_line(&verdict.why));
    text += &quote(&content.body, content.format == Format::Diff);
    if !content.notes.is_empty() {
        let heading = match content.kind {
            Kind::Landing(_) | Kind::Setting { .. } | Kind::Skill(_) => one_line(&content.summary),
            Kind::Gated(_) => "It runs with no shell and no input:".to_owned(),
            _ => "The agent adds:".to_owned(),
        };
        text += &format!("\n{heading}\n{}", quote(&content.notes.join("\n"), false));
    }
    if !options.is_empty() && !matches!(content.kind, Kind::Question(_)) {
        text += &format!("\nIts dialog offers:\n{}", quote(&options.join("\n"), false));
    }
    text.extend(miss.iter().map(|why| format!("\nYour last answer did not reach it: {}\n", one_line(why))));
    text + &match (&content.kind, verdict.tier) {
        (Kind::Dialog { is_known: false }, _) => "\nAnswer in its terminal.\n".to_owned(),
        (Kind::Question(all), _) => {
            format!("\nfm answer {id}{}  or  fm deny {id}\n", " ANSWER".repeat(all.len()))
        }
        (Kind::Secret(_), _) => format!("\nfm answer {id} -  or  fm deny {id}\n"),
        (Kind::Budget(raise), _) if raise.period.is_some() => {
            format!("\nfm allow {id}  or  fm answer {id} DOLLARS  or  fm deny {id}\n")
        }
        (Kind::Landing(change), _) => format!(
            "\nfm allow {id}  or  fm deny {id} --reason TEXT, which sends {change} back  or  fm deny {id}, which \
             withdraws it\n"
        ),
        (_, Tier::Destructive) => format!("\nfm allow --confirm {id}  or  fm deny {id}\n"),
        _ => format!("\nfm allow {id}  or  fm deny {id}\n"),
    }
}
