//! The kit itself, with no fm involved.

use std::panic::{self, AssertUnwindSafe};

use testkit::model::Kind;
use testkit::{
    Modes, Output, Replies, Screen, Size, Sshd, Terminal, World, claude_code, json, process, scripted,
    wait_until,
};

const SIZE: Size = Size { rows: 30, cols: 100 };

fn world() -> World {
    World::new("/bin/false")
}

fn sh(world: &World, script: &str, replies: Replies) -> Terminal {
    let mut command = world.command("sh");
    command.args(["-c", script]);
    Terminal::spawn_with(command, SIZE, replies)
}

#[test]
fn bare_claude_code_completes_a_turn() {
    let world = world().with_claude();
    let terminal = Terminal::spawn(world.command("claude"), SIZE);
    claude_code::complete_turn(&terminal, "marco");
    let prompts = world.model().prompts();
    assert!(matches!(&prompts[..], [prompt] if prompt.contains("marco")), "{prompts:?}");
}

#[test]
fn claude_code_retries_an_error_and_runs_a_tool() {
    let world = world().with_claude();
    let steps = json!([
        {"error": 529, "times": 1, "thinking": "hm", "tool": "Bash", "input": {"command": "touch made"}},
        {"text": "all done", "chunk": 3, "chunk_delay": 0.01, "usage": {"output_tokens": 777}},
    ]);
    let args = ["--allowedTools", "Bash", "--output-format", "json", "-p", &scripted("go", steps)];
    let result = Output::of(world.command("claude").args(args)).success();
    assert!(result.contains("all done") && result.contains("797"), "{result}");
    assert!(world.repo().join("made").exists());
    assert_eq!(world.model().requests().iter().filter(|request| request.kind == Kind::Turn).count(), 3);
}

#[test]
fn a_world_has_no_claude_unless_asked() {
    assert_ne!(Output::of(world().command("sh").args(["-c", "command -v claude"])).code, 0);
}

#[test]
fn a_panic_ends_the_detached_processes_of_that_world_only() {
    let detach = |world: &World| -> u32 {
        let script = "env -i setsid sleep 600 >/dev/null 2>&1 & echo $!";
        Output::of(world.command("sh").args(["-c", script])).success().parse().unwrap()
    };
    let (doomed, other) = (world(), world());
    let (doomed_pid, other_pid) = (detach(&doomed), detach(&other));
    assert_eq!(doomed.processes(), [doomed_pid]);
    let _ = panic::catch_unwind(AssertUnwindSafe(move || {
        let _world = doomed;
        panic!("on purpose");
    }));
    assert!(!process::is_alive(doomed_pid));
    assert!(process::is_alive(other_pid));
}

#[test]
fn a_terminal_keeps_scrollback_modes_and_the_exit_code() {
    let world = world();
    let mut terminal =
        sh(&world, r"seq 40; printf '\033[?1004;2004h\033[>5u'; stty raw; exit 3", Replies::On);
    assert_eq!(terminal.wait_for_exit(), 3);
    assert_eq!(terminal.screen(Screen::scrollback), (1..=11).map(|n| n.to_string()).collect::<Vec<_>>());
    let modes = Modes { focus_reports: true, bracketed_paste: true, kitty_keys: 5, ..Modes::default() };
    assert_eq!(terminal.screen(Screen::modes), modes);
    assert!(!terminal.has_initial_termios());
}

#[test]
fn a_terminal_answers_queries_unless_told_not_to() {
    let world = world();
    for (replies, expected) in [(Replies::On, Screen::DA1_REPLY), (Replies::Off, "")] {
        let script = r#"stty -echo; printf '\033[casked'; read -r line; printf %s "$line" >reply"#;
        let mut terminal = sh(&world, script, replies);
        terminal.wait_for_text("asked");
        terminal.write("\r");
        assert_eq!(terminal.wait_for_exit(), 0);
        assert_eq!(world.read("repo/reply"), expected);
    }
}

#[test]
fn a_terminal_resizes_and_hangs_up() {
    let world = world();
    let mut terminal = sh(&world, "read line; stty size; exec sleep 600", Replies::On);
    terminal.resize(Size { rows: 10, cols: 50 });
    terminal.write("\r");
    terminal.wait_for_text("10 50");
    terminal.hang_up();
    assert_eq!(terminal.wait_for_exit(), 129);
}

fn ssh(laptop: &World, args: &[&str]) -> std::process::Command {
    let mut command = laptop.command("ssh");
    command.args(args);
    command
}

#[test]
fn a_login_and_a_prefix_both_lead_into_the_other_world() {
    let (laptop, far) = (world(), world());
    let Some(sshd) = Sshd::start(&far) else { return };
    sshd.offer(&laptop, "box");
    let script = "sleep 600 >/dev/null 2>&1 & echo $! $FM_HOME";
    let prefix = far.as_host();
    let mut prefixed = laptop.command(&prefix[0]);
    prefixed.args(&prefix[1..]).args(["sh", "-c", script]);
    for mut command in [ssh(&laptop, &["box", script]), prefixed] {
        let printed = Output::of(&mut command).success();
        let (pid, home) = printed.split_once(' ').unwrap();
        assert_eq!(home, far.fm_home().to_str().unwrap());
        assert!(far.processes().contains(&pid.parse().unwrap()));
    }
    Output::of(&mut ssh(&laptop, &["elsewhere", "true"])).failure(255);
}

#[test]
fn a_link_is_held_frozen_cut_and_mended() {
    let (laptop, far) = (world(), world());
    let Some(sshd) = Sshd::start(&far) else { return };
    sshd.offer(&laptop, "box");
    let script = "echo ready; while read -r word; do touch $word; echo got-$word; done";
    let mut terminal = Terminal::spawn(ssh(&laptop, &["-t", "box", script]), SIZE);
    terminal.wait_for_text("ready");

    sshd.hold_replies();
    terminal.write("one\r");
    wait_until("the word to arrive", || far.path("home/one").exists());
    assert!(!terminal.screen(|screen| screen.contains("got-one")));
    sshd.mend();
    terminal.wait_for_text("got-one");

    let (up, _) = sshd.bytes();
    sshd.freeze_after_upstream(5);
    terminal.write("two\r");
    wait_until("the link to freeze", || sshd.is_broken());
    assert_eq!(sshd.bytes().0, up + 5);
    sshd.mend();
    terminal.wait_for_text("got-two");

    sshd.cut();
    assert_eq!(terminal.wait_for_exit(), 255);
    Output::of(&mut ssh(&laptop, &["box", "true"])).failure(255);
    sshd.mend();
    sshd.set_delay(std::time::Duration::from_millis(10));
    sshd.set_rate(Some(50_000));
    assert_eq!(
        Output::of(&mut ssh(&laptop, &["box", "echo $PWD"])).success(),
        far.path("home").to_str().unwrap()
    );
    assert_eq!(sshd.connections(), 3);
    wait_until("the connection to end", || sshd.open_connections() == 0);
}
