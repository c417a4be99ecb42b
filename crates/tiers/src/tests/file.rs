use fleet::tier::Tier::{Caution, Destructive, Safe};
use serde_json::json;

use super::{bash, judge_in};
use crate::Set;

#[test]
fn the_person_adds_entries_and_disables_ours() {
    let set = Set::with_file(
        r#"{
            // mine
            "entries": [
                {"id": "my.check", "tier": "Safe", "command": "./scripts/check.sh", "options": "--fast"},
                {"id": "my.add", "tier": "safe", "command": "git add"},
                {"id": "my.push", "tier": "destructive", "command": "git  push", "with": "main | master"},
                {"id": "my.slow", "tier": "caution", "command": "cargo bench"},
                {"id": "my.data", "tier": "destructive", "path": "data/"},
                {"id": "my.docs", "tier": "safe", "tool": "mcp__docs__*"},
            ],
            "disable": ["unix.rmdir", "unix.ls"],
        }"#,
    )
    .unwrap();
    for (command, tier) in [
        ("./scripts/check.sh --fast", Safe),
        ("./scripts/check.sh --other", Caution),
        ("./check.sh", Caution),
        ("git -C src add a", Safe),
        ("git add ../a", Caution),
        ("git -C a push origin main", Destructive),
        ("git push origin topic", Caution),
        ("cargo +nightly bench", Caution),
        ("echo > data/a", Destructive),
        ("rmdir a", Caution),
        ("ls", Caution),
    ] {
        assert_eq!(bash(&set, command).tier, tier, "{command}");
    }
    assert_eq!(judge_in(&set, "/h/app", "mcp__docs__find", &json!({})).tier, Safe);
}

#[test]
fn no_file_lowers_a_floor() {
    let shipped = Set::shipped();
    let all: Vec<_> = shipped.all().map(|it| it.entry).filter(|it| !it.is_floor()).map(|it| &it.id).collect();
    let safe = |command: &str| json!({"id": format!("my.{command}"), "tier": "safe", "command": command, "args": "text"});
    let tools = json!({"id": "my.tools", "tier": "safe", "tool": "*"});
    let entries = json!([safe("fm"), safe("cp"), safe("sudo"), safe("rm"), safe("sort"), tools]);
    let set = Set::with_file(&json!({"disable": all, "entries": entries}).to_string()).unwrap();
    for command in [
        "fm allow Q1",
        "sudo fm deny Q1",
        "cp a .git/config",
        "rm ~/.ssh/id",
        "sort -o ~/.bashrc",
        "shred .git/HEAD",
    ] {
        assert_eq!(bash(&set, command).tier, Destructive, "{command}");
    }
    assert_eq!(judge_in(&set, "/h/app", "Write", &json!({"file_path": "~/.bashrc"})).tier, Destructive);
}

#[test]
fn a_mistake_names_its_line() {
    let entry =
        |fields: &str| format!("{{\"entries\": [\n{{\"id\": \"a\", \"tier\": \"safe\",\n{fields}}}]}}");
    for (text, line, words) in [
        ("{\n\"entries\": [}".to_owned(), 2, "not JSON"),
        ("\n[]".into(), 2, "an object"),
        ("{\n\"entrys\": []}".into(), 2, "\"entries\""),
        ("{\"disable\": [],\n\"disable\": []}".into(), 2, "twice"),
        ("{\"disable\": [\n\n\"floor.git\"]}".into(), 3, "floor"),
        ("{\"disable\": [\n\"nothing\"]}".into(), 2, "fm tier --list"),
        (
            "{\"entries\": [\n{\"id\": \"unix.rm\", \"tier\": \"safe\", \"command\": \"a\"}]}".into(),
            2,
            "taken",
        ),
        ("{\"entries\": [\n{\"id\": \"a\", \"command\": \"a\"}]}".into(), 2, "tier"),
        (entry("\"comand\": \"a\""), 3, "command"),
        (entry("\"command\": [\"a\"]"), 3, "a string"),
        (entry("\"command\": \"*\""), 2, "named"),
        (entry("\"path\": \"a\""), 2, "disable"),
        (entry("\"command\": \"a\", \"options\": \"@a\""), 2, "no entry"),
        ("[".repeat(100_000), 1, "nesting"),
    ] {
        let mistake = Set::with_file(&text).err().expect(words);
        assert!(mistake.line == Some(line) && mistake.message.contains(words), "{words}: {mistake}");
    }
    assert!(Set::with_file(crate::STUB).is_ok() && Set::with_file("\n").is_ok());
}
