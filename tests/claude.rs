//! `fm claude`: with the real Claude Code, and with scripts in its place where only the launch matters.

use testkit::claude_code::{self, complete_turn};
use testkit::{Modes, Screen, Terminal, World, json, process, scripted};

use crate::support::*;

#[cfg(target_os = "linux")]
#[test]
fn a_conversation_outlives_a_detach_and_a_server_crash() {
    let world = world().with_claude();
    let mut first = world.terminal(&["claude"], LARGE);
    complete_turn(&first, "alpha");
    let session = world.session("repo-1");
    let started = || process::inspect(session.pid.unwrap()).stat().unwrap().starttime;
    let started_at = started();
    let modes = first.screen(Screen::modes);
    detach(&world, "repo-1", &mut first);

    world.kill_server();

    let mut second = attach(&world, "repo-1", SIZE);
    let rule = "─".repeat(SIZE.cols.into());
    second.wait_until("the conversation, redrawn at the new size", |screen| {
        let cursor_aside = Modes { hidden_cursor: modes.hidden_cursor, ..screen.modes() };
        screen.contains("alphaalpha") && screen.rows().contains(&rule) && cursor_aside == modes
    });
    complete_turn(&second, "omega");
    let after = world.session(&session.id);
    assert_eq!((after.pid, started(), after.size()), (session.pid, started_at, Some(SIZE)));
    let remembers = |body: String| body.contains("alphaalpha") && body.contains("omega");
    assert!(world.model().requests().iter().any(|request| remembers(request.body.to_string())));

    claude_code::submit(&second, "/exit");
    assert_eq!(second.wait_for_exit(), 0);
    assert_clean(&second);
}

#[test]
fn shift_enter_and_paste_make_one_prompt() {
    let world = world().with_claude();
    let mut first = world.terminal(&["claude"], LARGE);
    claude_code::wait_until_idle(&first);
    detach(&world, "repo-1", &mut first);

    let terminal = attach(&world, "repo-1", LARGE);
    claude_code::wait_until_idle(&terminal);
    // A terminal tells Shift+Enter from Enter only once it has been asked to.
    terminal.wait_until("kitty keys", |screen| screen.modes().kitty_keys != 0);
    terminal.write("typed");
    terminal.wait_for_text("typed");
    terminal.write("\x1b[13;2u");
    terminal.paste(&format!("pasted\n{}", scripted("too", json!([{"text": "got", "repeat": 2}]))));
    terminal.write("\r");
    terminal.wait_for_text("gotgot");

    let prompts = world.model().prompts();
    assert_eq!(prompts.len(), 1, "{prompts:#?}");
    assert_contains(&prompts[0], "typed\npasted\ntoo");
}

#[test]
fn ctrl_z_suspends_to_the_shell_and_fg_comes_back() {
    let world = world().with_claude();
    let terminal = shell_in_terminal(&world, "PS1='shell$ ' exec sh -i", LARGE);
    terminal.wait_for_text("shell$");
    terminal.write("fm claude\r");
    complete_turn(&terminal, "alpha");
    terminal.write("\x1a");
    terminal.wait_for_text("Stopped");
    assert_clean(&terminal);
    terminal.write("fg\r");
    complete_turn(&terminal, "omega");
}

#[test]
fn print_mode_answers_without_deckd() {
    let world = world().with_claude();
    assert_eq!(world.ok(&["claude", "-p", &scripted("hi", json!([{"text": "hello"}]))]), "hello");
    assert_contains(&world.ok(&["claude", "--version"]), claude_code::version());
    assert_eq!(world.run(&["status"]).code, 2);
}

/// A world whose `claude` says where it runs and with which arguments, and exits with 5.
fn world_with_script() -> World {
    let world = world();
    world.script(
        "claude",
        r#"[ "$FM_SESSION" ] && printf managed || printf plain; printf ' <%s>' "$@"; echo; exit 5"#,
    );
    world
}

