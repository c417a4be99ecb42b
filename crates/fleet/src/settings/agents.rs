//! What a project lets its lead and its tasks do.

use serde::{Deserialize, Serialize};

use super::{normal, words};

/// Claude Code's permission modes, less those in which an agent would stall or be refused unheard.
const MODES: [&str; 4] = ["manual", "acceptEdits", "auto", "bypassPermissions"];

/// A reason for which a team's request is allowed without asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    Safe,
    /// It is the project's `setup` or `check`.
    Project,
    /// It is confined to a writer's own worktree.
    Worktree,
}

impl Ground {
    pub const ALL: [Ground; 3] = [Ground::Safe, Ground::Project, Ground::Worktree];

    pub fn word(self) -> &'static str {
        match self {
            Ground::Safe => "safe",
            Ground::Project => "project",
            Ground::Worktree => "worktree",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// These three are permission rules in Claude Code's syntax.
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
    pub unasked: Vec<Ground>,
    pub mode: &'static str,
    pub sandbox: bool,
    /// Empty is all.
    pub only_profiles: Vec<String>,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy {
            allow: Vec::new(),
            ask: Vec::new(),
            deny: Vec::new(),
            unasked: Ground::ALL.into(),
            mode: MODES[0],
            sandbox: false,
            only_profiles: Vec::new(),
        }
    }
}

pub(super) fn mode(text: &str) -> Result<&'static str, String> {
    let wanted = normal(text).replace('_', "");
    MODES.into_iter().find(|it| it.eq_ignore_ascii_case(&wanted)).ok_or(format!("use {}", MODES.join(", ")))
}

pub(super) fn grounds(text: &str) -> Result<Vec<Ground>, String> {
    let find = |word: &String| Ground::ALL.into_iter().find(|it| it.word() == normal(word));
    let found: Option<_> = words(&text.replace(',', " "))?.iter().map(find).collect();
    found.ok_or("use any of safe, project and worktree, or nothing".into())
}

/// Rules such as `WebFetch` and `Bash(npm run *)`. One that is alone needs no quotes.
pub(super) fn rules(text: &str) -> Result<Vec<String>, String> {
    let is_rule = |rule: &str| {
        let (tool, rest) = rule.split_once('(').unwrap_or((rule, ")"));
        (tool.starts_with(|it: char| it.is_ascii_uppercase()) || tool.starts_with("mcp__"))
            && tool.chars().all(|it| it.is_ascii_alphanumeric() || "_-*".contains(it))
            && rest.ends_with(')')
            && !rule.contains(char::is_control)
    };
    let text = text.trim();
    if is_rule(text) && !text.contains(") ") {
        return Ok(vec![text.to_owned()]);
    }
    let rules = words(text)?;
    match rules.iter().find(|it| !is_rule(it)) {
        Some(bad) => Err(format!(
            "{bad} is not a rule; quote each, as in \"'Bash(npm run *)' 'WebFetch(domain:docs.rs)'\""
        )),
        None => Ok(rules),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_read_alone_or_quoted() {
        assert_eq!(rules(" Bash(npm run *) ").unwrap(), ["Bash(npm run *)"]);
        assert_eq!(rules("'Bash(a b)' WebFetch mcp__docs").unwrap(), ["Bash(a b)", "WebFetch", "mcp__docs"]);
        assert_eq!(rules("Bash(a) Bash(b)").unwrap(), ["Bash(a)", "Bash(b)"]);
        for text in ["npm test", "Bash(a b) Bash(c d)", "Bash(a", "'Bash"] {
            assert!(rules(text).is_err(), "{text}");
        }
    }
}
