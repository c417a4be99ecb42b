//! Selection, keys and what is said of them.

use fleet::State;
use fleet::actions::Keymap;
use protocol::watch::Update;
use ratatui::style::Color;

use super::fleet::{card, cards};
use super::rig::Rig;

#[test]
fn the_selection_follows_its_session() {
    let mut rig = Rig::busy(100, 30);
    let newcomer = card(11, "urgent", ("api", "main"), State::Failed, 9999, "");
    rig.go_to("limiter").update(Update { cards: vec![newcomer], ..Update::default() }).see("▸● limiter");
    rig.change_card(5, |it| it.state = State::Idle).see("▸○ limiter").press("o").see("▸○ limiter");
}

#[test]
fn typing_stops_when_its_session_goes() {
    let mut rig = Rig::busy(100, 30);
    assert!(rig.press("Tab").app.wants().1.is_some());
    rig.update(Update { removed: vec![cards()[0].id], ..Update::default() });
    assert_eq!(rig.app.wants().1, None);
}

#[test]
fn the_selected_row_keeps_its_tiers_colour() {
    let rig = Rig::busy(100, 30);
    let x = rig.rows()[2].split("DESTRUCTIVE").next().unwrap().chars().count();
    assert_eq!(rig.buffer[(x as u16, 2)].fg, Color::Red);
}

#[test]
fn an_action_that_cannot_be_done_says_why() {
    for (name, key, why) in [
        ("limiter", "X", "limiter has not ended"),
        ("limiter", "a", "no request is in view"),
        ("dev-server", "p", "dev-server is not Claude Code"),
        ("bump-deps", "Enter", "resume it first"),
        ("schema", "a", "this is a question"),
    ] {
        let mut rig = Rig::busy(100, 30);
        let before = rig.go_to(name).commands.len();
        assert_eq!(rig.press(key).see(why).commands.len(), before);
    }
}

#[test]
fn a_key_that_is_bound_anew_is_so_everywhere() {
    let mut rig = Rig::busy(100, 30);
    rig.app.model.settings.board_keys = Keymap::parse("allow=y").unwrap();
    let rows = rig.go_to("unit-tests").rows();
    assert!(rows[29].starts_with(" y allow"));
    assert!(rows[..29].iter().any(|it| it.contains("y allow")));
    assert!(rig.press("? o n c e").rows()[2].trim_start().starts_with("y "));
    assert_eq!(rig.press("Escape Escape a").answers(), [""; 0]);
    assert_eq!(rig.wait(1000).press("y").answers(), ["allow Q3"]);
}

#[test]
fn typing_in_the_help_searches_it_and_does_nothing_else() {
    let mut rig = Rig::busy(100, 30);
    rig.press("? n u d g e Enter").see("Nudge the session");
    assert!(!rig.shows("Move up"));
    rig.press("Escape").see("Move up").press("End").see("board.keys").press("Escape").see("Needs you");
}

#[test]
fn typing_goes_on_when_its_session_leaves_the_filter() {
    let mut rig = Rig::busy(100, 30);
    rig.change_card(5, |it| it.doing = "zebra".into()).press("/").paste("zebra").press("Enter Tab");
    rig.change_card(5, |it| it.doing.clear());
    assert_eq!(rig.app.wants().1.map(|it| it.0.0), Some(5));
}

#[test]
fn words_in_the_palette_do_not_stumble_on_an_action() {
    for word in ["frees", "newest"] {
        let mut rig = Rig::busy(100, 30);
        assert!(rig.go_to("limiter").go_to(word).commands.last().unwrap().starts_with("search"), "{word}");
    }
}

#[test]
fn one_escape_does_not_discard_a_draft() {
    let mut rig = Rig::busy(100, 30);
    rig.press("n")
        .paste("a long task")
        .press("Escape")
        .see("esc again")
        .press("s Escape")
        .see("a long tasks");
    assert!(!rig.press("Escape").shows("a long task"));
}

#[test]
fn a_removal_loses_only_what_was_named() {
    let mut rig = Rig::busy(100, 30);
    rig.go_to("limiter")
        .change_card(5, |it| it.state = State::Exited)
        .press("X")
        .print("it would lose a.txt");
    rig.press("y").print("it would lose a.txt and b.txt").see("b.txt");
    assert!(!rig.commands.iter().any(|it| it.contains("--force")));
    rig.press("y").print("it would lose a.txt and b.txt");
    assert!(rig.commands.last().unwrap().starts_with("rm --force"));
}
