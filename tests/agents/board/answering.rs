//! Requests of the real Claude Code, answered on the board.

use super::super::inbox::{expect_empty, inbox, request};
use super::*;

#[track_caller]
fn wait_until_told(world: &World, words: &str) {
    wait_until(&format!("the model to be told {words}"), || told(world).contains(words));
}

#[test]
fn a_session_is_launched_answered_and_reviewed_by_keys_alone() {
    let world = claude_world();
    let mut board = open(&world);
    let steps = json!([question(), bash("printf '%s\\n' first sec''ond >notes.txt"), say("alpha")]);
    press(&board, "n", "Repository");
    board.write(format!("{}\t\tshed\r", scripted("go", steps)));

    read(&board, "1-9");
    board.write("2");
    wait_until_told(&world, r#"Which database?\"=\"SQLite"#);
    read(&board, "a allow");
    press(&board, "a", "alphaalpha");
    assert_eq!(world.read("repo/notes.txt"), "first\nsecond\n");

    board.wait_until("changes to be offered", |screen| footer(screen).contains("changes"));
    press(&board, "c", "second");
    press(&board, "jr", "notes.txt:2");
    board.write("Say it louder\r");
    wait_until_told(&world, r"notes.txt:2\n> +second\n\nSay it louder");
    wait_for_no(&board, "Comment on");
    wait_until("the turn to end", || world.session("shed").state == "done");
    press(&board, "m", "marked reviewed");
    wait_until("the review to count", || world.session("shed").state == "reviewed");
    assert_eq!(world.ok(&["diff", "shed"]), "");

    board.write("q");
    assert_eq!(board.wait_for_exit(), 0);
    assert!(world.session("shed").pid.is_some_and(process::is_alive));
}

#[test]
fn a_plan_and_a_form_are_answered() {
    let world = claude_world();
    let agent = Agent::start(&world, &["--permission-mode", "plan"]);
    agent.write_plan("# The shed\n\n1. Paint it **red**.\n");
    let board = open(&world);
    press(&board, "u", "Inbox");
    let mut several = question();
    let options = ["Auth", "Logs", "Cache"].map(|label| json!({"label": label, "description": "A feature"}));
    let features =
        json!({"question": "Which features?", "header": "Features", "multiSelect": true, "options": options});
    several["input"]["questions"].as_array_mut().unwrap().push(features);
    let plan = json!({"tool": "ExitPlanMode"});
    agent.play(json!([plan, several, plan, say("alpha")]));

    read(&board, "Paint it red.");
    board.write("rMake it GREEN\r");
    wait_until_told(&world, "Make it GREEN");
    read(&board, "1-9");
    press(&board, "2", "2 of 2");
    press(&board, "13Bells\r", "Auth, Cache, Bells");
    board.write("\r");
    wait_until_told(&world, r#"Which features?\"=\"Auth, Cache, Bells"#);
    assert_contains(&told(&world), r#"Which database?\"=\"SQLite"#);
    read(&board, "Paint it red.");
    board.write("a");
    agent.finish("alpha");
    assert_eq!(agent.row()["permission_mode"], "default");
}

#[test]
fn safe_requests_go_together_and_a_long_destructive_one_is_read_and_confirmed() {
    let world = claude_world();
    edit_json(&world, SETTINGS, |settings| settings["permissions"]["ask"] = json!(["Bash"]));
    let precious = world.write("home/precious/file", "");
    let steps: String =
        (1..=400).map(|step| format!("# step {step} of a script that goes on and on and on\n")).collect();
    let command = format!("{steps}rm -rf {} # the very end", precious.parent().unwrap().display());
    assert!(command.len() > 16 * 1024);
    for (name, command) in [("lister", "ls -la"), ("looker", "git status"), ("wrecker", &command)] {
        world.ok(&["new", "--name", name, &scripted("go", json!([bash(command), say(name)]))]);
    }
    wait_until("three requests", || inbox(&world).len() == 3);
    let board = open(&world);
    press(&board, "uA", "2 Safe");
    board.write("y");
    wait_for_screen(&world, "lister", "listerlister");
    wait_for_screen(&world, "looker", "lookerlooker");
    assert_eq!(request(&world, "").1["tier"], "destructive");

    read(&board, "# step 20 ");
    press(&board, "a", "this is Destructive");
    press(&board, " ", "to its end");
    // A warning outlasts the keys that come straight after it.
    wait_until("its end, and no warning", || {
        board.write("\x1b[6~");
        board.screen(|screen| screen.contains("the very end") && !screen.contains("to its end"))
    });
    press(&board, " ", "Confirmed");
    assert!(precious.exists());
    board.write("a");
    expect_empty(&world);
    wait_until("the command to run", || !precious.exists());
}

#[test]
fn one_who_asks_is_announced_and_is_next_from_anywhere() {
    let world = claude_world();
    set(&world, "notify.grace_seconds", "0");
    set(&world, "notify.terminal", "osc9");
    let stub = Stub::detached(&world, "stub");
    stub.print("the stub's own screen");
    let board = open(&world);
    world.ok(&["new", "--name", "asker", &scripted("go", json!([question(), say("alpha")]))]);
    board.wait_until("a notification", |screen| screen.times_received("\x1b]9;fm: asker") == 1);
    board.wait_until("the title", |screen| screen.title().contains("1 needs you"));

    let go_on_and_leave = |terminal: &Terminal| {
        wait_for_clients(&world, "stub", 1);
        press(terminal, NEXT, "Postgres");
        wait_for_clients(&world, "asker", 1);
        wait_for_clients(&world, "stub", 0);
        terminal.write(DETACH);
        wait_for_clients(&world, "asker", 0);
    };
    for key in ["\r", "\t"] {
        select(&board, "stub");
        board.write(key);
        go_on_and_leave(&board);
        wait_for_board(&board);
    }
    let mut plain = attach(&world, "stub", LARGE);
    go_on_and_leave(&plain);
    assert_detached(&mut plain);
    stub.expect_no_input();

    // With nobody else in need, it stays.
    let plain = attach(&world, "asker", LARGE);
    plain.wait_for_text("Postgres");
    plain.write(NEXT);
    plain.wait_until("the bell", |screen| screen.times_received("\x1b[22;0t\x07") == 1);
    press(&plain, "1", "alphaalpha");
}
