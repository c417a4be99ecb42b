//! A key answers only the request that the person has seen.

use fleet::State;
use fleet::tier::Tier;

use super::fleet::{ago, destructive, long_script, safe};
use super::rig::Rig;
use crate::tui::app::Event;

const EVERY_ANSWER: &str = "a d S 1 2 3";

fn at_safe_request() -> Rig {
    let mut rig = Rig::busy(100, 30);
    rig.go_to("unit-tests");
    rig
}

#[test]
fn each_key_gives_its_answer_once() {
    for (keys, answer) in [
        ("a a", "allow Q3"),
        ("1 a", "allow Q3"),
        ("d a", "deny Q3"),
        ("3", "deny Q3"),
        ("S", "allow --session Q3"),
        ("r n o Enter", "deny Q3 --reason -"),
        ("2 Enter y", "answer Q3 -- Yes, and don’t ask again for this in shop"),
    ] {
        assert_eq!(at_safe_request().press(keys).answers(), [answer], "{keys}");
    }
}

#[test]
fn only_a_tasks_command_is_allowed_for_an_order() {
    assert_eq!(at_safe_request().press("Y").see("not from a task").answers(), [""; 0]);
    let post = super::team::all().cards.into_iter().filter_map(|it| it.post).find(|it| it.order.is_some());
    let mut rig = at_safe_request();
    rig.change_card(3, |it| it.post = post).wait(1000).see("for the order");
    assert_eq!(rig.press("Y").answers(), ["allow --order Q3"]);
}

#[test]
fn a_request_that_is_gone_takes_no_key() {
    let mut rig = at_safe_request();
    rig.change_inbox(|all| drop(all.pop())).wait(1000).press(EVERY_ANSWER);
    assert_eq!(rig.answers(), [""; 0]);
}

#[test]
fn a_request_that_is_new_moved_or_of_another_tier_takes_no_key_at_first() {
    let changes: [fn(&mut Rig) -> &mut Rig; 3] = [
        |it| it.change_inbox(|all| all[2] = safe(4, 3, "ls")),
        |it| it.resize(60, 30),
        |it| it.change_inbox(|all| all[2].request.verdict.tier = Tier::Caution),
    ];
    for change in changes {
        let mut rig = at_safe_request();
        change(&mut rig).wait(399).press(EVERY_ANSWER).see("only just appeared");
        assert_eq!(rig.answers(), [""; 0]);
        assert_eq!(rig.wait(200).press("a").answers().len(), 1);
    }
}

#[test]
fn a_request_that_came_behind_a_dialog_takes_no_key_at_first() {
    let mut rig = at_safe_request();
    rig.press(":").change_inbox(|all| all[2] = safe(4, 3, "ls")).wait(1000).press("Escape a");
    assert_eq!(rig.answers(), [""; 0]);
    assert_eq!(rig.wait(400).press("a").answers(), ["allow Q4"]);
}

#[test]
fn a_request_with_no_room_to_be_shown_cannot_be_allowed() {
    let mut rig = at_safe_request();
    assert_eq!(rig.resize(100, 3).wait(1000).press("a 1 S").answers(), [""; 0]);
}

#[test]
fn destructive_is_read_to_its_end_confirmed_and_then_allowed() {
    let mut rig = Rig::busy(100, 30);
    rig.change_inbox(|all| all[0] = destructive(9, 1, &long_script())).wait(1000);
    rig.press("Space").see("read it to its end").press("a S 1 2").wait(1000);
    assert!(!rig.shows("echo the end"));
    rig.press("PgDn PgDn").see("echo the end").press("a").see("confirm with space").press("S 1 2");
    rig.press("Space S 1 2 y");
    assert_eq!(rig.answers(), [""; 0]);
    assert_eq!(rig.press("a").answers(), ["allow --confirm Q9"]);
}

#[test]
fn a_confirmation_is_for_one_request_while_it_stays_in_view() {
    let mut rig = Rig::busy(100, 30);
    rig.press("Space").see("Confirmed").press("j k").wait(1000).press("a");
    rig.press("Space").change_inbox(|all| all[0] = destructive(9, 1, "rm -r src")).wait(1000).press("a");
    assert_eq!(rig.answers(), [""; 0]);
}

