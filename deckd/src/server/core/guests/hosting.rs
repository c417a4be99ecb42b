//! A guest's worktree and session, from its start to when they are cleared away. Each step can be done again.

use std::sync::atomic::Ordering;

use fleet::team::placing::Want;
use fleet::team::{Post, TaskKind, TaskState};
use fleet::{Session, SessionId, State};
use jiff::Timestamp;
use repo::worktree::{Prepare, Prepared, SENT, Workshop};

use super::Guest;
use crate::server::core::channel::Up;
use crate::server::core::team::SETUP_LIMIT;
use crate::server::core::{Core, Phase};

impl Core {
    /// Carries on with one that had a slot when the last server ended.
    pub(super) fn take_up_guest(&mut self, key: u64) {
        let Some(task) = self.guests.all.get(&key).map(|it| &it.stay.task) else { return };
        let is_own =
            |it: &&Session| it.post.is_some() && it.worktree.is_some() && it.worktree == task.worktree;
        let sessions = self.present.values().chain(self.ended.tied()).filter(is_own);
        match sessions.filter(|it| it.run > 0).max_by_key(|it| it.started_at).map(|it| (it.id, it.started_at))
        {
            // The keeper had started it, and the store had not heard yet.
            Some((session, at)) if task.run.is_starting && at >= task.state_since => {
                self.guests.edit(key, |stay| stay.launched(session));
            }
            None if task.state == TaskState::Running => _ = self.guests.edit(key, |stay| stay.start_again()),
            _ => {}
        }
    }

    /// Does the next thing that it needs. Returns when its setup's time is up.
    pub(super) fn host_guest(&mut self, key: u64, now: Timestamp) -> Option<Timestamp> {
        let Guest { home, stay, cleared_for, .. } = self.guests.all.get(&key)?;
        let (task, is_busy) = (&stay.task, self.guests.busy.contains_key(&key));
        let record = task.session.and_then(|id| self.record(id));
        let is_still = !is_busy && record.is_none_or(|it| it.pid.is_none() && it.state != State::Starting);
        if task.run.is_starting {
            let deadline = task.state_since + SETUP_LIMIT;
            if is_busy && now >= deadline {
                self.stop_guest(key);
                self.guest_failed(key, format!("its setup had not ended after {SETUP_LIMIT:#}"));
                return None;
            } else if !is_busy && self.guests.recipes.contains_key(home) {
                self.prepare_guest(key);
            }
            return Some(deadline).filter(|_| self.guests.busy.contains_key(&key));
        }
        match &stay.placement.want {
            _ if !is_still || task.state.is_open() => {}
            _ if task.run.wants_park && stay.is_heard() => {
                self.guests.edit(key, |stay| stay.parked());
                self.note_tip(key);
                self.host_guest(key, now);
            }
            _ if task.run.wants_park => {}
            want @ (Want::Clear(merged) | Want::Forget(merged)) if cleared_for.as_ref() != Some(want) => {
                self.clear_guest(key, want.clone(), merged.clone())
            }
            _ => {}
        }
        None
    }

