//! Nothing that fm does with a repository copies a sink that is in it.

use super::super::inbox::request;
use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, stub_world};
use super::*;

const VALUE: &str = "quince-41";

fn give_to(world: &World, sinks: &[&str]) {
    sinks.iter().for_each(|it| drop(give(world, &ask_for_secret(world, "pay.key", it), VALUE).success()));
}

fn holders(world: &World) -> Vec<String> {
    let mut all = files_with(world, VALUE);
    all.sort();
    all
}

#[test]
fn a_review_names_a_sink_and_neither_keeps_nor_shows_its_lines() {
    let world = stub_world();
    shell(&world, "echo A=1 >vars && git add vars && git commit -qm Vars").success();
    world.ok(&["new", "--name", "early", "Look"]);
    world.ok(&["diff", "early"]);
    give_to(&world, &["env:local:vars", "file:local:config/stripe.txt"]);
    world.ok(&["new", "--name", "late", "Look"]);
    assert_eq!(world.ok(&["diff", "late"]), "");
    let shown = world.ok(&["diff", "--mark-reviewed", "early"]);
    assert!(shown.contains("b/vars differ") && shown.contains("b/config/stripe.txt differ"), "{shown}");
    assert_eq!(holders(&world), ["repo/config/stripe.txt", "repo/vars"]);

    world.ok(&["secret", "rm", "pay.key"]);
    assert!(!(shown + &world.ok(&["diff", "late"])).contains(VALUE));
    world.ok(&["diff", "--mark-reviewed", "late"]);
    world.write("repo/vars", "A=2\n");
    assert_contains(&world.ok(&["diff", "late"]), "+A=2");
    assert_eq!(holders(&world), [""; 0]);
}

#[test]
fn a_worktree_gets_an_included_file_without_its_secrets() {
    let world = stub_world();
    shell(&world, "printf '.env\nkeys\n' | tee .gitignore >.worktreeinclude; echo A=1 >.env").success();
    shell(&world, "git add -A && git commit -qm Include").success();
    give_to(&world, &["env:local:.env", "file:local:keys/pay"]);
    let made = world.run(&["new", "--worktree", "--name", "own", "Look"]);
    assert_contains(&made.stderr, "only its other lines");
    assert_contains(&made.stderr, "it is a secret that you gave");
    assert_eq!(world.read("fm/worktrees/repo/own/.env"), "A=1\n");
    let lead = Caller::lead(&world);
    let task = lead.task(&lead.spawn(&lead.order(), json!({"kind": "read"})));
    assert_eq!(task.run("cat .env", "").success(), "A=1");
    assert_eq!(holders(&world), ["repo/.env", "repo/keys/pay"]);
}

#[test]
fn a_request_to_land_a_committed_sink_has_none_of_its_lines() {
    let world = stub_world();
    give_to(&world, &["file:local:stripe.txt"]);
    let script =
        "git checkout -qb oops && echo fine >notes && git add -A && git commit -qm Oops && git checkout -q -";
    shell(&world, script).success();
    world.ok(&["config", "set", "--project", "review", "lead"]);
    world.ok(&["train", "add", "oops"]);
    let shown = world.ok(&["inbox", &request(&world, "C1").0]);
    assert!(
        shown.contains("+fine") && shown.contains("b/stripe.txt differ") && !shown.contains(VALUE),
        "{shown}"
    );
}

#[test]
fn what_a_crash_left_of_a_write_is_removed_and_a_lost_list_is_written_again() {
    let world = world();
    give_to(&world, &["file:local:keys/pay"]);
    let listed = world.read("fm/sinks.json");
    world.write("repo/keys/.fm-secret.tmp", VALUE);
    world.kill_server();
    world.ok(&["secret", "ls"]);
    assert_eq!(holders(&world), ["repo/keys/pay"]);
    world.write("fm/sinks.json", "{");
    world.kill_server();
    wait_until("the list", || world.read("fm/sinks.json") == listed);
}
