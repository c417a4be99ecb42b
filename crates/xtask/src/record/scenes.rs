//! What Claude Code is made to do. Each scene becomes a file of its named moments.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use testkit::model::Kind;
use testkit::{Output, Value, json, scripted};

use super::take::{Take, direct};

type Scene = fn(&mut Take) -> Result<()>;

pub const SCENES: &[(&str, Scene)] = &[
    ("turn", turn),
    ("box", input_box),
    ("permissions", |take| permissions(take, 120)),
    ("permissions-narrow", |take| permissions(take, 60)),
    ("answers", answers),
    ("plan", plan),
    ("start", start),
    ("auto-mode", auto_mode),
    ("background", background),
    ("failures", failures),
    ("surroundings", surroundings),
];

const ESCAPE: &str = "\x1b";
const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";

const MCP_SERVER: &str = r#"while read -r line; do
  printf '%s\n' "$line" >> "$HOME/../mcp"
  id=$(printf %s "$line" | sed -nE 's/.*"id":("[^"]*"|[0-9]+).*/\1/p'); [ -n "$id" ] || continue
  case $line in
    *'"initialize"'*) r='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*) r='"result":{"tools":[{"name":"echo","description":"Echoes","inputSchema":{"type":"object"}}]}';;
    *tools/call*) r='"result":{"content":[]}';;
    *) r='"error":{"code":-32601,"message":"no"}';;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$r}"
done"#;

fn call(tool: &str, input: Value) -> Value {
    json!({"tool": tool, "input": input})
}

fn bash(command: &str) -> Value {
    call("Bash", json!({"command": command, "description": "Run it"}))
}

fn say(text: &str) -> Value {
    json!({"text": text})
}

fn mcp_servers(take: &Take) -> String {
    json!({"mcpServers": {"own": {"command": take.world.script("server", MCP_SERVER), "alwaysLoad": true}}})
        .to_string()
}

fn turn(take: &mut Take) -> Result<()> {
    let first = json!({"hold": "reply", "text": "Looking.", "tool": "Bash", "input": {"command": "echo hello; false"}});
    direct(&take.world, json!([first, say("All done."), {"hold": "never"}]));
    take.start(80, &[])?;
    take.whole_moment("ready", "❯")?;
    take.prompt("go")?;
    take.whole_moment("working", "…")?;
    take.press("and this\r");
    take.moment("queued", "Queued")?;
    take.world.model().release("reply");
    take.whole_moment("done", "All done.")?;
    take.prompt("!echo mine")?;
    take.moment("shell", "mine")?;
    take.press(ESCAPE);
    take.moment("interrupted", "nterrupted")?;
    take.prompt("/compact")?;
    take.moment("compacted", "ompacted")?;
    take.prompt("/rename Errand")?;
    take.prompt("/clear")?;
    take.moment("cleared", "/clear")?;
    take.exit()?;
    let hooks = take.lines("hooks");
    take.start(80, &["--resume", hooks[0]["session_id"].as_str().context("a hook names no conversation")?])?;
    take.moment("resumed", "Errand")
}

fn input_box(take: &mut Take) -> Result<()> {
    take.settings["editorMode"] = "vim".into();
    take.start(80, &[])?;
    take.moment("inserting", "INSERT")?;
    take.press("half a thought");
    take.moment("draft", "half a thought")?;
    take.press("\x13");
    take.moment("stashed", "stashed")?;
    for (mode, words) in [("acceptEdits", "accept edits"), ("plan", "plan mode"), ("auto", "auto mode")] {
        take.press("\x1b[Z");
        take.moment(mode, words)?;
    }
    take.start(80, &["--permission-mode", "dontAsk"])?;
    take.moment("dontAsk", "ask on")
}

