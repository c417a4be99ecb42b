//! What the Navi can reach: its folder, and its own conversations.

use super::super::inbox::request;
use super::super::prelude::*;
use super::super::team::tasks::call;
use super::{json_result, result, start, tell, wait_for_rest};

#[test]
fn it_is_held_to_its_folder_whatever_the_persons_rules_allow() {
    let world = claude_world();
    edit_json(&world, SETTINGS, |it| it["permissions"]["allow"] = json!(["Read", "Edit", "Write", "Bash"]));
    let (folder, private) =
        (world.fm_home().join("navi"), world.write("home/private.txt", "the-private-words"));
    world.write("log/SKILL.md", "See forms.md.");
    world.write("log/forms.md", "Sign in blue.");
    shell(&world, "cd ../log && git init -q && git add . && git commit -qm Log && fm skill add --global .")
        .success();
    start(&world, "Hello");
    let forms = world.fm_home().join("skills/plugins/global/skills/log/forms.md");
    std::os::unix::fs::symlink(&private, folder.join("link.txt")).unwrap();
    let write =
        |path: &str| json!({"tool": "Write", "input": {"file_path": folder.join(path), "content": "x"}});
    let read = json!({"tool": "Read", "input": {"file_path": folder.join("link.txt")}});
    let steps = json!([
        write("notes/own.md"),
        write("../stray.txt"),
        write(".mcp.json"),
        read,
        {"tool": "Read", "input": {"file_path": forms}},
        bash("cp notes/own.md copy.md"),
        bash("cat link.txt"),
    ]);
    wait_for_rest(&world, "navi");
    tell(&world, &scripted("Try", steps));
    world.ok(&["deny", &request(&world, "cat link.txt").0]);
    for (tool, word) in [("Write", "stray.txt"), ("Write", ".mcp.json"), ("Read", "link.txt")] {
        assert_contains(&result(&world, tool, word), "the Navi's files are those in");
    }
    assert_eq!(
        ["copy.md", "../stray.txt", ".mcp.json"].map(|it| folder.join(it).exists()),
        [true, false, false]
    );
    assert_contains(&result(&world, "Read", "forms.md"), "Sign in blue.");
    assert!(!told(&world).contains("the-private-words"));
}

#[test]
fn it_comes_back_and_finds_what_was_said_before_a_clear_and_in_a_removed_session() {
    let world = claude_world();
    let id = start(&world, &scripted("The Dentist is on Saturday", json!([say("molar")])));
    let finish = |prompt: &str| {
        super::wait_to_hear(&world, prompt);
        wait_for_rest(&world, "navi");
    };
    finish("The Dentist");
    world.ok(&["kill", "navi"]);
    assert_eq!(tell(&world, "Saturday suits the dentist"), id);
    finish("Saturday suits");
    world.ok(&["send", "--command", "navi", "/clear"]);
    tell(&world, "No dentist on Sunday");
    finish("No dentist");
    world.ok(&["kill", "navi"]);
    world.ok(&["rm", &id]);

    let look = |tool: &str, arguments: Value, word: &str| -> Value {
        assert_ne!(tell(&world, &scripted("Look", json!([call(tool, arguments)]))), id);
        json_result(&world, tool, word)["messages"].take()
    };
    let hits = look("chat_search", json!({"words": "saturday DENTIST"}), "DENTIST");
    let hits = hits.as_array().unwrap();
    let [.., second, first] = &hits[..] else { panic!("{hits:?}") };
    assert_eq!([&second["author"], &second["text"]], ["person", "Saturday suits the dentist"]);
    wait_for_rest(&world, "navi");
    let around = look("chat_read", json!({"messageId": first["id"], "after": 4}), "after");
    assert_eq!([&around[1]["author"], &around[1]["text"]], ["navi", "molarmolar"]);
    assert_eq!(around[4]["text"], "No dentist on Sunday", "{around}");
}

#[test]
fn a_call_that_cannot_be_read_is_refused() {
    let world = world();
    let station = json!({"role": "navi", "project": world.fm_home().join("navi"), "worktree": null});
    let call = r#"{"session_id":"a","hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"content":"\ud83d"}}"#;
    world.write("tmp/call", call);
    let decision =
        shell(&world, &format!("fm hook --session 1 --station '{station}' <../tmp/call")).success();
    assert_contains(&decision, r#""permissionDecision":"deny""#);
}
