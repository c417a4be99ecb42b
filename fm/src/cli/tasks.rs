use std::path::Path;
use std::process::ExitCode;

use fleet::SessionId;
use fleet::host::LOCAL;
use fleet::team::{Move, OrderId, Priority, Task, TaskId, TaskKind, TaskState};
use fleet::text::{one_line, shorten};
use fleet::train::{ChangeId, ChangeState};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};
use crate::{table, team};

/// List the tasks of open orders, or show one with its prompt, result, files and history
#[derive(clap::Args)]
pub struct Args {
    /// Also those of closed orders
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// Only this order's, such as W3, or only this task, such as T7
    #[arg(value_name = "ORDER|TASK", value_parser = only)]
    only: Option<Only>,
}

#[derive(Clone, Copy)]
enum Only {
    Order(OrderId),
    Task(TaskId),
}

fn only(text: &str) -> Result<Only, &'static str> {
    let either = text.parse().map(Only::Task).or_else(|_| text.parse().map(Only::Order));
    either.map_err(|_| "give an order's id, such as W3, or a task's, such as T7")
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    id: TaskId,
    title: &'a str,
    state: TaskState,
    branch: Option<&'a str>,
    order: OrderId,
    kind: TaskKind,
    /// That of its session and worktree.
    host: &'a str,
    session: Option<SessionId>,
    change: Option<ChangeId>,
    change_state: Option<ChangeState>,
    worktree: Option<&'a Path>,
    result: Option<&'a str>,
    why: Option<&'a str>,
    depends_on: &'a [TaskId],
    overlaps: &'a [TaskId],
    project: &'a Path,
    repo: &'a Path,
    priority: Priority,
    profile: Option<&'a str>,
    paths: &'a [String],
    files: &'a [String],
    cost_usd: Option<f64>,
    created_at: Timestamp,
    state_since: Timestamp,
    prompt: &'a str,
    history: &'a [Move],
}

fn row(task: &Task) -> Row<'_> {
    Row {
        id: task.id,
        title: &task.title,
        state: task.state,
        branch: task.branch(),
        order: task.order,
        kind: task.kind,
        host: task.host.as_deref().unwrap_or(LOCAL),
        session: task.session,
        change: task.change.map(|(id, _)| id),
        change_state: task.change.map(|(_, state)| state),
        worktree: task.worktree.as_ref().map(|it| &*it.path),
        result: task.result.as_deref(),
        why: task.why.as_deref(),
        depends_on: &task.depends_on,
        overlaps: &task.overlaps,
        project: &task.project,
        repo: &task.repo,
        priority: task.priority,
        profile: task.profile.as_deref(),
        paths: &task.paths,
        files: &task.files,
        cost_usd: task.cost_usd,
        created_at: task.created_at,
        state_since: task.state_since,
        prompt: &task.prompt,
        history: &task.history,
    }
}

pub fn run(daemon: &Daemon, Args { all, json, only }: Args) -> Outcome {
    let tasks: Vec<Task> = match only {
        Some(Only::Task(id)) => vec![daemon.task(id)?],
        Some(Only::Order(id)) => daemon.teams(Some(id), all)?.tasks.into_values().collect(),
        None => daemon.teams(None, all)?.tasks.into_values().collect(),
    };
    match (only, &tasks[..]) {
        _ if json => table::print_json(tasks.iter().map(row))?,
        (Some(Only::Task(id)), [task]) => {
            let train =
                task.change.map(|(id, _)| daemon.train(Some(id), true)).transpose()?.unwrap_or_default();
            let mut sheet = team::task_sheet(
                task,
                train.of_task(id),
                std::env::home_dir().as_deref(),
                &TimeZone::system(),
            );
            let host = task.host.as_ref().map(|it| format!("{it}:")).unwrap_or_default();
            sheet.splice(1..1, task.session.map(|it| ("Session", vec![format!("{host}{it}")])));
            print(format!("{id} {}, of {}\n\n{}", one_line(&task.title), task.order, team::text(&sheet)))?
        }
        (Some(Only::Order(id)), []) => {
            say(format_args!("{id} has no tasks; `fm task add {id} PROMPT` adds one"))
        }
        (_, []) if all => say("no tasks; a lead starts them, and `fm lead TEXT` gives it an order"),
        (_, []) => say("no open order has tasks; `fm lead TEXT` gives an order"),
        _ => list(&tasks)?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn list<'a>(tasks: impl IntoIterator<Item = &'a Task>) -> std::io::Result<()> {
    let now = Timestamp::now();
    let cells = |task: &Task| {
        let news = team::news(task).map(|it| shorten(&one_line(it), 120));
        [
            task.id.to_string(),
            task.order.to_string(),
            task.kind.word().to_owned(),
            task.host.iter().fold(task.state.word().to_owned(), |state, host| format!("{state} on {host}")),
            table::age(task.state_since, now),
            team::ids(&task.depends_on),
            task.change.map(|(id, state)| format!("{id} {}", state.word())).unwrap_or_default(),
            task.cost_usd.map(table::dollars).unwrap_or_default(),
            shorten(&one_line(&task.title), 40),
            team::overlap(task).into_iter().chain(news).collect::<Vec<_>>().join("; "),
        ]
    };
    table::print(
        ["ID", "ORDER", "KIND", "STATE", "FOR", "AFTER", "CHANGE", "COST", "TITLE", "NOTE"],
        tasks.into_iter().map(cells),
    )
}
