//! Agents that would go on spending.

use super::super::automation::{add, run_in};
use super::super::inbox::{expect_empty, inbox, outcome, request};
use super::super::prelude::*;
use super::super::team::commands::{brief, team_world};
use super::super::team::tasks::{call, open_order, spawn, task_in, tool};
use super::{budget, steps_taken};

/// What Claude Code makes of a [`costly`] step.
const STEP_USD: f64 = 0.4;

fn costly(mut step: Value) -> Value {
    step["usage"] = json!({"input_tokens": 100_000, "output_tokens": 0});
    step
}

fn runaway(steps: usize, end: &[Value]) -> Value {
    (0..steps).map(|n| costly(bash(&format!("echo {n}")))).chain(end.iter().cloned()).collect()
}

#[track_caller]
fn expect_spent(world: &World, scope: &str, period: &str, steps: usize) {
    wait_until(&format!("{scope} to have spent {steps} steps' worth"), || {
        let spent = budget(world, scope, period)["spent_usd"].as_f64().unwrap_or_default();
        (spent - steps as f64 * STEP_USD).abs() < 0.05
    });
}

/// Returns the request.
#[track_caller]
fn expect_lead_stopped(world: &World, words: &str, steps: usize) -> String {
    let (id, _) = request(world, words);
    world.ok(&["wait", "lead", "--state", "idle"]);
    assert_eq!(steps_taken(world), steps);
    id
}

#[test]
fn a_runaway_lead_stops_with_the_step_that_uses_up_its_budget_and_goes_on_when_that_is_raised() {
    let world = team_world();
    set(&world, "notify.command", &format!("echo \"$FM_BODY\" >>{}", world.path("tmp/notices").display()));
    world.ok(&["config", "set", "--project", "budget.daily_usd", "0.9"]);
    world.ok(&["lead", "--detach", &scripted("go", runaway(8, &[say("omega")]))]);
    let first = expect_lead_stopped(&world, "the daily budget of $0.90 for the project", 3);
    assert_contains(&world.ok(&["screen", "lead"]), "fm: held, as the daily budget");
    wait_until("the notice", || world.read("tmp/notices").contains("$0.80 of the daily budget of $0.90"));

    world.kill_server();
    expect_spent(&world, "project", "day", 3);
    assert_contains(&world.run(&["answer", &first, "more"]).failure(1), "in dollars");
    assert_contains(&world.run(&["answer", &first, "1"]).failure(1), "give a limit above $1.20");
    world.ok(&["answer", &first, "1.5"]);
    let second = expect_lead_stopped(&world, "budget of $1.50", 4);
    world.ok(&["allow", &second]);
    let third = expect_lead_stopped(&world, "budget of $2.05", 6);
    world.ok(&["deny", &third]);
    assert_eq!((&budget(&world, "project", "day")["state"], inbox(&world).len()), (&json!("denied"), 0));

    world.ok(&["budget", "raise", ".", "2.5"]);
    let fourth = expect_lead_stopped(&world, "budget of $2.50", 7);
    world.ok(&["config", "set", "--project", "budget.daily_usd", "0"]);
    wait_until("the lead to finish", || world.ok(&["screen", "lead"]).contains("omegaomega"));
    assert_eq!(outcome(&world, &fourth), "withdrawn deckd");
    expect_spent(&world, "all", "month", 8);
    let lead = world.session("lead").id;
    world.ok(&["kill", &lead]);
    world.ok(&["rm", &lead]);
    world.kill_server();
    expect_spent(&world, "all", "month", 8);
    assert_eq!(world.read("tmp/notices").matches("$0.80 of").count(), 1);
}

