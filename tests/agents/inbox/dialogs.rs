//! Each dialog, allowed and denied: by keys in a managed session, and by hook in a plain `claude`.

use testkit::Size;

use super::super::observed::hooked_world;
use super::*;

/// Answers one request at a time, so that Claude Code's MCP client has a tool to ask about.
const MCP_SERVER: &str = r#"while read -r line; do
  id=$(printf %s "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9][0-9]*\).*/\1/p'); [ -n "$id" ] || continue
  case $line in
    *'"initialize"'*) r='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*) r='"result":{"tools":[{"name":"echo_it","description":"Echoes","inputSchema":{"type":"object"}}]}';;
    *tools/call*) risky mcp; r='"result":{"content":[]}';;
    *) r='"error":{"code":-32601,"message":"no"}';;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$r}"
done"#;

macro_rules! at_each_width {
    ($($test:ident),*) => {$(
        mod $test {
            #[test] fn by_keys_at_60() { super::$test("keys", 60) }
            #[test] fn by_keys_at_120() { super::$test("keys", 120) }
            #[test] fn by_hook_at_60() { super::$test("hook", 60) }
            #[test] fn by_hook_at_120() { super::$test("hook", 120) }
        }
    )*};
}
at_each_width!(permissions, plans_and_questions);

fn start<'w>(world: &'w World, via: &str, cols: u16, args: &[&str]) -> Agent<'w> {
    let mut command = if via == "keys" { world.fm(&["claude"]) } else { world.command("claude") };
    command.args(args);
    let agent = Agent::launch_at(world, command, Size { rows: 40, cols });
    agent.expect_turn_over("idle");
    agent
}

fn permissions(via: &str, cols: u16) {
    let world = hooked_world();
    let server = json!({"command": world.script("server", MCP_SERVER), "alwaysLoad": true});
    let agent =
        start(&world, via, cols, &["--mcp-config", &json!({"mcpServers": {"deck": server}}).to_string()]);
    let (old, outside) = (world.write("repo/old.txt", "one\ntwo\n"), world.write("outside.txt", "FAR AWAY"));
    let call = |tool: &str, input: Value| json!({"tool": tool, "input": input});
    agent.play(json!([call("Read", json!({"file_path": old})), say("read")]));
    agent.finish("read");
    // The scripted model has no pages, and the try is all that counts.
    let fetches = || {
        agent
            .events()
            .iter()
            .filter(|it| {
                text(&it["name"]).starts_with("PostToolUse") && text(&it["detail"]).starts_with("WebFetch")
            })
            .count()
    };
    edit_json(&world, SETTINGS, |settings| settings["skipWebFetchPreflight"] = true.into());
    let cases: [(Value, &str, &str, &dyn Fn() -> bool); 6] = [
        (bash("risky alpha"), "risky alpha", "risky alpha", &|| has_run(&world, "alpha")),
        (
            call("Edit", json!({"file_path": old, "old_string": "two", "new_string": "three"})),
            "old.txt",
            " one\n-two\n+three\n",
            &|| world.read(&old).contains("three"),
        ),
        (
            call("Write", json!({"file_path": world.path("repo/new.txt"), "content": "fresh\n"})),
            "new.txt",
            "+fresh",
            &|| world.path("repo/new.txt").exists(),
        ),
        (call("Read", json!({"file_path": outside})), "outside.txt", "outside.txt", &|| {
            told(&world).contains("FAR AWAY")
        }),
        (
            call("WebFetch", json!({"url": format!("{}/page", world.model().url()), "prompt": "p"})),
            "/page",
            "prompt: p",
            &|| fetches() > 0,
        ),
        (call("mcp__deck__echo_it", json!({"text": "hello"})), "hello", "text: hello", &|| {
            has_run(&world, "mcp")
        }),
    ];
    for (number, (call, summary, body, has_happened)) in cases.into_iter().enumerate() {
        let (no, yes) = (format!("no{number}"), format!("yes{number}"));
        agent.play(json!([call, say(&no)]));
        let (id, row) = request(&world, summary);
        assert_eq!(
            (&row["kind"], &row["tool"], &row["session"]),
            (&json!("permission"), &call["tool"], &json!(agent.id))
        );
        assert_contains(&text(&row["body"]), body);
        answer(&world, "deny", &id, &[], via);
        agent.expect_stopped(&no);
        assert!(!has_happened(), "{call}");

        agent.play(json!([call, say(&yes)]));
        answer(&world, "allow", &request(&world, summary).0, &[], via);
        agent.finish(&yes);
        assert!(has_happened(), "{call}");
    }
    assert_eq!(agent.row()["permission_mode"], "default");
    assert!(!world.path("repo/.claude/settings.local.json").exists());
}

