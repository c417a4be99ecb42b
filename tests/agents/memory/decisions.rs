//! Decisions, as leads, tasks and the person meet them.

use crate::agents::prelude::*;
use crate::agents::team::tools::rig::*;

fn ids(rows: &Value) -> String {
    rows.as_array().unwrap().iter().map(|it| text(&it["id"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_decision_holds_for_its_scope_until_it_is_superseded_or_removed() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    let decide = |value: &str, mut more: Value| {
        (more["key"], more["value"]) = ("api.paging".into(), value.into());
        lead.call("decide", more)
    };
    assert_eq!(decide("By offset", json!({})).unwrap()["scope"], "project");
    let order = lead.order();
    assert_eq!(decide("By day", json!({})).unwrap()["workstreamId"], order);
    lead.order();
    let cursor = decide("By cursor", json!({"why": "Rows move"})).unwrap();
    assert_eq!([&cursor["id"], &cursor["supersedes"]], ["D3", "D1"]);
    assert_refused(decide("The password is hunter2", json!({})), "looks like a secret");
    assert_refused(decide("x", json!({"workstreamId": "W9"})), "no order W9");

    world.kill_server();
    assert_eq!(decide("By day", json!({"workstreamId": order})).unwrap()["id"], "D2");
    let reader = lead.task(&lead.spawn(&order, json!({"kind": "read"})));
    let search = |query: &str| reader.ok("decisions_search", json!({"query": query}))["decisions"].take();
    assert_eq!([ids(&search("PAGING")), ids(&search("move by"))], ["D3 D2", "D3"]);
    assert_eq!(search("d1")[0]["supersededBy"], "D3");
    assert_refused(reader.call("decide", example("decide", json!({}))), "ask_lead");

    assert_eq!(ids(&world.json(&["decisions", "--all", "--json"])), "D3 D2 D1");
    assert_contains(&world.ok(&["decisions", "D3"]), "Rows move");
    assert_contains(&world.ok(&["decisions", "day", "api"]), "W1");
    assert_contains(&world.run(&["decisions", "rm", "D3"]).stderr, "holds again: D1 api.paging: By offset");
    assert_contains(&world.run(&["decisions", "rm", "D3"]).failure(1), "no decision D3");
    let wakes = lead.ok("wait_for_agents", json!({"timeoutSec": 0}))["wakes"].to_string();
    assert_contains(&wakes, "removed the decision D3");
    world.kill_server();
    assert_eq!(ids(&world.json(&["decisions", "--json"])), "D2 D1");
    assert_eq!(decide("By key, as d3 wants", json!({})).unwrap()["id"], "D4");
    assert_eq!(["d3", "d2"].map(|it| ids(&world.json(&["decisions", "--json", it]))), ["D4", "D2"]);
}

#[test]
fn a_lead_cannot_read_another_project_through_the_persons_commands() {
    let world = stub_world();
    shell(&world, "git clone --quiet . ../other").success();
    let (there, lead) = (Caller::person(&world, "other"), Caller::lead(&world));
    there.ok("decide", example("decide", json!({})));
    there.ok("remember", example("remember", json!({})));
    assert_eq!(lead.ok("decisions_search", json!({"query": "dates"}))["decisions"], json!([]));
    for command in ["decisions", "decisions rm D1", "memory", "memory ls", "memory log", "memory undo E1"] {
        let output = lead.run(&format!("fm {command} --repo {}", world.path("other").display()), "");
        assert_contains(&output.failure(1), "memory and decisions");
    }
    assert_eq!(ids(&world.json(&["decisions", "--repo", "../other", "--json"])), "D1");
    assert_eq!(ids(&world.json(&["memory", "log", "--json"])), "");
    assert_contains(&world.run(&["decisions", "-r", "../ohter"]).failure(1), "ohter: No such file");

    // A mark quotes the entry, and `fm nudges` lists every project's.
    lead.ok("remember", json!({"scope": "project", "text": "Build with badger."}));
    assert_contains(&world.ok(&["nudges"]), "badger");
    assert_eq!(lead.run("fm nudges --json", "").success().trim(), "[]");
}
