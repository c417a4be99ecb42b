//! What the person's commands for automations carry. An automation is named by whatever the person typed for it.

use std::path::PathBuf;

use fleet::agent::Tokens;
use fleet::automation::{AutomationId, Revision, Run, RunId};
use fleet::caller::Privilege;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::team::Origin;

/// A name that several projects have means the one in `near`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub near: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// With `all`, also those that are finished or killed.
    List {
        all: bool,
    },
    Describe(Named),
    /// The last `limit`, oldest first.
    Revisions {
        of: Named,
        limit: usize,
    },
    Runs {
        of: Named,
        limit: usize,
    },
    Payload(Named, RunId),
    Add {
        text: String,
        origin: Box<Origin>,
    },
    /// The caller's environment becomes that of later runs, if `origin` is in the automation's project.
    Act {
        of: Named,
        act: Act,
        origin: Option<Box<Origin>>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// Refused unless the automation is still at the revision `over`.
    Save {
        text: String,
        over: u32,
    },
    Run,
    FollowUp(String),
    Pause,
    Resume,
    Kill,
    Remove,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Also the answer to each change but a run.
    Automations(Vec<Row>),
    Revisions(Vec<Revision>),
    Runs(Vec<RunRow>),
}

/// Scripts rely on the names here and in [`RunRow`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: AutomationId,
    pub name: String,
    pub state: String,
    pub next_run_at: Option<Timestamp>,
    pub project: PathBuf,
    pub revision: u32,
    /// In words, and as it is defined.
    pub schedule: Option<String>,
    pub cron: Option<String>,
    pub tz: String,
    /// Why it starts nothing.
    pub why: Option<String>,
    pub last_run: Option<RunRow>,
    /// How many of its runs are abandoned.
    pub abandoned: usize,
    pub spent_today_usd: f64,
    pub spent_month_usd: f64,
    pub daily_usd: f64,
    pub monthly_usd: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRow {
    pub id: RunId,
    pub automation: AutomationId,
    pub revision: u32,
    pub trigger: String,
    /// The schedule's moment, or the webhook's event.
    pub cause: Option<String>,
    pub outcome: fleet::automation::Outcome,
    pub note: String,
    pub order: Option<fleet::team::OrderId>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub duration_secs: i64,
    pub tokens: Tokens,
    pub cost_usd: f64,
}

impl RunRow {
    pub fn of(
        automation: AutomationId,
        run: &Run,
        (cost_usd, tokens): (f64, Tokens),
        now: Timestamp,
    ) -> RunRow {
        use fleet::automation::Trigger;
        RunRow {
            id: run.id,
            automation,
            revision: run.revision,
            trigger: run.trigger.word().into(),
            cause: match &run.trigger {
                Trigger::Schedule(moment) => Some(moment.to_string()),
                Trigger::Webhook { event, .. } => Some(event.clone()),
                _ => None,
            },
            outcome: run.outcome,
            note: run.note.clone(),
            order: run.order,
            started_at: run.at,
            ended_at: run.ended_at,
            duration_secs: run.ended_at.unwrap_or(now).duration_since(run.at).as_secs().max(0),
            tokens,
            cost_usd,
        }
    }
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        matches!(self, Ask::Add { .. } | Ask::Act { .. } | Ask::Payload(..)).then_some(Privilege::Automations)
    }
}
