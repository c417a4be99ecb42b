//! A lead and a task that keep each other going.

use testkit::model::{Heard, Step};

use super::super::inbox::{inbox, request};
use super::super::prelude::*;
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
