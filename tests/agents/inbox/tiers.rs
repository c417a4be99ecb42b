//! What each tier lets the person do, and what is written down.

use testkit::{Desktop, require};

use super::*;

const TIERS: &str = "fm/tiers.json";

/// Claude Code asks about `cargo test`, which is Safe, and so leaves a mark for `has_run(world, "test")`.
pub fn cargo_world() -> World {
    let world = claude_world();
    world.script("cargo", "risky $1");
    world
}

#[test]
fn batches_are_for_safe_and_destructive_needs_a_confirmation() {
    let world = cargo_world();
    let doomed = world.write("repo/dist/file", "");
    let agents = [(); 3].map(|()| Agent::start(&world, &[]));
    let commands = ["cargo test", "API_TOKEN=hunter2 risky alpha", "rm -rf -- dist --password hunter2"];
    let [safe, caution, destructive] =
        [0, 1, 2].map(|index| agents[index].ask_to_run(commands[index], "over"));
    assert_eq!(
        inbox(&world).iter().map(|row| text(&row["tier"])).collect::<Vec<_>>(),
        ["safe", "caution", "destructive"]
    );
    assert_contains(&world.ok(&["inbox", &destructive]), "destructive: rm deletes");

    assert_contains(&world.run(&["allow", &destructive]).failure(1), "--confirm");
    assert_contains(&world.run(&["allow", "--confirm", &caution, &destructive]).failure(1), "by itself");
    assert_contains(&world.run(&["allow", "--confirm", "--session", &destructive]).failure(1), "only once");
    assert_contains(&world.run(&["answer", &destructive, "Yes"]).failure(1), "--confirm");
    assert_eq!(outcome(&world, &destructive), "refused person");
    assert_contains(&world.ok(&["allow", "--safe"]), &format!("allowed {safe}: "));
    wait_for_run(&world, "test");
    assert!(inbox(&world).len() == 2 && doomed.exists() && !has_run(&world, "alpha"));

    answer(&world, "allow", &caution, &[], "keys");
    answer(&world, "allow", &destructive, &["--confirm"], "keys");
    wait_until("dist to go", || !doomed.exists());
    let shown = world.ok(&["audit", "--repo", "repo", "--since", "1h"]);
    assert!(
        shown.contains("API_TOKEN=*** risky alpha") && !world.ok(&["audit", "--json"]).contains("hunter2"),
        "{shown}"
    );
    for filter in [["--repo", "other"], ["--since", "2999-01-01"]] {
        assert_eq!(world.ok(&[&["audit", "--json"][..], &filter].concat()), "[]");
    }
    assert_eq!(world.json::<Vec<Value>>(&["inbox", "--all", "--json"]).len(), 3);
}

#[test]
fn a_tier_is_computed_again_before_an_answer() {
    let world = cargo_world();
    let agent = Agent::start(&world, &[]);
    agent.play(json!([{"tool": "Write", "input": {"file_path": world.path("repo/docs/settings.json"), "content": "{}"}}]));
    let (id, row) = request(&world, "settings.json");
    assert_eq!(row["tier"], "safe");
    std::os::unix::fs::symlink(world.path("home/.claude"), world.path("repo/docs")).unwrap();
    assert_contains(&world.run(&["allow", &id]).failure(1), "has become destructive");
    answer(&world, "deny", &id, &[], "keys");
}

#[test]
fn the_persons_tiers_are_watched_and_a_mistake_keeps_the_last_good_ones() {
    let world = cargo_world();
    let agent = Agent::start(&world, &[]);
    let id = agent.ask_to_run("cargo test", "over");
    let entry =
        json!({"id": "slow", "command": "cargo test", "tier": "destructive", "why": "it takes all day"});
    world.write(TIERS, json!({"entries": [entry]}).to_string());
    wait_until("the tier to rise", || inbox(&world)[0]["tier"] == "destructive");

    world.write(TIERS, "{\n\"entries\": [\n oops");
    let status = world.wait_for_status("the mistake", |status| !status.problems.is_empty());
    assert_contains(&status.problems[0], "line 3");
    let actions: Vec<String> = audit(&world).iter().map(|row| text(&row["action"])).collect();
    assert_eq!(actions[..2], ["tiers_loaded", "tiers_rejected"]);
    world.kill_server();
    assert_contains(&world.run(&["allow", &id]).failure(1), "it takes all day");
}

#[test]
fn what_was_agreed_beforehand_is_allowed_without_asking() {
    let world = cargo_world();
    world.ok(&["config", "set", "--project", "allow_safe", "true"]);
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    agent.play(json!([bash("cargo test"), subagent(json!([bash("cargo build")])), say("over")]));
    wait_for_run(&world, "build");
    agent.finish("over");
    assert_eq!([outcome(&world, "Q1"), outcome(&world, "Q2")], ["allow setting hook"; 2]);
    assert!(!agent.states()[mark..].contains(&"needs_approval".to_owned()));

    agent.play(json!([bash("risky alpha"), bash("risky alpha"), bash("risky alpha beta"), say("alpha")]));
    answer(&world, "allow", &request(&world, "risky alpha").0, &["--session"], "keys");
    answer(&world, "deny", &request(&world, "risky alpha beta").0, &[], "keys");
    assert_eq!(outcome(&world, "Q4"), "allow grant hook");
    assert_contains(&world.ok(&["rules"]), &format!("for {}  Bash(risky alpha)", agent.id));
    world.ok(&["rules", "revoke", "risky alpha"]);
    agent.come_to_rest();
    answer(&world, "deny", &agent.ask_to_run("risky alpha", "beta"), &[], "keys");
}

#[test]
fn the_guard_makes_a_destructive_command_ask_over_an_allow_rule() {
    let world = claude_world();
    let (first, second) = (world.write("repo/first/file", ""), world.write("repo/second/file", ""));
    let agent = Agent::start(&world, &["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]);
    agent.play(json!([bash("rm -r first"), say("alpha")]));
    agent.finish("alpha");
    set(&world, "guard", "true");
    agent.play(json!([bash("risky beta"), bash("rm -r second"), say("beta")]));
    answer(&world, "deny", &request(&world, "rm -r second").0, &[], "keys");
    assert!(!first.exists() && has_run(&world, "beta") && second.exists());
}

#[test]
fn only_a_safe_request_has_a_button_in_its_popup() {
    if !require("dbus-daemon") {
        return;
    }
    let mut world = cargo_world();
    set(&world, "notify.grace_seconds", "0.2");
    let desktop = Desktop::start(&mut world);
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    agent.play(json!(["cargo test", "risky alpha", "cargo build"].map(bash)));
    let popup =
        |words: &str| wait_for("a popup", || desktop.popups().pop().filter(|it| it.body.contains(words)));

    assert_eq!(popup("Bash: cargo test").actions[1], "Allow once");
    // deckd listens only once it knows the popup's number.
    wait_until("the press to count", || {
        has_run(&world, "test") || {
            desktop.popups().pop().is_some_and(|it| it.body.contains("cargo test")).then(|| desktop.press());
            false
        }
    });
    assert!(popup("risky alpha").actions.is_empty());
    assert_eq!(outcome(&world, "Q1"), "allow popup keys");
    world.ok(&["allow", "Q2"]);
    popup("cargo build");
    world.ok(&["deny", "Q3"]);
    wait_until("the popup to be taken down", || popup("cargo build").is_closed);
}
