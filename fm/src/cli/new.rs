use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use fleet::caller::Privilege;
use fleet::text::printable;
use fleet::{SessionId, State, message, names};
use protocol::{Request, Response, Start, client};
use repo::worktree::{Safe, Workshop};

use crate::daemon::{Daemon, only_session, unexpected};
use crate::failure::{Outcome, print, say, usage};
use crate::launch::{Place, move_to};
use crate::progress::slow;
use crate::worktree::{self, Interrupts};
use crate::{busy, launch};

/// How long Claude Code is watched for refusing to start. It ends sooner when Claude Code is up.
const WATCH: Duration = Duration::from_secs(3);
const LAST_LINES: usize = 10;

/// Start Claude Code in the background, with a task, and print the session's id
///
/// With --worktree it gets a branch and a checkout of its own, with the ignored files that .worktreeinclude
/// names, the project's setup command run in it, and a port in $FM_PORT.
#[derive(clap::Args)]
pub struct Args {
    /// What to call the session, and its branch
    #[arg(short, long)]
    name: Option<String>,
    /// Work in a new git worktree, on a new branch from HEAD
    #[arg(short, long)]
    worktree: bool,
    #[command(flatten)]
    place: Place,
    /// The first prompt; - reads it from standard input
    task: Option<String>,
    /// Arguments for claude
    #[arg(value_name = "ARG", last = true)]
    args: Vec<OsString>,
}

pub fn run(daemon: &Daemon, Args { name, worktree, place, task, args }: Args) -> Outcome {
    if !claude::args::is_interactive(&args) {
        return Err(usage("these arguments do not open a conversation; pass them to `fm claude` instead"));
    }
    if worktree && claude::args::resumes(&args).is_some() {
        return Err(usage("a conversation is resumed in its own folder; leave out --worktree"));
    }
    let task =
        task.map(|task| anyhow::Ok(message::clean(&super::send::text_or_stdin(task)?)?)).transpose()?;
    let has_args = !args.is_empty();
    let mut start = Start { name, task, ..launch::claude(&daemon.settings, args)? };
    place.apply(&mut start)?;
    daemon.start()?;
    daemon.ensure_person(Privilege::Start)?;
    let id = if worktree {
        start_in_worktree(daemon, start)?
    } else {
        busy::warn(daemon, &start);
        let id = ask_to_start(daemon, start)?;
        if has_args { watch(daemon, id)? } else { id }
    };
    print(format!("{id}\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn ask_to_start(daemon: &Daemon, start: Start) -> anyhow::Result<SessionId> {
    let start = Start { asked_at: jiff::Timestamp::now(), ..start };
    let Response::Started(id) = daemon.ask(Request::Start(start.into()))? else { return Err(unexpected()) };
    Ok(id)
}

fn start_in_worktree(daemon: &Daemon, mut start: Start) -> anyhow::Result<SessionId> {
    let dir = start.launch.cwd.as_path().canonicalize()?;
    let (top, main) = repo::top(&dir).zip(repo::main_path(&dir)).with_context(|| {
        format!("{} is not in a git repository; name one with --repo, or leave out --worktree", shown(&dir))
    })?;
    // deckd checks this too, but only after a setup that may take minutes.
    if let Some(name) = &start.name {
        names::check_name(name, daemon.list(false)?.iter().map(|listed| &listed.session))?;
    }
    let subject = start.name.clone().or(start.task.clone()).unwrap_or_default();
    worktree::with_workshop(daemon, &Interrupts::watch()?, &main, |workshop: &Workshop| {
        let worktree = slow("making the worktree", || workshop.create(&dir, &subject))?;
        let same_folder = worktree.path.join(dir.strip_prefix(&top).unwrap_or(Path::new("")));
        let cwd = same_folder.canonicalize().ok().filter(|it| it.is_dir() && it.starts_with(&worktree.path));
        move_to(&mut start, cwd.as_ref().unwrap_or(&worktree.path));
        start.worktree = Some(worktree.clone());

        let from_setup = workshop.losses(&worktree, Safe::Elsewhere { changes: &[] }).ok();
        let started = ask_to_start(daemon, start).and_then(|id| watch(daemon, id));
        let place = format!("{} on branch {}", shown(&worktree.path), worktree.branch);
        match started.as_ref().map_err(|error| error.downcast_ref()) {
            Ok(_) => say(format_args!("working in {place}")),
            // A deckd that is only slow may start the session yet.
            Err(Some(client::Error::Silent(_))) => say(format_args!("keeping {place}")),
            Err(_) if workshop.losses(&worktree, Safe::Elsewhere { changes: &[] }).ok() != from_setup => {
                say(format_args!("keeping the work in {place}"))
            }
            Err(_) => workshop
                .remove(&worktree, true)
                .unwrap_or_else(|error| say(format_args!("{error}; {place} is left"))),
        }
        started
    })
}

/// If Claude Code ends with an error before it is up, forgets the session and fails with its last words.
fn watch(daemon: &Daemon, id: SessionId) -> anyhow::Result<SessionId> {
    let session = id.to_string();
    let states = State::ALL.into_iter().filter(|state| *state != State::Starting).collect();
    let answer = daemon.ask_within(Request::Wait { session: session.clone(), states }, Some(WATCH));
    let record =
        answer.ok().flatten().and_then(|answer| only_session(answer).ok()).map(|listed| listed.session);
    // One that has run before was resumed, and is not ours to forget.
    let Some(code @ 1..128) = record.filter(|it| it.run == 1).and_then(|it| it.exit_code) else {
        return Ok(id);
    };
    let screen = match daemon.ask(Request::Screen { session: session.clone() }) {
        Ok(Response::Text(screen)) => screen,
        _ => String::new(),
    };
    let lines: Vec<&str> = screen.lines().filter(|line| !line.trim().is_empty()).collect();
    let last =
        lines[lines.len().saturating_sub(LAST_LINES)..].iter().map(|line| format!("\n  {}", printable(line)));
    daemon.ask(Request::Remove { session })?;
    bail!("Claude Code ended at once, with status {code}{}", last.collect::<String>())
}
