//! Keeping a task true to its session.

use claude::hooks::Hook;
use fleet::team::progress::{self, Findings, Next, Sight};
use fleet::team::{Delivery, Mover, Task, TaskId, TaskKind, TaskState};
use fleet::{Ending, Session, SessionId, State};
use jiff::Timestamp;
use repo::worktree::Work;

use crate::server::core::{Core, Phase};

impl Core {
    pub(in crate::server::core) fn task_hears(&mut self, session: SessionId, at: Timestamp, hook: &Hook) {
        if let Some((id, words)) = self.task_in(session).map(|it| it.id).zip(hook.last_words()) {
            self.team.roster.hear(id, at, words, self.has_queued_message(session));
        }
        // The person's own words stand for the lead's answer, which may then never come.
        let is_persons = hook.is_prompt() && !hook.text.starts_with("[fm] ");
        if let Some(id) = self.task_in(session).filter(|it| is_persons && it.run.has_asked).map(|it| it.id) {
            self.team.roster.edit(id, |task| task.run.has_asked = false);
        }
    }

    pub(in crate::server::core) fn task_has_changed(&mut self, session: SessionId, files: Vec<String>) {
        if let Some(id) = self.task_in(session).filter(|it| it.state.holds_slot()).map(|it| it.id) {
            self.team.roster.note_files(id, files, Timestamp::now());
        }
    }

    pub(in crate::server::core) fn next_for(&self, task: &Task, now: Timestamp) -> Option<Next> {
        let record = self
            .record(task.local_session()?)
            .filter(|it| it.ending.is_none() && matches!(self.phase, Phase::Serving))?;
        let (worked_at, has_mail) = (record.agent.as_ref()?.worked_at, self.queues.contains_key(&record.id));
        Some(progress::next(
            task,
            Sight { state: record.state, since: record.state_since, worked_at, has_mail },
            now,
        ))
    }

    /// Returns when to look again unprompted.
    pub(in crate::server::core) fn tend_task(
        &mut self,
        session: SessionId,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let (task, record) = (self.task_in(session)?, self.record(session)?);
        let is_closed = self.team.roster.order(task.order).is_none_or(|it| !it.is_open());
        let (id, is_parked, is_stopped) =
            (task.id, record.state == State::Parked, task.state == TaskState::Cancelled);
        match self.next_for(task, now)? {
            Next::LookAgain(at) => return Some(at),
            Next::Check => self.check_task(id),
            Next::Resume if !is_closed => {
                self.team.roster.move_task(id, TaskState::Running, Mover::Person, "", now)
            }
            Next::Trouble(trouble) => {
                let detail = detail_of(record);
                self.team.roster.take_trouble(id, trouble, &detail, now);
                return Some(now);
            }
            Next::Park if self.live(session).is_none() => {}
            Next::Park if is_stopped || self.is_free_to_park(session) => {
                self.begin_ending(session, Ending::Park)
            }
            Next::Nothing if is_parked && is_closed && !self.queues.contains_key(&session) => {
                self.end(session, None)
            }
            Next::Nothing
                if task.run.wants_park && record.pid.is_none() && record.state != State::Starting =>
            {
                self.team.roster.edit(id, |task| task.run.wants_park = false)
            }
            Next::Nothing | Next::Resume | Next::Park => {}
        }
        None
    }

    fn check_task(&mut self, id: TaskId) {
        let Some(task) = self.team.roster.task(id).filter(|_| !self.team.checking.contains(&id)) else {
            return;
        };
        let Some(at) = task.run.said.as_ref().map(|it| it.at) else { return };
        let task = task.clone();
        self.team.checking.push(id);
        self.on_thread(
            move || findings_of(&task).map_err(anyhow::Error::msg),
            move |core, findings| core.task_checked(id, at, findings.map_err(|why| why.to_string())),
        );
    }

    fn task_checked(&mut self, id: TaskId, at: Timestamp, findings: Result<Findings, String>) {
        // It may have been given more to do meanwhile.
        self.read_spool();
        self.team.checking.retain(|&it| it != id);
        let (now, Some(task)) = (Timestamp::now(), self.team.roster.task(id)) else { return };
        let Some(session) = task.session else { return };
        let is_current = task.run.said.as_ref().is_some_and(|it| it.at == at)
            && self.next_for(task, now) == Some(Next::Check);
        if is_current && let Some(reminder) = self.team.roster.finish(id, findings, now) {
            let _ = self.post(session, reminder, false);
        } else if is_current {
            self.recall_question(id, now);
            self.hand_in(id);
        }
        self.refresh_later(session);
    }

    /// Puts the commits of a writer that is done on the train.
    pub(in crate::server::core) fn hand_in(&mut self, id: TaskId) {
        let Some(task) = self.team.roster.task(id).filter(|it| it.state == TaskState::Done) else { return };
        let tip = task.branch().and_then(|branch| repo::train::branch_tip(&task.repo, branch));
        if tip.is_none_or(|tip| tip == task.run.since) {
            return;
        }
        let (project, own) =
            (task.project.clone(), task.local_session().and_then(|id| self.record(id)?.recipe.clone()));
        self.environment_for(&project, None)
            .or(own)
            .into_iter()
            .for_each(|it| self.keep_recipe(&project, it));
        if let Err(why) = self.submit(id) {
            self.tell_lead(
                &project,
                format!("[fm] {id}'s work is not on the train: {why:#}. change_enqueue tries again."),
            );
        }
    }

    /// Gives a task fm's own words, which continues it. Returns whether it has them.
    pub(in crate::server::core) fn hand_to_task(
        &mut self,
        id: TaskId,
        text: &str,
        note: &str,
        now: Timestamp,
    ) -> bool {
        match self.team.roster.hand(id, text.to_owned(), Mover::Deckd, note, now) {
            Delivery::Now(session, text) => self.post(session, text, false).is_ok(),
            Delivery::Later => true,
        }
    }

    pub(in crate::server::core) fn stop_task(&mut self, id: TaskId, by: Mover, reason: &str, now: Timestamp) {
        self.team.roster.stop(id, by, reason, now);
        self.interrupt_setup(id);
        if let Some(session) = self.team.roster.task(id).and_then(Task::local_session) {
            self.cancel_messages(session, "its task was stopped");
            self.refresh_later(session);
        }
    }
}

/// What a session in trouble last said or did.
pub fn detail_of(record: &Session) -> String {
    let status = record.exit_code.filter(|_| record.has_ended()).map(|code| format!("status {code}"));
    status.unwrap_or(record.doing().unwrap_or("nothing").to_owned())
}

/// What git says of a task's worktree on this machine. It blocks.
pub fn findings_of(task: &Task) -> Result<Findings, String> {
    let Some(worktree) = task.worktree.as_ref().filter(|_| task.kind == TaskKind::Write) else {
        return Ok(Findings::default());
    };
    let Work { commits, files, uncommitted, is_on_branch, .. } =
        repo::worktree::work(worktree, &task.run.since).map_err(|error| error.to_string())?;
    Ok(Findings { commits, files, uncommitted, is_on_branch })
}
