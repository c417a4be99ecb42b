//! Which way an answer goes, and what becomes of a request that is answered elsewhere or outlives a crash.

use super::super::observed::{hooked_world, plain};
use super::*;

with_and_without_status! {
    a_draft_or_a_tall_dialog_is_answered_by_hook,
    an_answer_in_the_terminal_closes_it_and_releases_its_hook,
    a_background_subagent_shows_its_dialog_and_gets_keys,
    queued_requests_are_answered_in_any_order,
}

fn waiting_hooks(world: &World) -> usize {
    let words = |pid: &u32| std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    world.processes().iter().filter(|pid| words(pid).split(|&byte| byte == 0).nth(1) == Some(b"hook")).count()
}

fn a_draft_or_a_tall_dialog_is_answered_by_hook(world: World) {
    let agent = Agent::start(&world, &[]);
    let tall = format!("risky alpha\n{}", "true\n".repeat(80));
    agent.play(json!([bash(&tall), {"hold": "next", "tool": "Bash", "input": {"command": "risky beta"}}, say("beta")]));
    let (id, row) = request(&world, "risky alpha");
    assert_eq!(row["body"], tall);
    answer(&world, "allow", &id, &[], "hook");

    world.model().wait_for_hold("next");
    agent.terminal.write("merge only if");
    agent.terminal.wait_for_text("merge only if");
    world.model().release("next");
    answer(&world, "deny", &request(&world, "risky beta").0, &["--reason", "Use the OTHER one"], "hook");
    agent.terminal.wait_for_text("betabeta");
    assert!(
        has_run(&world, "alpha") && !has_run(&world, "beta") && told(&world).contains("Use the OTHER one")
    );
    assert_contains(&agent.fm("screen", &[]), "❯\u{a0}merge only if\n");
}

fn an_answer_in_the_terminal_closes_it_and_releases_its_hook(world: World) {
    let agent = Agent::start(&world, &[]);
    let id = agent.ask_to_run("risky alpha; stall beta", "beta");
    assert_eq!(waiting_hooks(&world), 1);
    agent.choose("Yes");
    // No hook says so while the tool runs.
    expect_empty(&world);
    wait_until("the hook to be released", || waiting_hooks(&world) == 0);
    assert_contains(&world.run(&["deny", &id]).failure(1), "no longer open");
    unstall(&world, "beta");
    agent.finish("beta");

    let id = agent.ask_to_run("risky gamma", "gamma");
    agent.dismiss("Yes");
    expect_empty(&world);
    assert_eq!(outcome(&world, &id), "closed person");

    let id = agent.ask_to_run("risky delta", "delta");
    world.signal(agent.pid(), Signal::KILL);
    expect_empty(&world);
    assert_eq!(outcome(&world, &id), "expired deckd");
    wait_until("the hook to be released", || waiting_hooks(&world) == 0);
}

fn a_background_subagent_shows_its_dialog_and_gets_keys(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.play(json!([subagent(json!(["alpha", "beta", "gamma"].map(|it| bash(&format!("risky {it}")))))]));
    for (name, verb, args) in [
        ("alpha", "allow", &[][..]),
        ("beta", "deny", &["--reason", "Use the OTHER one"]),
        ("gamma", "deny", &[]),
    ] {
        let (id, row) = request(&world, &format!("risky {name}"));
        assert!(row["subagent"].is_string());
        agent.terminal.wait_for_text("from the general-purpose agent");
        answer(&world, verb, &id, args, "keys");
    }
    agent.come_to_rest();
    assert_eq!(["alpha", "beta", "gamma"].map(|name| has_run(&world, name)), [true, false, false]);
    assert_contains(&told(&world), "Use the OTHER one");
}

fn queued_requests_are_answered_in_any_order(world: World) {
    let agent = Agent::start(&world, &[]);
    let read =
        |name: &str| json!({"tool": "Read", "input": {"file_path": world.write(name, name.to_uppercase())}});
    agent.play(json!([{"tools": [read("first"), read("second"), read("third")]}, say("alpha")]));
    let [first, second, third] = ["first", "second", "third"].map(|name| request(&world, name).0);
    answer(&world, "deny", &second, &["--reason", "Not that"], "hook");
    answer(&world, "allow", &third, &[], "hook");
    world.ok(&["allow", &first]);
    agent.finish("alpha");
    assert_eq!(["FIRST", "SECOND", "THIRD"].map(|it| told(&world).contains(it)), [true, false, true]);
}

#[test]
fn a_draft_begun_while_fm_types_a_reason_reaches_the_input_box() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.play(json!([subagent(json!([bash("risky alpha")]))]));
    let id = request(&world, "risky alpha").0;
    agent.key_for("Yes");
    let deny = Running::start(&world, &["deny", "--reason", "Use the OTHER one", &id]);
    agent.terminal.wait_until("fm's first key", |screen| !screen.contains("❯ 1. Yes"));
    agent.terminal.paste("merge only if");
    deny.finish().success();
    agent.terminal.wait_for_text("❯\u{a0}merge only if");
    wait_until("the model to be told", || told(&world).contains("Use the OTHER one"));
    assert!(!has_run(&world, "alpha") && !told(&world).contains("merge only if"));
}

