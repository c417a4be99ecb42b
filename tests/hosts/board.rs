//! The board over several hosts.

use testkit::{Size, Sshd, Terminal, World};

use crate::support::*;

const WIDE: Size = Size { rows: 30, cols: 140 };

/// Waits until the one row that is selected has `text`.
#[track_caller]
fn expect_selected(board: &Terminal, text: &str) {
    board.wait_until(&format!("{text:?} to be selected"), |screen| {
        screen
            .rows()
            .iter()
            .filter_map(|it| it.split('│').next())
            .any(|it| it.starts_with('▸') && it.contains(text))
    });
}

fn open(laptop: &World) -> Terminal {
    let board = laptop.terminal(&[], WIDE);
    board.wait_for_text("@box");
    board
}

#[test]
fn a_hosts_session_is_shown_and_typed_into_and_keys_for_a_stale_one_are_dropped() {
    let (laptop, far) = (world(), world());
    let Some(sshd) = Sshd::start(&far) else { return };
    sshd.offer(&laptop, "box");
    let (here, there) = (Stub::detached(&laptop, "near"), Stub::detached(&far, "stub"));
    here.print("on the laptop");
    there.print("on the box");
    laptop.ok(&["host", "add", "box"]);

    let board = open(&laptop);
    board.wait_for_text("on the laptop");
    board.write("j");
    board.wait_for_text("on the box");
    board.write("\tfirst");
    there.expect_input("first");

    sshd.cut();
    board.wait_for_text("box is unreachable");
    expect_selected(&board, "stale");
    board.write("lost");
    board.wait_for_text("not sent");
    wait_for_clients(&far, "stub", 0);
    there.print(" and meanwhile");
    sshd.mend();
    board.wait_for_text("on the box and meanwhile");
    wait_for_clients(&far, "stub", 1);
    there.expect_no_input();

    board.write(format!("{DETACH}k"));
    board.wait_for_text("on the laptop");
    wait_for_clients(&far, "stub", 0);
    here.expect_no_input();
}
