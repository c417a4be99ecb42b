//! A lead and its tasks, worked from the board.

use super::super::team::commands::{brief, team_world, wait_for_task};
use super::*;

#[test]
fn an_order_is_given_approved_steered_and_closed_by_keys_alone() {
    let world = team_world();
    let board = open(&world);
    let spawn = |title: &str, steps: Value, after: Value| {
        let input = json!({"workstreamId": "W1", "title": title, "prompt": scripted(title, steps), "dependsOn": after});
        json!({"tool": "mcp__fm__spawn_agent", "input": input})
    };
    let options = ["Oak", "Pine"].map(|label| json!({"label": label}));
    let steps = json!([
        {"tool": "mcp__fm__ask_user", "input": {"questions": [{"question": "Which wood?", "options": options}]}},
        {"tool": "mcp__fm__brief", "input": brief("1. Saw it **twice**.")},
        spawn("Walls", json!([bash("touch ../../outside"), say("alpha")]), json!([])),
        spawn("Roof", json!([{"hold": "roof"}]), json!(["T1"])),
        say("omega"),
    ]);
    press(&board, "L", "An order for the lead");
    board.paste(&scripted("Build a shed", steps));
    board.write("\r");
    read(&board, "Which wood?");
    board.write("2");
    board.wait_for_text("waits for the plan's approval");
    assert_contains(&told(&world), r#"\"answer\":\"Pine\""#);
    read(&board, "Saw it twice.");
    press(&board, "a", "T1 needs you");
    board.wait_for_text("waits for T1");
    board.write(".");
    read(&board, "touch ../../outside");
    press(&board, "a", "✓ T1 Walls");
    board.wait_for_text("1/2");

    world.model().wait_for_hold("roof");
    press(&board, "Wg", "T2 Roof: running, after T1");
    press(&board, "Gs", "Stop T2?");
    board.write("y");
    wait_for_task(&world, "T2", "cancelled");
    board.wait_for_text("cancelled, by person");
    board.write("\x12");
    wait_until("the retry", || told(&world).contains("take this task up again"));
    press(&board, "T", "A task for W1");
    board.paste(&format!("Paint\n{}", scripted("red", json!([say("gamma")]))));
    press(&board, "\r", "✓ T3 Paint");
    wait_for_no(&board, "A task for W1");
    press(&board, "Gr", "Message to T3");
    board.paste(&scripted("again", json!([say("delta")])));
    press(&board, "\r", "Result     deltadelta");
    wait_for_no(&board, "Message to T3");
    press(&board, "C", "Close W1?");
    press(&board, "y", "closed ─");

    // A board that has never heard of the order hears of its tasks too.
    let second = open(&world);
    world.ok(&["order", "reopen", "W1"]);
    second.wait_for_text("✓ T1 Walls");
    second.write("L");
    wait_for_clients(&world, "lead", 1);
}
