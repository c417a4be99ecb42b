//! Doing each lane's stage, once the store has it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fleet::SessionId;
use fleet::train::lane::{Batch, Lane, Stage};
use fleet::train::{ChangeId, ChangeState, Style};
use jiff::{SignedDuration, Timestamp};
use protocol::settings_file;
use repo::train::{Assemble, Member};

use super::{Done, Projects};
use crate::server::core::team::Bench;
use crate::server::core::{Core, Event, Phase};

/// Nothing tells of the person's edits or commits, so a target that holds changes up is looked at, less and
/// less often.
const FIRST_PROBE: SignedDuration = SignedDuration::from_secs(1);
const SLOWEST_PROBE: SignedDuration = SignedDuration::from_secs(20);

impl Core {
    /// Returns when to do so again unprompted.
    pub(super) fn drive_lanes(&mut self, projects: &mut Projects, now: Timestamp) -> Option<Timestamp> {
        self.abandon_outdated_batches(projects, now);
        let queued =
            self.yard.train.open().filter(|it| it.state == ChangeState::Queued && it.pull().is_none());
        let targets: BTreeSet<(PathBuf, String)> =
            queued.map(|it| (it.repo.clone(), it.target.clone())).collect();
        let mut due = Vec::new();
        for (repo, target) in targets {
            let (key, check) =
                (self.yard.train.lane_for(&repo, &target), &projects.of(&self.settings, &repo).check);
            if let Some(request) = self.check_to_settle(&repo, check) {
                let queued = self.yard.train.changes_in(key).filter(|it| it.state == ChangeState::Queued);
                for id in queued.map(|it| it.id).collect::<Vec<_>>() {
                    self.yard
                        .train
                        .explain(id, Some(format!("waits for the person to settle its check ({request})")));
                }
                continue;
            }
            self.yard.train.advance(
                key,
                &repo::train::branch_tip(&repo, &target).unwrap_or_default(),
                check,
                now,
            );
            let is_held = self.yard.train.lane(key).is_some_and(|it| it.red.is_some() && it.batch.is_none());
            due.extend(is_held.then(|| self.next_probe(key, now).0));
        }
        self.end_stale_checks();
        let busy =
            self.yard.train.lanes().filter(|it| it.batch.is_some() && !self.yard.busy.contains(&it.key));
        for lane in busy.cloned().collect::<Vec<_>>() {
            due.extend(self.drive(&lane, projects.of(&self.settings, &lane.repo).train.check_time, now));
        }
        due.into_iter().min()
    }

    /// A batch can wait for days, and must not land on the word of a check that has been replaced since.
    fn abandon_outdated_batches(&mut self, projects: &mut Projects, now: Timestamp) {
        let is_outdated = |lane: &&Lane| {
            let check = &projects.of(&self.settings, &lane.repo).check;
            let batch = lane.batch.as_ref().filter(|it| !matches!(it.stage, Stage::Landing(_)));
            !check.is_empty() && batch.is_some_and(|it| it.check != *check)
        };
        let keys: Vec<u64> = self.yard.train.lanes().filter(is_outdated).map(|it| it.key).collect();
        keys.into_iter().for_each(|key| self.yard.train.abandon(key, now));
    }

    /// When the lane's target is next to be looked at, and whether it is now too.
    fn next_probe(&mut self, key: u64, now: Timestamp) -> (Timestamp, bool) {
        let (at, pause) = self.yard.probes.entry(key).or_insert((now + FIRST_PROBE, FIRST_PROBE));
        let is_due = *at <= now;
        if is_due {
            *pause = (*pause * 5 / 4).min(SLOWEST_PROBE);
            *at = now + *pause;
        }
        (*at, is_due)
    }

    fn drive(&mut self, lane: &Lane, check_time: SignedDuration, now: Timestamp) -> Option<Timestamp> {
        let Lane { key, turn, .. } = *lane;
        match &lane.batch.as_ref()?.stage {
            Stage::Checking { session, .. } if self.record(*session).is_some() => {
                return self.follow_check(lane, *session, check_time, now);
            }
            // The last check has to be gone from the worktree.
            Stage::Assembling if self.present.values().any(|it| it.lane == Some(key)) => {}
            Stage::Blocked(_) => {
                let (next, is_due) = self.next_probe(key, now);
                if is_due && self.yard.busy.insert(key) {
                    let (repo, target) = (lane.repo.clone(), lane.target.clone());
                    self.train_elsewhere(move || {
                        Done::Probed(key, turn, repo::train::obstacle(&repo, &target))
                    });
                }
                return Some(next);
            }
            Stage::Assembling | Stage::Checking { .. } | Stage::Landing(_) => {
                self.yard.busy.insert(key);
                let shared = self.shared.clone();
                // It is asked for after this event, and so covers all of it.
                self.later(async move {
                    let is_stored = shared.archive.confirm(true).await.is_ok();
                    if !is_stored {
                        tokio::time::sleep(SLOWEST_PROBE.unsigned_abs()).await;
                    }
                    Event::Train(Done::Stored(key, turn, is_stored).into())
                });
            }
        }
        None
    }

