//! Typing into a session from the board: beside the list, and attached.

use super::*;

/// Where `text` starts, as a mouse report gives it: column and row, from 1.
#[track_caller]
fn place(board: &Terminal, text: &str) -> (usize, usize) {
    board.wait_for_text(text);
    let find = |(y, row): (usize, &String)| Some((row.split_once(text)?.0.chars().count() + 1, y + 1));
    board.screen(Screen::rows).iter().enumerate().find_map(find).unwrap()
}

#[test]
fn keys_pastes_and_the_mouse_arrive_as_the_session_expects() {
    let world = world();
    let stub = Stub::detached(&world, "stub");
    let board = open(&world);
    board.write("\t");
    let plain = "qé日 \r\t\x7f\x03\x1a\x1c\n\0\x1bx\x1b[A\x1b[1;5C\x1b[Z\x1b[3~\x1bOP\x1b[15~";
    board.write(plain);
    stub.expect_input(plain);
    board.write(format!("{ESCAPE}\x1b[99;5u\x1b[13;2u\x1d\x1d"));
    stub.expect_input("\x1b\x03\r\x1d");
    board.write("\x1b");
    stub.expect_input("\x1b");
    board.paste("one\ntwo");
    stub.expect_input("one\rtwo");
    // More than one read takes.
    board.write("0123456789".repeat(500));
    stub.expect_input(&"0123456789".repeat(500));

    stub.print("\x1b[?1h\x1b[?2004h\x1b[?1002h\x1b[?1006h\x1b[>1u\x1b[3;5Htarget");
    let (x, y) = place(&board, "target");
    board.write(format!("\x1b[A\x1b[13;2u\x1b[<0;{x};{y}M\x1b[<0;{x};{y}m\x1b[<64;{x};{y}M"));
    stub.expect_input("\x1bOA\x1b[13;2u\x1b[<0;5;3M\x1b[<0;5;3m\x1b[<64;5;3M");
    let long = "a line of a long paste\n".repeat(10_000);
    board.paste(&long);
    stub.expect_input(&format!("\x1b[200~{}\x1b[201~", long.replace('\n', "\r")));

    board.write(DETACH);
    wait_for_clients(&world, "stub", 0);
    // However quickly the person leaves again.
    board.write(format!("\tbrief{DETACH}"));
    stub.expect_input("brief");
}

#[test]
fn only_typing_resizes_a_session_and_two_typists_are_flagged() {
    let world = world();
    let stub = Stub::detached(&world, "stub");
    let before = stub.size();
    stub.print("corner");
    let board = open(&world);
    board.wait_for_text("corner");
    assert_eq!(stub.size(), before);

    board.write("\t");
    for size in [WIDE, LARGE] {
        board.resize(size);
        board.wait_to_pass(|| {
            let (has, (x, y)) = (stub.size(), place(&board, "corner"));
            let room = (usize::from(size.rows) - y, usize::from(size.cols) + 1 - x);
            (room == (has.rows.into(), has.cols.into())).then_some(()).ok_or(format!("{has:?} in {room:?}"))
        });
    }
    press(&board, "x", "you typed last");
    let other = attach(&world, "stub", SIZE);
    other.write("y");
    board.wait_for_text("two typing");
    stub.expect_input("xy");
}

#[test]
fn keys_for_a_session_that_has_just_ended_are_not_the_boards() {
    let world = world();
    start(&world, "short", "stty raw; echo re''ady; head -c1");
    let mut board = open(&world);
    board.wait_for_text("ready");
    press(&board, "\t", "typing");
    wait_until("a key to come too late", || {
        board.write("q");
        board.screen(|screen| screen.contains("not sent"))
    });
    wait_for_board(&board);
    assert!(board.is_running());
    press(&board, "n", "Repository");
}

#[test]
fn enter_attaches_and_the_detach_key_returns() {
    let world = world();
    let stub = Stub::detached(&world, "stub");
    let mut board = open(&world);
    let modes = board.screen(Screen::modes);
    stub.print(MANY_MODES);
    for leave in [DETACH, "", "exit"] {
        board.write("\r");
        stub.wait_for_size(WIDE);
        board.wait_until("the session's modes", |screen| screen.modes().kitty_keys == 5);
        board.write("hello");
        stub.input_through("hello");
        match leave {
            DETACH => board.write(DETACH),
            "exit" => stub.begin("exit 3"),
            _ => {
                // A signal for the board does not wait for the person to come back.
                board.signal(Signal::TERM);
                assert_eq!(board.wait_for_exit(), 128 + Signal::TERM.as_raw());
                assert_clean(&board);
                board = open(&world);
            }
        }
        wait_for_board(&board);
        assert_eq!(board.screen(Screen::modes), modes);
    }
    // Not by a key, as those are still taken to be the ended session's.
    board.signal(Signal::TERM);
    assert_eq!(board.wait_for_exit(), 128 + Signal::TERM.as_raw());
    assert_clean(&board);
}
