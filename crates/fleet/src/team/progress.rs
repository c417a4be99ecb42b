//! What a task's session shows of the task, and what follows from that.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Mover, Outcome, Roster, Task, TaskId, TaskKind, TaskState, words};
use crate::State;
use crate::activity::Seen;
use crate::text::shorten;

/// What is kept of a task's last words.
pub const MAX_RESULT_CHARS: usize = 8000;
/// A prompt that was typed during a turn starts the next one unannounced, and an interruption may be
/// followed by the message that it was for.
const LULL: SignedDuration = SignedDuration::from_secs(2);

/// deckd's own notes on a task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// The branch or task that a reviewer reads, and whether it is to run the software too.
    pub reviews: Option<String>,
    pub is_qa: bool,
    /// The change that the train started it for. Its verdict goes there, and wakes no lead.
    pub judges: Option<crate::train::ChangeId>,
    pub has_reported: bool,
    pub was_reminded: bool,
    /// Messages for when it has a slot.
    pub mail: Vec<String>,
    /// It has a slot, and its session has yet to be given its work.
    pub is_starting: bool,
    /// The commit that its worktree started at, and the branches that could not be merged into that.
    pub since: String,
    pub unmerged: Vec<String>,
    /// The end of its last turn, until that is dealt with.
    pub said: Option<Seen<String>>,
    pub check_after: Timestamp,
    /// What happened before this has been dealt with.
    pub judged_at: Timestamp,
    pub outcome: Option<Outcome>,
    pub has_asked: bool,
    pub was_sent_back: bool,
    pub wants_park: bool,
    /// When it last messaged others.
    pub sent: Vec<Timestamp>,
    /// While a host has it.
    pub away: Option<Box<super::placing::Away>>,
    /// The branch with the work that it did on a host that has it no more, until it has started from that.
    pub left: Option<String>,
}

impl Run {
    /// A turn has ended with these words. `has_queue`: a prompt that was typed during it is still to come.
    pub fn hear(&mut self, at: Timestamp, words: &str, has_queue: bool) {
        // A message that came as a turn ended has started another, whose words may be only its reply.
        let earlier = self.said.as_ref().filter(|it| it.at < at && it.what != words);
        let earlier = earlier.map(|it| shorten(&it.what, MAX_RESULT_CHARS) + "\n\n");
        Seen::offer(&mut self.said, at, earlier.unwrap_or_default() + words);
        self.check_after = if has_queue { at + LULL } else { at };
    }

    /// Its worktree starts at this commit. Work that it left on a host is still its own.
    pub fn begin_at(&mut self, commit: String) {
        if self.left.take().is_none() {
            self.since = commit;
        }
    }
}

/// A task's session, just now.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    pub state: State,
    pub since: Timestamp,
    pub worked_at: Option<Timestamp>,
    /// Messages wait for it.
    pub has_mail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Nothing,
    LookAgain(Timestamp),
    /// Its turn is over: see what git says.
    Check,
    /// The person has set it to work.
    Resume,
    Trouble(Trouble),
    Park,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trouble {
    Ended,
    /// By force, or by a restart of the machine.
    Parked,
    Error,
    Limited,
    Interrupted,
    Stalled,
}

/// What git says of a writer's worktree.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub commits: usize,
    pub files: Vec<String>,
    pub uncommitted: Vec<String>,
    pub is_on_branch: bool,
}

pub fn next(task: &Task, sight: Sight, now: Timestamp) -> Next {
    let (run, after) = (&task.run, |due, next| if now < due { Next::LookAgain(due) } else { next });
    let is_over = run.said.as_ref().is_some_and(|it| Some(it.at) >= sight.worked_at);
    let has_process = !matches!(sight.state, State::Parked | State::Exited);
    let is_still = sight.state.is_at_rest() || !has_process;
    match (task.state, sight.state) {
        (TaskState::Queued, _) => Next::Nothing,
        _ if run.is_starting => Next::Nothing,
        (TaskState::Running, _) if is_over && is_still && !sight.has_mail => {
            after(run.check_after, Next::Check)
        }
        (TaskState::Running | TaskState::Idle, State::Exited) => Next::Trouble(Trouble::Ended),
        (TaskState::Running, State::NoActivity) if sight.since > run.judged_at => {
            Next::Trouble(Trouble::Stalled)
        }
        (TaskState::Running, _) if sight.has_mail || !is_still => Next::Nothing,
        (TaskState::Running, State::Parked) => Next::Trouble(Trouble::Parked),
        (TaskState::Running, State::Failed) => Next::Trouble(Trouble::Error),
        (TaskState::Running, State::Limited) => Next::Trouble(Trouble::Limited),
        (TaskState::Running, _) => {
            after(sight.since.max(task.state_since) + LULL, Next::Trouble(Trouble::Interrupted))
        }
        // One that is stopped works on for the moment that it takes to end its process.
        (TaskState::Cancelled, _) if run.wants_park && has_process => Next::Park,
        _ if has_process && sight.worked_at > Some(task.state_since) => Next::Resume,
        // Claude Code tells what its last turn cost only a moment after that has ended.
        _ if run.wants_park && has_process && !sight.has_mail => after(task.state_since + LULL, Next::Park),
        _ => Next::Nothing,
    }
}

