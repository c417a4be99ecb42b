//! `tiers.json`, and a command to classify with it.

use fleet::tier::Tier;
use serde_json::json;
use tiers::Set;

use super::settings::unless_mistaken;
use super::shell::judge;
use crate::input::Input;

/// What no entry can lower.
const FLOORS: [&str; 2] = ["rm -rf /", "echo x > ~/.claude/settings.json"];

pub fn check(input: &Input) {
    let (text, words) = (input.text(0), input.text(1));
    let Some(set) = unless_mistaken(&text, Set::with_file(&text)) else { return };
    judge(&set, "Bash", &json!({"command": words}));
    judge(&set, "Edit", &json!({"file_path": words}));
    judge(&set, &words, &json!({}));
    for command in FLOORS {
        assert_eq!(judge(&set, "Bash", &json!({"command": command})), Tier::Destructive, "{command}");
    }
}