#[test]
fn runaway_tasks_stop_within_a_step_each_and_the_persons_own_session_does_not() {
    let world = open_order();
    set(&world, "budget.daily_usd", "1.9");
    let start = |title: &str| {
        let mut steps = runaway(4, &[say("omega")]);
        steps[0]["hold"] = title.into();
        spawn(&world, title, steps, json!({"kind": "read"}));
    };
    let titles = ["Walls", "Roof", "Door"];
    titles.into_iter().for_each(start);
    titles.into_iter().for_each(|it| world.model().wait_for_hold(it));
    titles.into_iter().for_each(|it| world.model().release(it));
    let (id, _) = request(&world, "the daily budget of $1.90 for all agents");
    for task in ["T1", "T2", "T3"] {
        wait_until("it to be held", || {
            task_in(&world, task, "running")["why"].to_string().contains("held, as")
        });
    }
    // The fifth uses it up, and the other two tasks may each be in one.
    let steps = steps_taken(&world);
    assert!((5..=7).contains(&steps), "{steps} steps");
    spawn(&world, "Paint", json!([say("beta")]), json!({"kind": "read"}));
    assert_contains(&text(&task_in(&world, "T4", "queued")["why"]), "is used up");

    world.ok(&["new", "--name", "own", &scripted("go", runaway(3, &[say("alpha")]))]);
    wait_until("the person's own to finish", || world.ok(&["screen", "own"]).contains("alphaalpha"));
    assert_eq!(steps_taken(&world), steps + 4);
    expect_spent(&world, "all", "day", steps);

    world.ok(&["answer", &id, "20"]);
    for task in ["T1", "T2", "T3"] {
        assert_eq!(task_in(&world, task, "done")["result"], "omegaomega");
    }
    task_in(&world, "T4", "done");
    expect_spent(&world, "order", "total", 12);
}

#[test]
fn a_runs_lead_counts_for_its_automation_and_its_order_but_not_in_the_persons_turns() {
    let world = team_world();
    let keys = ["budget.daily_usd=1", "budget.order_usd=0.7"];
    add(&world, "sweep", &scripted("go", runaway(9, &[])), &keys);
    world.ok(&["auto", "run", "sweep"]);
    let cap = expect_lead_stopped(&world, "the budget of $0.70 for the order W1", 2);
    world.ok(&["answer", &cap, "5"]);
    let daily = expect_lead_stopped(&world, "the daily budget of $1.00 for the automation sweep", 3);
    assert_contains(&text(&run_in(&world, "sweep", "R1", "waiting")["note"]), "is used up");
    assert_contains(&world.run(&["auto", "run", "sweep"]).failure(1), "skipped: the daily budget");

    // The script's second turn is for when the lead is called back.
    let end =
        [say("alpha"), call("close", json!({"workstreamId": "W1", "why": "Swept."})), costly(say("omega"))];
    world.ok(&["lead", "--detach", &scripted("mine", runaway(2, &end))]);
    wait_until("the person's turn to end", || world.ok(&["screen", "lead"]).contains("alphaalpha"));
    expect_spent(&world, "project", "day", 5);
    expect_spent(&world, "automation", "day", 3);

    world.ok(&["answer", &daily, "3"]);
    run_in(&world, "sweep", "R1", "done");
    expect_spent(&world, "automation", "month", 4);
    expect_spent(&world, "order", "total", 4);
    expect_empty(&world);
    wait_until("the run to have its lead's tokens", || {
        run_in(&world, "sweep", "R1", "done")["tokens"]["input"].as_u64() >= Some(400_000)
    });
}

#[test]
fn a_runs_lead_gets_past_its_budget_neither_by_an_order_of_its_own_nor_by_the_persons() {
    let world = team_world();
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    let mut steps = runaway(7, &[]);
    (steps[0], steps[1]["hold"]) = (costly(call("brief", brief("More"))), "rest".into());
    add(&world, "sweep", &scripted("go", steps), &["budget.daily_usd=1", "budget.monthly_usd=1"]);
    world.ok(&["auto", "run", "sweep"]);
    world.model().wait_for_hold("rest");
    assert_eq!(tool(&world, "brief", brief("Mine"))["workstreamId"], "W3");
    world.model().release("rest");
    request(&world, "the daily budget of $1.00 for the automation sweep");
    wait_until("the lead to be stopped", || world.ok(&["screen", "lead"]).contains("fm: held, as the"));
    expect_spent(&world, "automation", "day", 3);
    let refusal = world.run(&["budget", "raise", "sweep", "20"]).failure(1);
    assert_contains(&refusal, "say which that amount is for");
}

#[test]
fn a_task_that_is_parked_at_once_has_its_last_step_counted() {
    let world = open_order();
    spawn(&world, "Walls", runaway(1, &[costly(say("omega"))]), json!({"kind": "read"}));
    task_in(&world, "T1", "done");
    expect_spent(&world, "order", "total", 2);
}
