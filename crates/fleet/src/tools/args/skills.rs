//! The tools for skills.

use schemars::JsonSchema;
use serde::Deserialize;

use super::define;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillInstall {}

define!(SkillInstall, "skill_install", &[], instead: "ask your lead", "{}");