fn plans_and_questions(via: &str, cols: u16) {
    let world = hooked_world();
    let agent = start(&world, via, cols, &["--permission-mode", "plan"]);
    agent.write_plan("# The shed\n\n1. Paint it.\n");
    let ask = |call: &Value, word: &str, summary: &str| {
        agent.play(json!([call, say(word)]));
        request(&world, summary)
    };
    let plan = json!({"tool": "ExitPlanMode"});
    let (id, row) = ask(&plan, "alpha", "The shed");
    assert_eq!((&row["kind"], &row["body"]), (&json!("plan"), &json!("# The shed\n\n1. Paint it.\n")));
    answer(&world, "deny", &id, &[], via);
    agent.expect_stopped("alpha");
    answer(&world, "deny", &ask(&plan, "beta", "The shed").0, &["--reason", "Make it GREEN"], "hook");
    agent.finish("beta");
    assert_contains(&told(&world), "Make it GREEN");
    assert_eq!(agent.row()["permission_mode"], "plan");
    answer(&world, "allow", &ask(&plan, "gamma", "The shed").0, &[], via);
    agent.finish("gamma");
    assert_eq!(agent.row()["permission_mode"], "default");

    let (id, row) = ask(&question(), "delta", "Which database?");
    assert_eq!(
        (&row["kind"], &row["questions"][0]["options"][1]["label"]),
        (&json!("question"), &json!("SQLite"))
    );
    assert_contains(&world.run(&["allow", &id]).failure(1), "fm answer");
    answer(&world, "deny", &id, &[], via);
    agent.expect_stopped("delta");
    let expect_told =
        |question: &str, reply: &str| assert_contains(&told(&world), &format!(r#"{question}\"=\"{reply}"#));
    answer(&world, "answer", &ask(&question(), "zeta", "Which").0, &["sqlite"], via);
    agent.finish("zeta");
    expect_told("Which database?", "SQLite");
    answer(&world, "answer", &ask(&question(), "eta", "Which").0, &["A text file"], "hook");
    agent.finish("eta");
    expect_told("Which database?", "A text file");

    let mut several = question();
    let options = ["Auth", "Logs", "Cache"].map(|label| json!({"label": label, "description": "A feature"}));
    let features =
        json!({"question": "Which features?", "header": "Features", "multiSelect": true, "options": options});
    several["input"]["questions"].as_array_mut().unwrap().push(features);
    answer(&world, "deny", &ask(&several, "theta", "Which features?").0, &[], "hook");
    agent.expect_stopped("theta");
    let id = ask(&several, "iota", "Which features?").0;
    assert_contains(&world.run(&["answer", &id, "Postgres"]).failure(1), "2 question(s)");
    answer(&world, "answer", &id, &["Postgres", "auth,cache"], "hook");
    agent.finish("iota");
    expect_told("Which database?", "Postgres");
    expect_told("Which features?", "Auth, Cache");
}

/// Starts Claude with all that it can ask at its start still to be asked.
fn start_up(world: &World, cols: u16) -> Agent<'_> {
    world.write("home/.claude.json", json!({"hasCompletedOnboarding": true}).to_string());
    world.write(
        "repo/.mcp.json",
        json!({"mcpServers": {"own": {"command": world.script("server", MCP_SERVER)}}}).to_string(),
    );
    Agent::launch_at(world, world.fm(&["claude"]), Size { rows: 40, cols })
}

fn start_up_dialogs(cols: u16, verb: &str) {
    let world = claude_world();
    let mut refused = start_up(&world, cols);
    let (id, row) = request(&world, "Trust this folder?");
    assert_eq!((&row["kind"], refused.state()), (&json!("dialog"), "needs_approval".into()));
    answer(&world, "deny", &id, &[], "keys");
    assert_eq!(refused.terminal.wait_for_exit(), 1);

    let _agent = start_up(&world, cols);
    answer(&world, "allow", &request(&world, "Trust this folder?").0, &[], "keys");
    let mut left = vec!["MCP server", "API key", "auto mode"];
    while !left.is_empty() {
        let row = wait_for("the next dialog", || inbox(&world).pop());
        answer(&world, verb, &text(&row["id"]), &[], "keys");
        left.retain(|words| !text(&row["summary"]).contains(words));
    }
    let saved = |file: &str| serde_json::from_str::<Value>(&world.read(file)).unwrap_or_default();
    wait_until("Claude Code to save each answer", || {
        let (key, server) = if verb == "allow" { ("approved", "enabled") } else { ("rejected", "disabled") };
        saved("home/.claude.json")["customApiKeyResponses"][key][0].is_string()
            && saved("repo/.claude/settings.local.json")[format!("{server}McpjsonServers")][0] == "own"
            && (saved(SETTINGS)["permissions"]["defaultMode"] == "auto") == (verb == "allow")
    });
}

/// Auto mode needs a real model, and says so.
fn the_auto_mode_notice(cols: u16) {
    let world = claude_world();
    let agent = start(&world, "keys", cols, &["--permission-mode", "auto"]);
    agent.play(json!([bash("risky alpha"), say("alpha")]));
    answer(&world, "deny", &request(&world, "Auto mode can't").0, &[], "keys");
    agent.expect_stopped("alpha");
    agent.play(json!([bash("risky beta"), say("beta")]));
    answer(&world, "allow", &request(&world, "Auto mode can't").0, &[], "keys");
    // This dialog has no hook and no digits, and starts at "No".
    answer(&world, "allow", &request(&world, "risky beta").0, &[], "keys");
    agent.finish("beta");
    assert!(has_run(&world, "beta") && !has_run(&world, "alpha"));
    assert_eq!(agent.row()["permission_mode"], "auto");
}

macro_rules! claudes_own {
    ($($width:ident $cols:literal),*) => {$(
        mod $width {
            #[test] fn start_up_dialogs_are_allowed() { super::start_up_dialogs($cols, "allow") }
            #[test] fn start_up_dialogs_are_denied() { super::start_up_dialogs($cols, "deny") }
            #[test] fn the_auto_mode_notice() { super::the_auto_mode_notice($cols) }
        }
    )*};
}
claudes_own!(at_60 60, at_120 120);
