//! A session has its caller's environment, and does not depend on the login that started it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};

use testkit::{Screen, Terminal, World, process, wait_until};

use crate::support::*;

/// The variables that `claude` sees when `fm claude` is called after `setup`, a line of shell.
#[track_caller]
fn claude_env(world: &World, setup: &str) -> Vec<String> {
    world.script("claude", "env >seen");
    let mut terminal = shell_in_terminal(world, &format!("{setup} fm claude"), SIZE);
    assert_eq!(terminal.wait_for_exit(), 0, "{}", terminal.screen(Screen::text));
    world.read("repo/seen").lines().map(String::from).collect()
}

fn value<'a>(env: &'a [String], name: &str) -> Option<&'a str> {
    env.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
}

#[test]
fn each_session_has_its_own_callers_variables() {
    let world = world();
    shell(&world, "OF_DECKD=1 fm daemon start").success();
    let first = claude_env(&world, "FOO=1 PATH=$PATH:/extra");
    assert_eq!((value(&first, "FOO"), value(&first, "OF_DECKD")), (Some("1"), None));
    assert!(value(&first, "PATH").unwrap().ends_with(":/extra"));
    assert_eq!(value(&claude_env(&world, ""), "FOO"), None);
}

#[test]
fn a_program_is_found_on_the_callers_path() {
    let world = world();
    world.ok(&["daemon", "start"]);
    world.script("tool", "echo found");
    let script = "mkdir own; mv ../bin/tool own; PATH=$PWD/own:$PATH fm run -- tool";
    assert_eq!(shell(&world, script).success(), "found");
}

#[test]
fn claudes_per_session_variables_are_dropped_and_the_users_kept() {
    let mut world = world();
    world.set_env("CLAUDECODE", "1");
    world.set_env("CLAUDE_CODE_ENTRYPOINT", "cli");
    world.set_env("CLAUDE_CODE_USE_BEDROCK", "1");
    let env = claude_env(&world, "");
    let names = ["CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_USE_BEDROCK"];
    assert_eq!(names.map(|name| value(&env, name)), [None, None, Some("1")]);
    assert_eq!(world.ok(&["run", "--", "sh", "-c", "echo ${CLAUDECODE-unset}"]), "unset");
}

#[test]
fn a_session_knows_its_id_and_its_terminal() {
    let world = world();
    let env = claude_env(&world, "TERM_PROGRAM=ghostty");
    assert_eq!(value(&env, "FM_SESSION"), Some(&*world.session("repo-1").id));
    assert_eq!((value(&env, "TERM_PROGRAM"), value(&env, "SSH_AUTH_SOCK")), (Some("fm"), None));
}

#[test]
fn arguments_and_variables_need_not_be_utf8() {
    let mut world = world();
    let latin1 = OsStr::from_bytes(b"caf\xe9");
    world.set_env("WORD", latin1);
    let mut command = world.fm(&["run", "--", "sh", "-c", r#"printf %s "$WORD$0" >seen"#]);
    command.arg(latin1);
    assert_eq!(Terminal::spawn(command, SIZE).wait_for_exit(), 0);
    assert_eq!(std::fs::read(world.path("repo/seen")).unwrap(), b"caf\xe9caf\xe9");
}

#[cfg(target_os = "linux")]
#[test]
fn a_session_inherits_no_descriptors_or_signal_settings() {
    let world = world();
    shell(&world, "trap '' INT HUP; fm daemon start 7</dev/null").success();
    start_idle(&world, "other");
    let id = world.ok(&["run", "--detach", "--", "cat"]);
    world.ok(&["keys", &id, "running", "Enter"]);
    wait_for_screen(&world, &id, "running\nrunning");

    let cat = process::inspect(world.session(&id).pid.unwrap());
    let descriptors: Vec<i32> = cat.fd().unwrap().map(|info| info.unwrap().fd).collect();
    assert_eq!(descriptors, [0, 1, 2]);
    let status = cat.status().unwrap();
    // The C library keeps signals from 32 up to itself.
    assert_eq!((status.sigign & 0x7fff_ffff, status.sigblk), (0, 0));
}

#[test]
fn attaching_points_the_session_at_the_new_ssh_agent() {
    check_that_the_agent_follows(world());
}

#[test]
fn the_ssh_agent_is_reached_from_a_long_fm_home_too() {
    check_that_the_agent_follows(world_with_long_home());
}

#[track_caller]
fn check_that_the_agent_follows(mut world: World) {
    let old = UnixListener::bind(world.path("agent-a")).unwrap();
    world.set_env("SSH_AUTH_SOCK", world.path("agent-a"));
    let socket = Stub::detached(&world, "s").ask("echo $SSH_AUTH_SOCK");
    let reached =
        || UnixStream::connect(&socket).ok()?.peer_addr().unwrap().as_pathname().map(ToOwned::to_owned);
    assert_eq!(reached(), Some(world.path("agent-a")));

    drop(old);
    let _new = UnixListener::bind(world.path("agent-b")).unwrap();
    world.set_env("SSH_AUTH_SOCK", world.path("agent-b"));
    let _terminal = attach(&world, "s", SIZE);
    wait_until("the new agent", || reached() == Some(world.path("agent-b")));
}

#[cfg(target_os = "linux")]
#[test]
fn deckd_outlives_the_login_that_started_it() {
    let world = world();
    world.script("program", "echo ready; read word; echo $word here; exec cat");
    let mut login = shell_in_terminal(&world, "fm run --name s -- program; exit", SIZE);
    login.wait_for_text("ready");
    let before = world.status();
    for pid in [before.server_pid, before.keeper_pid.unwrap()] {
        let deckd = process::inspect(pid);
        let stat = deckd.stat().unwrap();
        assert!(stat.session as u32 != login.pid() && stat.tty_nr == 0, "{stat:?}");
        assert_ne!(deckd.cwd().unwrap(), world.repo(), "deckd keeps its caller's folder busy");
    }

    login.hang_up();
    login.wait_for_exit();
    std::fs::remove_dir_all(world.path("tmp")).unwrap();
    wait_for_clients(&world, "s", 0);
    let after = world.status();
    assert_eq!((after.server_pid, after.keeper_pid), (before.server_pid, before.keeper_pid));
    let terminal = attach(&world, "s", SIZE);
    terminal.write("still\r");
    terminal.wait_for_text("still here");
}

#[test]
fn limits_are_the_callers_and_not_those_of_whoever_started_deckd() {
    let world = world();
    shell(&world, "ulimit -S -t 5000; fm daemon start").success();
    let seen = shell(&world, "ulimit -S -n 77; fm run -- sh -c 'ulimit -t; ulimit -n'").success();
    assert_eq!(seen, format!("{}\n77", shell(&world, "ulimit -t").success()));
}
