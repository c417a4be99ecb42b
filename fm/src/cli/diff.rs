use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use fleet::Session;
use fleet::text::printable;
use protocol::Request;
use repo::FileChange;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};
use crate::table;

/// How long a session that has just started may take to get its baseline.
const PATIENCE: Duration = Duration::from_secs(30);

/// Show what has changed in a session's checkout since it started, or since your last review
///
/// Commits, edits and untracked files all count. What was already uncommitted at the start does not.
#[derive(clap::Args)]
pub struct Args {
    /// Print only the lines added and removed in each file
    #[arg(long)]
    stat: bool,
    /// Also mark these changes as reviewed, so that the next diff leaves them out
    #[arg(long)]
    mark_reviewed: bool,
    /// Its id, name or repository
    session: String,
}

pub fn run(daemon: &Daemon, Args { stat, mark_reviewed, session }: Args) -> Outcome {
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
        let in_colour =
            io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        repo::diff(top, objects, &baseline).map(|diff| render(&String::from_utf8_lossy(&diff), in_colour))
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
fn render(diff: &str, in_colour: bool) -> String {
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
