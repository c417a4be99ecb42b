//! `fm park`, `resume` and `relaunch`, parking by a setting, and a reboot.

use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;

use testkit::model::Kind;

use super::observed::hooked_world;
use super::prelude::*;

/// Starts a session, goes through one turn, and leaves it with no client.
#[track_caller]
fn in_background<'w>(world: &'w World, word: &str) -> Agent<'w> {
    let mut agent = Agent::start(world, &[]);
    agent.turn(word);
    agent.detach();
    agent
}

/// Sends a message, and returns the request that the model gets for it.
#[track_caller]
fn request_for(agent: &Agent, word: &str) -> String {
    agent.fm("send", &[word]);
    let request = wait_for("the request", || {
        let turns = agent.world.model().requests().into_iter().filter(|request| request.kind == Kind::Turn);
        turns.map(|request| request.body["messages"].to_string()).find(|body| body.contains(word))
    });
    agent.fm("wait", &[]);
    request
}

#[track_caller]
fn variable(agent: &Agent, name: &str) -> Option<String> {
    process::variable(agent.pid(), name)
}

#[test]
fn attach_send_and_resume_each_bring_back_the_same_session() {
    const ID: &str = "6f1c0de0-5d3a-4c5e-9b7a-0123456789ab";
    let world = claude_world();
    world.write("repo/sub/file", "");
    let first = scripted("first-prompt", json!([say("alpha")]));
    let mut command =
        world.fm(&["claude", "--session-id", ID, "--allowedTools", "Bash(risky *)", "--", &first]);
    command.current_dir(world.path("repo/sub")).env("ONLY_THEN", "yes");
    let mut agent = Agent::launch(&world, command);
    agent.expect_reply("alpha", "idle");
    agent.detach();

    for way in ["attach", "send", "resume"] {
        let pid = agent.pid();
        agent.fm("park", &[]);
        assert!(!process::is_alive(pid));
        let [row] = &world.json::<Vec<Value>>(&["ls", "--json"])[..] else { panic!("not one session") };
        assert_eq!((&row["state"], &row["pid"]), (&json!("parked"), &Value::Null));
        match way {
            "attach" => {
                agent.attach();
                agent.expect_reply("alpha", "idle");
                agent.detach();
            }
            "resume" => {
                agent.fm("resume", &[]);
                agent.expect("idle");
            }
            _ => {}
        }
        assert_contains(&request_for(&agent, &format!("after-{way}")), "alphaalpha");
        agent.fm("send", &[&scripted("go", json!([bash(&format!("risky {way}"))]))]);
        assert_eq!(agent.fm("wait", &[]), "idle");
        assert!(has_run(&world, way));
        assert_eq!(agent.row()["conversation"], ID);
        assert_eq!(process::cwd(agent.pid()), world.path("repo/sub"));
        assert_eq!(variable(&agent, "ONLY_THEN").as_deref(), Some("yes"));
    }
    assert_eq!(world.model().times_told("first-prompt"), 1);
    assert!(!agent.states().contains(&"exited".to_owned()));
}

#[test]
fn one_never_prompted_starts_afresh_as_does_one_just_cleared() {
    let world = claude_world();
    let mut agent = Agent::start(&world, &["--session-id", "6f1c0de0-5d3a-4c5e-9b7a-0123456789ab"]);
    agent.detach();
    agent.fm("park", &[]);
    request_for(&agent, "before-clear");

    agent.attach();
    let conversation = agent.row()["conversation"].clone();
    agent.enter("/clear");
    agent.expect_row("a new conversation", |row| row["conversation"] != conversation);
    agent.expect_turn_over("idle");
    agent.detach();
    agent.fm("park", &[]);
    assert!(!request_for(&agent, "after-clear").contains("before-clear"));
}

#[test]
fn one_started_with_continue_keeps_its_own_conversation() {
    let world = claude_world();
    in_background(&world, "alpha").fm("kill", &[]);
    let terminal = world.terminal(&["claude", "--continue"], LARGE);
    terminal.wait_for_text("alphaalpha");
    let live = world.sessions().into_iter().find(|session| session.state != "exited").unwrap();
    let mut agent = Agent { world: &world, id: live.id, terminal };
    agent.expect_turn_over("idle");
    agent.detach();
    agent.fm("park", &[]);
    in_background(&world, "newer").fm("kill", &[]);
    assert_contains(&request_for(&agent, "which-one"), "alphaalpha");
}

