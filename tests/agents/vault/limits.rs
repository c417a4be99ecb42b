//! As many requests and secrets as a project may have.

use protocol::client::Connection;
use protocol::vault::Ask;
use protocol::{Paths, Request, Response};

use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, Style, example, stub_world};
use super::*;

#[test]
fn a_project_has_twenty_requests_waiting_at_most() {
    let world = world();
    let ids: Vec<_> = (0..20).map(|n| ask_to_run(&world, &["echo", &n.to_string()], json!({}))).collect();
    assert_eq!(ask_to_run(&world, &["echo", "0"], json!({})), ids[0]);
    for name in ["gated_run", "request_secret"] {
        assert_contains(&refusal(&world, name, example(name, json!({}))), "20 requests");
    }
    tool(&world, "request_withdraw", json!({"requestId": ids[0]}));
    ask_for_secret(&world, "pay.key", "env:local:.env");
}

#[test]
fn a_project_has_two_hundred_secrets_at_most_and_all_are_masked() {
    let world = stub_world();
    // With no process for each call, which would take most of the time.
    let client = Caller::person(&world, "repo").connect(Style::Initialize);
    let ask = |n: usize| {
        let arguments = json!({"key": format!("key{n}"), "sink": "env:local:../tmp/vars", "text": "To pay"});
        text(&client.call("request_secret", arguments).unwrap()["requestId"])
    };
    let late = ask(200);
    for n in 0..200 {
        let value = fleet::vault::Value::exactly(format!("{n}-walnut"));
        let request = Request::Vault(Ask::Give { id: ask(n).parse().unwrap(), value });
        let mut connection = Connection::request(&Paths::under(world.fm_home()), &request).unwrap();
        assert!(matches!(connection.receive(), Ok(Response::Vault(_))));
    }
    assert_contains(&refusal(&world, "request_secret", example("request_secret", json!({}))), "200 secrets");
    assert_contains(&give(&world, &late, "late").failure(1), "200 secrets");
    give(&world, &ask(0), "another-walnut").success();
    let told = wake(&world, &start_script(&world, "cat ../tmp/vars", json!({})));
    assert_eq!((told.matches("=***").count(), told.contains("walnut")), (200, false));
}
