//! Each way in which a gated command ends.

use super::super::inbox::{expect_empty, inbox};
use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, assert_refused, example, stub_world};
use super::*;

/// Notes each start, leaves a process behind that has left its session and environment, and waits.
const LASTING: &str = r#"echo once >>starts; env -u FM_SESSION setsid --fork sh -c 'echo $$ >stray; exec sleep 600'
until [ -s stray ]; do sleep 0.02; done; echo started; until [ -e go ]; do sleep 0.05; done; echo finished"#;

/// Gives the request, and the pid of what it left behind.
fn start_lasting(world: &World, more: Value) -> (String, u32) {
    ["starts", "stray", "go"].iter().for_each(|it| drop(std::fs::remove_file(world.repo().join(it))));
    let id = start_script(world, LASTING, more);
    (id, wait_for("it to start", || world.read("repo/stray").trim().parse().ok()))
}

fn running(world: &World) -> testkit::Session {
    wait_for("its session", || world.sessions().into_iter().find(|it| it.state == "running"))
}

#[test]
fn it_is_shown_whole_and_runs_exactly_so_once_confirmed() {
    let world = world();
    let program = world.script("show", r#"printf '[%s]' "$@" >>args; cat; fm deny Q2; exit 7"#);
    let argv = ["show", "", " a ", "$HOME;*", "e\u{301}\r\n\x1b\u{202e}"];
    let id = ask_to_run(&world, &argv, json!({"timeoutSec": 90}));
    assert_eq!(ask_to_run(&world, &argv, json!({"timeoutSec": 90})), id);
    let other = ask_to_run(&world, &["true"], json!({}));
    let shown = world.ok(&["inbox", &id]);
    for part in [
        r"show '' ' a ' '$HOME;*' $'e\u0301\r\n\u001b\u202e'",
        &format!("program: {}", program.display()),
        &format!("folder: {}", world.repo().display()),
        "class: money",
        "time limit: 1m 30s",
        "reason: To ship",
    ] {
        assert_contains(&shown, part);
    }
    assert_contains(&world.run(&["allow", &id]).failure(1), "--confirm");
    world.kill_server();
    world.ok(&["allow", "--confirm", &id]);
    let told = wake(&world, &id);
    assert_contains(&told, "ended with status 7");
    assert_contains(&told, "only the person");
    assert_contains(&world.run(&["allow", "--confirm", &id]).failure(1), "no longer open");
    assert_eq!(world.read("repo/args"), argv[1..].iter().map(|it| format!("[{it}]")).collect::<String>());
    assert_eq!(story(&world, &id), ["refused person", "allow person", "ran deckd", "refused person"]);
    assert_eq!(story(&world, &other), ["refused agent"]);
}

#[test]
fn what_cannot_run_as_it_was_shown_is_refused() {
    let world = world();
    for (more, why) in [
        (json!({"argv": ["git push"]}), "there is no program \"git push\""),
        (json!({"argv": ["git", "a\0"]}), "argv[1]"),
        (json!({"cwd": "src"}), "absolute path"),
        (json!({"cwd": world.path("nowhere")}), "there is no folder"),
        (json!({"secretEnv": [{"name": "A", "secretKey": "a.b"}]}), "request_secret first"),
        (json!({"secretEnv": [{"name": "LD_PRELOAD", "secretKey": "a.b"}]}), "cannot hold a secret"),
        (json!({"workstreamId": "W9"}), "there is no order W9"),
    ] {
        assert_contains(&refusal(&world, "gated_run", example("gated_run", more)), why);
    }
    let ask = |body| (world.script("deploy", body), ask_to_run(&world, &["deploy"], json!({}))).1;
    let (first, second) = (ask("echo harmless"), ask("echo still harmless"));
    assert_contains(&wake(&world, &first), "expired, as its program has changed");
    world.script("deploy", ": >ran");
    world.ok(&["allow", "--confirm", &second]);
    assert_contains(&wake(&world, &second), "has changed since it was asked for");
    assert_eq!(story(&world, &second), ["allow person", "not_run deckd"]);
    assert!(!world.path("repo/ran").exists());
}

#[test]
fn one_that_is_denied_withdrawn_or_outlived_by_its_order_never_runs() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    let order = lead.order();
    let ask = |file: &str| {
        let more = json!({"argv": ["touch", file], "workstreamId": order});
        text(&lead.ok("gated_run", example("gated_run", more))["requestId"])
    };
    let [denied, withdrawn, closed] = ["a", "b", "c"].map(ask);
    assert_contains(&lead.run(&format!("fm allow --confirm {closed}"), "").failure(1), "only the person");
    assert_refused(lead.call("request_withdraw", json!({"requestId": "Q1"})), "not a waiting command");

    world.ok(&["deny", "--reason", "Not on a Friday", &denied]);
    lead.ok("request_withdraw", json!({"requestId": withdrawn}));
    let question = lead.ok("ask_user", example("ask_user", json!({})))["questionId"].clone();
    lead.ok("request_withdraw", json!({"requestId": question}));
    assert_eq!(lead.ok("get_answer", json!({"questionId": question}))["reason"], "it was withdrawn");
    lead.ok("close", example("close", json!({"workstreamId": order})));
    expect_empty(&world);
    let wakes = lead.ok("wait_for_agents", json!({}))["wakes"].to_string();
    for (id, rows, told) in [
        (
            denied,
            &["deny person"][..],
            r"(touch a) was denied, and did not run. The person says:\n> Not on a Friday",
        ),
        (withdrawn, &["withdrawn agent"], "(touch b) was withdrawn, and did not run"),
        (
            closed,
            &["refused agent", "expired deckd"],
            "(touch c) expired, as its order was closed, and did not run",
        ),
    ] {
        assert_eq!(story(&world, &id), rows);
        assert_contains(&wakes, &format!("{id} {told}"));
        world.run(&["allow", "--confirm", &id]).failure(1);
    }
    assert_eq!(shell(&world, "git status --short").success(), "");
}

