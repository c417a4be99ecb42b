//! Merging a batch onto its target's tip, with no branch moved.

use std::path::PathBuf;

use fleet::train::Style;
use fleet::train::lane::{Assembly, Fate};
use git2::{Commit, Oid};

use super::commits::{Draft, Habits};
use super::lane::{Lane, batch_ref};
use super::merging::{Merged, SQUASHED, squashed};
use super::{commit_id, descends, keep, target_tip};
use crate::Error;
use crate::worktree::Workshop;

/// The most commits whose messages a squashed one repeats.
const MAX_QUOTED: usize = 100;

#[derive(Clone, Debug)]
pub struct Assemble {
    /// The main checkout.
    pub repo: PathBuf,
    pub target: String,
    pub style: Style,
    pub members: Vec<Member>,
    pub needs_checkout: bool,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub commit: String,
    pub title: String,
    pub branch: String,
}

/// How a change goes onto a commit.
enum Plan {
    Nothing,
    FastForward,
    Commits(Vec<Draft>),
    Conflict(Vec<String>),
}

struct Assembler<'a> {
    lane: Lane<'a>,
    habits: Habits,
    style: Style,
    base: Oid,
}

impl Workshop<'_> {
    /// Merges the members one after another, leaving out those that conflict or are refused.
    pub fn assemble(&self, job: &Assemble) -> Result<Assembly, Error> {
        let lane = Lane::enter(self, &job.repo, &job.target)?;
        let base = target_tip(&lane.git, &job.target)?;
        let assembler = Assembler { habits: lane.habits()?, lane, style: job.style, base };
        let (mut tip, mut fates) = (base, Vec::new());
        for member in &job.members {
            self.go_on()?;
            fates.push(assembler.add(&mut tip, member)?);
        }
        let worktree = job.needs_checkout.then(|| assembler.lane.check_out(tip)).transpose()?;
        keep(&assembler.lane.git, &batch_ref(&job.target)?, tip)?;
        Ok(Assembly { base: base.to_string(), tip: tip.to_string(), fates, worktree })
    }
}

