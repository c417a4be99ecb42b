//! From a queued task to its session: a slot, a worktree, and then Claude Code. Each step is stored before the
//! next, and can be done again.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::Context;
use fleet::team::placing::Start;
use fleet::team::slots::{self, Room};
use fleet::team::{Cut, Mover, Post, Task, TaskId, TaskKind, TaskState};
use fleet::{Kind, Recipe, SessionId, State, names};
use jiff::{SignedDuration, Timestamp};
use protocol::settings_file;
use repo::worktree::{Prepare, Prepared};

use super::leads::can_resume;
use crate::os;
use crate::server::core::{Core, Phase};

/// Between two starts, so that they do not all load at once.
const STAGGER: SignedDuration = SignedDuration::from_millis(250);
/// How often memory and disk are looked at while a task waits for them.
pub const SHORTAGE_PACE: SignedDuration = SignedDuration::from_secs(15);

/// For making a worktree and setting it up.
pub const SETUP_LIMIT: SignedDuration = SignedDuration::from_mins(30);

enum Readied {
    Here(Prepared),
    /// Its host makes the worktree.
    Away(Start),
}

impl Core {
    /// Fails the tasks whose setup hangs. Returns when the next one's time is up.
    pub(in crate::server::core) fn limit_setups(&mut self, now: Timestamp) -> Option<Timestamp> {
        let starting = self.team.preparing.keys().filter_map(|&id| self.starting_task(id));
        let deadlines: Vec<_> = starting.map(|it| (it.state_since + SETUP_LIMIT, it.id)).collect();
        for &(_, id) in deadlines.iter().filter(|(at, _)| *at <= now) {
            self.interrupt_setup(id);
            self.team.roster.fail(id, &format!("its setup had not ended after {SETUP_LIMIT:#}"), now);
        }
        deadlines.into_iter().map(|(at, _)| at).min()
    }

    pub(super) fn interrupt_setup(&mut self, id: TaskId) {
        self.team
            .preparing
            .get_mut(&id)
            .and_then(Option::take)
            .inspect(|it| it.store(true, Ordering::Relaxed));
    }

    /// How many tasks the project may run at once.
    pub(super) fn slots_of(&self, project: &Path) -> usize {
        let project = self.placing_settings(project);
        let on_hosts: usize = project.hosts.iter().map(|it| self.offer_of(it).slots).sum();
        match project.max_agents {
            0 => slots::most(&os::machine(&self.shared.paths.state), self.settings.max_agents) + on_hosts,
            max => max as usize,
        }
    }

    /// Starts what may start, and notes what the rest wait for. Returns when to do so again unprompted.
    pub(in crate::server::core) fn schedule(&mut self, now: Timestamp) -> Option<Timestamp> {
        self.forget_idle_recipes();
        self.team.roster.open_tasks().find(|it| it.state == TaskState::Queued)?;
        let room = Room {
            machine: os::machine(&self.shared.paths.state),
            max_agents: self.settings.max_agents,
            project_max: &|project| settings_file::project(&self.settings, project).max_agents,
            disk_gb: self.settings.agent_disk_gb,
            hold: &|task| self.hold_for(&task.project, Some(task.order)),
            fleet_max: self.settings.fleet_max_agents,
            guests: self.guests.slots_taken(),
            places: &|task| self.places_for(task),
            offer: &|host| self.offer_of(host),
        };
        let slots::Plan { mut start, mut hosts, waiting, is_short } = slots::plan(&self.team.roster, &room);
        if !start.is_empty() && self.team.started_at + STAGGER <= now {
            let id = start.remove(0);
            self.place_task(id, hosts.remove(&id));
            self.admit_task(id, now);
        }
        let next_start = (!start.is_empty()).then(|| self.team.started_at + STAGGER);
        for (id, why) in
            waiting.into_iter().chain(start.into_iter().map(|id| (id, "starts in a moment".to_owned())))
        {
            if self.team.roster.task(id).is_some_and(|it| it.why.as_ref() != Some(&why)) {
                self.team.roster.edit(id, |task| task.why = Some(why));
            }
        }
        next_start.or(is_short.then(|| now + SHORTAGE_PACE))
    }

    /// The person's environment is kept no longer than it is needed.
    fn forget_idle_recipes(&mut self) {
        let (roster, train) = (&mut self.team.roster, &self.yard.train);
        let idle = roster.desks().filter(|desk| {
            desk.recipe.is_some()
                && !roster.open_tasks().any(|it| it.project == desk.project)
                && !train.unsettled().any(|it| it.project == desk.project)
                && !self.forge.has_work_in(&desk.project)
                && !self.automations.has_any_in(&desk.project)
        });
        for project in idle.map(|it| it.project.clone()).collect::<Vec<PathBuf>>() {
            roster.desk_mut(&project).recipe = None;
        }
    }

