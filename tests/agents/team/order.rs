//! One order from the first word to the last result, with the real Claude Code as lead and as tasks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use testkit::model::{Heard, Step};

use super::super::inbox::{audit, inbox};
use super::super::prelude::*;
use super::commands::team_world;
use super::tasks::call;

const RESULTS: [&str; 5] =
    ["types-ready", "stored-in-SQLite", "checkout-saw-Money", "search-is-fuzzy", "readme-is-fine"];

fn step(step: Value) -> Step {
    serde_json::from_value(step).unwrap()
}

fn commit(file: &str, text: &str) -> Value {
    bash(&format!(
        "echo {text} > {file} && git add {file} && git commit -m \"$(cat <<'EOF'\nAdd {file}\nEOF\n)\""
    ))
}

fn lead(last: &Heard) -> Value {
    let brief = json!({"goal": "A shop", "why": "To sell", "pointers": [], "constraints": [], "doneWhen": ["It sells"]});
    let spawn = |title: &str, mut more: Value| {
        (more["workstreamId"], more["title"], more["prompt"]) = ("W1".into(), title.into(), "Do it.".into());
        call("spawn_agent", more)
    };
    let options = json!([{"label": "Postgres"}, {"label": "SQLite"}]);
    let heard = format!("{} {}", last.words, last.results);
    if heard.contains("Build the shop") {
        let plan = call("brief", json!({"brief": brief, "text": "A shop", "plan": "# Five tasks"}));
        json!({"tools": [plan, spawn("Types", json!({}))]})
    } else if heard.contains("approved the plan") {
        let rest = [
            spawn("Storage", json!({})),
            spawn("Checkout", json!({"dependsOn": ["T1"]})),
            spawn("Search", json!({})),
            spawn("Readme", json!({"kind": "read"})),
        ];
        json!({"tools": rest})
    } else if heard.contains("Where do carts go?") {
        call("ask_user", json!({"questions": [{"question": "Which database?", "options": options}]}))
    } else if heard.contains("Which database?") && heard.contains("SQLite") {
        call("message_agent", json!({"taskId": "T2", "message": "Use SQLite"}))
    } else if heard.contains("Hurry the search") {
        call("message_agent", json!({"taskId": "T4", "message": "Make it fuzzy", "now": true}))
    } else {
        json!({"text": "Noted."})
    }
}

fn direct(heard: &[Heard]) -> Step {
    let last = heard.last().unwrap();
    let Some(task) = heard[0].words.strip_prefix("[fm] You are task T") else { return step(lead(last)) };
    let was_told = |words: &str| heard.iter().any(|it| it.words.contains(words));
    let text = |text: &str| json!({"text": text});
    step(match (&task[..1], heard.len()) {
        ("1", 1) => commit("types.txt", "Money"),
        ("1", _) => text(RESULTS[0]),
        ("2", 1) => call("ask_lead", json!({"question": "Where do carts go?"})),
        ("2", _) if last.words.contains("Use SQLite") => commit("storage.txt", "SQLite"),
        ("2", _) if was_told("Use SQLite") => text(RESULTS[1]),
        ("2", _) => text("I wait."),
        ("3", 1) => bash("cat types.txt"),
        ("3", 2) => commit("checkout.txt", "pay"),
        ("3", _) => text(&format!("checkout-saw-{}", heard[1].results.trim())),
        ("4", 1) => bash("echo exact > search.txt"),
        ("4", _) if last.words.contains("not committed") => commit("search.txt", "fuzzy"),
        ("4", _) if was_told("not committed") => text("Committed."),
        ("4", _) if was_told("Make it fuzzy") => text(RESULTS[3]),
        ("4", _) => json!({"text": "Searching", "hold_end": "search"}),
        _ => text(RESULTS[4]),
    })
}

fn tasks(world: &World) -> Vec<Value> {
    let tasks: Vec<Value> = world.json(&["tasks", "--json"]);
    let busy = tasks.iter().filter(|it| it["state"] == "running" || it["state"] == "idle");
    assert!(busy.count() <= 2, "{tasks:#?}");
    tasks
}

