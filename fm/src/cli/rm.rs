use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use fleet::caller::Privilege;
use fleet::text::{printable, shorten};
use fleet::{Session, Worktree, names};
use protocol::Request;
use repo::worktree::Losses;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};
use crate::worktree::{Interrupts, with_workshop};

/// Of files, and of commits.
const MAX_LISTED: usize = 20;

/// Forget a session that has ended, with its history and its worktree
///
/// A worktree goes with its branch, after the project's teardown command. If they hold work that exists
/// nowhere else, this names it and asks first.
#[derive(clap::Args)]
pub struct Args {
    /// Remove the worktree without asking, even if work is lost or teardown fails
    #[arg(short, long, conflicts_with = "keep_worktree")]
    force: bool,
    /// Leave the worktree and its branch as they are
    #[arg(long)]
    keep_worktree: bool,
    /// Only say what would go, and what work would be lost
    #[arg(long, conflicts_with_all = ["force", "keep_worktree"])]
    dry_run: bool,
    /// Their ids, names or repositories
    #[arg(value_name = "SESSION", required = true)]
    sessions: Vec<String>,
}

pub fn run(daemon: &Daemon, Args { force, keep_worktree, dry_run, sessions }: Args) -> Outcome {
    daemon.start()?;
    daemon.ensure_person(Privilege::Remove)?;
    let interrupts = Interrupts::watch()?;
    super::for_each(sessions, |wanted| {
        let all = daemon.list(true)?;
        let those = |ended| all.iter().map(|it| &it.session).filter(move |it| it.has_ended() == ended);
        let session = names::resolve(&wanted, those(true), those(false))?;
        if dry_run {
            let Session { name, worktree, .. } = session;
            let worktree = worktree.as_ref().map(|it| {
                losses(daemon, &interrupts, it)
                    .map_or(format!("So do {}, with nothing lost.\n", place(it)), |it| format!("And {it}\n"))
            });
            return Ok(print(format!(
                "{name} goes, with its history and its cost.\n{}",
                worktree.unwrap_or_default()
            ))?);
        }
        // deckd refuses one that has not ended.
        match session.worktree.as_ref().filter(|_| session.has_ended()) {
            Some(worktree) if keep_worktree => say(format_args!("keeping {}", place(worktree))),
            Some(worktree) => remove_worktree(daemon, &interrupts, worktree, force)
                .with_context(|| format!("{} stays", session.name))?,
            None => {}
        }
        daemon.ask(Request::Remove { session: session.id.to_string() }).map(drop)
    })
}

fn place(Worktree { path, branch, .. }: &Worktree) -> String {
    let branch = if branch.is_empty() { String::new() } else { format!(" and branch {branch}") };
    printable(&format!("{}{branch}", path.display()))
}

fn remove_worktree(
    daemon: &Daemon,
    interrupts: &Interrupts,
    worktree: &Worktree,
    force: bool,
) -> anyhow::Result<()> {
    ensure_unused(daemon, worktree)?;
    if let Some(question) = (!force).then(|| losses(daemon, interrupts, worktree)).flatten() {
        confirm(&question)?;
        ensure_unused(daemon, worktree)?;
    }
    with_workshop(daemon, interrupts, &worktree.repo, |it| it.remove(worktree, force)).map_err(|error| {
        match error {
            repo::Error::Script { .. } => anyhow!("{error}, and --force goes on regardless"),
            _ => anyhow!(printable(&error.to_string())),
        }
    })
}

/// What removing the worktree would lose, in words, if anything.
fn losses(daemon: &Daemon, interrupts: &Interrupts, worktree: &Worktree) -> Option<String> {
    let place = place(worktree);
    match with_workshop(daemon, interrupts, &worktree.repo, |it| it.losses(worktree)) {
        Ok(losses) if losses.is_empty() => None,
        Ok(losses) => Some(format!("removing {place} would lose:{}", list(&losses))),
        Err(why) => {
            Some(format!("cannot tell what removing {place} would lose: {}", printable(&why.to_string())))
        }
    }
}

fn ensure_unused(daemon: &Daemon, worktree: &Worktree) -> anyhow::Result<()> {
    let is_inside =
        |it: &Session| Path::new(&it.cwd).canonicalize().is_ok_and(|cwd| cwd.starts_with(&worktree.path));
    match daemon.list(false)?.into_iter().map(|listed| listed.session).find(is_inside) {
        Some(Session { name, id, .. }) => {
            bail!("{name} is in its worktree; end that with `fm kill {id}`, or add --keep-worktree")
        }
        None => Ok(()),
    }
}

fn list(Losses { files, commits }: &Losses) -> String {
    let files: Vec<String> = files.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let mut text = String::new();
    for (kind, items) in [("uncommitted", &files), ("unmerged commit", commits)] {
        text.extend(
            items.iter().take(MAX_LISTED).map(|it| format!("\n  {kind} {}", printable(&shorten(it, 200)))),
        );
        if items.len() > MAX_LISTED {
            text += &format!("\n  and {} more", items.len() - MAX_LISTED);
        }
    }
    text
}

fn confirm(question: &str) -> anyhow::Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "{question}\nAdd --force to remove them anyway, or --keep-worktree to forget only the session."
    );
    write!(io::stderr(), "fm: {question}\nRemove them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(
        ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()),
        "--keep-worktree forgets only the session"
    );
    Ok(())
}
