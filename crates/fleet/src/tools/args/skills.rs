//! The tool for skills.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, define};
use crate::tools::schema::LINE;

/// Ask the person to install skills (folders with a SKILL.md) from a git repository, pinned to the commit that
/// is fetched now. The answer comes as a message. Agents that start afterwards run them with the Skill tool,
/// as fm:NAME.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SkillInstall {
    /// owner/repo or owner/repo@skill on GitHub, a GitHub URL (also with /tree/REF/PATH), or a git URL.
    #[schemars(length(max = 500), pattern(LINE))]
    pub source: String,
    /// Only this skill, in place of all that the source has.
    #[schemars(length(max = 200), pattern(LINE))]
    pub skill: Option<String>,
    /// Give project. Only the person installs global skills.
    pub scope: SkillScope,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SkillScope {
    Project,
    Global,
}

define!(SkillInstall, "skill_install", LEAD,
    instead: "ask the project's lead for it",
    r#"{"source": "acme/skills@changelog", "scope": "project"}"#
);
