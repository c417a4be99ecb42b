//! A lead and its tasks, on the board.

use fleet::card::Card;
use fleet::request::{Format, Kind, RequestId};
use fleet::team::{Brief, Cut, Gate, Move, Mover, Order, OrderId, Post, Role, Task, TaskId, TaskState};
use fleet::{SessionId, State};
use protocol::Waiting;
use protocol::watch::Update;

use super::fleet::{self as of, ago};
use super::rig::Rig;

pub const SHOP: &str = "/home/ada/code/shop";
const LEAD: u64 = 20;
const PLAN: &str =
    "1. A **token bucket** for each key\n2. Use it in the upload route\n3. Say so in the guide";

pub fn order(id: u64, title: &str) -> Order {
    let brief = Brief {
        goal: "No key may upload more than 60 times a minute".into(),
        why: "One customer's script fills the queue".into(),
        pointers: vec!["src/upload.rs".into()],
        constraints: Vec::new(),
        done_when: vec!["The 61st upload gets 429".into(), "The guide names the limits".into()],
    };
    let (branch, base, commit) = ("fm/rate-limits".into(), "main".into(), "5d45af56c898f4d7".into());
    let notes = vec!["2 uncommitted files of yours are not in it".into()];
    Order {
        id: OrderId(id),
        project: SHOP.into(),
        title: title.into(),
        text: "Rate-limit the upload API".into(),
        brief,
        plan: Some(PLAN.into()),
        gate: Gate::Approved,
        cuts: vec![Cut {
            repo: SHOP.into(),
            branch,
            base,
            commit,
            notes,
            pull: None,
            delivery: None,
            merged: None,
        }],
        opened_at: ago(3000),
        closed: None,
        charter: None,
    }
}

fn task(id: u64, title: &str, state: TaskState) -> Task {
    let moved = |at, by, to| Move { at: ago(at), by, to, note: String::new() };
    let has_started = state != TaskState::Queued;
    Task {
        state,
        prompt: format!("{title}, as the plan has it.\nAdd tests for the limits."),
        session: has_started.then_some(SessionId(LEAD + id)),
        result: (state == TaskState::Done).then(|| "It is done, and the tests pass.".into()),
        history: [moved(900, Mover::Lead, TaskState::Queued)]
            .into_iter()
            .chain(has_started.then(|| moved(300, Mover::Deckd, state)))
            .collect(),
        ..Task::new(TaskId(id), OrderId(3), SHOP.into(), title, ago(300))
    }
}

fn card_of(task: &Task) -> Option<Card> {
    let state = if task.state == TaskState::Running { State::Running } else { State::Parked };
    let name = format!("{}-{}", task.id, task.title.to_lowercase().replace(' ', "-"));
    let card = of::card(task.session?.0, &name, ("shop", "fm/task"), state, 300, "Bash cargo test");
    Some(Card { post: Some(post(Role::Writer, Some(task))), ..card })
}

fn post(role: Role, task: Option<&Task>) -> Post {
    Post {
        project: SHOP.into(),
        role,
        order: task.map(|it| it.order),
        task: task.map(|it| it.id),
        profile: None,
    }
}

fn with_cards(tasks: Vec<Task>) -> Update {
    Update { cards: tasks.iter().filter_map(card_of).collect(), tasks, ..Update::default() }
}

pub fn all() -> Update {
    let mut update = with_cards(vec![
        task(6, "Token bucket", TaskState::Done),
        Task { overlaps: vec![TaskId(8)], ..task(7, "Limiter", TaskState::Running) },
        Task { overlaps: vec![TaskId(7)], ..task(8, "Upload route", TaskState::Running) },
        Task {
            depends_on: vec![TaskId(7)],
            why: Some("waits for T7".into()),
            ..task(9, "Guide", TaskState::Queued)
        },
    ]);
    let lead = of::card(LEAD, "lead", ("shop", "main"), State::Idle, 280, "I will hear from the tasks.");
    update.cards.push(Card { post: Some(post(Role::Lead, None)), ..lead });
    update.screens =
        update.cards.iter().filter(|it| it.pid.is_some()).map(|it| (it.id, of::screen_of(it))).collect();
    Update { orders: vec![order(3, "Rate limits")], ..update }
}

/// With two other sessions, and the lead selected.
pub fn rig(width: u16, height: u16) -> Rig {
    let mut rig = Rig::new(width, height);
    rig.update(all()).finish();
    let cards = of::cards().into_iter().filter(|it| matches!(it.id.0, 4 | 9)).collect();
    rig.update(Update { cards, ..Update::default() }).wait(1000);
    rig
}

pub fn moved_to(session: u64, mut waiting: Waiting) -> Waiting {
    (waiting.request.session, waiting.name) = (SessionId(session), "shop".into());
    waiting
}

pub fn blocked(rig: &mut Rig) -> &mut Rig {
    rig.change_card(LEAD + 8, |it| it.state = State::NeedsApproval)
        .change_inbox(|all| all.push(moved_to(LEAD + 8, of::safe(4, 3, "cargo test -p upload"))))
}

