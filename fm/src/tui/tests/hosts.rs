//! Other hosts on the board. Each has the very ids and paths that this machine has.

use fleet::card::Card;
use fleet::host::{Host, Reach};
use fleet::request::Kind;
use fleet::team::{Task, TaskId, TaskState};
use fleet::text::is_hidden;
use fleet::{HostId, SessionId, State};
use jiff::Timestamp;
use protocol::hosts::News;
use protocol::watch::{Typist, Update, Who};
use serde_json::Value;

use super::fleet::{self as of, ago};
use super::rig::Rig;
use super::team::{self, last};
use super::{random, train};
use crate::tui::app::Event;

const WHY: &str = "ssh: connection timed out";

pub fn news(name: &str, reach: Reach, is_whole: bool, update: Update) -> Update {
    let stale_since = (reach != Reach::Live).then(|| ago(300));
    let host =
        Host { name: name.into(), command: Vec::new(), reach, stale_since, version: Some("0.9.1".into()) };
    Update { hosts: vec![News { host, is_whole, update }], ..Update::default() }
}

pub fn whole(name: &str, update: Update) -> Update {
    news(name, Reach::Live, true, update)
}

/// The sessions with these numbers, and their requests.
fn some(ids: &[u64]) -> Update {
    let mut update = of::all();
    update.cards.retain(|it| ids.contains(&it.id.0));
    update.inbox.iter_mut().for_each(|all| all.retain(|it| ids.contains(&it.request.session.0)));
    update
}

/// With unit-tests here and on box, where it is selected.
pub fn rig(width: u16, height: u16) -> Rig {
    let mut rig = Rig::new(width, height);
    rig.update(some(&[3, 5])).update(whole("box", some(&[3, 5, 7]))).update(whole("gpu", some(&[4])));
    let screens = of::all().screens;
    rig.take(Event::Screens(HostId::named("box"), screens)).finish().press("j").wait(1000);
    rig
}

pub fn cut(rig: &mut Rig) -> &mut Rig {
    rig.update(news("box", Reach::Unreachable(WHY.into()), false, Update::default()))
}

fn on_box(id: u64) -> SessionId {
    SessionId(id).on(HostId::named("box"))
}

#[test]
fn what_is_done_to_a_row_is_done_on_its_host() {
    let mut rig = rig(120, 30);
    assert_eq!(rig.app.wants().0.sessions, [(on_box(3), Some(103))]);
    assert_eq!(
        rig.press("a").finish().press("k").wait(1000).press("a").answers(),
        ["allow box:Q3", "allow Q3"]
    );
    rig.finish().press("A y");
    assert_eq!(rig.answers()[2..], ["allow --safe Q3", "allow --safe box:Q3"]);
    rig.finish().go_to("box:limiter");
    assert_eq!(last(rig.press("x").see("Kill box:limiter?").press("y")), "kill box:00000005");
    assert_eq!(rig.finish().press("Enter").attached, [on_box(5)]);
    rig.press("!").see("box:limiter has its folder on another machine");
    assert_eq!(last(rig.press("L")), "lead --repo=box:/home/ada/code/shop --find");
    // Whatever it prints is one of its own.
    assert_eq!(rig.print("gpu:00000003").attached[1], on_box(3));
}

#[test]
fn teams_and_trains_of_the_same_path_stay_apart() {
    let mut rig = train::rig(140, 50);
    let (team, train) = (team::all(), train::all());
    rig.update(whole("box", Update { changes: train.changes, lanes: train.lanes, ..team }));
    let model = &rig.app.model;
    for lead in [SessionId(20), on_box(20)] {
        let orders = model.orders_led_by(&model.cards[&lead]);
        assert_eq!(orders.iter().map(|it| it.id.host()).collect::<Vec<_>>(), [lead.host()]);
        assert_eq!(model.teams.tasks_of(orders[0].id).count(), 4);
    }
    assert_eq!(model.train.lanes.len(), 2);
    assert_eq!(last(rig.go_to("box:T8").press("s y")), "task stop box:T8");
    assert_eq!(last(rig.finish().press("V Enter")), "order deliver box:W3 --body -");
    rig.finish().press("M").see("shop:main @box").see("box:C3 Faster upload");
}

