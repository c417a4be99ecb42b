//! Taking out of a recording what differs from run to run, so that any difference left is Claude Code's.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fleet::text::shorten;
use regex_automata::meta::Regex;
use testkit::{Value, World, claude_code, json};

/// Longer texts are Claude Code's own instructions to the model.
const MAX_CHARS: usize = 240;
const UUID: &str = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/// What to find in any text, and what to put there. `#` numbers the different finds.
const TEXTS: &[(&str, &str)] = &[
    (UUID, "uuid"),
    ("toolu_[A-Za-z0-9]{24}", "toolu_#"),
    ("msg_[A-Za-z0-9]{24}", "msg_#"),
    ("req_[A-Za-z0-9]{24}", "req"),
    (r"\ba[0-9a-f]{16}\b", "agent#"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "2027-01-01T00:00:00Z"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:10000"),
    (r"claude-\d+/", "claude-0/"),
    (r"/\d+\.sock", "/1.sock"),
    (r"linux:[0-9a-f]*:pid:\[\d+\]", "linux:0:pid:[1]"),
    (r"\.claude/pl\S*/[a-z-]+\.md", ".claude/plans/plan.md"),
    (r"^repo-[0-9a-f]+$", "repo-00"),
    // The screen: a spinner, a turn's last line, hints that come and go, a placeholder and clocks.
    (r"^[·✢*✳✶✻✽] \S+….*", "✻ Working…"),
    (r"^[·✢*✳✶✻✽] Waiting for", "✻ Waiting for"),
    (r"^✻ \S+ for \d+s( · done [\d:]+( [AP]M)?)?", "✻ Worked for 1s"),
    (r"^ +\S \w+ · /effort$", ""),
    (r"^ +(\S \w+ · /effort · )?draft stashed", "  draft stashed"),
    (r"ctrl\+g to edit in [^·]+", "ctrl+g to edit in Vim "),
    (r#"ry ".*""#, "ry \"this\""),
    (" · /tasks to see subagents", ""),
    (r"  +\d+s\b", "  1s"),
    (r"\b\d+s\b", "1s"),
    (r"([A-Z][a-z]{2} \d+(,| at) )?\d+(:\d\d)?[ap]m\b", "1pm"),
];

/// Fields that hold a time, a process or a random name.
const FIELDS: &str = "(?i)^(pid|procStart|slug|.*duration.*|.*_?ms|.*(_at|edAt|Since|Time)|.*seconds.*)$";

static RULES: LazyLock<(Vec<Regex>, Regex)> = LazyLock::new(|| {
    let regex = |pattern| Regex::new(pattern).expect("a pattern");
    (TEXTS.iter().map(|it| regex(it.0)).collect(), regex(FIELDS))
});

pub fn text(world: &World, mut value: Value) -> String {
    let root = world.repo().parent().expect("the world's folder").display().to_string();
    // As long as what it stands for, so that rows wrap where they did.
    let name = root.rsplit('/').next().unwrap_or_default().to_owned();
    let mut exact =
        vec![(name, "fm-XXXXXX".to_owned()), (claude_code::version().to_owned(), "9.9.999".to_owned())];
    for hook in world.read("hooks").lines().flat_map(serde_json::from_str::<Value>) {
        let (id, number) = (hook["session_id"].as_str().unwrap_or_default(), exact.len() - 1);
        let shell = hook["tool_response"]["backgroundTaskId"].as_str().unwrap_or_default();
        for (id, name) in [(id, "conversation"), (shell, "shell")] {
            if !id.is_empty() && exact.iter().all(|(known, _)| known != id) {
                exact.push((id.to_owned(), format!("{name}{number}")));
            }
        }
    }
    Steadier { exact, found: Default::default() }.walk(&mut value);
    lay_out(&value, 0)
}

/// JSON with a line for each row of a screen, each hook and each record.
fn lay_out(value: &Value, depth: usize) -> String {
    let inner = |it| lay_out(it, depth + 1);
    let (open, lines, close): (_, Vec<_>, _) = match value {
        Value::Object(all) if depth < 2 => {
            ('{', all.iter().map(|(name, it)| format!("{}: {}", json!(name), inner(it))).collect(), '}')
        }
        Value::Array(all) if depth < 3 && !all.is_empty() => {
            ('[', all.iter().map(|it| lay_out(it, 3)).collect(), ']')
        }
        _ => return value.to_string(),
    };
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", lines.join(&format!(",\n{indent}  ")))
}

struct Steadier {
    exact: Vec<(String, String)>,
    /// What each rule has found so far.
    found: BTreeMap<usize, Vec<String>>,
}

impl Steadier {
    fn walk(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.replace(text),
            Value::Array(values) => values.iter_mut().for_each(|it| self.walk(it)),
            Value::Object(fields) => {
                for (name, mut value) in std::mem::take(fields) {
                    match value {
                        Value::Number(_) if RULES.1.is_match(&name) => value = json!(1),
                        Value::String(_) if RULES.1.is_match(&name) => value = json!("1"),
                        _ => self.walk(&mut value),
                    }
                    if let Some(rows) = value.as_array_mut().filter(|_| name == "screen") {
                        // Long gaps are only padding.
                        let mut gap = 0;
                        rows.retain(|row| {
                            gap = if row == "" { gap + 1 } else { 0 };
                            gap <= 3
                        });
                    }
                    fields.insert(self.replace(&name), value);
                }
            }
            _ => {}
        }
    }

    fn replace(&mut self, text: &str) -> String {
        let mut text = self.exact.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
        for (rule, (regex, (_, with))) in RULES.0.iter().zip(TEXTS).enumerate() {
            let (mut steady, mut from) = (String::new(), 0);
            for range in regex.find_iter(&text).map(|it| it.range()) {
                let (found, it) = (self.found.entry(rule).or_default(), text[range.clone()].to_owned());
                let number = found.iter().position(|known| *known == it).unwrap_or_else(|| {
                    found.push(it);
                    found.len() - 1
                });
                steady.extend([&text[from..range.start], &with.replace('#', &(number + 1).to_string())]);
                from = range.end;
            }
            text = steady + &text[from..];
        }
        shorten(&text, MAX_CHARS)
    }
}

/// What was said, in order, and then the last record of each other kind, which come at no fixed place. Of those
/// that fm does not read, only the kind is kept.
pub fn transcript(records: Vec<Value>) -> Vec<Value> {
    let (mut said, mut others) = (Vec::new(), BTreeMap::new());
    for mut record in records {
        let (kind, attached) = (record["type"].clone(), record["attachment"]["type"].clone());
        if let Some(fields) = record.as_object_mut() {
            fields.shift_remove("rendered");
            fields.retain(|name, value| !value.is_null() && !name.to_lowercase().ends_with("uuid"));
        }
        let kept = match (kind.as_str().unwrap_or_default(), attached.as_str()) {
            ("user" | "assistant" | "system", _) | (_, Some("queued_command")) => {
                said.push(record);
                continue;
            }
            ("ai-title" | "custom-title" | "cost-state", _) => record,
            _ => json!({"type": kind}),
        };
        others.insert(kind.to_string(), kept);
    }
    said.into_iter().chain(others.into_values()).collect()
}
