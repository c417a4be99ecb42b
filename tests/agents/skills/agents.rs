//! Who is offered a skill, with the real Claude Code.

use testkit::model::Kind;

use super::super::inbox::{inbox, request};
use super::super::team::tasks::{call, open_order, spawn, task_in};
use super::*;

/// The skills of ours that the model was told of in the latest request whose messages have `word`.
fn offered(world: &World, word: &str) -> Vec<&'static str> {
    let body = wait_for(&format!("a request with {word}"), || {
        let turns = world.model().requests().into_iter().rev().filter(|it| it.kind == Kind::Turn);
        turns.map(|it| it.body.to_string()).find(|it| it.contains(word))
    });
    let is_offered = |name: &&str| body.contains(&format!("- fm:{name}: All about {name}"));
    ["pdf", "log"].into_iter().filter(is_offered).collect()
}

#[test]
fn a_skill_reaches_its_own_projects_agents_and_no_others() {
    let world = open_order();
    use_own_github(&world);
    let hook =
        json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "risky hook"}]}]}});
    let files = [
        ("SKILL.md", &*skill_text("pdf", "Fold it like an aardvark.")),
        ("forms/tax.md", "Sign in blue."),
        (".claude-plugin/plugin.json", r#"{"name": "pdf"}"#),
        ("hooks/hooks.json", &hook.to_string()),
    ];
    publish(&world, "acme/pdf", &files);
    publish(&world, "acme/log", &[("SKILL.md", &skill_text("log", "Log it."))]);
    world.ok(&["skill", "add", "--global", "acme/log"]);

    let ask = call("skill_install", json!({"source": "acme/pdf", "scope": "project"}));
    world.ok(&["lead", "--detach", &scripted("Equip", json!([ask, say("alpha")]))]);
    world.ok(&["allow", &request(&world, "install pdf").0]);
    // A running agent is not told of it, but may read it.
    assert_eq!(offered(&world, "The person approved"), ["log"]);
    let wake = world.model().prompts().into_iter().find(|it| it.contains("The person approved")).unwrap();
    let file = wake.split_whitespace().find(|it| it.ends_with("SKILL.md")).unwrap().replace("NAME", "pdf");
    let read = |file: &str| json!({"tool": "Read", "input": {"file_path": file}});
    world.ok(&["send", "lead", &scripted("Peek", json!([read(&file), say("beta")]))]);
    assert_contains(&wait_for("it to read", || world.model().results("Read", "SKILL.md").pop()), "aardvark");
    world.ok(&["wait", "lead", "--state", "idle"]);
    world.ok(&["relaunch", "lead"]);
    world.ok(&["send", "lead", &scripted("Afresh", json!([say("gamma")]))]);
    assert_eq!(offered(&world, "Afresh"), ["pdf", "log"]);

    let plugin = world.fm_home().join("skills/plugins").read_dir().unwrap().next().unwrap().unwrap().path();
    let form = plugin.join("skills/pdf/forms/tax.md");
    let run = json!({"tool": "Skill", "input": {"skill": "fm:pdf"}});
    spawn(&world, "Fold", json!([read(form.to_str().unwrap()), run]), json!({"kind": "read"}));
    task_in(&world, "T1", "done");
    assert_eq!(offered(&world, "You are task"), ["pdf", "log"]);
    offered(&world, &format!("{}\\n\\nFold it like an aardvark.", plugin.join("skills/pdf").display()));
    assert_contains(&world.model().results("Read", "tax.md")[0], "Sign in blue.");
    assert!(inbox(&world).is_empty() && !has_run(&world, "hook"));

    let other = world.path("github/acme/log");
    edit_json(&world, "home/.claude.json", |it| {
        it["projects"][other.to_str().unwrap()] = it["projects"][world.repo().to_str().unwrap()].clone()
    });
    Output::of(world.fm(&["lead", "--detach", "Elsewhere"]).current_dir(other)).success();
    world.ok(&["new", "Plainly"]);
    assert_eq!(offered(&world, "Elsewhere"), ["log"]);
    assert_eq!(offered(&world, "Plainly"), [""; 0]);
}