    fn admit_task(&mut self, id: TaskId, now: Timestamp) {
        self.team.started_at = now;
        self.team.roster.move_task(id, TaskState::Running, Mover::Deckd, "", now);
        self.team.roster.edit(id, |task| {
            (task.why, task.result) = (Some("its worktree is being set up".into()), None);
            (task.run.is_starting, task.run.judged_at, task.run.said) = (true, now, None);
            task.run.left.take_if(|it| !repo::has_branch(&task.repo, it));
        });
        self.after_commit(move |core, _| core.prepare_task(id));
    }

    /// Carries on with a task that had a slot when the last server ended.
    pub(super) fn take_up_task(&mut self, id: TaskId) {
        let Some(task) = self.team.roster.task(id) else { return };
        if let Some(away) = task.away() {
            if away.start.is_none() {
                self.after_commit(move |core, _| core.prepare_task(id));
            }
            return;
        }
        let is_own = |it: &&fleet::Session| it.post.as_ref().is_some_and(|post| post.task == Some(id));
        let started =
            self.present.values().chain(self.ended.values()).filter(is_own).max_by_key(|it| it.started_at);
        match started.filter(|it| it.run > 0).map(|it| (it.id, it.started_at)) {
            // The keeper had started it, and the store had not heard yet.
            Some((session, at)) if task.run.is_starting && at >= task.state_since => {
                self.note_launched(id, session)
            }
            Some((session, _)) if !task.run.is_starting && task.session == Some(session) => {
                self.refresh_later(session)
            }
            _ if !task.run.is_starting && task.state == TaskState::Idle => {}
            _ => {
                self.team.roster.edit(id, |task| task.run.is_starting = true);
                self.after_commit(move |core, _| core.prepare_task(id));
            }
        }
    }

    /// While deckd stops or restarts, the start is left to the next server.
    fn starting_task(&self, id: TaskId) -> Option<&Task> {
        self.team.roster.task(id).filter(|it| it.run.is_starting && matches!(self.phase, Phase::Serving))
    }

    pub(super) fn prepare_task(&mut self, id: TaskId) {
        // One that was stopped and continued meanwhile goes on when the last try has ended.
        let Some(task) = self.starting_task(id).filter(|_| !self.team.preparing.contains_key(&id)).cloned()
        else {
            return;
        };
        let recipe = self.environment_for(&task.project, None);
        let (bench, roster) = (self.bench(&task.repo, recipe.as_deref()), &self.team.roster);
        let Some(order) = roster.order(task.order) else { return };
        // A branch is removed once it has landed, and its change still has the commit.
        let work_of = |id: TaskId| {
            let branch = roster.task(id).filter(|it| it.repo == task.repo)?.branch()?;
            let landed = self.yard.train.of_task(id).filter(|_| !repo::has_branch(&task.repo, branch));
            Some(landed.map_or(branch, |it| &it.commit).to_owned())
        };
        let reviewed = task.reviewed_task().map_or(task.run.reviews.clone(), work_of);
        let is_elsewhere =
            |id: &TaskId| reviewed.is_none() && roster.task(*id).is_some_and(|it| it.order != task.order);
        let merge: Vec<String> =
            task.depends_on.iter().copied().filter(is_elsewhere).filter_map(work_of).collect();
        let (known, order_subject) =
            (order.cut(&task.repo).cloned(), format!("{} {}", order.id, order.title));
        self.team.preparing.insert(id, Some(bench.interrupt.clone()));
        let prepare = move || {
            // An order gets a branch in each repository with its first task there, and again after `fm gc`.
            let known = known.filter(|it| repo::has_branch(&it.repo, &it.branch));
            let cut = reviewed.is_none().then(|| known.map_or_else(|| bench.cut(&order_subject), Ok));
            let start = cut.clone().map_or(Ok(reviewed.unwrap_or_default()), |cut| cut.map(|it| it.branch));
            let subject = format!("{id} {}", task.title);
            let prepared = start.and_then(|start| {
                let start = task.run.left.clone().unwrap_or(start);
                if let Some(away) = task.away() {
                    let branch =
                        match task.run.left.clone().or(Some(away.branch.clone())).filter(|it| !it.is_empty())
                        {
                            None if task.kind == TaskKind::Write => {
                                repo::worktree::free_branch(&task.repo, &subject)
                                    .map_err(|it| it.to_string())?
                            }
                            branch => branch.unwrap_or_default(),
                        };
                    let (author, is_trusted) = (bench.workshop().author(&task.repo), bench.is_trusted());
                    return Ok(Readied::Away(Start { from: start, merge, branch, author, is_trusted }));
                }
                bench
                    .prepare(&Prepare {
                        repo: &task.repo,
                        subject: &subject,
                        token: &format!("{id}-{}", task.created_at.as_nanosecond()),
                        start: &start,
                        merge: &merge,
                        is_detached: task.kind != TaskKind::Write,
                    })
                    .map(Readied::Here)
            });
            Ok((cut.and_then(Result::ok), prepared))
        };
        self.on_thread(prepare, move |core, outcome| {
            let (cut, prepared) = outcome.unwrap_or_else(|why| (None, Err(why.to_string())));
            core.task_prepared(id, cut, prepared)
        });
    }

