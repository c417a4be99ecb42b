//! The tools for notes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::define;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Checklist {}

define!(Checklist, "checklist", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Nudge {}

define!(Nudge, "nudge", &[], instead: "ask your lead", "{}");

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatImage {}

define!(ChatImage, "chat_image", &[], instead: "ask your lead", "{}");