/// An answer that a crash cuts off is not repeated by fm, so this does, if the request is still there.
fn answer(world: &World, kind: &str, verb: &str, words: &[&str]) {
    let find = || inbox(world).into_iter().find(|it| it["kind"] == kind);
    let id = wait_for(&format!("a {kind}"), find)["id"].as_str().unwrap().to_owned();
    wait_until("the answer to be taken", || {
        world.run(&[&[verb, &id], words].concat());
        find().is_none()
    });
}

fn play(world: &World) {
    world.ok(&["lead", "--detach", "Build the shop"]);
    wait_until("the first task", || {
        tasks(world).first().is_some_and(|it| it["why"].to_string().contains("plan"))
    });
    wait_until("the lead to need the person", || world.session("lead").state == "needs_approval");
    answer(world, "plan", "allow", &[]);
    answer(world, "question", "answer", &["sqlite"]);
    world.model().wait_for_hold("search");
    world.ok(&["lead", "--detach", "Hurry the search"]);
    wait_until("all five to be done", || tasks(world).iter().filter(|it| it["state"] == "done").count() == 5);
    wait_until("all results to be at the lead", || {
        RESULTS.iter().all(|it| leads_prompts(world).contains(it))
    });
    wait_until("the tasks to be parked", || {
        world.sessions().iter().filter(|it| it.state == "parked").count() == 5
    });
    wait_until("the writers' work to land", || leads_prompts(world).matches("has landed").count() == 4);
    wait_until("the lead to rest", || world.session("lead").state == "idle");
}

/// All that the lead's conversation has been told.
fn leads_prompts(world: &World) -> String {
    let requests = world.model().requests().into_iter().map(|it| it.body["messages"].clone());
    let own = requests.filter(|it| it.to_string().contains("Build the shop"));
    let longest = own.max_by_key(|it| it.as_array().map_or(0, Vec::len)).unwrap_or_default();
    longest
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["role"] != "assistant")
        .map(Value::to_string)
        .collect()
}

fn team() -> World {
    let world = team_world();
    world.ok(&["config", "set", "--project", "max_agents", "2"]);
    world.model().direct(direct);
    world
}

fn check(world: &World) {
    let (prompts, tasks) = (leads_prompts(world), tasks(world));
    for words in RESULTS.iter().chain(&["approved the plan", "Where do carts go?", "Hurry the search"]) {
        assert_eq!(prompts.matches(words).count(), 1, "{words} in {prompts}");
    }
    assert_eq!(
        (tasks.len(), world.sessions().len(), world.json::<Vec<Value>>(&["orders", "--json"]).len()),
        (5, 6, 1)
    );
    assert_eq!(world.model().times_told("Make it fuzzy"), 1);
    let landed = "for name in types storage checkout search; do git show fm/w1-a-shop:$name.txt; done";
    assert_eq!(shell(world, landed).stdout, "Money\nSQLite\npay\nfuzzy\n");
    assert_eq!(shell(world, "git status --porcelain; git rev-list --count HEAD").stdout, "1\n");
    let by_person = audit(world).into_iter().filter(|it| it["by"] == "person" && it["kind"].is_string());
    let answered = by_person.filter(|it| it["action"] == "allow" || it["action"] == "answer");
    assert_eq!(answered.map(|it| it["kind"].clone()).collect::<Vec<_>>(), ["plan", "question"]);
}

#[test]
fn five_tasks_go_through_two_slots_and_each_result_reaches_the_lead_once() {
    let world = team();
    play(&world);
    check(&world);
}

#[test]
fn also_with_the_server_killed_at_random_moments() {
    /// Also when the test fails.
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let (world, is_over, seed) = (team(), AtomicBool::new(false), fastrand::u64(..));
    println!("seed {seed}");
    world.ok(&["daemon", "start"]);
    let kills = thread::scope(|scope| {
        let killer = scope.spawn(|| {
            let (mut random, mut kills) = (fastrand::Rng::with_seed(seed), 0);
            while !is_over.load(Ordering::Relaxed) {
                // A server that finds a message half typed takes two seconds to go on with it.
                let millis = if kills % 6 == 5 { 3500 } else { random.u64(100..1500) };
                thread::sleep(Duration::from_millis(millis));
                world.kill_server();
                kills += 1;
            }
            kills
        });
        let stop = Stop(&is_over);
        play(&world);
        drop(stop);
        killer.join().unwrap()
    });
    assert!(kills >= 3, "{kills}");
    check(&world);
}
