//! Secrets and gated commands.

mod copies;
mod gated;
mod lead;
mod limits;
mod secrets;

use std::fs::File;

use super::inbox::audit;
use super::prelude::*;
use super::team::tasks::tool;

/// Asks for a command as the person, and gives the request's id.
#[track_caller]
fn ask_to_run(world: &World, argv: &[&str], mut more: Value) -> String {
    (more["argv"], more["class"], more["reason"]) = (json!(argv), "money".into(), "To ship".into());
    text(&tool(world, "gated_run", more)["requestId"])
}

#[track_caller]
fn start_script(world: &World, script: &str, more: Value) -> String {
    let id = ask_to_run(world, &["sh", "-c", script], more);
    world.ok(&["allow", "--confirm", &id]);
    id
}

#[track_caller]
fn ask_for_secret(world: &World, key: &str, sink: &str) -> String {
    text(&tool(world, "request_secret", json!({"key": key, "sink": sink, "text": "To pay"}))["requestId"])
}

#[track_caller]
fn refusal(world: &World, name: &str, arguments: Value) -> String {
    world.run(&["tool", name, &arguments.to_string()]).failure(1)
}

fn give(world: &World, id: &str, value: impl AsRef<[u8]>) -> Output {
    let input = world.write("tmp/value", value);
    let output = shell(world, &format!("fm answer {id} - <{}", input.display()));
    File::create(input).unwrap();
    output
}

/// Takes the project's wakes, as there is no lead, until one is about this request. There must be only one.
#[track_caller]
fn wake(world: &World, id: &str) -> String {
    wait_for(&format!("a wake about {id}"), || {
        let wakes = tool(world, "wait_for_agents", json!({}))["wakes"].take();
        let mut own: Vec<_> = wakes.as_array()?.iter().map(text).filter(|it| it.contains(id)).collect();
        assert!(own.len() < 2, "{own:?}");
        own.pop()
    })
}

/// The audit's rows about a request, each as "action by".
#[track_caller]
fn story(world: &World, id: &str) -> Vec<String> {
    let own = audit(world).into_iter().filter(|row| row["request"] == id);
    own.map(|row| format!("{} {}", text(&row["action"]), text(&row["by"]))).collect()
}

/// The files of the world that have this text.
fn files_with(world: &World, value: &str) -> Vec<String> {
    let files =
        walkdir::WalkDir::new(world.path("")).into_iter().flatten().filter(|it| it.file_type().is_file());
    let has_it = |bytes: Vec<u8>| memchr::memmem::find(&bytes, value.as_bytes()).is_some();
    let found = files.filter(|it| std::fs::read(it.path()).is_ok_and(has_it));
    found.map(|it| it.path().strip_prefix(world.path("")).unwrap().display().to_string()).collect()
}
