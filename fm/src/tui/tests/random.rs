//! What holds whatever the person presses and whatever an agent writes.

use crossterm::event::{Event as Raw, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use fleet::text::is_hidden;
use protocol::watch::Update;

use super::fleet::{self as of, all};
use super::rig::Rig;
use super::{hosts, output, project, team, train};
use crate::tui::app::Event;

/// As it is written inside a JSON string.
const HOSTILE: &str = r"\u001b]0;owned\u0007\u001b[2J\u009b31m\u202e\u2066\u200b\r\b";
const KEYS: &str = "j k j k h l g G . - / a d r A S y n c m H t E s N p P R i x X O u v o w U $ , D : ? q 1 2 3 9 日 \
                    Space Space Enter Enter Escape Escape Escape Tab BTab BSpace Up Down Left Right Home End PgUp PgDn \
                    K B B f J b b z n @ 4 5 6 7 L M M F V Z W W T C C-r C-] C-s C-j C-u C-c";

/// Puts hostile text into every word that came from an agent, a file or a repository.
fn spoiled(text: &str, hostile: &str) -> String {
    let words = "login shop -rf cargo dist Postgres database Database Already Rebuild Hash password guide import \
                 limits Bash Yes, hooks overloaded accent logo Limiter bucket upload waits pass";
    words
        .split_whitespace()
        .fold(text.to_owned(), |text, word| text.replace(word, &format!("{word}{hostile}")))
}

pub fn with_every_request() -> Update {
    let (mut update, team) = (all(), team::all());
    update.cards.extend(team.cards);
    (update.orders, update.tasks) = (team.orders, team.tasks);
    let train = train::all();
    update.cards.extend(train.cards);
    (update.changes, update.lanes) = (train.changes, train.lanes);
    update.notes = vec![project::notes()];
    update.inbox.as_mut().unwrap().push(project::secret(9, 9));
    let more = [of::edit(4, 4), of::plan(5, 5), of::questions(6, 6, 2), of::rule_offer(7)];
    update.inbox.as_mut().unwrap().extend(more.into_iter().chain([of::destructive(
        8,
        7,
        &of::long_script(),
    )]));
    update
}

#[test]
fn hostile_text_reaches_no_cell_and_no_title() {
    let raw: String = serde_json::from_str(&format!("\"{HOSTILE}\"")).unwrap();
    let update = Update { screens: Vec::new(), problems: Some(vec!["shop".into()]), ..with_every_request() };
    let update = spoiled(&serde_json::to_string(&update).unwrap(), HOSTILE);
    let print = |command: &str| {
        let out = if command.starts_with("doctor") { output::findings() } else { output::of(command) };
        output::printed(spoiled(&out, if out.starts_with('[') { HOSTILE } else { &raw }))
    };
    let tours = "B j j j X Escape k r Escape n Escape g Enter j j j l|b l l z Escape l l X Escape l Enter Escape l|u j j j r|M j j j j Z|M g j c r|M g j d|M g j c a|W V|W F|W j j j j s|W C|L|G k k k k k k k k k k r|j j j j j j j j j|o|u j j j j j j j|j r|v|c r|c l|H|E|t|w|U|$|, G X|D|n Tab|O|:|: x C-s|x|i|A|G X|X|r|s";
    for tour in tours.split('|') {
        let mut rig = Rig::new(160, 40);
        let screens = vec![(of::cards()[0].id, of::screen(&format!("a{raw}b")))];
        rig.update(Update { screens, ..serde_json::from_str(&update).unwrap() }).see("login\\u{1b}");
        for key in tour.split(' ') {
            rig.wait(1000).press(key).finish_with(print);
            let cells = rig.buffer.content.iter().map(|it| it.symbol());
            let shown: String = cells.chain([&*rig.frame.title]).collect();
            assert_eq!(shown.chars().find(|&c| is_hidden(c)), None, "{tour}: {key}");
        }
    }
}

#[test]
fn nothing_panics_and_nothing_is_allowed_without_its_key() {
    let (keys, mut allowed): (Vec<&str>, _) = (KEYS.split_whitespace().collect(), 0);
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut rig = Rig::new(80, 24);
        rig.update(with_every_request());
        if seed % 4 == 3 {
            rig.update(hosts::whole("box", with_every_request()));
        }
        for step in 0..250 {
            let (before, area) = (rig.answers().len(), rig.buffer.area);
            let mut may_allow = false;
            match rng.u8(..20) {
                0 if rng.u8(..8) == 0 => rig.resize(rng.u16(1..=300), rng.u16(1..=80)),
                0 if rng.bool() => rig.resize(rng.u16(1..12), rng.u16(1..8)),
                0 => rig.resize(rng.u16(1..100), rng.u16(1..25)),
                1 => rig.paste(["a", "y\r\n1\ta", "日本語\u{202e}🏳\u{fe0f}\u{200d}🌈", ""][rng.usize(..4)]),
                2 | 3 => {
                    use MouseEventKind::*;
                    let left = MouseButton::Left;
                    let kind =
                        rng.choice([Down(left), Down(left), Up(left), Drag(left), ScrollUp, ScrollDown]);
                    let (kind, column, row) =
                        (kind.unwrap(), rng.u16(..=area.width), rng.u16(..=area.height));
                    // The footer's keys are buttons.
                    may_allow = kind == Down(left) && row + 1 == area.height;
                    let mouse = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
                    rig.take(Event::Input(Raw::Mouse(mouse)))
                }
                4 => {
                    let mut update = with_every_request();
                    update.inbox.as_mut().unwrap().retain(|_| rng.u8(..4) > 0);
                    let share = rng.choice([0, 0, 2, 10]).unwrap();
                    update.removed =
                        update.cards.iter().map(|it| it.id).filter(|_| rng.u8(..10) < share).collect();
                    rig.update(update)
                }
                5 if rng.u8(..8) == 0 => rig.take(Event::Lost("gone".into())),
                5 => rig.fail("it failed\nfor a reason"),
                6 | 7 => rig.finish(),
                8 => rig.wait(rng.i64(0..2000)),
                9 => rig.press(["Escape Escape", "Escape u j"][rng.usize(..2)]).wait(500),
                10 => {
                    may_allow = true;
                    rig.press(["a", "Space a"][rng.usize(..2)])
                }
                _ => {
                    let key = keys[rng.usize(..keys.len())];
                    may_allow = matches!(key, "a" | "S" | "y" | "1" | "2");
                    rig.press(key)
                }
            };
            for command in rig.answers()[before..].iter().filter(|it| it.starts_with("allow")) {
                assert!(may_allow, "seed {seed}, step {step}: {command}");
                let is_destructive = command.contains("Q1") || command.contains("Q8");
                assert_eq!(is_destructive, command.contains("--confirm"), "seed {seed}: {command}");
                allowed += 1;
            }
        }
    }
    assert!(allowed > 0, "no run got as far as an answer");
}