impl Assembler<'_> {
    /// Moves `tip` on, if the whole member goes onto it.
    fn add(&self, tip: &mut Oid, member: &Member) -> Result<Fate, Error> {
        let Lane { git, repo, target, .. } = &self.lane;
        let Ok(commit) = commit_id(git, &member.commit) else {
            return Ok(Fate::Refused(format!("the repository has no commit {}", member.commit)));
        };
        if git.merge_base(*tip, commit).is_err() {
            return Ok(Fate::Refused(format!("it has no history in common with {target}")));
        }
        let plan = self.plan(*tip, commit, member)?;
        if self.habits.verifies
            && matches!(plan, Plan::FastForward | Plan::Commits(_))
            && let Err(error) = self.lane.run(repo, &["verify-commit", &commit.to_string()])
        {
            return Ok(Fate::Refused(format!("merge.verifySignatures is set, and {error}")));
        }
        match plan {
            Plan::Conflict(files) => return Ok(Fate::Conflict(files)),
            Plan::Nothing if *tip == self.base => return Ok(Fate::Already),
            Plan::Nothing if matches!(self.plan(self.base, commit, member)?, Plan::Nothing) => {
                return Ok(Fate::Already);
            }
            Plan::Nothing => {}
            Plan::FastForward => *tip = commit,
            Plan::Commits(drafts) => {
                let mut last = *tip;
                for draft in &drafts {
                    match self.lane.commit(&self.habits, last, draft)? {
                        Ok(made) => last = made,
                        Err(words) => return Ok(Fate::Refused(words)),
                    }
                }
                *tip = last;
            }
        }
        Ok(Fate::Merged(tip.to_string()))
    }

    fn plan(&self, onto: Oid, commit: Oid, member: &Member) -> Result<Plan, Error> {
        let git = &self.lane.git;
        let (ours, theirs) = (git.find_commit(onto)?.tree_id(), git.find_commit(commit)?.tree_id());
        if ours == theirs || descends(git, onto, commit) {
            return Ok(Plan::Nothing);
        }
        let is_ahead = descends(git, commit, onto);
        if is_ahead && self.style == Style::Merge {
            return Ok(Plan::FastForward);
        }
        let history = [vec![onto], squashed(git, onto, commit)?].concat();
        let own = self.own_commits(commit, &history)?;
        let is_straight = own.iter().all(|it| it.parent_count() == 1);
        let replayed = match self.style {
            Style::Rebase if is_ahead && is_straight => return Ok(Plan::FastForward),
            Style::Rebase => self.replay(onto, commit, &own)?,
            _ => None,
        };
        let replayed_tree = replayed.as_ref().map(|drafts| drafts.last().map_or(ours, |it| it.tree));
        // A replay leaves merge commits out, and with them any conflict that was resolved in one.
        let tree = match replayed_tree.filter(|_| is_straight) {
            Some(tree) => tree,
            None if is_ahead => theirs,
            None => match self.merge(onto, ours, &history, commit)? {
                Ok(tree) => tree,
                Err(files) => return Ok(Plan::Conflict(files)),
            },
        };
        Ok(match replayed {
            _ if tree == ours => Plan::Nothing,
            Some(drafts) if replayed_tree == Some(tree) => Plan::Commits(drafts),
            _ if self.style == Style::Merge => Plan::Commits(vec![merge_commit(tree, commit, member)]),
            _ => Plan::Commits(vec![squashed_commit(tree, commit, member, &own)]),
        })
    }

    /// Those that lead to `commit` and are not in `history`, oldest first.
    fn own_commits(&self, commit: Oid, history: &[Oid]) -> Result<Vec<Commit<'_>>, git2::Error> {
        let mut walk = self.lane.git.revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::REVERSE)?;
        walk.push(commit)?;
        history.iter().try_for_each(|id| walk.hide(*id))?;
        walk.map(|id| self.lane.git.find_commit(id?)).collect()
    }

    /// Each of `own` that `onto` has no copy of, as it would be there. None if one conflicts.
    fn replay(&self, onto: Oid, commit: Oid, own: &[Commit]) -> Result<Option<Vec<Draft>>, Error> {
        let range = format!("{onto}...{commit}");
        let args = ["rev-list", "--cherry-pick", "--right-only", "--no-merges", &range];
        let new = String::from_utf8_lossy(&self.lane.run(self.lane.repo, &args)?).into_owned();
        let (mut ours, mut drafts) = (self.lane.git.find_commit(onto)?.tree_id(), Vec::new());
        for original in own.iter().filter(|it| new.contains(&it.id().to_string())) {
            let Ok(parent) = original.parent_id(0) else { return Ok(None) };
            let Ok(tree) = self.merge(onto, ours, &[parent], original.id())? else { return Ok(None) };
            if std::mem::replace(&mut ours, tree) != tree {
                let message = original.message_raw_bytes().to_vec();
                drafts.push(Draft { tree, message, merges: None, author: Some(original.id()) });
            }
        }
        Ok(Some(drafts))
    }

    fn merge(&self, onto: Oid, ours: Oid, history: &[Oid], theirs: Oid) -> Result<Merged, Error> {
        let checkout = self.habits.has_drivers.then(|| self.lane.check_out(onto)).transpose()?;
        self.lane.merge(ours, history, theirs, checkout.as_ref().map(|it| it.path.as_path()))
    }
}

fn merge_commit(tree: Oid, commit: Oid, Member { title, branch, .. }: &Member) -> Draft {
    let body = if title == branch { String::new() } else { format!("\n{title}\n") };
    let message = format!("Merge branch '{branch}'\n{body}").into_bytes();
    Draft { tree, message, merges: Some(commit), author: None }
}

fn squashed_commit(tree: Oid, commit: Oid, Member { title, branch, .. }: &Member, own: &[Commit]) -> Draft {
    let written: Vec<_> = own.iter().filter(|it| it.parent_count() == 1).take(MAX_QUOTED).collect();
    let mut messages = written.iter().map(|it| String::from_utf8_lossy(it.message_bytes()).trim().to_owned());
    // A branch's name makes a poor subject.
    let first = (written.len() == 1 || title == branch).then(|| messages.next()).flatten();
    let rest: String = messages.map(|it| format!("* {it}\n\n")).collect();
    let message = format!("{}\n\n{rest}{SQUASHED}{commit}\n", first.as_ref().unwrap_or(title)).into_bytes();
    Draft { tree, message, merges: None, author: written.first().map(|it| it.id()) }
}
