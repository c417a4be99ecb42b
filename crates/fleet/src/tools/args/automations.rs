//! The tools for a project's automations.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, define};
use crate::automation::{AutomationId, RunId};
use crate::tools::schema::LINE;

/// Make an automation: a prompt that comes to this project's lead as a new order, on a schedule or when it is run. The
/// automation tools work only where the person has allowed them.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationCreate {
    #[schemars(length(max = 80), pattern(LINE))]
    pub name: String,
    /// It has to stand alone.
    #[schemars(length(max = 2000))]
    pub prompt: String,
    pub schedule: Option<When>,
    pub stop: Option<Stop>,
}

define!(AutomationCreate, "automation_create", LEAD, instead: "propose it to the lead",
    r#"{"name": "Dead links", "prompt": "Find the dead links in docs/, and mend them.",
        "schedule": {"cron": "30 6 * * 1", "tz": "America/Chicago"}}"#
);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct When {
    /// Five fields.
    #[schemars(length(max = 100), pattern(LINE))]
    pub cron: String,
    /// An IANA zone.
    #[schemars(length(max = 64), pattern(LINE))]
    pub tz: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Stop {
    /// Its last day, as YYYY-MM-DD.
    #[schemars(length(max = 40), pattern(LINE))]
    pub at: Option<String>,
    /// How many runs in all.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub runs: Option<u32>,
    /// Once a run is closed with nothingLeft.
    #[serde(default)]
    pub when_done: bool,
}

/// List this project's automations, each with its schedule, next run and last run.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationList {}

define!(AutomationList, "automation_list", LEAD, instead: "ask the lead", "{}");

/// Change an automation. What you leave out stays.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationUpdate {
    pub automation_id: AutomationId,
    #[schemars(length(max = 80), pattern(LINE))]
    pub name: Option<String>,
    #[schemars(length(max = 2000))]
    pub prompt: Option<String>,
    pub schedule: Option<When>,
    #[serde(default)]
    pub remove_schedule: bool,
    pub stop: Option<Stop>,
}

define!(AutomationUpdate, "automation_update", LEAD, instead: "propose it to the lead",
    r#"{"automationId": "A1", "stop": {"runs": 10}}"#
);

/// Pause an automation's schedule and webhooks, or resume them from now on.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationPause {
    pub automation_id: AutomationId,
    pub paused: bool,
}

define!(AutomationPause, "automation_pause", LEAD, instead: "propose it to the lead", r#"{"automationId": "A1", "paused": true}"#);

/// Delete an automation with its history, once the orders that it opened are closed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationDelete {
    pub automation_id: AutomationId,
}

define!(AutomationDelete, "automation_delete", LEAD, instead: "propose it to the lead", r#"{"automationId": "A1"}"#);

/// Run an automation now. Its order comes as a message. It is skipped while the last run is being worked on.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationRun {
    pub automation_id: AutomationId,
}

define!(AutomationRun, "automation_run", LEAD, instead: "propose it to the lead", r#"{"automationId": "A1"}"#);

/// List an automation's last runs, newest first. With runId, it gives that run and its webhook's body, which is untrusted.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AutomationRuns {
    pub automation_id: AutomationId,
    pub run_id: Option<RunId>,
    /// Where in a long body to go on.
    #[schemars(range(max = 16_000_000))]
    pub offset: Option<u32>,
}

define!(AutomationRuns, "automation_runs", LEAD, instead: "ask the lead", r#"{"automationId": "A1"}"#);
