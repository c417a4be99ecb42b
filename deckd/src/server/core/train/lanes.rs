//! Doing each lane's stage, once the store has it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fleet::SessionId;
use fleet::train::lane::{Batch, Lane, Stage};
use fleet::train::{ChangeId, ChangeState, Style};
use jiff::{SignedDuration, Timestamp};
use protocol::settings_file;
use repo::train::{Assemble, Member};

use super::Projects;
use crate::server::core::team::Bench;
use crate::server::core::{Core, Phase};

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
                if is_due && !self.yard.busy.contains(&key) {
                    let (repo, target) = (lane.repo.clone(), lane.target.clone());
                    let probe = move || repo::train::obstacle(&repo, &target);
                    self.work_on_lane(key, turn, probe, move |core, lane, obstacle| match obstacle {
                        None => core.yard.train.unblock(key),
                        why => members(lane).iter().for_each(|&id| core.yard.train.explain(id, why.clone())),
                    });
                }
                return Some(next);
            }
            Stage::Assembling | Stage::Checking { .. } | Stage::Landing(_) => {
                self.yard.busy.insert(key);
                let stored = self.shared.archive.confirm(true);
                let is_stored = async move {
                    let is_stored = stored.await.is_ok();
                    if !is_stored {
                        tokio::time::sleep(SLOWEST_PROBE.unsigned_abs()).await;
                    }
                    is_stored
                };
                self.then(is_stored, move |core, is_stored| {
                    core.stir_train();
                    let lane = core.free_lane(key, turn);
                    if let Some(lane) = lane.filter(|_| is_stored && matches!(core.phase, Phase::Serving)) {
                        core.perform(&lane);
                    }
                });
            }
        }
        None
    }

    /// Keeps the lane busy during `work`, and goes on only if it is still at this turn.
    pub(super) fn work_on_lane<T: Send + 'static>(
        &mut self,
        key: u64,
        turn: u64,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Core, &Lane, T) + 'static,
    ) {
        self.yard.busy.insert(key);
        self.on_train_thread(work, move |core, outcome| {
            if let Some(lane) = core.free_lane(key, turn) {
                then(core, &lane, outcome);
            }
        });
    }

    fn free_lane(&mut self, key: u64, turn: u64) -> Option<Lane> {
        self.yard.busy.remove(&key);
        self.yard.train.lane(key).filter(|it| it.turn == turn).cloned()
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
                let assemble = move || bench.workshop().assemble(&job).map_err(|it| it.to_string());
                self.work_on_lane(key, turn, assemble, move |core, _, assembly| {
                    core.yard.probes.remove(&key);
                    let session = core.free_id();
                    core.yard.train.assembled(key, assembly, session, Timestamp::now())
                });
            }
            Stage::Landing(merge) => {
                let land = move || bench.workshop().land(&repo, &target, &merge.base, &merge.tip);
                self.work_on_lane(key, turn, land, move |core, _, landing| {
                    core.yard.train.landed(key, landing, Timestamp::now())
                });
            }
            Stage::Checking { worktree, session, .. } => {
                if let Err(why) = self.start_check(lane, session, &check, worktree, recipe) {
                    self.check_not_started(session, &format!("{why:#}"));
                }
            }
            Stage::Blocked(_) => {}
        }
    }

    pub(super) fn lane_checking_in(&self, id: SessionId) -> Option<u64> {
        let is_in = |lane: &&Lane| matches!(&lane.batch, Some(Batch { stage: Stage::Checking { session, .. }, .. }) if *session == id);
        self.yard.train.lanes().find(is_in).map(|it| it.key)
    }
}

fn members(lane: &Lane) -> &[ChangeId] {
    lane.batch.as_ref().map_or(&[], |it| &it.members)
}
