use std::collections::HashMap;
use std::path::Path;
use std::process::ExitCode;

use fleet::agent::{Agent, Tokens};
use fleet::text::{one_line, shorten};
use fleet::{Kind, State};
use jiff::Timestamp;
use protocol::Listed;
use protocol::hosts::Known;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::{remote, table};

/// List sessions, on this machine and every host
#[derive(clap::Args)]
pub struct Args {
    /// Also those that have ended
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    /// With its host, unless any command finds it without.
    id: String,
    name: &'a str,
    host: &'a str,
    /// When its host was last heard from, unless that is live.
    stale_since: Option<Timestamp>,
    repo: Option<&'a str>,
    cwd: &'a str,
    pid: Option<u32>,
    state: State,
    clients: usize,
    started_at: Timestamp,
    ended_at: Option<Timestamp>,
    exit_code: Option<i32>,
    /// Null while it is not known.
    cost_usd: Option<f64>,
    command: &'a str,
    kind: &'a str,
    state_since: Timestamp,
    doing: Option<&'a str>,
    branch: Option<&'a str>,
    changed_files: Option<usize>,
    model: Option<&'a str>,
    permission_mode: Option<&'a str>,
    context_percent: Option<f64>,
    tokens: Option<Tokens>,
    conversation: Option<&'a str>,
    worktree: Option<&'a Path>,
    unseen: bool,
    rows: Option<u16>,
    cols: Option<u16>,
}

impl<'a> From<&'a Listed> for Row<'a> {
    fn from(Listed { session, clients, size }: &'a Listed) -> Row<'a> {
        let agent = session.agent.as_deref();
        let checkout = agent.and_then(|agent| agent.checkout.as_ref());
        Row {
            id: remote::own(session.id),
            name: &session.name,
            host: remote::here(),
            stale_since: None,
            repo: session.repo.as_deref(),
            cwd: &session.cwd,
            pid: session.pid,
            state: session.state,
            clients: *clients,
            started_at: session.started_at,
            ended_at: session.ended_at,
            exit_code: session.exit_code,
            cost_usd: agent.and_then(Agent::cost_usd),
            kind: match session.kind {
                Kind::Claude => "managed",
                Kind::Observed => "observed",
                Kind::Program => "program",
            },
            state_since: session.state_since,
            doing: session.doing(),
            branch: checkout.and_then(|it| it.branch.as_deref()),
            changed_files: checkout.map(|it| it.files),
            model: agent.and_then(|it| Some(&*it.model.as_ref()?.what)),
            permission_mode: agent.and_then(|it| Some(&*it.permission_mode.as_ref()?.what)),
            context_percent: agent.and_then(|it| Some(it.context_percent.as_ref()?.what)),
            tokens: agent.map(Agent::tokens),
            conversation: session.conversation(),
            worktree: session.worktree.as_ref().map(|it| &*it.path),
            unseen: session.is_unseen,
            command: &session.command,
            rows: size.map(|size| size.rows()),
            cols: size.map(|size| size.cols()),
        }
    }
}

pub fn run(daemon: &Daemon, Args { all, json }: Args) -> Outcome {
    let sessions = daemon.list(all)?;
    let mut hosts = remote::hosts(&daemon.paths, true)?;
    // The hosts on which each word is an id or a name, as far as a command would look for it.
    let mut places: HashMap<String, Vec<String>> = HashMap::new();
    let ours = sessions.iter().filter(|_| !hosts.is_empty()).map(|it| (remote::here(), it));
    for (host, it) in
        ours.chain(hosts.iter().flat_map(|it| it.sessions.iter().map(|row| (&*it.host.name, row))))
    {
        for word in [it.session.id.to_string(), it.session.name.clone()] {
            places.entry(word).or_default().push(host.to_owned());
        }
    }
    if all {
        let mut whole: HashMap<_, _> = remote::all_sessions(&daemon.paths, &hosts)
            .answers("is shown as last known")
            .into_iter()
            .collect();
        for known in &mut hosts {
            whole.remove(&known.host.name).into_iter().for_each(|it| known.sessions = it);
        }
    } else {
        hosts.iter().filter_map(|it| it.host.trouble()).for_each(say);
        hosts.iter_mut().for_each(|it| it.sessions.retain(|it| !it.session.has_ended()));
    }
    let theirs = hosts.iter().flat_map(|Known { host, sessions, .. }| {
        sessions.iter().map(|it| Row { host: &host.name, stale_since: host.stale_since, ..it.into() })
    });
    let rows = sessions.iter().map(Row::from).chain(theirs).map(|mut row| {
        if !hosts.is_empty() && !places.get(&row.id).is_some_and(|it| it.iter().all(|host| host == row.host))
        {
            row.id = format!("{}:{}", row.host, row.id);
        }
        row
    });
    if json {
        table::print_json(rows)?;
    } else if sessions.is_empty() && hosts.iter().all(|it| it.sessions.is_empty()) {
        say(format_args!("no sessions{}; `fm claude` starts one", if all { "" } else { " are running" }));
    } else {
        let now = Timestamp::now();
        table::print_by_host(
            !hosts.is_empty(),
            ["ID", "NAME", "HOST", "STATE", "FOR", "BRANCH", "FILES", "COST", "DOING"],
            rows.map(|row| cells(row, now)),
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn cells(row: Row, now: Timestamp) -> [String; 9] {
    let note = match (row.exit_code, row.kind, row.clients) {
        (Some(code), ..) => format!(" ({code})"),
        (_, "observed", _) => " (observed)".to_owned(),
        (_, _, 1..) => " (attached)".to_owned(),
        _ => String::new(),
    };
    [
        row.id,
        shorten(row.name, 80),
        remote::label(row.host, row.stale_since, now),
        format!("{}{note}", row.state.word()),
        table::age(row.state_since, now),
        shorten(row.branch.unwrap_or_default(), 24),
        row.changed_files.filter(|&files| files > 0).map(|files| files.to_string()).unwrap_or_default(),
        row.cost_usd.map(table::dollars).unwrap_or_default(),
        shorten(
            &one_line(if row.kind == "program" { row.command } else { row.doing.unwrap_or_default() }),
            120,
        ),
    ]
}
