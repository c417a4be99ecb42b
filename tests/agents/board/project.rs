//! What only the person may do, and what a project keeps, worked from the board.

use super::super::team::tools::rig::{Caller, stub_world};
use super::*;

#[test]
fn a_secret_is_pasted_and_a_gated_command_confirmed() {
    let world = stub_world();
    let (lead, board) = (Caller::lead(&world), open(&world));
    let sink = world.path("tmp/key.pem");
    let ask = |key: &str| {
        let sink = format!("file:local:{}", sink.display());
        lead.ok("request_secret", json!({"key": key, "sink": sink, "text": "To sign with"}))
    };
    ask("signing.key");
    read(&board, "To sign with");
    press(&board, "r", "type or paste");
    board.paste("hush-one\rhush-two");
    board.wait_until("only dots", |screen| screen.contains("2 lines") && !screen.contains("hush"));
    press(&board, "\r", "answered Q1");
    assert_eq!(world.read(&sink).trim_end(), "hush-one\nhush-two");

    // These keys would kill the lead and leave the board.
    ask("other.key");
    read(&board, "other.key");
    press(&board, "rhush", "••••");
    world.ok(&["deny", "Q2"]);
    board.wait_for_text("goes nowhere");
    board.write(format!("xy\rq{ESCAPE}"));
    wait_for_no(&board, "goes nowhere");

    let done = world.path("tmp/deployed");
    let command = json!({"argv": ["touch", done], "class": "irreversible", "reason": "To go live"});
    lead.ok("gated_run", command);
    read(&board, "To go live");
    press(&board, "a", "confirm with");
    assert!(!done.exists());
    press(&board, " ", "Confirmed.");
    board.write("a");
    wait_until("the command", || done.exists());

    press(&board, "b5", "Fingerprint");
    press(&board, "X", "Remove signing.key?");
    press(&board, "y", "No secrets yet");
}

#[test]
fn marks_outlast_the_lead_and_memory_is_undone_and_edited() {
    let mut world = stub_world();
    world.script("edit", r#"echo '- Tabs, not spaces' >>"$1""#);
    world.set_env("EDITOR", "edit");
    let (lead, board) = (Caller::lead(&world), open(&world));
    lead.ok("checklist", json!({"items": [{"text": "Sell socks", "state": "done"}, {"text": "Ship them"}]}));
    board.wait_for_text("list 1/2");
    board.wait_for_text("○ Ship them");
    lead.ok("decide", json!({"key": "api.pages", "value": "by cursor", "scope": "project"}));
    lead.ok("decide", json!({"key": "socks.wool", "value": "merino", "scope": "project"}));
    lead.ok("remember", json!({"scope": "project", "text": "Use pnpm"}));
    lead.ok("nudge", json!({"reason": "the sock page"}));
    world.ok(&["kill", "lead"]);
    board.wait_for_text("the sock page");
    press(&board, "g", "undoes E1");
    press(&board, "z", "Undo E1?");
    press(&board, "y", "E1 is undone");
    assert!(!world.ok(&["memory"]).contains("pnpm"));
    board.write("m");
    wait_for_no(&board, "Worth a look");

    press(&board, "b4", "merino");
    board.write("/cursor\r");
    board.wait_until("the search", |screen| screen.contains("api.pages") && !screen.contains("merino"));
    press(&board, "2", "This project");
    press(&board, "e", "Tabs, not spaces");
}

#[test]
fn a_skill_is_added_and_removed() {
    let world = stub_world();
    world.write("source/tidy/SKILL.md", "---\nname: tidy\ndescription: Sorts the socks\n---\nSort them.\n");
    shell(&world, "cd ../source && git init -q && git add . && git commit -qm Begin").success();
    let board = open(&world);
    press(&board, "b6", "No skills yet");
    press(&board, "n", "Add a skill");
    board.paste(&world.path("source").to_string_lossy());
    press(&board, "\r", "Enter goes back");
    press(&board, "\r", "X remove");
    press(&board, "X", "Remove tidy?");
    press(&board, "y", "No skills yet");
}

#[test]
fn the_navi_is_started_and_then_opened_with_one_key() {
    let world = stub_world();
    let board = open(&world);
    press(&board, "@", "A message for the Navi");
    press(&board, "How is the shop?\r", "all projects");
    wait_for_no(&board, "A message for the Navi");
    board.write("@");
    wait_for_clients(&world, "navi", 1);
}