    pub(super) fn lane_hears(&mut self, done: Done) {
        let (key, turn) = match done {
            Done::Stored(key, turn, _) | Done::Assembled(key, turn, _) | Done::Checked(key, turn, _) => {
                (key, Some(turn))
            }
            Done::Landed(key, turn, _) | Done::Probed(key, turn, _) => (key, Some(turn)),
            Done::Retired(key) => (key, None),
            Done::Diffed(..) | Done::Cleared(..) => return,
        };
        self.yard.busy.remove(&key);
        let Some(lane) = self.yard.train.lane(key).filter(|it| Some(it.turn) == turn).cloned() else {
            return;
        };
        let (now, session, train) = (Timestamp::now(), self.free_id(), &mut self.yard.train);
        match done {
            Done::Stored(.., true) if matches!(self.phase, Phase::Serving) => self.perform(&lane),
            Done::Assembled(.., assembly) => {
                self.yard.probes.remove(&key);
                train.assembled(key, assembly, session, now)
            }
            Done::Checked(.., outcome) => train.checked(key, outcome, now),
            Done::Landed(.., landing) => train.landed(key, landing, now),
            Done::Probed(.., None) => train.unblock(key),
            Done::Probed(.., Some(why)) => {
                members(&lane).iter().for_each(|&id| train.explain(id, Some(why.clone())))
            }
            _ => {}
        }
    }

    /// With the environment of the project that its changes are from.
    pub(super) fn lane_bench(&mut self, lane: &Lane) -> (Bench, Option<std::sync::Arc<fleet::Recipe>>) {
        let project =
            self.yard.train.changes_in(lane.key).next().map_or(&lane.repo, |it| &it.project).clone();
        let recipe = self.environment_for(&project, None);
        (self.bench(&lane.repo, recipe.as_deref()), recipe)
    }

    fn perform(&mut self, lane: &Lane) {
        let (Lane { key, turn, repo, target, batch, .. }, (bench, recipe)) =
            (lane.clone(), self.lane_bench(lane));
        let Some(Batch { members, check, stage }) = batch else { return };
        match stage {
            Stage::Assembling => {
                let changes = members.iter().filter_map(|&id| self.yard.train.get(id));
                let members = changes.map(|it| Member {
                    commit: it.commit.clone(),
                    title: it.title.clone(),
                    branch: it.branch.clone(),
                });
                // Writers go on from an integration branch, which only a true merge lets them do.
                let style = match self.order_with_branch(&repo, &target) {
                    Some(_) => Style::Merge,
                    None => settings_file::project(&self.settings, &repo).train.style,
                };
                let job = Assemble {
                    repo,
                    target,
                    style,
                    members: members.collect(),
                    needs_checkout: !check.is_empty(),
                };
                self.train_elsewhere(move || {
                    Done::Assembled(key, turn, bench.workshop().assemble(&job).map_err(|it| it.to_string()))
                });
            }
            Stage::Landing(merge) => self.train_elsewhere(move || {
                Done::Landed(key, turn, bench.workshop().land(&repo, &target, &merge.base, &merge.tip))
            }),
            Stage::Checking { worktree, session, .. } => {
                if let Err(why) = self.start_check(lane, session, &check, worktree, recipe) {
                    self.check_not_started(session, &format!("{why:#}"));
                }
                return;
            }
            Stage::Blocked(_) => return,
        }
        self.yard.busy.insert(key);
    }

    pub(super) fn lane_checking_in(&self, id: SessionId) -> Option<u64> {
        let is_in = |lane: &&Lane| matches!(&lane.batch, Some(Batch { stage: Stage::Checking { session, .. }, .. }) if *session == id);
        self.yard.train.lanes().find(is_in).map(|it| it.key)
    }
}

fn members(lane: &Lane) -> &[ChangeId] {
    lane.batch.as_ref().map_or(&[], |it| &it.members)
}
