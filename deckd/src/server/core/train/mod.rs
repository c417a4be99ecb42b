//! The merge train. [`Train`] holds the records and decides; this asks git, starts checks and reviewers, and
//! carries the news.

mod adding;
mod checking;
mod clearing;
mod drafting;
mod lanes;
mod proposing;
mod reviewing;
mod tools;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use fleet::settings::project::Project;
use fleet::team::desk::{Topic, Wake};
use fleet::team::{Mover, TaskState};
use fleet::train::lane::Lane;
use fleet::train::{Change, ChangeId, ChangeState, News, Source, Train};
use fleet::{SessionId, Settings};
use jiff::{SignedDuration, Timestamp};
use protocol::{Response, settings_file};

pub use self::tools::heading;
use super::Core;
use crate::server::history::tables::{CHANGES, LANES};

/// How many ended changes a new watcher is told of.
const RECENT: usize = 20;

#[derive(Default)]
pub struct Yard {
    pub train: Train,
    /// The lanes that something is under way for on another thread.
    busy: HashSet<u64>,
    /// When each lane's target is next looked at, and the pause before that.
    probes: HashMap<u64, (Timestamp, SignedDuration)>,
    /// For each lane, its check, and when that was first seen by the wall clock and by one that stops in sleep.
    clocks: HashMap<u64, (SessionId, Timestamp, std::time::Instant)>,
    /// The changes whose diff is being read, or whose leftovers are being removed.
    in_hand: HashSet<ChangeId>,
    /// When to look again although no record has changed.
    due: Option<Timestamp>,
}

/// Each repository's settings, found once.
struct Projects(HashMap<PathBuf, Project>);

impl Projects {
    fn of(&mut self, settings: &Settings, repo: &Path) -> &Project {
        self.0.entry(repo.to_owned()).or_insert_with(|| settings_file::project(settings, repo))
    }
}

