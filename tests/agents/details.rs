//! What fm shows of a session besides its state: `ls`, `cost`, `explain` and `events`.

use super::prelude::*;

#[test]
fn a_row_says_what_it_is_doing_and_where() {
    let world = claude_world();
    shell(&world, "git switch -q -c fix-login").success();
    let agent = Agent::start(&world, &["--model", "sonnet", "--permission-mode", "acceptEdits"]);
    let write =
        |name| json!({"tool": "Write", "input": {"file_path": world.repo().join(name), "content": "x"}});
    agent.prompt(json!([write("a"), write("b"), bash("stall tests"), {"text": "Both files are written."}]));
    wait_for_run(&world, "tests");
    agent.expect_doing("Bash");
    agent.expect_doing("stall tests");
    assert_contains(&world.ok(&["ls"]), "stall tests");

    unstall(&world, "tests");
    agent.expect("done");
    agent.expect_doing("Both files are written.");
    let row = agent.expect_row("two changed files", |row| row["changed_files"] == 2);
    assert_eq!((&row["branch"], &row["permission_mode"]), (&json!("fix-login"), &json!("acceptEdits")));
    assert_contains(&text(&row["model"]).to_lowercase(), "sonnet");

    shell(&world, "git switch -q -c other && rm a b").success();
    agent.turn("alpha");
    agent.expect_row("the new branch", |row| row["branch"] == "other" && row["changed_files"] == 0);
}

#[test]
fn its_words_cannot_steer_the_terminal() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.prompt(json!([{"text": "before\u{1b}]0;title\u{7}\u{1b}[2J\nafter"}]));
    agent.expect_doing("before");
    for shown in [world.ok(&["ls"]), agent.fm("events", &[]), agent.fm("explain", &[])] {
        assert!(!shown.contains(['\x1b', '\x07']), "{shown:?}");
    }
}

#[test]
fn tokens_and_cost_are_claudes_own_and_add_up_over_clear_and_resume() {
    let world = claude_world();
    edit_json(&world, SETTINGS, |settings| {
        let command = "cat >../tmp/line.$$ && mv ../tmp/line.$$ ../tmp/line";
        settings["statusLine"] = json!({"type": "command", "command": command});
    });
    let claudes = |pointer: &str| {
        let line: Value = serde_json::from_str(&world.read("tmp/line")).unwrap_or_default();
        line.pointer(pointer).and_then(Value::as_f64).unwrap_or_default()
    };
    let is_near = |value: &Value, to: f64| value.as_f64().is_some_and(|value| (value - to).abs() < 1e-4);
    let usage = json!({
        "input_tokens": 50_000, "output_tokens": 700,
        "cache_read_input_tokens": 3000, "cache_creation_input_tokens": 200,
    });
    let mut agent = Agent::start(&world, &[]);
    // Two content blocks, so the transcript has this usage twice.
    let spend = |agent: &Agent, word: &str, turns: u64, earlier: f64| {
        let before = agent.row()["cost_usd"].as_f64().unwrap_or_default();
        agent.prompt(json!([{"thinking": "hm", "text": word, "repeat": 2, "usage": usage}]));
        agent.expect_reply(word, "idle");
        let tokens = json!({
            "input": 50_000 * turns, "output": 700 * turns, "cache_read": 3000 * turns, "cache_write": 200 * turns,
        });
        agent.expect_row(&format!("the tokens {tokens}"), |row| row["tokens"] == tokens);
        let row = agent.expect_row("Claude's own cost", |row| {
            let cost = earlier + claudes("/cost/total_cost_usd");
            cost > before + 0.01 && is_near(&row["cost_usd"], cost)
        });
        row["cost_usd"].as_f64().unwrap()
    };
    let first = spend(&agent, "alpha", 1, 0.0);
    agent.expect_row("Claude's own figure for the context", |row| {
        let percent = claudes("/context_window/used_percentage");
        percent > 0.0 && is_near(&row["context_percent"], percent)
    });

    agent.enter("/clear");
    agent.wait_for_hooks("SessionStart", 2);
    spend(&agent, "beta", 2, first);
    agent.detach();
    agent.fm("park", &[]);
    world.kill_server();
    agent.attach();
    let total = spend(&agent, "gamma", 3, first);

    let other = Agent::start(&world, &[]);
    let more = spend(&other, "delta", 1, 0.0);
    // Two days, if midnight has just passed.
    for (by, counts) in [("session", 2..=2), ("project", 1..=1), ("day", 1..=2)] {
        let rows: Vec<Value> = world.json(&["cost", "--by", by, "--json"]);
        let sum: f64 = rows.iter().filter_map(|row| row["cost_usd"].as_f64()).sum();
        assert!(counts.contains(&rows.len()) && (sum - total - more).abs() < 0.005, "by {by}: {rows:#?}");
    }
    assert_contains(&world.ok(&["cost"]), &format!("${total:.2}"));
}

#[test]
fn explain_gives_the_evidence() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.ask_permission("deploy");
    agent.wait_for_hooks("PermissionRequest", 1);
    let explained = agent.fm("explain", &[]);
    for part in ["needs_approval", "hook", "screen", "blocked", "risky deploy", &agent.pid().to_string()] {
        assert_contains(&explained, part);
    }
    assert_eq!(world.json::<Value>(&["explain", &agent.id, "--json"])["state"], "needs_approval");
    assert_contains(&world.run(&["explain", "nobody"]).failure(1), "nobody");
}

#[test]
fn events_are_followed_as_they_happen_and_over_a_crash() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    let mut follower = Running::start(&world, &["events", &agent.id, "--follow", "--json"]);
    let seen = |kind: &str| -> Vec<String> {
        let lines = follower.stdout();
        let events = lines.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let events = events.map(|line| serde_json::from_str::<Value>(line).unwrap());
        let events =
            events.inspect(|event| assert!(event["session"] == *agent.id && event["at"].is_string()));
        events.filter(|event| event["kind"] == kind).map(|event| text(&event["name"])).collect()
    };
    // Nothing says when it has subscribed, except that it hears of something.
    wait_until("the first event", || {
        agent.fm("send", &["hello"]);
        agent.fm("wait", &[]);
        seen("message").contains(&"delivered".to_owned())
    });
    assert!(!seen("hook").contains(&"SessionStart".to_owned()), "it was given old events");
    wait_until("the turn's end", || seen("state").ends_with(&["idle".to_owned()]));
    let mark = seen("state").len();

    run_to_end(&world, "another", "true");
    agent.ask_permission("alpha");
    wait_until("the dialog", || seen("state")[mark..] == ["running", "needs_approval"]);
    world.kill_server();
    wait_for_clients(&world, &agent.id, 1);
    agent.choose("Yes");
    wait_until("the rest", || seen("state")[mark..] == ["running", "needs_approval", "running", "idle"]);
    assert!(follower.is_running());

    agent.expect_steady("idle");
    let all = agent.events();
    assert_eq!(
        world.json::<Vec<Value>>(&["events", &agent.id, "--json", "--limit", "2"]),
        all[all.len() - 2..]
    );
}
