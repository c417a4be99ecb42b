//! Automations, and their runs.

mod defining;
mod runs;
mod terms;
mod tools;

use super::prelude::*;

/// Adds one with no schedule, and with these `KEY=VALUE`.
#[track_caller]
pub fn add(world: &World, name: &str, prompt: &str, keys: &[&str]) -> String {
    let keys = keys.iter().flat_map(|it| ["--set", it]);
    world
        .ok(&["auto", "add", name, "--prompt", prompt].into_iter().chain(keys).collect::<Vec<_>>())
        .trim()
        .to_owned()
}

#[track_caller]
pub fn row(world: &World, name: &str) -> Value {
    let all: Vec<Value> = world.json(&["auto", "ls", "--all", "--json"]);
    all.into_iter().find(|it| it["name"] == name).expect("the automation")
}

#[track_caller]
pub fn runs(world: &World, name: &str) -> Vec<Value> {
    world.json(&["auto", "runs", name, "--json"])
}

#[track_caller]
pub fn run_in(world: &World, name: &str, id: &str, outcome: &str) -> Value {
    let look = || runs(world, name).into_iter().find(|it| it["id"] == id && it["outcome"] == outcome);
    wait_for(&format!("{id} to be {outcome}"), look)
}
