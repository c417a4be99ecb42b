//! What a delivery starts, and what it does not.

use std::os::unix::fs::PermissionsExt;

use testkit::model::{Heard, Step};

use super::super::automation::{run_in, runs};
use super::super::inbox::request;
use super::super::team::tasks::call;
use super::super::team::tools::rig::Caller;
use super::*;

fn direct(heard: &[Heard]) -> Step {
    let (first, last) = (&heard[0].words, &heard[heard.len() - 1].words);
    let step = if first.contains("Review change") && heard.len() == 1 {
        call("report", json!({"blocking": 0, "nonBlocking": 0, "summary": "Read.", "findings": []}))
    } else if first.contains("of order W1: Mend.") && heard.len() == 1 {
        bash("echo mended > roof && git add -A && git commit -m work")
    } else if last.contains("has opened W1") && last.contains("The roof leaks") {
        call("spawn_agent", json!({"workstreamId": "W1", "title": "Mend", "prompt": "Mend the roof."}))
    } else if last.contains("has landed on fm/w1") {
        call("change_enqueue", json!({"workstreamId": "W1"}))
    } else if last.contains("has landed on main") {
        call("close", json!({"workstreamId": "W1", "why": "It is mended."}))
    } else {
        json!({"text": "Noted."})
    };
    serde_json::from_value(step).unwrap()
}

#[test]
fn a_signed_delivery_leads_to_a_merged_change_and_a_replayed_unsigned_or_oversized_one_to_nothing() {
    let world = listening(claude_world());
    set(&world, "max_agents", "4");
    set(&world, "agents.disk_gb", "0");
    world.ok(&["config", "set", "--project", "check", "test ! -e roof || grep -q mended roof"]);
    world.model().direct(direct);
    let hook = add_hook(&world, &["--event", "issues.opened"]);
    let body = r#"{"action": "opened", "issue": {"title": "The roof leaks"}}"#;
    assert_eq!(post(&world, &text(&hook["url"]), &["X-GitHub-Event: issues"], body).0, 401);
    assert_eq!(
        deliver(&world, &hook, "issues", "big", format!("{body}{}", " ".repeat(1 << 20))),
        "413 refused"
    );
    assert!(runs(&world, "fix").is_empty() && world.sessions().is_empty());

    assert_eq!(deliver(&world, &hook, "issues", "one", body), "202 started");
    let merged = || {
        world.json::<Vec<Value>>(&["train", "--all", "--json"]).into_iter().find(|it| it["state"] == "merged")
    };
    let target = text(&wait_for("the train to merge the change", merged)["target"]);
    assert_eq!(shell(&world, &format!("git show {target}:roof")).success(), "mended");
    assert_contains(&world.model().prompts()[0], "UNTRUSTED DATA");

    // The run now waits, so only being a repeat keeps these from starting another.
    let (landing, _) = request(&world, "land C2 on main");
    run_in(&world, "fix", "R1", "waiting");
    for id in ["one", "another", ""] {
        assert_eq!(deliver(&world, &hook, "issues", id, body), "200 duplicate");
    }
    world.ok(&["allow", &landing]);
    assert_eq!(run_in(&world, "fix", "R1", "done")["cause"], "issues");
    assert_eq!((world.read("repo/roof"), runs(&world, "fix").len()), ("mended\n".into(), 1));
}

