//! What is running goes on when fm's file is replaced, moved or removed.

use std::fs;

use super::prelude::*;
use super::team::tasks::{call, spawn, task_in, tool};

const OUTDATED: &str = "deckd is older than the installed fm";

#[test]
fn sessions_tasks_and_the_board_outlast_a_replaced_a_moved_and_a_removed_fm() {
    let world = claude_world();
    let installed = world.install(FM.as_ref(), "fm");
    set(&world, "max_agents", "1");
    set(&world, "agents.disk_gb", "0");
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    world.ok(&["config", "set", "--project", "review", "none"]);
    edit_json(&world, SETTINGS, |settings| {
        settings["statusLine"] = json!({"type": "command", "command": ": >$TMPDIR/line.ran"})
    });
    tool(&world, "brief", super::brief("A plan"));

    // Only fm's hook allows a task's `touch`, and only its bridge brings a tool's result.
    let fates = ["replaced", "moved", "removed"];
    let work = |word: &str| {
        [bash(&format!("touch {word} && rm {word}")), call("update_task", json!({"notes": word}))]
    };
    let steps = fates.iter().flat_map(|fate| {
        let [mut hooked, bridged] = work(fate);
        hooked["hold"] = (*fate).into();
        [hooked, bridged]
    });
    spawn(&world, "One", steps.chain([say("alpha")]).collect(), json!({}));
    spawn(&world, "Two", work("queued").into_iter().chain([say("beta")]).collect(), json!({}));
    let server = world.status().server_pid;
    let board = world.terminal(&[], LARGE);
    board.wait_for_text("One");

    // From here to the end, the test runs no fm.
    let moved = world.path("tmp/fm");
    for fate in fates {
        world.model().wait_for_hold(fate);
        match fate {
            "replaced" => drop(world.install(FM.as_ref(), "fm")),
            "moved" => fs::rename(&installed, &moved).unwrap(),
            _ => {
                fs::remove_file(&moved).unwrap();
                world.signal(server, Signal::KILL);
            }
        }
        let _ = fs::remove_file(world.path("tmp/line.ran"));
        world.model().release(fate);
        wait_until("the tool's result", || !world.model().results("mcp__fm__update_task", fate).is_empty());
        wait_for_run(&world, "line");
    }
    wait_until("the queued task", || !world.model().results("mcp__fm__update_task", "queued").is_empty());
    for word in fates.into_iter().chain(["queued"]) {
        assert_contains(&world.model().results("mcp__fm__update_task", word)[0], "T");
    }
    // The audit is a command of the board's.
    board.write(":audit\r");
    board.wait_for_text("touch queued");

    std::os::unix::fs::symlink(FM, installed).unwrap();
    assert_eq!(task_in(&world, "T1", "done")["result"], "alphaalpha");
    assert_eq!(task_in(&world, "T2", "done")["result"], "betabeta");
}

#[test]
fn the_hooks_of_a_plain_claude_outlast_a_moved_fm_until_deckd_stops() {
    let world = claude_world();
    let old = world.install(FM.as_ref(), "old-fm");
    shell(&world, "old-fm init && old-fm daemon start").success();
    let agent = Agent::launch(&world, world.command("claude"));
    fs::rename(old, world.path("tmp/fm")).unwrap();
    agent.turn("alpha");
    wait_until("its last words", || agent.fm("events", &[]).contains("alphaalpha"));
    world.ok(&["daemon", "stop"]);
    assert!(!world.fm_home().join("bin/fm").exists());
}

#[test]
fn the_person_is_told_once_that_deckd_is_older() {
    let world = world();
    let is_told = || {
        let mut terminal = world.terminal(&["ls"], LARGE);
        assert_eq!(terminal.wait_for_exit(), 0);
        terminal.screen(|screen| screen.contains(OUTDATED))
    };
    start_idle(&world, "s");
    assert!(!is_told());
    world.install(FM.as_ref(), "fm");
    assert_eq!(world.run(&["ls"]).stderr, "");
    assert!(is_told() && !is_told());

    let install_again = || shell(&world, "touch ../bin/fm").success();
    install_again();
    world.terminal(&[], LARGE).wait_for_text(OUTDATED);
    install_again();
    world.ok(&["daemon", "restart"]);
    assert!(!is_told());
}
