//! Telling the person that a session needs them or has finished.

use std::time::Duration;

use testkit::{Desktop, require};

use super::prelude::*;

const FOCUS_LOST: &str = "\x1b[O";
const FOCUS_GAINED: &str = "\x1b[I";

#[derive(Debug)]
struct Notice {
    session: String,
    state: String,
    /// The title and the body.
    words: String,
}

/// A world whose `notify.command` keeps a record for [`notices`].
fn notifying_world(grace: &str) -> World {
    let world = claude_world();
    let record = r#"printf '%s|%s|%s %s\0' "$FM_SESSION_ID" "$FM_STATE" "$FM_TITLE" "$FM_BODY""#;
    set(&world, "notify.command", &format!("{record} >>{}", world.path("tmp/notices").display()));
    set(&world, "notify.grace_seconds", grace);
    world
}

fn notices(world: &World) -> Vec<Notice> {
    let parse = |record: &str| {
        let mut fields = record.splitn(3, '|').map(str::to_owned);
        Some(Notice { session: fields.next()?, state: fields.next()?, words: fields.next()? })
    };
    world.read("tmp/notices").split('\0').filter_map(parse).collect()
}

/// Waits until there have been `count` notices, checks that no more follow, and returns the last.
#[track_caller]
fn expect_notices(world: &World, count: usize) -> Notice {
    wait_until(&format!("{count} notices"), || notices(world).len() >= count);
    expect_no_more(world, count, A_WHILE);
    notices(world).pop().unwrap()
}

#[track_caller]
fn expect_no_more(world: &World, count: usize, time: Duration) {
    std::thread::sleep(time);
    assert_eq!(notices(world).len(), count, "{:#?}", notices(world));
}

#[test]
fn each_need_and_each_end_is_told_once_with_its_words() {
    let world = notifying_world("0.3");
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    let name = world.session(&agent.id).name;
    let check = |step: Value, count, state: &str, words: &str| {
        agent.fm("send", &[&scripted("go", json!([step]))]);
        let notice = expect_notices(&world, count);
        assert_eq!((&notice.session, &*notice.state), (&agent.id, state));
        assert_contains(&notice.words, &name);
        assert_contains(&notice.words, words);
    };
    expect_no_more(&world, 0, A_WHILE);
    check(json!({"text": "All $(risky a) is well."}), 1, "idle", "All $(risky a) is well.");
    assert!(!has_run(&world, "a"));
    check(usage_limit(), 2, "limited", "limit");
    check(bash("risky deploy"), 3, "needs_approval", "risky deploy");

    // What the person does themselves is no news.
    agent.fm("stop", &[]);
    expect_no_more(&world, 3, A_WHILE);
    check(question(), 4, "asked_you", "Which database?");
    world.kill_server();
    expect_no_more(&world, 4, A_WHILE);
    agent.fm("kill", &[]);
    expect_no_more(&world, 4, A_WHILE);
}

#[test]
fn what_is_dealt_with_within_the_grace_is_not_told() {
    let world = notifying_world("5");
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    agent.fm("send", &[&scripted("go", json!([bash("risky a && stall tool")]))]);
    agent.expect("needs_approval");
    wait_for_screen(&world, &agent.id, "1. Yes");
    expect_no_more(&world, 0, A_WHILE);
    agent.fm("keys", &["1"]);
    wait_for_run(&world, "tool");
    expect_no_more(&world, 0, Duration::from_secs(5));
}

#[test]
fn several_at_one_moment_are_told_as_one() {
    let world = notifying_world("3");
    let agents = ["one", "two"].map(|name| {
        let mut agent = Agent::start(&world, &[]);
        agent.detach();
        let mut step = bash(&format!("risky {name}"));
        step["hold"] = json!("both");
        agent.fm("send", &[&scripted("go", json!([step]))]);
        agent
    });
    wait_until("both requests", || world.model().prompts().len() == 2);
    world.model().release("both");
    let notice = expect_notices(&world, 1);
    agents.iter().for_each(|agent| assert_contains(&notice.words, &world.session(&agent.id).name));
}

