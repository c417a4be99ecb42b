//! States across a crash of the server, and what happens in a session while there is none.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;

use rustix::fs::OFlags;

use super::prelude::*;

with_and_without_status!(each_state_outlives_a_crash, what_happens_while_no_server_runs_is_noticed);

fn each_state_outlives_a_crash(world: World) {
    let agent = Agent::start(&world, &[]);
    let survives = |state: &str| {
        agent.expect(state);
        let (before, mark) = (agent.row(), agent.states().len());
        world.kill_server();
        assert_eq!(agent.state(), state);
        agent.expect_steady(state);
        let since = agent.states().split_off(mark.min(agent.states().len()));
        assert!(since.iter().all(|it| it == state), "{state} became {since:?}");
        assert_eq!(agent.row()["conversation"], before["conversation"]);
        wait_for_clients(&world, &agent.id, 1);
    };
    survives("idle");

    agent.start_streaming("reply");
    survives("running");
    world.model().release("reply");
    agent.expect_turn_over("idle");

    agent.ask_permission("alpha");
    survives("needs_approval");
    agent.choose("Yes");
    agent.expect_reply("alpha", "idle");

    agent.ask_question("beta");
    survives("asked_you");
    agent.dismiss("Postgres");
    agent.expect_turn_over("idle");

    agent.prompt(json!([usage_limit()]));
    survives("limited");
    agent.prompt(json!([{"error": 400}]));
    survives("failed");

    world.write("repo/changed", "");
    agent.complete(&[], "omega", "done");
    survives("done");

    agent.fm("park", &[]);
    world.kill_server();
    agent.expect_steady("parked");
}

/// Has Claude read `key` only once the server is dead, and lets a new one start when `happened` says so.
#[track_caller]
fn with_no_server(agent: &Agent, key: Option<&str>, happened: impl FnOnce()) {
    let (world, claude) = (agent.world, agent.pid());
    let deckd = world.status();
    let keeper = deckd.keeper_pid.unwrap();
    world.signal(keeper, Signal::STOP);
    if let Some(key) = key {
        world.signal(claude, Signal::STOP);
        wait_until("Claude to stop", || process::inspect(claude).stat().unwrap().state == 'T');
        let mut options = File::options();
        options.read(true).custom_flags(OFlags::NOCTTY.bits() as i32);
        let input = options.open(format!("/proc/{claude}/fd/0")).unwrap();
        agent.terminal.write(key);
        wait_until("the key to be waiting", || rustix::io::ioctl_fionread(&input).unwrap() > 0);
    }
    world.signal(deckd.server_pid, Signal::KILL);
    wait_until("the server to end", || !process::is_alive(deckd.server_pid));
    world.signal(claude, Signal::CONT);
    happened();
    world.signal(keeper, Signal::CONT);
    world.wait_for_status("a new server", |status| status.server_pid != deckd.server_pid);
}

fn what_happens_while_no_server_runs_is_noticed(world: World) {
    edit_json(&world, SETTINGS, |settings| {
        settings["hooks"] = json!({"Stop": hook("risky stop"), "PermissionRequest": hook("risky request")});
    });
    let agent = Agent::start(&world, &[]);
    let back_in = |state| {
        agent.expect_steady(state);
        wait_for_clients(&world, &agent.id, 1);
    };
    let wait_for_interruptions = |count| {
        let transcripts = "cat ../home/.claude/projects/*/*.jsonl";
        wait_until("Claude to note the interruption", || {
            shell(&world, transcripts).stdout.matches("[Request interrupted by user").count() >= count
        });
    };

    agent.start_streaming("alpha");
    with_no_server(&agent, None, || {
        world.model().release("alpha");
        wait_for_run(&world, "stop");
    });
    back_in("idle");

    agent.prompt(json!([{"hold": "ask", "tool": "Bash", "input": {"command": "risky a && stall tool"}}]));
    world.model().wait_for_hold("ask");
    with_no_server(&agent, None, || {
        world.model().release("ask");
        wait_for_run(&world, "request");
    });
    back_in("needs_approval");

    with_no_server(&agent, Some(&agent.key_for("Yes")), || wait_for_run(&world, "tool"));
    back_in("running");

    with_no_server(&agent, Some("\x1b"), || wait_for_interruptions(1));
    back_in("idle");

    agent.ask_permission("b");
    with_no_server(&agent, Some(&agent.key_for("No")), || wait_for_interruptions(2));
    back_in("idle");

    agent.start_streaming("omega");
    let claude = agent.pid();
    with_no_server(&agent, None, || world.signal(claude, Signal::KILL));
    agent.expect_steady("exited");
}

#[test]
fn the_trust_dialog_outlives_a_crash_of_either_half() {
    let world = claude_world();
    let agent = Agent::at_trust_dialog(&world);
    agent.expect("needs_approval");
    world.kill_server();
    world.kill_keeper();
    agent.expect_steady("needs_approval");
    wait_for_clients(&world, &agent.id, 1);
    agent.trust();
    agent.turn("alpha");
    world.signal(agent.pid(), Signal::KILL);
    agent.expect("exited");
}