#[test]
fn allowing_all_covers_only_what_was_listed() {
    let mut rig = Rig::busy(100, 30);
    rig.press("A").see("cargo test --workspace").change_inbox(|all| all.push(safe(4, 5, "ls")));
    assert_eq!(rig.wait(1000).press("Enter y").answers(), ["allow --safe Q3"]);
}

#[test]
fn the_inbox_moves_on_after_an_answer() {
    let mut rig = Rig::busy(100, 30);
    rig.press("u j").wait(1000).press("2").finish().change_inbox(|all| drop(all.remove(1)));
    rig.see("unit-tests Q3").press("a").wait(1000).press("a");
    assert_eq!(rig.answers(), ["answer Q2 -- SQLite", "allow Q3"]);
}

#[test]
fn another_session_that_asks_does_not_take_the_key() {
    let mut rig = at_safe_request();
    rig.change_card(5, |it| (it.state, it.state_since) = (State::NeedsApproval, ago(999)));
    rig.change_inbox(|all| all.insert(0, safe(4, 5, "ls"))).wait(1000).press("a");
    assert_eq!(rig.answers(), ["allow Q3"]);
}

#[test]
fn nothing_is_answered_while_deckd_is_lost() {
    let mut rig = at_safe_request();
    rig.take(Event::Lost("gone".into())).press(EVERY_ANSWER).see("cannot be reached");
    assert_eq!(rig.answers(), [""; 0]);
}

#[test]
fn a_key_that_is_held_down_answers_once() {
    let mut rig = at_safe_request();
    rig.press("a").finish().change_inbox(|all| all[2] = safe(4, 3, "ls")).wait(660);
    for _ in 0..50 {
        rig.press("a").wait(40);
    }
    assert_eq!(rig.answers(), ["allow Q3"]);
    assert_eq!(rig.wait(200).press("a").answers(), ["allow Q3", "allow Q4"]);
}

#[test]
fn another_key_is_not_taken_for_one_that_is_held_down() {
    let mut rig = at_safe_request();
    rig.press("1").finish().change_inbox(|all| all[2] = safe(4, 3, "ls")).wait(400).press("d");
    assert_eq!(rig.answers(), ["allow Q3", "deny Q4"]);
}

#[test]
fn options_that_come_late_hold_up_only_the_digits() {
    for (key, answers) in [("a", &["allow Q3"][..]), ("3", &[])] {
        let mut rig = at_safe_request();
        let options = rig.app.model.inbox[2].request.options.clone();
        rig.change_inbox(|all| all[2].request.options.clear()).wait(1000);
        rig.change_inbox(|all| all[2].request.options = options).wait(399);
        assert_eq!(rig.press(key).answers(), answers);
    }
}

#[test]
fn the_keys_are_dim_until_they_are_taken() {
    let is_dim = |rig: &mut Rig| {
        let (y, row) = rig.rows().into_iter().enumerate().find(|(_, it)| it.contains("a allow")).unwrap();
        let x = row[..row.find("a allow").unwrap()].chars().count();
        rig.buffer[(x as u16, y as u16)].modifier.contains(ratatui::style::Modifier::DIM)
    };
    let mut rig = at_safe_request();
    assert!(is_dim(rig.change_inbox(|all| all[2] = safe(4, 3, "ls")).wait(399)));
    assert_eq!(rig.frame.redraw_at, Some(rig.now + jiff::SignedDuration::from_millis(1)));
    assert!(!is_dim(rig.wait(1)));
}

#[test]
fn keys_that_were_meant_for_a_session_answer_nothing() {
    let mut rig = at_safe_request();
    rig.press("C-] d").see("on the board already").press("Enter");
    rig.take(Event::Returned(1, Ok("fm: it has ended".into()))).wait(500).press("a").wait(500).press("d");
    assert_eq!(rig.answers(), [""; 0]);
    assert_eq!(rig.wait(700).press("a").answers(), ["allow Q3"]);
}

#[test]
fn going_on_to_the_next_session_takes_no_key_at_first() {
    at_safe_request().press("Tab C-] n Enter").see("only just appeared");
}

#[test]
fn words_are_sent_as_they_are_in_place_of_a_choice() {
    let mut rig = Rig::busy(100, 30);
    rig.press("u j").wait(1000).press("r Up Space Down 2 Up Tab Enter");
    assert_eq!(rig.answers(), ["answer --literal Q2 -- 2"]);
}
