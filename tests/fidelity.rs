//! Real programs look the same after a detach and an attach as they do bare.

use testkit::{Screen, Terminal, World, process, require, wait_until};

use crate::support::*;

/// One program, running twice.
struct Twins {
    world: World,
    bare: Terminal,
    managed: Terminal,
}

impl Twins {
    #[track_caller]
    fn start(world: World, command: &[&str], marker: &str) -> Twins {
        let mut bare = world.command(command[0]);
        bare.args(&command[1..]);
        let bare = Terminal::spawn(bare, SIZE);
        let managed = world.terminal(&[&["run", "--name", "s", "--"], command].concat(), SIZE);
        let mut twins = Twins { world, bare, managed };
        twins.press("", marker);
        twins
    }

    /// Types into both and waits for `marker`. They must then look the same, and again in a new terminal.
    #[track_caller]
    fn press(&mut self, keys: &str, marker: &str) {
        for terminal in [&self.bare, &self.managed] {
            terminal.write(keys);
            terminal.wait_for_text(marker);
        }
        self.wait_for_same();
        detach(&self.world, "s", &mut self.managed);
        self.managed = attach(&self.world, "s", SIZE);
        self.wait_for_same();
    }

    #[track_caller]
    fn wait_for_same(&self) {
        let difference =
            || self.managed.screen(Screen::appearance).difference(&self.bare.screen(Screen::appearance));
        self.managed.wait_to_pass(|| {
            difference().map_or(Ok(()), |it| Err(self.bare.screen(|bare| format!("{it}\nbare:\n{bare}"))))
        });
    }

    #[track_caller]
    fn quit(mut self, keys: &str) {
        self.managed.write(keys);
        assert_eq!(self.managed.wait_for_exit(), 0);
        assert_clean(&self.managed);
    }
}

#[test]
fn vim() {
    if !require("vim") {
        return;
    }
    let world = world();
    let line = |n: usize| {
        format!("int value_{n} = {n}; /* 日本語 café */ char *text = \"{}\";\n", "wide ".repeat(n % 9))
    };
    world.write("repo/main.c", (1..=200).map(line).collect::<String>());
    // Vim adapts to what a terminal says about itself, and deckd and the test's terminal say different things.
    world.write(
        "home/vimrc",
        "set t_RV= t_u7= t_RF= t_RB= background=dark\nset number ruler hlsearch mouse=a\nsyntax on\n",
    );
    let command = ["vim", "-N", "-n", "-i", "NONE", "-u", "../home/vimrc", "main.c"];
    let mut twins = Twins::start(world, &command, "value_10 ");
    twins.press(":split\r/value_120\r", "value_121 ");
    twins.press("\x05\x05\x05Vj", "VISUAL LINE");
    twins.press("cfresh text", "fresh text");
    twins.quit("\x1b:qa!\r");
}

#[test]
fn less() {
    if !require("less") {
        return;
    }
    let world = world();
    let line = |n: usize| {
        format!("\x1b[3{}mline {n}\x1b[m \x1b[1mbold\x1b[m 日本語 {}\n", n % 8, "long ".repeat(n % 20))
    };
    world.write("repo/text", (1..=300).map(line).collect::<String>());
    let mut twins = Twins::start(world, &["less", "-R", "text"], "line 15 ");
    twins.press("/line 150\r", "line 160 ");
    twins.press("kkk", "line 149 ");
    twins.press("G", "(END)");
    twins.quit("q");
}

#[cfg(target_os = "linux")]
#[test]
fn top() {
    if !require("top") {
        return;
    }
    let world = world();
    let sleeper = start_idle(&world, "sleeper").pid.unwrap();
    wait_until("a process at rest", || {
        process::inspect(sleeper).stat().is_ok_and(|it| it.comm == "sleep" && it.state == 'S')
    });
    let command = ["top", "-d", "3600", "-p", &sleeper.to_string()];

    // No two runs show the same clock, load and memory, so save a set-up with colours and without those.
    let mut setup = world.command("top");
    setup.args(&command[1..]);
    let setup = Terminal::spawn(setup, SIZE);
    setup.wait_for_text("sleep");
    for key in "ltttmmmzxb".chars() {
        // top discards keys that are typed ahead, so wait for the frame that each one starts.
        let frames = |screen: &Screen| screen.times_received("\x1b[H");
        let before = setup.screen(frames);
        setup.write(key.to_string());
        setup.wait_until("the next frame", |screen| frames(screen) > before);
    }
    setup.write("W");
    setup.wait_for_text("Wrote configuration");

    let mut twins = Twins::start(world, &command, "sleep");
    twins.press("c", "sleep 3600");
    twins.quit("q");
}