#[test]
fn one_in_a_worktree_of_claudes_own_comes_back_there_and_makes_no_other() {
    let world = claude_world();
    let mut agent = Agent::start(&world, &["--worktree"]);
    agent.turn("alpha");
    agent.detach();
    let place = || (process::cwd(agent.pid()), shell(&world, "git worktree list").success());
    let folder = place().0;
    assert_ne!(folder, world.repo());
    agent.fm("park", &[]);
    assert_contains(&request_for(&agent, "after-parking"), "alphaalpha");
    let (now, worktrees) = place();
    assert_eq!((now, worktrees.lines().count()), (folder, 2));
}

#[test]
fn what_is_at_work_is_not_parked() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    let pid = agent.pid();
    agent.start_streaming("reply");
    assert_contains(&world.run(&["park", &agent.id]).failure(1), "working");
    world.model().release("reply");
    agent.ask_permission("a");
    world.run(&["park", &agent.id]).failure(1);
    assert_eq!(agent.pid(), pid);

    start_idle(&world, "program");
    assert_contains(&world.run(&["park", "program"]).failure(1), "Claude");
}

#[test]
fn resuming_a_conversation_that_has_a_session_attaches_to_it() {
    let world = claude_world();
    let mut agent = in_background(&world, "alpha");
    let (conversation, pid) = (text(&agent.row()["conversation"]), agent.pid());
    agent.fm("resume", &[]);
    for parked in [false, true] {
        if parked {
            agent.fm("park", &[]);
        }
        let open = || world.terminal(&["claude", "--resume", &conversation], LARGE);
        agent.terminal = attach_by(&world, &agent.id, open);
        agent.expect_reply("alpha", "idle");
        assert_eq!((agent.pid() != pid, world.sessions().len()), (parked, 1));
        agent.detach();
    }
}

#[test]
fn a_setting_parks_idle_sessions_unless_something_would_be_lost() {
    let world = claude_world();
    // 0.6 seconds.
    set(&world, "park.after_minutes", "0.01");
    let mut agent = Agent::start(&world, &[]);
    let pid = agent.pid();
    let stays = |why: &str| assert_throughout(A_WHILE * 2, why, || process::is_alive(pid));
    agent.turn("alpha");
    stays("a client keeps it");

    agent.terminal.write("half a thought");
    agent.terminal.wait_for_text("half a thought");
    agent.detach();
    stays("a draft keeps it");

    agent.attach();
    agent.terminal.write("\x15");
    agent.ask_permission("a");
    agent.detach();
    stays("a dialog keeps it");

    agent.attach();
    agent.choose("No");
    agent.complete(&[background("stall server")], "beta", "idle");
    agent.detach();
    stays("a background shell keeps it");
    world.kill_server();
    stays("a background shell keeps it after a crash");

    unstall(&world, "server");
    agent.expect("parked");
    assert!(!process::is_alive(pid));
    assert_contains(&request_for(&agent, "after-parking"), "betabeta");
    agent.expect("parked");
}

#[test]
fn relaunch_moves_idle_sessions_onto_the_new_claude() {
    let world = claude_world();
    let idle = in_background(&world, "alpha");
    let busy = Agent::start(&world, &[]);
    busy.start_streaming("reply");
    let pids = [idle.pid(), busy.pid()];

    let real = claude_code::program();
    world.script("claude", &format!("NEWER=yes exec '{}' \"$@\"", real.display()));
    world.ok(&["relaunch", "--idle"]);
    idle.expect_row("a new process", |row| row["state"] == "idle" && row["pid"] != pids[0]);
    assert_eq!(variable(&idle, "NEWER").as_deref(), Some("yes"));
    assert_contains(&request_for(&idle, "still-there"), "alphaalpha");
    assert_eq!((busy.pid(), &*busy.state()), (pids[1], "running"));

    // Whoever is attached comes along.
    world.model().release("reply");
    busy.expect_turn_over("idle");
    busy.fm("relaunch", &[]);
    busy.expect_row("a new process", |row| row["state"] == "idle" && row["pid"] != pids[1]);
    wait_for_clients(&world, &busy.id, 1);
    busy.turn("omega");
}

