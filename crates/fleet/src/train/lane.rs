//! One target's queue. What is ready is merged as a batch, checked, and landed; a red batch is halved.
//!
//! A batch's stage is stored before its work begins, and doing that work again is harmless, so a new server
//! only has to do the stage that it finds.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Change, ChangeId, ChangeState, News, Train, words};
use crate::team::Mover;
use crate::{SessionId, Worktree};

/// The rest go in the next.
const MAX_BATCH: usize = 64;

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    /// Its key in the store.
    pub key: u64,
    pub repo: PathBuf,
    pub target: String,
    /// Goes up with each stage, so that the outcome of an abandoned one is known for that.
    pub turn: u64,
    pub batch: Option<Batch>,
    /// The command that what follows was found with.
    check: String,
    suspects: Option<Suspects>,
    /// The last commit of the target's that passed.
    green: Option<String>,
    pub red: Option<Red>,
    /// Where its checks run.
    pub worktree: Option<Worktree>,
}

/// A target that fails its check with no change on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Red {
    pub commit: String,
    pub log: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// With none, the target itself is being checked.
    pub members: Vec<ChangeId>,
    /// Empty if nothing is run.
    pub check: String,
    pub stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Assembling,
    Checking {
        merge: Merge,
        worktree: Worktree,
        session: SessionId,
    },
    Landing(Merge),
    /// The target cannot be moved just now, and has not been.
    Blocked(Merge),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    /// Where the target stood, and where it is to stand.
    pub base: String,
    pub tip: String,
    /// For each member, the commit that has it.
    pub commits: Vec<String>,
}

/// These changes, merged in this order onto `base`, are known to fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Suspects {
    base: String,
    members: Vec<ChangeId>,
    log: String,
    session: SessionId,
}

