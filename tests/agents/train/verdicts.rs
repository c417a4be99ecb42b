//! Who decides about a change, where that is not a reviewer who reports.

use super::super::inbox::{expect_empty, request};
use super::super::prelude::*;
use super::super::team::tasks::call;

fn branch(world: &World, name: &str) {
    shell(world, &format!("git checkout -qb {name} && echo {name} > {name}.txt && git add . && git commit -qm {name} && git checkout -q main")).success();
}

#[test]
fn the_usual_check_is_proposed_once_and_runs_as_an_agent() {
    let world = world();
    world.write("repo/Makefile", "test:\n\t! fm config set guard true\n");
    shell(&world, "git add . && git commit -qm make && git clone -q . ../other && cd ../other && git checkout -qb one && git commit -q --allow-empty -m one && git checkout -q main").success();
    world.script("make", "! fm config set guard true");
    branch(&world, "one");
    world.ok(&["train", "add", "--no-review", "one"]);
    let (id, _) = request(&world, "make test");
    assert_contains(&world.ok(&["train"]), &id);
    world.ok(&["allow", &id]);
    world.ok(&["train", "wait", "C1"]);
    assert_contains(&world.ok(&["logs", "check-1"]), "only the person may");
    assert_eq!(world.ok(&["config", "get", "--project", "check"]).trim(), "make test");

    shell(&world, "cd ../other && fm train add --no-review one").success();
    world.ok(&["deny", &request(&world, "make test").0]);
    world.ok(&["train", "wait", "C2"]);
    shell(&world, "cd ../other && git checkout -qb two && git commit -q --allow-empty -m two && fm train add --no-review two && fm train wait C3").success();
    expect_empty(&world);
}

#[test]
fn a_reviewer_that_gives_no_verdict_is_reminded_once_and_then_the_person_decides() {
    let world = claude_world();
    set(&world, "agents.disk_gb", "0");
    branch(&world, "one");
    world.ok(&["train", "add", "one"]);
    let (id, _) = request(&world, "land C1 on main");
    assert_contains(&world.ok(&["inbox", &id]), "no verdict");
    assert_eq!(world.model().times_told("counts only through the report tool"), 1);
    world.ok(&["allow", &id]);
    world.ok(&["train", "wait", "C1"]);
    wait_until("the reviewer's order to be closed", || {
        world.json::<Vec<Value>>(&["orders", "--json"]).is_empty()
    });
    assert_eq!(shell(&world, "git worktree list | wc -l; git branch --list 'fm/*' one").stdout, "1\n  one\n");
}

#[test]
fn a_lead_reviews_by_the_setting_and_a_dependent_task_starts_from_the_new_tip() {
    let world = claude_world();
    set(&world, "agents.disk_gb", "0");
    world.ok(&["config", "set", "--project", "review", "lead"]);
    let commit = |text: &str| bash(&format!("echo {text} > a.txt && git add . && git commit -m {text}"));
    let spawn = |title, steps, needs| {
        call(
            "spawn_agent",
            json!({"workstreamId": "W1", "title": title, "prompt": scripted("go", steps), "dependsOn": needs}),
        )
    };
    let brief = json!({"goal": "A", "why": "B", "pointers": [], "constraints": [], "doneWhen": ["C"]});
    let steps = json!([
        call("brief", json!({"brief": brief})),
        spawn("One", json!([commit("first"), call("request_review", json!({}))]), json!([])),
        spawn("Two", json!([bash("cat a.txt")]), json!(["T1"])),
    ]);
    world.ok(&["lead", "--detach", "--no-plan", &scripted("go", steps)]);
    let lead_does = |reviews, step: Value| {
        wait_until("the lead to be asked", || world.model().times_told("waits for your review") == reviews);
        world.ok(&["lead", "--detach", &scripted("now", json!([step]))]);
    };
    lead_does(
        1,
        call(
            "review_agent",
            json!({"taskId": "T1", "approve": false, "notes": scripted("Again", json!([commit("second")]))}),
        ),
    );
    lead_does(2, call("review_agent", json!({"taskId": "T1", "approve": true})));
    assert_eq!(
        wait_for("the second task", || world.model().results("Bash", "cat a.txt").pop()),
        r#""second""#
    );

    wait_until("the first one's branch to go", || !shell(&world, "git branch").stdout.contains("t1-one"));
    world.ok(&["task", "send", "T1", &scripted("More", json!([commit("third")]))]);
    wait_until("a second change", || world.ok(&["train"]).contains("C2"));
}

#[test]
fn the_person_is_notified_of_what_nobody_else_can_mend() {
    let world = world();
    set(&world, "notify.command", r#"echo "$FM_TITLE: $FM_BODY" >> told"#);
    world.ok(&["config", "set", "--project", "check", "! test -e bad.txt"]);
    ["bad", "good"].iter().for_each(|name| branch(&world, name));
    shell(&world, "echo draft > draft.txt && git add draft.txt").success();
    world.ok(&["train", "add", "--no-review", "bad", "good"]);
    wait_until("two notices", || world.read("home/told").lines().count() == 2);
    ["C1 has not landed: ", "the check fails", "C2 waits for you"]
        .iter()
        .for_each(|it| assert_contains(&world.read("home/told"), it));
}
