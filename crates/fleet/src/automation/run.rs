//! One run of an automation, and what its order shows of it.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{AutomationId, Terms};
use crate::numbered::numbered_id;
use crate::team::OrderId;

numbered_id!(RunId, 'R', "a run's id looks like R7; `fm auto runs NAME` lists them");

/// Between a turn's end and what follows from it, an order looks deserted for a moment.
const LULL: SignedDuration = SignedDuration::from_secs(5);

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Each automation counts its own.
    pub id: RunId,
    pub revision: u32,
    pub trigger: Trigger,
    pub at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub order: Option<OrderId>,
    pub outcome: Outcome,
    /// Why it ended so, or what it waits for.
    pub note: String,
    /// Since when nobody has been at work on it.
    idle_since: Option<Timestamp>,
    was_reminded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// With the moment that it is for.
    Schedule(Timestamp),
    Person,
    Lead,
    FollowUp,
    /// Both are the sender's words, and may be empty.
    Webhook {
        event: String,
        delivery: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Its order's branch is being cut.
    Starting,
    Running,
    /// For the person.
    Waiting,
    /// Its order is open, and its lead has left it.
    Abandoned,
    Done,
    /// The person closed its order, or killed the automation.
    Stopped,
    Failed,
    Skipped,
    /// deckd was not running, or the machine slept.
    Missed,
}

/// What an order has of the run that opened it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charter {
    pub automation: AutomationId,
    pub run: RunId,
    pub terms: Terms,
}

/// What is going on in an open order.
#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    Working,
    /// For this, which is the person's to give.
    Waiting(String),
    Idle,
}

#[derive(Debug, PartialEq)]
pub enum Next {
    Nothing,
    LookAgain(Timestamp),
    RemindLead,
    TellPerson,
}

impl Run {
    pub(super) fn new(
        id: RunId,
        revision: u32,
        trigger: Trigger,
        outcome: Outcome,
        note: String,
        at: Timestamp,
    ) -> Run {
        let (order, idle_since, was_reminded) = Default::default();
        let ended_at = (outcome != Outcome::Starting).then_some(at);
        Run { id, revision, trigger, at, ended_at, order, outcome, note, idle_since, was_reminded }
    }

    pub fn is_open(&self) -> bool {
        self.ended_at.is_none()
    }

    /// Whether the next run is skipped for it.
    pub fn is_busy(&self) -> bool {
        matches!(self.outcome, Outcome::Starting | Outcome::Running)
    }

    pub fn end(&mut self, outcome: Outcome, note: &str, at: Timestamp) {
        (self.outcome, self.note, self.ended_at) = (outcome, note.to_owned(), Some(at));
    }

    /// A lead that leaves the order is reminded once. If it leaves it again, the order is abandoned.
    pub fn follow(&mut self, activity: Activity, now: Timestamp) -> Next {
        (self.outcome, self.note) = match activity {
            Activity::Working => (Outcome::Running, String::new()),
            Activity::Waiting(what) => (Outcome::Waiting, format!("waits for {what}")),
            Activity::Idle => return self.stand_idle(now),
        };
        self.idle_since = None;
        Next::Nothing
    }

    fn stand_idle(&mut self, now: Timestamp) -> Next {
        let due = *self.idle_since.get_or_insert(now) + LULL;
        if self.outcome == Outcome::Abandoned {
            Next::Nothing
        } else if now < due {
            Next::LookAgain(due)
        } else if !std::mem::replace(&mut self.was_reminded, true) {
            self.idle_since = Some(now);
            Next::RemindLead
        } else {
            (self.outcome, self.note) =
                (Outcome::Abandoned, "its lead stopped without closing the order".into());
            Next::TellPerson
        }
    }
}

impl Trigger {
    pub fn word(&self) -> &'static str {
        match self {
            Trigger::Schedule(_) => "schedule",
            Trigger::Person => "person",
            Trigger::Lead => "lead",
            Trigger::FollowUp => "follow_up",
            Trigger::Webhook { .. } => "webhook",
        }
    }
}

impl Outcome {
    pub fn word(self) -> &'static str {
        match self {
            Outcome::Starting => "starting",
            Outcome::Running => "running",
            Outcome::Waiting => "waiting",
            Outcome::Abandoned => "abandoned",
            Outcome::Done => "done",
            Outcome::Stopped => "stopped",
            Outcome::Failed => "failed",
            Outcome::Skipped => "skipped",
            Outcome::Missed => "missed",
        }
    }
}
