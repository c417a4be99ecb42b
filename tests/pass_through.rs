//! While attached, bytes pass both ways unchanged.

use testkit::{Color, wait_until};

use crate::support::*;

#[test]
fn links_copying_colour_and_notifications_reach_the_terminal() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.expect_connected(&terminal);
    for sequence in [
        "\x1b]8;id=1;https://example.com/?a=b\x1b\\a link\x1b]8;;\x1b\\",
        "\x1b]52;c;Y29waWVk\x07",
        "\x1b[38;2;10;20;30mtrue colour\x1b[m",
        "\x1b[4:3;58:2::1:2:3;9mcurly and struck\x1b[m",
        "\x1b]0;a title; with a semicolon\x07",
        "\x1b]777;notify;Claude;done\x07",
        "\x1b[?2026ha frame\x1b[?2026l",
        "bell\x07",
    ] {
        stub.print(sequence);
        terminal.wait_until(&format!("{sequence:?}"), |screen| screen.times_received(sequence) == 1);
    }
    assert_eq!(terminal.screen(|screen| screen.cell(1, 6).foreground), Color::Rgb(10, 20, 30));
}

#[test]
fn keys_mouse_and_focus_reach_the_program() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    stub.print(MANY_MODES);
    let modes = bare_screen(MANY_MODES, SIZE).modes();
    terminal.wait_until("the program's modes", |screen| screen.modes() == modes);
    for input in [
        "\x1b[13;2u",                       // Shift+Enter, kitty
        "\x1b[27;2;13~",                    // Shift+Enter, modifyOtherKeys
        "\x1b[<0;10;5M\x1b[<0;10;5m",       // a click
        "\x1b[<35;11;6M\x1b[<64;11;6M",     // motion, the wheel
        "\x1b[O\x1b[I",                     // focus lost, gained
        "\x1b",                             // Escape, with nothing after it
        "\x1bb\x1bOA\x1b[1;2R",             // Alt-b, Up, Shift-F3
        "\x03\x1a\x1c\x13\x11\x04\x16\x7f", // keys that a cooked terminal would act on
        "\r\n\0é日🙂",
    ] {
        terminal.write(input);
        stub.expect_input(input);
    }
}

#[test]
fn a_large_paste_arrives_whole() {
    let world = world();
    let (stub, terminal) = Stub::attached(&world, "s", SIZE);
    let text: String = (0..50_000).map(|number| format!("line {number}\r")).collect();
    let paste = format!("\x1b[200~{text}\x1b[201~");
    terminal.write(&paste);
    assert!(stub.input_through("\x1b[201~") == paste, "the paste was changed");
}

#[test]
fn a_resize_reaches_the_program() {
    let world = world();
    let script = "trap 'stty size' WINCH; stty size; while :; do sleep 3600 & wait; done";
    let terminal = world.terminal(&["run", "--name", "s", "--", "sh", "-c", script], SIZE);
    terminal.wait_for_text("24 80");
    terminal.resize(LARGE);
    terminal.wait_for_text("36 110");
    wait_until("the size in the listing", || world.session("s").size() == Some(LARGE));
}

#[test]
fn ctrl_c_interrupts_the_program_and_not_fm() {
    let world = world();
    let script = "trap 'exit 9' INT; echo ready; read line";
    let mut terminal = world.terminal(&["run", "--", "sh", "-c", script], SIZE);
    terminal.wait_until("the program", |screen| screen.contains("ready") && terminal.is_raw());
    terminal.write("\x03");
    assert_eq!(terminal.wait_for_exit(), 9);
}
