//! The Navi: with the real Claude Code where it is woken or confined, and otherwise with stubs.

mod folder;
mod orders;
mod projects;

use super::inbox::request;
use super::prelude::*;

/// Starts it for the first time, outside any repository, and trusts its folder.
fn start(world: &World, text: &str) -> String {
    let started = Output::of(world.fm(&["navi", "--detach", text]).current_dir(world.path("home")));
    assert_contains(&started.stderr, "may ask once whether you trust it");
    world.ok(&["allow", &request(world, "Trust this folder?").0]);
    started.success()
}

fn tell(world: &World, text: &str) -> String {
    world.ok(&["navi", "--detach", text])
}

#[track_caller]
fn wait_to_hear(world: &World, words: &str) {
    wait_until(&format!("the model to be told {words}"), || world.model().times_told(words) > 0);
}

#[track_caller]
fn wait_for_rest(world: &World, name: &str) {
    wait_until(&format!("{name} to rest"), || world.session(name).state == "idle");
}

#[track_caller]
fn json_result(world: &World, tool: &str, word: &str) -> Value {
    text(&result(world, &format!("mcp__fm__{tool}"), word).parse().unwrap()).parse().unwrap()
}

/// What came of the call of `tool` that had `word` in its input.
#[track_caller]
fn result(world: &World, tool: &str, word: &str) -> String {
    wait_for(&format!("the result of {tool} with {word}"), || world.model().results(tool, word).pop())
}
