//! `fm gc` and `fm rm` among orders and tasks, with a `claude` that only commits.

use serde_json::{Value, json};
use testkit::{World, wait_until};

use crate::support::*;

fn call(world: &World, tool: &str, arguments: Value) -> Value {
    world.json(&["tool", tool, &arguments.to_string()])
}

fn open_order(world: &World, goal: &str) {
    let brief = json!({"goal": goal, "why": "x", "pointers": ["x"], "constraints": ["x"], "doneWhen": ["x"]});
    call(world, "brief", json!({"brief": brief}));
}

/// Adds a task, and waits for its session if it is to start.
fn spawn(world: &World, order: &str, title: &str, mut more: Value) {
    (more["workstreamId"], more["title"], more["prompt"]) = (json!(order), json!(title), json!(title));
    let id = call(world, "spawn_agent", more.clone())["taskId"].as_str().unwrap().to_lowercase();
    if more.get("dependsOn").is_none() {
        wait_until("the task to start", || world.path(format!("home/{id}-{title}")).exists());
    }
}

fn stop(world: &World, id: &str) {
    call(world, "stop_agent", json!({"taskId": id}));
    world.ok(&["wait", id, "--state", "parked,exited"]);
}

/// W1, with the stopped writers T1 and T2, each of which has made a commit.
fn two_writers() -> World {
    let world = world();
    let script = r#"git symbolic-ref -q HEAD && git commit -qm "Work of ${PWD##*/}" --allow-empty
        touch "$HOME/${PWD##*/}"; exec cat"#;
    world.script("claude", script);
    world.write("fm/config.toml", "max_agents = 4\nagents.disk_gb = 0\n");
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    open_order(&world, "limits");
    for (id, title) in [("T1", "limiter"), ("T2", "docs")] {
        spawn(&world, "W1", title, json!({}));
        stop(&world, id);
    }
    world
}

fn close(world: &World, order: &str) {
    call(world, "close", json!({"workstreamId": order, "why": "done"}));
}

#[test]
fn what_an_open_order_or_task_needs_stays() {
    let world = two_writers();
    shell(&world, "git merge -q --no-ff -m Merge fm/t1-limiter && git merge -q --no-ff -m Merge fm/t2-docs")
        .success();
    spawn(&world, "W1", "survey", json!({"kind": "read"}));
    stop(&world, "T3");
    assert_eq!(
        gc(&world, &[]),
        "t1-limiter stays: W1 is open\nt2-docs stays: W1 is open\nt3-survey removed: nothing unmerged\n\
         fm/w1-limits stays: W1 is open"
    );
    assert_contains(&world.run(&["gc", "--force", "--discard", "T1"]).failure(1), "W1 is open");
    world.run(&["kill", "T1"]);
    assert_contains(&world.run(&["rm", "--force", "T1"]).failure(1), "W1 is open");

    open_order(&world, "more");
    spawn(&world, "W2", "review", json!({"kind": "review", "pr": "fm/t2-docs"}));
    spawn(&world, "W2", "later", json!({"dependsOn": ["T1"]}));
    close(&world, "W1");
    assert_eq!(
        gc(&world, &[]),
        "t1-limiter stays: T5 depends on T1\nt2-docs stays: T4 reviews fm/t2-docs\nt4-review stays: T4 is running\n\
         fm/w1-limits stays: repo/t1-limiter stays\nfm/w2-more stays: W2 is open"
    );

    close(&world, "W2");
    wait_until("the sessions to end", || !gc(&world, &["--dry-run"]).contains("stays"));
    gc(&world, &[]);
    assert_eq!(shell(&world, "git branch; git worktree list | sed 1d").success(), "* main");
}

#[test]
fn unmerged_work_goes_only_when_it_is_given_up() {
    let world = two_writers();
    // Now each of the two branches has the commit, and neither may count on the other.
    shell(&world, "git branch -f fm/w1-limits fm/t1-limiter").success();
    close(&world, "W1");
    wait_for_end(&world, "T1-limiter");
    wait_for_end(&world, "T2-docs");
    assert_contains(&gc(&world, &[]), "t1-limiter stays: 1 unmerged commit");
    assert_contains(&world.run(&["rm", "T1"]).failure(1), "Work of t1-limiter");

    assert_eq!(
        gc(&world, &["--force", "--discard", "t1"]),
        "t1-limiter removed: given up: 1 unmerged commit"
    );
    let refusal = world.run(&["gc", "--discard", "W1"]).failure(1);
    assert_contains(&refusal, "Work of t1-limiter");
    assert_contains(&refusal, "Work of t2-docs");
    gc(&world, &["--force", "--discard", "W1"]);
    assert_eq!(shell(&world, "git branch; git worktree list | sed 1d").success(), "* main");
}
