//! What only the person may do, and what a project keeps, on the board.

use fleet::card::Card;
use fleet::memory::EditId;
use fleet::notes::{Image, ImageId, Item, ItemState, Mark, Notes};
use fleet::request::Kind;
use fleet::team::{OrderId, Post, Role, TaskId};
use fleet::{SessionId, State};
use protocol::Waiting;
use protocol::watch::Update;
use serde_json::{Value, json};

use super::fleet::{self as of, ago};
use super::rig::Rig;
use super::team::{self, SHOP, last};

pub fn notes() -> Notes {
    let item = |id, text: &str, state| Item { id, text: text.into(), state, ..Item::default() };
    let mark = |age, text: &str, edit| Mark { at: ago(age), text: text.into(), edit };
    let image = Image {
        id: ImageId(12),
        at: ago(500),
        name: "upload.png".into(),
        path: "/home/ada/.local/state/fm/images/F12.png".into(),
        order: Some(OrderId(3)),
        task: None,
    };
    Notes {
        key: 1,
        project: SHOP.into(),
        checklist: vec![
            item(1, "Each key has a bucket", ItemState::Done),
            Item { task: Some(TaskId(8)), ..item(2, "The upload route is limited", ItemState::Doing) },
            item(3, "The guide names the limits", ItemState::Todo),
        ],
        marks: vec![
            mark(900, "Remembered: run cargo nextest, not cargo test", Some(EditId(4))),
            mark(120, "the new upload page", None),
        ],
        images: vec![image],
        ..Notes::default()
    }
}

/// What a listing of the project's prints.
pub fn listing(command: &str) -> Option<String> {
    let at = ago(900);
    let rows: Value = match command.split(" --").next()? {
        "memory show" => return Some("# Tools\n\n- run `cargo nextest`, not cargo test\n".into()),
        "memory ls" => json!([
            {"scope": "project", "topic": null, "path": "/m/MEMORY.md", "chars": 48, "limit": 8000},
            {"scope": "project", "topic": "deploys", "path": "/m/deploys.md", "chars": 9, "limit": 16000},
            {"scope": "user", "topic": null, "path": "/m/user.md", "chars": 0, "limit": 4000},
        ]),
        "memory log" => json!([
            {"id": "E3", "at": at, "by": "lead", "scope": "user", "topic": null, "removed": null,
             "added": "Likes long answers", "reason": null, "undone": true},
            {"id": "E4", "at": at, "by": "lead", "scope": "project", "topic": null, "removed": "run cargo test",
             "added": "run cargo nextest, not cargo test", "reason": null, "undone": false},
        ]),
        "decisions" => {
            json!([{"id": "D12", "at": at, "key": "upload.limits", "value": "60 a minute for each key",
            "why": "The busiest honest shop makes 20", "scope": "workstream", "order": "W3"}])
        }
        "secret ls" => {
            json!([{"key": "stripe.test_key", "project": SHOP, "sink": format!("env:local:{SHOP}/.env"),
            "fingerprint": "9f86d081", "at": at}])
        }
        "skill ls" => json!([
            {"name": "release", "scope": "project", "source": "acme/skills", "commit": "5d45af56", "description": "Cuts a release of the shop"},
            {"name": "pdf", "scope": "global", "source": "acme/skills", "commit": "5d45af56", "description": "Reads PDFs"},
        ]),
        _ => return None,
    };
    Some(rows.to_string())
}

pub fn gated(id: u64, session: u64) -> Waiting {
    let mut it = of::other(id, session, Kind::Gated(Box::default()), "./deploy --prod", &[]);
    it.request.content.notes = vec![format!("Folder: {SHOP}"), "Secrets: stripe.test_key".into()];
    it
}

pub fn secret(id: u64, session: u64) -> Waiting {
    let body = format!("stripe.test_key, for checkout\nIt goes to STRIPE_TEST_KEY in {SHOP}/.env");
    let mut it = of::other(id, session, Kind::Secret(Box::default()), &body, &[]);
    it.request.content.notes = vec!["git would track this file".into()];
    it
}

/// With the lead selected.
pub fn rig(width: u16, height: u16) -> Rig {
    let mut rig = team::rig(width, height);
    rig.update(Update { notes: vec![notes()], ..Update::default() });
    rig
}

pub fn with_navi(rig: &mut Rig) -> &mut Rig {
    let post = Post { project: "/navi".into(), role: Role::Navi, order: None, task: None, profile: None };
    let card = of::card(40, "navi", ("zone", "main"), State::Idle, 60, "shop is on its way.");
    rig.update(Update { cards: vec![Card { post: Some(post), ..card }], ..Update::default() })
}

fn asked(waiting: Waiting) -> Rig {
    let mut rig = Rig::busy(100, 30);
    rig.change_inbox(|all| all[0] = waiting).wait(1000).commands.clear();
    rig
}

#[test]
fn a_gated_command_is_confirmed_and_then_allowed_or_denied_with_a_reason() {
    assert!(asked(gated(9, 1)).press("a").see("confirm with").press("1 S Y").answers().is_empty());
    assert_eq!(asked(gated(9, 1)).press("Space a").answers(), ["allow --confirm Q9"]);
    assert_eq!(asked(gated(9, 1)).press("r n o Enter").answers(), ["deny Q9 --reason -"]);
}

