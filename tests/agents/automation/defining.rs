//! Adding, editing and ending automations.

use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, stub_world};
use super::{add, row, run_in, runs};

#[test]
fn a_schedule_is_shown_in_words_outlives_deckd_and_rests_while_paused() {
    let world = stub_world();
    let added = world.run(&[
        "auto",
        "add",
        "deps",
        "--prompt",
        "Update",
        "--cron",
        "0 9 * * 1-5",
        "--tz",
        "asia/kolkata",
    ]);
    assert_contains(&added.stderr, "At 09:00, on Monday, Tuesday");
    assert_eq!(added.success(), "A1");
    let before = row(&world, "deps");
    assert!(
        text(&before["next_run_at"]).ends_with("T03:30:00Z") && before["tz"] == "Asia/Kolkata",
        "{before}"
    );
    world.kill_deckd();
    assert_eq!(world.run(&["auto", "ls"]).code, 2);
    world.ok(&["auto", "pause", "DEPS"]);
    assert_eq!(
        [&row(&world, "deps")["state"], &row(&world, "deps")["next_run_at"]],
        [&json!("paused"), &Value::Null]
    );
    world.ok(&["auto", "resume", "a1"]);
    assert_eq!(row(&world, "deps")["state"], "active");

    for (args, why) in [
        (&["deps"][..], "has an automation deps already"),
        (&["b", "--cron", "61 * * * *"], "give minute, hour"),
        (&["b", "--tz", "Mars/Olympus"], "IANA"),
        (&["b", "--set", "profile=huge"], "huge"),
        (&["A7"], "taken for an id"),
    ] {
        assert_contains(&world.run(&[&["auto", "add", "--prompt", "x"], args].concat()).failure(1), why);
    }
    world.ok(&["auto", "rm", "deps"]);
    world.kill_server();
    assert_eq!(add(&world, "deps", "Again", &[]), "A2");
    assert!(runs(&world, "deps").is_empty());
}

