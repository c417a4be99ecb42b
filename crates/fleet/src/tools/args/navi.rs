//! The tools for navi.

use schemars::JsonSchema;
use serde::Deserialize;

use super::define;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FactoryStatus {}

define!(FactoryStatus, "factory_status", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProjectMessage {}

define!(ProjectMessage, "project_message", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatSearch {}

define!(ChatSearch, "chat_search", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatRead {}

define!(ChatRead, "chat_read", &[], instead: "ask your lead", "{}");