#[test]
fn a_secret_goes_only_to_the_standard_input_of_its_answer() {
    type Play = fn(&mut Rig) -> &mut Rig;
    let plays: [(Play, &str); 5] = [
        (|it| it.press("r § a Space q x BSpace"), "§a q"),
        (|it| it.press("r x C-u").paste("§1\r\n2\r"), "§1\n2\n"),
        (|it| it.paste("§key\r"), "§key"),
        // As a terminal pastes that does not mark it.
        (|it| it.press("r § Enter Enter x Enter C-j y C-g"), "§\n\nx\ny"),
        (|it| it.press("r x Escape r §"), "§"),
    ];
    for (play, value) in plays {
        let mut rig = asked(secret(9, 1));
        assert!(!play(&mut rig).see("•").see("STRIPE_TEST_KEY").see("git would track").shows("§"));
        rig.wait(500).press("Enter").finish();
        assert_eq!(rig.commands, ["answer Q9 -"]);
        assert_eq!(rig.inputs, [value]);
        assert!(!rig.shows("•") && !rig.shows("§"));
    }
    assert!(asked(secret(9, 1)).press("a").see("asks for a secret").press("1 Space S").answers().is_empty());
}

#[test]
fn the_rest_of_a_secret_goes_nowhere_once_its_request_has_gone() {
    type Play = fn(&mut Rig) -> &mut Rig;
    fn gone(rig: &mut Rig) -> &mut Rig {
        rig.change_inbox(|all| all[0] = of::safe(10, 1, "ls"))
    }
    let plays: [Play; 3] = [
        |it| gone(it.press("r s k")),
        |it| gone(it).wait(600).press("r"),
        |it| gone(it.press("r s").wait(500).press("Enter k")).finish(),
    ];
    for play in plays {
        let mut rig = asked(secret(9, 1));
        let before = play(&mut rig).commands.len();
        rig.wait(5000).press("a Tab x y Enter q C-] n").paste("more").wait(500).press("Enter");
        rig.see("goes nowhere");
        assert_eq!((rig.commands.len(), rig.typed, rig.attached.len()), (before, 0, 0));
        assert!(!rig.press("Escape").shows("goes nowhere"));
    }
}

#[test]
fn a_secret_is_not_sent_until_where_it_goes_has_been_shown() {
    let mut rig = asked(secret(9, 1));
    assert!(rig.resize(40, 8).paste("key").press("Enter").answers().is_empty());
    assert_eq!(rig.press("PgDn PgDn PgDn PgDn PgDn Enter").answers(), ["answer Q9 -"]);
}

#[test]
fn each_key_is_a_command_on_the_project() {
    for (keys, command) in [
        ("g m", "nudges clear R"),
        ("g z y", "memory undo R E4"),
        ("g b z y", "memory undo R E4"),
        ("b 2 e", "memory edit R"),
        ("b 2 j Enter", "memory edit R -- deploys"),
        ("b 2 G", "memory show R --user"),
        ("b 4 / a Space - b", "decisions R --json -- a -b"),
        ("b 4 X y", "decisions rm R -- D12"),
        ("b 5 X y", "secret rm R -- stripe.test_key"),
        ("b 6 Enter y j", "skill update R -- release"),
        ("b 6 j X y", "skill rm R --global -- pdf"),
        ("b 6 n a / b Enter j", "skill add R -- a/b"),
        ("b h Enter", "image open R -- F12"),
        ("b L", "lead R --find"),
    ] {
        let mut rig = rig(100, 30);
        keys.split(' ').for_each(|key| _ = rig.finish().press(key));
        assert_eq!(last(&mut rig), command.replace(" R", &format!(" --repo={SHOP}")), "{keys}");
        if command.starts_with("skill rm") {
            assert!(last(rig.finish()).starts_with("skill ls"), "{keys}");
        }
    }
    rig(100, 30)
        .change_inbox(|all| all.push(team::moved_to(20, secret(9, 1))))
        .press("g r")
        .see("has a request");
    rig(100, 30).press("b 3").finish().press("j z").see("undone already");
}

#[test]
fn marks_outlast_their_lead_and_a_nudge_lasts_a_day() {
    let mut rig = rig(100, 30);
    rig.update(Update { removed: vec![SessionId(20)], ..Update::default() }).press("g");
    rig.see("the new upload page").see("list 1/3");
    assert!(!rig.frame.title.contains("need"));
    assert!(!rig.wait(24 * 3_600_000).see("Remembered").shows("the new upload page"));
    rig.update(Update { notes: vec![Notes { marks: Vec::new(), ..notes() }], ..Update::default() });
    assert!(!rig.shows("Worth a look"));
}

#[test]
fn the_navi_is_started_or_opened() {
    assert!(last(rig(100, 30).press("@ h i Enter")).starts_with("navi --detach"));
    assert_eq!(with_navi(&mut rig(100, 30)).press("@").attached, [SessionId(40)]);
}
