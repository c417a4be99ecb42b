//! `fm train`, and `fm diff` of a change.

use super::super::inbox::request;
use super::super::prelude::*;

#[test]
fn changes_are_listed_shown_steered_and_waited_for() {
    let world = world();
    let commit = |branch: &str, file: &str| {
        let script = format!(
            "git checkout -qB {branch} main && printf 'a\\033[2J\\n' > {file} && git add . && git commit -qm {file} && git checkout -q main"
        );
        shell(&world, &script).success();
    };
    world.ok(&["config", "set", "--project", "review", "lead"]);
    world.ok(&["config", "set", "--project", "check", "! ls bad.txt"]);
    commit("one", "one.txt");
    commit("two", "bad.txt");
    assert_eq!(world.ok(&["train", "add", "one", "two"]), "C1\nC2");
    assert_contains(&world.ok(&["inbox", &request(&world, "land C1").0]), "which sends C1 back");
    assert_contains(&world.ok(&["diff", "C1"]), "+++ b/one.txt\n@@ -0,0 +1 @@\n+a\\u{1b}[2J");
    assert_contains(&world.ok(&["diff", "--stat", "c2"]), "bad.txt  +1  -0\n1 file");
    assert_contains(&world.run(&["diff", "C9"]).failure(1), "there is no change C9");
    assert_contains(&world.run(&["train", "wait", "--timeout", "0"]).failure(1), "C1 is reviewing");

    assert_contains(&world.run(&["train", "approve", "C1", "--commit", "0000000"]).failure(1), "moved on");
    world.ok(&["train", "reject", "C1", "--reason", "Not yet"]);
    assert_contains(
        &world.run(&["train", "wait", "C1"]).failure(1),
        "C1 has failed: sent back by the person",
    );
    assert_contains(&world.ok(&["train", "C1"]), "  Not yet\n");
    world.ok(&["train", "approve", "C1"]);
    world.ok(&["train", "wait", "C1"]);
    assert_contains(&world.ok(&["diff", "C1"]), "+++ b/one.txt");

    world.ok(&["train", "approve", "C2"]);
    assert_contains(&world.run(&["train", "wait", "C1", "C2"]).failure(1), "the check fails with it");
    assert_contains(&world.ok(&["train", "C2"]), "Output     bad.txt");
    let rows: Vec<Value> = world.json(&["train", "--json", "--all"]);
    let states = rows.iter().map(|it| json!([it["id"], it["branch"], it["state"]]));
    assert_eq!(Value::from_iter(states), json!([["C1", "one", "merged"], ["C2", "two", "failed"]]));
    commit("two", "two.txt");
    world.ok(&["train", "retry", "C2"]);
    assert_contains(&world.ok(&["diff", "C2"]), "two.txt");
    assert_contains(&world.ok(&["diff", "C2", "--commit", rows[1]["commit"].as_str().unwrap()]), "bad.txt");
    world.ok(&["train", "withdraw", "C2"]);
    assert_contains(&world.run(&["train", "wait", "C2"]).failure(1), "C2 is withdrawn");
    assert_eq!(world.ok(&["train"]), "");
}
