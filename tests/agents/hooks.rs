//! Our hooks beside the person's own, and what they pass on.

use std::time::{Duration, Instant};

use super::observed::hooked_world;
use super::prelude::*;

fn status_line(command: &str) -> Value {
    json!({"type": "command", "command": command})
}

#[test]
fn the_persons_hooks_and_status_line_keep_working() {
    let world = claude_world();
    edit_json(&world, SETTINGS, |settings| {
        settings["hooks"] = json!({"Stop": hook("echo stop >>../tmp/stops")});
        settings["statusLine"] = status_line("grep -q total_cost_usd && echo my own line");
    });
    let before = world.read(SETTINGS);
    let agent = Agent::start(&world, &[]);
    agent.turn("alpha");
    agent.terminal.wait_for_text("my own line");
    wait_until("the person's hook", || world.read("tmp/stops") == "stop\n");
    agent.expect_row("a cost", |row| row["cost_usd"].as_f64() > Some(0.0));
    assert_eq!(world.read(SETTINGS), before);
}

#[test]
fn the_persons_settings_option_is_kept_as_a_file_or_as_json() {
    let world = claude_world();
    let settings = |name: &str| {
        let settings = json!({
            "hooks": {"Stop": hook(&format!("risky {name}-hook"))},
            "statusLine": status_line(&format!("echo the line of {name}")),
            "permissions": {"allow": [format!("Bash(risky {name})")]},
        });
        settings.to_string()
    };
    world.write("my settings.json", settings("file"));
    let (json, joined) = (settings("json"), format!("--settings={}", settings("joined")));
    for (name, args) in [
        ("file", &["--settings", "../my settings.json"][..]),
        ("json", &["--settings", &json]),
        ("joined", &[&joined]),
    ] {
        let agent = Agent::start(&world, args);
        agent.complete(&[bash(&format!("risky {name}"))], "alpha", "idle");
        agent.wait_for_hooks("Stop", 1);
        wait_for_run(&world, &format!("{name}-hook"));
        agent.terminal.wait_for_text(&format!("the line of {name}"));
        agent.fm("kill", &[]);
    }
}

#[test]
fn the_hook_is_silent_and_quick_whatever_it_is_given_and_wherever_deckd_is() {
    let world = world();
    let event = json!({"hook_event_name": "Stop", "session_id": "x", "cwd": world.repo()});
    let large =
        json!({"hook_event_name": "PostToolUse", "session_id": "x", "tool_response": "x".repeat(1 << 22)});
    let inputs = [event.to_string(), large.to_string(), String::new(), "[1".into(), "\u{0}\u{fffd}".into()];
    let check = |command: &str| {
        for input in &inputs {
            world.write("repo/input", input);
            let runs = [(); 3].map(|()| {
                let start = Instant::now();
                let output = shell(&world, &format!("{command} <input"));
                assert_eq!((output.code, &*output.stdout, &*output.stderr), (0, "", ""), "{command}");
                start.elapsed()
            });
            assert!(runs.iter().any(|time| *time < Duration::from_secs(1)), "{command} took {runs:?}");
        }
    };
    check("fm hook");
    assert_eq!(world.run(&["status"]).code, 2, "the hook started deckd");
    check("FM_HOME=input/cannot-be-made fm hook");
    check("fm hook --an-option-of-a-newer-fm");

    world.ok(&["daemon", "start"]);
    let deckd = world.status();
    let both = [deckd.server_pid, deckd.keeper_pid.unwrap()];
    both.iter().for_each(|&pid| world.signal(pid, Signal::STOP));
    check("fm hook");
    both.iter().for_each(|&pid| world.signal(pid, Signal::CONT));
    world.sessions();
    assert_eq!(world.status().server_pid, deckd.server_pid);
}

