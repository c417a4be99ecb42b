//! The hook at the end of a step, when no cost comes and when deckd is silent. `claude` is a stub, and the test runs
//! the hooks that it was given.

use std::time::{Duration, Instant};

use super::super::inbox::request;
use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, stub_world};

/// With a daily limit of $1.
fn limited_lead(world: &World) -> Caller<'_> {
    set(world, "budget.daily_usd", "1");
    let lead = Caller::lead(world);
    hook(world, &lead, json!({"hook_event_name": "SessionStart", "source": "startup"}));
    wait_until("its gate", || gate(world).exists());
    lead
}

fn gate(world: &World) -> std::path::PathBuf {
    world.fm_home().join("gates").join(world.session("lead").id)
}

/// Returns what it printed, and how long it took.
fn hook(world: &World, lead: &Caller, mut payload: Value) -> (String, Duration) {
    let settings = format!("{}/launch/$FM_SESSION.json", world.fm_home().display());
    let settings: Value = lead.run(&format!("cat {settings}"), "").success().parse().unwrap();
    let entry = match payload["hook_event_name"].as_str() {
        Some(event) => &settings["hooks"][event][0]["hooks"][0],
        None => &settings["statusLine"],
    };
    payload["session_id"] = "one".into();
    let (command, start) = (format!("({})", text(&entry["command"])), Instant::now());
    (lead.run(&command, payload.to_string()).success(), start.elapsed())
}

fn end_step(world: &World, lead: &Caller) -> (String, Duration) {
    hook(world, lead, json!({"hook_event_name": "PostToolBatch"}))
}

fn end_step_unanswered(world: &World, lead: &Caller) -> String {
    let server = world.status().server_pid;
    world.signal(server, Signal::STOP);
    let (decision, took) = end_step(world, lead);
    world.signal(server, Signal::CONT);
    assert!(took >= Duration::from_secs(4), "{took:?}");
    decision
}

#[test]
fn an_agent_goes_on_if_no_cost_comes_or_deckd_is_silent() {
    let world = stub_world();
    let lead = limited_lead(&world);
    // It would be stopped if its gate answered in place of deckd.
    std::fs::write(gate(&world), "deckd was silent").unwrap();
    let (decision, took) = end_step(&world, &lead);
    assert!(decision.is_empty() && took >= Duration::from_secs(3), "{decision} {took:?}");
    std::fs::write(gate(&world), "").unwrap();
    assert_eq!(end_step_unanswered(&world, &lead), "");
}

#[test]
fn a_held_agent_stops_though_deckd_is_silent() {
    let world = stub_world();
    let lead = limited_lead(&world);
    for usd in [0.0, 2.0] {
        hook(&world, &lead, json!({"cost": {"total_cost_usd": usd}}));
    }
    request(&world, "is used up");
    assert_contains(&end_step_unanswered(&world, &lead), "fm: held, as the daily budget of $1.00");
}