pub fn crowded(rig: &mut Rig) -> &mut Rig {
    let mut tasks: Vec<Task> = (1..=4).map(|id| task(id, "Groundwork", TaskState::Done)).collect();
    tasks.push(Task { result: Some("its process ended".into()), ..task(5, "Metrics", TaskState::Failed) });
    tasks.push(Task { order: OrderId(4), ..task(10, "Audit the keys", TaskState::Running) });
    rig.update(Update { orders: vec![order(4, "Key rotation")], ..with_cards(tasks) })
}

/// The person has opened the order, and its plan waits.
pub fn leadless(rig: &mut Rig) -> &mut Rig {
    let mut plan = moved_to(0, of::other(5, 1, Kind::Plan, PLAN, &[]));
    (plan.request.content.format, plan.request.content.summary) = (Format::Markdown, "W3 Rate limits".into());
    let orders = vec![Order { gate: Gate::Waiting(RequestId(5)), ..order(3, "Rate limits") }];
    rig.update(Update {
        orders,
        removed: vec![SessionId(LEAD)],
        inbox: Some(vec![plan]),
        ..Update::default()
    })
}

pub fn last(rig: &mut Rig) -> &str {
    rig.commands.last().unwrap()
}

#[test]
fn each_key_is_a_command_on_the_task_or_its_order() {
    for (keys, command) in [
        ("j j r h i Enter", "task send T7 -"),
        ("j j j j r h i Enter", "task send T9 -"),
        ("j j s y", "task stop T7"),
        ("W G s y", "task stop T9"),
        ("T h i Enter", "task add W3 -"),
        ("j C y", "order close W3"),
        ("W j c", "diff"),
        ("r h i Enter", "send --no-wait"),
    ] {
        assert!(last(rig(100, 30).press(keys)).starts_with(command), "{keys}");
    }
    assert_eq!(last(crowded(&mut rig(100, 30)).go_to("T5-").press("C-r")), "task retry T5");
}

#[test]
fn what_cannot_be_done_to_a_task_says_why() {
    for (keys, why) in [
        ("j s", "T6 has ended already"),
        ("j C-r", "a message continues it"),
        ("j j C-r", "T7 is still running"),
        ("j j j j c", "T9 has no session"),
        ("j j j j Tab", "T9 has no session"),
        ("G T", "select an order"),
    ] {
        let mut rig = rig(100, 30);
        let before = rig.commands.len();
        assert_eq!(rig.press(keys).see(why).commands.len(), before);
    }
    crowded(&mut rig(100, 30)).press("C").see("several orders");
}

#[test]
fn the_selection_follows_a_task_as_it_starts_and_finishes() {
    let mut rig = rig(100, 30);
    crowded(rig.press("j j j j")).see("▸├○ T9");
    rig.update(with_cards(vec![task(9, "Guide", TaskState::Running)])).see("▸├● T9");
    assert_eq!(rig.app.wants().0.sessions[0].0, SessionId(LEAD + 9));
    rig.update(with_cards(vec![task(9, "Guide", TaskState::Done)])).see("▸├✓ T9");
    assert!(!rig.press("k").shows("✓ T9"));
    rig.go_to("T2-").see("▸├✓ T2");
}

#[test]
fn a_blocked_task_and_a_plan_with_no_lead_are_next_and_are_answered() {
    let mut rig = rig(100, 30);
    blocked(&mut rig).see("T8 needs you").press(".").wait(400).press("a").finish();
    leadless(rig.change_card(LEAD + 8, |it| it.state = State::Running))
        .press(".")
        .wait(400)
        .press("d")
        .finish();
    rig.press("W").wait(400).press("a");
    assert_eq!(rig.answers(), ["allow Q4", "deny Q5", "allow Q5"]);
}

#[test]
fn the_lead_is_opened_or_else_started_with_what_was_typed() {
    let mut rig = rig(100, 30);
    assert_eq!(last(rig.go_to("old-spike").press("L")), "lead --repo=/home/ada/code/shop --find");
    rig.print(&SessionId(LEAD).to_string()).see("▸◆ lead");
    assert_eq!(rig.attached, [SessionId(LEAD)]);

    rig.go_to("docs-pass").press("L x q").print("").see("xq").press("Enter");
    assert_eq!(last(&mut rig), "lead --repo=/home/ada/code/site --detach --size=61x27 -");
    rig.fail("cannot find Claude Code").see("xq").press("Escape Escape");
    rig.press("L").fail("not in a git repository").see("not in a git repository").see("? help");
}

#[test]
fn a_closed_orders_tasks_leave_the_list_and_can_be_found() {
    let mut rig = rig(100, 30);
    let mut update = all();
    update.orders[0].closed = Some((ago(0), "done".into()));
    update
        .cards
        .iter_mut()
        .filter(|it| it.id.0 != LEAD)
        .for_each(|it| (it.state, it.pid) = (State::Exited, None));
    assert!(!rig.update(update).shows("T7"));
    rig.press("/").paste("limiter").see("T7-limiter");
}
