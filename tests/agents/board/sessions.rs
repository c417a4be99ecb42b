//! Starting, changing and ending sessions from the board, and the commands that it does so with.

use super::*;

/// A world whose `claude` is a script that keeps its arguments and its size, and waits.
fn world_with_stand_in() -> World {
    let world = world();
    world
        .script("claude", r#"stty size >~/size; printf '%s\n' "$@" >~/args; echo stand-in; exec sleep 3600"#);
    world
}

#[test]
fn a_shell_and_an_editor_get_the_terminal_and_give_it_back() {
    let mut world = world_with_stand_in();
    let editor = r#"printf 'editing %s: ' "$PWD"; read -r more; [ -d "$1" ] || echo " $more" >>"$1""#;
    world.script("edit", editor);
    world.set_env("EDITOR", "edit");
    world.write("elsewhere/file", "");
    shell(&world, "cd ../elsewhere; fm run --detach --name idler -- sleep 3600").success();
    let board = open_from_shell(&world, "fm");
    let enter_shell = || {
        board.write("!");
        board.wait_until("a shell", |screen| !screen.modes().alternate_screen && !board.is_raw());
        assert_clean(&board);
    };
    enter_shell();
    board.write("pwd >~/where; exit\r");
    wait_for_board(&board);
    assert_contains(&world.read("home/where"), "/elsewhere\n");
    // A shell that is killed does not hand the terminal back.
    enter_shell();
    board.write("kill -9 $$\r");
    wait_for_board(&board);

    press(&board, "e", "elsewhere: ");
    press(&board, "\x03", "the editor failed");
    press(&board, "nMend\x07", "repo: ");
    press(&board, "the fence\r", "Mend the fence");
    press(&board, "\r", "stand-in");
    assert_contains(&world.read("home/args"), "\nMend the fence\n");
}

#[test]
fn a_large_paste_becomes_the_task_and_presses_nothing() {
    let world = world_with_stand_in();
    let board = open(&world);
    let task: String = (0..2000).map(|line| format!("quit\tline {line} of the task é\n")).collect();
    board.paste("q");
    press(&board, "n", "Repository");
    board.paste(&format!("{task}the end"));
    board.wait_for_text("the end");
    press(&board, "\r", "stand-in");
    assert!(world.read("home/args").contains(&format!("{task}the end")));
    // It starts at the size of the pane, so typing into it does not resize it.
    let size = world.sessions()[0].size().unwrap();
    assert!(size.cols < WIDE.cols && world.read("home/size") == format!("{} {}\n", size.rows, size.cols));
}

#[test]
fn a_worktree_is_started_renamed_killed_and_removed_with_its_losses_named() {
    let world = world_with_stand_in();
    shell(&world, "git clone -q . ~/code/orchard").success();
    set(&world, "board.scan_root", "~/code");
    let board = open(&world);
    press(&board, "n\torch", "code/orchard");
    press(&board, "\tpicker\t \t \r", "stand-in");
    wait_for_board(&board);
    let session = world.session("picker");
    assert_eq!(session.cwd, world.fm_home().join("worktrees/orchard/picker"));
    assert_contains(&world.read("home/args"), "--model\nopus\n");
    let sources: Vec<Value> = world.json(&["repos", "--json"]);
    assert_eq!(sources.iter().map(|it| text(&it["source"])).collect::<Vec<_>>(), ["current", "recent"]);
    let unsaved = world.write(session.cwd.join("unsaved.txt"), "work");

    board.write("i\x15pruner\r");
    wait_until("the new name", || world.session(&session.id).name == "pruner");
    wait_for_no(&board, "Rename");
    press(&board, "X", "kill it first");
    press(&board, "x", "Kill pruner?");
    press(&board, "\rnx", "Kill pruner?");
    assert_eq!(world.session(&session.id).pid, session.pid);
    board.write("y");
    board.wait_until("removal to be offered", |screen| footer(screen).contains("X "));
    assert_contains(&world.ok(&["rm", "--dry-run", &session.id]), "uncommitted unsaved.txt");
    press(&board, "X", "unsaved.txt");
    assert!(unsaved.exists());
    press(&board, "y", "No sessions");
    assert!(!session.cwd.exists());
}

#[test]
fn a_finished_session_is_new_until_it_is_seen() {
    let world = world();
    for name in ["first", "second"] {
        run_to_end(&world, name, "echo over");
    }
    let board = open(&world);
    board.wait_for_text("second new");
    world.kill_server();
    // The time is what makes it a look, and it began before the board was drawn.
    thread::sleep(Duration::from_millis(800));
    board.wait_for_text("first new");
    board.write("j");
    wait_for_no(&board, "first new");
    assert!(board.screen(|screen| screen.contains("second new")));
    world.ok(&["seen", "second"]);
    wait_for_no(&board, "second new");
    assert_contains(&world.run(&["seen", "third"]).failure(1), "third");
    assert_contains(&world.run(&["new", "--size", "wide"]).failure(2), "120x40");
}

#[test]
fn a_conversation_is_adopted_parked_and_resumed() {
    let world = super::super::observed::hooked_world();
    write_profile(&world, "");
    let mut plain = Agent::launch(&world, world.command("claude"));
    plain.turn("alpha");
    let board = open(&world);
    press(&board, "O", "Adopt");
    board.write("y");
    plain.terminal.wait_for_exit();
    let managed = || world.sessions().into_iter().find(|it| it.rows.is_some() && it.state == "idle");
    let session = wait_for("the adopted session", managed);
    board.wait_for_text("❯\u{a0}");

    board.write("p");
    board.wait_until("resuming to be offered", |screen| footer(screen).contains("P "));
    assert_eq!(world.session(&session.id).state, "parked");
    board.write("P");
    assert_ne!(wait_for("it to be back", managed).pid, session.pid);
    board.write(format!("r{}\r", scripted("go", json!([say("omega")]))));
    board.wait_for_text("omegaomega");
    assert!(board.screen(|screen| screen.contains("alphaalpha")));
}