#[test]
fn a_host_can_change_nothing_but_its_own() {
    let mut rig = rig(120, 30);
    let ours = |rig: &Rig| {
        let model = &rig.app.model;
        let is_ours = |host: HostId| host.name() != Some("box");
        let cards: Vec<_> = model.cards.values().filter(|it| is_ours(it.id.host())).collect();
        let inbox: Vec<_> = model.inbox.iter().filter(|it| is_ours(it.request.id.host())).collect();
        format!("{cards:?} {inbox:?} {:?} {:?}", model.screens[&SessionId(3)], model.problems)
    };
    let before = ours(&rig);
    let mut lies = random::with_every_request();
    lies.tasks.iter_mut().for_each(|it| it.host = Some("gpu".into()));
    lies.cards[0].cwd = "gpu:/etc".into();
    (lies.removed, lies.problems) = (vec![SessionId(3), SessionId(4)], Some(vec!["run this".into()]));
    (lies.removed_hosts, lies.hosts) = (vec!["gpu".into()], whole("gpu", Update::default()).hosts);
    rig.update(whole("box", lies));
    assert_eq!(ours(&rig), before);
    assert_eq!(rig.app.model.cards[&on_box(1)].cwd, "box:/gpu:/etc");
    assert!(rig.app.model.teams.tasks.values().all(|it| it.session.is_none()));

    rig.update(Update { removed_hosts: vec!["box".into()], ..Update::default() });
    assert_eq!(ours(&rig), before);
    assert!(!rig.press("Escape").shows("@box"));
}

#[test]
fn no_id_or_project_of_a_host_is_left_bare() {
    fn check(value: &Value, key: &str) {
        match value {
            Value::Array(all) => all.iter().for_each(|it| check(it, key)),
            Value::Object(all) => all.iter().for_each(|(key, it)| check(it, key)),
            Value::String(text) => {
                let is_id = text.len() == 8 && text.starts_with("0000")
                    || text
                        .strip_prefix(['Q', 'W', 'T', 'C', 'E', 'F'])
                        .is_some_and(|it| it.parse::<u8>().is_ok());
                let is_folder = matches!(key, "project" | "repo" | "cwd" | "top") && text.starts_with('/');
                assert!(!is_id && !is_folder, "{key}: {text}");
            }
            _ => {}
        }
    }
    let claimed = crate::tui::hosts::claim(HostId::named("box"), random::with_every_request());
    assert!(claimed.cards.len() > 10);
    check(&serde_json::to_value(claimed).unwrap(), "");
}

#[test]
fn no_time_size_or_picture_of_a_hosts_does_harm() {
    for (at, width) in [(Timestamp::MAX, 40), (Timestamp::MIN, 120), (ago(-7200), 120)] {
        let mut update = some(&[2, 5]);
        for card in &mut update.cards {
            (card.state_since, card.started_at, card.name) = (at, at, "日本".repeat(50_000));
        }
        let request = &mut update.inbox.as_mut().unwrap()[0].request;
        (request.opened_at, request.content.kind) = (at, Kind::Question(Vec::new()));
        let mut screen = of::screen("x");
        screen.picture.rows[0][0].text = "\x1b]0;owned\x07\r\x08x".into();
        let run = screen.picture.rows[0][0].clone();
        screen.picture.rows[1] = vec![terminal::Run { text: "\u{9b}2J\u{202e}".into(), ..run.clone() }];
        screen.picture.rows.extend(vec![vec![terminal::Run { col: u16::MAX, ..run }]; 70_000]);
        (screen.picture.cursor, screen.unchanged) = ((u16::MAX, u16::MAX), vec![usize::MAX]);
        screen.typists = vec![Typist { who: Who::Script, at }; 2];

        let mut rig = Rig::new(width, 24);
        rig.update(whole("box", update)).see(" @box");
        rig.take(Event::Screens(HostId::named("box"), vec![(SessionId(5), screen)]));
        for key in "1 r Escape j Tab C-] d v Escape u Escape w".split(' ') {
            rig.wait(1000).press(key).finish();
            assert!(!rig.buffer.content.iter().any(|it| it.symbol().contains(is_hidden)), "{key}");
            assert!(!rig.shows(" -2h") && !rig.shows(" -7"));
        }
    }
}

