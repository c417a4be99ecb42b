//! No crash or upgrade of deckd ends a session, drops a client or loses output.

use std::fs;
use std::os::unix::fs::MetadataExt;

use testkit::{Screen, Signal, process, wait_until};

use crate::support::*;

#[test]
fn numbered_lines_survive_ten_server_crashes_in_a_flood() {
    const LINES_A_CRASH: usize = 40_000;
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    let seq = "seq -f '%.0f and some text'";
    for round in 0..10 {
        let server = world.status().server_pid;
        let (first, last) = (round * LINES_A_CRASH + 1, (round + 1) * LINES_A_CRASH);
        let crash = first + 9_000 + round * 2_347;
        // The program sends the signal itself while `cat` has a pipeful to write, so it always lands in full flow.
        stub.run(&format!(
            "{{ {seq} {first} {crash}; kill -9 {server}; {seq} {} {last}; }} | cat",
            crash + 1
        ));
        world.wait_for_status("a new server", |status| status.server_pid != server);
    }
    let total = 10 * LINES_A_CRASH;
    terminal.wait_for_text(&format!("{total} and"));
    let logs = world.ok(&["logs", "s"]);
    assert_numbered(&logs, 1..=total);
    assert_eq!(logs.lines().find(|line| line.split_once(' ').is_none_or(|it| it.1 != "and some text")), None);
    assert_numbered(&terminal.screen(Screen::text), total - 22..=total);
}

#[test]
fn a_server_crash_keeps_the_client_its_screen_and_its_scrollback() {
    let world = world();
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    stub.run("seq 100");
    terminal.wait_for_text("100");
    let scrollback = terminal.screen(Screen::scrollback);

    world.kill_server();
    wait_for_clients(&world, "s", 1);
    stub.print("101");
    terminal.wait_for_text("101");
    assert_numbered(&terminal.screen(Screen::text), 78..=101);
    assert_eq!(terminal.screen(Screen::scrollback), scrollback);
    stub.expect_connected(&terminal);
    detach(&world, "s", &mut terminal);
}

#[test]
fn modes_and_size_are_known_after_a_server_crash() {
    let world = world();
    let (stub, mut first) = Stub::attached(&world, "s", LARGE);
    stub.print(MANY_MODES);
    stub.run("seq 200000");
    detach(&world, "s", &mut first);
    world.kill_server();

    wait_for_screen(&world, "s", "200000");
    assert_numbered(&world.ok(&["screen", "s"]), 199_966..=200_000);
    let modes = bare_screen(MANY_MODES, LARGE).modes();
    attach(&world, "s", LARGE).wait_until("the program's modes", |screen| screen.modes() == modes);
}

#[test]
fn a_program_that_ends_while_no_server_runs_keeps_its_status_and_last_words() {
    let world = world();
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    let (pid, server) = (world.session("s").pid.unwrap(), world.status().server_pid);
    world.signal(server, Signal::STOP);
    stub.begin("echo last words; exit 7");
    wait_until("the program to end", || !process::is_alive(pid));
    world.signal(server, Signal::KILL);

    assert_eq!(terminal.wait_for_exit(), 7);
    terminal.wait_for_text("last words");
    assert_eq!(world.session("s").exit_code, Some(7));
    assert_eq!(world.ok(&["logs", "s"]), "last words");
}

#[test]
fn a_keeper_crash_ends_no_session_and_costs_only_its_exit_code() {
    let world = world();
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    world.kill_keeper();
    stub.expect_connected(&terminal);
    assert_eq!(run_to_end(&world, "later", "exit 3").exit_code, Some(3));

    stub.begin("exit 7");
    terminal.wait_for_exit();
    assert_clean(&terminal);
    assert_eq!(wait_for_end(&world, "s").exit_code, None);
}

#[test]
fn keeper_and_server_can_crash_in_turn() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    let pid = world.session("s").pid;
    for _ in 0..3 {
        world.kill_keeper();
        stub.expect_connected(&terminal);
        world.kill_server();
        stub.expect_connected(&terminal);
    }
    assert_eq!(world.session("s").pid, pid);
    world.ok(&["kill", "s"]);
    assert!(!process::is_alive(pid.unwrap()));
}

#[test]
fn losing_both_at_once_keeps_the_history() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.run("seq 1000");
    terminal.wait_for_text("1000");
    // With nobody left to hold the buffer that output is read into, only what has been written out is safe.
    assert_numbered(&world.ok(&["logs", "s"]), 1..=1000);
    drop(terminal);
    world.kill_deckd();

    assert_numbered(&world.ok(&["logs", "s"]), 1..=1000);
    assert_eq!(world.session("s").state, "exited");
}

#[cfg(target_os = "linux")]
#[test]
fn restart_moves_everything_onto_a_replaced_binary() {
    let world = world();
    world.install(FM.as_ref(), "fm");
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    stub.print(MANY_MODES);
    stub.expect_connected(&terminal);
    let modes = terminal.screen(Screen::modes);

    let new = fs::metadata(world.install(FM.as_ref(), "fm")).unwrap().ino();
    world.ok(&["daemon", "restart"]);
    let runs_new = |pid: u32| fs::metadata(format!("/proc/{pid}/exe")).is_ok_and(|exe| exe.ino() == new);
    let status = world.status();
    assert!(runs_new(status.server_pid) && runs_new(status.keeper_pid.unwrap()));
    wait_until("the client to run the new binary", || runs_new(terminal.pid()));

    stub.expect_connected(&terminal);
    assert_eq!(terminal.screen(Screen::modes), modes);
    stub.begin("exit 7");
    assert_eq!(terminal.wait_for_exit(), 7);
    assert_clean(&terminal);
}

#[test]
fn a_crashed_server_returns_although_its_binary_is_gone() {
    let world = world();
    let old = world.install(FM.as_ref(), "old-fm");
    shell(&world, "old-fm daemon start").success();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    fs::remove_file(old).unwrap();
    world.kill_server();
    world.kill_keeper();
    stub.expect_connected(&terminal);
}

#[test]
fn a_server_crash_in_the_middle_of_a_restart_ends_no_session() {
    let world = world();
    let session = start_idle(&world, "s");
    let (server, keeper) = (world.status().server_pid, world.status().keeper_pid.unwrap());
    world.signal(keeper, Signal::STOP);
    let mut restart = world.terminal(&["daemon", "restart"], SIZE);
    wait_until("the restart to begin", || world.read("fm/deckd.log").contains("restarting"));
    world.signal(server, Signal::KILL);
    world.signal(keeper, Signal::CONT);
    restart.wait_for_exit();
    world.wait_for_status("a new server", |status| status.server_pid != server);
    assert_eq!(world.session("s").pid, session.pid);
}

#[test]
fn a_removed_socket_comes_back() {
    let world = world();
    let session = start_idle(&world, "s");
    std::fs::remove_file(world.path("fm/deckd.sock")).unwrap();
    world.kill_server();
    assert_eq!(world.session("s").pid, session.pid);
}

#[test]
fn a_server_started_by_a_new_keeper_gets_the_store() {
    let world = world();
    run_to_end(&world, "s", "echo kept");
    for _ in 0..5 {
        world.kill_keeper();
        assert_eq!(world.kill_server().problems, [""; 0]);
    }
}
