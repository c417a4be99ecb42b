//! Agents that keep each other going, and agents that are only busy.

use testkit::model::{Heard, Step};

use super::super::inbox::{audit, inbox, request};
use super::super::prelude::*;
use super::super::team::commands::{brief, team_world};
use super::super::team::tasks::{call, open_order, spawn};
use super::budget;

/// The lead sends the task back each time. In its first two rounds after that the task commits.
fn pair(heard: &[Heard]) -> Step {
    let words = &heard[heard.len() - 1].words;
    let round = heard.iter().filter(|it| it.words.contains("From your lead")).count();
    let step = if words.contains("(W1)") {
        call("message_agent", json!({"taskId": "T1", "message": "Once more."}))
    } else if words.contains("From your lead") && round <= 2 {
        bash(&format!("echo {round} > walls && git add -A && git commit -m Walls"))
    } else {
        json!({"text": "Noted."})
    };
    serde_json::from_value(step).unwrap()
}

#[test]
fn agents_that_wake_each_other_are_held_once_they_stop_committing() {
    let world = open_order();
    set(&world, "budget.breaker", "4");
    world.model().direct(pair);
    world.ok(&["lead", "--detach"]);
    spawn(&world, "Walls", json!([]), json!({}));
    let rounds = || world.model().times_told("Once more.");
    wait_until("the rounds with commits", || rounds() >= 3);
    let (first, _) = request(&world, "keep waking each other with no progress");
    assert_eq!(budget(&world, "project", "breaker")["state"], "held");
    assert_contains(&world.run(&["answer", &first, "20"]).failure(1), "takes `fm allow`");
    world.kill_server();
    assert_eq!(inbox(&world).iter().filter(|it| it["kind"] == "budget").count(), 1);
    assert_throughout(A_WHILE, "they are held", || rounds() <= 4);

    world.ok(&["allow", &first]);
    assert_eq!(budget(&world, "project", "breaker"), Value::Null);
    wait_until("them to go on", || rounds() > 4);
}

const PARTS: usize = 12;

/// Each writer asks its lead a question before it commits, and has a reviewer.
fn large_order(heard: &[Heard]) -> Step {
    let (first, last) = (&heard[0].words, &heard[heard.len() - 1].words);
    let landed: usize = heard.iter().map(|it| it.words.matches("has landed on fm/w1").count()).sum();
    let askers = last.lines().filter(|it| it.contains("asks you this")).filter_map(|it| it.split(' ').nth(1));
    let answers: Vec<_> =
        askers.map(|id| call("message_agent", json!({"taskId": id, "message": "Use oak."}))).collect();
    let step = match (first.strip_prefix("[fm] You are task "), heard.len()) {
        (Some(task), 1) if task.contains("Review change") => {
            call("report", json!({"blocking": 0, "nonBlocking": 0, "summary": "Read.", "findings": []}))
        }
        (Some(_), 1) => call("ask_lead", json!({"question": "Which wood?"})),
        (Some(task), _) if last.contains("Use oak") => bash(&format!(
            "echo oak > {} && git add -A && git commit -m Oak",
            task.split(' ').next().unwrap()
        )),
        (None, 1) => {
            let spawn =
                |n| json!({"workstreamId": "W1", "title": format!("Part{n}"), "prompt": format!("Make{n}.")});
            let spawns = (0..PARTS).map(|n| call("spawn_agent", spawn(n)));
            json!({"tools": Value::from_iter([call("brief", brief("Parts"))].into_iter().chain(spawns))})
        }
        (None, _) if !answers.is_empty() => json!({"tools": answers}),
        (None, _) if landed == PARTS && last.contains("has landed") => {
            call("close", json!({"workstreamId": "W1", "why": "All has landed."}))
        }
        _ => json!({"text": "Noted."}),
    };
    serde_json::from_value(step).unwrap()
}

#[test]
#[ignore = "it runs 25 Claude Codes"]
fn a_large_order_with_questions_and_reviews_trips_not_even_half_the_default() {
    let world = team_world();
    for (key, value) in [("plan_gate", "false"), ("review", "agent"), ("max_agents", "4"), ("check", "true")]
    {
        world.ok(&["config", "set", "--project", key, value]);
    }
    set(&world, "budget.breaker", "15");
    set(&world, "budget.daily_usd", "1000");
    world.model().direct(large_order);
    world.ok(&["lead", "--detach", "Make the parts"]);
    for done in 1..=2 * PARTS {
        wait_until("another task to be done", || {
            let tasks: Vec<Value> = world.json(&["tasks", "--all", "--json"]);
            tasks.iter().filter(|it| it["state"] == "done").count() >= done
        });
    }
    wait_until("the order to close", || world.json::<Vec<Value>>(&["orders", "--json"]).is_empty());
    assert!(audit(&world).iter().all(|it| it["kind"] != "budget"));
}
