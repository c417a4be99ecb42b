//! Removing the worktrees and branches that fm made for a change, once it has ended.

use std::path::Path;

use anyhow::ensure;
use fleet::team::{Cut, Mover, Order, OrderId, TaskId};
use fleet::text::one_line;
use fleet::train::{Change, ChangeId, ChangeState, Source};
use fleet::{Session, SessionId, State, Worktree};
use jiff::Timestamp;

use crate::server::core::Core;

struct Leftover {
    worktree: Worktree,
    session: Option<SessionId>,
    task: Option<TaskId>,
    /// The worktree is on a host, and only its branch is here.
    is_away: bool,
    /// The commit of its that has landed.
    merged: Option<String>,
}

impl Core {
    pub(super) fn clear_leftovers(&mut self) {
        let ended = self
            .yard
            .train
            .unsettled()
            .filter(|it| it.state.has_ended() && !self.yard.in_hand.contains(&it.id));
        let ready = ended.filter_map(|it| self.leftovers(it).map(|found| (it.clone(), found)));
        for (change, leftovers) in ready.collect::<Vec<_>>() {
            // Two changes may have one writer.
            if leftovers.iter().filter_map(|it| it.task).all(|task| !self.is_preparing(task)) {
                self.clear(change, leftovers);
            }
        }
    }

    /// Refuses an ended session whose worktree has gone with its change, or is going.
    pub(in crate::server::core) fn check_not_cleared(&self, record: &Session) -> anyhow::Result<()> {
        let merged = self.yard.train.of_session(record.id).rfind(|it| it.state == ChangeState::Merged);
        let Some(Change { id, target, .. }) = merged else { return Ok(()) };
        let name = &record.name;
        ensure!(!self.yard.in_hand.contains(id), "{name}'s worktree is being removed, as {id} has landed");
        ensure!(
            Path::new(&record.cwd).exists(),
            "{name}'s worktree was removed when {id} landed; make it again with `git worktree add --detach {}`, or \
             read the conversation with `fm transcript {name}`",
            one_line(&shell_words::join([&record.cwd, target]))
        );
        Ok(())
    }

    /// `None` while one of them is in use.
    fn leftovers(&self, change: &Change) -> Option<Vec<Leftover>> {
        let merged = (change.state == ChangeState::Merged).then(|| change.commit.clone());
        let state_of = |session: Option<SessionId>| {
            session.and_then(|id| self.record(id)).map_or(State::Exited, |it| it.state)
        };
        let writer = change.task().filter(|&id| {
            merged.is_some() && self.yard.train.of_task(id).is_some_and(|it| it.id == change.id)
        });
        let mut found = Vec::new();
        for task in change.reviewers.iter().chain(&writer).filter_map(|&id| self.team.roster.task(id)) {
            if task.state.is_open()
                || !matches!(state_of(task.local_session()), State::Parked | State::Exited)
            {
                return None;
            }
            let (session, merged) =
                (task.local_session(), merged.clone().filter(|_| Some(task.id) == writer));
            found.extend(task.worktree.clone().map(|worktree| Leftover {
                worktree,
                session,
                task: Some(task.id),
                is_away: task.host.is_some(),
                merged,
            }));
        }
        match change.source {
            Source::Session(id) if merged.is_some() && state_of(Some(id)) != State::Exited => return None,
            Source::Session(id) if merged.is_some() => {
                let worktree = self.record(id).and_then(|it| it.worktree.clone());
                found.extend(worktree.map(|worktree| Leftover {
                    worktree,
                    session: Some(id),
                    task: None,
                    is_away: false,
                    merged,
                }));
            }
            Source::Order if merged.is_some() && self.is_branch_in_use(change) => return None,
            _ => {}
        }
        let is_entered = |it: &Leftover| {
            let mut others = self.present.values().filter(|other| other.pid.is_some());
            !it.is_away && others.any(|other| Path::new(&other.cwd).starts_with(&it.worktree.path))
        };
        (!found.iter().any(is_entered)).then_some(found)
    }

    /// Whether more work may come to the integration branch that this change delivered.
    fn is_branch_in_use(&self, change: &Change) -> bool {
        self.team.roster.open_tasks().any(|it| Some(it.order) == change.order)
            || self.yard.train.open().any(|it| it.repo == change.repo && it.target == change.branch)
    }

