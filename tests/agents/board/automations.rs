//! Automations, worked from the board.

use std::time::SystemTime;

use super::super::automation::{add, row, run_in};
use super::super::team::commands::team_world;
use super::super::team::tools::rig::stub_world;
use super::*;

#[test]
fn an_automation_is_made_edited_paused_killed_and_deleted() {
    let mut world = stub_world();
    world.script("edit", r#"sed 's/the porch/the cellar/' "$1" >"$1.new" && mv "$1.new" "$1""#);
    world.set_env("EDITOR", "edit");
    let board = open(&world);
    press(&board, "B", "No automations yet");
    press(&board, "n", "New automation");
    press(&board, "sweep\tSweep the porch\t0 0 29 2 8\r", "schedule.cron");
    press(&board, "\x7f*\r", "A1 sweep");
    assert_eq!(row(&world, "sweep")["cron"], "0 0 29 2 *");
    press(&board, "e", "Enter goes back");
    press(&board, "\r", "Sweep the cellar");
    press(&board, "p", "P resume");
    assert_eq!(row(&world, "sweep")["state"], "paused");
    press(&board, "P", "p pause");
    press(&board, "x", "Kill A1 sweep?");
    press(&board, "y", "Ended");
    press(&board, "X", "Delete A1 sweep?");
    press(&board, "y", "No automations yet");
}

#[test]
fn what_is_done_elsewhere_shows_and_a_run_leads_to_its_order() {
    let world = stub_world();
    let board = open(&world);
    press(&board, "B", "No automations yet");
    add(&world, "sweep", "Sweep the porch", &["plan_gate=true"]);
    board.wait_for_text("Sweep the porch");
    set(&world, "web.listen", "127.0.0.1:0");
    let hook: Value = world.json(&["auto", "hook", "add", "sweep", "--json"]);
    board.wait_for_text(&text(&hook["url"]));
    press(&board, "f", "R1 running");
    press(&board, "\r", "its order");
    press(&board, "\r", "R1 of the automation A1");
    board.wait_for_text("is yet to be written");
    press(&board, "C", "Close W1?");
    board.write("y");
    run_in(&world, "sweep", "R1", "stopped");
    press(&board, "q", "Outcome    stopped");

    // A board that starts later has not heard of the order.
    let later = open(&world);
    press(&later, "B", "R1 stopped");
    press(&later, "W", "R1 of the automation A1");
}

#[test]
fn a_budget_that_is_used_up_shows_and_is_given_a_new_limit() {
    let world = team_world();
    set(&world, "budget.daily_usd", "0.3");
    let (board, mut costly) = (open(&world), bash("echo 1"));
    board.wait_for_text("agents $0.00 of $0.30 today");
    costly["usage"] = json!({"input_tokens": 100_000, "output_tokens": 0});
    world.ok(&["lead", "--detach", &scripted("go", json!([costly, say("omega")]))]);
    board.wait_for_text("agents $0.40 of $0.30 today");
    press(&board, "B3", "today  held");
    board.write("qu");
    read(&board, "is used up");
    press(&board, "r", "with a new limit");
    press(&board, "20\r", "of $20 today");
}

#[test]
fn a_usage_limit_shows_and_its_hold_is_lifted() {
    let mut world = team_world();
    world.set_env("ANTHROPIC_API_KEY", "");
    world.set_env("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-test-only-not-a-real-token");
    // Whatever it asks about the account must stay here too.
    world.set_env("HTTPS_PROXY", world.model().url());
    world.set_env("NO_PROXY", "127.0.0.1");
    let (board, mut first) = (open(&world), bash("pwd"));
    first["hold"] = "go".into();
    world.ok(&["lead", "--detach", &scripted("go", json!([first, say("omega")]))]);
    world.model().wait_for_hold("go");
    world.model().limit_until(Some(SystemTime::now() + Duration::from_secs(3600)));
    world.model().release("go");
    for words in ["the usage limit is reached", "5h limit 100%", "a measure"] {
        board.wait_for_text(words);
    }
    world.model().limit_until(None);
    press(&board, "J", "Resume the agents?");
    board.write("y");
    wait_for_no(&board, "Agents are held");
}
