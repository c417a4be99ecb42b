//! An order's work from its writers to the base branch, with the real Claude Code as lead, writers and reviewers.

use testkit::model::{Heard, Step};

use super::super::inbox::{expect_empty, request};
use super::super::prelude::*;
use super::super::team::tasks::call;

/// Any one of the numbers may be large, but not two.
const CHECK: &str = "total=$(cat *.n | grep -c large); echo large numbers: $total; test $total -lt 2";

fn commit(files: &[(&str, &str)]) -> Value {
    let writes: String = files.iter().map(|(file, text)| format!("echo {text} > {file} && ")).collect();
    bash(&format!("{writes}git add -A && git commit -m work"))
}

fn lead(heard: &[Heard]) -> Value {
    let brief = json!({"goal": "Numbers", "why": "To count", "pointers": [], "constraints": [], "doneWhen": ["Green"]});
    let spawn =
        |title| call("spawn_agent", json!({"workstreamId": "W1", "title": title, "prompt": "Do it."}));
    let (last, landed) = (
        &heard[heard.len() - 1].words,
        heard.iter().map(|it| it.words.matches("has landed on fm/w1").count()),
    );
    if heard.len() == 1 {
        json!({"tools": [call("brief", json!({"brief": brief})), spawn("Apples"), spawn("Pears"), spawn("Plums")]})
    } else if last.contains("has landed on fm/w1") && landed.sum::<usize>() == 3 {
        call("change_enqueue", json!({"workstreamId": "W1"}))
    } else if last.contains("has landed on main") {
        call("close", json!({"workstreamId": "W1", "why": "It has landed."}))
    } else {
        json!({"text": "Noted."})
    }
}

fn reviewer(heard: &[Heard]) -> Value {
    let finding = json!([{"path": "apples.n", "line": 1, "text": "It is misspelt.", "blocking": true}]);
    let report = |blocking, findings| {
        call(
            "report",
            json!({"blocking": blocking, "nonBlocking": 0, "summary": "Read.", "findings": findings}),
        )
    };
    match heard {
        [_] => bash("cat apples.n"),
        [_, read] if read.results.contains("lrage") => report(1, finding),
        [_, _] => report(0, json!([])),
        _ => json!({"text": "Reviewed."}),
    }
}

/// Pears and Plums hold their first turn until Apples has landed.
fn writer(title: &str, heard: &[Heard]) -> Value {
    let last = heard.last().unwrap();
    let merge = "git merge fm/w1-numbers";
    let mut step = match (title, heard.len()) {
        ("Apples", 1) => commit(&[("apples.n", "lrage"), ("list.txt", "apples")]),
        ("Pears", 1) => commit(&[("pears.n", "small"), ("list.txt", "pears")]),
        ("Plums", 1) => commit(&[("plums.n", "large")]),
        _ if last.words.contains("apples.n:1 (blocking): It is misspelt.") => {
            commit(&[("apples.n", "large")])
        }
        _ if last.words.contains("conflicts in list.txt") && last.words.contains(merge) => bash(merge),
        _ if last.results.contains("CONFLICT") => commit(&[("list.txt", "both")]),
        _ if last.words.contains("large numbers: 2") => commit(&[("plums.n", "small")]),
        _ => json!({"text": "Done."}),
    };
    if heard.len() == 2 && title != "Apples" {
        step["hold"] = "apples".into();
    }
    step
}

fn direct(heard: &[Heard]) -> Step {
    let first = &heard[0].words;
    let title =
        ["Apples", "Pears", "Plums"].into_iter().find(|it| first.contains(&format!("of order W1: {it}.")));
    let step = match title {
        Some(title) => writer(title, heard),
        None if first.contains("Review change") => reviewer(heard),
        None => lead(heard),
    };
    serde_json::from_value(step).unwrap()
}

fn changes(world: &World) -> Vec<Value> {
    world.json(&["train", "--all", "--json"])
}

#[test]
fn work_that_is_sent_back_conflicts_or_breaks_the_check_is_mended_and_lands() {
    let world = claude_world();
    set(&world, "max_agents", "5");
    set(&world, "agents.disk_gb", "0");
    world.ok(&["config", "set", "--project", "check", CHECK]);
    world.model().direct(direct);
    let git = |command: &str| shell(&world, &format!("git {command}")).success();
    let before = git("rev-parse main");
    world.ok(&["lead", "--detach", "--no-plan", "Count the fruit"]);
    world.model().wait_for_hold("apples");
    wait_until("Apples to land", || changes(&world).first().is_some_and(|it| it["state"] == "merged"));
    world.model().release("apples");
    wait_until("all three to land", || {
        changes(&world).iter().filter(|it| it["state"] == "merged").count() == 3
    });

    let (id, _) = request(&world, "land C4 on main");
    let diff = world.ok(&["inbox", &id]);
    ["+large", "pears.n", "plums.n", "+both"].iter().for_each(|part| assert_contains(&diff, part));
    assert_eq!(git("rev-parse main"), before);
    world.ok(&["allow", &id]);
    wait_until("the order to be closed", || world.json::<Vec<Value>>(&["orders", "--json"]).is_empty());
    assert_eq!(
        shell(&world, "cat apples.n pears.n plums.n list.txt; git status --short").stdout,
        "large\nsmall\nsmall\nboth\n"
    );

    let histories: String = ["C1", "C2", "C3"].map(|id| world.ok(&["train", id])).concat();
    for words in ["sent back by T4", "it conflicts in list.txt", "the check fails with it"] {
        assert_contains(&histories, words);
    }
    wait_until("the branches that fm made to be gone", || git("branch") == "* main");
    wait_until("only the train's own worktree to be left", || git("worktree list").lines().count() == 2);
    expect_empty(&world);
}
