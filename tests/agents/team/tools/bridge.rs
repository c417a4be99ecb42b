//! `fm mcp` through restarts, crashes, cancellations and bad input.

use std::collections::BTreeSet;

use super::rig::*;
use crate::agents::prelude::*;

fn inbox(world: &World) -> Vec<Value> {
    world.json(&["inbox", "--json"])
}

/// Starts a call that waits for the person, and gives the question's id.
fn begin_asking(world: &World, client: &Client) -> String {
    client.begin("asking", "ask_user", example("ask_user", json!({"blocking": true})));
    wait_for("the question", || inbox(world).first().map(|it| text(&it["id"])))
}

#[test]
fn a_call_in_flight_outlives_a_restart_and_a_crash_and_is_answered_once() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    for style in [Style::Initialize, Style::Discover] {
        let client = person.connect(style);
        let question = begin_asking(&world, &client);
        world.ok(&["daemon", "restart"]);
        client.call("agents", json!({})).unwrap();
        world.kill_server();
        client.call("agents", json!({})).unwrap();

        assert_eq!(inbox(&world).len(), 1);
        world.ok(&["answer", &question, "Yes"]);
        let answer = client.receive();
        assert_eq!(answer["id"], "asking");
        assert_eq!(outcome(&answer["result"]).unwrap()["answers"][0]["answer"], "Yes");

        world.kill_server();
        assert_eq!(names(&client.ask("tools/list", json!({}))["tools"]), LEAD_TOOLS);
        client.finish();
    }
}

#[test]
fn each_of_many_calls_takes_effect_once_while_the_server_is_killed() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    let (order, client) = (person.order(), person.connect(Style::Initialize));
    let mut tasks = BTreeSet::new();
    for round in 0..5 {
        let server = world.status().server_pid;
        (0..6).for_each(|id| client.begin(id, "spawn_agent", person.new_task(&order, json!({}))));
        let mut answers: Vec<Value> = (0..round % 2).map(|_| client.receive()).collect();
        world.signal(server, Signal::KILL);
        answers.extend((answers.len()..6).map(|_| client.receive()).collect::<Vec<_>>());
        assert_eq!(answers.iter().flat_map(|it| it["id"].as_u64()).collect::<BTreeSet<_>>().len(), 6);
        tasks.extend(answers.iter().map(|it| text(&outcome(&it["result"]).unwrap()["taskId"])));
        world.wait_for_status("a new server", |status| status.server_pid != server);
    }
    let stored = client.call("agents", json!({})).unwrap();
    let stored: BTreeSet<_> =
        stored["tasks"].as_array().unwrap().iter().map(|it| text(&it["taskId"])).collect();
    assert_eq!((tasks.len(), tasks), (30, stored));
    client.finish();
}

#[test]
fn a_call_that_was_cancelled_or_left_takes_no_answer_away() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    let news = || person.ok("wait_for_agents", json!({"timeoutSec": 0}))["wakes"].to_string();

    let client = person.connect(Style::Initialize);
    let question = begin_asking(&world, &client);
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "asking"}});
    client.write(format!("{cancel}\n"));
    client.call("agents", json!({})).unwrap();
    world.ok(&["answer", &question, "after a cancellation"]);
    assert_contains(&news(), "after a cancellation");

    let question = begin_asking(&world, &client);
    client.finish();
    world.ok(&["answer", &question, "after the end"]);
    assert_contains(&news(), "after the end");
}

#[test]
fn it_sleeps_when_idle_and_starts_deckd_only_for_a_new_call() {
    let world = stub_world();
    let client = Caller::person(&world, "repo").connect(Style::Initialize);
    let is_asleep = || {
        let before = process::wake_ups(client.pid());
        std::thread::sleep(A_WHILE);
        process::wake_ups(client.pid()) == before
    };
    begin_asking(&world, &client);
    world.ok(&["daemon", "stop"]);
    assert_contains(&text(&client.receive()["error"]["message"]), "deckd is not running");
    wait_until("the bridge to sleep", is_asleep);
    world.run(&["status"]).failure(2);

    client.call("agents", json!({})).unwrap();
    wait_until("the bridge to sleep while it is connected", is_asleep);
    client.finish();
}

#[test]
fn a_bad_line_gets_an_error_and_the_next_is_served() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    let client = person.connect(Style::Initialize);
    let ping = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
    let padded = |length: usize| format!("{ping}{}\n", " ".repeat(length - ping.len() - 1));
    for (line, code) in [
        (b"not JSON\n".to_vec(), json!(-32700)),
        (b"\"\xff\"\n".to_vec(), json!(-32700)),
        (format!("[{ping}]\n").into(), json!(-32600)),
        (b"{\"id\": 1, \"method\": \"ping\"}\n".to_vec(), json!(-32600)),
        (format!("{}\n", ping.replace("ping", "pong")).into(), json!(-32601)),
        (format!("{}\n", ping.replace("ping", "tools/call")).into(), json!(-32602)),
        (padded((4 << 20) + 1).into(), json!(-32600)),
        (padded(4 << 20).into(), Value::Null),
        (format!("\r\n\u{feff}{ping}\r\n").into(), Value::Null),
    ] {
        client.write(line);
        assert_eq!(client.receive()["error"]["code"], code);
    }
    client.finish();

    // From a pipe, with no line end, and with nothing in its environment to say where deckd is.
    let command = format!("env -i {FM} mcp --state {} --config /no/such/file", world.fm_home().display());
    assert_eq!(person.run(&command, ping).success(), r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
}
