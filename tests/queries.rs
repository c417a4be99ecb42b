//! deckd answers a program's queries once, and the terminal's answers to fm stay with fm.

use testkit::{Replies, Screen, Terminal, wait_until};

use crate::support::*;

const DA1: &str = "\x1b[c";

#[track_caller]
fn expect_one_reply(stub: &Stub) {
    stub.print(DA1);
    let reply = stub.input_through("c");
    assert!(reply.starts_with("\x1b[?") && reply.matches('\x1b').count() == 1, "{reply:?}");
    assert_ne!(reply, Screen::DA1_REPLY, "the reply came from a client's terminal");
    stub.expect_no_input();
}

#[test]
fn a_query_gets_one_reply_with_any_number_of_clients() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    expect_one_reply(&stub);
    let mut terminals = Vec::new();
    for _ in 0..2 {
        terminals.push(attach(&world, "s", SIZE));
        expect_one_reply(&stub);
    }
    // A reply from a terminal would be ahead of the keys that it sends now.
    terminals.iter().for_each(|terminal| stub.expect_connected(terminal));
}

#[test]
fn an_old_query_is_not_replayed_by_attaching_or_by_a_crash() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    expect_one_reply(&stub);
    for _ in 0..3 {
        let mut terminal = attach(&world, "s", SIZE);
        stub.expect_connected(&terminal);
        detach(&world, "s", &mut terminal);
    }
    world.kill_server();
    stub.expect_no_input();
}

#[test]
fn the_cursor_position_is_reported() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    stub.print("\x1b[7;10Habc\x1b[6n");
    stub.expect_input("\x1b[7;13R");
}

#[test]
fn colours_are_those_of_the_last_client() {
    let world = world();
    let (stub, mut terminal) = Stub::attached(&world, "s", SIZE);
    stub.expect_connected(&terminal);
    detach(&world, "s", &mut terminal);
    stub.print("\x1b]10;?\x1b\\\x1b]11;?\x1b\\");
    stub.expect_input(&[Screen::FOREGROUND_REPLY, Screen::BACKGROUND_REPLY].concat());
}

#[test]
fn a_terminal_that_never_replies_works_all_the_same() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    let open = || Terminal::spawn_with(world.fm(&["attach", "s"]), SIZE, Replies::Off);
    let mut terminal = attach_by(&world, "s", open);
    stub.expect_connected(&terminal);
    expect_one_reply(&stub);
    detach(&world, "s", &mut terminal);
}

#[test]
fn late_replies_among_typed_keys_do_not_reach_the_session() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    let terminal = Terminal::spawn_with(world.fm(&["attach", "s"]), SIZE, Replies::Off);
    wait_until("fm's queries", || terminal.screen(|screen| screen.times_received(DA1)) == 1);
    let replies = [Screen::FOREGROUND_REPLY, Screen::BACKGROUND_REPLY, Screen::DA1_REPLY];
    terminal.write(format!("a{}c", replies.join("b")));
    stub.expect_input("abbc");
}
