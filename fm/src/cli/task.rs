use std::process::ExitCode;

use anyhow::anyhow;
use fleet::team::{OrderId, TaskId};
use fleet::text::{one_line, shorten};
use serde_json::{Value, json};

use super::send::text_or_stdin;
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::team;

const RETRY: &str = "Please take this task up again. See what is done already, and finish it.";
const MAX_MADE_TITLE: usize = 60;

/// Add a task to an order, or message, stop or retry one
///
/// These are a lead's own tools, so slots, dependencies and the plan's approval hold for you too.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Queue a task, and print its id
    Add(Box<Add>),
    /// Send a task a message. One that has ended is queued again, and goes on with its conversation
    Send {
        /// Interrupt its turn first
        #[arg(long)]
        now: bool,
        /// Its id, such as T7
        task: TaskId,
        /// The message; - reads it from standard input
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Stop a task and free its slot. Its worktree and branch are kept
    Stop {
        /// Why, for its history
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        /// Its id, such as T7
        task: TaskId,
    },
    /// Set a task that failed, was stopped or is idle to work again
    Retry {
        /// Its id, such as T7
        task: TaskId,
    },
}

#[derive(clap::Args)]
struct Add {
    /// By default, the first line of the prompt
    #[arg(short, long)]
    title: Option<String>,
    /// Only a writer may change files
    #[arg(short, long, value_parser = ["write", "read", "review"], ignore_case = true)]
    kind: Option<String>,
    /// Start once these tasks are done, from their work
    #[arg(long, value_name = "TASK", value_delimiter = ',')]
    after: Vec<TaskId>,
    /// The files that it is meant to change; may be repeated
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// For a review: the task or branch to review
    #[arg(long, value_name = "TASK|BRANCH")]
    pr: Option<String>,
    /// Its place in the queue
    #[arg(long, value_parser = ["low", "normal", "high", "critical"], ignore_case = true)]
    priority: Option<String>,
    /// The profile that chooses its model and effort
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Another of the project's repositories, to work in
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
    /// Tasks whose work it only seems to repeat
    #[arg(long, value_name = "TASK", value_delimiter = ',', requires = "not_duplicate_why")]
    not_duplicate_of: Vec<TaskId>,
    /// How it differs from those
    #[arg(long, value_name = "TEXT")]
    not_duplicate_why: Option<String>,
    /// The order's id, such as W3
    order: OrderId,
    /// What it is to do; - reads it from standard input
    prompt: String,
}

pub fn run(daemon: &Daemon, Args { action }: Args) -> Outcome {
    let (tool, arguments) = match action {
        Action::Add(task) => return add(daemon, *task),
        Action::Send { now, task, text } => {
            ("message_agent", json!({"taskId": task, "message": text_or_stdin(text)?, "now": now}))
        }
        Action::Stop { reason, task } => ("stop_agent", given(json!({"taskId": task, "reason": reason}))),
        Action::Retry { task } => {
            team::may_retry(&daemon.task(task)?).map_err(|why| anyhow!(why))?;
            ("message_agent", json!({"taskId": task, "message": RETRY}))
        }
    };
    daemon.tool(tool, arguments).map(|_| ExitCode::SUCCESS)
}

/// Without the parameters that were not given.
fn given(mut arguments: Value) -> Value {
    if let Some(all) = arguments.as_object_mut() {
        all.retain(|_, it| !it.is_null() && *it != json!([]));
    }
    arguments
}

fn add(daemon: &Daemon, task: Add) -> Outcome {
    let prompt = text_or_stdin(task.prompt)?;
    let first_line = || shorten(&one_line(prompt.trim().lines().next().unwrap_or_default()), MAX_MADE_TITLE);
    let arguments = json!({
        "workstreamId": task.order,
        "title": task.title.unwrap_or_else(first_line),
        "prompt": prompt,
        "kind": task.kind.map(|it| it.to_lowercase()),
        "dependsOn": task.after,
        "paths": task.paths,
        "pr": task.pr,
        "priority": task.priority.map(|it| it.to_lowercase()),
        "profile": task.profile,
        "repo": task.repo,
        "notDuplicateOf": task.not_duplicate_of,
        "notDuplicateWhy": task.not_duplicate_why,
    });
    let result = daemon.tool("spawn_agent", given(arguments))?;
    let id = result["taskId"].as_str().ok_or_else(unexpected)?;
    print(format!("{id}\n"))?;
    if let Some(why) = result["why"].as_str().filter(|_| result["state"] == "queued") {
        say(format_args!("{id} {}", one_line(why)));
    }
    Ok(ExitCode::SUCCESS)
}
