//! A task from another machine, as its host sees it. See [`super::placing`] for the other side.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::placing::{Letter, MAX_TOLD, Placement, Report, Site, Told, Verdict, Want};
use super::progress::{Findings, Trouble};
use super::{Task, TaskState};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stay {
    /// The task as far as its session goes, in this machine's paths and times. It is in no roster.
    pub task: Task,
    pub report: Report,
    /// The last one.
    pub placement: Placement,
}

/// What a placement calls for, in this order.
#[derive(Debug, Default, PartialEq)]
pub struct Duties {
    pub stops: bool,
    pub letters: Vec<Letter>,
}

impl Stay {
    pub fn new(task: Task, key: u64) -> Stay {
        Stay { task, report: Report { key, ..Report::default() }, placement: Placement::default() }
    }

    /// One that has been taken before calls for nothing.
    pub fn take(&mut self, placement: Placement, now: Timestamp) -> Duties {
        let (asked, before, works) = (placement.asked, self.report.taken, placement.want == Want::Work);
        let mut duties = Duties { stops: asked.stops > before.stops, letters: Vec::new() };
        self.report.told.retain(|(key, _)| !placement.told.contains(key));
        if duties.stops {
            self.stop(now);
        }
        if works {
            duties.letters.extend(placement.letters.iter().filter(|it| it.number > before.letters).cloned());
        }
        let is_unstarted =
            matches!(self.report.verdict, Verdict::NotStarted(_)) && !duties.letters.is_empty();
        if works && (asked.starts > before.starts || is_unstarted) {
            self.task.enter(TaskState::Running, now);
            (self.task.run.judged_at, self.task.run.said) = (now, None);
            self.start_again();
        }
        if self.task.run.is_starting {
            self.task.run.mail.extend(duties.letters.drain(..).map(|it| it.text));
        } else if !duties.letters.is_empty() {
            self.task.enter(TaskState::Running, now);
        }
        let letters = if works || placement.letters.is_empty() { asked.letters } else { before.letters };
        self.report.taken = super::placing::Cursor { letters, ..asked };
        if self.report.taken != before || is_unstarted {
            self.publish(Verdict::Pending);
        }
        self.placement = placement;
        if !works && self.is_heard() && self.task.state.is_open() {
            self.task.enter(TaskState::Done, now);
        }
        duties
    }

    /// Its home knows of it no more.
    pub fn abandon(&mut self, now: Timestamp) {
        self.stop(now);
        self.placement = Placement { want: Want::Forget(None), heard: u64::MAX, ..Placement::default() };
    }

    fn stop(&mut self, now: Timestamp) {
        self.task.enter(TaskState::Cancelled, now);
        (self.task.run.mail, self.task.run.said, self.task.run.wants_park) = (Vec::new(), None, true);
    }

    pub fn start_again(&mut self) {
        (self.task.run.is_starting, self.report.launched) = (true, None);
    }

    pub fn is_heard(&self) -> bool {
        self.placement.heard >= self.report.number
    }

    fn publish(&mut self, verdict: Verdict) {
        (self.report.number, self.report.verdict) = (self.report.number + 1, verdict);
    }

    pub fn launched(&mut self, session: crate::SessionId) {
        let Task { run, worktree, .. } = &mut self.task;
        let site = worktree.as_ref().map(|it| Site {
            path: it.path.to_string_lossy().into_owned(),
            port: it.port,
            since: run.since.clone(),
            unmerged: run.unmerged.clone(),
        });
        (run.is_starting, run.mail) = (false, Vec::new());
        (self.task.session, self.report.launched) = (Some(session), site.map(|it| (session, it)));
    }

    pub fn not_started(&mut self, why: String, now: Timestamp) {
        self.task.enter(TaskState::Failed, now);
        self.publish(Verdict::NotStarted(why));
    }

    pub fn resumed(&mut self, now: Timestamp) {
        self.task.enter(TaskState::Running, now);
        self.publish(Verdict::Resumed);
    }

    /// What its turn's end means is for its home to say.
    pub fn turn_over(&mut self, findings: Result<Findings, String>, now: Timestamp) {
        let Some(said) = self.task.run.said.take() else { return };
        self.task.run.judged_at = said.at;
        findings.iter().for_each(|it| self.report.files = it.files.clone());
        self.task.enter(TaskState::Idle, now);
        self.publish(Verdict::Over(said.what, findings));
    }

    pub fn troubled(&mut self, trouble: Trouble, detail: String, now: Timestamp) {
        (self.task.run.judged_at, self.task.run.said) = (now, None);
        let state = match trouble {
            Trouble::Stalled => TaskState::Running,
            Trouble::Limited | Trouble::Interrupted | Trouble::Error => TaskState::Idle,
            Trouble::Ended | Trouble::Parked => TaskState::Failed,
        };
        self.task.enter(state, now);
        self.publish(Verdict::Trouble(trouble, detail));
    }

    pub fn parked(&mut self) {
        self.task.run.wants_park = false;
        self.publish(Verdict::Parked);
    }

    /// Returns whether there was room for it.
    pub fn keep(&mut self, key: u64, told: Told) -> bool {
        let is_kept = self.report.told.iter().any(|it| it.0 == key);
        let has_room = self.report.told.len() < MAX_TOLD;
        self.report.told.extend((has_room && !is_kept).then_some((key, told)));
        has_room || is_kept
    }
}