#[test]
fn after_a_reboot_all_are_parked_and_come_back() {
    let world = claude_world();
    let parked = in_background(&world, "alpha");
    parked.fm("park", &[]);
    let idle = in_background(&world, "beta");
    let mut blocked = Agent::start(&world, &[]);
    blocked.turn("gamma");
    blocked.ask_permission("a");
    blocked.detach();
    let ended = Agent::start(&world, &[]);
    ended.fm("kill", &[]);
    start_idle(&world, "program");

    // Stopped first, so that none of them sees another go.
    let all = world.processes();
    for signal in [Signal::STOP, Signal::KILL] {
        for pid in all.iter().filter_map(|&pid| rustix::process::Pid::from_raw(pid as i32)) {
            let _ = rustix::process::kill_process(pid, signal);
        }
    }
    wait_until("everything to end", || world.processes().is_empty());
    world.ok(&["daemon", "start"]);
    let agents = [(&parked, "alpha"), (&idle, "beta"), (&blocked, "gamma")];
    assert_eq!(agents.map(|(agent, _)| agent.state()), ["parked"; 3]);
    assert_eq!([ended.state(), world.session("program").state], ["exited"; 2]);

    world.ok(&["resume", "--all"]);
    for (agent, word) in agents {
        agent.expect("idle");
        assert_contains(&request_for(agent, &format!("back-to-{word}")), &word.repeat(2));
    }
    assert!(ended.state() == "exited" && !has_run(&world, "a"));
}

#[test]
fn with_no_environment_stored_it_gets_the_login_shells_as_it_is_now() {
    let world = hooked_world();
    let mut agent = Agent::launch(&world, world.command("claude"));
    agent.turn("alpha");
    agent.enter("/exit");
    agent.terminal.wait_for_exit();
    agent.expect("exited");

    for value in ["first", "second"] {
        write_profile(&world, &format!("echo a profile that talks\nexport FROM_PROFILE={value}\n"));
        agent.fm("resume", &[]);
        agent.expect("idle");
        assert_eq!(variable(&agent, "FROM_PROFILE").as_deref(), Some(value));
        assert_contains(&request_for(&agent, &format!("the-{value}-time")), "alphaalpha");
        agent.fm("kill", &[]);
    }
}

#[test]
fn a_resumed_session_reaches_an_ssh_agent_that_works() {
    let mut world = claude_world();
    let old = UnixListener::bind(world.path("agent-a")).unwrap();
    world.set_env("SSH_AUTH_SOCK", world.path("agent-a"));
    let agent = in_background(&world, "alpha");
    let reached = || -> Option<PathBuf> {
        let stream = UnixStream::connect(variable(&agent, "SSH_AUTH_SOCK")?).ok()?;
        stream.peer_addr().unwrap().as_pathname().map(ToOwned::to_owned)
    };
    agent.fm("park", &[]);
    agent.fm("resume", &[]);
    agent.expect("idle");
    assert_eq!(reached(), Some(world.path("agent-a")));

    agent.fm("park", &[]);
    drop(old);
    let _new = UnixListener::bind(world.path("agent-b")).unwrap();
    Output::of(world.fm(&["resume", &agent.id]).env("SSH_AUTH_SOCK", world.path("agent-b"))).success();
    agent.expect("idle");
    assert_eq!(reached(), Some(world.path("agent-b")));
}

#[test]
fn the_chosen_permission_mode_outlasts_parking() {
    let world = claude_world();
    let mut agent = Agent::start(&world, &[]);
    agent.turn("alpha");
    agent.press("\x1b[Z");
    agent.expect_row("the next mode", |row| row["permission_mode"] == "acceptEdits");
    agent.detach();
    agent.fm("park", &[]);
    agent.attach();
    agent.expect_reply("alpha", "idle");
    agent.terminal.wait_for_text("accept edits on");
}
