//! `fm config` and the file behind it.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::*;

const FILE: &str = "fm/config.toml";

#[test]
fn get_shows_the_defaults() {
    let world = world();
    let all = world.ok(&["config", "get"]);
    for (key, value) in [
        ("attach.prefix", "C-]"),
        ("claude.command", "claude"),
        ("history.max_mb", "256"),
        ("history.days", "30"),
    ] {
        assert_eq!(world.ok(&["config", "get", key]), value);
        assert_contains(&all, key);
    }
}

#[test]
fn set_keeps_comments_and_order() {
    let world = world();
    let text = "# mine\n[history]\ndays = 7 # a week\n\n# keys\n[attach]\nprefix = \"C-a\"\n";
    world.write(FILE, text);
    world.ok(&["config", "set", "history.days", "14"]);
    assert_eq!(world.read(FILE), text.replace('7', "14"));
    assert_eq!(world.ok(&["config", "get", "history.days"]), "14");
}

#[test]
fn set_keeps_a_link_into_dotfiles() {
    let world = world();
    let target = world.write("dotfiles/fm.toml", "[history]\ndays = 7\n");
    fs::create_dir(world.fm_home()).unwrap();
    symlink(&target, world.path(FILE)).unwrap();
    world.ok(&["config", "set", "history.days", "14"]);
    assert!(world.path(FILE).is_symlink());
    assert_contains(&world.read(target), "days = 14");
}

#[test]
fn a_wrong_key_or_value_is_refused_and_changes_nothing() {
    let world = world();
    world.write(FILE, "# mine\n");
    for (key, value) in [("history.dayz", "7"), ("history.days", "soon"), ("attach.prefix", "banana")] {
        assert_contains(&world.run(&["config", "set", key, value]).failure(1), key);
    }
    assert_contains(&world.run(&["config", "get", "no.such"]).failure(1), "no.such");
    assert_eq!(world.read(FILE), "# mine\n");
}

#[test]
fn set_does_not_overwrite_a_file_that_it_cannot_read() {
    let world = world();
    let text = "[history]\ndays = = 7\n";
    world.write(FILE, text);
    assert_contains(&world.run(&["config", "set", "attach.prefix", "C-b"]).failure(1), "line 2");
    assert_eq!(world.read(FILE), text);
}

#[test]
fn a_mistake_is_reported_with_its_line_and_the_last_good_settings_stay() {
    let world = world();
    let good = "[attach]\nprefix = \"C-b\"\n";
    world.write(FILE, good);
    start_idle(&world, "s");
    for mistake in ["[history", "prefex = \"C-a\"", "[history]\ndays = \"soon\""] {
        let text = format!("{good}{mistake}\n");
        let line = format!("line {}", text.lines().count());
        world.write(FILE, text);
        world.wait_for_status(&line, |status| status.problems.iter().any(|it| it.contains(&line)));
        let listing = world.run(&["ls"]);
        assert_contains(&listing.stderr, &line);
        assert_contains(&listing.success(), "running");

        world.kill_server();
        let mut terminal = attach(&world, "s", SIZE);
        terminal.write("\x02d");
        assert_detached(&mut terminal);
        wait_for_clients(&world, "s", 0);
    }
    world.write(FILE, good);
    world.wait_for_status("the problem to clear", |status| status.problems.is_empty());
}

#[test]
fn a_mistake_does_not_keep_deckd_from_starting() {
    let world = world();
    world.write(FILE, "\n\nnot toml\n");
    let output = world.run(&["run", "--", "echo", "ran"]);
    assert_contains(&output.stderr, "line 3");
    assert_eq!(output.success(), "ran");
}

#[test]
fn a_section_is_listed_and_a_setting_goes_back_to_its_default() {
    let world = world();
    let defaults = world.ok(&["config"]);
    world.ok(&["config", "set", "history.days", "7"]);
    assert_eq!(world.ok(&["config", "get", "history"]), "history.max_mb = 256\nhistory.days = 7");
    assert_contains(&world.ok(&["config", "get", "history.days", "--json"]), r#""value":"7""#);
    world.ok(&["config", "unset", "history.days"]);
    assert_eq!(world.ok(&["config"]), defaults);
    assert_contains(&world.run(&["config", "set", "chek", "make"]).failure(1), "did you mean check?");
}

#[test]
fn an_edit_is_checked_and_settings_for_no_repository_are_pointed_out() {
    let mut world = world();
    let editor = world.script("my editor", r#"echo "$1" >> "$2""#);
    world.set_env("EDITOR", format!("'{}' '[project.\"/no/such\"]'", editor.display()));
    world.ok(&["config", "edit"]);
    assert_contains(&world.run(&["doctor"]).stdout, "settings for /no/such");
    assert_contains(&world.run(&["config", "edit"]).failure(1), "line 3");
}
