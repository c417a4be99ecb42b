//! Plain `claude`, which deckd knows only by its hooks.

use super::prelude::*;

const EVENTS: [&str; 14] = [
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
];

/// A world in which the person's own Claude settings run `fm hook`.
pub fn hooked_world() -> World {
    let world = claude_world();
    edit_json(&world, SETTINGS, |settings| {
        EVENTS.iter().for_each(|event| settings["hooks"][event] = hook("fm hook"));
    });
    world
}

#[track_caller]
pub fn plain(world: &World) -> Agent<'_> {
    let agent = Agent::launch(world, world.command("claude"));
    agent.expect_turn_over("idle");
    agent
}

#[test]
fn it_is_listed_and_followed_through_turns_dialogs_and_clear() {
    let world = hooked_world();
    let mut agent = plain(&world);
    let row = agent.row();
    assert_eq!((&row["kind"], &row["cwd"]), (&json!("observed"), &json!(world.repo())));
    assert_eq!(agent.pid(), agent.terminal.pid());

    agent.prompt(json!([bash("risky a && stall tool"), question(), say("alpha")]));
    agent.expect_dialog("Yes", "needs_approval");
    agent.choose("Yes");
    wait_for_run(&world, "tool");
    agent.expect("running");
    unstall(&world, "tool");
    agent.expect_dialog("Postgres", "asked_you");
    agent.choose("Postgres");
    agent.expect_reply("alpha", "idle");

    agent.enter("/clear");
    agent.expect_row("a new conversation", |now| now["conversation"] != row["conversation"]);
    agent.expect_steady("idle");
    agent.prompt(json!([usage_limit()]));
    agent.expect("limited");

    agent.enter("/exit");
    agent.terminal.wait_for_exit();
    agent.expect_steady("exited");
    assert_eq!(world.sessions().len(), 1);
}

#[test]
fn what_fires_no_hook_is_noticed_too() {
    let world = hooked_world();
    let agent = plain(&world);
    agent.start_streaming("reply");
    agent.press("\x1b");
    agent.expect_steady("idle");

    agent.ask_permission("a");
    agent.choose("No");
    agent.expect_steady("idle");

    agent.ask_permission("b");
    world.kill_server();
    agent.expect_steady("needs_approval");
    agent.dismiss("No");
    agent.expect("idle");

    agent.start_streaming("last");
    agent.terminal.signal(Signal::KILL);
    agent.expect("exited");
}

#[test]
fn one_that_started_before_deckd_is_found() {
    let world = hooked_world();
    let terminal = Terminal::spawn(world.command("claude"), LARGE);
    claude_code::complete_turn(&terminal, "alpha");
    assert_eq!(world.run(&["status"]).code, 2, "a hook started deckd");
    world.ok(&["daemon", "start"]);
    let id = wait_for("the session", || world.sessions().pop()).id;
    let agent = Agent { world: &world, id, terminal };
    agent.expect_steady("idle");
    agent.expect_doing("alphaalpha");
}

#[test]
fn it_cannot_be_typed_into_but_can_be_ended() {
    let world = hooked_world();
    let mut agent = plain(&world);
    assert_contains(&world.run(&["send", &agent.id, "hello"]).failure(1), "adopt");
    agent.fm("kill", &[]);
    assert!(!agent.terminal.is_running());
    agent.expect("exited");
}

#[test]
fn a_managed_session_counts_each_event_once() {
    let world = hooked_world();
    let agent = Agent::start(&world, &[]);
    agent.turn("alpha");
    agent.wait_for_hooks("Stop", 1);
    agent.expect_steady("idle");
    assert_eq!(["SessionStart", "UserPromptSubmit", "Stop"].map(|name| agent.count_hooks(name)), [1; 3]);
    assert_eq!(world.sessions().len(), 1);
    assert_eq!(agent.row()["kind"], "managed");
}
