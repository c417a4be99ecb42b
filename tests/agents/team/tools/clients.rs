//! MCP clients that others wrote.

use testkit::model::Kind;

use super::rig::*;
use crate::agents::prelude::*;

#[test]
fn the_mcp_inspector_lists_and_calls_the_tools() {
    let (world, inspector) = (stub_world(), testkit::mcp_inspector());
    let inspect = |args: &[&str]| -> Value {
        let mut command = world.command(&inspector);
        // It gives a server only a few of its own variables.
        command.args([
            "--cli",
            "-e",
            &format!("FM_HOME={}", world.fm_home().display()),
            "--",
            "fm",
            "mcp",
            "--method",
        ]);
        Output::of(command.args(args)).success().parse().unwrap()
    };
    let call = |tool: &str, arguments: Value| {
        let plain = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
        let pairs: Vec<_> =
            arguments.as_object().unwrap().iter().map(|(name, it)| format!("{name}={}", plain(it))).collect();
        let pairs = pairs.iter().flat_map(|pair| ["--tool-arg", pair]);
        outcome(&inspect(&["tools/call", "--tool-name", tool].into_iter().chain(pairs).collect::<Vec<_>>()))
    };
    assert_eq!(names(&inspect(&["tools/list"])["tools"]), LEAD_TOOLS);
    let order = json!({"workstreamId": call("brief", example("brief", json!({}))).unwrap()["workstreamId"]});
    assert_eq!(call("spawn_agent", example("spawn_agent", order.clone())).unwrap()["state"], "queued");
    assert_eq!(call("agents", order).unwrap()["tasks"][0]["title"], "Invoices export as CSV");
    assert_refused(call("close", json!({"why": "Done."})), "workstreamId is missing");
}

#[test]
fn claude_code_has_the_tools_from_its_first_turn_and_calls_them_with_no_prompt() {
    let mut world = claude_world();
    // As it is with the real API, where other servers' tools are hidden until the model searches.
    world.set_env("ENABLE_TOOL_SEARCH", "true");
    let call = |tool: &str, input: Value| json!({"tool": format!("mcp__fm__{tool}"), "input": input});
    let steps = json!([
        call("agents", json!({"state": "running"})),
        {"hold": "restart", "tool": "mcp__fm__agents", "input": {"state": "queued"}},
        call("stop_agent", json!({"taskId": "T99"})),
        say("over"),
    ]);
    world.ok(&["lead", "--detach", &scripted("look", steps)]);
    world.model().wait_for_hold("restart");
    world.ok(&["daemon", "restart"]);
    world.model().release("restart");
    wait_for_screen(&world, "lead", "overover");

    let first = world.model().requests().into_iter().find(|it| it.kind == Kind::Turn).unwrap().body;
    for name in LEAD_TOOLS {
        let tool =
            first["tools"].as_array().unwrap().iter().find(|it| it["name"] == format!("mcp__fm__{name}"));
        assert!(tool.is_some_and(|it| it["input_schema"]["properties"].is_object() && it["defer_loading"] != true), "{name}");
    }
    for state in ["running", "queued"] {
        assert_contains(&world.model().results("mcp__fm__agents", state).concat(), r#"\"tasks\":[]"#);
    }
    assert_contains(&world.model().results("mcp__fm__stop_agent", "T99").concat(), "there is no task T99");
    // No prompt was answered for it either.
    assert_eq!(world.json::<Value>(&["audit", "--json"]), json!([]));
}
