//! The state of a managed session after each thing that can happen in it.

use super::prelude::*;

with_and_without_status!(
    a_plain_turn_and_the_reminder_after_it,
    a_queued_prompt_and_a_shell_line,
    yes_runs_the_tool_and_the_turn_goes_on,
    no_and_esc_end_the_turn,
    denials_that_let_the_turn_go_on,
    dialogs_for_files_and_changes_make_it_done,
    a_dialog_for_an_mcp_tool,
    questions_are_answered_and_dismissed,
    a_plan_is_refused_and_approved,
    esc_interrupts_a_request_a_reply_and_a_tool,
    clear_compact_and_resume,
    a_subagent_keeps_it_running,
    a_background_shell_does_not,
    api_failures_limits_and_a_lost_login,
    every_end_of_the_process,
    the_trust_dialog,
);

fn a_plain_turn_and_the_reminder_after_it(world: World) {
    edit_json(&world, "home/.claude.json", |config| config["messageIdleNotifThresholdMs"] = json!(1000));
    edit_json(&world, SETTINGS, |settings| settings["hooks"] = json!({"Notification": hook("risky notice")}));
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    agent.prompt(json!([{"hold": "reply", "text": "alpha", "repeat": 2}]));
    world.model().wait_for_hold("reply");
    agent.expect_steady("running");
    world.model().release("reply");
    agent.expect_reply("alpha", "idle");
    wait_for_run(&world, "notice");
    agent.expect_steady("idle");
    agent.expect_path(mark, &["running", "idle"]);
}

fn a_queued_prompt_and_a_shell_line(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.start_streaming("first");
    agent.terminal.paste(&scripted("next", json!([{"hold": "second", "text": "second", "repeat": 2}])));
    agent.terminal.write("\r");
    agent.wait_for_hooks("UserPromptSubmit", 2);
    world.model().release("first");
    world.model().wait_for_hold("second");
    agent.expect_steady("running");
    world.model().release("second");
    agent.expect_reply("second", "idle");

    agent.enter("!risky line");
    wait_for_run(&world, "line");
    agent.wait_for_hooks("Stop", 3);
    agent.expect_steady("idle");
}

fn yes_runs_the_tool_and_the_turn_goes_on(world: World) {
    edit_json(&world, SETTINGS, |settings| settings["hooks"] = json!({"Notification": hook("risky notice")}));
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    agent.prompt(json!([bash("risky a && stall tool"), bash("risky b && false"), say("alpha")]));
    agent.expect_dialog("Yes", "needs_approval");
    agent.expect_doing("risky a");
    wait_for_run(&world, "notice");
    agent.expect("needs_approval");

    agent.choose("Yes");
    wait_for_run(&world, "tool");
    agent.expect_steady("running");
    unstall(&world, "tool");
    agent.expect_dialog("Yes", "needs_approval");
    agent.choose("Yes");
    agent.expect_reply("alpha", "idle");
    agent.expect_path(mark, &["running", "needs_approval", "running", "needs_approval", "running", "idle"]);
}

fn no_and_esc_end_the_turn(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.ask_permission("a");
    agent.choose("No");
    agent.expect_steady("idle");
    agent.ask_permission("b");
    agent.dismiss("No");
    agent.expect_steady("idle");
    assert!(!has_run(&world, "a") && !has_run(&world, "b"));
}

fn denials_that_let_the_turn_go_on(world: World) {
    edit_json(&world, SETTINGS, |settings| {
        settings["permissions"]["deny"] = json!(["Bash(risky by-rule)"]);
        settings["hooks"] = json!({"PreToolUse": hook("! grep -q by-hook || exit 2")});
    });
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    agent.complete(&[bash("risky by-rule"), bash("risky by-hook")], "alpha", "idle");
    agent.expect_path(mark, &["running", "idle"]);

    agent.prompt(json!([bash("risky by-person"), {"hold": "after", "text": "omega", "repeat": 2}]));
    agent.expect_dialog("No", "needs_approval");
    let row: usize = agent.key_for("No").parse().unwrap();
    (1..row).for_each(|_| agent.press("\x1b[B"));
    agent.press("\t");
    agent.press("try another way");
    agent.expect("needs_approval");
    agent.press("\r");
    world.model().wait_for_hold("after");
    agent.expect_steady("running");
    world.model().release("after");
    agent.expect_reply("omega", "idle");
    assert!(!["by-rule", "by-hook", "by-person"].iter().any(|name| has_run(&world, name)));
}