#[track_caller]
fn screen_after(world: &World, args: &[&str]) -> String {
    let mut terminal = world.terminal(&[&["claude"], args].concat(), LARGE);
    let (code, text) = (terminal.wait_for_exit(), terminal.screen(Screen::text));
    assert_eq!(code, 5, "{text}");
    text
}

#[test]
fn every_argument_is_claudes() {
    let world = world_with_script();
    let text = screen_after(&world, &["--name", "two words", "--json", "--", "", "-x"]);
    // fm's own go after the person's options.
    let own =
        |text: &str| text[text.find(" <--settings>").unwrap()..text.find(".json>").unwrap() + 6].to_owned();
    assert_contains(&text.replace(&own(&text), ""), "managed <--name> <two words> <--json> <--> <> <-x>");
    let text = screen_after(&world, &["--", "a prompt"]);
    assert_contains(&text.replace(&own(&text), ""), "managed <--> <a prompt>");
}

#[test]
fn the_session_runs_in_the_callers_folder_and_is_named_after_its_repository() {
    let world = world();
    world.script("claude", "pwd");
    for (folder, name) in [("repo/deep/inside", "repo-1"), ("repo", "repo-2"), ("notes", "notes-1")] {
        world.write(format!("{folder}/file"), "");
        let mut command = world.fm(&["claude"]);
        command.current_dir(world.path(folder));
        let mut terminal = Terminal::spawn(command, LARGE);
        assert_eq!(terminal.wait_for_exit(), 0);
        terminal.wait_for_text(world.path(folder).to_str().unwrap());
        assert_eq!(world.session(name).cwd, world.path(folder));
    }
}

#[test]
fn what_is_no_interactive_session_runs_plain() {
    let world = world_with_script();
    for args in
        [&["-p", "hi"][..], &["--model", "x", "--print"], &["--version"], &["--help"], &["mcp", "list"]]
    {
        assert_eq!(screen_after(&world, args), format!("plain <{}>", args.join("> <")));
    }
    assert_eq!(world.run(&["status"]).code, 2);
}

#[test]
fn without_a_terminal_it_runs_plain() {
    let world = world_with_script();
    let output = world.run(&["claude", "hi"]);
    assert_eq!((output.code, &*output.stdout, &*output.stderr), (5, "plain <hi>\n", ""));
    for script in ["echo | fm claude hi", "fm claude hi | cat"] {
        let mut terminal = shell_in_terminal(&world, script, SIZE);
        terminal.wait_for_exit();
        assert_eq!(terminal.screen(Screen::text), "plain <hi>");
    }
    assert_eq!(world.run(&["status"]).code, 2);
}

#[test]
fn if_deckd_cannot_start_it_says_so_and_runs_plain() {
    let mut world = world_with_script();
    world.set_env("FM_HOME", world.write("a-file", "").join("fm"));
    let text = screen_after(&world, &["hi"]);
    assert_contains(&text, "deckd");
    assert!(text.ends_with("plain <hi>"), "{text}");
}

#[test]
fn a_missing_claude_gets_advice_on_installing_it() {
    let world = world();
    assert_contains(&world.run(&["claude"]).failure(1), "install");
    let mut terminal = world.terminal(&["claude"], LARGE);
    assert_eq!(terminal.wait_for_exit(), 1);
    terminal.wait_for_text("install");
    assert_clean(&terminal);
}

#[test]
fn a_setting_names_a_wrapper() {
    let world = world_with_script();
    world.script("wrapper", r#"exec claude wrapped "$@""#);
    world.ok(&["config", "set", "claude.command", "wrapper 'its own'"]);
    assert_contains(&screen_after(&world, &["hi"]), "managed <wrapped> <its own> <hi>");
    assert_contains(&screen_after(&world, &["-p"]), "plain <wrapped> <its own> <-p>");

    world.ok(&["config", "set", "claude.command", "no-such-wrapper"]);
    assert_contains(&world.run(&["claude"]).failure(1), "no-such-wrapper");
}
