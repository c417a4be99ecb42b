//! `fm send`, `messages`, `wait` and `stop`.

use super::prelude::*;

with_and_without_status!(
    it_reaches_an_idle_and_a_busy_session,
    it_waits_for_a_draft,
    it_answers_no_dialog_and_no_question,
    it_waits_for_the_trust_dialog_and_for_a_menu,
    stop_interrupts_and_wait_returns,
);

#[track_caller]
fn message(world: &World, id: &str) -> Value {
    let all: Vec<Value> = world.json(&["messages", "--all", "--json"]);
    all.into_iter().find(|message| message["id"] == id).unwrap_or_else(|| panic!("no message {id}"))
}

#[track_caller]
fn wait_for_message(world: &World, id: &str, state: &str) {
    wait_until(&format!("{id} to be {state}"), || message(world, id)["state"] == state);
}

#[track_caller]
fn expect_told_once(world: &World, word: &str) {
    wait_until(&format!("the model to be told {word}"), || world.model().times_told(word) > 0);
    assert_eq!(world.model().times_told(word), 1);
}

/// Sends `word`, and checks that it stays out of the session and that the sender is told why.
#[track_caller]
fn send_held_back<'w>(agent: &Agent<'w>, word: &str, why: &str) -> Running<'w> {
    let mut sender = Running::start(agent.world, &["send", &agent.id, word]);
    agent.terminal.wait_to_pass(|| {
        let said = sender.stderr();
        if said.contains(why) { Ok(()) } else { Err(format!("fm send does not say {why:?}: {said}")) }
    });
    assert_throughout(A_WHILE, "nothing is typed", || !agent.terminal.screen(|screen| screen.contains(word)));
    assert!(sender.is_running());
    assert_eq!(message(agent.world, sender.stdout().trim())["state"], "waiting");
    sender
}

fn it_reaches_an_idle_and_a_busy_session(world: World) {
    let mut agent = Agent::start(&world, &[]);
    agent.detach();
    let id = agent.fm("send", &[&scripted("to-idle", json!([bash("stall tool")]))]);
    assert_eq!((&*id, &message(&world, &id)["state"]), ("M1", &json!("delivered")));
    wait_for_run(&world, "tool");

    let ids = ["to-busy-1", "to-busy-2"].map(|word| agent.fm("send", &["--no-wait", word]));
    agent.fm("send", &["to-busy-3"]);
    ids.iter().for_each(|id| assert_eq!(message(&world, id)["state"], "delivered"));
    assert_eq!(agent.state(), "running");
    unstall(&world, "tool");
    for word in ["to-idle", "to-busy-1", "to-busy-2", "to-busy-3"] {
        expect_told_once(&world, word);
    }
    let told =
        world.model().requests().iter().map(|it| it.body.to_string()).rfind(|it| it.contains("to-busy-3"));
    assert!(
        ["to-busy-1", "to-busy-2", "to-busy-3"].map(|word| told.as_ref().unwrap().find(word)).is_sorted()
    );
    assert_eq!(world.ok(&["messages", "--json"]), "[]");
}

fn it_waits_for_a_draft(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.terminal.write("merge only if");
    agent.terminal.wait_for_text("merge only if");
    let sender = send_held_back(&agent, "nudge", "draft");
    agent.terminal.write(" it is green\r");
    sender.finish().success();
    expect_told_once(&world, "nudge");
    assert!(world.model().prompts()[0].ends_with("merge only if it is green"));
    agent.expect_turn_over("idle");

    // A draft whose cursor is at its start looks much like an empty box.
    agent.terminal.write("x\x01");
    agent.terminal.wait_for_text("❯\u{a0}x");
    let sender = send_held_back(&agent, "second-word", "draft");
    agent.terminal.write("\x03");
    sender.finish().success();
    expect_told_once(&world, "second-word");
}

