//! Attaching from inside tmux.

use testkit::{Output, Size, Terminal, require, wait_until};

use crate::support::*;

#[test]
fn attach_works_inside_tmux_and_leaves_the_pane_clean() {
    if !require("tmux") {
        return;
    }
    let world = world();
    let stub = Stub::detached(&world, "s");
    stub.print(&format!("{MANY_MODES}from before\n"));
    let tmux = |args: &[&str]| {
        let mut command = world.command("tmux");
        command.arg("-S").arg(world.path("tmux.sock")).args(["-f", "/dev/null"]).args(args);
        command
    };
    let pane_modes = || {
        let format = "#{alternate_on} #{mouse_any_flag} #{keypad_cursor_flag} #{cursor_flag}";
        Output::of(&mut tmux(&["display-message", "-p", format])).success()
    };
    let terminal = Terminal::spawn(tmux(&["new-session", "fm attach s; echo code $?; cat"]), SIZE);
    terminal.wait_for_text("from before");
    stub.expect_connected(&terminal);
    wait_until("the program's modes in the pane", || pane_modes() == "1 1 1 0");

    terminal.paste("one\ntwo");
    stub.expect_input("\x1b[200~one\rtwo\x1b[201~");
    terminal.resize(LARGE);
    // tmux keeps a row for its status line.
    stub.wait_for_size(Size { rows: LARGE.rows - 1, ..LARGE });

    terminal.write(DETACH);
    terminal.wait_for_text("code 0");
    assert_eq!(pane_modes(), "0 0 0 1");
    stub.expect_no_input();
}