    /// Runs git or the project's commands for it on another thread.
    pub(super) fn work_for<T: Send + 'static>(
        &mut self,
        key: u64,
        work: impl FnOnce(&Workshop) -> Result<T, repo::Error> + Send + 'static,
        then: impl FnOnce(&mut Core, Result<T, String>) + 'static,
    ) {
        let Some(Guest { home, stay, kit, .. }) = self.guests.all.get(&key) else { return };
        let own = stay.task.session.and_then(|id| self.record(id)?.recipe.as_ref());
        let recipe = self.guests.recipes.get(home).and_then(|it| it.as_ref().ok()).or(own);
        let bench =
            self.bench(&stay.task.repo, recipe.map(|it| &**it)).with_commands(&kit.setup, &kit.teardown);
        self.guests.busy.insert(key, bench.interrupt.clone());
        self.on_thread(
            move || Ok(work(&bench.workshop())?),
            move |core, outcome| {
                core.guests.busy.remove(&key);
                core.guests.stir();
                then(core, outcome.map_err(|why| why.to_string()))
            },
        );
    }

    fn prepare_guest(&mut self, key: u64) {
        let Some(Guest { stay, start, .. }) = self.guests.all.get(&key).cloned() else { return };
        let (task, taken) = (stay.task, stay.report.taken);
        let prepare = move |workshop: &Workshop| {
            start.author.iter().try_for_each(|it| workshop.give_author(&task.repo, it))?;
            let prepared = workshop.prepare(&Prepare {
                repo: &task.repo,
                subject: &format!("{} {}", task.id, task.title),
                token: &format!("guest-{key}"),
                start: &format!("{SENT}{}", start.from),
                merge: &start.merge.iter().map(|it| format!("{SENT}{it}")).collect::<Vec<_>>(),
                is_detached: task.kind != TaskKind::Write,
            })?;
            repo::worktree::offer(&task.repo, key, Some(&prepared.worktree)).map(|()| prepared)
        };
        self.work_for(key, prepare, move |core, prepared| {
            let is_current = move |core: &Core| {
                let stay = core.guests.all.get(&key).map(|it| &it.stay);
                stay.is_some_and(|it| it.task.run.is_starting && it.report.taken.stops == taken.stops)
                    && matches!(core.phase, Phase::Serving)
            };
            match prepared {
                Ok(Prepared { worktree, commit, unmerged }) => {
                    let unmerged = unmerged.iter().map(|it| it.trim_start_matches(SENT).to_owned()).collect();
                    core.guests.edit(key, |stay| {
                        let task = &mut stay.task;
                        (task.worktree, task.run.since, task.run.unmerged) =
                            (Some(worktree), commit, unmerged)
                    });
                    // A new server finds its session by its worktree, so that is stored first.
                    core.guests.busy.insert(key, Default::default());
                    core.after_commit(move |core, _| {
                        core.guests.busy.remove(&key);
                        core.guests.stir();
                        is_current(core).then(|| core.launch_guest(key));
                    });
                }
                Err(why) if is_current(core) => {
                    core.guest_failed(key, format!("it could not be set up: {why}"))
                }
                Err(_) => {}
            }
        });
    }

    fn launch_guest(&mut self, key: u64) {
        let Some(Guest { home, stay, .. }) = self.guests.all.get(&key) else { return };
        let Some(recipe) = self.guests.recipes.get(home).cloned() else { return };
        // The ids of its order and task are its home's, and here would be taken for others.
        let (task, post) = (stay.task.clone(), Post { order: None, task: None, ..stay.task.post() });
        match recipe.map_err(anyhow::Error::msg).and_then(|it| self.session_for(&task, post, &it)) {
            Ok(session) => {
                self.guests.edit(key, |stay| stay.launched(session));
                self.gates_changed();
                self.refresh_later(session);
            }
            Err(why) => self.guest_failed(key, format!("it could not be started: {why:#}")),
        }
    }

    fn guest_failed(&mut self, key: u64, why: String) {
        self.guests.edit(key, |stay| stay.not_started(why, Timestamp::now()));
    }

    /// For a session whose process could not be started.
    pub(in crate::server::core) fn guest_not_started(&mut self, session: SessionId, why: &str) {
        if let Some(stay) = self.guests.stay_in(session).filter(|it| it.task.state.holds_slot()) {
            self.guest_failed(stay.report.key, why.to_owned());
        }
    }

    pub(super) fn stop_guest(&mut self, key: u64) {
        self.guests.busy.get(&key).inspect(|it| it.store(true, Ordering::Relaxed));
        if let Some(session) = self.guests.all.get(&key).and_then(|it| it.stay.task.session) {
            self.cancel_messages(session, "its task was stopped");
            self.refresh_later(session);
        }
    }

    /// What cannot be removed is left for `fm gc` here, which says why.
    fn clear_guest(&mut self, key: u64, want: Want, merged: Option<String>) {
        let Some(task) = self.guests.all.get(&key).map(|it| it.stay.task.clone()) else { return };
        let (is_last, session) = (matches!(want, Want::Forget(_)), task.session);
        let clear = move |workshop: &Workshop| {
            let Some(worktree) = &task.worktree else { return Ok(false) };
            let is_gone = workshop.clear_away(worktree, merged.as_deref())?;
            if is_gone || is_last {
                repo::worktree::offer(&task.repo, key, None)?;
            }
            (is_gone && is_last).then(|| workshop.forget_cleared(worktree)).transpose().map(|_| is_gone)
        };
        self.work_for(key, clear, move |core, is_gone| {
            if let Some(session) = session.filter(|_| is_gone == Ok(true)) {
                core.edit_record(session, |record| record.worktree = None);
                core.save(session);
            }
            let Some(guest) = core.guests.all.get_mut(&key).filter(|it| it.stay.placement.want == want)
            else {
                return;
            };
            guest.cleared_for = Some(want);
            core.guests.changed.insert(key);
            if is_last && let Some(Guest { home, stay, .. }) = core.guests.all.remove(&key) {
                core.guests.links.get_mut(&home).into_iter().for_each(|it| drop(it.reports.remove(&key)));
                if !core
                    .guests
                    .all
                    .values()
                    .any(|it| it.home == home && it.stay.task.order == stay.task.order)
                {
                    core.end_order_grants(stay.task.order, Some(home));
                }
                core.tell_home(home, Up::Gone { key, starts: stay.report.taken.starts });
                let parked =
                    session.filter(|&id| core.record(id).is_some_and(|it| it.state == State::Parked));
                parked.into_iter().for_each(|session| core.end(session, None));
            }
        });
    }
}
