//! Budgets and the breaker, with the real Claude Code and a model that answers at once.

mod breaker;
mod runaways;
mod timeouts;

use super::prelude::*;

pub fn steps_taken(world: &World) -> usize {
    world.model().requests().iter().filter(|it| it.kind == testkit::model::Kind::Turn).count()
}

/// Its row in `fm budget`.
#[track_caller]
fn budget(world: &World, scope: &str, period: &str) -> Value {
    let rows: Vec<Value> = world.json(&["budget", "--all", "--json"]);
    rows.into_iter().find(|it| it["scope"] == scope && it["period"] == period).unwrap_or_default()
}

#[test]
fn limits_are_listed_and_raised_by_name() {
    let world = world();
    assert_contains(&world.run(&["budget"]).failure(2), "deckd is not running");
    world.ok(&["daemon", "start"]);
    assert_contains(&world.run(&["budget", "raise", "all"]).failure(1), "all has no such limit");
    set(&world, "budget.daily_usd", "10");
    set(&world, "budget.monthly_usd", "100");
    wait_until("the settings to be read", || budget(&world, "all", "month")["limit_usd"] == 100.0);
    for (args, status, why) in [
        (&["all"][..], 1, "say which to raise"),
        (&["shed"], 1, "no budget is for shed"),
        (&["all", "NaN"], 2, "in dollars"),
        (&["all", "9", "--period", "day"], 1, "give a limit above $10.00"),
    ] {
        assert_contains(&world.run(&[&["budget", "raise"], args].concat()).failure(status), why);
    }
    assert_contains(
        &world.ok(&["budget", "raise", "ALL", "$12.5", "--period", "day"]),
        "daily budget of $12.50",
    );
    world.kill_server();
    assert_eq!(
        budget(&world, "all", "day"),
        json!({"scope": "all", "name": "all", "period": "day", "spent_usd": 0.0, "limit_usd": 12.5, "state": "ok"})
    );
}
