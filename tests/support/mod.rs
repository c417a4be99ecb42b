//! Set-up and checks that many tests share.

mod stub;

use std::ops::RangeInclusive;

use testkit::{Modes, Output, Screen, Session, Size, Terminal, World, wait_for, wait_until};

pub use stub::Stub;

pub const FM: &str = env!("CARGO_BIN_EXE_fm");

pub const SIZE: Size = Size { rows: 24, cols: 80 };
pub const LARGE: Size = Size { rows: 36, cols: 110 };
pub const SMALL: Size = Size { rows: 12, cols: 40 };

/// Ctrl-] and `d`.
pub const DETACH: &str = "\x1dd";

/// Turns on the alternate screen, mouse, focus, paste, theme and keyboard modes, and hides the cursor.
pub const MANY_MODES: &str = "\x1b[?1049h\x1b[?1003h\x1b[?1006h\x1b[?1004h\x1b[?2004h\x1b[?2031h\x1b[?1h\x1b=\
                              \x1b[>5u\x1b[>4;2m\x1b[6 q\x1b[?25l";

pub fn world() -> World {
    World::new(FM)
}

/// A world whose `FM_HOME` is far longer than a socket's address can be.
pub fn world_with_long_home() -> World {
    let mut world = world();
    world.set_env("FM_HOME", world.path(["a long folder name".repeat(8).as_str(); 4].join("/")));
    world
}

/// Starts a shell script as a detached session.
#[track_caller]
pub fn start(world: &World, name: &str, script: &str) -> Session {
    world.session(&world.ok(&["run", "--detach", "--name", name, "--", "sh", "-c", script]))
}

/// Starts a session that does nothing for as long as any test lasts.
#[track_caller]
pub fn start_idle(world: &World, name: &str) -> Session {
    start(world, name, "exec sleep 3600")
}

/// Runs a shell script as a session, to its end.
#[track_caller]
pub fn run_to_end(world: &World, name: &str, script: &str) -> Session {
    start(world, name, script);
    wait_for_end(world, name)
}

/// Runs a shell script, which may call `fm`, with no terminal.
#[track_caller]
pub fn shell(world: &World, script: &str) -> Output {
    Output::of(world.command("sh").args(["-c", script]))
}

/// Starts a shell script, which may call `fm`, in a terminal.
pub fn shell_in_terminal(world: &World, script: &str, size: Size) -> Terminal {
    let mut command = world.command("sh");
    command.args(["-c", script]);
    Terminal::spawn(command, size)
}

/// Attaches in a new terminal, and returns once that takes keys.
#[track_caller]
pub fn attach(world: &World, name: &str, size: Size) -> Terminal {
    attach_by(world, name, || world.terminal(&["attach", name], size))
}

/// Like [`attach`], with a terminal that `open` starts.
#[track_caller]
pub fn attach_by(world: &World, name: &str, open: impl FnOnce() -> Terminal) -> Terminal {
    let before = world.session(name).clients;
    let terminal = open();
    terminal.wait_until("fm to take the terminal", |_| terminal.is_raw());
    wait_for_clients(world, name, before + 1);
    terminal
}

/// Detaches by key, and returns once deckd has seen the client go.
#[track_caller]
pub fn detach(world: &World, name: &str, terminal: &mut Terminal) {
    let before = world.session(name).clients;
    terminal.write(DETACH);
    assert_detached(terminal);
    wait_for_clients(world, name, before - 1);
}

#[track_caller]
pub fn assert_detached(terminal: &mut Terminal) {
    let code = terminal.wait_for_exit();
    terminal.screen(|screen| assert!(code == 0 && screen.contains("detached"), "exit code {code}\n{screen}"));
    assert_clean(terminal);
}

/// Checks that modes and line settings are those of a fresh terminal.
#[track_caller]
pub fn assert_clean(terminal: &Terminal) {
    terminal.screen(|screen| assert_eq!(screen.modes(), Modes::default(), "\n{screen}"));
    assert!(terminal.has_initial_termios(), "line settings left as {:?}", terminal.termios());
}

/// The screen of a terminal that was sent `output` directly.
pub fn bare_screen(output: &str, size: Size) -> Screen {
    let mut screen = Screen::new(size);
    screen.feed(output.replace('\n', "\r\n").as_bytes());
    screen
}

#[track_caller]
pub fn wait_for_clients(world: &World, name: &str, count: usize) {
    wait_until(&format!("{count} clients of {name}"), || world.session(name).clients == count);
}

#[track_caller]
pub fn wait_for_end(world: &World, name: &str) -> Session {
    wait_for(&format!("{name} to end"), || Some(world.session(name)).filter(|it| it.state == "exited"))
}

/// Waits until `fm screen` shows `text`.
#[track_caller]
pub fn wait_for_screen(world: &World, name: &str, text: &str) {
    wait_until(&format!("{text:?} on the screen of {name}"), || world.ok(&["screen", name]).contains(text));
}

/// Checks that `text` is exactly these numbers, one at the start of each line.
#[track_caller]
pub fn assert_numbered(text: &str, numbers: RangeInclusive<usize>) {
    let mut lines = text.lines();
    for number in numbers {
        let line = lines.next();
        let found = line.and_then(|line| line.split(' ').next()?.parse().ok());
        assert_eq!(found, Some(number), "found {line:?}, then {:?}", lines.take(3).collect::<Vec<_>>());
    }
    assert_eq!(lines.next(), None, "a line after the last");
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// `length` characters of base64 a line, without end: output that compresses poorly.
pub fn noise(length: usize) -> String {
    format!("base64 -w {length} /dev/urandom")
}

/// What `fm gc` says of each worktree and branch, a line each.
#[track_caller]
pub fn gc(world: &World, args: &[&str]) -> String {
    let report: serde_json::Value = world.json(&[&["gc", "--json"], args].concat());
    let lines = report["items"].as_array().unwrap().iter().map(|item| {
        let [name, fate, why] = ["name", "fate", "why"].map(|key| item[key].as_str().unwrap());
        format!("{} {fate}: {why}", name.trim_start_matches("repo/"))
    });
    lines.collect::<Vec<_>>().join("\n")
}