#[test]
fn claude_works_on_while_deckd_is_stopped_and_the_events_arrive_later() {
    let world = hooked_world();
    let agent = Agent::launch(&world, world.command("claude"));
    agent.expect_turn_over("idle");
    let server = world.status().server_pid;
    world.signal(server, Signal::STOP);
    claude_code::complete_turn(&agent.terminal, "alpha");
    agent.prompt(json!([bash("risky a")]));
    agent.key_for("Yes");
    assert!(!agent.terminal.screen(|screen| screen.contains("hook")));

    world.signal(server, Signal::CONT);
    agent.expect_steady("needs_approval");
    let hooks = agent.events().into_iter().filter(|event| event["kind"] == "hook");
    let names: Vec<_> = hooks.map(|event| text(&event["name"])).take(6).collect();
    let turns = ["UserPromptSubmit", "Stop", "UserPromptSubmit", "PreToolUse", "PermissionRequest"];
    assert_eq!(names[1..], turns);
}

#[test]
fn events_hold_no_file_contents() {
    let world = claude_world();
    let (old, new) = (world.write("repo/old.txt", "SECRET-read\n"), world.path("repo/new.txt"));
    world.script("stall", "echo SECRET-printed");
    let agent = Agent::start(&world, &["--permission-mode", "acceptEdits"]);
    // Not in the prompt, which is the person's own words.
    let steps = json!([
        {"tool": "Read", "input": {"file_path": old}},
        {"tool": "Write", "input": {"file_path": new, "content": "SECRET-written\n"}},
        {"tool": "Edit", "input": {"file_path": old, "old_string": "SECRET-read", "new_string": "SECRET-edited"}},
        bash("stall now"),
        say("alpha"),
    ]);
    agent.enter(&scripted("go", steps).replace("SECRET", r"\u0053ECRET"));
    agent.expect_reply("alpha", "done");
    assert_eq!((&*world.read(old), &*world.read(new)), ("SECRET-edited\n", "SECRET-written\n"));
    assert_eq!(agent.count_hooks("PreToolUse"), 4);
    assert_contains(&agent.fm("events", &[]), "new.txt");
    for shown in
        [json!(agent.events()).to_string(), agent.fm("events", &[]), agent.fm("explain", &["--json"])]
    {
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_claude_that_claude_starts_is_not_taken_for_its_parent() {
    let world = hooked_world();
    // The second is given the very hooks of its parent.
    world.script(
        "nested",
        r#"claude -p hello </dev/null &&
        claude -p hello --settings "$(tr '\0' '\n' </proc/$(cat ../tmp/parent)/cmdline | sed -n '/^--settings$/{n;p}')" </dev/null &&
        stall parent"#,
    );
    let agent = Agent::start(&world, &["--allowedTools", "Bash(nested)"]);
    world.write("tmp/parent", agent.pid().to_string());
    let (before, mark) = (agent.row(), agent.states().len());
    agent.prompt(json!([bash("nested"), say("alpha")]));
    wait_for_run(&world, "parent");
    agent.expect_steady("running");
    agent.expect_doing("nested");
    unstall(&world, "parent");
    agent.expect_reply("alpha", "idle");
    agent.expect_path(mark, &["running", "idle"]);
    let after = agent.row();
    assert_eq!((&after["conversation"], &after["pid"]), (&before["conversation"], &before["pid"]));
    assert_eq!(world.json::<Vec<Value>>(&["ls", "--json"]).len(), 1);
}

#[test]
fn events_reach_deckd_when_the_spool_cannot_take_them() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    // Nor can a full disk.
    std::fs::rename(world.fm_home().join("spool"), world.path("tmp/spool")).unwrap();
    world.write(world.fm_home().join("spool"), "");
    agent.fm("send", &["hello"]);
    agent.wait_for_hooks("Stop", 1);
}

#[test]
fn a_session_stays_parked_rather_than_resume_without_its_hooks() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.fm("send", &["hello"]);
    agent.wait_for_hooks("Stop", 1);
    agent.fm("wait", &[]);
    agent.fm("park", &["--force"]);
    let folder = world.fm_home().join("launch");
    std::fs::remove_dir_all(&folder).unwrap();
    world.write(&folder, "");
    assert_contains(&world.run(&["resume", "repo"]).failure(1), "its hooks cannot be written");
    std::fs::remove_file(&folder).unwrap();
    agent.fm("send", &["again"]);
    agent.wait_for_hooks("Stop", 2);
}
