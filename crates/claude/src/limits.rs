//! What Claude Code tells of the login and its usage limits.

use fleet::Launch;
use fleet::usage::{Reading, Window};
use jiff::Timestamp;
use serde_json::Value;

use crate::dialog::Dialog;

/// The variables that choose whose requests these are, besides Claude Code's folder.
const LOGIN_VARIABLES: [&str; 7] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_BASE_URL",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
];

/// From the status line's `rate_limits`, which only a subscription has, and only after a reply.
pub(crate) fn reading(limits: &Value) -> Option<Reading> {
    let window = |name: &str| {
        Some(Window {
            used_percent: limits[name]["used_percentage"].as_f64()?,
            resets_at: Timestamp::from_second(limits[name]["resets_at"].as_f64()? as i64).ok()?,
        })
    };
    limits.is_object().then(|| Reading { five_hour: window("five_hour"), seven_day: window("seven_day") })
}

/// Whether a failed turn's words are those of a plan's limit. With usage credits, work goes on past a full window,
/// and then a plain 429 does not last until its reset.
pub fn is_of_plan(words: &str) -> bool {
    !words.starts_with("API Error")
}

/// It opens by itself at a limit, unless Claude Code is set to wait for the reset. Escape closes it.
pub fn is_menu(dialog: &Dialog) -> bool {
    dialog.options().iter().any(|it| it.starts_with("Stop and wait for limit"))
}

pub fn is_same_login(one: &Launch, other: &Launch) -> bool {
    let folder = |it: &Launch| crate::folder(|name| Some(it.variable(name)?.as_path().to_owned()));
    folder(one) == folder(other)
        && LOGIN_VARIABLES.iter().all(|name| one.variable(name) == other.variable(name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_window_of_another_shape_is_passed_over() {
        let limits = json!({"five_hour": {"used_percentage": 61, "resets_at": 1_800_000_000}, "seven_day": {"used_percentage": 1, "resets_at": 1e30}});
        let five_hour =
            Some(Window { used_percent: 61.0, resets_at: Timestamp::from_second(1_800_000_000).unwrap() });
        assert_eq!(reading(&limits), Some(Reading { five_hour, seven_day: None }));
        assert_eq!(reading(&Value::Null), None);
    }
}
