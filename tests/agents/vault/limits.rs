//! As many requests and secrets as a project may have.

use super::super::prelude::*;
use super::super::team::tools::rig::example;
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
    let world = world();
    let ask = |n: usize| ask_for_secret(&world, &format!("key{n}"), "env:local:../tmp/vars");
    let late = ask(200);
    (0..200).for_each(|n| drop(give(&world, &ask(n), format!("{n}-walnut")).success()));
    assert_contains(&refusal(&world, "request_secret", example("request_secret", json!({}))), "200 secrets");
    assert_contains(&give(&world, &late, "late").failure(1), "200 secrets");
    give(&world, &ask(0), "another-walnut").success();
    let told = wake(&world, &start_script(&world, "cat ../tmp/vars", json!({})));
    assert_eq!((told.matches("=***").count(), told.contains("walnut")), (200, false));
}
