use anyhow::{Context, anyhow, bail, ensure};
use fleet::Worktree;
use fleet::caller::Privilege;
use fleet::text::printable;
use fleet::train::Change;
use protocol::Request;
use repo::worktree::{Safe, Workshop};

use crate::daemon::{Daemon, only_session};
use crate::failure::{Outcome, print, say};
use crate::progress::slow;
use crate::worktree::removal::{agrees, at_stake, place};
use crate::worktree::uses::Uses;
use crate::worktree::{Interrupts, with_workshop};

/// Forget a session that has ended, with its history and its worktree
///
/// A worktree goes with its branch, after the project's teardown command. If they hold work that exists
/// nowhere else, this names it and asks first. A task's worktree stays while its order needs it.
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
        let session = &only_session(daemon.ask(Request::DescribeEnded { session: wanted })?)?.session;
        // `fm gc` may have removed it, and its name may be another's by now.
        let worktree = session.worktree.as_ref().filter(|it| repo::worktree::is_there(it));
        let is_task = session.post.as_ref().is_some_and(|it| it.task.is_some());
        let losses = |worktree: &Worktree| losses(daemon, &interrupts, worktree, is_task);
        if dry_run {
            let worktree = worktree.map(|it| {
                if session.has_ended() {
                    ensure_unused(daemon, it)?;
                }
                let all_safe = || format!("So do {}, with nothing lost.\n", place(it));
                anyhow::Ok(losses(it)?.map_or_else(all_safe, |it| format!("And {it}\n")))
            });
            let worktree = worktree.transpose()?.unwrap_or_default();
            return Ok(print(format!("{} goes, with its history and its cost.\n{worktree}", session.name))?);
        }
        // deckd refuses one that has not ended.
        match worktree.filter(|_| session.has_ended()) {
            Some(worktree) if keep_worktree => say(format_args!("keeping {}", place(worktree))),
            Some(worktree) => ensure_unused(daemon, worktree)
                .and_then(|()| if force { Ok(()) } else { losses(worktree)?.map_or(Ok(()), confirm) })
                .and_then(|()| {
                    with_workshop(daemon, &interrupts, &worktree.repo, |it| {
                        remove(daemon, it, worktree, force)
                    })
                })
                .with_context(|| format!("{} stays", session.name))?,
            None => {}
        }
        daemon.ask(Request::Remove { session: session.id.to_string() }).map(drop)
    })
}

/// What removing it would lose, in words.
fn losses(
    daemon: &Daemon,
    interrupts: &Interrupts,
    worktree: &Worktree,
    is_task: bool,
) -> anyhow::Result<Option<String>> {
    let despite = |changes: &[Change]| {
        let safe = if is_task { Safe::Merged { going: &[], changes } } else { Safe::Elsewhere { changes } };
        with_workshop(daemon, interrupts, &worktree.repo, |it| it.losses(worktree, safe))
    };
    let mut losses = despite(&[]);
    // Only then can the train's past matter, which may have squashed or rebased them.
    if losses.as_ref().is_ok_and(|it| !it.commits.is_empty()) {
        losses = despite(&Vec::from_iter(daemon.train(None, true)?.changes.into_values()));
    }
    Ok(at_stake(&place(worktree), &losses))
}

fn remove(daemon: &Daemon, workshop: &Workshop, worktree: &Worktree, force: bool) -> anyhow::Result<()> {
    let _withheld = workshop.withhold(worktree)?;
    ensure_unused(daemon, worktree)?;
    slow("removing the worktree", || workshop.remove(worktree, force)).map_err(|error| match error {
        repo::Error::Script { .. } => anyhow!("{error}, and --force goes on regardless"),
        _ => anyhow!(printable(&error.to_string())),
    })
}

fn ensure_unused(daemon: &Daemon, worktree: &Worktree) -> anyhow::Result<()> {
    match Uses::present(daemon)?.hold(worktree) {
        Some(hold) => bail!("{}; {}, or add --keep-worktree", hold.why, hold.remedy),
        None => Ok(()),
    }
}

fn confirm(question: String) -> anyhow::Result<()> {
    let otherwise = "Add --force to remove them anyway, or --keep-worktree to forget only the session.";
    ensure!(agrees(&question, otherwise)?, "--keep-worktree forgets only the session");
    Ok(())
}
