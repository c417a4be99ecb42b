//! Answering the real Claude Code from the inbox.

mod dialogs;
mod rules;
mod tiers;
mod ways;

use super::prelude::*;

#[track_caller]
pub fn inbox(world: &World) -> Vec<Value> {
    world.json(&["inbox", "--json"])
}

#[track_caller]
pub fn audit(world: &World) -> Vec<Value> {
    world.json(&["audit", "--json"])
}

/// Waits for a request whose summary has these words. Returns its id and its row.
#[track_caller]
pub fn request(world: &World, words: &str) -> (String, Value) {
    let find = || inbox(world).into_iter().find(|row| text(&row["summary"]).contains(words));
    let row = wait_for(&format!("a request about {words}"), find);
    (text(&row["id"]), row)
}

#[track_caller]
pub fn expect_empty(world: &World) {
    wait_until("the inbox to empty", || inbox(world).is_empty());
}

/// The last row of the audit about a request, as "action by via".
#[track_caller]
pub fn outcome(world: &World, id: &str) -> String {
    let row = audit(world).into_iter().rfind(|row| row["request"] == id).expect("a row in the audit");
    let words: Vec<&str> = ["action", "by", "via"].iter().filter_map(|key| row[key].as_str()).collect();
    words.join(" ")
}

/// Runs `fm VERB ID ARGS`, which must land by this way and take the request out of the inbox.
#[track_caller]
pub fn answer(world: &World, verb: &str, id: &str, args: &[&str], via: &str) {
    world.ok(&[&[verb, id], args].concat());
    assert_eq!(outcome(world, id), format!("{verb} person {via}"));
    assert!(inbox(world).iter().all(|row| row["id"] != id));
}

impl Agent<'_> {
    /// Starts a turn, with nobody typing if that can be helped.
    #[track_caller]
    pub fn play(&self, steps: Value) {
        match self.row()["kind"] == "observed" {
            true => self.prompt(steps),
            false => drop(self.fm("send", &[&scripted("go", steps)])),
        }
    }

    /// Starts a turn that asks to run `command` and then says `word`, and returns the request's id.
    #[track_caller]
    pub fn ask_to_run(&self, command: &str, word: &str) -> String {
        self.play(json!([bash(command), say(word)]));
        request(self.world, command).0
    }

    /// Waits for the end of a turn that the model has ended with `word`.
    #[track_caller]
    pub fn finish(&self, word: &str) {
        self.terminal.wait_for_text(&word.repeat(2));
        self.come_to_rest();
    }

    #[track_caller]
    pub fn come_to_rest(&self) {
        claude_code::wait_until_idle(&self.terminal);
        self.expect_row("it to be at rest", |row| row["state"] == "idle" || row["state"] == "done");
    }

    /// Checks that the turn has stopped, before the model could say `word`.
    #[track_caller]
    pub fn expect_stopped(&self, word: &str) {
        self.come_to_rest();
        assert!(!self.terminal.screen(Screen::text).contains(&word.repeat(2)), "the turn went on");
    }
}
