//! The settings that a managed session starts with: the person's own `--settings`, and fm's hooks and
//! status line on top.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::{args, hooks};

/// Enough for a server that has crashed to be replaced.
const CONTEXT_SECONDS: u32 = 15;

/// Parses a settings file as people save it.
pub fn parse_settings(bytes: &[u8]) -> Option<Value> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .ok()
        .filter(Value::is_object)
}

/// The files that may hold the person's status line, the strongest first.
pub fn settings_files(args: &[OsString], project: &Path, config_dir: &Path) -> Vec<PathBuf> {
    if args::value(args, &["--restricted", "--safe-mode"]).is_some() {
        return Vec::new();
    }
    let sources = args::value(args, &["--setting-sources"]);
    let files = [
        ("local", project.join(".claude/settings.local.json")),
        ("project", project.join(".claude/settings.json")),
        ("user", config_dir.join("settings.json")),
    ];
    files
        .into_iter()
        .filter(|(source, _)| sources.as_ref().is_none_or(|wanted| wanted.contains(source)))
        .map(|(_, file)| file)
        .collect()
}

/// The status line of the first of these settings that has one.
pub fn status_line(settings: impl IntoIterator<Item = Value>) -> Option<Value> {
    settings.into_iter().map(|mut it| it["statusLine"].take()).find(|line| line["command"].is_string())
}

/// Adds hooks to [`merge`]d settings. What each prints is put in the conversation as that starts, is resumed, cleared or
/// compacted.
pub fn add_context(settings: &mut Value, commands: impl IntoIterator<Item = String>) {
    let hooks =
        commands.into_iter().map(|it| json!({"type": "command", "command": it, "timeout": CONTEXT_SECONDS}));
    if let Some(entries) = settings["hooks"]["SessionStart"].as_array_mut() {
        entries.push(json!({"hooks": hooks.collect::<Value>()}));
    }
}

/// `theirs`, read from a file in `their_dir` if from any, with our hooks added. Our status line, which
/// runs theirs, takes its place and its layout.
pub fn merge(
    mut theirs: Value,
    their_dir: Option<&Path>,
    their_line: Option<Value>,
    hook: &str,
    status_line: &str,
) -> Value {
    if !theirs["hooks"].is_object() {
        theirs["hooks"] = json!({});
    }
    for (event, ours) in hooks::settings(hook).as_object().into_iter().flatten() {
        let entries = [&theirs["hooks"][event], ours]
            .into_iter()
            .filter_map(Value::as_array)
            .flatten()
            .cloned()
            .collect();
        theirs["hooks"][event] = entries;
    }
    theirs["statusLine"] = their_line.unwrap_or(json!({"type": "command"}));
    theirs["statusLine"]["command"] = status_line.into();

    // A rule's `/path` starts from the folder of the file that it is in, which is about to be another.
    let lists = theirs
        .get_mut("permissions")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|it| it.values_mut());
    for rule in lists.filter_map(Value::as_array_mut).flatten() {
        let parts = rule
            .as_str()
            .and_then(|text| text.split_once("(/"))
            .filter(|(tool, rest)| ["Read", "Edit", "Write"].contains(tool) && !rest.starts_with('/'));
        if let Some(((tool, rest), dir)) = parts.zip(their_dir) {
            *rule = format!("{tool}(/{}/{rest}", dir.display()).into();
        }
    }
    theirs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_persons_hooks_rules_and_layout_are_kept() {
        let theirs = json!({
            "model": "opus",
            "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]},
            "permissions": {"deny": ["Read(/keys/**)", "Read(//etc/**)", "Bash(/bin/rm *)"], "defaultMode": "plan"},
        });
        let line = json!({"type": "command", "command": "prompt", "padding": 2});
        let merged = merge(theirs, Some(Path::new("/conf")), Some(line), "fm hook", "fm statusline");
        assert_eq!(
            [0, 1].map(|index| &merged["hooks"]["Stop"][index]["hooks"][0]["command"]),
            ["mine", "fm hook"]
        );
        assert_eq!(
            merged["statusLine"],
            json!({"type": "command", "command": "fm statusline", "padding": 2})
        );
        assert_eq!(
            merged["permissions"]["deny"],
            json!(["Read(//conf/keys/**)", "Read(//etc/**)", "Bash(/bin/rm *)"])
        );
        assert_eq!(merged["model"], "opus");
    }

    #[test]
    fn a_status_line_is_taken_only_from_the_sources_that_claude_reads() {
        let files = settings_files(
            &["--setting-sources".into(), "user".into()],
            Path::new("/shop"),
            Path::new("/home/.claude"),
        );
        assert_eq!(files, [Path::new("/home/.claude/settings.json")]);
    }
}
