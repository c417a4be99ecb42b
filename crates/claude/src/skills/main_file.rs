//! What a `SKILL.md` says of itself.

use std::collections::BTreeMap;

use serde_json::Value;

/// Keys of the front matter, less their dashes, with which a skill acts by itself.
const POWERS: [(&str, &str); 2] = [
    ("allowedtools", "lets tools run unasked: it has allowed-tools"),
    ("hooks", "runs commands by itself: it has hooks"),
];

#[derive(Default)]
pub struct About {
    pub name: String,
    pub description: String,
    pub powers: Vec<String>,
}

/// `text` has no byte order mark, and its lines end in `\n`.
pub fn read(text: &str) -> About {
    let mut about = About::default();
    match front_matter(text) {
        Some(keys) => {
            let string = |key| keys.get(key).and_then(Value::as_str).unwrap_or_default().trim().to_owned();
            (about.name, about.description) = (string("name"), string("description"));
            let has = |key| keys.keys().any(|it| it.to_lowercase().replace(['-', '_'], "") == key);
            about.powers.extend(POWERS.into_iter().filter(|it| has(it.0)).map(|it| it.1.to_owned()));
        }
        // Claude Code makes what it can of it.
        None => about.powers.push("has front matter that is not YAML, which may set anything".into()),
    }
    if has_inline_command(text) {
        about.powers.push("runs a command when it is loaded: it has !`…`".into());
    }
    about
}

fn front_matter(text: &str) -> Option<BTreeMap<String, Value>> {
    let Some(rest) = text.trim_start().strip_prefix("---") else { return Some(BTreeMap::new()) };
    let yaml = &rest[..rest.find("\n---")?];
    serde_saphyr::from_str::<Option<_>>(yaml).ok().map(Option::unwrap_or_default)
}

/// The end of a quoted word, as in `` `println!` ``, is none, unless that word is filled in later.
fn has_inline_command(text: &str) -> bool {
    let is_command = |(at, _)| {
        let word = text[..at].rsplit(|c: char| c.is_whitespace() || c == '`').next().unwrap_or_default();
        word.contains('$') || !word.ends_with(char::is_alphanumeric)
    };
    text.contains("```!") || text.match_indices("!`").any(is_command)
}
