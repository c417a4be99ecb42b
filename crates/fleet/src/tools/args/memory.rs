//! The tools for memory.

use schemars::JsonSchema;
use serde::Deserialize;

use super::define;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Decide {}

define!(Decide, "decide", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct DecisionsSearch {}

define!(DecisionsSearch, "decisions_search", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Remember {}

define!(Remember, "remember", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Forget {}

define!(Forget, "forget", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MemoryRead {}

define!(MemoryRead, "memory_read", &[], instead: "ask your lead", "{}");
