//! `fm adopt`, on conversations of the real Claude Code that fm did not start.

use std::fs;

use testkit::claude_code::{complete_turn, submit, wait_until_idle};
use testkit::{Signal, Terminal, Value, World, json, process, scripted, wait_for, wait_until};

use crate::support::*;

fn plain_claude(world: &World) -> Terminal {
    let terminal = Terminal::spawn(world.command(world.path("bin/claude")), LARGE);
    wait_until_idle(&terminal);
    terminal
}

fn presence_file(terminal: &Terminal) -> String {
    format!("home/.claude/sessions/{}.json", terminal.pid())
}

/// Waits until Claude gives this as its status, and returns its conversation's id.
fn conversation_when(world: &World, terminal: &Terminal, status: &str) -> String {
    wait_for(&format!("claude to be {status}"), || {
        let presence: Value = serde_json::from_str(&world.read(presence_file(terminal))).ok()?;
        Some(presence["sessionId"].as_str()?.to_owned()).filter(|_| presence["status"] == status)
    })
}

/// Completes a turn, and returns the conversation's id once the reply is in its transcript.
fn converse(world: &World, terminal: &Terminal, word: &str) -> String {
    complete_turn(terminal, word);
    let id = conversation_when(world, terminal, "idle");
    wait_until("the transcript", || world.run(&["transcript", &id]).stdout.contains(&word.repeat(2)));
    id
}

#[test]
fn an_earlier_conversation_is_picked_and_resumed_in_its_folder() {
    let world = world().with_claude();
    let mut plain = plain_claude(&world);
    let id = converse(&world, &plain, "alpha");
    // This leaves its file under sessions/, and the pid in it goes to another process.
    plain.signal(Signal::KILL);
    plain.wait_for_exit();
    let bystander = start_idle(&world, "bystander").pid.unwrap();
    let mut stale: Value = serde_json::from_str(&world.read(presence_file(&plain))).unwrap();
    stale["pid"] = bystander.into();
    world.write(presence_file(&plain), stale.to_string());

    let rows: Vec<Value> = world.json(&["adopt", "--json"]);
    assert_eq!((rows.len(), &rows[0]["id"], &rows[0]["pid"]), (1, &json!(id), &Value::Null));
    let mut terminal = shell_in_terminal(&world, "cd / && exec fm adopt", LARGE);
    terminal.wait_for_text("Adopt which?");
    terminal.wait_for_text("Scripted title");
    terminal.write("1\r");
    terminal.wait_for_text("alphaalpha");
    complete_turn(&terminal, "omega");
    let session = world.session("repo-1");
    assert_eq!(session.cwd, world.repo());
    assert!(process::is_alive(bystander));
    wait_until("both turns in one transcript", || {
        let text = world.ok(&["transcript", "repo-1"]);
        text.contains("alphaalpha") && text.contains("omegaomega")
    });
    detach(&world, "repo-1", &mut terminal);

    assert_eq!(world.ok(&["adopt", "--json"]), "[]");
    assert_eq!(world.json::<Value>(&["adopt", "--json", "--all"])[0]["session"], session.id);
    assert_eq!(world.ok(&["adopt", "--detach", &id]), session.id);
    let again = attach_by(&world, "repo-1", || world.terminal(&["adopt", "repo-1"], LARGE));
    again.wait_for_text("omegaomega");
    assert_eq!((world.sessions().len(), world.session("repo-1").pid), (2, session.pid));
}

