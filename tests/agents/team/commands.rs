//! `fm lead`, `fm orders`, `fm tasks`, `fm task` and `fm order`.

use super::super::inbox::request;
use super::super::prelude::*;

pub fn team_world() -> World {
    let world = claude_world();
    set(&world, "max_agents", "8");
    set(&world, "agents.disk_gb", "0");
    world.ok(&["config", "set", "--project", "review", "none"]);
    world
}

pub fn brief(plan: &str) -> Value {
    let brief = json!({"goal": "A shed", "why": "It rains", "pointers": [], "constraints": [], "doneWhen": ["It is dry"]});
    json!({"brief": brief, "plan": plan})
}

#[track_caller]
pub fn wait_for_task(world: &World, id: &str, state: &str) -> Value {
    let look = || Some(world.json::<Value>(&["tasks", "--json", id])[0].take());
    wait_for(&format!("{id} to be {state}"), || look().filter(|it| it["state"] == state))
}

#[test]
fn a_lead_needs_a_repository_and_claude_code() {
    let world = world();
    let home = world.path("home");
    assert_contains(
        &world.run(&["lead", "--repo", home.to_str().unwrap()]).failure(1),
        "not in a git repository",
    );
    assert_contains(&world.run(&["lead", "--repo", "nowhere"]).failure(1), "cannot start in nowhere");
    set(&world, "claude.command", "no-such-claude");
    assert_contains(&world.run(&["lead", "go"]).failure(1), "cannot find Claude Code");
    assert_contains(&world.run(&["tasks", "Q1"]).failure(2), "such as T7");
}

#[test]
fn an_order_and_its_tasks_are_listed_shown_and_steered() {
    let world = team_world();
    world.ok(&["daemon", "start"]);
    assert_eq!(world.ok(&["lead", "--find"]), "");
    let steps = json!([{"tool": "mcp__fm__brief", "input": brief("Saw it")}, say("omega")]);
    world.write("order.txt", scripted("Build a shed", steps));
    let lead = shell(&world, "fm lead - <../order.txt").success();
    assert_eq!((world.ok(&["lead"]), world.ok(&["lead", "--find"])), (lead.clone(), lead));
    let (plan, _) = request(&world, "W1");
    let order = world.json::<Value>(&["orders", "--json"])[0].take();
    assert_eq!([&order["id"], &order["title"], &order["state"]], ["W1", "A shed", "planning"]);

    let work = json!([bash("echo oak > walls && git add -A && git commit -m Walls"), say("alpha")]);
    let added = world.run(&["task", "add", "w1", &format!("Walls\n{}", scripted("go", work))]);
    assert_contains(&added.stderr, "T1 waits for the plan's approval");
    assert_eq!(added.success(), "T1");
    let roof = scripted("go", json!([{"hold": "roof"}]));
    world.ok(&["task", "add", "--title", "Roof", "--kind", "Read", "--after", "T1", "W1", &roof]);
    assert_contains(&world.ok(&["tasks"]), "waits for T1");
    assert_contains(&world.run(&["task", "retry", "T2"]).failure(1), "T2 is still queued");
    world.ok(&["allow", &plan]);
    let done = wait_for_task(&world, "T1", "done");
    assert_eq!(
        [&done["title"], &done["order"], &done["kind"], &done["result"]],
        ["Walls", "W1", "write", "alphaalpha"]
    );
    assert_eq!(done["session"], world.session(done["session"].as_str().unwrap()).id);
    assert!(std::path::Path::new(done["worktree"].as_str().unwrap()).join("walls").exists());
    let shown = world.ok(&["tasks", "T1"]);
    for words in [
        "Result     alphaalpha",
        "Changed    walls",
        "queued, by person",
        "done, by task",
        done["branch"].as_str().unwrap(),
    ] {
        assert_contains(&shown, words);
    }
    let shown = world.ok(&["orders", "W1"]);
    for words in ["open, 1/2 done", "- It is dry", "Saw it", order["branch"].as_str().unwrap(), "Roof"] {
        assert_contains(&shown, words);
    }

    world.model().wait_for_hold("roof");
    world.ok(&["task", "stop", "--reason", "Too windy", "T2"]);
    assert_eq!(wait_for_task(&world, "T2", "cancelled")["result"], "stopped: Too windy");
    world.ok(&["order", "close", "W1"]);
    assert_eq!([world.ok(&["orders", "--json"]), world.ok(&["tasks", "--json"])], ["[]"; 2]);
    assert_eq!(world.json::<Vec<Value>>(&["tasks", "--all", "--json"]).len(), 2);
    assert_contains(&world.run(&["task", "send", "T2", "hello"]).failure(1), "fm order reopen W1");
    world.ok(&["order", "reopen", "W1"]);
    assert_contains(&world.run(&["order", "reopen", "W1"]).failure(1), "open already");
    world.ok(&["task", "send", "T2", &scripted("on", json!([say("beta")]))]);
    assert_eq!(wait_for_task(&world, "T2", "done")["result"], "betabeta");
    assert_contains(&world.run(&["tasks", "T9"]).failure(1), "no task T9");
    assert_contains(&world.run(&["orders", "W9"]).failure(1), "no order W9");
}
