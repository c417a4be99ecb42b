//! What each role is given, and what it may do unasked.

use testkit::model::Kind;

use super::super::inbox::{audit, expect_empty, inbox, outcome, request};
use super::super::prelude::*;
use super::tasks::{open_order, spawn, task_in, tool};

fn order_with(project: &[(&str, &str)]) -> World {
    let world = open_order();
    for (key, value) in project {
        world.ok(&["config", "set", "--project", key, value]);
    }
    world
}

/// The latest request of the agent whose system prompt has these words, and that prompt.
fn heard(world: &World, words: &str) -> (Value, String) {
    wait_for(&format!("a prompt with {words:?}"), || {
        let turns = world.model().requests().into_iter().rev().filter(|it| it.kind == Kind::Turn);
        let system =
            |body: &Value| body["system"].as_array().unwrap().iter().map(|it| text(&it["text"])).collect();
        turns.map(|it| (it.body.clone(), system(&it.body))).find(|it: &(_, String)| it.1.contains(words))
    })
}

#[test]
fn each_role_reaches_the_model_with_its_own_tools_and_prompt() {
    let mut world = order_with(&[("check", "./verify.sh"), ("agents.deny", "WebSearch")]);
    world.set_env("ENABLE_TOOL_SEARCH", "false");
    world.write("home/.claude/CLAUDE.md", "Say aardvark.");
    world.write("fm/roles/lead.md", "\u{feff}Lead gently.\r\n");
    edit_json(&world, SETTINGS, |it| {
        (it["disableAllHooks"], it["env"]) =
            (true.into(), json!({"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "0"}))
    });
    world.ok(&["lead", "--detach", &scripted("Hello", json!([say("alpha")]))]);
    spawn(&world, "Write", json!([]), json!({"profile": "quick"}));
    spawn(&world, "Read", json!([]), json!({"kind": "read"}));
    spawn(&world, "Review", json!([]), json!({"kind": "review", "pr": "T1", "dependsOn": ["T1"]}));
    task_in(&world, "T3", "done");

    for (session, words, own) in [
        ("lead", "this project's lead", ""),
        ("T1", "You are a writer", "Edit NotebookEdit WebFetch Write"),
        ("T2", "You are a reader", "WebFetch"),
        ("T3", "You are a reviewer", "WebFetch"),
    ] {
        let (body, system) = heard(&world, words);
        let look = || Some(world.json::<Value>(&["explain", session, "--json"])["told"].take());
        let told = wait_for("its transcript", || look().filter(|it| !it["first_message"].is_null()));
        let names = body["tools"].as_array().unwrap().iter().map(|it| text(&it["name"]));
        let (mut ours, mut built_in): (Vec<_>, Vec<_>) = names.partition(|it| it.starts_with("mcp__fm__"));
        let mut listed: Vec<_> =
            told["fm_tools"].as_array().unwrap().iter().map(|it| format!("mcp__fm__{}", text(it))).collect();
        assert!(
            built_in.iter().all(|it| told["tools"].as_array().unwrap().contains(&json!(it))),
            "{built_in:?}"
        );
        built_in.retain(|it| !["Bash", "Glob", "Grep", "Read", "Skill"].contains(&it.as_str()));
        [&mut ours, &mut listed, &mut built_in].into_iter().for_each(|it| it.sort());
        assert_eq!((ours, built_in.join(" ")), (listed, own.to_owned()));
        assert_contains(&system, text(&told["system_prompt"]).trim_end());
        assert_contains(&body["messages"].to_string(), told["first_message"].to_string().trim_matches('"'));
        assert_contains(&body["messages"].to_string(), "Say aardvark.");
        assert!(!body["tools"].to_string().contains("\"run_in_background\""));
        assert_eq!(text(&body["model"]).contains("haiku"), session == "T1");
    }
    assert_contains(&heard(&world, "You are a writer").1, "./verify.sh");
    assert_contains(&heard(&world, "Lead gently.").1, "`deep`: opus, high effort");
    let explained = world.ok(&["explain", "T2"]);
    assert!(
        explained.contains("WebSearch Edit Write") && explained.contains("│ # You are a reader"),
        "{explained}"
    );

    // An outfit that cannot be made stops the start, and a changed one holds from the next.
    world.ok(&["wait", "T2", "--state", "parked"]);
    world.write("fm/roles/reader.md", b"caf\xe9");
    assert_contains(&world.run(&["resume", "T2"]).failure(1), "reader.md: line 1: this is not UTF-8");
    world.set_env("EDITOR", world.script("edit", "echo Read twice. > \"$1\""));
    world.ok(&["role", "--edit", "reader"]);
    assert_eq!(world.ok(&["role", "reader"]).trim(), "Read twice.");
    tool(&world, "message_agent", json!({"taskId": "T2", "message": "Again"}));
    heard(&world, "Read twice.");
}

#[test]
fn an_ordinary_feature_asks_nothing() {
    let world = order_with(&[("check", "risky check")]);
    world.script("npm", "true");
    let own = world.fm_home().join("worktrees/repo/t1-limit");
    let write =
        |file: &str| json!({"tool": "Write", "input": {"file_path": own.join(file), "content": "{}\n"}});
    let commit = "git add -A && git commit -m \"$(cat <<'EOF'\nDon't (ever) flood\n\nIt hurts.\nEOF\n)\"";
    let steps = json!([
        bash("mkdir -p src && cat > src/old.js <<'EOF'\nlet a = `$b`;\nEOF"),
        write("package.json"),
        bash("cp src/old.js src/new.js && rm src/old.js"),
        bash("npm test 2>&1 | tail -5"),
        bash("risky check"),
        bash(commit),
        bash("claude -p hello"),
    ]);
    spawn(&world, "Limit", steps, json!({}));
    task_in(&world, "T1", "done");
    assert_contains(&world.model().results("Bash", "hello")[0], "denied");

    let look = json!([
        {"tool": "Read", "input": {"file_path": own.join("src/new.js")}},
        bash(&format!("cd {} && git log -1", own.display())),
        say("alpha"),
    ]);
    world.ok(&["lead", "--detach", &scripted("Look", look)]);
    let log = wait_for("the lead to read the log", || world.model().results("Bash", "git log").pop());
    assert_contains(&log, "Don't (ever) flood");
    assert_contains(&world.model().results("Read", "new.js")[0], "let a = `$b`;");
    let reasons: Vec<_> =
        audit(&world).iter().filter(|row| row["kind"] != "landing").map(|row| text(&row["by"])).collect();
    assert_eq!(reasons.join(" "), "worktree worktree worktree safe project worktree safe safe");
    assert!(inbox(&world).iter().all(|it| it["kind"] == "landing"));
}

#[test]
fn one_answer_covers_a_command_until_its_order_is_closed() {
    let world = open_order();
    spawn(&world, "One", json!([bash("risky all"), bash("risky all")]), json!({}));
    spawn(&world, "Two", json!([bash("risky all")]), json!({"kind": "read"}));
    wait_until("both to ask", || inbox(&world).len() == 2);
    world.ok(&["allow", "--order", "Q1"]);
    task_in(&world, "T1", "done");
    task_in(&world, "T2", "done");
    assert_eq!(outcome(&world, "Q2"), "allow order hook");

    world.kill_server();
    spawn(&world, "Three", json!([bash("risky all"), bash("risky more")]), json!({}));
    request(&world, "risky more");
    let rules = || world.json::<Vec<Value>>(&["rules", "--json"]);
    assert_eq!([&rules()[0]["order"], &rules()[0]["rule"]], ["W1", "Bash(risky all)"]);
    tool(&world, "close", json!({"workstreamId": "W1", "why": "Done"}));
    expect_empty(&world);
    assert!(rules().is_empty() && !has_run(&world, "more"));
}

#[test]
fn what_must_ask_does_so_over_any_rule_and_with_no_deckd() {
    let project =
        [("agents.mode", "acceptEdits"), ("agents.allow", "Bash"), ("agents.ask", "Bash(git commit *)")];
    let world = order_with(&project);
    let kept = world.write("repo/kept/file", "");
    let remove = format!("rm -r {}", world.path("repo/kept").display());
    spawn(&world, "Look", json!([bash("touch made")]), json!({"kind": "read"}));
    request(&world, "touch made");

    let mut held = bash(&remove);
    held["hold"] = "down".into();
    spawn(
        &world,
        "Write",
        json!([bash("risky alpha"), bash("git commit --allow-empty -m One"), held]),
        json!({}),
    );
    world.ok(&["allow", &request(&world, "git commit").0]);
    world.model().wait_for_hold("down");
    let server = world.status().server_pid;
    world.signal(server, Signal::STOP);
    world.model().release("down");
    let has_asked = |file: std::fs::DirEntry| {
        std::fs::read_to_string(file.path())
            .is_ok_and(|it| it.contains("PermissionRequest") && it.contains("rm -r"))
    };
    wait_until("the dialog", || world.fm_home().join("spool").read_dir().unwrap().flatten().any(has_asked));
    world.signal(server, Signal::CONT);
    let id = request(&world, "rm -r").0;
    assert_contains(&world.run(&["allow", "--order", "--confirm", &id]).failure(1), "allowed only once");
    assert!(has_run(&world, "alpha") && kept.exists());
}
