//! The tool that lifts a hold for a usage limit.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, define};
use crate::tools::schema::LINE;

/// Continue the agents that are held for a usage limit, before its reset. Only when you know that the login has room
/// again, and at most once in 10 minutes. An agent that is still limited is held again.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct UsageResume {
    /// This machine is `local`.
    #[schemars(length(max = 64), pattern(LINE))]
    pub machine_id: Option<String>,
}

define!(UsageResume, "usage_resume", LEAD, instead: "fm continues you when the limit resets", "{}");
