//! One of Claude Code's settings files, to which `fm init` adds hooks and `fm rules` a rule.

use claude::{hooks, rules, user_settings};
use serde_json::Value;

use crate::input::Input;

const RULE: &str = "Bash(make it)";

/// All but this key.
fn others(file: &[u8], key: &str) -> Option<Value> {
    let text = str::from_utf8(file).ok()?.trim_start_matches('\u{feff}');
    let mut all: Value = serde_json::from_str(text).ok()?;
    all.as_object_mut()?.remove(key);
    Some(all)
}

pub fn check(input: &Input) {
    let file = input.part(0);
    let keeps_others =
        |edited: &[u8], key| others(file, key).is_none_or(|it| Some(it) == others(edited, key));
    let mut ours = hooks::settings(&user_settings::command(["/bin/fm", "fm"], &["hook"]));
    ours.as_object_mut().unwrap().retain(|event, _| event.starts_with("Stop"));
    if let Ok(added) = user_settings::add(file, &ours) {
        assert!(user_settings::survey(&added).unwrap().has(&ours) && keeps_others(&added, "hooks"));
        assert_eq!(user_settings::add(&added, &ours).unwrap(), added);
        let removed = user_settings::remove(&added).unwrap();
        assert!(
            user_settings::survey(&removed).unwrap().command().is_none() && keeps_others(&removed, "hooks")
        );
    }
    if let (Ok(mut listed), Ok(added)) = (rules::list(file), rules::add(file, RULE)) {
        assert!(rules::list(&added).unwrap() == [&listed[..], &[RULE.into()]].concat());
        listed.retain(|it| it != RULE);
        let removed = rules::remove(&added, RULE).unwrap();
        assert!(rules::list(&removed).unwrap() == listed && keeps_others(&removed, "permissions"));
    }
}
