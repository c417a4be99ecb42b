//! Runs from their start to their end, with the real Claude Code as lead.

use testkit::model::{Heard, Step};

use super::super::inbox::request;
use super::super::prelude::*;
use super::super::team::commands::{brief, team_world};
use super::super::team::tasks::call;
use super::{add, row, run_in, runs};

/// A lead that does what the prompt's first word says, once for each order.
fn lead(heard: &[Heard]) -> Step {
    let words = &heard[heard.len() - 1].words;
    let order =
        words.split_once("has opened ").and_then(|(_, rest)| rest.split(',').next()).unwrap_or_default();
    let close = |mut more: Value| {
        (more["workstreamId"], more["why"]) = (order.into(), format!("Swept {order}.").into());
        call("close", more)
    };
    let note = json!({"scope": "project", "topic": "automation-a1", "text": "The attic is done."});
    let step =
        match words.split_once("standing order:\n").and_then(|(_, rest)| rest.split_whitespace().next()) {
            Some("Sweep") if words.contains("> - The attic is done.") => close(json!({"nothingLeft": true})),
            Some("Sweep") => json!({"hold": "first", "tools": [call("remember", note), close(json!({}))]}),
            Some("Splurge") => json!({"text": "Spent.", "usage": {"input_tokens": 100_000}}),
            Some("Stray") => call("brief", brief("Elsewhere")),
            Some("Fail") => close(json!({"failed": true})),
            Some("Plan") => {
                let mut plan = brief(&format!("Steps of {order}"));
                plan["workstreamId"] = order.into();
                let writer =
                    json!({"workstreamId": order, "title": order, "prompt": "Write", "paths": [order]});
                json!({"tools": [call("spawn_agent", writer), call("brief", plan)]})
            }
            _ => json!({"text": "Noted."}),
        };
    serde_json::from_value(step).unwrap()
}

fn directed() -> World {
    let world = team_world();
    world.model().direct(lead);
    world
}

#[track_caller]
fn prompt_with(world: &World, words: &str) -> String {
    wait_for(&format!("a prompt with {words}"), || {
        world.model().prompts().into_iter().find(|it| it.contains(words))
    })
}

#[test]
fn a_run_starts_the_lead_and_the_next_has_its_outcome_and_memory_and_can_be_the_last() {
    let world = directed();
    add(&world, "sweep", "Sweep the house", &["stop.when_done=true", "schedule.cron=0 0 29 2 *"]);
    world.kill_deckd();
    assert_eq!(world.ok(&["auto", "run", "sweep"]), "R1");
    world.model().wait_for_hold("first");
    assert_contains(
        &world.run(&["auto", "run", "sweep"]).failure(1),
        "R2 is skipped: R1 is still being worked on",
    );
    world.ok(&["auto", "set", "sweep", "prompt", "Sweep the cellar"]);
    world.model().release("first");
    run_in(&world, "sweep", "R1", "done");

    // The person has not used this lead, so it ends with its work.
    world.ok(&["wait", "lead", "--state", "exited"]);
    world.ok(&["auto", "run", "sweep"]);
    run_in(&world, "sweep", "R3", "done");
    assert_contains(&prompt_with(&world, "Sweep the cellar"), "done: Swept W1.");
    let all = runs(&world, "sweep");
    let seen = all
        .iter()
        .map(|it| format!("{} {} {} {}", it["trigger"], it["revision"], it["order"], it["outcome"]));
    assert_eq!(
        seen.collect::<Vec<_>>().join(", ").replace('"', ""),
        "person 1 W1 done, person 1 null skipped, person 2 W2 done"
    );
    assert_eq!(
        [&row(&world, "sweep")["state"], &row(&world, "sweep")["next_run_at"]],
        [&json!("finished"), &Value::Null]
    );

    // A wake resumes a lead that is parked.
    world.ok(&["lead", "--detach", "Hello"]);
    world.ok(&["wait", "lead"]);
    world.ok(&["park", "lead"]);
    add(&world, "other", "Fail at it", &[]);
    world.ok(&["auto", "send", "other", "Mind the cat"]);
    assert_eq!(run_in(&world, "other", "R1", "failed")["trigger"], "follow_up");
    prompt_with(&world, "follow-up to the last:\nMind the cat");
}

