use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use fleet::Session;
use fleet::text::{one_line, printable};
use fleet::train::{Change, ChangeId};
use protocol::Request;
use repo::FileChange;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say, usage};
use crate::table;

/// How long a session that has just started may take to get its baseline.
const PATIENCE: Duration = Duration::from_secs(30);

/// Show what has changed in a session's checkout since it started, or since your last review
///
/// Commits, edits and untracked files all count. What was already uncommitted at the start does not.
/// For a change on the train, this is all that its pinned commit brings to its target.
#[derive(clap::Args)]
pub struct Args {
    /// Print only the lines added and removed in each file
    #[arg(long)]
    stat: bool,
    /// Also mark these changes as reviewed, so that the next diff leaves them out
    #[arg(long)]
    mark_reviewed: bool,
    /// For a change: show it as it was at this commit, such as one that an earlier review read
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    /// A session's id, name or repository, or a change's id, such as C2
    #[arg(value_name = "SESSION|CHANGE")]
    session: String,
}

pub fn run(daemon: &Daemon, Args { stat, mark_reviewed, commit, session }: Args) -> Outcome {
    // A small c may start a session's id.
    if let Some(id) = ChangeId::spelled(&session) {
        match daemon.change(id) {
            Ok(_) if session.starts_with('c') && daemon.describe(&session).is_ok() => {}
            Ok(_) if mark_reviewed => {
                return Err(usage("a change is not marked; `fm train approve` approves it"));
            }
            Ok(change) => return of_change(&change, commit.as_deref(), stat),
            Err(error) if daemon.describe(&session).is_err() => return Err(error),
            Err(_) => {}
        }
    }
    if commit.is_some() {
        return Err(usage("--commit is for a change, such as C2"));
    }
    let Session { id, name, agent, .. } = surveyed(daemon, &session)?;
    let (baseline, checkout) =
        agent.and_then(|agent| agent.baseline.zip(agent.checkout)).with_context(|| {
            format!(
                "{name} has no baseline; only a Claude session in a git repository that fm can read has one"
            )
        })?;
    // Before the files are read, so that no edit is marked without being shown.
    if mark_reviewed {
        daemon.ask(Request::Review { session: id.to_string() })?;
    }
    let (top, objects) = (Path::new(&checkout.top), &daemon.paths.baseline(id));
    let text = if stat {
        repo::changes(top, objects, &baseline).map(|changes| summary(&changes.files))
    } else {
        repo::diff(top, objects, &baseline).map(|diff| render(&String::from_utf8_lossy(&diff)))
    };
    match text {
        Ok(text) if text.is_empty() => say(format_args!("{name} has no changes to review")),
        Ok(text) => print(text)?,
        Err(repo::Error::BaselineGone) if mark_reviewed => {
            say("the old baseline is gone; changes count from now")
        }
        Err(error) => return Err(anyhow!(printable(&error.to_string()))),
    }
    Ok(ExitCode::SUCCESS)
}

fn of_change(change: &Change, commit: Option<&str>, stat: bool) -> Outcome {
    let (id, commit) = (change.id, commit.unwrap_or(&change.commit));
    let base = match (&change.landed_on, &change.merged_as) {
        (Some(before), _) => before,
        (None, Some(merged)) => {
            let target = one_line(&change.target);
            bail!("{id} is in {target} at {merged:.8}, but the train did not put it there, so it has no diff")
        }
        (None, None) => &change.target,
    };
    let diff = repo::train::diff(&change.repo, base, commit).map_err(|error| {
        anyhow!("cannot read {id} at {}: {}", one_line(commit), printable(&error.to_string()))
    })?;
    match (diff.is_empty(), stat) {
        (true, _) => say(format_args!("{id} changes no file")),
        (false, true) => print(summary(&crate::tui::count_lines(&diff)))?,
        (false, false) => print(render(&diff))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The session, once deckd has looked at its checkout.
fn surveyed(daemon: &Daemon, wanted: &str) -> anyhow::Result<Session> {
    let (mut session, deadline) = (daemon.describe(wanted)?.session, Instant::now() + PATIENCE);
    let is_early =
        |it: &Session| it.pid.is_some() && it.agent.as_ref().is_some_and(|it| it.surveyed_at.is_none());
    while is_early(&session) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(50));
        session = daemon.describe(&session.id.to_string())?.session;
    }
    Ok(session)
}

fn summary(files: &[FileChange]) -> String {
    if files.is_empty() {
        return String::new();
    }
    let rows = files.iter().map(|it| [it.path.clone(), format!("+{}", it.added), format!("-{}", it.removed)]);
    let added: usize = files.iter().map(|file| file.added).sum();
    let removed: usize = files.iter().map(|file| file.removed).sum();
    let noun = if files.len() == 1 { "file" } else { "files" };
    format!("{}{} {noun}, +{added} -{removed}\n", table::render(rows, None), files.len())
}

/// A unified diff with every control character but tabs and line feeds spelled out.
fn render(diff: &str) -> String {
    let in_colour =
        crate::remote::prints_to_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    let (mut text, mut in_header) = (String::new(), false);
    for line in diff.split_terminator('\n') {
        in_header = line.starts_with("diff ") || in_header && !line.starts_with("@@");
        let style = match line.chars().next() {
            _ if !in_colour => None,
            _ if in_header => Some(1),
            Some('-') => Some(31),
            Some('+') => Some(32),
            Some('@') => Some(36),
            _ => None,
        };
        let line = line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
        text += &match style {
            Some(style) => format!("\x1b[{style}m{line}\x1b[m\n"),
            None => line + "\n",
        };
    }
    text
}
