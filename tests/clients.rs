//! Several clients on one session: who sees what, who sets the size, and one that falls behind.

use testkit::{Signal, Size, Terminal, World, process};

use crate::support::*;

#[track_caller]
fn watch(world: &World, size: Size) -> Terminal {
    attach_by(world, "s", || world.terminal(&["attach", "--read-only", "s"], size))
}

#[test]
fn all_clients_see_and_type_and_one_can_leave() {
    let world = world();
    let (stub, mut first) = Stub::attached(&world, "s", SIZE);
    let second = attach(&world, "s", SIZE);
    stub.expect_connected(&first);
    stub.expect_connected(&second);
    detach(&world, "s", &mut first);
    stub.expect_connected(&second);
}

#[test]
fn a_lone_client_sets_the_size() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    for size in [SMALL, LARGE] {
        let mut terminal = attach(&world, "s", size);
        stub.wait_for_size(size);
        detach(&world, "s", &mut terminal);
        assert_eq!(stub.size(), size);
    }
}

#[test]
fn the_size_follows_who_typed_last_and_returns_when_they_leave() {
    let world = world();
    let (stub, first) = Stub::attached(&world, "s", SIZE);
    stub.expect_connected(&first);
    let mut second = attach(&world, "s", LARGE);
    assert_eq!(stub.size(), SIZE);
    for (terminal, size) in [(&second, LARGE), (&first, SIZE), (&second, LARGE)] {
        stub.expect_connected(terminal);
        stub.wait_for_size(size);
    }
    detach(&world, "s", &mut second);
    stub.wait_for_size(SIZE);
}

#[test]
fn focus_and_mouse_motion_are_not_typing() {
    let world = world();
    let (stub, first) = Stub::attached(&world, "s", SIZE);
    stub.print(MANY_MODES);
    stub.expect_connected(&first);
    let second = attach(&world, "s", LARGE);
    second.write("\x1b[<35;3;3M\x1b[I");
    stub.input_through("\x1b[I");
    stub.expect_no_input();
    assert_eq!(stub.size(), SIZE);
}

#[test]
fn a_client_of_another_size_sees_a_cropped_drawing() {
    let world = world();
    let (stub, first) = Stub::attached(&world, "s", SIZE);
    first.write("x");
    stub.expect_input("x");
    let mut small = attach(&world, "s", SMALL);
    stub.print(&format!("{}\nsecond row", "0123456789".repeat(8)));
    small.wait_for_text("second row");
    small.screen(|screen| {
        assert_eq!(screen.rows()[..2], ["0123456789".repeat(4), "second row".into()]);
        assert!(screen.modes().alternate_screen);
    });
    detach(&world, "s", &mut small);
}

#[test]
fn a_read_only_client_sees_but_neither_types_nor_sets_the_size() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    let size = stub.size();
    let mut watcher = watch(&world, SIZE);
    watcher.write("rm -rf\r\x03");
    watcher.resize(LARGE);
    stub.print("on show");
    watcher.wait_for_text("on show");
    detach(&world, "s", &mut watcher);
    stub.expect_no_input();
    assert_eq!(stub.size(), size);
}

#[cfg(target_os = "linux")]
#[test]
fn a_stopped_client_holds_up_nobody_and_is_redrawn() {
    let world = world();
    let (stub, stopped) = Stub::attached(&world, "s", SIZE);
    let other = watch(&world, SIZE);
    let server = process::inspect(world.status().server_pid);
    let heap_kb = || server.status().unwrap().rssanon.unwrap();
    let before = heap_kb();

    stopped.signal(Signal::STOP);
    stub.begin(&format!("yes {} | head -c 50000000", "flood-".repeat(13)));
    assert_eq!(world.session("s").clients, 2);
    stub.print("\nthe end\n");
    other.wait_for_text("the end");
    let grown = heap_kb().saturating_sub(before);
    assert!(grown < 20_000, "the server grew by {grown} KB");

    stopped.signal(Signal::CONT);
    let expected = other.screen(|screen| screen.text());
    stopped.wait_until("the same screen as the other client's", |screen| screen.text() == expected);
    stub.expect_connected(&stopped);
}

#[test]
fn a_terminal_that_stops_reading_gets_the_modes_it_missed() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.expect_connected(&terminal);
    terminal.set_reading(false);
    stub.run("seq 700000");
    stub.print(MANY_MODES);
    stub.run("seq 700000; echo the end");
    wait_for_screen(&world, "s", "the end");

    terminal.set_reading(true);
    let modes = bare_screen(MANY_MODES, SIZE).modes();
    terminal.wait_until("a redraw", |screen| screen.contains("the end") && screen.modes() == modes);
    stub.expect_connected(&terminal);
}