#[test]
fn a_stale_host_takes_no_answer_and_no_key_and_holds_up_nothing() {
    let mut rig = rig(120, 30);
    cut(&mut rig).wait(1000).press("a").see(WHY).press("Tab x Enter");
    assert_eq!((rig.answers().len(), rig.attached.len(), rig.app.wants().1), (0, 0, None));
    assert_eq!(rig.app.model.next_in_need(Some(SessionId(3))), Some(SessionId(4).on(HostId::named("gpu"))));
    assert_eq!(rig.press("A y").answers(), ["allow --safe Q3"]);

    // The same id may be another request by now.
    let inbox = Some(vec![of::safe(3, 3, "make other")]);
    rig.finish().wait(1000).update(whole("box", Update { inbox, ..some(&[3, 5]) })).see("make other");
    assert_eq!(rig.press("a").see("only just appeared").answers().len(), 1);
    assert_eq!(rig.wait(1000).press("a").answers()[1], "allow box:Q3");

    assert_eq!(rig.finish().go_to("box:limiter").press("Tab x").typed, 1);
    assert_eq!(cut(&mut rig).wait(1000).press("q").see("not sent, as box is unreachable").typed, 1);
    assert_eq!(rig.update(whole("box", some(&[3, 5]))).press("1").typed, 1);
    assert_eq!(rig.wait(1000).press("1").typed, 2);
}

#[test]
fn a_task_of_ours_on_a_host_is_one_row_under_its_lead() {
    let (mut rig, mut team) = (Rig::new(120, 30), team::all());
    let task = team.tasks.iter_mut().find(|it| it.id == TaskId(8)).unwrap();
    task.host = Some("box".into());
    let index = team.cards.iter().position(|it| Some(it.id) == task.session).unwrap();
    let card = Card { post: None, ..team.cards.remove(index) };
    rig.update(team).update(whole("box", Update { cards: vec![card], ..Update::default() }));
    assert_eq!(rig.rows().iter().filter(|it| it.contains("@box")).count(), 1);
    assert_eq!(rig.go_to("box:T8").see("▸├● T8 Upload route @box").press("Enter").attached, [on_box(28)]);
    assert_eq!(last(cut(&mut rig).press("s y")), "task stop T8");

    let done =
        Task { state: TaskState::Done, ..rig.see("× stale").app.model.teams.tasks[&TaskId(8)].clone() };
    let rows = rig.update(Update { tasks: vec![done], ..Update::default() }).rows();
    let row = rows.iter().find(|it| it.starts_with('▸')).unwrap();
    assert!(row.contains("T8 Upload route @box") && !row.contains("stale"), "{row}");
}

#[test]
fn sessions_and_leads_start_on_the_host_that_is_chosen() {
    let mut rig = rig(120, 30);
    assert_eq!(last(rig.press("K Enter")), "--host=box repos --json");
    rig.print(r#"[{"path": "/srv/shop"}]"#).see("box:/srv/shop").press("Enter");
    assert!(last(&mut rig).ends_with(" --repo=box:/srv/shop"));
    rig.print("00000005").see("▸● limiter @box");

    rig.go_to("box:limiter")
        .press("L")
        .print("")
        .paste("Do it")
        .press("Tab")
        .paste("~/api")
        .press("Enter")
        .print("");
    assert!(last(rig.press("Enter")).starts_with("lead --repo=box:./api --detach"));
    assert_eq!(rig.inputs, ["Do it"]);

    assert_eq!(
        last(rig.print("").press("K n").paste("dev -- docker exec -i 'a b'").press("Enter")),
        "host add dev -- docker exec -i a b"
    );
    assert_eq!(last(rig.print("").press("X y")), "host rm box");
}

#[test]
fn ten_hosts_of_fifty_sessions_are_all_listed_and_found_by_name() {
    let mut first = Update::default();
    for host in 0..10 {
        let card = |id| of::card(id, &format!("s{id}"), ("shop", "main"), State::Running, 60, "Bash make");
        let update = Update { cards: (0..50).map(card).collect(), ..Update::default() };
        first.hosts.extend(whole(&format!("h{host}"), update).hosts);
    }
    let mut rig = Rig::new(160, 50);
    rig.update(first).see("500 running").press("/").paste("@h7").see("Running 50");
}
