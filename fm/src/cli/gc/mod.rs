mod item;
mod report;

use std::process::ExitCode;

use anyhow::{bail, ensure};
use fleet::Worktree;
use fleet::caller::Privilege;
use fleet::text::printable;
use fleet::train::Change;
use jiff::{SignedDuration, Timestamp};
use repo::worktree::{Losses, Safe, Workshop};

use self::item::{Item, Thing};
use self::report::{Fate, Row};
use crate::daemon::Daemon;
use crate::failure::Outcome;
use crate::progress::slow;
use crate::worktree::removal::{agrees, at_stake};
use crate::worktree::uses::Uses;
use crate::worktree::{Interrupts, with_workshop};

/// How long an ended change's commits stay pinned.
const PIN_DAYS: i64 = 30;
const PINS_LAST: SignedDuration = SignedDuration::from_hours(24 * PIN_DAYS);

/// Show what fm keeps on disk, and remove the worktrees and branches that hold nothing unmerged
///
/// Each worktree is listed with its size and why it stays or goes. One goes, with its branch and after the
/// project's teardown command, when nothing needs it and all its work is on a branch that fm did not make.
/// So do a closed order's integration branch and the branches of its tasks on other hosts. Sessions and their history stay.
#[derive(clap::Args)]
pub struct Args {
    /// Only show what would go
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Give up the work of these tasks, orders or worktrees, and remove only them; names what is lost, and asks
    #[arg(long, value_name = "NAME", num_args = 1..)]
    discard: Vec<String>,
    /// Discard without asking, even if teardown fails
    #[arg(short, long, requires = "discard", conflicts_with = "dry_run")]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(daemon: &Daemon, args: Args) -> Outcome {
    daemon.start()?;
    daemon.ensure_person(Privilege::Remove)?;
    // Before the uses, so that whatever made a worktree is among them.
    let inventory = repo::worktree::inventory(&daemon.paths.worktrees());
    let uses = Uses::all(daemon)?;
    let items = item::all(inventory.found, &uses, &daemon.paths.copies());
    let sweep = Sweep { daemon, interrupts: Interrupts::watch()?, uses, args: &args };
    let rows = match &args.discard[..] {
        [] => {
            let what = format!("going through {} worktrees and branches", items.len());
            let rows = slow(what, || sweep.collect(&items))?.into_iter().chain(sweep.unpin());
            sweep.free_names(&inventory.cleared)?;
            rows.chain(inventory.strays.into_iter().map(Row::stray)).collect()
        }
        names => sweep.discard(&item::named(&items, names)?)?,
    };
    report::print(&daemon.paths, &rows, args.dry_run, args.json)?;
    Ok(if rows.iter().any(|it| it.fate == Fate::Failed) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

struct Sweep<'a> {
    daemon: &'a Daemon,
    interrupts: Interrupts,
    uses: Uses,
    args: &'a Args,
}

impl Sweep<'_> {
    /// Removes what is safe.
    fn collect(&self, items: &[Item]) -> anyhow::Result<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        let safe = Safe::Merged { going: &[], changes: &self.uses.changes };
        for item in items {
            let is_kept = |(other, row): &(&Item, &Row)| other.order == item.order && !row.fate.is_gone();
            let why_not = match item.thing {
                // The order may be reopened to finish that work.
                Thing::Branch(..) => {
                    items.iter().zip(&rows).find(is_kept).map(|(_, it)| format!("{} stays", it.name))
                }
                // Its home may be about to start a task in it, and would have to send all of it again.
                Thing::Copy(_) => Some("a copy for another machine's tasks; --discard removes it".to_owned()),
                Thing::Worktree(_) | Thing::Fetched { .. } => None,
            };
            let why_not = item.hold(&self.uses).map(|it| it.why).or(why_not);
            let losses = || self.with(item, |it| item.losses(it, safe));
            rows.push(match why_not.or_else(|| summary(&losses())) {
                Some(why) => Row::new(item, Fate::Stays, why),
                None => self.remove(item, "nothing unmerged", |it| summary(&item.losses(it, safe)))?,
            });
        }
        Ok(rows)
    }

    /// Leaves the commits of changes that ended long ago to git. It is one row for all of them.
    fn unpin(&self) -> Option<Row> {
        let is_old = |it: &&Change| {
            it.state.has_ended() && Timestamp::now().duration_since(it.state_since) > PINS_LAST
        };
        let old =
            self.uses.changes.iter().filter(is_old).filter(|it| repo::train::is_pinned(&it.repo, it.id.0));
        let old = Some(Vec::from_iter(old)).filter(|it| !it.is_empty())?;
        let why = format!("{} ended over {PIN_DAYS} days ago", fleet::text::counted(old.len(), "change"));
        if self.args.dry_run {
            return Some(Row::pins(Fate::Goes, why));
        }
        Some(match old.iter().try_for_each(|it| repo::train::unpin(&it.repo, it.id.0)) {
            Ok(()) => Row::pins(Fate::Removed, why),
            Err(error) => Row::pins(Fate::Failed, printable(&error.to_string())),
        })
    }

    fn free_names(&self, cleared: &[Worktree]) -> Result<(), repo::Error> {
        let mut spare = cleared.iter().filter(|it| !self.args.dry_run && self.uses.hold(it).is_none());
        spare.try_for_each(|worktree| {
            with_workshop(self.daemon, &self.interrupts, &worktree.repo, |it| it.forget_cleared(worktree))
        })
    }

    /// Removes all of `items`, once the person has agreed to what that loses.
    fn discard(&self, items: &[&Item]) -> anyhow::Result<Vec<Row>> {
        if let Some((item, hold)) = items.iter().find_map(|it| Some((it, it.hold(&self.uses)?))) {
            bail!("nothing was removed: {} stays while {}; {}", item.name(), hold.why, hold.remedy);
        }
        let going: Vec<_> = items.iter().map(|it| it.branch().to_owned()).collect();
        let safe = Safe::Merged { going: &going, changes: &self.uses.changes };
        let losses: Vec<_> = items.iter().map(|item| self.with(item, |it| item.losses(it, safe))).collect();
        let stakes = items.iter().zip(&losses).filter_map(|(item, losses)| at_stake(&item.place(), losses));
        let question = stakes.collect::<Vec<_>>().join("\n");
        match (question.is_empty() || self.args.force, self.args.dry_run) {
            (true, _) => {}
            (false, true) => crate::failure::say(question),
            (false, false) => {
                ensure!(agrees(&question, "Add --force to remove them anyway.")?, "nothing was removed");
            }
        }
        let remove = |(item, agreed): (&&Item, &Result<Losses, repo::Error>)| {
            let why = summary(agreed).map_or("nothing unmerged".to_owned(), |it| format!("given up: {it}"));
            self.remove(item, &why, |it| {
                let has_changed =
                    !self.args.force && item.losses(it, safe).ok().as_ref() != agreed.as_ref().ok();
                has_changed.then(|| "its work has changed meanwhile".to_owned())
            })
        };
        items.iter().zip(&losses).map(remove).collect()
    }

    /// Removes `item` unless, at the last moment, it is needed or there is an `objection`.
    fn remove(
        &self,
        item: &Item,
        why: &str,
        objection: impl Fn(&Workshop) -> Option<String>,
    ) -> anyhow::Result<Row> {
        let row = Row::new(item, Fate::Goes, why.to_owned());
        if self.args.dry_run {
            return Ok(row);
        }
        let (fate, why) = self.with(item, |workshop| {
            let _withheld = item.worktree().map(|it| workshop.withhold(it)).transpose()?;
            let hold = item.hold(&Uses::present(self.daemon)?);
            if let Some(why) = hold.map(|it| it.why).or_else(|| objection(workshop)) {
                return Ok((if self.args.discard.is_empty() { Fate::Stays } else { Fate::Failed }, why));
            }
            match item.remove(workshop, self.args.force) {
                Ok(()) => Ok((Fate::Removed, why.to_owned())),
                Err(error @ repo::Error::Interrupted) => bail!(error),
                Err(error) => Ok((Fate::Failed, printable(&error.to_string()))),
            }
        })?;
        Ok(Row { fate, why, ..row })
    }

    fn with<T>(&self, item: &Item, work: impl FnOnce(&Workshop) -> T) -> T {
        with_workshop(self.daemon, &self.interrupts, item.repo(), work)
    }
}

/// What would be lost, in a few words, if anything.
fn summary(losses: &Result<Losses, repo::Error>) -> Option<String> {
    let Losses { files, commits } = match losses {
        Ok(losses) => losses,
        Err(why) => return Some(format!("cannot tell what it holds: {why}")),
    };
    let counts = [(commits.len(), "unmerged commit"), (files.len(), "uncommitted file")];
    let parts: Vec<_> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, noun)| fleet::text::counted(*count, noun)).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
