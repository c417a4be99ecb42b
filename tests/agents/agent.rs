//! A Claude session, worked from its terminal and watched through fm.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use super::prelude::*;

/// A state that takes longer than this to show is wrong, however busy the machine.
const PROMPTLY: Duration = Duration::from_secs(15);

/// Claude ignores keys for a moment after it draws a dialog, and joins keys that come together.
const KEY_GAP: Duration = Duration::from_millis(450);

pub struct Agent<'w> {
    pub world: &'w World,
    pub id: String,
    pub terminal: Terminal,
}

impl<'w> Agent<'w> {
    /// Starts `fm claude ARGS`, and waits until it is ready for a prompt.
    #[track_caller]
    pub fn start(world: &'w World, args: &[&str]) -> Agent<'w> {
        let agent = Agent::launch(world, world.fm(&[&["claude"], args].concat()));
        agent.expect_turn_over("idle");
        agent
    }

    /// Runs a command that makes a new session, managed or observed.
    #[track_caller]
    pub fn launch(world: &'w World, command: Command) -> Agent<'w> {
        Agent::launch_at(world, command, LARGE)
    }

    #[track_caller]
    pub fn launch_at(world: &'w World, command: Command, size: testkit::Size) -> Agent<'w> {
        world.ok(&["daemon", "start"]);
        let known: Vec<String> = world.sessions().into_iter().map(|session| session.id).collect();
        let terminal = Terminal::spawn(command, size);
        let new = || world.sessions().into_iter().find(|session| !known.contains(&session.id));
        terminal.wait_to_pass(|| new().map(drop).ok_or("no session has appeared".into()));
        Agent { world, id: new().unwrap().id, terminal }
    }

    /// Starts `fm claude` in a folder that Claude does not trust yet.
    #[track_caller]
    pub fn at_trust_dialog(world: &'w World) -> Agent<'w> {
        world.write("elsewhere/file", "");
        let mut command = world.fm(&["claude"]);
        command.current_dir(world.path("elsewhere"));
        let agent = Agent::launch(world, command);
        agent.terminal.wait_for_text("Yes, I trust this folder");
        agent
    }

    #[track_caller]
    pub fn trust(&self) {
        self.press("\x1b[B");
        self.terminal.wait_for_text("❯ Yes, I trust");
        self.press("\r");
    }

    #[track_caller]
    pub fn detach(&mut self) {
        detach(self.world, &self.id, &mut self.terminal);
    }

    #[track_caller]
    pub fn attach(&mut self) {
        self.terminal = attach(self.world, &self.id, LARGE);
    }

    /// Runs `fm COMMAND SESSION ARGS`, which must succeed.
    #[track_caller]
    pub fn fm(&self, command: &str, args: &[&str]) -> String {
        self.world.ok(&[&[command, &self.id], args].concat())
    }

    /// Types a prompt that makes the model play `steps`.
    #[track_caller]
    pub fn prompt(&self, steps: Value) {
        claude_code::submit(&self.terminal, &scripted("go", steps));
    }

    #[track_caller]
    pub fn enter(&self, line: &str) {
        claude_code::submit(&self.terminal, line);
    }

    /// Goes through a turn with these steps and then [`say`], after which the session must be in `state`.
    #[track_caller]
    pub fn complete(&self, steps: &[Value], word: &str, state: &str) {
        self.prompt(steps.iter().cloned().chain([say(word)]).collect());
        self.expect_reply(word, state);
    }

    /// Goes through a turn that changes nothing.
    #[track_caller]
    pub fn turn(&self, word: &str) {
        self.complete(&[], word, "idle");
    }

    /// Starts a turn in which the model has begun its reply, and holds the end under `name`.
    #[track_caller]
    pub fn start_streaming(&self, name: &str) {
        self.prompt(json!([{"text": name, "repeat": 2, "hold_end": name}]));
        self.world.model().wait_for_hold(name);
        self.terminal.wait_for_text(&name.repeat(2));
        self.expect("running");
    }

    /// Starts a turn that stops at the permission dialog for `risky NAME`.
    #[track_caller]
    pub fn ask_permission(&self, name: &str) {
        self.prompt(json!([bash(&format!("risky {name}")), say(name)]));
        self.expect_dialog("Yes", "needs_approval");
    }

    #[track_caller]
    pub fn ask_question(&self, word: &str) {
        self.prompt(json!([question(), say(word)]));
        self.expect_dialog("Postgres", "asked_you");
    }

    /// In plan mode. The plan has to be in a file that Claude Code names, which only the model is told.
    #[track_caller]
    pub fn write_plan(&self, plan: &str) {
        self.play(json!([say("first")]));
        self.finish("first");
        let folder = self.world.path("home/.claude/plans/").display().to_string();
        let told = told(self.world);
        let name = told.split_once(&folder).and_then(|(_, rest)| rest.split_once(".md")).unwrap().0;
        self.world.write(format!("{folder}{name}.md"), plan);
    }

    /// The digit of a dialog's option, once the dialog takes keys.
    #[track_caller]
    pub fn key_for(&self, label: &str) -> String {
        self.wait_for_option(label);
        thread::sleep(KEY_GAP);
        self.terminal.screen(|screen| claude_code::option_key(&screen.text(), label)).unwrap()
    }

    #[track_caller]
    pub fn choose(&self, label: &str) {
        self.answer(label, &self.key_for(label));
    }

    /// Presses a key that closes the dialog with this option, and again if Claude was not yet listening.
    #[track_caller]
    pub fn answer(&self, label: &str, key: &str) {
        let mut pressed: Option<Instant> = None;
        self.terminal.wait_to_pass(|| {
            if self.terminal.screen(|screen| claude_code::option_key(&screen.text(), label)).is_none() {
                return Ok(());
            }
            if pressed.is_none_or(|at| at.elapsed() > Duration::from_secs(5)) {
                self.terminal.write(key);
                pressed = Some(Instant::now());
            }
            Err("the dialog is still open".into())
        });
    }

    /// Closes the dialog that has this option with Esc.
    #[track_caller]
    pub fn dismiss(&self, label: &str) {
        self.key_for(label);
        self.answer(label, "\x1b");
    }

    pub fn press(&self, key: &str) {
        thread::sleep(KEY_GAP);
        self.terminal.write(key);
    }

    #[track_caller]
    fn wait_for_option(&self, label: &str) {
        let what = format!("a dialog that offers {label:?}");
        self.terminal.wait_until(&what, |screen| claude_code::option_key(&screen.text(), label).is_some());
    }

    /// Its row of `fm ls --json`.
    #[track_caller]
    pub fn row(&self) -> Value {
        let rows: Vec<Value> = self.world.json(&["ls", "--all", "--json"]);
        rows.into_iter().find(|row| row["id"] == *self.id).expect("the session is listed")
    }

    #[track_caller]
    pub fn state(&self) -> String {
        text(&self.row()["state"])
    }

    #[track_caller]
    pub fn pid(&self) -> u32 {
        self.world.session(&self.id).pid.expect("a running session")
    }

    #[track_caller]
    pub fn expect_row(&self, what: &str, condition: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        wait_for(what, || {
            let row = self.row();
            assert!(condition(&row) || start.elapsed() < PROMPTLY, "expected {what}, but the row is {row}");
            condition(&row).then_some(row)
        })
    }

    #[track_caller]
    pub fn expect(&self, state: &str) {
        self.expect_row(state, |row| row["state"] == state);
    }

    #[track_caller]
    pub fn expect_doing(&self, words: &str) {
        let what = format!("it to be doing {words:?}");
        self.expect_row(&what, |row| row["doing"].as_str().is_some_and(|doing| doing.contains(words)));
    }

    /// Waits for `state`, and checks that nothing late takes the session out of it, even for a moment.
    #[track_caller]
    pub fn expect_steady(&self, state: &str) {
        self.expect(state);
        let before = self.states().len();
        thread::sleep(A_WHILE);
        assert_eq!((&*self.state(), &self.states()[before..]), (state, &[][..]), "the state did not last");
    }

    #[track_caller]
    pub fn expect_dialog(&self, option: &str, state: &str) {
        self.wait_for_option(option);
        self.expect(state);
    }

    #[track_caller]
    pub fn expect_turn_over(&self, state: &str) {
        claude_code::wait_until_idle(&self.terminal);
        self.expect(state);
    }

    /// Waits for the model to [`say`] `word` at the end of a turn, after which the session must be in `state`.
    #[track_caller]
    pub fn expect_reply(&self, word: &str, state: &str) {
        self.terminal.wait_for_text(&word.repeat(2));
        self.expect_turn_over(state);
    }

    /// Checks the states that it has been through since it had been through `mark` of them.
    #[track_caller]
    pub fn expect_path(&self, mark: usize, path: &[&str]) {
        assert_eq!(self.states()[mark..], *path);
    }

    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.world.json(&["events", &self.id, "--json", "--limit", "1000"])
    }

    #[track_caller]
    fn event_names(&self, kind: &str) -> Vec<String> {
        self.events().iter().filter(|event| event["kind"] == kind).map(|event| text(&event["name"])).collect()
    }

    /// Every state so far, oldest first.
    #[track_caller]
    pub fn states(&self) -> Vec<String> {
        self.event_names("state")
    }

    #[track_caller]
    pub fn count_hooks(&self, name: &str) -> usize {
        self.event_names("hook").iter().filter(|hook| *hook == name).count()
    }

    #[track_caller]
    pub fn wait_for_hooks(&self, name: &str, count: usize) {
        wait_until(&format!("{count} of {name}"), || self.count_hooks(name) >= count);
    }
}

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        eprintln!("the terminal of {}:\n{}", self.id, self.terminal.screen(Screen::text));
        // deckd may have been left stopped, and a second panic would abort every test.
        for args in [&["explain"][..], &["events", "--limit", "40"], &["messages", "--all"], &["screen"]] {
            let mut command = self.world.command("timeout");
            if let Ok(output) = command.args(["3", "fm"]).args(args).arg(&self.id).output() {
                eprintln!("fm {}:\n{}", args[0], String::from_utf8_lossy(&output.stdout).trim_end());
            }
        }
    }
}