#[test]
fn there_is_one_reminder() {
    let world = notifying_world("0.2");
    // 1.2 seconds.
    set(&world, "notify.remind_minutes", "0.02");
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    agent.fm("send", &[&scripted("go", json!([question()]))]);
    assert_contains(&expect_notices(&world, 2).words, "Which database?");
    expect_no_more(&world, 2, A_WHILE * 2);
}

#[test]
fn nothing_is_told_of_the_session_in_view_or_while_quiet() {
    let world = notifying_world("0.2");
    let mut agent = Agent::start(&world, &[]);
    let finish_a_turn = |count| {
        agent.fm("send", &["hello"]);
        agent.fm("wait", &[]);
        wait_until("the notice", || notices(&world).len() >= count);
        expect_no_more(&world, count, A_WHILE);
    };
    finish_a_turn(0);
    agent.terminal.write(FOCUS_LOST);
    finish_a_turn(1);
    agent.terminal.write(FOCUS_GAINED);
    finish_a_turn(1);

    agent.terminal.write(FOCUS_LOST);
    world.ok(&["quiet", "1h"]);
    finish_a_turn(1);
    agent.detach();
    world.kill_server();
    agent.fm("send", &["hello"]);
    agent.fm("wait", &[]);
    expect_no_more(&world, 1, A_WHILE);

    world.ok(&["quiet", "off"]);
    agent.fm("send", &["hello"]);
    expect_notices(&world, 2);
    world.ok(&["quiet", "1s"]);
    expect_no_more(&world, 2, A_WHILE);
    agent.fm("send", &["hello"]);
    expect_notices(&world, 3);
    assert_ne!(world.run(&["quiet", "soon"]).code, 0);
}

#[test]
fn attached_terminals_are_told_in_the_way_that_is_set() {
    let world = notifying_world("0.2");
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    start_idle(&world, "shell");
    let ways = [("bell", "\x07"), ("osc9", "\x1b]9;"), ("osc777", "\x1b]777;notify;"), ("off", "")];
    for (done, (way, start)) in ways.into_iter().enumerate() {
        set(&world, "notify.terminal", way);
        let mut terminal = attach(&world, "shell", SIZE);
        terminal.write("ready");
        terminal.wait_for_text("ready");
        let before = terminal.screen(|screen| screen.raw().len());
        agent.fm("send", &[&scripted("go", json!([{"text": "Finished\u{7}\u{1b}[2J it."}]))]);
        expect_notices(&world, done + 1);
        let sent = terminal.screen(|screen| String::from_utf8_lossy(&screen.raw()[before..]).into_owned());
        match way {
            "off" => assert!(!sent.contains(['\x07', ']']), "{sent:?}"),
            _ => assert_eq!(sent.matches(start).count(), 1, "{way}: {sent:?}"),
        }
        assert_eq!(sent.contains("Finished"), way.starts_with("osc"), "{way}: {sent:?}");
        assert!(!sent.contains("\x1b[2J") && !terminal.screen(|screen| screen.contains("it.")), "{sent:?}");
        detach(&world, "shell", &mut terminal);
    }
}

#[test]
fn a_popup_reaches_the_desktop_unless_turned_off() {
    if !require("dbus-daemon") {
        return;
    }
    let mut world = notifying_world("0.2");
    let desktop = Desktop::start(&mut world);
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    agent.fm("send", &[&scripted("go", json!([{"text": "Use <b>this</b> & that."}]))]);
    let popup = wait_for("a popup", || desktop.popups().pop());
    assert_eq!(popup.app, "fm");
    assert_contains(&popup.title, &world.session(&agent.id).name);
    // This desktop would read it as markup.
    assert_contains(&popup.body, "Use &lt;b&gt;this&lt;/b&gt; &amp; that.");

    set(&world, "notify.popup", "false");
    agent.fm("send", &["hello"]);
    expect_notices(&world, 2);
    assert_eq!(desktop.popups().len(), 1);

    set(&world, "notify.popup", "true");
    drop(desktop);
    agent.fm("send", &["hello"]);
    expect_notices(&world, 3);
}
