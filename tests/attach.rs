//! What a person finds on attaching, and the keys that end it.

use testkit::{Screen, Size, Terminal};

use crate::support::*;

#[test]
fn screen_cursor_and_pen_are_restored() {
    let world = world();
    let (stub, mut first) = Stub::attached(&world, "s", SIZE);
    let drawing = "plain \x1b[1;31mbold red\x1b[m \x1b[3;4;38;2;1;2;3;48;5;200mfancy\x1b[m 日本語 e\u{301}\n\
                   \x1b[44m\x1b[K\x1b[m\x1b[24;71Hthe corner\x1b[10;20H\x1b[7m";
    stub.print(drawing);
    first.wait_for_text("the corner");
    detach(&world, "s", &mut first);

    let second = attach(&world, "s", SIZE);
    second.wait_for_text("the corner");
    stub.print("inverse");
    wait_for_same(&second, &bare_screen(&format!("{drawing}inverse"), SIZE));
}

#[test]
fn state_that_does_not_show_is_restored_too() {
    // A primary screen under the alternate one, a scroll region, a saved cursor and half a sequence.
    let before = "underneath\n\x1b[?1049h\x1b[Htop\x1b[3;6r\x1b[20;5H\x1b7\x1b[6;1Hready\x1b[3";
    let after = ["2m\na\nb\nc\nd\x1b8saved", "\x1b[r\x1b[?1049l\x1b[m\x1b[5;1Hback"];
    let world = world();
    let (stub, mut first) = Stub::attached(&world, "s", SIZE);
    detach(&world, "s", &mut first);
    stub.print(before);

    let second = attach(&world, "s", SIZE);
    second.wait_for_text("ready");
    let mut output = before.to_owned();
    for more in after {
        stub.print(more);
        output += more;
        wait_for_same(&second, &bare_screen(&output, SIZE));
    }
}

#[track_caller]
fn wait_for_same(terminal: &Terminal, bare: &Screen) {
    let expected = bare.appearance();
    terminal
        .wait_until(&format!("this screen:\n{bare}\nbut found:"), |screen| screen.appearance() == expected);
}

#[test]
fn modes_set_long_ago_are_restored_and_a_paste_stays_one_paste() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    stub.print(MANY_MODES);
    stub.run("seq 170000");

    let terminal = attach(&world, "s", SIZE);
    let modes = bare_screen(MANY_MODES, SIZE).modes();
    terminal.wait_until("the program's modes", |screen| screen.modes() == modes);
    terminal.paste("one\ntwo\nthree");
    stub.expect_input("\x1b[200~one\rtwo\rthree\x1b[201~");
}

#[test]
fn the_title_is_restored() {
    let world = world();
    Stub::detached(&world, "s").print("\x1b]0;my title\x07shown");
    let terminal = attach(&world, "s", SIZE);
    terminal.wait_until("the title", |screen| screen.title() == "my title" && screen.contains("shown"));
}

#[test]
fn recent_history_lands_in_the_terminals_own_scrollback() {
    let world = world();
    let (stub, mut first) = Stub::attached(&world, "s", SIZE);
    detach(&world, "s", &mut first);
    stub.run("seq 1000");
    wait_for_screen(&world, "s", "1000");

    let terminal = shell_in_terminal(&world, "echo earlier work; exec fm attach s", SIZE);
    terminal.wait_for_text("1000");
    stub.expect_connected(&terminal);
    let rows = terminal.screen(|screen| [screen.scrollback(), screen.rows()].concat());
    assert_eq!(rows[0], "earlier work");
    let numbers: Vec<String> = rows.into_iter().filter(|row| row.parse::<u32>().is_ok()).collect();
    let history = numbers.len() - usize::from(SIZE.rows - 1);
    assert!((100..=200).contains(&history), "{history} lines of history");
    assert_numbered(&numbers.join("\n"), 1001 - numbers.len()..=1000);
}

#[test]
fn no_history_is_written_for_the_alternate_screen() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    stub.run("seq -f 'old %g' 300");
    stub.print("\x1b[?1049h\x1b[Hfull screen");
    wait_for_screen(&world, "s", "full screen");

    let terminal = attach(&world, "s", Size { rows: 40, cols: 120 });
    terminal.wait_for_text("full screen");
    assert_eq!(terminal.screen(|screen| screen.times_received("old 200")), 0);
}

#[test]
fn a_new_session_starts_where_the_cursor_is() {
    let world = world();
    world.ok(&["daemon", "start"]);
    let mut terminal = shell_in_terminal(&world, "echo before; fm run -- echo during; echo after", SIZE);
    assert_eq!(terminal.wait_for_exit(), 0);
    assert_eq!(terminal.screen(Screen::text), "before\nduring\nafter");
}

/// Ctrl-] as legacy, kitty, kitty with NumLock and modifyOtherKeys terminals send it.
const PREFIX_FORMS: [&str; 4] = ["\x1d", "\x1b[93;5u", "\x1b[93;133u", "\x1b[27;5;93~"];

#[test]
fn every_encoding_of_the_prefix_detaches_and_none_reaches_the_session() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    for prefix in PREFIX_FORMS {
        let mut terminal = attach(&world, "s", SIZE);
        terminal.write(format!("typed{prefix}d"));
        assert_detached(&mut terminal);
        wait_for_clients(&world, "s", 0);
        stub.expect_input("typed");
        stub.expect_no_input();
    }
}

#[test]
fn a_prefix_split_across_reads_detaches() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    for prefix in PREFIX_FORMS {
        // A lone ESC is a key of its own, so the earliest split that can be told from it comes after `ESC [`.
        let (head, tail) = prefix.split_at(prefix.len().min(4));
        let mut terminal = attach(&world, "s", SIZE);
        stub.expect_connected(&terminal);
        terminal.write_apart(&[head, tail, "d"]);
        assert_detached(&mut terminal);
        wait_for_clients(&world, "s", 0);
        stub.expect_no_input();
    }
}

#[test]
fn the_prefix_twice_sends_it_once() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    for prefix in PREFIX_FORMS {
        terminal.write(format!("{prefix}{prefix}d"));
        stub.expect_input(&format!("{prefix}d"));
    }
}

#[test]
fn the_prefix_inside_a_paste_is_text() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.print("\x1b[?2004h");
    terminal.wait_until("bracketed paste", |screen| screen.modes().bracketed_paste);
    terminal.paste(DETACH);
    stub.expect_input(&format!("\x1b[200~{DETACH}\x1b[201~"));
    stub.expect_connected(&terminal);
}

#[test]
fn the_prefix_can_be_changed() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    world.ok(&["config", "set", "attach.prefix", "C-b"]);
    let mut terminal = attach(&world, "s", SIZE);
    terminal.write(DETACH);
    stub.expect_input(DETACH);
    terminal.write("\x02d");
    assert_detached(&mut terminal);
    stub.expect_no_input();
}

#[test]
fn attach_exits_with_the_programs_status() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    let mut terminal = attach(&world, "s", SIZE);
    stub.begin("echo last words; exit 7");
    assert_eq!(terminal.wait_for_exit(), 7);
    terminal.wait_for_text("last words");
}

#[test]
fn attach_refuses_without_a_terminal() {
    let world = world();
    start_idle(&world, "s");
    let output = world.run(&["attach", "s"]);
    assert_ne!(output.code, 0);
    assert_contains(&output.stderr, "terminal");
}
