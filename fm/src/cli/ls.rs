use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;

use fleet::{Session, SessionId, State};
use jiff::Timestamp;
use protocol::{Listed, Request, Response};
use serde::Serialize;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::{attach, table};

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
    rows: Option<u16>,
    cols: Option<u16>,
}

impl<'a> From<&'a Listed> for Row<'a> {
    fn from(Listed { session, clients, size }: &'a Listed) -> Row<'a> {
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
            cost_usd: None,
            command: &session.command,
            rows: size.map(|size| size.rows()),
            cols: size.map(|size| size.cols()),
        }
    }
}

pub fn run(daemon: &Daemon, Args { all, json }: Args) -> Outcome {
    let Response::Sessions(sessions) = daemon.ask(Request::List { all })? else { return Err(unexpected()) };
    if json {
        print(serde_json::to_string(&sessions.iter().map(Row::from).collect::<Vec<_>>())? + "\n")?;
    } else if sessions.is_empty() {
        say(format_args!("no sessions{}; `fm claude` starts one", if all { "" } else { " are running" }));
    } else {
        let (now, home) = (Timestamp::now(), std::env::home_dir());
        let header = ["ID", "NAME", "STATE", "CLIENTS", "AGE", "FOLDER", "COMMAND"].map(String::from);
        let rows = sessions.iter().map(|listed| columns(listed, now, home.as_deref()));
        let width = attach::terminal_size()
            .filter(|_| std::io::stdout().is_terminal())
            .map(|size| size.cols().into());
        print(table::render([header].into_iter().chain(rows), width))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn columns(Listed { session, clients, .. }: &Listed, now: Timestamp, home: Option<&Path>) -> [String; 7] {
    let Session { id, name, state, cwd, command, started_at, exit_code, .. } = session;
    let state = exit_code.map_or(state.word().to_owned(), |code| format!("{} ({code})", state.word()));
    let folder = match home.and_then(|home| Path::new(cwd).strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", inside.display()).trim_end_matches('/').to_owned(),
        None => cwd.clone(),
    };
    [
        id.to_string(),
        name.clone(),
        state,
        clients.to_string(),
        age(now.duration_since(*started_at).as_secs()),
        folder,
        command.clone(),
    ]
}

fn age(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
