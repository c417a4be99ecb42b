//! What a run's tasks are given.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use claude::outfit::sandbox::PROBE;
use testkit::model::Kind;

use super::super::inbox::{inbox, request};
use super::super::prelude::*;
use super::super::team::commands::{brief, team_world};
use super::super::team::tasks::{call, spawn, task_in, tool};
use super::add;

fn give_secret(world: &World, key: &str, sink: &str, value: &str) {
    let id =
        tool(world, "request_secret", json!({"key": key, "sink": sink, "text": "For runs"}))["requestId"]
            .take();
    shell(world, &format!("echo {value} | fm answer {} -", text(&id))).success();
}

/// Opens W1, with a lead that is kept at its first step, so that the test can give the order its tasks.
fn start_run(world: &World, keys: &[&str]) {
    add(world, "nightly", &scripted("Wait", json!([{"hold": "never"}])), keys);
    world.ok(&["auto", "run", "nightly"]);
    world.model().wait_for_hold("never");
}

fn told(world: &World, session: &str) -> Value {
    world.json::<Value>(&["explain", session, "--json"])["told"].take()
}

#[track_caller]
fn result(world: &World, tool: &str, word: &str) -> String {
    let json = wait_for(&format!("a result of {word}"), || world.model().results(tool, word).pop());
    serde_json::from_str(&json).unwrap_or(json)
}

#[test]
fn a_runs_tasks_have_its_terms_at_each_start_and_no_other_agent_has() {
    let world = team_world();
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    world.script("show", r#"echo "$1 has ${#NPM_TOKEN}""#);
    world.ok(&["config", "set", "--project", "agents.allow", "Bash(show *)"]);
    give_secret(&world, "npm.token", "file:local:../home/npm", "hunter-two");
    start_run(
        &world,
        &["profile=quick", "tools='Bash(risky *)' 'Bash(rm *)'", "secrets=NPM_TOKEN=npm.token"],
    );
    world.ok(&["auto", "set", "nightly", "profile", "standard"]);

    spawn(&world, "Write", json!([bash("risky alpha"), bash("show first")]), json!({"profile": "deep"}));
    spawn(&world, "Read", json!([]), json!({"kind": "read"}));
    tool(&world, "brief", brief("Another"));
    let steps = scripted("go", json!([bash("show other"), bash("risky beta")]));
    tool(&world, "spawn_agent", json!({"workstreamId": "W2", "title": "Other", "prompt": steps}));
    assert_eq!(result(&world, "Bash", "first"), "first has 10");
    assert_eq!(result(&world, "Bash", "other"), "other has 0");
    request(&world, "risky beta");
    task_in(&world, "T2", "done");
    let is_writers = |body: &Value| body["system"].to_string().contains("`$NPM_TOKEN`");
    let turn = world.model().requests().into_iter().find(|it| it.kind == Kind::Turn && is_writers(&it.body));
    assert_contains(&text(&turn.unwrap().body["model"]), "haiku");
    assert_contains(&world.ok(&["tasks", "T1"]), "profile quick");
    let explained = world.ok(&["explain", "T1"]);
    ["of A1, run R1", "NPM_TOKEN=npm.token", "Bash(risky *)"]
        .iter()
        .for_each(|it| assert_contains(&explained, it));
    let environment = |session| {
        String::from_utf8_lossy(
            &std::fs::read(format!("/proc/{}/environ", world.session(session).pid.unwrap())).unwrap(),
        )
        .into_owned()
    };
    assert!(!environment("lead").contains("NPM_TOKEN"));
    assert_eq!(told(&world, "T2")["charter"]["terms"]["secrets"], json!([]));
    assert_eq!(
        ["T2", "T3", "lead"].map(|it| text(&told(&world, it)["profile"])),
        ["quick", "default", "default"]
    );
    assert_eq!(shell(&world, "grep -rl hunter-two ../fm ../home").success().trim(), "../home/npm");

    // A secret is read anew for a resume.
    world.ok(&["wait", "T1", "--state", "parked"]);
    world.kill_server();
    world.ok(&["secret", "rm", "npm.token"]);
    let kept = world.write("repo/kept/file", "");
    let steps =
        json!([bash("risky gamma && show again"), bash(&format!("rm -r {}/kept", world.repo().display()))]);
    let again = json!({"taskId": "T1", "message": scripted("Again", steps)});
    tool(&world, "message_agent", again.clone());
    let failed = task_in(&world, "T1", "failed").to_string();
    assert_contains(&failed, "the secret npm.token of A1 has gone; give it with `fm secret set");
    give_secret(&world, "npm.token", "env:local:../home/env", "new");
    tool(&world, "message_agent", again);
    assert_eq!(result(&world, "Bash", "again"), "again has 3");
    request(&world, "rm -r");
    assert!(kept.exists() && !has_run(&world, "beta"));
}

#[cfg(target_os = "linux")]
#[test]
fn terms_that_cannot_be_kept_are_refused_as_they_are_saved() {
    let world = world();
    world.script("claude", "exec cat");
    world.script("bwrap", "echo 'bwrap: No permissions to create a new namespace' >&2; exit 1");
    tool(&world, "brief", brief("Another"));
    give_secret(&world, "own", "order:local:W1", "one");
    give_secret(&world, "npm.token", "file:local:../home/npm", "two");
    add(&world, "nightly", "Update", &["secrets=NPM_TOKEN=npm.token"]);
    let refusal = |key, value| world.run(&["auto", "set", "nightly", key, value]).failure(1);
    for (key, value, why) in [
        ("secrets", "A=npm.tokne", "no secret npm.tokne in a file; give it with `fm secret set"),
        ("secrets", "A=own", "no secret own in a file"),
        ("secrets", "LD_PRELOAD=npm.token", "LD_PRELOAD steers"),
        ("secrets", "ANTHROPIC_API_KEY=npm.token", "ANTHROPIC_API_KEY steers"),
        ("secrets", "A=npm.token A=npm.token", "has A twice"),
        (
            "sandbox",
            "true",
            "(bwrap: No permissions to create a new namespace); install bubblewrap and socat",
        ),
        ("hosts", "a.test", "sandbox cannot run here"),
    ] {
        assert_contains(&refusal(key, value), why);
    }
    world.ok(&["auto", "set", "nightly", "tools", "WebFetch(domain:a.test)"]);
    assert_contains(&refusal("sandbox", "true"), "name the host there");
}

/// A web server on this loopback address. Gives its URL, and its count of connections.
fn serve(host: &str) -> (String, Arc<AtomicUsize>) {
    let (listener, count) = (TcpListener::bind((host, 0)).unwrap(), Arc::new(AtomicUsize::new(0)));
    let served = (format!("http://{}", listener.local_addr().unwrap()), count.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            count.fetch_add(1, Ordering::SeqCst);
            let _ = stream.read(&mut [0; 4096]);
            let _ =
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nConnection: close\r\n\r\nhello");
        }
    });
    served
}

