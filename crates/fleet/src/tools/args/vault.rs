//! The tools for vault.

use schemars::JsonSchema;
use serde::Deserialize;

use super::define;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GatedRun {}

define!(GatedRun, "gated_run", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RequestSecret {}

define!(RequestSecret, "request_secret", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RequestWithdraw {}

define!(RequestWithdraw, "request_withdraw", &[], instead: "ask your lead", "{}");