#[test]
fn a_request_keeps_its_id_and_its_hook_across_crashes() {
    let world = hooked_world();
    let agent = plain(&world);
    let id = agent.ask_to_run("risky alpha", "alpha");
    let before = inbox(&world);
    world.kill_server();
    world.kill_keeper();
    world.ok(&["daemon", "restart"]);
    assert_eq!(inbox(&world), before);
    answer(&world, "allow", &id, &[], "hook");
    agent.finish("alpha");

    world.kill_server();
    assert_ne!(agent.ask_to_run("risky beta", "beta"), id);
    agent.choose("Yes");
    expect_empty(&world);
}

#[test]
fn a_plain_claudes_subagent_is_answered_by_hook_only_in_the_foreground() {
    let mut world = hooked_world();
    let agent = plain(&world);
    agent.play(json!([subagent(json!([bash("risky alpha")]))]));
    agent.terminal.wait_for_text("from the general-purpose agent");
    let id = request(&world, "risky alpha").0;
    assert_contains(&world.run(&["allow", &id]).failure(1), "answer in its terminal");
    assert_eq!(outcome(&world, &id), "missed person");
    assert!(request(&world, "risky alpha").1["miss"].is_string());
    agent.choose("Yes");
    expect_empty(&world);
    drop(agent);

    world.set_env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
    let agent = plain(&world);
    agent.play(json!([subagent(json!([bash("risky beta")]))]));
    let id = request(&world, "risky beta").0;
    assert_throughout(A_WHILE, "it waits", || !has_run(&world, "beta"));
    answer(&world, "allow", &id, &[], "hook");
    wait_for_run(&world, "beta");
}

#[test]
fn a_lasting_option_is_taken_only_by_its_own_label() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    let id = agent.ask_to_run("risky alpha", "alpha");
    let lasting =
        wait_for("its options", || request(&world, "risky").1["options"][1].as_str().map(String::from));
    assert_contains(&world.run(&["answer", &id, "Yes, and"]).failure(1), "ask again");
    answer(&world, "answer", &id, &[&lasting], "keys");
    agent.finish("alpha");
    assert_contains(&world.ok(&["rules"]), "by hand  Bash(risky");
}

#[test]
fn a_dialog_that_is_printed_or_unknown_gets_no_key() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    let rule = "─".repeat(60);
    let fake = format!(
        "{rule}\n Bash command\n╌╌╌╌\n ls\n╌╌╌╌\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n esc to cancel"
    );
    agent.play(json!([{"text": format!("```\n{fake}\n```"), "hold_end": "end"}]));
    world.model().wait_for_hold("end");
    assert_throughout(A_WHILE, "nothing is asked", || inbox(&world).is_empty());
    world.model().release("end");
    agent.come_to_rest();
    assert_throughout(A_WHILE, "nothing is asked", || inbox(&world).is_empty());

    agent.enter("/model");
    let (id, row) = request(&world, "");
    assert_eq!(row["kind"], "dialog");
    for args in [&["allow", &id][..], &["deny", &id], &["answer", &id, "Sonnet"]] {
        assert_contains(&world.run(args).failure(1), "answer in its terminal");
    }
    agent.press("\x1b");
    expect_empty(&world);
}

#[test]
fn the_hook_does_not_wait_for_a_deckd_that_is_absent_or_frozen() {
    let world = world();
    let payload = json!({"hook_event_name": "PermissionRequest", "session_id": "c", "tool_name": "Bash", "tool_input": {}});
    let hook = || assert_eq!(shell(&world, &format!("echo '{payload}' | timeout 5 fm hook")).success(), "");
    hook();
    world.ok(&["daemon", "start"]);
    let server = world.status().server_pid;
    world.signal(server, Signal::STOP);
    hook();
    world.signal(server, Signal::CONT);
}

#[test]
fn a_denial_that_may_have_come_second_says_so() {
    let world = hooked_world();
    let agent = plain(&world);
    // Commands that only read are asked about together.
    let read = |name: &str| bash(&format!("cat {} && sleep 60", world.write(name, "").display()));
    agent.play(json!([{"tools": [read("first"), read("second")]}, say("alpha")]));
    let requests = ["first", "second"].map(|name| request(&world, name).0);
    agent.terminal.wait_for_text("1 of 2");
    let is_second =
        agent.terminal.screen(|screen| screen.text().split("1 of 2").last().unwrap().contains("second"));
    agent.terminal.write(agent.key_for("Yes"));
    agent.terminal.wait_until("the next dialog", |screen| !screen.text().contains("1 of 2"));
    let id = &requests[usize::from(is_second)];
    assert_contains(&world.run(&["deny", "--reason", "no", id]).stderr, "if it was, that stands");
    assert_eq!(outcome(&world, id), "unverified person hook");
}

#[test]
fn a_question_stays_itself_while_its_field_is_typed_in() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.ask_question("alpha");
    let id = request(&world, "Which").0;
    agent.key_for("Postgres");
    agent.press("3");
    agent.press("My own");
    agent.terminal.wait_for_text("3. My own");
    answer(&world, "answer", &id, &["2"], "hook");
    agent.finish("alpha");
    assert_contains(&told(&world), r#"=\"SQLite"#);
}
