//! The merge train, on the board.

use fleet::card::Card;
use fleet::request::{Format, Kind};
use fleet::team::{Mover, OrderId, TaskId};
use fleet::train::lane::{Lane, Red};
use fleet::train::{Change, ChangeId, ChangeState, Finding, Pull, Review, Reviewer, Source, Step, Train};
use fleet::{SessionId, State};
use protocol::watch::Update;

use super::fleet::{self as of, ago};
use super::output;
use super::rig::Rig;
use super::team::{self, SHOP, last};

const CHECK: u64 = 40;
const READ: &str = "9f3c2a1b7e5d4c60";
const LOG: &str = "test upload::limits ... FAILED\n\nThe check ended with status 101.";

fn change(id: u64, title: &str, target: &str, state: ChangeState) -> Change {
    let added = Step {
        at: ago(400),
        by: Mover::Person,
        to: ChangeState::Reviewing,
        note: "added at 9f3c2a1b".into(),
    };
    let branch = title.to_lowercase().replace(' ', "-");
    let blank = Change::new(ChangeId(id), SHOP.into(), &branch, READ, target, ago(120));
    Change { title: title.into(), state, history: vec![added], ..blank }
}

fn of_task(id: u64, task: u64, title: &str, state: ChangeState) -> Change {
    let (source, order) = (Source::Task(TaskId(task)), Some(OrderId(3)));
    Change { source, order, ..change(id, title, "fm/rate-limits", state) }
}

fn sent_back() -> Change {
    let finding = |path: &str, line, text: &str, is_blocking| Finding {
        path: path.into(),
        line,
        text: text.into(),
        is_blocking,
    };
    let findings = vec![
        finding("src/login.rs", Some(12), "Five tries is more than the limits allow.", true),
        finding("src/login.rs", Some(80), "This comment still says three.", false),
        finding("guide.md", None, "The guide needs the new number.", false),
    ];
    let (commit, by, summary) =
        (READ.into(), Reviewer::Task(TaskId(11)), "It is right but for the login limit.".into());
    let reviews = vec![Review { at: ago(120), commit, by, blocking: 1, non_blocking: 2, summary, findings }];
    Change { reviews, why: Some("sent back by T11".into()), ..of_task(2, 7, "Limiter", ChangeState::Failed) }
}

fn lane(red: Option<Red>) -> Lane {
    let mut train = Train::default();
    let key = train.lane_for(SHOP.as_ref(), "main");
    let mut lane = train.lane(key).unwrap().clone();
    lane.red = red;
    lane
}

pub fn all() -> Update {
    let check = of::card(CHECK, "check", ("shop", ""), State::Running, 20, "cargo test");
    let check = Card { kind: fleet::Kind::Program, is_check: true, checkout: None, cost_usd: None, ..check };
    let changes = vec![
        Change { check: Some(check.id), ..of_task(1, 6, "Token bucket", ChangeState::Checking) },
        sent_back(),
        Change {
            why: Some("the check fails with it on main".into()),
            log: LOG.into(),
            ..change(3, "Faster upload", "main", ChangeState::Failed)
        },
        Change {
            merged_as: Some("77aa01bc55".into()),
            ..change(4, "Bump deps", "main", ChangeState::Merged)
        },
    ];
    let screens = vec![(check.id, of::screen("running 41 tests\ntest bucket::fills ... ok"))];
    Update { cards: vec![check], changes, screens, lanes: Some(vec![lane(None)]), ..Update::default() }
}

pub fn rig(width: u16, height: u16) -> Rig {
    let (mut rig, mut order) = (team::rig(width, height), team::order(3, "Rate limits"));
    order.cuts[0].pull = Some(Pull { number: 18, url: "https://github.com/ada/shop/pull/18".into() });
    rig.update(Update { orders: vec![order], ..all() }).change_card(4, |it| it.has_worktree = true);
    rig
}

fn with(rig: &mut Rig, change: Change) -> &mut Rig {
    rig.update(Update { changes: vec![change], ..Update::default() })
}

pub fn red(rig: &mut Rig) -> &mut Rig {
    let held = |id, title| Change {
        held_at: Some("5d45af56".into()),
        why: Some("main fails its check with no change on it".into()),
        ..change(id, title, "main", ChangeState::Queued)
    };
    let lanes = Some(vec![lane(Some(Red { commit: "5d45af56".into(), log: LOG.into() }))]);
    rig.update(Update {
        changes: vec![held(3, "Faster upload"), held(5, "New logo")],
        lanes,
        ..Update::default()
    })
}

/// At the diff of the change that was sent back.
pub fn review(rig: &mut Rig) -> &mut Rig {
    rig.press("M g j c").finish()
}

