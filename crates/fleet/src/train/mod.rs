//! The merge train: changes, their reviews, and a lane for each branch that they land on. It is told what git,
//! reviewers and checks found, and says what is to be done next.

mod change;
pub mod lane;
mod review;
#[cfg(test)]
mod tests;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;

pub use self::change::{
    Awaited, Change, ChangeId, ChangeState, Finding, Pull, Review, Reviewer, Source, Step,
};
use self::lane::Lane;
pub use self::review::{Need, ReviewMode};
use crate::SessionId;
use crate::team::{Mover, TaskId};
use crate::text::shorten;

/// For one repository.
pub const MAX_OPEN: usize = 1000;
/// How often a conflict or a failed check goes back to a change's writer.
const MAX_RETURNS: u32 = 3;
const MAX_STEPS: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// A fast-forward where there can be one, and otherwise a merge commit.
    #[default]
    Merge,
    Squash,
    Rebase,
}

#[derive(Clone, Default)]
pub struct Train {
    changes: BTreeMap<ChangeId, Change>,
    /// Those that have not ended, or have something left to clear away.
    open: BTreeSet<ChangeId>,
    /// Each task's newest.
    by_task: BTreeMap<TaskId, ChangeId>,
    by_session: BTreeSet<(SessionId, ChangeId)>,
    /// Those that have been merged, by their commit.
    merged: BTreeSet<(String, ChangeId)>,
    lanes: BTreeMap<u64, Lane>,
    changed: Changed,
    news: Vec<News>,
}

/// What is yet to be stored and told.
#[derive(Clone, Default, PartialEq)]
pub struct Changed {
    pub changes: BTreeSet<ChangeId>,
    pub lanes: BTreeSet<u64>,
}

/// What somebody is to hear of, in the same commit as its cause.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    /// For its writer, or its lead if no writer can take it.
    SentBack(ChangeId, String),
    /// For its lead; or, if that is bad news and it has none, for the person.
    ForLead(ChangeId, String),
    ForPerson(ChangeId, String),
    /// What it waited for is moot.
    Released(Awaited),
}

impl Train {
    /// Takes in the stored records that are not known here. Those that were known are stored again.
    pub fn take_up(&mut self, changes: Vec<Change>, lanes: Vec<Lane>) {
        let changed = Changed {
            changes: self.changes.keys().copied().collect(),
            lanes: self.lanes.keys().copied().collect(),
        };
        changes.into_iter().filter(|it| !changed.changes.contains(&it.id)).for_each(|it| self.insert(it));
        lanes.into_iter().for_each(|it| _ = self.lanes.entry(it.key).or_insert(it));
        self.changed = changed;
    }

    pub fn has_changed(&self) -> bool {
        self.changed != Changed::default()
    }