impl Core {
    /// After a panic in `work`, what it was for stays in hand until the next server.
    fn on_train_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Core, T) + 'static,
    ) {
        self.on_thread(
            || Ok(work()),
            |core, outcome| {
                core.stir_train();
                if let Ok(outcome) = outcome {
                    then(core, outcome);
                }
            },
        );
    }

    /// For something outside it that it may be waiting for.
    pub(super) fn stir_train(&mut self) {
        self.yard.due = Some(Timestamp::UNIX_EPOCH);
    }

    /// Does what has become possible. Returns when to do so again unprompted.
    pub(super) fn settle_train(&mut self, now: Timestamp) -> Option<Timestamp> {
        let has_changed = self.yard.train.has_changed() || self.team.roster.has_changed();
        if has_changed || self.yard.due.is_some_and(|at| at <= now) {
            let mut projects = Projects(HashMap::new());
            self.yard.due = None;
            self.carry_news(now);
            self.tend_reviews(&mut projects, now);
            let due = self.drive_lanes(&mut projects, now);
            self.carry_news(now);
            self.clear_leftovers();
            self.yard.due = self.yard.due.into_iter().chain(due).min();
            self.save_train();
        }
        self.yard.due
    }

    pub(super) fn save_train(&mut self) {
        let changed = self.yard.train.take_changed();
        changed.changes.iter().for_each(|&id| self.tell_navi_of_change(id));
        let train = &self.yard.train;
        for change in changed.changes.iter().filter_map(|&id| train.get(id)) {
            self.shared.archive.put(CHANGES, change.id.0, Some(change.clone()));
            self.watchers.tell(|pending| drop(pending.changes.insert(change.id, change.clone())));
            let (task, stage) =
                (change.task().and_then(|id| self.team.roster.task(id)), Some((change.id, change.state)));
            if let Some(id) = task
                .filter(|it| it.change != stage && it.change.is_none_or(|(id, _)| id <= change.id))
                .map(|it| it.id)
            {
                self.team.roster.edit(id, |task| task.change = stage);
            }
        }
        changed.lanes.iter().for_each(|&key| self.shared.archive.put(LANES, key, train.lane(key).cloned()));
        if !changed.lanes.is_empty() {
            self.watchers.tell(|pending| pending.rest.lanes = Some(train.lanes().cloned().collect()));
        }
    }

    pub(super) fn carry_news(&mut self, now: Timestamp) {
        for news in self.yard.train.take_news() {
            match news {
                News::Released(awaited) => self.release(awaited, now),
                News::SentBack(id, text) if self.send_back(id, &text, now) => {}
                News::ForPerson(id, why) => self.tell_person(&format!("{id} waits for you"), &why),
                News::SentBack(id, text) | News::ForLead(id, text) => {
                    self.count_merge(id);
                    let Some(change) = self.yard.train.get(id) else { continue };
                    let (project, is_leads) =
                        (change.project.clone(), change.order.is_some() || change.by == Mover::Lead);
                    if change.state != ChangeState::Merged && !(is_leads && self.lead_of(&project).is_some())
                    {
                        let why =
                            text.trim_start_matches("[fm] ").lines().next().unwrap_or_default().to_owned();
                        self.tell_person(&format!("{id} has not landed"), &why);
                    }
                    is_leads.then(|| self.tell_lead(&project, text));
                }
            }
        }
    }

    /// If it has landed on a base branch. An order's own pull request is counted by its watch.
    fn count_merge(&mut self, id: ChangeId) {
        let Some(change) = self.yard.train.get(id).filter(|it| it.state == ChangeState::Merged) else {
            return;
        };
        let is_watched = change.pull().is_some_and(|pull| {
            self.team.roster.orders().flat_map(|it| &it.cuts).any(|it| it.pull.as_ref() == Some(pull))
        });
        if !is_watched && self.order_with_branch(&change.repo, &change.target).is_none() {
            self.team.roster.desk_mut(&change.project).merges.add(change.state_since, &change.title);
        }
    }

    pub(super) fn tell_lead(&mut self, project: &Path, text: String) {
        self.team.roster.desk_mut(project).add(Wake { at: Timestamp::now(), topic: Topic::News, text });
    }

    /// Returns whether it has a writer that can take this.
    fn send_back(&mut self, id: ChangeId, text: &str, now: Timestamp) -> bool {
        match self.yard.train.get(id).map(|it| &it.source) {
            Some(&Source::Task(task)) => {
                let is_able = self.team.roster.task(task).is_some_and(|it| {
                    it.state != TaskState::Cancelled
                        && self.team.roster.order(it.order).is_some_and(|it| it.is_open())
                });
                is_able && self.hand_to_task(task, text, &format!("{id} was sent back"), now)
            }
            Some(&Source::Session(session)) => self.post(session, text.to_owned(), false).is_ok(),
            _ => false,
        }
    }

    /// For a new watcher.
    pub(super) fn train_records(&self) -> (Vec<Change>, Option<Vec<Lane>>) {
        let train = &self.yard.train;
        let ended = train.all().rev().filter(|it| it.state.has_ended()).take(RECENT);
        (train.open().chain(ended).cloned().collect(), Some(train.lanes().cloned().collect()))
    }

    pub(super) fn list_train(&self, only: Option<ChangeId>, all: bool) -> anyhow::Result<Response> {
        let ids: Vec<ChangeId> = match only {
            Some(id) => vec![self.change(id)?.id],
            None if all => self.yard.train.all().map(|it| it.id).collect(),
            None => self.yard.train.open().map(|it| it.id).collect(),
        };
        Ok(self.train_of(&ids))
    }

    fn train_of(&self, ids: &[ChangeId]) -> Response {
        let train = &self.yard.train;
        let changes = ids.iter().filter_map(|&id| train.get(id)).cloned().collect();
        Response::Train { changes, lanes: train.lanes().cloned().collect() }
    }

    fn change(&self, id: ChangeId) -> anyhow::Result<&Change> {
        self.yard
            .train
            .get(id)
            .ok_or_else(|| anyhow::anyhow!("there is no change {id}; `fm train --all` lists them"))
    }
}
