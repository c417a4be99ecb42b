//! Every way out of an attach gives the terminal back clean.

use testkit::{Signal, Terminal, World, process};

use crate::support::*;

/// Leaves a session that has changed all it can about the terminal, and checks that none of it remains.
#[track_caller]
fn leave(how: impl FnOnce(&World, &Stub, &Terminal)) -> (World, i32) {
    let world = world();
    let script =
        r#"sh -c 'echo $$ >client; exec fm attach s'; code=$?; printf '\033[H'; seq 100; exit $code"#;
    let stub = Stub::detached(&world, "s");
    let mut terminal = attach_by(&world, "s", || shell_in_terminal(&world, script, SIZE));
    stub.print(&format!("{MANY_MODES}\x1b[4h\x1b[?7l\x1b[3;9r\x1b[1;41mready"));
    terminal.wait_for_text("ready");
    assert!(terminal.screen(|screen| screen.modes().hidden_cursor));

    how(&world, &stub, &terminal);
    let code = terminal.wait_for_exit();
    assert_clean(&terminal);
    // What the shell prints afterwards scrolls the whole screen, in the default pen.
    terminal.screen(|screen| {
        assert_numbered(&screen.text(), 78..=100);
        assert_eq!(screen.cell(22, 0), bare_screen("1", SIZE).cell(0, 0));
    });
    drop(stub);
    (world, code)
}

#[test]
fn by_detaching() {
    let (world, code) = leave(|_, _, terminal| terminal.write(DETACH));
    assert_eq!(code, 0);
    assert_eq!(world.session("s").state, "running");
}

#[test]
fn by_a_signal_to_fm() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        let (world, code) =
            leave(|world, _, _| world.signal(world.read("repo/client").trim().parse().unwrap(), signal));
        assert_eq!(code, 128 + signal.as_raw());
        wait_for_clients(&world, "s", 0);
        assert_eq!(world.session("s").state, "running");
    }
}

/// A debug build panics on this signal.
#[cfg(debug_assertions)]
#[test]
fn by_a_panic() {
    let (world, code) =
        leave(|world, _, _| world.signal(world.read("repo/client").trim().parse().unwrap(), Signal::USR2));
    assert_eq!((code, world.session("s").state.as_str()), (1, "running"));
}

#[test]
fn by_the_program_exiting() {
    assert_eq!(leave(|_, stub, _| stub.begin("exit 3")).1, 3);
}

#[test]
fn by_the_program_being_killed() {
    assert_eq!(leave(|world, _, _| world.signal(world.session("s").pid.unwrap(), Signal::KILL)).1, 137);
}

#[test]
fn by_the_daemon_stopping() {
    assert_ne!(leave(|world, _, _| drop(world.ok(&["daemon", "stop"]))).1, 0);
}

#[test]
fn by_detaching_in_the_middle_of_a_frame() {
    let world = world();
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    stub.print("\x1b[?2026hhalf a frame\x1b]0;half a title");
    wait_for_screen(&world, "s", "half a frame");
    detach(&world, "s", &mut terminal);
}

#[test]
fn closing_the_terminal_ends_the_client_and_not_the_session() {
    let world = world();
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    terminal.write("half a prompt");
    stub.expect_input("half a prompt");
    terminal.hang_up();
    terminal.wait_for_exit();
    wait_for_clients(&world, "s", 0);
    stub.expect_no_input();
    assert!(process::is_alive(world.session("s").pid.unwrap()));
}
