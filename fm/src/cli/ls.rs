use std::path::Path;
use std::process::ExitCode;

use fleet::agent::{Agent, Tokens};
use fleet::text::{one_line, shorten};
use fleet::{Kind, SessionId, State};
use jiff::Timestamp;
use protocol::Listed;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::table;

/// List sessions
#[derive(clap::Args, Default)]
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
    id: SessionId,
    name: &'a str,
    host: &'a str,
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
            id: session.id,
            name: &session.name,
            host: "local",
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
    let rows = sessions.iter().map(Row::from);
    if json {
        table::print_json(rows)?;
    } else if sessions.is_empty() {
        say(format_args!("no sessions{}; `fm claude` starts one", if all { "" } else { " are running" }));
    } else {
        let now = Timestamp::now();
        table::print(
            ["ID", "NAME", "STATE", "FOR", "BRANCH", "FILES", "COST", "DOING"],
            rows.map(|row| cells(row, now)),
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn cells(row: Row, now: Timestamp) -> [String; 8] {
    let note = match (row.exit_code, row.kind, row.clients) {
        (Some(code), ..) => format!(" ({code})"),
        (_, "observed", _) => " (observed)".to_owned(),
        (_, _, 1..) => " (attached)".to_owned(),
        _ => String::new(),
    };
    [
        row.id.to_string(),
        row.name.to_owned(),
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