fn dialogs_for_files_and_changes_make_it_done(world: World) {
    let agent = Agent::start(&world, &[]);
    let file = world.path("repo/new.txt");
    let write = json!({"tool": "Write", "input": {"file_path": file, "content": "one\n"}});
    let edit =
        json!({"tool": "Edit", "input": {"file_path": file, "old_string": "one", "new_string": "two"}});
    let mark = agent.states().len();
    agent.prompt(json!([write, say("alpha")]));
    agent.expect_dialog("Yes", "needs_approval");
    agent.expect_doing("new.txt");
    agent.choose("Yes");
    agent.expect_reply("alpha", "done");
    assert_eq!(agent.states()[mark..][..2], ["running", "needs_approval"]);

    agent.prompt(json!([edit]));
    agent.expect_dialog("No", "needs_approval");
    agent.choose("No");
    agent.expect_steady("done");
    assert_eq!(world.read(file), "one\n");
}

fn a_dialog_for_an_mcp_tool(mut world: World) {
    let server = world.script(
        "mcp-server",
        r#"while read -r line; do
            id=$(printf %s "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
            case $line in
            *'"initialize"'*) body='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
            *'"tools/list"'*) body='"result":{"tools":[{"name":"ping","inputSchema":{"type":"object"}}]}'; risky listed ;;
            *'"tools/call"'*) body='"result":{"content":[]}'; stall call ;;
            *) body='"error":{"code":-32601,"message":"no such method"}' ;;
            esac
            [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$body"
        done"#,
    );
    world.set_env("ENABLE_TOOL_SEARCH", "false");
    let config = json!({"mcpServers": {"mine": {"type": "stdio", "command": server}}});
    let agent = Agent::start(&world, &["--mcp-config", &config.to_string()]);
    wait_for_run(&world, "listed");
    agent.turn("alpha");
    agent.prompt(json!([{"tool": "mcp__mine__ping"}, say("omega")]));
    agent.expect_dialog("Yes", "needs_approval");
    agent.choose("Yes");
    wait_for_run(&world, "call");
    agent.expect("running");
    unstall(&world, "call");
    agent.expect_reply("omega", "idle");
}

fn questions_are_answered_and_dismissed(world: World) {
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    agent.prompt(json!([question(), {"hold": "after", "text": "alpha", "repeat": 2}]));
    agent.expect_dialog("Postgres", "asked_you");
    agent.expect_doing("Which database?");
    agent.choose("Postgres");
    world.model().wait_for_hold("after");
    agent.expect("running");
    world.model().release("after");
    agent.expect_reply("alpha", "idle");
    agent.expect_path(mark, &["running", "asked_you", "running", "idle"]);

    agent.ask_question("omega");
    agent.dismiss("Postgres");
    agent.expect_steady("idle");
}

fn a_plan_is_refused_and_approved(world: World) {
    const APPROVE: &str = "Yes, manually approve edits";
    let agent = Agent::start(&world, &["--permission-mode", "plan"]);
    agent.write_plan("Paint the shed.");
    let plan = json!({"tool": "ExitPlanMode"});
    agent.prompt(json!([plan]));
    agent.expect_dialog(APPROVE, "needs_approval");
    agent.dismiss(APPROVE);
    agent.expect_steady("idle");
    assert_eq!(agent.row()["permission_mode"], "plan");

    agent.prompt(json!([plan, {"hold": "after", "text": "alpha", "repeat": 2}]));
    agent.expect_dialog(APPROVE, "needs_approval");
    agent.choose(APPROVE);
    world.model().wait_for_hold("after");
    agent.expect("running");
    world.model().release("after");
    agent.expect_reply("alpha", "idle");
    agent.expect_row("plan mode to be over", |row| row["permission_mode"] != "plan");
}

fn esc_interrupts_a_request_a_reply_and_a_tool(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.start_streaming("reply");
    agent.press("\x1b");
    agent.expect_steady("idle");

    agent.prompt(json!([bash("stall tool")]));
    wait_for_run(&world, "tool");
    agent.expect("running");
    agent.press("\x1b");
    agent.expect_steady("idle");

    agent.prompt(json!([{"hold": "request"}]));
    world.model().wait_for_hold("request");
    agent.expect("running");
    agent.press("\x1b");
    agent.expect_steady("idle");
}