    pub(in crate::server::core) fn is_preparing(&self, id: TaskId) -> bool {
        self.team.preparing.contains_key(&id)
    }

    /// Keeps its worktree from being made while that is being removed.
    pub(in crate::server::core) fn hold_task(&mut self, id: TaskId) {
        self.team.preparing.insert(id, None);
    }

    pub(in crate::server::core) fn release_task(&mut self, id: TaskId) {
        self.team.preparing.remove(&id);
        self.prepare_task(id);
    }

    fn task_prepared(&mut self, id: TaskId, cut: Option<Cut>, prepared: Result<Readied, String>) {
        let was_stopped = self.team.preparing.remove(&id).is_none_or(|it| it.is_none());
        let Some((order, is_starting)) = self.team.roster.task(id).map(|it| (it.order, it.run.is_starting))
        else {
            return;
        };
        let cut =
            cut.filter(|cut| self.team.roster.order(order).is_some_and(|it| it.cut(&cut.repo) != Some(cut)));
        if let Some((cut, order)) = cut.and_then(|cut| Some((cut, self.team.roster.order_mut(order)?))) {
            match order.cuts.iter_mut().find(|it| it.repo == cut.repo) {
                Some(old) => *old = cut,
                None => order.cuts.push(cut),
            }
        }
        let is_away = self.team.roster.task(id).is_some_and(|it| it.host.is_some());
        match prepared {
            // It was stopped meanwhile, and has been given a slot elsewhere.
            Ok(ref it) if matches!(it, Readied::Away(_)) != is_away => self.prepare_task(id),
            Ok(Readied::Away(start)) => {
                self.team
                    .roster
                    .edit_away(id, |away| (away.branch, away.start) = (start.branch.clone(), Some(start)));
            }
            Ok(Readied::Here(Prepared { worktree, commit, unmerged })) => {
                self.team.roster.edit(id, |task| {
                    (task.worktree, task.run.unmerged) = (Some(worktree), unmerged);
                    task.run.begin_at(commit);
                });
                self.after_commit(move |core, _| core.launch_task(id));
            }
            Err(_) if was_stopped || !is_starting => self.prepare_task(id),
            Err(why) => {
                self.team.roster.fail(id, &format!("it could not be set up: {why}"), Timestamp::now())
            }
        }
    }

    pub(super) fn launch_task(&mut self, id: TaskId) {
        let Some(task) = self.starting_task(id).cloned() else { return };
        match self.recipe_for(&task.project, None).and_then(|it| self.session_for(&task, task.post(), &it)) {
            Ok(session) => self.note_launched(id, session),
            Err(why) => {
                self.team.roster.fail(id, &format!("it could not be started: {why:#}"), Timestamp::now())
            }
        }
    }

    /// Gives the task's own session its mail, or else starts a new one.
    pub(in crate::server::core) fn session_for(
        &mut self,
        task: &Task,
        post: Post,
        recipe: &Recipe,
    ) -> anyhow::Result<SessionId> {
        let worktree = task.worktree.clone().context("it has no worktree")?;
        let recipe = recipe.in_folder(&worktree.path);
        let (mail, earlier) = (task.run.mail.join("\n\n"), task.session.and_then(|id| self.record(id)));
        match earlier.map(|it| (it.id, it.state, can_resume(it))) {
            Some((session, state, true)) => {
                self.edit_record(session, |it| it.worktree = Some(worktree.clone()));
                if matches!(state, State::Parked | State::Exited) {
                    self.revive(session, recipe)?;
                }
                self.post(session, if mail.is_empty() { "[fm] Carry on.".into() } else { mail }, false)?;
                return Ok(session);
            }
            Some((session, State::Parked, false)) => self.end(session, None),
            Some((session, state, false)) if state != State::Exited => {
                self.begin_ending(session, fleet::Ending::Park)
            }
            _ => {}
        }
        let mut record =
            self.blank_record(Kind::Claude, repo::name(&task.repo), &worktree.path, Timestamp::now());
        let folder = worktree.path.file_name().unwrap_or_default().to_string_lossy().replacen('t', "T", 1);
        if names::check_name(&folder, self.present.values()).is_ok() {
            record.name = folder;
        }
        record.post = Some(post);
        record.worktree = Some(worktree);
        let prompt = fleet::message::clean(&format!("{}\n\n{mail}", task.first_message()))?;
        self.begin(record, recipe, Some(claude::typing::without_mentions(&prompt)))
    }

    fn note_launched(&mut self, id: TaskId, session: SessionId) {
        self.team.roster.edit(id, |task| {
            (task.session, task.why) = (Some(session), None);
            (task.run.is_starting, task.run.mail) = (false, Vec::new());
        });
        self.refresh_later(session);
    }

    /// For a session whose process could not be started.
    pub(in crate::server::core) fn task_not_started(&mut self, session: SessionId, why: &str) {
        if let Some(id) = self.task_in(session).filter(|it| it.state.holds_slot()).map(|it| it.id) {
            self.team.roster.fail(id, why, Timestamp::now());
        }
    }
}