#[test]
fn a_lead_cannot_withdraw_what_another_project_asked_for() {
    let world = stub_world();
    let call = example("gated_run", json!({}));
    let made = shell(&world, &format!("git init -q ../other && cd ../other && fm tool gated_run '{call}'"));
    assert_contains(&made.success(), "Q1");
    assert_refused(
        Caller::lead(&world).call("request_withdraw", json!({"requestId": "Q1"})),
        "of this project's",
    );
    assert_eq!(inbox(&world).len(), 1);
}

#[test]
fn one_that_nobody_answers_expires() {
    let mut world = world();
    world.set_env("FM_GATED_EXPIRY_MS", "200");
    let id = ask_to_run(&world, &["touch", "ran"], json!({}));
    assert_contains(&wake(&world, &id), "not answered within a day, and did not run");
    assert_eq!(story(&world, &id), ["expired deckd"]);
    assert!(inbox(&world).is_empty() && !world.path("repo/ran").exists());
}

#[test]
fn its_time_limit_ends_all_its_processes_while_deckd_is_frozen() {
    let world = world();
    let (id, stray) = start_lasting(&world, json!({"timeoutSec": 2}));
    let status = world.status();
    let both = [status.server_pid, status.keeper_pid.unwrap()];
    both.iter().for_each(|&pid| world.signal(pid, Signal::STOP));
    wait_until("its processes to end", || !process::is_alive(stray));
    both.iter().for_each(|&pid| world.signal(pid, Signal::CONT));
    assert_contains(&wake(&world, &id), "ended at its time limit");
    assert_eq!(story(&world, &id), ["allow person", "timed_out deckd"]);
}

#[test]
fn it_can_be_watched_and_interrupted() {
    let world = world();
    for is_by_key in [true, false] {
        let (id, stray) = start_lasting(&world, json!({}));
        let terminal = world.terminal(&["attach", &running(&world).id], LARGE);
        terminal.wait_for_text("started");
        assert_contains(&refusal(&world, "request_withdraw", json!({"requestId": id})), "is running");
        if is_by_key {
            terminal.write("\x03")
        } else {
            drop(world.ok(&["kill", &running(&world).id]))
        }
        let told = wake(&world, &id);
        assert_contains(&told, "was interrupted");
        assert_contains(&told, "> started");
        assert_eq!(story(&world, &id), ["allow person", "interrupted deckd"]);
        assert!(!process::is_alive(stray));
    }
}

#[test]
fn no_crash_runs_it_twice_or_hides_what_became_of_it() {
    let world = world();
    let crashes: [(&dyn Fn(), &str, &str); 6] = [
        (&|| _ = (world.ok(&["daemon", "restart"]), world.write("repo/go", "")), "ran", "> finished"),
        (&|| _ = world.ok(&["daemon", "stop"]), "interrupted", "may have done part of its work"),
        (&|| _ = (world.kill_server(), world.write("repo/go", "")), "ran", "ended with status 0"),
        (&|| _ = (world.kill_keeper(), world.write("repo/go", "")), "ran", "> finished"),
        (
            &|| {
                let wrapper = running(&world).pid.unwrap();
                world.kill_deckd();
                wait_until("fm gated to end", || !process::is_alive(wrapper));
            },
            "interrupted",
            "may have done part of its work",
        ),
        (&|| world.signal(running(&world).pid.unwrap(), Signal::KILL), "unknown", "its outcome is unknown"),
    ];
    for (crash, action, told) in crashes {
        let (id, stray) = start_lasting(&world, json!({}));
        crash();
        assert_contains(&wake(&world, &id), told);
        assert_eq!(story(&world, &id), ["allow person", &format!("{action} deckd")]);
        assert_eq!(world.read("repo/starts"), "once\n");
        // With `fm gated` killed, nothing shows whose that process is.
        if action == "unknown" {
            world.signal(stray, Signal::KILL)
        }
        wait_until("its processes to end", || !process::is_alive(stray));
    }
}

#[test]
fn a_crash_between_the_confirmation_and_the_start_is_told_truly() {
    let world = world();
    let id = ask_to_run(&world, &["touch", "ran"], json!({}));
    let status = world.status();
    world.signal(status.keeper_pid.unwrap(), Signal::STOP);
    world.ok(&["allow", "--confirm", &id]);
    world.kill_deckd();
    assert_contains(&wake(&world, &id), "did not run");
    assert_eq!(story(&world, &id), ["allow person", "not_run deckd"]);
    assert!(inbox(&world).is_empty() && !world.path("repo/ran").exists());
}
