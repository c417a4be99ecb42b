//! Checklists, nudges and images, and what a lead is given so that it carries on.

use testkit::model::Kind;

use super::prelude::*;
use super::team::tasks::{open_order, spawn, task_in, tool};
use super::team::tools::rig::{Caller, assert_refused, stub_world};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01";

fn listed(world: &World, args: &[&str], field: &str) -> Vec<String> {
    world.json::<Vec<Value>>(&[args, &["--json"]].concat()).iter().map(|it| text(&it[field])).collect()
}

#[test]
fn a_checklist_and_nudges_outlive_a_crash_and_looking_at_the_lead_clears_its_nudges() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    let order = lead.order();
    let items = json!([{"text": "Sell socks", "link": {"workstreamId": order}}, {"text": "Ship them", "state": "doing"}]);
    assert_eq!(lead.ok("checklist", json!({"items": items}))["items"][0]["link"]["workstreamId"], order);
    assert_refused(
        lead.call("checklist", json!({"items": [{"id": 1, "link": {"taskId": "T9"}}]})),
        "no task T9",
    );
    lead.ok("nudge", json!({"reason": "the sock page"}));
    world.kill_server();

    assert_eq!(listed(&world, &["checklist"], "state"), ["todo", "doing"]);
    assert_contains(&world.ok(&["orders", "W1"]), "1 todo: Sell socks (W1)");
    assert_contains(&lead.run("fm nudges clear", "").failure(1), "only the person");
    assert_eq!(listed(&world, &["nudges"], "text"), ["the sock page"]);
    world.ok(&["seen", "lead"]);
    assert!(listed(&world, &["nudges"], "text").is_empty());
}

#[test]
fn an_image_is_copied_only_from_its_agents_folder_and_opened_in_the_viewer() {
    let mut world = stub_world();
    world.set_env("DISPLAY", ":0");
    world.script("xdg-open", &format!("cp \"$1\" {0}.new; mv {0}.new {0}", world.path("viewed").display()));
    let lead = Caller::lead(&world);
    let task = lead.spawn(&lead.order(), json!({"kind": "read"}));
    let reader = lead.task(&task);
    let own = std::path::PathBuf::from(text(&lead.ok("agents", json!({}))["tasks"][0]["worktree"]));
    std::os::unix::fs::symlink(world.write("private.png", PNG), own.join("link.png")).unwrap();
    world.write(own.join("script.png"), "#!/bin/sh\necho hello\n");
    world.write(own.join("huge.png"), [PNG, &vec![0; 25 << 20]].concat());
    for (path, why) in [
        ("link.png", "is outside"),
        ("script.png", "no PNG"),
        ("huge.png", "25 MB"),
        ("none.png", "no such file"),
    ] {
        assert_refused(reader.call("chat_image", json!({"path": path})), why);
    }

    let shot = world.write(own.join("-shot.desktop"), PNG);
    let id = text(&reader.ok("chat_image", json!({"path": "-shot.desktop"}))["attachmentId"]);
    std::fs::remove_file(shot).unwrap();
    world.kill_server();
    assert_eq!(listed(&world, &["image", "ls", "W1"], "task"), ["T1"]);
    assert!(listed(&world, &["image", "ls"], "path")[0].ends_with(".png"));
    world.ok(&["image", "open", &id]);
    assert_eq!(wait_for("the viewer", || std::fs::read(world.path("viewed")).ok()), PNG);
}

/// All that the model has before it when `who`, the lead or the Navi, is next given `word`.
pub fn context_at(world: &World, who: &str, word: &str) -> String {
    world.ok(&[who, "--detach", word]);
    let context = wait_for(&format!("the model to be given {word}"), || {
        let turns = world.model().requests().into_iter().filter(|it| it.kind == Kind::Turn);
        turns.map(|it| it.body["messages"].to_string()).find(|it| it.contains(word))
    });
    world.ok(&["wait", who]);
    context
}

pub fn compact(world: &World, who: &str) {
    world.ok(&["send", "--command", who, "/compact"]);
    wait_until("the compaction", || world.ok(&["events", who]).contains("PostCompact"));
}

#[test]
fn a_conversation_is_given_its_work_again_unless_it_is_the_one_that_has_it() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    lead.ok("checklist", json!({"items": [{"text": "Sell socks"}]}));
    let id = world.ok(&["lead", "--find"]);
    let command = format!("fm recall --state {} --session {id} work", world.fm_home().display());
    let given = [("a", "startup"), ("a", "resume"), ("b", "clear"), ("a", "resume"), ("a", "compact")].map(
        |(conversation, cause)| {
            let hook =
                json!({"session_id": conversation, "hook_event_name": "SessionStart", "source": cause});
            lead.run(&command, hook.to_string()).success().contains("Sell socks")
        },
    );
    assert_eq!(given, [true, false, true, true, true]);
}

#[test]
fn a_lead_is_given_its_work_when_it_is_new_compacted_or_resumed_and_not_twice() {
    let world = open_order();
    spawn(&world, "Count socks", json!([say("alpha")]), json!({"kind": "read"}));
    task_in(&world, "T1", "done");
    // Enough to fill the hook's text.
    let items = (0..50).map(|n| json!({"text": format!("Step{n}. {}", "long ".repeat(38))}));
    tool(&world, "checklist", json!({"items": items.collect::<Value>()}));

    let context = context_at(&world, "lead", "aardvark");
    for part in ["W1 \\\"A shop\\\"", "T1 \\\"Count socks\\\" (W1) is done", "Step40.", " more"] {
        assert_contains(&context, part);
    }

    tool(&world, "checklist", json!({"items": [{"text": "Sell socks"}], "replace": true}));
    compact(&world, "lead");
    let context = context_at(&world, "lead", "badger");
    assert!(
        context.contains("Sell socks") && context.contains("Count socks") && !context.contains("Step40."),
        "{context}"
    );

    world.ok(&["park", "lead"]);
    assert_eq!(context_at(&world, "lead", "coyote").matches("Sell socks").count(), 1);
    world.ok(&["park", "lead"]);
    tool(&world, "checklist", json!({"items": [{"text": "Darn socks"}]}));
    assert_contains(&context_at(&world, "lead", "dingo"), "Darn socks");
}
