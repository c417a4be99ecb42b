//! Decisions and memory.

mod decisions;
mod files;

use super::prelude::*;
use super::team::tasks::{call, open_order, spawn, task_in};

/// What the model was sent, besides its tools, when it was last told `word`.
fn sent_with(world: &World, word: &str) -> String {
    let turns =
        || world.model().requests().into_iter().rev().filter(|it| it.kind == testkit::model::Kind::Turn);
    wait_for(word, || turns().map(|it| it.body["messages"].to_string()).find(|it| it.contains(word)))
}

#[test]
fn a_new_lead_starts_with_what_an_earlier_one_wrote_and_another_projects_lead_cannot_read_it() {
    let world = open_order();
    let steps = json!([
        call("decide", json!({"key": "api.paging", "value": "by aardvark", "scope": "project"})),
        call("decide", json!({"key": "shop.colour", "value": "dingo brown"})),
        call("remember", json!({"scope": "project", "text": "Build with badger."})),
        call("remember", json!({"scope": "project", "topic": "releases", "text": "Tag with camel."})),
        call("remember", json!({"scope": "user", "text": "Answer in emu."})),
    ]);
    world.ok(&["lead", "--detach", &scripted("First", steps)]);
    wait_for("the last entry", || world.model().results("mcp__fm__remember", "emu").pop());
    world.ok(&["kill", "lead"]);
    world.ok(&["rm", "lead"]);
    world.kill_server();

    let look = json!([
        call("memory_read", json!({"topic": "releases"})),
        call("decisions_search", json!({"query": "D1"})),
    ]);
    let found = |tool: &str, word: &str, nth: usize| {
        wait_for(tool, || world.model().results(tool, word).into_iter().nth(nth))
    };
    world.ok(&["lead", "--detach", &scripted("Second-lead", look.clone())]);
    assert_contains(&found("mcp__fm__memory_read", "releases", 0), "Tag with camel.");
    assert_contains(&found("mcp__fm__decisions_search", "D1", 0), "by aardvark");
    spawn(&world, "Own-task", json!([]), json!({"kind": "read"}));
    task_in(&world, "T1", "done");
    for sent in [sent_with(&world, "Second-lead"), sent_with(&world, "You are task")] {
        assert!(!sent.contains("First @@"), "it is the earlier conversation");
        for told in
            ["D1 api.paging: by aardvark", "(for W1): dingo", "- Build with badger.", ": releases", "in emu."]
        {
            assert_contains(&sent, told);
        }
    }

    world.ok(&["kill", "lead"]);
    shell(&world, "git clone --quiet . ../other").success();
    edit_json(&world, "home/.claude.json", |it| {
        it["projects"][world.path("other").to_str().unwrap()] = json!({"hasTrustDialogAccepted": true})
    });
    let mut other = world.fm(&["lead", "--detach", &scripted("Other-lead", look)]);
    Output::of(other.current_dir(world.path("other"))).success();
    assert_contains(&found("mcp__fm__memory_read", "releases", 1), "this project has none");
    assert_contains(&found("mcp__fm__decisions_search", "D1", 1), "no decision D1 in this project");
    let sent = sent_with(&world, "Other-lead");
    assert!(
        sent.contains("Answer in emu.")
            && !["aardvark", "badger", "camel", "dingo"].iter().any(|it| sent.contains(it))
    );
}