    pub fn take_changed(&mut self) -> Changed {
        std::mem::take(&mut self.changed)
    }

    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.news)
    }

    pub fn get(&self, id: ChangeId) -> Option<&Change> {
        self.changes.get(&id)
    }

    /// Oldest first, here and below.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.changes.values()
    }

    /// Those that are neither merged nor withdrawn.
    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.unsettled().filter(|it| !it.state.has_ended())
    }

    /// As [`Train::open`], with those that have something left to clear away.
    pub fn unsettled(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.open.iter().filter_map(|id| self.changes.get(id))
    }

    pub fn of_task(&self, task: TaskId) -> Option<&Change> {
        self.changes.get(self.by_task.get(&task)?)
    }

    pub fn of_session(&self, session: SessionId) -> impl DoubleEndedIterator<Item = &Change> {
        self.under(&self.by_session, session)
    }

    /// Those that merged this commit.
    pub fn merged(&self, commit: &str) -> impl DoubleEndedIterator<Item = &Change> {
        self.under(&self.merged, commit.to_owned())
    }

    fn under<'a, K: Clone + Ord>(
        &'a self,
        index: &'a BTreeSet<(K, ChangeId)>,
        key: K,
    ) -> impl DoubleEndedIterator<Item = &'a Change> {
        index.range((key.clone(), ChangeId(0))..=(key, ChangeId(u64::MAX))).filter_map(|it| self.get(it.1))
    }

    /// The open change that takes this branch to this target.
    pub fn of_branch(&self, repo: &Path, branch: &str, target: &str) -> Option<&Change> {
        self.open().find(|it| it.repo == repo && it.branch == branch && it.target == target)
    }

    pub fn next_id(&self) -> ChangeId {
        ChangeId(self.changes.keys().next_back().map_or(1, |last| last.0 + 1))
    }

    fn insert(&mut self, change: Change) {
        self.open.extend((!change.state.has_ended() || change.has_leftovers).then_some(change.id));
        self.by_task.extend(change.task().map(|task| (task, change.id)));
        if let Source::Session(session) = change.source {
            self.by_session.insert((session, change.id));
        }
        self.merged.extend(merged_key(&change));
        self.changed.changes.insert(change.id);
        self.changes.insert(change.id, change);
    }

    /// Its commit must be pinned.
    pub fn add(&mut self, change: Change, now: Timestamp) {
        let (id, by, note) = (change.id, change.by, format!("added at {:.8}", change.commit));
        self.insert(change);
        self.step(id, ChangeState::Reviewing, by, &note, now);
    }

    /// Its state is changed with [`Train::step`].
    pub fn edit(&mut self, id: ChangeId, edit: impl FnOnce(&mut Change)) {
        let Some(change) = self.changes.get_mut(&id) else { return };
        edit(change);
        self.merged.extend(merged_key(change));
        self.changed.changes.insert(id);
        _ = match !change.state.has_ended() || change.has_leftovers {
            true => self.open.insert(id),
            false => self.open.remove(&id),
        };
    }

    /// Says what it waits for.
    pub fn explain(&mut self, id: ChangeId, why: Option<String>) {
        if self.get(id).is_some_and(|it| it.why != why) {
            self.edit(id, |change| change.why = why);
        }
    }

    /// Moves it, with a line in its history if there is a note.
    pub fn step(&mut self, id: ChangeId, to: ChangeState, by: Mover, note: &str, at: Timestamp) {
        let mut released = None;
        self.edit(id, |change| {
            (change.state, change.state_since, change.why) = (to, at, None);
            released = change.awaited.take();
            if change.history.len() >= MAX_STEPS {
                change.history.remove(MAX_STEPS / 2);
            }
            change.history.extend((!note.is_empty()).then(|| Step { at, by, to, note: shorten(note, 500) }));
        });
        self.news.extend(released.map(News::Released));
    }

    /// Starts it over at `commit`, which must be pinned, and may be the one that it had.
    pub fn renew(&mut self, id: ChangeId, commit: &str, by: Mover, now: Timestamp) -> Result<(), String> {
        self.leave_lane(id, now)?;
        let Some(is_new) = self.get(id).map(|it| it.commit != commit) else { return Ok(()) };
        self.edit(id, |change| {
            (change.commit, change.held_at) = (commit.to_owned(), None);
            let is_disputed = change.last_review().is_some_and(|it| it.blocking > 0);
            // No agent gets past a verdict, or past the person, by asking again.
            change.doubt = match change.doubt.take() {
                _ if by == Mover::Person => None,
                _ if is_disputed => Some("its writer changed nothing after a blocking review".to_owned()),
                doubt => doubt.filter(|_| !is_new),
            };
            (change.log, change.conflicts) = Default::default();
        });
        let note = if is_new { format!("now at {commit:.8}") } else { "tried again".to_owned() };
        self.step(id, ChangeState::Reviewing, by, &note, now);
        Ok(())
    }

    pub fn withdraw(&mut self, id: ChangeId, by: Mover, why: &str, now: Timestamp) -> Result<(), String> {
        self.leave_lane(id, now)?;
        self.step(id, ChangeState::Withdrawn, by, why, now);
        self.edit(id, |change| change.has_leftovers = true);
        Ok(())
    }

    /// `commit` is the one on its target that has it.
    pub fn mark_merged(&mut self, id: ChangeId, commit: &str, note: &str, now: Timestamp) {
        self.step(id, ChangeState::Merged, Mover::Deckd, note, now);
        self.edit(id, |change| (change.merged_as, change.has_leftovers) = (Some(commit.to_owned()), true));
        self.news.extend(self.get(id).map(|it| News::ForLead(id, words::merged(it, note))));
    }

    /// For a conflict or a failed check. `why` is a line, and `details` is for whoever is to mend it.
    pub fn fail(&mut self, id: ChangeId, state: ChangeState, why: &str, details: &str, now: Timestamp) {
        self.step(id, state, Mover::Deckd, why, now);
        self.edit(id, |change| (change.why, change.returns) = (Some(why.to_owned()), change.returns + 1));
        let Some(change) = self.get(id) else { return };
        let text = words::failure(change, why, details);
        self.news.push(match change.returns > MAX_RETURNS {
            true => News::ForLead(
                id,
                format!("{text}\nIt went back {MAX_RETURNS} times already, so it stays as it is."),
            ),
            false => News::SentBack(id, text),
        });
    }

    /// What of its `after` has yet to be merged.
    pub fn blocker(&self, change: &Change) -> Option<String> {
        let earlier =
            change.after.iter().filter_map(|&id| self.get(id)).filter(|it| it.state != ChangeState::Merged);
        let way_out = match earlier.clone().any(|it| it.state == ChangeState::Withdrawn) {
            true => format!("; `fm train retry {}` goes on without what was withdrawn", change.id),
            false => String::new(),
        };
        let names: Vec<String> = earlier
            .map(|it| {
                if it.state.is_moving() {
                    it.id.to_string()
                } else {
                    format!("{} ({})", it.id, it.state.word())
                }
            })
            .collect();
        (!names.is_empty()).then(|| format!("waits for {}{way_out}", names.join(", ")))
    }

    /// Whether `id` would have to wait for itself if it came after `other`.
    pub fn would_circle(&self, id: ChangeId, other: ChangeId) -> bool {
        let (mut next, mut seen) = (vec![other], BTreeSet::new());
        while let Some(found) = next.pop() {
            if seen.insert(found) {
                next.extend(self.get(found).into_iter().flat_map(|it| &it.after));
            }
        }
        seen.contains(&id)
    }
}

fn merged_key(change: &Change) -> Option<(String, ChangeId)> {
    (change.state == ChangeState::Merged).then(|| (change.commit.clone(), change.id))
}
