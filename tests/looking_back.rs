//! `fm transcript` and `fm search`: on what the real Claude Code writes, and on files made to be awkward.

use testkit::claude_code::{complete_turn, submit, wait_until_idle};
use testkit::{Value, World, json, scripted, wait_until};

use crate::support::*;

const ID: &str = "0badcafe-0000-4000-8000-000000000000";

fn prompt(second: usize, text: &str) -> String {
    let at = format!("2020-01-01T00:{:02}:{:02}Z", second / 60, second % 60);
    format!("{}\n", json!({"type": "user", "timestamp": at, "cwd": "/src", "message": {"content": text}}))
}

fn search(world: &World, args: &[&str]) -> Vec<Value> {
    world.json(&[&["search", "--json"], args].concat())
}

fn column<'a>(rows: &'a [Value], key: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[key].as_str().unwrap_or("null")).collect()
}

#[test]
fn a_real_conversation_is_printed_and_searched() {
    let world = world().with_claude();
    let mut terminal = world.terminal(&["claude", "--allowedTools", "Bash"], LARGE);
    wait_until_idle(&terminal);
    assert_eq!(world.ok(&["transcript", "repo-1", "--json"]).trim(), "[]");

    let errand = scripted("errand", json!([{"text": "sub", "repeat": 2}]));
    let steps = json!([
        {"thinking": "hmm", "text": "Looking.", "tool": "Bash", "input": {"command": "expr 6000 + 543"}},
        {"tool": "Agent", "input": {"description": "Help out", "prompt": errand}},
        {"text": "all", "repeat": 2},
    ]);
    submit(&terminal, &scripted(r#"say "Grüße" to C:\new"#, steps));
    wait_until("the subagent's report", || world.ok(&["transcript", "repo-1"]).contains("notice"));
    let rows: Vec<Value> = world.json(&["transcript", "repo-1", "--json"]);
    assert_eq!(column(&rows[..4], "who"), ["user", "claude", "tool", "tool"]);
    assert_eq!(column(&rows[1..4], "text"), ["Looking.", "expr 6000 + 543", "Help out"]);
    let first = rows[0]["conversation"].as_str().unwrap();

    submit(&terminal, "/clear");
    wait_until("a new conversation", || !world.ok(&["transcript", "repo-1"]).contains("Looking."));
    complete_turn(&terminal, "later");
    submit(&terminal, "/exit");
    assert_eq!(terminal.wait_for_exit(), 0);

    let (current, all) = (world.ok(&["transcript", "repo-1"]), world.ok(&["transcript", "--all", "repo-1"]));
    assert!(current.contains("\n  laterlater") && !current.contains("Looking."), "{current}");
    assert_contains(&all, "  Looking.\n  → Bash expr 6000 + 543\n  → Agent Help out\n");
    assert!(all.ends_with(&current) && !all.contains("6543") && !all.contains("<command-name>"), "{all}");

    let said =
        |text| search(&world, &[text]).into_iter().filter(|hit| hit["who"] != "history").collect::<Vec<_>>();
    let hits = said(r#""grüße" to c:\new"#);
    assert_eq!((column(&hits, "who"), column(&hits, "name")), (vec!["user"], vec!["repo-1"]));
    assert_eq!((&hits[0]["conversation"], &hits[0]["cwd"]), (&json!(first), &json!(world.repo())));
    assert_eq!(column(&said("6543"), "who"), ["output"]);
    assert!(said("subsub").iter().any(|hit| hit["subagent"].is_string() && hit["who"] == "claude"));
    assert_eq!(said("parentUuid"), [] as [Value; 0]);

    world.ok(&["rm", "repo-1"]);
    assert_contains(&world.ok(&["transcript", &first[..8]]), "Looking.");
    assert_contains(&world.ok(&["search", "laterlater"]), "claude: laterlater");
}

#[test]
fn a_script_finds_the_reply_once_the_turn_is_over() {
    let world = world().with_claude();
    let terminal = world.terminal(&["claude"], LARGE);
    wait_until_idle(&terminal);
    world.ok(&["send", "repo-1", &scripted("say", json!([{"text": "it", "repeat": 2}]))]);
    world.ok(&["wait", "repo-1"]);
    assert_contains(&world.ok(&["transcript", "repo-1"]), "itit");
}

#[test]
fn a_damaged_transcript_gives_what_it_can_and_is_safe_to_print() {
    let mut world = world();
    world.set_env("CLAUDE_CONFIG_DIR", world.path("elsewhere"));
    let lines = [
        &prompt(0, "red\x1b[31m\u{202e}\nclaude"),
        "{\"type\":\"novel\",\"content\":\"red\"}\nred \0\n[]\n",
        &prompt(1, "red again"),
        &prompt(2, "red, half written")[..90],
    ];
    world.write(format!("elsewhere/projects/-src/{ID}.jsonl"), lines.concat());

    let text = world.ok(&["transcript", ID]);
    assert_contains(&text, "\n  red\\u{1b}[31m\\u{202e}\n  claude\n\nuser  20");
    assert!(text.ends_with("  red again"), "{text}");
    let hits = world.ok(&["search", "red"]);
    assert!(hits.starts_with("conversation 0badcafe  /src\n") && !hits.contains('\x1b'), "{hits}");
    assert_eq!(column(&search(&world, &["red"]), "snippet"), ["red\x1b[31m\u{202e}", "red again"]);
}

#[test]
fn what_has_no_transcript_is_refused() {
    let world = world();
    start_idle(&world, "job");
    for id in [ID, "0badf00d"] {
        world.write(format!("home/.claude/projects/-src/{id}.jsonl"), prompt(0, "hi"));
    }
    for (wanted, why) in
        [("job", "fm logs"), ("nothing", "no session"), ("0bad", "several"), ("abcd", "--list")]
    {
        assert_contains(&world.run(&["transcript", wanted]).failure(1), why);
    }
    assert_contains(&world.run(&["search", "--regex", "("]).failure(2), "unclosed group");
    assert_contains(&world.run(&["search", ""]).failure(2), "empty");
}

#[test]
fn the_newest_hits_are_kept_across_files_and_their_parts() {
    let world = world();
    let padding = format!("{}\n", json!({"type": "novel", "padding": "x".repeat(100_000)}));
    for file in 0..3 {
        let lines =
            (0..100).map(|n| 3 * n + file).map(|second| prompt(second, &format!("hit {second}")) + &padding);
        world.write(
            format!("home/.claude/projects/-p{file}/{file}{}.jsonl", &ID[1..]),
            lines.collect::<String>(),
        );
    }
    for (limit, count) in [("0", 300), ("1", 1), ("7", 7), ("200", 200)] {
        let expected: Vec<String> = (300 - count..300).map(|second| format!("hit {second}")).collect();
        assert_eq!(column(&search(&world, &["hit", "--limit", limit]), "snippet"), expected);
    }
    assert_contains(&world.run(&["search", "hit"]).stderr, "newest 100 hits");
    assert_eq!(world.run(&["search", "hit", "--limit", "300"]).stderr, "");
    assert_eq!(column(&search(&world, &["--regex", r"^hit \d7$"]), "snippet").len(), 9);
    assert_eq!(search(&world, &["Hit"]).len(), 0);
}

#[test]
fn history_is_searched_in_live_and_ended_sessions() {
    let world = world();
    run_to_end(&world, "old", r"seq 100000; printf 'a \033[1mneedle\033[m\n'; seq 100000");
    start(&world, "live", "echo; echo Needle too; exec sleep 3600");
    wait_for_screen(&world, "live", "too");
    world.write(format!("home/.claude/projects/-src/{ID}.jsonl"), prompt(0, "needle").repeat(9));

    let hits = search(&world, &["needle", "--limit", "4"]);
    assert_eq!(column(&hits, "name"), ["null", "null", "old", "live"]);
    assert_eq!((&hits[2]["line"], &hits[3]["line"]), (&json!(100_001), &json!(2)));
    assert_contains(&world.ok(&["search", "a needle"]), "\n  line 100001: a needle");
    assert_eq!(column(&search(&world, &["Needle"]), "name"), ["live"]);
    assert_contains(&world.run(&["search", "1", "--limit", "0"]).stderr, "fm logs");
}
