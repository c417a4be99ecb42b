//! The board over several hosts.

use testkit::{Size, Sshd};

use crate::agents::board::read;
use crate::agents::prelude::*;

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
fn a_hosts_session_is_shown_and_typed_into_and_no_key_comes_late() {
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

    // These keys are in the link before it is known to be frozen.
    sshd.freeze();
    board.write("late");
    board.wait_for_text("box is unreachable");
    expect_selected(&board, "stale");
    board.write("lost");
    board.wait_for_text("not sent");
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

#[test]
fn a_session_is_started_on_a_host_and_of_two_requests_with_one_id_each_gets_its_own_answer() {
    let (laptop, far) = (claude_world(), claude_world());
    start_idle(&far, "first");
    let command = far.as_host();
    laptop
        .ok(&Vec::from_iter(["host", "add", "box", "--"].into_iter().chain(command.iter().map(|it| &**it))));
    let board = open(&laptop);
    board.write("n");
    board.wait_for_text("Repository");
    let task = scripted("go", json!([bash("printf 'sec''ond' >notes.txt"), say("alpha")]));
    board.write(format!("{task}\t \t{}\tshed", far.repo().display()));
    board.wait_for_text("shed");
    board.write("\r");
    expect_selected(&board, "shed @box");
    read(&board, "notes.txt");

    let sink = format!("file:local:{}", laptop.path("home/key").display());
    let secret = json!({"key": "api.key", "sink": sink, "text": "for a test"});
    laptop.ok(&["tool", "request_secret", &secret.to_string()]);
    board.wait_for_text("2 need you");
    let ids = |world: &World| {
        Vec::from_iter(world.json::<Vec<Value>>(&["inbox", "--json"]).iter().map(|it| text(&it["id"])))
    };
    assert_eq!((ids(&far), ids(&laptop).len()), (vec!["Q1".to_owned()], 2));
    board.write("j");
    expect_selected(&board, "Q1");
    read(&board, "give the value");
    board.write("d");
    board.wait_for_text("1 needs you");
    assert_eq!(ids(&far), ["Q1"]);

    board.write("g");
    read(&board, "notes.txt");
    board.write("a");
    board.wait_for_text("alphaalpha");
    board.wait_until("changes to be offered", |screen| screen.contains("c changes"));
    board.write("c");
    board.wait_for_text("+second");
}
