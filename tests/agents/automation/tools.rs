//! A lead's tools for automations.

use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, assert_refused, example, stub_world};
use super::{add, run_in};

#[test]
fn they_are_off_until_allowed_and_reach_only_their_own_project() {
    let world = stub_world();
    shell(&world, "git clone --quiet . ../other && cd ../other && fm auto add theirs --prompt x").success();
    let lead = Caller::lead(&world);
    let about_one =
        ["automation_update", "automation_pause", "automation_delete", "automation_run", "automation_runs"];
    for tool in about_one.iter().chain(&["automation_create", "automation_list"]) {
        assert_refused(lead.call(tool, example(tool, json!({}))), "lead_automations true");
    }
    world.ok(&["config", "set", "--project", "lead_automations", "true"]);
    about_one
        .iter()
        .for_each(|tool| assert_refused(lead.call(tool, example(tool, json!({}))), "in this project"));

    let made = lead.ok("automation_create", example("automation_create", json!({})));
    assert_eq!([&made["automationId"], &made["plansNeedApproval"]], [&json!("A2"), &json!(true)]);
    let own = |mut more: Value| {
        more["automationId"] = "A2".into();
        more
    };
    assert_refused(
        lead.call("automation_update", own(json!({"schedule": {"cron": "x", "tz": "UTC"}}))),
        "give minute",
    );
    assert_eq!(
        lead.ok("automation_update", own(json!({"removeSchedule": true, "stop": {"runs": 1}})))["schedule"],
        Value::Null
    );
    assert_eq!(lead.ok("automation_pause", own(json!({"paused": true})))["state"], "paused");
    assert_eq!(lead.ok("automation_run", own(json!({})))["runId"], "R1");
    run_in(&world, "Dead links", "R1", "running");
    assert_contains(&text(&lead.ok("automation_run", own(json!({})))["note"]), "stop.runs");
    assert_eq!(lead.ok("automation_runs", own(json!({})))["runs"][1]["workstreamId"], "W1");
    assert_eq!(lead.ok("automation_list", json!({}))["automations"].as_array().unwrap().len(), 1);
    // Or the order would go on with no budget.
    assert_refused(lead.call("automation_delete", own(json!({}))), "has an open run, R1");
    lead.ok("close", json!({"workstreamId": "W1", "why": "None are dead."}));
    lead.ok("automation_delete", own(json!({})));
}

#[test]
fn a_leads_prompt_gets_nothing_of_the_persons_without_their_approval() {
    let world = stub_world();
    world.ok(&["config", "set", "--project", "lead_automations", "true"]);
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    add(&world, "deps", "Update", &["tools=Bash(npm publish)"]);
    let lead = Caller::lead(&world);
    lead.ok("automation_run", json!({"automationId": "A1"}));
    run_in(&world, "deps", "R1", "running");
    assert_eq!(world.json::<Value>(&["orders", "--json"])[0]["state"], "planning");

    let update = |mut change: Value| {
        world.ok(&["auto", "set", "deps", "plan_gate", "false"]);
        change["automationId"] = "A1".into();
        lead.ok("automation_update", change)["plansNeedApproval"].clone()
    };
    assert_eq!(update(json!({"name": "deps", "prompt": "Update"})), false);
    assert_eq!(update(json!({"schedule": {"cron": "0 0 29 2 *", "tz": "UTC"}})), true);
    assert_eq!(update(json!({"stop": {}})), true);
    assert_eq!(update(json!({"prompt": "Publish"})), true);
    assert_contains(&world.ok(&["auto", "history", "deps"]), "lead    prompt, plan_gate");
}