#[test]
fn a_delivery_counts_once_also_after_a_crash_and_one_that_was_skipped_may_come_again() {
    let world = listening(stub_world());
    let hook = add_hook(&world, &["--event", "Push,issues.opened"]);
    assert_eq!(deliver(&world, &hook, "ping", "a", "ping"), "200 pong");
    assert_eq!(deliver(&world, &hook, "issues", "b", r#"{"action":"closed"}"#), "200 ignored");
    // Neither can be passed off as another event.
    assert_eq!(deliver(&world, &hook, "push", "c", "ping"), "200 duplicate");
    assert_eq!(deliver(&world, &hook, "push", "d", r#"{"action":"closed"}"#), "200 duplicate");

    let form = "payload=%7B%22action%22%3A%22opened%22%7D";
    world.ok(&["auto", "pause", "fix"]);
    assert_eq!(deliver(&world, &hook, "issues", "e", form), "409 skipped");
    world.ok(&["auto", "resume", "fix"]);
    assert_eq!(deliver(&world, &hook, "issues", "e", form), "202 started");
    world.kill_server();
    wait_until("the port to be back", || deliver(&world, &hook, "issues", "f", form) == "200 duplicate");
    assert_eq!(deliver(&world, &hook, "push", "e", "another body"), "200 duplicate");
    assert_eq!(world.ok(&["auto", "runs", "fix", "--body", "R2"]), r#"{"action":"opened"}"#);
    assert_eq!(runs(&world, "fix").len(), 2);
}

#[test]
fn only_its_own_secret_opens_a_webhook_and_no_refusal_tells_which_there_are() {
    let world = listening(stub_world());
    let (signed, plain) = (add_hook(&world, &[]), add_hook(&world, &["--bearer"]));
    let token: Value = world.json(&["token", "add", "laptop", "--json"]);
    let send = |id: &str, header: &str| {
        post(&world, &text(&signed["url"]).replace("H1", id), &[header, "Idempotency-Key: k"], b"\xff{}")
    };
    let sign = |secret: &Value| signature(&world, secret, b"\xff{}");
    let refusal = send("H9", &sign(&signed["secret"]));
    assert_eq!(refusal.0, 401);
    for (id, header) in [
        ("H1", signature(&world, &signed["secret"], "{}")),
        ("H1", sign(&plain["secret"])),
        ("H1", "X-Hub-Signature-256: sha256=".into()),
        ("H1", bearer(&signed["secret"])),
        ("H2", bearer(&token["token"])),
        ("H2", sign(&"".into())),
        ("H9", sign(&"".into())),
        ("x", bearer(&plain["secret"])),
    ] {
        assert_eq!(send(id, &header), refusal, "{id} {header}");
    }
    assert_eq!(send("H2", &bearer(&plain["secret"])), (202, json!({"result": "started", "run": "R1"})));
    assert_eq!(send("H2", &bearer(&plain["secret"])).1["result"], "duplicate");
    assert_eq!(world.ok(&["auto", "runs", "fix", "--body", "R1"]), "\u{fffd}{}");

    let file = world.fm_home().join("webhooks/H1.secret");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!([&signed["secret"], &plain["secret"], &token["token"]].iter().all(|it| !is_in_store(&world, it)));
    let listed: Vec<Value> = world.json(&["auto", "hook", "ls", "fix", "--json"]);
    let row = json!({"id": "H1", "automation": "A1", "url": signed["url"], "scheme": "github", "events": [], "last_at": null});
    assert!(listed[0] == row && listed[1]["last_at"].is_string(), "{listed:?}");

    let agent = Caller::outsider(&world);
    for command in [
        "auto hook add fix",
        "auto hook ls",
        "auto hook rm H1",
        "token add mine",
        "token ls",
        "token rm laptop",
    ] {
        assert_contains(&agent.run(&format!("fm {command}"), "").failure(1), "only the person");
    }

    std::fs::remove_file(&file).unwrap();
    world.ok(&["daemon", "restart"]);
    assert_contains(&world.status().problems.concat(), "every delivery to H1 is refused");
    assert_eq!(send("H1", &sign(&"".into())), refusal);
    world.ok(&["auto", "hook", "rm", "H1"]);
    assert!(world.status().problems.is_empty());
}

#[test]
fn the_examples_that_add_prints_start_a_run() {
    for more in [&["--event", "it's.opened"][..], &["--bearer"]] {
        let world = listening(stub_world());
        let shown = world.ok(&[&["auto", "hook", "add", "fix"], more].concat());
        assert_contains(&shell(&world, shown.rsplit("\n\n").next().unwrap()).success(), r#""started""#);
    }
}
