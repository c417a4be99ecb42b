//! Usage limits, and keeping the machine awake.

#[cfg(target_os = "linux")]
mod awake;

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::budget::steps_taken;
use super::inbox::request;
use super::prelude::*;
use super::team::commands::{brief, wait_for_task};
use super::team::tasks::{spawn, tool};

const CONTINUATION: &str = "A limit cut your turn short";
const HOUR: Duration = Duration::from_secs(3600);

fn record_notices(world: &World) {
    set(
        world,
        "notify.command",
        &format!(r#"echo "$FM_TITLE: $FM_BODY" >>{}"#, world.path("tmp/notices").display()),
    );
    set(world, "notify.grace_seconds", "0");
}

fn limit_notices(world: &World) -> Vec<String> {
    world.read("tmp/notices").lines().filter(|it| it.contains("limit")).map(String::from).collect()
}

/// Gives it a dummy subscription in place of its API key.
pub fn subscribe(world: &mut World) {
    world.set_env("ANTHROPIC_API_KEY", "");
    world.set_env("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-test-only-not-a-real-token");
    // Whatever it asks about the account must stay here too.
    world.set_env("HTTPS_PROXY", world.model().url());
    world.set_env("NO_PROXY", "127.0.0.1");
}

/// With an open order, and with a dummy subscription or else an API key.
fn usage_world(is_subscription: bool) -> World {
    let mut world = claude_world();
    if is_subscription {
        subscribe(&mut world);
    }
    record_notices(&world);
    set(&world, "max_agents", "8");
    set(&world, "agents.disk_gb", "0");
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    tool(&world, "brief", brief("Look around"));
    world
}

fn usage(world: &World) -> Value {
    world.json(&["usage", "--json"])
}

/// The earliest first.
fn event_times(world: &World, name: &str, words: &str) -> Vec<jiff::Timestamp> {
    let events: Vec<Value> = world.json(&["events", "--json", "--limit", "5000"]);
    let found = events.iter().filter(|it| it["name"] == name && text(&it["detail"]).contains(words));
    let mut times: Vec<jiff::Timestamp> = found.map(|it| text(&it["at"]).parse().unwrap()).collect();
    times.sort();
    times
}

fn at_85_percent(mut step: Value) -> Value {
    let reset = (SystemTime::now() + HOUR).duration_since(UNIX_EPOCH).unwrap().as_secs().to_string();
    step["headers"] = json!({
        "anthropic-ratelimit-unified-status": "allowed",
        "anthropic-ratelimit-unified-5h-utilization": "0.85",
        "anthropic-ratelimit-unified-5h-reset": reset,
    });
    step
}

/// Starts readers that stop in their first step, until "go" is released.
fn start_tasks(world: &World, count: usize) -> Vec<String> {
    let ids: Vec<String> = (1..=count).map(|n| format!("T{n}")).collect();
    for id in &ids {
        let mut step = bash("pwd");
        step["hold"] = "go".into();
        spawn(world, id, json!([step, say(id)]), json!({"kind": "read"}));
    }
    wait_until("all to be at work", || steps_taken(world) == count);
    ids
}

#[track_caller]
fn wait_until_held(world: &World, id: &str, why: &str) -> Value {
    let look = || Some(world.json::<Value>(&["tasks", "--json", id])[0].take());
    wait_for(&format!("{id} to be held"), || look().filter(|it| it["why"].to_string().contains(why)))
}

#[test]
fn a_limit_holds_five_tasks_and_all_finish_after_its_reset() {
    let world = usage_world(true);
    let ids = start_tasks(&world, 5);
    let reset = jiff::Timestamp::now() + Duration::from_secs(7);
    world.model().limit_until(Some(SystemTime::now() + Duration::from_secs(7)));
    world.model().release("go");
    wait_until("the reset to be known", || usage(&world)["held"]["why"] == "the usage limit is reached");
    assert_eq!(spawn(&world, "Late", json!([say("T6")]), json!({"kind": "read"}))["state"], "queued");
    world.kill_server();

    for id in &ids {
        let task = wait_for_task(&world, id, "done");
        assert_eq!(task["result"], id.repeat(2));
        assert_contains(&task["history"].to_string(), "held, as the");
    }
    wait_for_task(&world, "T6", "done");
    let times = event_times(&world, "typing", CONTINUATION);
    assert_eq!((times.len(), world.model().times_told(CONTINUATION)), (5, 5));
    assert!(times[0] > reset && times[0] + Duration::from_millis(1900) < times[4], "{reset} {times:?}");
    let wakes = tool(&world, "wait_for_agents", json!({}))["wakes"].take();
    assert_eq!(wakes.as_array().unwrap().len(), 6, "{wakes}");
    assert_eq!(limit_notices(&world).len(), 1, "{:?}", limit_notices(&world));
}

#[test]
fn a_long_hold_outlasts_deckd_lets_the_person_through_and_is_lifted_early() {
    let world = usage_world(true);
    start_tasks(&world, 2);
    // So far off, Claude Code opens a menu.
    world.model().limit_until(Some(SystemTime::now() + 50 * HOUR));
    world.model().release("go");
    for id in ["T1", "T2"] {
        let task = wait_until_held(&world, id, "usage limit is reached, until");
        wait_until("its menu to close", || world.session(&text(&task["session"])).state == "limited");
    }
    assert_contains(&world.ok(&["status"]), "100% of the five-hour limit");
    assert_contains(&world.ok(&["usage"]), "2 sessions");

    world.ok(&["task", "send", "T1", "Are you there?"]);
    wait_until("the person's message to arrive", || world.model().times_told("Are you there") == 1);
    let failed_at = event_times(&world, "StopFailure", "")[0];
    assert!(event_times(&world, "typing", "Are you there")[0] >= failed_at + Duration::from_secs(2));
    assert_eq!(tool(&world, "usage_resume", json!({})).get("next"), None);
    wait_until("it to be held again", || usage(&world)["held"]["why"] == "the usage limit is reached");
    assert_contains(&world.run(&["tool", "usage_resume", "{}"]).failure(1), "once in 10 minutes");
    wait_until("both to wait", || usage(&world)["waiting"] == 2);

    world.ok(&["park", "--force", "T2"]);
    world.kill_deckd();
    world.ok(&["daemon", "start"]);
    assert_eq!(wait_until_held(&world, "T2", "usage limit is reached")["state"], "running");
    assert!(world.sessions().iter().all(|it| it.state == "parked"));
    world.model().limit_until(None);
    assert_contains(&world.ok(&["usage", "resume"]), "2 sessions");
    for id in ["T1", "T2"] {
        wait_for_task(&world, id, "done");
    }
    assert_contains(&world.ok(&["usage", "resume"]), "nothing is held");
    assert_eq!(limit_notices(&world).len(), 1, "{:?}", limit_notices(&world));
}

#[test]
fn with_no_known_reset_one_agent_tries_again_and_a_leads_wakes_wait() {
    let world = usage_world(false);
    start_tasks(&world, 1);
    world.model().limit_until(Some(SystemTime::now() + HOUR));
    world.ok(&["lead", "--detach", &scripted("go", json!([say("alpha")]))]);
    wait_until("the lead to be held", || usage(&world)["waiting"] == 1);
    assert_eq!(usage(&world)["subscription"], false);
    world.model().limit_until(None);
    world.model().release("go");
    wait_for_task(&world, "T1", "done");

    wait_until("its wake to arrive", || world.model().times_told("T1T1") == 1);
    let prompts = world.model().prompts();
    let place = |word| prompts.iter().rposition(|it| it.contains(word)).unwrap();
    assert!(place(CONTINUATION) < place("T1T1"), "{prompts:?}");
    assert_eq!((usage(&world)["held"].take(), limit_notices(&world)), (Value::Null, Vec::new()));
}

#[test]
fn the_persons_own_session_keeps_a_reserve_and_goes_on_only_if_asked_and_untouched() {
    let world = usage_world(true);
    let agent = Agent::start(&world, &[]);
    set(&world, "usage.reserve_percent", "20");
    agent.prompt(json!([at_85_percent(say("alpha"))]));
    wait_until("the reading", || usage(&world)["five_hour"]["used_percent"] == 85.0);
    assert_contains(
        &text(&spawn(&world, "One", json!([]), json!({"kind": "read"}))["why"]),
        "kept in reserve",
    );
    assert_contains(&world.run(&["tool", "usage_resume", "{}"]).failure(1), "only the person");

    let hit_limit = |count| {
        world.model().limit_until(Some(SystemTime::now() + HOUR));
        agent.prompt(json!([say("beta")]));
        agent.wait_for_hooks("StopFailure", count);
        wait_until("agents to be held", || usage(&world)["held"]["why"] == "the usage limit is reached");
        world.model().limit_until(None);
    };
    set(&world, "usage.continue_own", "true");
    hit_limit(1);
    agent.terminal.write("half a thought");
    agent.terminal.wait_for_text("half a thought");
    world.ok(&["usage", "resume"]);
    agent.terminal.write("\x03");
    wait_for_task(&world, "T1", "done");
    assert_eq!(world.model().times_told(CONTINUATION), 0);

    hit_limit(2);
    world.ok(&["usage", "resume"]);
    agent.terminal.wait_for_text("betabeta");
    assert_eq!(world.model().times_told(CONTINUATION), 1);
}

#[test]
fn the_reserve_stops_a_turn_under_way_but_not_one_that_the_person_begins() {
    let world = usage_world(true);
    set(&world, "usage.reserve_percent", "20");
    let steps = [bash("echo 1"), at_85_percent(bash("echo 2")), at_85_percent(say("omega"))];
    spawn(&world, "One", json!(steps), json!({"kind": "read"}));
    wait_until_held(&world, "T1", "kept in reserve");
    assert_eq!(steps_taken(&world), 2);

    let steps = [bash("echo 3"), bash("echo 4"), say("alpha")].map(at_85_percent);
    world.ok(&["lead", "--detach", &scripted("go", json!(steps))]);
    wait_until("the person's turn to end", || world.ok(&["screen", "lead"]).contains("alphaalpha"));
    assert_contains(&world.ok(&["usage", "resume"]), "1 session will be continued");
    assert_eq!(wait_for_task(&world, "T1", "done")["result"], "omegaomega");
    assert_eq!(world.model().times_told(CONTINUATION), 1);

    set(&world, "budget.daily_usd", "0.000001");
    assert_contains(&world.ok(&["inbox", &request(&world, "is used up").0]), "only a measure");
    for command in ["budget", "cost", "usage"] {
        let output = world.run(&[command]);
        assert_contains(&(output.stdout + &output.stderr), "only a measure");
    }
}

#[test]
fn a_lead_that_the_reserve_stops_is_continued_once() {
    let world = usage_world(true);
    set(&world, "usage.reserve_percent", "20");
    let steps = [at_85_percent(bash("echo 1")), at_85_percent(say("omega"))];
    world.ok(&["lead", "--detach", &scripted("go", json!(steps))]);
    wait_until("it to be held", || usage(&world)["waiting"] == 1);
    set(&world, "usage.reserve_percent", "10");
    wait_until("it to finish", || world.ok(&["screen", "lead"]).contains("omegaomega"));
    assert_throughout(A_WHILE, "it rests", || steps_taken(&world) == 2);
}

#[test]
fn claude_code_does_not_continue_an_agent_by_itself() {
    let world = usage_world(true);
    edit_json(&world, SETTINGS, |settings| settings["autoContinueAtUsageLimit"] = true.into());
    world.model().limit_until(Some(SystemTime::now() + HOUR));
    world.ok(&["new", "--name", "own", "go"]);
    world.ok(&["lead", "--detach", "go"]);
    wait_until("the lead to be held", || usage(&world)["waiting"] == 1);
    let goes_on = |name| world.ok(&["screen", name]).contains("continue automatically");
    wait_until("the person's own to be set to go on", || goes_on("own"));
    wait_until("the lead to have no menu", || world.session("lead").state == "limited");
    assert_throughout(A_WHILE, "the lead is left to fm", || !goes_on("lead"));
    world.model().limit_until(None);
    world.ok(&["usage", "resume"]);
    wait_until("fm to continue it", || world.model().times_told(CONTINUATION) == 1);
    assert_eq!(limit_notices(&world).iter().filter(|it| it.contains("lead")).count(), 0);
}