fn it_answers_no_dialog_and_no_question(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.ask_permission("a");
    let sender = send_held_back(&agent, "1 yes-please", "dialog");
    world.kill_server();
    agent.expect_steady("needs_approval");
    wait_for_clients(&world, &agent.id, 1);
    agent.choose("No");
    sender.finish().success();
    expect_told_once(&world, "yes-please");
    assert!(!has_run(&world, "a"));

    agent.expect_turn_over("idle");
    agent.ask_question("omega");
    let sender = send_held_back(&agent, "MongoDB", "");
    assert_eq!(agent.state(), "asked_you");
    agent.choose("SQLite");
    sender.finish().success();
    expect_told_once(&world, "MongoDB");
    assert!(world.model().requests().iter().any(|it| it.body.to_string().contains(r#"=\"SQLite\""#)));
}

fn it_waits_for_the_trust_dialog_and_for_a_menu(world: World) {
    let agent = Agent::at_trust_dialog(&world);
    let sender = send_held_back(&agent, "the-task", "dialog");
    agent.trust();
    sender.finish().success();
    expect_told_once(&world, "the-task");

    agent.expect_turn_over("idle");
    agent.enter("/model");
    agent.terminal.wait_for_text("Select model");
    let sender = send_held_back(&agent, "after-the-menu", "");
    agent.press("\x1b");
    sender.finish().success();
    expect_told_once(&world, "after-the-menu");
}

#[test]
fn a_suggested_prompt_is_no_draft() {
    let mut world = claude_world();
    world.set_env("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "1");
    world.model().suggest("run the tests");
    world.model().hold_suggestions("suggestion");
    let agent = Agent::start(&world, &[]);
    agent.turn("alpha");
    agent.turn("beta");
    world.model().release("suggestion");
    agent.terminal.wait_for_text("run the tests");
    agent.fm("send", &["something-else"]);
    expect_told_once(&world, "something-else");
    assert_eq!(world.model().times_told("run the tests"), 0);
}

#[test]
fn text_stays_text() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    let conversation = agent.row()["conversation"].clone();
    for (sent, told) in [
        ("!risky a", "\\!risky a"),
        ("/clear", "\\/clear"),
        (" /clear", "/clear"),
        ("\n!risky a", "!risky a"),
        ("exit", "exit"),
        (" quit ", "quit"),
        (":q", ":q"),
        (":wq!", ":wq!"),
        ("?", "?"),
        ("ends in a backslash\\", "ends in a backslash\\"),
        ("a line\\\nand another", "a line\\\nand another"),
        ("a\ttab", "a    tab"),
        ("cafe\u{301} in two parts", "caf\u{e9} in two parts"),
        ("see /no/such/picture.png", "see /no/such/picture.png"),
        ("look at @", "look at @"),
        ("$(risky a) `risky a` 'é' \"漢字\" 🙂", "$(risky a) `risky a` 'é' \"漢字\" 🙂"),
        ("a return\r!risky a\r", "a return\n!risky a"),
    ] {
        let before = world.model().prompts().len();
        agent.fm("send", &["--timeout", "20", "--", sent]);
        assert_eq!(agent.fm("wait", &[]), "idle");
        let prompts = world.model().prompts().split_off(before);
        assert!(
            matches!(&prompts[..], [it] if it.trim_end().ends_with(told)),
            "{sent:?} became {prompts:#?}"
        );
    }
    let keys = "out of the paste\x1b[201~\r!risky a\r";
    assert_contains(&world.run(&["send", &agent.id, keys]).failure(1), "control character");
    assert!(!has_run(&world, "a"));
    assert_eq!(agent.row()["conversation"], conversation);
    assert_ne!(world.run(&["send", &agent.id, " \n"]).code, 0);
}

#[test]
fn a_command_runs_when_asked_for() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.turn("alpha");
    let conversation = agent.row()["conversation"].clone();
    agent.fm("send", &["--timeout", "20", "--command", "!risky a"]);
    wait_for_run(&world, "a");
    agent.fm("send", &["--timeout", "20", "--command", "/clear"]);
    agent.expect_row("a new conversation", |row| row["conversation"] != conversation);
    agent.fm("send", &["--timeout", "20", "afterwards"]);
    expect_told_once(&world, "afterwards");
}

#[test]
fn a_long_message_arrives_verbatim() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    let lines = (0..300).map(|n| match n % 100 {
        7 => format!("{n}: {}.", "a long línè ".repeat(250)),
        _ if n % 10 == 5 => String::new(),
        _ => {
            format!("{n}:   /not a command, !nor this, <b>\"quoted\"</b> and C:\\some\\path, to fill a line")
        }
    });
    let long = lines.collect::<Vec<_>>().join("\n");
    assert!(long.len() > 30_000);
    world.write("tmp/long", &long);
    shell(&world, &format!("fm send {} - <../tmp/long", agent.id)).success();
    let told = wait_for("the prompt", || world.model().prompts().pop());
    assert!(told.ends_with(&long) && !told.contains("<pasted_content"), "the model was told:\n{told}");
}

#[test]
fn one_that_cannot_be_delivered_is_kept_listed_resent_or_cancelled() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.ask_permission("a");
    let output = world.run(&["send", "--timeout", "1", &agent.id, "timed-out"]);
    let late = output.stdout.trim().to_owned();
    assert_contains(&output.failure(1), &format!("--resend {late}"));
    let row = message(&world, &late);
    assert_eq!((&row["state"], &row["text"]), (&json!("cancelled"), &json!("timed-out")));

    let [unwanted, wanted] = ["not-wanted", "still-wanted"].map(|it| agent.fm("send", &["--no-wait", it]));
    assert_contains(&agent.fm("messages", &[]), "not-wanted");
    world.ok(&["messages", "--cancel", &unwanted]);
    world.kill_server();
    let waiting: Vec<Value> = world.json(&["messages", &agent.id, "--json"]);
    assert!(
        matches!(&waiting[..], [it] if it["id"] == *wanted && it["session"] == *agent.id),
        "{waiting:#?}"
    );

    wait_for_clients(&world, &agent.id, 1);
    agent.choose("No");
    wait_for_message(&world, &wanted, "delivered");
    expect_told_once(&world, "still-wanted");
    assert_eq!(world.model().times_told("timed-out"), 0);
    world.ok(&["messages", "--resend", &late]);
    expect_told_once(&world, "timed-out");
    assert_eq!(world.model().times_told("not-wanted"), 0);
    assert_contains(&world.run(&["messages", "--cancel", &wanted]).failure(1), "delivered");
    assert_contains(&world.run(&["messages", "--cancel", "M99"]).failure(1), "M99");

    agent.expect_turn_over("idle");
    agent.ask_permission("b");
    let sender = send_held_back(&agent, "too-late", "dialog");
    let id = sender.stdout().trim().to_owned();
    world.signal(agent.pid(), Signal::KILL);
    assert_contains(&sender.finish().failure(1), &id);
    let row = message(&world, &id);
    assert!(row["state"] == "failed" && row["text"] == "too-late" && row["why"].is_string(), "{row}");
}