#[test]
fn a_run_that_waits_for_the_person_holds_its_writers_and_not_the_next_run() {
    let world = directed();
    add(&world, "plan", "Plan it", &["plan_gate=true"]);
    // Neither of these outranks the definition.
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    world.ok(&["lead", "--detach", "--no-plan"]);
    world.ok(&["auto", "run", "plan"]);
    assert_contains(&text(&run_in(&world, "plan", "R1", "waiting")["note"]), "its plan, Q1");
    world.ok(&["auto", "run", "plan"]);
    run_in(&world, "plan", "R2", "waiting");
    let states = || {
        world.json::<Vec<Value>>(&["tasks", "--json"]).iter().map(|it| text(&it["state"])).collect::<Vec<_>>()
    };
    assert_eq!(states(), ["queued", "queued"]);
    world.ok(&["allow", &request(&world, "W1").0]);
    wait_until("the first writer to have run", || states() == ["done", "queued"]);
}

#[test]
fn an_order_that_its_lead_leaves_is_flagged_after_one_reminder_and_takes_a_follow_up() {
    let world = directed();
    // Another's request for more is nothing that this run waits for.
    add(&world, "dear", "Splurge", &["budget.daily_usd=0.1"]);
    world.ok(&["auto", "run", "dear"]);
    request(&world, "for the automation dear");
    add(&world, "idle", "Dawdle", &[]);
    world.ok(&["auto", "run", "idle"]);
    run_in(&world, "idle", "R1", "abandoned");
    assert_eq!(world.model().prompts().iter().filter(|it| it.contains("reminded only once")).count(), 1);
    assert_contains(&world.ok(&["auto", "ls"]), "1 abandoned");
    assert_contains(&world.ok(&["nudges"]), "W2 \"idle\" was left open");

    assert_eq!(world.ok(&["auto", "send", "idle", "Look again"]), "R1");
    prompt_with(&world, "follows up on W2:\nLook again");
    world.ok(&["order", "close", "W2"]);
    run_in(&world, "idle", "R1", "stopped");
}

#[test]
fn a_run_whose_lead_is_at_a_dialog_waits_for_the_person_and_so_does_the_next() {
    let world = directed();
    shell(&world, "git clone --quiet . ../new && cd ../new && fm auto add new --prompt Fail").success();
    for id in ["R1", "R2"] {
        assert_eq!(world.ok(&["auto", "run", "new"]), id);
        assert_eq!(run_in(&world, "new", id, "waiting")["note"], "waits for your answer to Q1");
    }
    world.ok(&["allow", &request(&world, "Trust this").0]);
    run_in(&world, "new", "R1", "failed");
}

#[test]
fn a_run_whose_lead_cannot_be_resumed_is_abandoned_and_says_why() {
    let world = directed();
    world.ok(&["lead", "--detach", "Hello"]);
    world.ok(&["wait", "lead"]);
    world.ok(&["park", "lead"]);
    // Claude Code deletes old transcripts.
    std::fs::remove_dir_all(world.path("home/.claude/projects")).unwrap();
    add(&world, "sweep", "Sweep", &[]);
    world.ok(&["auto", "run", "sweep"]);
    assert_contains(&text(&run_in(&world, "sweep", "R1", "abandoned")["note"]), "conversation is gone");
    assert_eq!(world.ok(&["auto", "run", "sweep"]), "R2");
}

#[test]
fn a_lead_cannot_leave_a_runs_plan_gate_behind_by_opening_another_order() {
    let world = directed();
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    add(&world, "stray", "Stray off", &["plan_gate=true"]);
    world.ok(&["auto", "run", "stray"]);
    let refusal = wait_for("the refusal", || world.model().results("mcp__fm__brief", "Elsewhere").pop());
    assert_contains(&refusal, "this turn is for W1");
    assert_eq!(world.json::<Vec<Value>>(&["orders", "--json"]).len(), 1);
}
