//! Automations: stored prompts with triggers and a budget. Each run opens an order.

mod run;
pub mod schedule;
#[cfg(test)]
mod tests;
pub mod words;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::run::{Activity, Charter, Next, Outcome, Run, RunId, Trigger};
use crate::numbered::numbered_id;
pub use crate::settings::automation::{Definition, Terms};
use crate::team::Mover;

numbered_id!(AutomationId, 'A', "an automation's id looks like A1; `fm auto ls` lists them");

/// How many runs that opened an order the next one is told of.
const RECENT: usize = 5;
/// More missed moments than this are not counted.
const MAX_COUNTED: usize = 10_000;

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Automation {
    pub id: AutomationId,
    /// The main checkout.
    pub project: PathBuf,
    pub revision: u32,
    pub definition: Definition,
    /// Who wrote its prompt.
    pub author: Mover,
    pub standing: Standing,
    /// A run's lead has said so.
    pub has_nothing_left: bool,
    /// Its schedule in words, or why that cannot be read.
    pub schedule: Option<Result<String, String>>,
    /// The moment that it waits for.
    pub next_at: Option<Timestamp>,
    /// The last moment that has a record. None up to it comes again, whatever the clock does.
    pub last_moment: Timestamp,
    /// How many runs it has recorded, and how many of those opened an order.
    pub recorded: u64,
    pub started: u32,
    /// The runs that are open, the last few that opened an order, and the very last. Oldest first.
    pub runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Active,
    Paused,
    Killed,
}

/// One saved text of a definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub number: u32,
    pub at: Timestamp,
    pub by: Mover,
    pub text: String,
}

/// The moments of a schedule that have come.
#[derive(Debug, PartialEq)]
pub struct Due {
    pub moment: Timestamp,
    /// The first of those before it, and how many they are.
    pub missed: Option<(Timestamp, usize)>,
}

impl Automation {
    pub fn new(
        id: AutomationId,
        project: PathBuf,
        definition: Definition,
        author: Mover,
        now: Timestamp,
    ) -> Automation {
        let (has_nothing_left, next_at, last_moment, recorded, started, runs) = Default::default();
        let (revision, standing, schedule) = (1, Standing::Active, None);
        let mut it = Automation {
            id,
            project,
            revision,
            definition,
            author,
            standing,
            has_nothing_left,
            schedule,
            next_at,
            last_moment,
            recorded,
            started,
            runs,
        };
        it.plan_from(now);
        it
    }

    /// Which stop condition it has met.
    pub fn finished(&self, now: Timestamp) -> Option<String> {
        let Definition { stop_at, stop_runs, stops_when_done, .. } = &self.definition;
        if *stops_when_done && self.has_nothing_left {
            Some("nothing is left to do".into())
        } else if (1..=self.started).contains(stop_runs) {
            Some(format!("it has made the {stop_runs} of stop.runs"))
        } else {
            self.definition
                .stops_at()
                .filter(|at| *at < now)
                .map(|_| format!("its stop.at, {stop_at}, has passed"))
        }
    }

    pub fn state(&self, now: Timestamp) -> &'static str {
        match self.standing {
            Standing::Killed => "killed",
            _ if self.finished(now).is_some() => "finished",
            Standing::Paused => "paused",
            Standing::Active => "active",
        }
    }

    /// Why its schedule and its webhooks start nothing.
    pub fn at_rest(&self, now: Timestamp) -> Option<String> {
        let is_active = self.standing == Standing::Active;
        if is_active { self.finished(now) } else { Some(format!("it is {}", self.state(now))) }
    }

    /// After any change to it. Its schedule goes on from `now`.
    pub fn plan_from(&mut self, now: Timestamp) {
        let schedule = self.definition.schedule().transpose();
        self.schedule = schedule.as_ref().map(|it| it.as_ref().map(|it| it.words()).map_err(String::clone));
        let schedule = schedule.and_then(Result::ok).filter(|_| self.at_rest(now).is_none());
        let next = schedule.and_then(|it| it.after(now.max(self.last_moment)));
        self.next_at = next.filter(|next| self.definition.stops_at().is_none_or(|last| *next <= last));
    }

    /// Takes all the moments up to `now`. Only the last of them is to run.
    pub fn take_due(&mut self, now: Timestamp) -> Option<Due> {
        let first = self.next_at.filter(|at| *at <= now)?;
        let schedule = self.definition.schedule().ok().flatten();
        let end = self.definition.stops_at().map_or(now, |last| last.min(now));
        let moment = schedule.as_ref().and_then(|it| it.until(end)).map_or(first, |it| it.max(first));
        let all = std::iter::successors(Some(first), |&at| schedule.as_ref()?.after(at));
        let missed = all.take(MAX_COUNTED).take_while(|at| *at < moment).count();
        self.last_moment = moment;
        self.plan_from(now);
        Some(Due { moment, missed: (missed > 0).then_some((first, missed)) })
    }

    /// The record of a new run, which is the caller's to [`Automation::keep`].
    pub fn next_run(&mut self, trigger: Trigger, outcome: Outcome, note: String, now: Timestamp) -> Run {
        self.recorded += 1;
        Run::new(RunId(self.recorded), self.revision, trigger, outcome, note, now)
    }

    /// Takes in a new run, or a change to one.
    pub fn keep(&mut self, run: Run) {
        self.runs.retain(|it| it.id != run.id);
        self.runs.insert(self.runs.partition_point(|it| it.id < run.id), run);
        let oldest = self.runs.iter().rev().filter(|it| it.order.is_some()).nth(RECENT - 1).map(|it| it.id);
        let last = RunId(self.recorded);
        self.runs.retain(|it| it.is_open() || it.id == last || it.order.is_some() && Some(it.id) >= oldest);
    }

    pub fn open_runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.runs.iter().filter(|it| it.is_open())
    }

    /// The topic of the project's memory that is its own.
    pub fn topic(&self) -> String {
        format!("automation-a{}", self.id.0)
    }
}