fn permissions(take: &mut Take, cols: u16) -> Result<()> {
    let (old, new) = (take.world.write("repo/old.txt", "one\ntwo\n"), take.world.path("repo/new.txt"));
    let url = format!("{}/page", take.world.model().url());
    let cases = [
        ("bash", "Bash command", bash("touch first-of-two-files.txt && touch second-of-two-files.txt")),
        ("create", "Create file", call("Write", json!({"file_path": new, "content": "fresh\n"}))),
        ("overwrite", "Overwrite file", call("Write", json!({"file_path": new, "content": "fresher\n"}))),
        ("read", "Read file", call("Read", json!({"file_path": take.world.write("far.txt", "far")}))),
        ("mcp", "Tool use", call("mcp__own__echo", json!({"text": "hello"}))),
        (
            "edit",
            "Edit file",
            call("Edit", json!({"file_path": old, "old_string": "two", "new_string": "2"})),
        ),
        ("fetch", "fetch this content", call("WebFetch", json!({"url": url, "prompt": "Read it"}))),
    ];
    let steps =
        [call("Read", json!({"file_path": old}))].into_iter().chain(cases.iter().map(|it| it.2.clone()));
    take.play(cols, &["--mcp-config", &mcp_servers(take)], steps.collect())?;
    for (name, heading, _) in cases {
        take.moment(name, heading)?;
        take.press(if name == "fetch" { ESCAPE } else { "1" });
    }
    take.moment("refused", "❯\u{a0}")?;
    take.keep("mcp_requests", take.lines("mcp").into());
    Ok(())
}

/// Each way to answer, and what the transcript then says of it.
fn answers(take: &mut Take) -> Result<()> {
    let options = ["Postgres", "SQLite"].map(|label| json!({"label": label, "description": "A database"}));
    let question =
        json!({"question": "Which database?", "header": "DB", "multiSelect": false, "options": options});
    let question = call("AskUserQuestion", json!({"questions": [question]}));
    let steps =
        json!([bash("touch yes"), bash("touch explained"), question, bash("touch hooked"), bash("touch no")]);
    take.play(80, &[], steps)?;
    take.whole_moment("asked", "Do you want to proceed?")?;
    take.press("\x1b[200~a draft\x1b[201~");
    take.moment("disabled", "a draft")?;
    take.press("\x15");
    take.moment("enabled", "❯ 1. Yes")?;
    take.press("1");
    take.moment("second", "touch explained")?;
    for (keys, name, text) in
        [(UP, "at no", "No"), ("\t", "field", "No, "), ("\x1b[200~not that\x1b[201~", "reason", "not that")]
    {
        take.press(keys);
        take.moment(name, text)?;
    }
    take.press("\r");
    take.whole_moment("question", "Which database?")?;
    let denial =
        json!({"hookEventName": "PermissionRequest", "decision": {"behavior": "deny", "message": "use y"}});
    take.world.write("decision", json!({"hookSpecificOutput": denial}).to_string());
    take.press("2");
    take.moment("last", "touch no")?;
    take.press(ESCAPE);
    take.exit()
}

fn plan(take: &mut Take) -> Result<()> {
    take.play(
        80,
        &["--permission-mode", "plan"],
        json!([{"hold": "written", "tool": "ExitPlanMode"}, say("Painted.")]),
    )?;
    take.world.model().wait_for_hold("written");
    // Claude Code makes the plan's name up, and tells only the model.
    let told: String = take.world.model().requests().iter().map(|it| it.body.to_string()).collect();
    let name =
        told.split_once("/plans/").and_then(|it| it.1.split_once(".md")).context("no plan file was named")?.0;
    take.world.write(format!("home/.claude/plans/{name}.md"), "# The shed\n\n1. Paint it.\n");
    take.world.model().release("written");
    take.moment("plan", "Paint it.")?;
    take.press("2");
    take.moment("approved", "Painted.")
}

