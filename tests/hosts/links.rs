//! Adding and removing hosts, and keeping their links.

use protocol::handshake::PROTOCOL;
use serde_json::{Value, json};
use testkit::{Sshd, World, scripted, wait_for, wait_until};

use crate::agents::team::tools::rig::{Caller, stub_world};
use crate::support::{assert_contains, shell, start_idle, world};

fn hosts(laptop: &World) -> Vec<Value> {
    laptop.json(&["host", "ls", "--json"])
}

#[track_caller]
fn expect(laptop: &World, state: &str, sessions: usize) -> Value {
    wait_for(&format!("a host that is {state} with {sessions} sessions"), || {
        hosts(laptop).pop().filter(|it| it["state"] == state && it["sessions"] == sessions)
    })
}

fn add(laptop: &World, name: &str, command: &[impl AsRef<str>]) -> testkit::Output {
    let words = ["host", "add", name, "--"].into_iter().chain(command.iter().map(AsRef::as_ref));
    laptop.run(&words.collect::<Vec<_>>())
}

#[test]
fn one_connection_follows_a_host_through_a_freeze_a_cut_and_crashes_at_both_ends() {
    let (laptop, far) = (world(), world());
    let Some(sshd) = Sshd::start(&far) else { return };
    sshd.offer(&laptop, "box");
    // Meant for the person's own logins.
    laptop.write("home/.ssh/config", "Host box\nRequestTTY force\nRemoteCommand tmux attach\n");
    assert_contains(&laptop.run(&["host", "add", "box"]).stderr, "added box, which has 0 sessions");
    start_idle(&far, "one");
    expect(&laptop, "live", 1);

    sshd.freeze();
    start_idle(&far, "two");
    let stale = expect(&laptop, "unreachable", 1);
    assert!(stale["stale_since"].is_string() && stale["why"] == "it does not answer", "{stale}");
    sshd.mend();
    assert_eq!(expect(&laptop, "live", 2)["stale_since"], Value::Null);
    far.kill_server();
    start_idle(&far, "three");
    expect(&laptop, "live", 3);
    assert_eq!(sshd.connections(), 1);

    // What it knew outlasts its own server.
    sshd.cut();
    expect(&laptop, "unreachable", 3);
    laptop.ok(&["daemon", "restart"]);
    assert!(expect(&laptop, "unreachable", 3)["stale_since"].is_string());
    far.ok(&["kill", "one"]);
    sshd.mend();
    expect(&laptop, "live", 2);

    laptop.ok(&["host", "rm", "box"]);
    wait_until("the connection to end", || sshd.open_connections() == 0);
    assert_eq!((hosts(&laptop).len(), &*far.session("two").state), (0, "running"));
    assert_contains(&laptop.run(&["host", "rm", "box"]).failure(1), "there is no host \"box\"");
}

#[test]
fn a_host_that_cannot_be_used_is_refused_with_the_cure_and_one_that_is_down_is_added() {
    let laptop = world();
    let greeting =
        |protocol: u32| format!(r#"echo 'fm-bridge {{"protocol":{protocol},"version":"9.9"}}'; cat"#);
    for (script, cure) in [
        ("PATH=/nowhere; \"$@\"".to_owned(), "finds no fm; install it there"),
        ("echo \"error: unrecognized subcommand 'bridge'\" >&2; exit 2".to_owned(), "too old to be a host"),
        (greeting(PROTOCOL - 1), "its fm is too old: 9.9"),
        (greeting(PROTOCOL + 1), "update fm here"),
        ("\"$@\"".to_owned(), "this machine's own deckd"),
    ] {
        assert_contains(&add(&laptop, "box", &["sh", "-c", &script, "sh"]).failure(1), cure);
    }
    assert_contains(&add(&laptop, "box", &["no-such-program"]).failure(1), "cannot run `no-such-program`");
    assert_contains(&add(&laptop, "local", &["true"]).failure(1), "local is this machine");
    assert_eq!(hosts(&laptop), [] as [Value; 0]);

    let refused = add(&laptop, "down", &["sh", "-c", r"printf 'no route\033[2J\n' >&2; exit 255"]);
    assert_contains(&refused.stderr, r"added, but down is unreachable: no route\u{1b}[2J");
    refused.success();
    assert_contains(&add(&laptop, "Down", &["true"]).failure(1), "there is a host down already");
    // It takes the ten seconds.
    add(&laptop, "silent", &["sh", "-c", "cat >/dev/null"]).success();
    assert_eq!(expect(&laptop, "unreachable", 0)["why"], "it does not answer");
}

#[test]
fn a_noisy_login_is_no_obstacle_and_a_deckd_that_the_person_stopped_stays_stopped() {
    let (laptop, far) = (world(), world());
    start_idle(&far, "one");
    let noisy = ["sh", "-c", r#"printf 'Welcome\n\377no newline'; exec "$@""#, "sh"].map(String::from);
    add(&laptop, "box", &[&noisy[..], &far.as_host()].concat()).success();
    expect(&laptop, "live", 1);
    far.ok(&["daemon", "stop"]);
    expect(&laptop, "live", 0);
    far.run(&["ls"]).failure(2);
    start_idle(&far, "two");
    expect(&laptop, "live", 1);
}

#[test]
fn each_of_two_machines_that_follow_each_other_is_notified_once() {
    let laptop = world().with_claude();
    let far = world().with_claude_of(&laptop);
    for world in [&laptop, &far] {
        let record = format!("echo \"$FM_TITLE\" >>{}", world.path("tmp/notices").display());
        world.ok(&["config", "set", "notify.command", &record]);
        world.ok(&["config", "set", "notify.grace_seconds", "0"]);
    }
    add(&laptop, "box", &far.as_host()).success();
    add(&far, "laptop", &laptop.as_host()).success();
    let asks = scripted("go", json!([{"tool": "Bash", "input": {"command": "touch x"}}]));
    far.ok(&["new", "--name", "fix", &asks]);
    wait_until("the laptop's notice", || !laptop.read("tmp/notices").is_empty());

    // The box's own needs no laptop.
    laptop.ok(&["daemon", "stop"]);
    far.ok(&["new", "--name", "late", &asks]);
    wait_until("the box's second notice", || far.read("tmp/notices").contains("late"));
    assert_eq!(laptop.read("tmp/notices"), "box: fix needs approval\n");
    assert_eq!(far.read("tmp/notices"), "fix needs approval\nlate needs approval\n");
}

#[test]
fn an_agent_is_told_of_no_host_however_it_asks() {
    let (laptop, far) = (stub_world(), world());
    add(&laptop, "box", &far.as_host()).success();
    start_idle(&far, "prey");
    expect(&laptop, "live", 1);
    let agent = Caller::outsider(&laptop);
    assert_contains(&agent.run("fm host ls", "").failure(1), "only the person may");
    let offers = "fm complete zsh fm screen ''";
    assert_contains(&shell(&laptop, offers).success(), "prey");
    assert!(!agent.run(offers, "").success().contains("prey"));
}