    fn clear(&mut self, change: Change, leftovers: Vec<Leftover>) {
        let recipe = self.environment_for(&change.project, None);
        let (id, bench) = (change.id, self.bench(&change.repo, recipe.as_deref()));
        let tasks: Vec<TaskId> = leftovers.iter().filter_map(|it| it.task).collect();
        tasks.iter().for_each(|&task| self.hold_task(task));
        let (away, leftovers): (Vec<Leftover>, Vec<Leftover>) =
            leftovers.into_iter().partition(|it| it.is_away);
        away.iter()
            .filter_map(|it| Some((it.task?, it.merged.clone())))
            .for_each(|(id, it)| self.clear_placed(id, it));
        self.yard.in_hand.insert(id);
        let has_branch = change.source == Source::Order && change.state == ChangeState::Merged;
        if has_branch {
            self.retire_lane(&change.repo, &change.branch);
        }
        let clear = move || {
            // What cannot be removed is left for `fm gc`, which says why.
            let is_gone = |it: &&Leftover| {
                bench.workshop().clear_away(&it.worktree, it.merged.as_deref()).unwrap_or(false)
            };
            let sessions = leftovers.iter().filter(is_gone).filter_map(|it| it.session).collect();
            for (worktree, merged) in away.iter().filter_map(|it| Some((&it.worktree, it.merged.as_ref()?))) {
                let _ = bench.workshop().clear_branch(&change.repo, &worktree.branch, merged);
            }
            has_branch
                .then(|| bench.workshop().clear_branch(&change.repo, &change.branch, &change.commit).ok());
            sessions
        };
        self.on_train_thread(clear, move |core, sessions| core.cleared(id, tasks, sessions));
    }

    fn cleared(&mut self, id: ChangeId, tasks: Vec<TaskId>, sessions: Vec<SessionId>) {
        self.yard.in_hand.remove(&id);
        self.yard.train.edit(id, |change| change.has_leftovers = false);
        for session in sessions {
            self.edit_record(session, |record| record.worktree = None);
            self.save(session);
        }
        tasks.into_iter().for_each(|task| self.release_task(task));
        let Some(change) = self.yard.train.get(id) else { return };
        let reviewers = change.reviewers.iter().filter_map(|&id| self.team.roster.task(id));
        let own_order = reviewers.clone().next().map(|it| it.order).filter(|_| change.order.is_none());
        let why = format!("{id} is {}", change.state.word());
        for session in reviewers.filter_map(|it| it.local_session()).collect::<Vec<_>>() {
            self.record(session).is_some_and(|it| it.state == State::Parked).then(|| self.end(session, None));
        }
        own_order
            .into_iter()
            .for_each(|order| drop(self.end_order(order, Mover::Deckd, &why, Timestamp::now())));
    }

    /// For an order that is closed: its lanes, and the branches that its pull requests have merged, or that a run left empty.
    pub(in crate::server::core) fn clear_order(&mut self, id: OrderId) {
        let Some(Order { project, cuts, .. }) =
            self.team.roster.order(id).filter(|it| !it.is_open()).cloned()
        else {
            return;
        };
        let is_empty = self.team.roster.order(id).is_some_and(|it| self.is_empty_run(it));
        for Cut { repo, branch, commit, merged, .. } in cuts {
            self.retire_lane(&repo, &branch);
            let is_awaited = self.yard.train.open().any(|it| it.repo == repo && it.target == branch);
            if let Some(merged) = merged.or(is_empty.then_some(commit)).filter(|_| !is_awaited) {
                let recipe = self.environment_for(&project, None);
                let bench = self.bench(&repo, recipe.as_deref());
                tokio::task::spawn_blocking(move || {
                    bench.workshop().clear_branch(&repo, &branch, &merged).ok()
                });
            }
        }
    }

    /// Removes the lane of an integration branch that takes no more changes, with its worktree.
    fn retire_lane(&mut self, repo: &Path, target: &str) {
        let is_idle =
            |key| !self.yard.busy.contains(&key) && self.yard.train.changes_in(key).next().is_none();
        let lane =
            self.yard.train.lanes().find(|it| it.repo == repo && it.target == target && it.batch.is_none());
        let Some(lane) = lane
            .filter(|it| is_idle(it.key) && !self.present.values().any(|own| own.lane == Some(it.key)))
            .cloned()
        else {
            return;
        };
        let (key, (bench, _)) = (lane.key, self.lane_bench(&lane));
        self.yard.train.remove_lane(key);
        if let Some(worktree) = lane.worktree {
            self.work_on_lane(
                key,
                lane.turn,
                move || drop(bench.workshop().remove(&worktree, true)),
                |_, _, ()| (),
            );
        }
    }
}