#[test]
fn an_invalid_or_stale_definition_replaces_nothing_and_is_kept() {
    let mut world = stub_world();
    add(&world, "deps", "Update", &[]);
    let mut edit = |script: &str| {
        world.set_env("EDITOR", world.script("edit", script));
        world.run(&["auto", "edit", "deps"])
    };
    edit(r#"sed -i 's/"Update"/"Second"/; s/$/\r/; 1s/^/\xef\xbb\xbf/' "$1""#).success();
    let invalid = edit(r#"sed -i 's/^cron = ""/cron = "daily"/' "$1""#).failure(1);
    assert!(invalid.contains("line ") && invalid.contains("schedule.cron cannot be"), "{invalid}");
    let stale = edit(r#"sed -i 's/"Second"/"Mine"/' "$1"; fm auto set deps stop.runs 3"#).failure(1);
    assert_contains(&stale, "is at revision 3, and this would replace 2");
    let kept = stale.split("--file ").nth(1).unwrap().split('`').next().unwrap();
    assert_contains(&world.read(kept), "Mine");

    let shown = world.ok(&["auto", "show", "deps"]);
    assert!(
        shown.contains("revision 3") && shown.contains("Second") && shown.contains("after 3 runs"),
        "{shown}"
    );
    assert_contains(&world.ok(&["auto", "history", "deps"]), "stop.runs");
    assert_contains(&world.ok(&["auto", "show", "deps", "--revision", "1"]), "\"Update\"");
}

#[test]
fn killing_closes_its_order_for_good_and_an_agent_may_only_look() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    add(&world, "deps", "Update", &[]);
    for command in ["run deps", "rm deps", "set deps plan_gate false", "add b --prompt c"] {
        assert_contains(&lead.run(&format!("fm auto {command}"), "").failure(1), "only the person");
    }
    assert_contains(&lead.run("fm auto ls", "").success(), "deps");

    world.ok(&["auto", "run", "deps"]);
    run_in(&world, "deps", "R1", "running");
    world.ok(&["auto", "kill", "deps"]);
    run_in(&world, "deps", "R1", "stopped");
    assert_eq!([world.ok(&["orders", "--json"]), world.ok(&["auto", "ls", "--json"])], ["[]", "[]"]);
    for verb in [&["run"][..], &["resume"], &["hook", "add"]] {
        assert_contains(&world.run(&[&["auto"], verb, &["deps"]].concat()).failure(1), "was killed");
    }
    assert_contains(&world.run(&["auto", "add", "deps", "--prompt", "x"]).failure(1), "`fm auto rm A1`");
}

#[test]
fn a_run_that_cannot_begin_says_why_and_leaves_no_order() {
    let world = stub_world();
    add(&world, "deps", "Update", &[]);
    world.ok(&["config", "set", "--project", "base", "gone"]);
    world.ok(&["auto", "run", "deps"]);
    assert_contains(&text(&run_in(&world, "deps", "R1", "failed")["note"]), "gone");
    assert_eq!(world.ok(&["orders", "--json"]), "[]");

    shell(&world, "git clone --quiet . ../other && cd ../other && fm auto add lost --prompt x").success();
    std::fs::remove_dir_all(world.path("other")).unwrap();
    world.ok(&["auto", "run", "lost"]);
    assert_contains(&text(&run_in(&world, "lost", "R1", "failed")["note"]), "other has gone; put it back");
}

#[test]
fn a_run_says_what_is_wrong_with_claude_code_and_the_person_is_told_once() {
    let world = stub_world();
    set(&world, "notify.command", &format!("echo \"$FM_BODY\" >>{}", world.path("tmp/notices").display()));
    add(&world, "deps", "Update", &[]);
    std::fs::remove_file(world.path("bin/claude")).unwrap();
    for id in ["R1", "R2"] {
        world.ok(&["auto", "run", "deps"]);
        assert_contains(&text(&run_in(&world, "deps", id, "failed")["note"]), "is no longer at");
    }
    assert_eq!(world.ok(&["orders", "--json"]), "[]");
    wait_until("their branches to go", || shell(&world, "git branch --list 'fm/*'").success().is_empty());

    world.script("claude", "echo Unknown option; exit 3");
    world.ok(&["auto", "run", "deps"]);
    let note = text(&run_in(&world, "deps", "R3", "abandoned")["note"]);
    assert_contains(&note, "exited with 3");
    let advice: Vec<_> = note.split('`').nth(1).unwrap().split(' ').skip(1).collect();
    assert_contains(&world.ok(&advice), "Unknown option");
    wait_until("the last notice", || world.read("tmp/notices").contains("left open"));
    assert_eq!(world.read("tmp/notices").matches("is no longer at").count(), 1);

    // Whoever takes the wakes next hears not only that the order was opened.
    world.ok(&["auto", "kill", "deps"]);
    let wakes = Caller::person(&world, "repo").ok("wait_for_agents", json!({}))["wakes"].to_string();
    assert!(wakes.contains("has opened W3") && wakes.contains("closed W3"), "{wakes}");
}

#[test]
fn a_run_with_no_writer_leaves_its_branch_only_if_that_has_a_commit() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    for name in ["kept", "empty"] {
        add(&world, name, "Update", &[]);
        world.ok(&["auto", "run", name]);
        run_in(&world, name, "R1", "running");
    }
    shell(&world, "git branch --force fm/w1-kept $(git commit-tree -p main -m Mine main^{tree})").success();
    for order in ["W1", "W2"] {
        lead.ok("close", json!({"workstreamId": order, "why": "Nothing to do."}));
    }
    let branches = || shell(&world, "git branch --list 'fm/*' --format '%(refname:short)'").success();
    wait_until("the empty one to go", || branches() == "fm/w1-kept");
}

#[test]
fn a_crash_as_a_run_starts_neither_loses_nor_doubles_it() {
    let world = stub_world();
    for number in 1..=5 {
        let name = format!("job{number}");
        add(&world, &name, "Update", &[]);
        world.ok(&["auto", "run", &name]);
        world.kill_server();
        run_in(&world, &name, "R1", "running");
    }
    assert_eq!(world.json::<Vec<Value>>(&["orders", "--all", "--json"]).len(), 5);
    assert_eq!(world.sessions().len(), 1);
}