fn clear_compact_and_resume(world: World) {
    let mut agent = Agent::start(&world, &[]);
    agent.turn("alpha");
    let first = agent.row()["conversation"].clone();

    agent.enter("/clear");
    let second =
        agent.expect_row("a new conversation", |row| row["conversation"] != first)["conversation"].clone();
    agent.expect_steady("idle");
    agent.turn("omega");

    agent.enter("/compact");
    agent.wait_for_hooks("SessionStart", 3);
    agent.expect_turn_over("idle");
    agent.expect_steady("idle");
    assert_eq!(agent.row()["conversation"], second);
    assert!(!agent.states().contains(&"exited".to_owned()));
    assert_eq!(world.sessions().len(), 1);

    agent.enter("/exit");
    assert_eq!(agent.terminal.wait_for_exit(), 0);
    agent.expect("exited");
    let terminal = world.terminal(&["claude", "--resume", &text(&second)], LARGE);
    claude_code::wait_until_idle(&terminal);
    let [live] = &world.json::<Vec<Value>>(&["ls", "--json"])[..] else { panic!("not one live session") };
    let resumed = Agent { world: &world, id: text(&live["id"]), terminal };
    resumed.expect_steady("idle");
    assert_eq!(resumed.row()["conversation"], second);
}

fn a_subagent_keeps_it_running(world: World) {
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    let steps = json!([bash("stall sub"), bash("risky asked"), {"hold": "report"}]);
    agent.prompt(json!([subagent(steps), say("alpha"), say("omega")]));
    wait_for_run(&world, "sub");
    agent.wait_for_hooks("Stop", 1);
    agent.expect_steady("running");

    unstall(&world, "sub");
    agent.expect_dialog("Yes", "needs_approval");
    agent.choose("Yes");
    world.model().wait_for_hold("report");
    agent.expect("running");
    world.model().release("report");
    agent.expect_reply("omega", "idle");
    agent.expect_steady("idle");
    agent.expect_path(mark, &["running", "needs_approval", "running", "idle"]);
}

fn a_background_shell_does_not(world: World) {
    let agent = Agent::start(&world, &[]);
    agent.prompt(json!([background("stall server"), say("alpha"), say("omega")]));
    wait_for_run(&world, "server");
    agent.expect_reply("alpha", "idle");
    agent.expect_steady("idle");
    // Its end starts a turn that nobody typed.
    unstall(&world, "server");
    agent.expect_reply("omega", "idle");
}

fn api_failures_limits_and_a_lost_login(world: World) {
    let agent = Agent::start(&world, &[]);
    let mark = agent.states().len();
    agent.prompt(json!([{"error": 529, "times": 1, "text": "alpha", "repeat": 2}]));
    agent.expect_reply("alpha", "idle");
    agent.expect_path(mark, &["running", "idle"]);

    let failures = [
        (json!({"error": 429}), "limited"),
        (json!({"error": 529}), "failed"),
        (usage_limit(), "limited"),
        (json!({"error": 401, "message": "invalid x-api-key"}), "failed"),
        (json!({"error": 400, "message": "Your credit balance is too low to access the API"}), "limited"),
    ];
    for (done, (step, state)) in failures.into_iter().enumerate() {
        let mark = agent.states().len();
        agent.prompt(json!([step]));
        agent.wait_for_hooks("StopFailure", done + 1);
        agent.expect_steady(state);
        agent.expect_path(mark, &["running", state]);
    }
    agent.turn("omega");
}

fn every_end_of_the_process(world: World) {
    let ends_with = |mut agent: Agent, code| {
        assert_eq!(agent.terminal.wait_for_exit(), code);
        agent.expect("exited");
        assert_eq!(agent.row()["exit_code"], code);
    };
    let agent = Agent::start(&world, &[]);
    agent.terminal.write("\x03");
    agent.terminal.wait_for_text("again");
    agent.terminal.write("\x03");
    ends_with(agent, 0);

    let agent = Agent::start(&world, &[]);
    world.signal(agent.pid(), Signal::HUP);
    ends_with(agent, 129);

    let agent = Agent::start(&world, &[]);
    agent.start_streaming("reply");
    world.signal(agent.pid(), Signal::TERM);
    ends_with(agent, 143);

    let agent = Agent::start(&world, &[]);
    agent.ask_permission("a");
    world.signal(agent.pid(), Signal::KILL);
    ends_with(agent, 137);

    // A last hook may come after the exit.
    assert_throughout(A_WHILE, "all have exited", || {
        world.sessions().iter().map(|session| &session.state).eq(["exited"; 4])
    });
}

fn the_trust_dialog(world: World) {
    let agent = Agent::at_trust_dialog(&world);
    agent.expect_steady("needs_approval");
    agent.trust();
    agent.expect_turn_over("idle");
    agent.turn("alpha");
}

#[test]
fn a_menu_that_the_person_opens_is_no_turn() {
    let world = claude_world();
    let agent = Agent::start(&world, &[]);
    agent.enter("/model");
    agent.terminal.wait_for_text("Select model");
    agent.press("\x1b");
    agent.expect_turn_over("idle");
    agent.expect_steady("idle");
}