/// What came of merging a batch's members onto its target, one after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    pub base: String,
    pub tip: String,
    /// One for each member.
    pub fates: Vec<Fate>,
    /// With `tip` checked out, if that was asked for.
    pub worktree: Option<Worktree>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// As this commit, which is the last one again if the members before it left it nothing to add.
    Merged(String),
    /// `base` has all of it.
    Already,
    /// In these files.
    Conflict(Vec<String>),
    /// By git or a hook, with these words.
    Refused(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Landing {
    /// Now or by an earlier try.
    Done,
    /// The target is no longer at the base.
    Moved,
    /// Why it cannot be moved just now, and what would let it.
    Blocked(String),
}

impl Lane {
    fn has(&self, change: &Change) -> bool {
        change.repo == self.repo && change.target == self.target && change.pull().is_none()
    }

    fn enter(&mut self, stage: Stage) {
        self.turn += 1;
        self.batch.iter_mut().for_each(|batch| batch.stage = stage.clone());
    }
}

impl Train {
    pub fn lanes(&self) -> impl Iterator<Item = &Lane> {
        self.lanes.values()
    }

    pub fn lane(&self, key: u64) -> Option<&Lane> {
        self.lanes.get(&key)
    }

    fn lane_mut(&mut self, key: u64) -> Option<&mut Lane> {
        self.changed.lanes.insert(key);
        self.lanes.get_mut(&key)
    }

    /// The key of this target's lane, which is made if there is none.
    pub fn lane_for(&mut self, repo: &Path, target: &str) -> u64 {
        if let Some(lane) = self.lanes().find(|it| it.repo == repo && it.target == target) {
            return lane.key;
        }
        let key = self.lanes.keys().next_back().map_or(0, |last| last + 1);
        let (turn, batch, check, suspects, green, red, worktree) = Default::default();
        let (repo, target) = (repo.to_owned(), target.to_owned());
        self.lanes
            .insert(key, Lane { key, repo, target, turn, batch, check, suspects, green, red, worktree });
        self.changed.lanes.insert(key);
        key
    }

    pub fn changes_in(&self, key: u64) -> impl Iterator<Item = &Change> {
        self.open().filter(move |it| self.lane(key).is_some_and(|lane| lane.has(it)))
    }

    /// For one that has no change left.
    pub fn remove_lane(&mut self, key: u64) {
        self.lanes.remove(&key);
        self.changed.lanes.insert(key);
    }

    /// Forgets that a target was red, so that all that waited for it is tried again.
    pub fn forget_red(&mut self, key: u64) {
        self.lane_mut(key)
            .into_iter()
            .for_each(|lane| (lane.red, lane.green, lane.suspects) = (None, None, None));
        let held: Vec<ChangeId> =
            self.changes_in(key).filter(|it| it.held_at.is_some()).map(|it| it.id).collect();
        held.into_iter().for_each(|id| self.edit(id, |change| change.held_at = None));
    }

    /// Begins a batch if the lane has none and something is ready. `tip` is where its target stands.
    pub fn advance(&mut self, key: u64, tip: &str, check: &str, now: Timestamp) {
        if self.lane(key).is_some_and(|it| it.batch.is_none() && it.check != check) {
            self.forget_red(key);
            self.lane_mut(key).into_iter().for_each(|lane| lane.check = check.to_owned());
        }
        if let Some(members) = self.choose(key, tip, now) {
            members.iter().for_each(|&id| self.step(id, ChangeState::Checking, Mover::Deckd, "", now));
            let Some(lane) = self.lane_mut(key) else { return };
            lane.batch = Some(Batch { members, check: check.to_owned(), stage: Stage::Assembling });
            lane.turn += 1;
        }
        let Some(lane) = self.lane(key) else { return };
        let why = |change: &Change| match &lane.suspects {
            _ if change.held_at.as_deref() == Some(tip) => {
                format!("{} fails its check with no change on it", lane.target)
            }
            Some(suspects) if suspects.members.contains(&change.id) => {
                "its batch was red, and is being split".into()
            }
            _ => "waits for the batch ahead of it".into(),
        };
        let queued = self.changes_in(key).filter(|it| it.state == ChangeState::Queued);
        for (id, why) in queued.map(|it| (it.id, self.blocker(it).unwrap_or(why(it)))).collect::<Vec<_>>() {
            self.explain(id, Some(why));
        }
    }

    fn choose(&mut self, key: u64, tip: &str, now: Timestamp) -> Option<Vec<ChangeId>> {
        let lane = self.lane(key).filter(|it| it.batch.is_none())?;
        let (is_green, is_red) =
            (lane.green.as_deref() == Some(tip), lane.red.as_ref().is_some_and(|it| it.commit == tip));
        if lane.red.is_some() && !is_red {
            self.lane_mut(key)?.red = None;
        }
        if let Some(suspects) = self.lane(key)?.suspects.clone() {
            match suspects.members[..] {
                _ if suspects.base != tip => {}
                [] => {}
                [culprit] if is_red => self.edit(culprit, |change| change.held_at = Some(tip.to_owned())),
                [culprit] if is_green => {
                    self.edit(culprit, |change| {
                        (change.log, change.check) = (suspects.log.clone(), Some(suspects.session))
                    });
                    let why = format!("the check fails with it on {}", self.lane(key)?.target);
                    self.fail(culprit, ChangeState::Failed, &why, &suspects.log, now);
                }
                [_] => return Some(Vec::new()),
                ref several => return Some(several[..several.len() / 2].to_vec()),
            }
            self.lane_mut(key)?.suspects = None;
        }
        let is_ready = |it: &&Change| {
            it.state == ChangeState::Queued
                && it.held_at.as_deref() != Some(tip)
                && self.blocker(it).is_none()
        };
        // On a red target only a change that mends it can pass, and others would hide that one.
        let ready = self.changes_in(key).filter(is_ready).take(if is_red { 1 } else { MAX_BATCH });
        Some(ready.map(|it| it.id).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    }

    /// Ends the lane's batch, and queues its members again.
    fn disband(&mut self, key: u64, now: Timestamp) -> Option<Batch> {
        let lane = self.lane_mut(key)?;
        lane.turn += 1;
        let batch = lane.batch.take()?;
        for &id in &batch.members {
            self.step(id, ChangeState::Queued, Mover::Deckd, "", now);
            self.edit(id, |change| change.check = None);
        }
        Some(batch)
    }

    /// Takes a change out of its batch and of what is known of red ones, unless it is landing just now.
    pub(super) fn leave_lane(&mut self, id: ChangeId, now: Timestamp) -> Result<(), String> {
        let Some(change) = self.get(id) else { return Ok(()) };
        if change.state.has_ended() {
            return Err(format!("{id} is {} already", change.state.word()));
        }
        let Some(lane) = self.lanes().find(|it| it.has(change)) else { return Ok(()) };
        let (key, batch) = (lane.key, lane.batch.as_ref().filter(|it| it.members.contains(&id)));
        let is_suspect = lane.suspects.as_ref().is_some_and(|it| it.members.contains(&id));
        match batch.map(|it| &it.stage) {
            Some(Stage::Landing(_)) => return Err(format!("{id} is landing just now, so it is too late")),
            Some(_) => drop(self.disband(key, now)),
            None => {}
        }
        if is_suspect {
            self.lane_mut(key).into_iter().for_each(|lane| lane.suspects = None);
        }
        Ok(())
    }

    /// `session` is the id for its check's session.
    pub fn assembled(
        &mut self,
        key: u64,
        assembly: Result<Assembly, String>,
        session: SessionId,
        now: Timestamp,
    ) {
        let Some(Batch { members, check, .. }) = self.disband(key, now) else { return };
        let Assembly { base, tip, fates, worktree } = match assembly {
            Ok(assembly) => assembly,
            Err(why) => {
                let suspects = self.lane_mut(key).and_then(|lane| lane.suspects.take()).map(|it| it.members);
                for id in if members.is_empty() { suspects.unwrap_or_default() } else { members } {
                    self.step(id, ChangeState::Failed, Mover::Deckd, &why, now);
                    self.explain(id, Some(why.clone()));
                    self.news.extend(self.get(id).map(|it| News::ForLead(id, words::stuck(it, &why))));
                }
                return;
            }
        };
        let (mut kept, mut commits) = (Vec::new(), Vec::new());
        for (&id, fate) in members.iter().zip(fates) {
            match fate {
                Fate::Merged(commit) => (kept.push(id), commits.push(commit)).0,
                Fate::Already => self.mark_merged(id, &base, "its target had it already", now),
                // What it clashes with may never land.
                Fate::Conflict(_) | Fate::Refused(_) if !kept.is_empty() => {}
                Fate::Conflict(files) => {
                    let why = format!("it conflicts in {}", crate::team::words::listed(&files));
                    self.edit(id, |change| change.conflicts = files);
                    self.fail(id, ChangeState::Conflict, &why, "", now);
                }
                Fate::Refused(words) => {
                    self.edit(id, |change| change.log = words.clone());
                    self.fail(id, ChangeState::Failed, "git refused to merge it", &words, now);
                }
            }
        }
        let Some(lane) = self.lane_mut(key) else { return };
        lane.worktree = worktree.clone().or(lane.worktree.take());
        lane.suspects.take_if(|it| it.base != base || kept != members);
        if kept.is_empty() && !members.is_empty() {
            return;
        }
        let merge = Merge { base, tip, commits };
        let stage = match worktree.filter(|_| !check.is_empty()) {
            Some(worktree) => Stage::Checking { merge, worktree, session },
            None if check.is_empty() => Stage::Landing(merge),
            None => return,
        };
        let session = (!check.is_empty()).then_some(session);
        lane.batch = Some(Batch { members: kept.clone(), check, stage });
        for id in kept {
            self.step(id, ChangeState::Checking, Mover::Deckd, "", now);
            self.edit(id, |change| change.check = session);
        }
    }

    /// For a check whose outcome says nothing of its tree, such as one that a restart of the machine ended.
    pub fn abandon(&mut self, key: u64, now: Timestamp) {
        self.disband(key, now);
    }

    /// The error is the end of a failed check's output.
    pub fn checked(&mut self, key: u64, outcome: Result<(), String>, now: Timestamp) {
        let Some(Batch { members, stage: Stage::Checking { merge, session, .. }, .. }) =
            self.lane(key).and_then(|it| it.batch.clone())
        else {
            return;
        };
        if outcome.is_err() || members.is_empty() {
            self.disband(key, now);
        }
        let Some(lane) = self.lane_mut(key) else { return };
        match outcome {
            Ok(()) if members.is_empty() => lane.green = Some(merge.base),
            Ok(()) => lane.enter(Stage::Landing(merge)),
            Err(log) if members.is_empty() => {
                let (text, first) = (
                    words::red(&lane.target, &log),
                    lane.suspects.as_ref().and_then(|it| it.members.first().copied()),
                );
                lane.red = Some(Red { commit: merge.base, log });
                self.news.extend(first.map(|id| News::ForLead(id, text)));
            }
            Err(log) => {
                // What the check needs may have broken since the target passed, unless that was in this split.
                lane.green.take_if(|_| lane.suspects.is_none());
                lane.suspects = Some(Suspects { base: merge.base, members, log, session });
            }
        }
    }

    pub fn landed(&mut self, key: u64, landing: Landing, now: Timestamp) {
        let Some(Batch { members, check, stage: Stage::Landing(merge) }) =
            self.lane(key).and_then(|it| it.batch.clone())
        else {
            return;
        };
        let Some(lane) = self.lane_mut(key) else { return };
        match landing {
            Landing::Blocked(why) => {
                lane.enter(Stage::Blocked(merge));
                let first =
                    members.first().copied().filter(|&id| self.get(id).is_some_and(|it| it.why.is_none()));
                self.news.extend(first.map(|id| News::ForPerson(id, why.clone())));
                members.into_iter().for_each(|id| self.explain(id, Some(why.clone())));
            }
            Landing::Moved => drop(self.disband(key, now)),
            Landing::Done => {
                (lane.batch, lane.red, lane.turn) = (None, None, lane.turn + 1);
                lane.green = (!check.is_empty()).then(|| merge.tip.clone());
                // The rest of a red batch make the same tree on what has landed of it.
                lane.suspects.take_if(|it| !it.members.starts_with(&members));
                if let Some(suspects) = &mut lane.suspects {
                    suspects.members.drain(..members.len());
                    suspects.base = merge.tip;
                }
                let note = if check.is_empty() { "merged with no check" } else { "checked and merged" };
                let mut before = merge.base;
                for (id, commit) in members.into_iter().zip(merge.commits) {
                    self.mark_merged(id, &commit, note, now);
                    self.edit(id, |change| change.landed_on = Some(std::mem::replace(&mut before, commit)));
                }
            }
        }
    }

    /// What kept its target from being moved has gone.
    pub fn unblock(&mut self, key: u64) {
        if let Some(Stage::Blocked(merge)) =
            self.lane(key).and_then(|it| Some(it.batch.as_ref()?.stage.clone()))
        {
            self.lane_mut(key).into_iter().for_each(|lane| lane.enter(Stage::Landing(merge.clone())));
        }
    }
}