/// The dialogs before the first prompt, for which no hook fires.
fn start(take: &mut Take) -> Result<()> {
    let fresh = json!({"hasCompletedOnboarding": true}).to_string();
    take.world.write("home/.claude.json", &fresh);
    take.world.write("repo/.mcp.json", mcp_servers(take));
    take.start(80, &[])?;
    take.moment("trust", "Trust")?;
    take.press(DOWN);
    take.moment("trust at yes", "❯ Yes")?;
    take.press("\r");
    take.moment("mcp server", "MCP server")?;
    take.press("\r");
    take.moment("api key", "API key")?;
    take.press(UP);
    take.moment("api key at yes", "❯ Yes")?;
    take.press("\r");
    take.moment("auto mode", "Make auto mode")?;
    let state: Value = serde_json::from_str(&take.world.read("home/.claude.json"))?;
    let trust = state["projects"].as_object().into_iter().flatten();
    let trust =
        trust.map(|(path, it)| (path, json!({"hasTrustDialogAccepted": it["hasTrustDialogAccepted"]})));
    take.keep("state", json!({"projects": trust.collect::<Value>()}));

    take.stop();
    take.world.write("home/.claude.json", fresh);
    // The folder that Claude Code starts in becomes a worktree of another.
    std::fs::rename(take.world.repo(), take.world.path("main"))?;
    let mut git = take.world.command("git");
    Output::of(git.current_dir(take.world.path("main")).args(["worktree", "add", "../repo"])).success();
    take.start(80, &[])?;
    take.moment("trust from a worktree", "Trust")
}

/// Auto mode needs a real model, and says so.
fn auto_mode(take: &mut Take) -> Result<()> {
    take.world.script("risky", "true");
    take.play(80, &["--permission-mode", "auto"], json!([bash("risky")]))?;
    take.moment("notice", "Auto mode can't")?;
    take.press("\r");
    take.moment("unjudged", "Bash command")
}

fn background(take: &mut Take) -> Result<()> {
    let mut errand = bash("touch errand");
    errand["hold"] = "errand".into();
    let agent =
        json!({"description": "Help out", "prompt": scripted("Help", json!([errand, say("Helped.")]))});
    let shell = call("Bash", json!({"command": "tail -f CLAUDE.md", "run_in_background": true}));
    let steps =
        json!([call("Agent", agent), say("Delegated."), say("Heard back."), shell, say("Left running.")]);
    take.play(80, &[], steps)?;
    take.moment("delegated", "Delegated.")?;
    take.world.model().release("errand");
    take.moment("subagent asks", "Do you want to proceed?")?;
    take.press("1");
    take.moment("subagent done", "Heard back.")?;
    take.prompt("more")?;
    take.whole_moment("shell left", "Left running.")
}

fn failures(take: &mut Take) -> Result<()> {
    take.world.set_env("ANTHROPIC_API_KEY", "");
    take.world.set_env("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-test-only-not-a-real-token");
    // Whatever it asks about the account must stay here too.
    take.world.set_env("HTTPS_PROXY", take.world.model().url());
    take.world.set_env("NO_PROXY", "127.0.0.1");
    take.play(120, &[], json!([{"error": 400, "message": "a scripted error"}]))?;
    take.moment("error", "a scripted error")?;
    take.world.model().limit_until(Some(SystemTime::now() + Duration::from_hours(50)));
    take.prompt("again")?;
    take.whole_moment("limit", "Stop and wait")
}

/// The tools that the model is offered, and the variables that Claude Code adds for what it runs.
fn surroundings(take: &mut Take) -> Result<()> {
    take.world.set_env("ENABLE_TOOL_SEARCH", "false");
    take.world.script("variables", r#"env > "$HOME/../$1-variables""#);
    take.settings["permissions"] = json!({"allow": ["Bash(variables *)"]});
    take.play(80, &[], json!([bash("variables tool"), say("All done.")]))?;
    take.moment("done", "All done.")?;
    Output::of(take.world.command(take.world.path("bin/variables")).arg("own")).success();
    let names = |whose: &str| -> BTreeSet<String> {
        let all = take.world.read(format!("{whose}-variables"));
        all.lines().filter_map(|it| Some(it.split_once('=')?.0.to_owned())).collect()
    };
    let added = &(&names("tool") | &names("hook")) - &names("own");
    take.keep("variables", json!(added));
    let request =
        take.world.model().requests().into_iter().find(|it| it.kind == Kind::Turn).context("no request")?;
    take.keep(
        "tools",
        request.body["tools"].as_array().into_iter().flatten().map(|it| it["name"].clone()).collect(),
    );
    Ok(())
}