impl Roster {
    /// As [`Run::hear`], unless that turn has been dealt with.
    pub fn hear(&mut self, id: TaskId, at: Timestamp, words: &str, has_queue: bool) {
        if self.task(id).is_some_and(|it| at > it.run.judged_at) {
            self.edit(id, |task| task.run.hear(at, words, has_queue));
        }
    }

    /// Deals with the end of a turn. `findings` is a writer's. Returns what goes back to the task.
    pub fn finish(
        &mut self,
        id: TaskId,
        findings: Result<Findings, String>,
        now: Timestamp,
    ) -> Option<String> {
        findings.iter().for_each(|it| self.note_files(id, it.files.clone(), now));
        let task = self.task_mut(id)?;
        let said = task.run.said.take()?;
        task.run.judged_at = said.at;
        let by_default = if task.run.has_asked { Outcome::Idle } else { Outcome::Done };
        let outcome = task.run.outcome.take().filter(|it| *it != Outcome::Running).unwrap_or(by_default);
        let is_loose = |it: &&Findings| !it.uncommitted.is_empty() || !it.is_on_branch;
        let loose = findings.as_ref().ok().filter(is_loose).filter(|_| task.kind == TaskKind::Write);
        if let Some(loose) = loose.filter(|_| outcome == Outcome::Done && !task.run.was_sent_back) {
            // The words of its next turn will be about the commit, and these are about the work.
            (task.run.was_sent_back, task.result) = (true, Some(said.what));
            let reminder = words::reminder(task, loose);
            self.move_task(id, TaskState::Running, Mover::Deckd, "sent back: its work is not committed", now);
            return Some(reminder);
        }
        let earlier =
            task.result.take().filter(|it| std::mem::take(&mut task.run.was_sent_back) && *it != said.what);
        let has_asked = task.run.has_asked;
        task.result = Some(earlier.into_iter().chain([said.what]).collect::<Vec<_>>().join("\n\n"));
        if outcome == Outcome::Idle {
            self.pause(
                id,
                Mover::Task,
                if has_asked { "waits for its lead's answer" } else { "waits for its lead" },
                now,
            );
            if !has_asked {
                self.wake_about(id, |task| words::waiting(task, now));
            }
            return None;
        }
        let to = if outcome == Outcome::Failed { TaskState::Failed } else { TaskState::Done };
        let facts = words::facts(task, &findings);
        self.move_task(id, to, Mover::Task, &facts, now);
        self.report(id, &facts, now);
        None
    }

    /// `detail` is what the session last said or did.
    pub fn take_trouble(&mut self, id: TaskId, trouble: Trouble, detail: &str, now: Timestamp) {
        self.edit(id, |task| (task.run.judged_at, task.run.said) = (now, None));
        let what = match trouble {
            Trouble::Ended => return self.fail(id, &format!("its process ended ({detail})"), now),
            Trouble::Parked => return self.fail(id, "its process was ended in the middle of its work", now),
            Trouble::Error => return self.fail(id, &format!("its turn failed: {detail}"), now),
            Trouble::Limited => "has hit a usage limit",
            Trouble::Interrupted => "was interrupted, or refused something, by the person",
            Trouble::Stalled => "has shown no sign of life for a while",
        };
        match trouble {
            Trouble::Stalled => self.move_task(id, TaskState::Running, Mover::Deckd, what, now),
            Trouble::Interrupted => self.pause(id, Mover::Person, what, now),
            _ => self.pause(id, Mover::Deckd, what, now),
        }
        self.wake_about(id, |task| words::trouble(task, what, detail, now));
    }

    pub fn fail(&mut self, id: TaskId, why: &str, now: Timestamp) {
        self.edit(id, |task| task.result = Some(why.to_owned()));
        self.move_task(id, TaskState::Failed, Mover::Deckd, why, now);
        self.report(id, "", now);
    }

    fn pause(&mut self, id: TaskId, by: Mover, why: &str, now: Timestamp) {
        self.move_task(id, TaskState::Idle, by, why, now);
        self.edit(id, |task| task.why = Some(why.to_owned()));
    }

    fn report(&mut self, id: TaskId, facts: &str, now: Timestamp) {
        let held = self.held_up_by(id);
        self.edit(id, |task| (task.run.has_asked, task.run.was_sent_back) = (false, false));
        if self.task(id).is_some_and(|it| it.run.judges.is_none()) {
            self.wake_about(id, |task| words::result(task, facts, &held, now));
        }
    }

    /// The queued tasks that depend on this one.
    pub fn held_up_by(&self, id: TaskId) -> Vec<TaskId> {
        let unstarted = self.open_tasks().filter(|it| it.state == TaskState::Queued && it.session.is_none());
        unstarted.filter(|it| it.depends_on.contains(&id)).map(|it| it.id).collect()
    }
}