pub fn asking(rig: &mut Rig) -> &mut Rig {
    let ask = |id, kind, body, format, summary: &str, note: &str| {
        let mut it = team::moved_to(0, of::other(id, 1, kind, body, &[]));
        let content = &mut it.request.content;
        (content.format, content.summary, content.notes) = (format, summary.into(), vec![note.into()]);
        it
    };
    let check = Kind::Setting { project: SHOP.into(), key: "check".into(), value: "cargo test".into() };
    let inbox = vec![
        ask(
            5,
            Kind::Landing(ChangeId(2)),
            output::DIFF,
            Format::Diff,
            "land C2 on main: Limiter",
            "limiter at 9f3c2a1b",
        ),
        ask(
            6,
            check,
            "It seems to be tested with `cargo test`.",
            Format::Text,
            "check with `cargo test`?",
            "this sets check",
        ),
    ];
    rig.update(Update { inbox: Some(inbox), ..Update::default() })
}

#[test]
fn each_key_is_a_command_on_the_change() {
    for (keys, command) in [
        ("M C-r", "train retry C3"),
        ("M Z y", "train withdraw C3"),
        ("g C-r", "train retry C3"),
        ("M g j a y", "train approve C2 --commit 9f3c2a1b7e5d4c60"),
        ("M g j d n o Enter", "train reject C2 --reason -"),
        ("M g j r h i Enter", "task send T7 -"),
        ("M g Down Enter", "diff C2 --commit 9f3c2a1b7e5d4c60"),
        ("j c", "diff C1 --commit 9f3c2a1b7e5d4c60"),
        ("j M Z y", "train withdraw C1"),
        ("W F y", "train add W3"),
        ("W V Enter", "order deliver W3 --body -"),
    ] {
        assert_eq!(last(rig(100, 30).press(keys)), command, "{keys}");
    }
    assert_eq!(last(review(&mut rig(100, 30)).press("r h i Enter")), "task send T7 -");
    assert_eq!(rig(100, 30).press("M g Enter").attached, [SessionId(CHECK)]);
}

#[test]
fn what_cannot_be_done_to_a_change_says_why() {
    for (keys, why) in [
        ("M a", "C3 has to be mended"),
        ("M r", "C3 has no writer"),
        ("M g a", "C1 is past its review"),
        ("M g C-r", "C1 is on its way"),
        ("M G Z", "C4 is merged already"),
        ("G F", "select a session that has a worktree"),
    ] {
        let mut rig = rig(100, 30);
        let before = rig.commands.len();
        assert_eq!(rig.press(keys).see(why).commands.len(), before);
    }
}

#[test]
fn an_approval_is_for_the_commit_that_was_shown() {
    let newer = || Change { commit: "0123456789ab".into(), state: ChangeState::Reviewing, ..sent_back() };
    let mut asked = rig(100, 30);
    with(review(&mut asked).press("a"), newer()).finish().press("y");
    assert_eq!(last(&mut asked), format!("train approve C2 --commit {READ}"));

    let mut reading = rig(100, 30);
    with(review(&mut reading), newer()).press("a").see("has not been shown");
    assert!(!reading.finish().see("has a new commit").shows("Five tries"));
    assert_eq!(last(reading.press("a y")), "train approve C2 --commit 0123456789ab");
}

#[test]
fn finishing_lands_on_the_branch_that_was_named() {
    let mut rig = rig(100, 30);
    rig.go_to("docs-pass").press("F").finish().press("y").print("Onto  next\n").see("has changed since");
    assert!(last(&mut rig).starts_with("train add --dry-run"));
    rig.press("y").print("Onto  next\n");
    assert_eq!(last(&mut rig), format!("train add --onto=next {}", SessionId(4)));
}

#[test]
fn only_what_nobody_mends_needs_the_person() {
    let stuck = |rig: &mut Rig| Vec::from_iter(rig.app.model.stuck().iter().map(|it| it.id.0));
    let mut rig = rig(100, 30);
    assert_eq!(stuck(rig.see("1 needs you")), [3]);
    assert_eq!(stuck(red(&mut rig)), [3]);
    let of_session =
        Change { source: Source::Session(SessionId(4)), ..change(6, "Docs", "main", ChangeState::Conflict) };
    assert_eq!(stuck(with(&mut rig, of_session)), [3, 6]);
    assert_eq!(stuck(rig.change_card(4, |it| it.state = State::Running)), [3]);
    rig.change_card(CHECK, |it| (it.state, it.exit_code) = (State::Exited, Some(1)));
    assert!(!rig.shows("exit 1"));
}

#[test]
fn a_landing_of_any_size_is_reviewed_and_answered_and_a_setting_takes_no_reply() {
    let mut rig = rig(100, 30);
    asking(&mut rig).press("u j").wait(400).press("r").see("takes no reply");
    let long = |inbox: &mut Vec<protocol::Waiting>| {
        inbox[0].request.content.body += &"@@ -1 +1 @@\n+x\n".repeat(3000)
    };
    rig.change_inbox(long).press("k").wait(400).see("3 files");
    (0..100).for_each(|_| _ = rig.press("PgDn"));
    rig.see("Its review has 4010 more lines")
        .press("c")
        .finish()
        .see("Five tries")
        .press("Escape")
        .wait(400)
        .press("a");
    assert_eq!(rig.answers(), ["allow Q5"]);
}