#[test]
fn a_plain_claude_is_ended_only_when_idle_and_with_leave() {
    let world = world().with_claude();
    let mut plain = plain_claude(&world);
    let unprompted = conversation_when(&world, &plain, "idle");
    assert_contains(&world.run(&["adopt", "--detach", "--yes", &unprompted]).failure(1), "no prompt");

    complete_turn(&plain, "first");
    submit(&plain, "/clear");
    wait_until("a new conversation", || conversation_when(&world, &plain, "idle") != unprompted);
    let id = converse(&world, &plain, "alpha");
    assert_eq!(world.json::<Value>(&["adopt", "--json"])[0]["pid"], plain.pid());
    assert_contains(&world.run(&["adopt", "--detach", &id]).failure(1), "--yes");
    assert_contains(&world.run(&["adopt", "--yes", &id]).failure(2), "terminal");
    let mut declined = world.terminal(&["adopt", &id], LARGE);
    declined.wait_for_text("[y/N]");
    declined.write("\r");
    assert_eq!(declined.wait_for_exit(), 1);

    // It starts to work while the question is open.
    let mut late = world.terminal(&["adopt", &id], LARGE);
    late.wait_for_text("[y/N]");
    submit(&plain, &scripted("slow", json!([{"text": "word ", "repeat": 9999, "chunk_delay": 0.1}])));
    conversation_when(&world, &plain, "busy");
    late.write("y\r");
    assert_eq!(late.wait_for_exit(), 1);
    assert_contains(&world.run(&["adopt", "--detach", "--yes", &id]).failure(1), "is working");
    assert!(plain.is_running() && world.sessions().is_empty());

    plain.wait_for_text("word word");
    plain.write("\x1b");
    conversation_when(&world, &plain, "idle");
    let terminal = world.terminal(&["adopt", &id], LARGE);
    terminal.wait_for_text("[y/N]");
    terminal.write("y\r");
    plain.wait_for_exit();
    complete_turn(&terminal, "omega");
    let remembers = |body: String| body.contains("alphaalpha") && body.contains("omega");
    assert!(world.model().requests().iter().any(|request| remembers(request.body.to_string())));
}

#[test]
fn an_observed_session_is_adopted_by_name() {
    let world = world().with_claude();
    let hook = json!([{"hooks": [{"type": "command", "command": "fm hook"}]}]);
    let mut settings: Value = serde_json::from_str(&world.read("home/.claude/settings.json")).unwrap();
    settings["hooks"] = json!({"SessionStart": hook, "UserPromptSubmit": hook, "Stop": hook});
    world.write("home/.claude/settings.json", settings.to_string());
    world.ok(&["daemon", "start"]);
    let mut plain = plain_claude(&world);
    let observed = wait_for("the observed session", || world.sessions().pop());
    assert_contains(&world.run(&["adopt", "--detach", "--yes", &observed.id]).failure(1), "no prompt");

    let id = converse(&world, &plain, "alpha");
    assert_contains(&world.ok(&["transcript", &observed.name]), "alphaalpha");
    let adopted = world.ok(&["adopt", "--detach", "--yes", &observed.name]);
    assert!(!process::is_alive(plain.pid()));
    plain.wait_for_exit();
    wait_for_screen(&world, &adopted, "alphaalpha");
    wait_until("only the managed session", || {
        let rows: Vec<Value> = world.json(&["ls", "--json"]);
        rows.len() == 1 && rows[0]["kind"] == "managed" && rows[0]["conversation"] == id
    });
}

#[test]
fn the_list_is_short_starts_here_and_leaves_out_what_cannot_be_resumed() {
    let world = world().with_claude();
    let write = |number: u32, cwd: &str, text: &str| {
        let project = cwd.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let record = json!({"type": "user", "cwd": cwd, "message": {"content": text}});
        world.write(format!("home/.claude/projects/{project}/{number:08x}-0000.jsonl"), format!("{record}\n"))
    };
    let oldest = write(0, world.repo().to_str().unwrap(), "from\nhere\x1b");
    fs::File::open(oldest).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let gone = world.path("gone");
    (1..2000).for_each(|number| drop(write(number, gone.to_str().unwrap(), "elsewhere")));
    write(2000, "/", "<command-name>/clear</command-name>");

    let listed = world.run(&["adopt", "--list"]);
    assert_contains(&listed.stderr, "--all");
    assert_eq!(listed.stdout.lines().count(), 21);
    assert!(listed.stdout.lines().nth(1).unwrap().ends_with("from here\\u{1b}"), "{}", listed.stdout);
    assert_eq!(world.json::<Vec<Value>>(&["adopt", "--json", "--all"]).len(), 2000);

    let refusal = |id| world.run(&["adopt", "--detach", id]).failure(1);
    assert_contains(&refusal("00000001"), "bring back its folder");
    assert_contains(&refusal("000007d0"), "no prompt");
    assert_contains(&world.run(&["adopt"]).failure(2), "--list");
    let foreign = json!({"pid": u32::MAX, "sessionId": "00000000-0000", "pidDomain": "linux:0:pid:[1]", "status": "idle"});
    world.write("home/.claude/sessions/1.json", foreign.to_string());
    assert_contains(&refusal("00000000"), "cannot reach");
    assert!(world.sessions().is_empty());
}