#[test]
fn a_server_that_has_only_just_started_knows_every_message() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.ask_permission("a");
    let mut first = send_held_back(&agent, "word-0", "dialog");
    for number in 1..=10 {
        // A keeper that is not the server's parent learns of its end in another way.
        let server = if number > 2 { world.kill_keeper() } else { world.status() }.server_pid;
        world.signal(server, Signal::KILL);
        let id = agent.fm("send", &["--no-wait", &format!("word-{number}")]);
        assert_eq!(id, format!("M{}", number + 1));
        assert!(first.is_running(), "{}", first.stderr());
    }
    let waiting: Vec<Value> = world.json(&["messages", "--json"]);
    let texts: Vec<_> = waiting.iter().map(|message| text(&message["text"])).collect();
    assert_eq!(texts, (0..=10).map(|number| format!("word-{number}")).collect::<Vec<_>>());
}

#[test]
fn a_program_that_is_not_claude_takes_no_messages() {
    let world = world();
    let stub = Stub::detached(&world, "s");
    assert_contains(&world.run(&["send", "s", "hello"]).failure(1), "fm keys");
    stub.expect_no_input();
}

fn stop_interrupts_and_wait_returns(world: World) {
    let agent = Agent::start(&world, &[]);
    assert_eq!(agent.fm("wait", &[]), "idle");
    agent.fm("stop", &[]);

    // Straight after the receipt, the turn that it began is not yet over.
    agent.fm("send", &[&scripted("go", json!([bash("stall tool"), bash("risky a")]))]);
    assert_contains(&world.run(&["wait", &agent.id, "--timeout", "1"]).failure(1), "running");
    let by_default = Running::start(&world, &["wait", &agent.id]);
    let mut for_the_end = Running::start(&world, &["wait", &agent.id, "--state", "idle,done"]);
    world.kill_server();
    unstall(&world, "tool");
    assert_eq!(by_default.finish().success(), "needs_approval");
    assert!(for_the_end.is_running());

    agent.fm("stop", &[]);
    assert_eq!(for_the_end.finish().success(), "idle");
    assert!(!has_run(&world, "a"));

    agent.start_streaming("reply");
    agent.fm("stop", &[]);
    agent.expect_turn_over("idle");

    // Stopped this early, Claude puts the prompt back in its box, where it must not block the next.
    agent.fm("send", &[&scripted("go", json!([{"hold": "request"}]))]);
    world.model().wait_for_hold("request");
    agent.fm("stop", &[]);
    agent.expect_turn_over("idle");
    agent.fm("send", &["--timeout", "15", &scripted("next", json!([say("omega")]))]);
    agent.expect_reply("omega", "idle");

    let in_vain = Running::start(&world, &["wait", &agent.id, "--state", "done"]);
    agent.fm("kill", &[]);
    assert_contains(&in_vain.finish().failure(1), "ended");
    assert_eq!(world.run(&["wait", &agent.id, "--state", "sleepy"]).code, 2);
}
