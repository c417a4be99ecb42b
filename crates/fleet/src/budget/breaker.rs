//! Counting how often a project's agents wake each other with nothing to show for it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::State;
use crate::team::desk::{Topic, Wake};
use crate::team::words::FROM_LEAD;
use crate::team::{Task, TaskId, TaskState};
use crate::train::{ChangeId, ChangeState};

/// The setting is for this many tasks at work. More of them have more to say.
const TASKS: usize = 4;

/// It is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Breaker {
    pub wakes: u32,
    /// The last progress, and the last wake. What is no newer has been seen before.
    reset_at: Timestamp,
    woken_at: Timestamp,
    /// The setting that it tripped under.
    tripped_by: Option<u32>,
    pub is_denied: bool,
    /// Of the tasks of open orders: the newest commit, and the change that landed last.
    tips: BTreeMap<TaskId, String>,
    landed: BTreeMap<TaskId, ChangeId>,
}

/// Whose word sets an agent to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    Person,
    Agent,
    /// Such as a task's first prompt, or a run's start.
    Other,
}

impl Word {
    /// What a lead is told by fm counts by its wakes instead.
    pub fn of_prompt(text: &str) -> Word {
        match text {
            _ if text.starts_with(FROM_LEAD) || text.starts_with("[fm] Task ") => Word::Agent,
            _ if text.starts_with("[fm] ") || text.starts_with("<task-notification>") => Word::Other,
            _ => Word::Person,
        }
    }

    pub fn of_wake(wake: &Wake) -> Word {
        let line = wake.text.lines().next().unwrap_or_default().trim_start_matches("[fm] ");
        let first = line.split(' ').next().unwrap_or_default();
        if matches!(wake.topic, Topic::Answer(_))
            || line.starts_with("The person ")
            || line.ends_with(" by the person.")
        {
            Word::Person
        } else if first == "Change" || TaskId::spelled(first).is_some() {
            Word::Agent
        } else {
            Word::Other
        }
    }
}

impl Breaker {
    pub fn state(&self) -> State {
        match self.tripped_by {
            Some(_) if self.is_denied => State::Denied,
            Some(_) => State::Held,
            None => State::Ok,
        }
    }

    /// For progress that was made at `at`.
    pub fn reset(&mut self, at: Timestamp) {
        if at > self.reset_at {
            (self.wakes, self.reset_at, self.tripped_by, self.is_denied) = (0, at, None, false);
        }
    }

    pub fn hear(&mut self, word: Word, at: Timestamp) {
        match word {
            Word::Person => self.reset(at),
            Word::Agent if at > self.woken_at.max(self.reset_at) => {
                (self.wakes, self.woken_at) = (self.wakes + 1, at)
            }
            Word::Agent | Word::Other => {}
        }
    }

    /// `tip` is where the task's branch is now.
    pub fn see_commit(&mut self, task: &Task, tip: String, now: Timestamp) {
        if *self.tips.get(&task.id).unwrap_or(&task.run.since) != tip {
            self.tips.insert(task.id, tip);
            self.reset(now);
        }
    }

    /// A task that is continued can finish again and again, so only its first time is progress.
    pub fn see_task(&mut self, task: &Task, now: Timestamp) {
        if let Some(first) = task.history.iter().find(|it| it.to == TaskState::Done) {
            self.reset(first.at);
        }
        if let Some((change, ChangeState::Merged)) = task.change
            && self.landed.insert(task.id, change) != Some(change)
        {
            self.reset(now);
        }
    }

    pub fn forget(&mut self, task: TaskId) {
        self.tips.remove(&task);
        self.landed.remove(&task);
    }

    /// Trips it if it is due to, with this many tasks at work. A changed setting starts the count over.
    pub fn review(&mut self, setting: u32, tasks: usize, now: Timestamp) {
        if self.tripped_by.is_some_and(|it| it != setting) {
            self.reset(now);
        }
        if setting > 0 && self.wakes as usize >= setting as usize * tasks.div_ceil(TASKS).max(1) {
            self.tripped_by = Some(setting);
        }
    }
}