#[test]
fn a_writer_in_the_sandbox_reaches_its_hosts_alone_and_still_does_its_work() {
    if !["bwrap", "socat", "curl"].into_iter().all(testkit::require) {
        return;
    } else if !Command::new(PROBE[0]).args(&PROBE[1..]).output().unwrap().status.success() {
        return testkit::skip("bubblewrap may not make namespaces here");
    }
    let world = team_world();
    let [(listed, reached), (other, strayed)] = ["127.0.0.2", "127.0.0.3"].map(serve);
    // Or WebFetch would ask Anthropic about each host.
    edit_json(&world, SETTINGS, |it| it["skipWebFetchPreflight"] = true.into());
    let loose = json!({"excludedCommands": ["curl *"], "network": {"allowedDomains": ["127.0.0.3"]}});
    world.write("repo/.claude/settings.json", json!({"sandbox": loose}).to_string());
    world.write("home/.config/git/ignore", "*.log\n");
    shell(&world, "git add -A && git commit -m Settings").success();
    for (key, value) in [
        ("check", "echo checked | tee check.log"),
        ("review", "agent"),
        ("agents.allow", "WebFetch(domain:127.0.0.3)"),
    ] {
        world.ok(&["config", "set", "--project", key, value]);
    }
    start_run(&world, &["hosts=127.0.0.2", "profile=quick"]);

    let fetch = |url: &str| json!({"tool": "WebFetch", "input": {"url": url, "prompt": "Read it"}});
    let mut unboxed = bash(&format!("curl -sS {other}/unboxed"));
    unboxed["input"]["dangerouslyDisableSandbox"] = true.into();
    let steps = json!([
        bash(&format!("curl -sS {listed}/listed")),
        bash(&format!("curl -sS {other}/other")),
        unboxed,
        fetch(&format!("{listed}/listed")),
        fetch(&format!("{other}/other")),
        bash("echo checked | tee check.log"),
        bash("echo new > new.txt && git add -A && git commit -qm New && git show --format= --name-only"),
        call("brief_read", json!({})),
    ]);
    spawn(&world, "Fetch", steps, json!({}));
    task_in(&world, "T1", "done");
    assert_eq!(result(&world, "Bash", "/listed"), "hello");
    ["/other", "/unboxed"].iter().for_each(|it| assert_contains(&result(&world, "Bash", it), "blocked"));
    assert_contains(&result(&world, "WebFetch", "/other"), "may reach only 127.0.0.2");
    // WebFetch speaks only TLS, so all that shows is its connection.
    assert_eq!([reached, strayed].map(|it| it.load(Ordering::SeqCst)), [2, 0]);
    assert_eq!([result(&world, "Bash", "check.log"), result(&world, "Bash", "New")], ["checked", "new.txt"]);
    assert_contains(&result(&world, "mcp__fm__brief_read", ""), "nightly");
    assert!(inbox(&world).iter().all(|it| it["kind"] == "landing"));
    assert_contains(&world.ok(&["explain", "T1"]), "WebFetch(domain:127.0.0.2)");

    // The train's reviewer runs the writer's code.
    wait_until("its reviewer to start", || world.run(&["explain", "T2"]).stdout.contains("of A1"));
    let reviewer = told(&world, "T2");
    assert_eq!([&reviewer["sandbox"], &reviewer["profile"]], [&json!(true), &json!("default")]);
    assert_eq!(told(&world, "lead")["sandbox"], false);
}
