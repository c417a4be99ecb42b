//! MCP clients that have a token.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use testkit::model::{Heard, Step};

use super::super::inbox::request;
use super::super::team::commands::{brief, team_world};
use super::super::team::tasks::call;
use super::*;

fn rpc(world: &World, token: &Value, method: &str, params: Value) -> Value {
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    post(world, &text(&token["url"]), &[&bearer(&token["token"])], message.to_string()).1["result"].take()
}

#[track_caller]
fn look(world: &World, token: &Value, tool: &str) -> Value {
    let mut result = rpc(world, token, "tools/call", json!({"name": tool}));
    assert_eq!(result["isError"], false, "{result}");
    result["structuredContent"].take()
}

fn direct(heard: &[Heard]) -> Step {
    let writer = json!({"workstreamId": "W1", "title": "Walls", "prompt": "Write"});
    let step = match heard {
        [only] if only.words.contains("MCP client") => {
            json!({"tools": [call("brief", brief("Four walls")), call("spawn_agent", writer)]})
        }
        [_] => {
            json!({"tool": "mcp__fleet__give_order", "input": {"project": "repo", "text": "Build a shed"}})
        }
        _ => json!({"text": "Noted."}),
    };
    serde_json::from_value(step).unwrap()
}

#[test]
fn claude_code_gives_an_order_over_http_which_starts_the_lead_and_waits_for_its_plan() {
    let world = team_world();
    set(&world, "web.listen", "127.0.0.1:0");
    world.model().direct(direct);
    let shown = world.ok(&["token", "add", "laptop"]);
    let field = |name| shown.lines().find_map(|it| it.strip_prefix(name)).unwrap().trim();
    let token = json!({"url": field("URL:"), "token": field("Token:")});
    shell(&world, shown.lines().last().unwrap()).success();
    shell(&world, "claude -p 'Pass it on' --allowedTools mcp__fleet__give_order </dev/null").success();

    let (plan, _) = request(&world, "W1");
    let prompt = world.model().prompts().into_iter().find(|it| it.contains("> Build a shed")).unwrap();
    ["MCP client \"laptop\"", "approves nothing"].iter().for_each(|it| assert_contains(&prompt, it));
    let task = wait_for("the task", || look(&world, &token, "orders")["tasks"].get(0).cloned());
    assert_eq!([&task["title"], &task["state"]], ["Walls", "queued"]);
    assert_eq!(look(&world, &token, "inbox")["requests"][0]["id"], plan);
    assert_eq!(look(&world, &token, "sessions")["sessions"][0]["role"], "lead");
    assert_eq!(look(&world, &token, "projects")["projects"][0]["lead"]["name"], "lead");
}

#[test]
fn a_client_has_its_own_tools_alone_and_needs_its_token_and_a_local_origin() {
    let world = listening(stub_world());
    let token: Value = world.json(&["token", "add", "laptop", "--json"]);
    assert_contains(&world.run(&["token", "add", "Laptop"]).failure(1), "already");
    assert_contains(&world.run(&["token", "add", "a \"b\""]).failure(1), "a token's name");
    let tools = rpc(&world, &token, "tools/list", json!({}));
    let names: Vec<_> = tools["tools"].as_array().unwrap().iter().map(|it| text(&it["name"])).collect();
    assert_eq!(names.join(" "), "projects sessions inbox orders train automations give_order");
    assert_eq!(look(&world, &token, "automations")["automations"][0]["name"], "fix");
    shell(
        &world,
        "git checkout -qb a && git commit -q --allow-empty -m A && echo a >a && git add a && git commit -qm A
        git checkout -q main && fm config set --project check 'sleep 600' && fm train add a",
    )
    .success();
    assert_eq!(look(&world, &token, "train")["changes"][0]["changeId"], "C1");
    for (name, arguments, words) in [
        ("spawn_agent", json!({}), "there is no tool spawn_agent"),
        ("orders", json!({"orderId": "W9"}), "no such order"),
        ("give_order", json!({"project": world.path("home"), "text": "Go"}), "knows no project"),
        ("give_order", json!({"project": "repo", "text": "Go\u{1b}[Z"}), "control character"),
        ("give_order", json!({"project": "repo", "text": "x".repeat(8001)}), "8000"),
    ] {
        let result = rpc(&world, &token, "tools/call", json!({"name": name, "arguments": arguments}));
        assert_eq!(result["isError"], true);
        assert_contains(&text(&result["content"][0]["text"]), words);
    }

    let (url, own, hook) = (text(&token["url"]), bearer(&token["token"]), add_hook(&world, &["--bearer"]));
    let ping = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
    for (headers, body, status) in [
        (&[&*own, "Origin: http://localhost:6274"][..], ping, 200),
        (&[&own], r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#, 202),
        (&[&own], "{", 400),
        (&[&own], "[]", 400),
        (&[&own, "MCP-Protocol-Version: 1999-01-01"], ping, 400),
        (&[], ping, 401),
        (&[&bearer(&hook["secret"])], ping, 401),
        (&[&own, "Origin: https://other.example"], ping, 403),
        (&[&own, "Host: other.example"], ping, 403),
    ] {
        assert_eq!(post(&world, &url, headers, body).0, status, "{headers:?} {body}");
    }
    let listed: Value = world.json(&["token", "ls", "--json"]);
    assert!(listed[0]["last_at"].is_string() && listed[0].get("token").is_none());
    world.ok(&["token", "rm", "laptop"]);
    assert_eq!(post(&world, &url, &[&own], ping).0, 401);
}

/// Passes one request on with the token, for which the conformance tests have no option.
fn relay(mut client: TcpStream, token: &Value) -> io::Result<()> {
    let (mut request, mut line) = (BufReader::new(client.try_clone()?), String::new());
    request.read_line(&mut line)?;
    let server = TcpStream::connect(address(&token["url"]))?;
    write!(&server, "{line}{}\r\n", bearer(&token["token"]))?;
    thread::scope(|scope| {
        scope.spawn(|| io::copy(&mut request, &mut &server));
        let _ = io::copy(&mut &server, &mut client);
        client.shutdown(Shutdown::Both)
    })
}

#[test]
fn the_conformance_scenarios_for_a_server_with_only_tools_pass() {
    let (world, conformance) = (listening(stub_world()), testkit::mcp_conformance());
    let token: Value = world.json(&["token", "add", "suite", "--json"]);
    let front = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", front.local_addr().unwrap());
    thread::spawn(move || {
        for (client, token) in front.incoming().flatten().zip(std::iter::repeat(token)) {
            thread::spawn(move || relay(client, &token));
        }
    });
    for (scenario, checks) in [
        ("server-initialize", 1),
        ("ping", 1),
        ("tools-list", 1),
        ("tools-call-error", 1),
        ("dns-rebinding-protection", 2),
    ] {
        let output =
            Output::of(world.command(&conformance).args(["server", "--url", &url, "--scenario", scenario]));
        assert_contains(&output.success(), &format!("Passed: {checks}/{checks}, 0 failed"));
    }
}
