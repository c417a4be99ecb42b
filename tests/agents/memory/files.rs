//! Memory's files, which agents and the person both change.

use crate::agents::prelude::*;
use crate::agents::team::tasks::tool;
use crate::agents::team::tools::rig::*;

fn in_project(world: &World, name: &str) -> String {
    format!("fm/memory{}/{name}", world.repo().display())
}

#[test]
fn each_change_is_shown_and_can_be_undone_by_itself_among_the_persons_own() {
    let mut world = stub_world();
    world.set_env("EDITOR", world.script("edit", r#"printf '* Mine\r\n' >> "$1""#));
    let by_hand = "\u{feff}# Shop\r\n\r\n* Use npm,\r\n  always\r\n* No deploys on Fridays\r\n";
    let target = world.write("home/dotfiles/shop.md", by_hand);
    let folder = world.write(in_project(&world, "Release notes.MD"), "- Tag first\n").with_file_name("");
    std::os::unix::fs::symlink(&target, folder.join("memory.md")).unwrap();
    let lead = Caller::lead(&world);
    let remember = |more| lead.call("remember", example("remember", more));

    let replace = json!({"text": "Use pnpm", "replaces": "npm, always"});
    assert_eq!(remember(replace.clone()).unwrap()["editId"], "E1");
    assert_eq!(remember(replace).unwrap()["editId"], Value::Null);
    lead.ok("forget", json!({"scope": "project", "entry": "fridays", "reason": "It is over"}));
    remember(json!({"text": "The password field is on the login page"})).unwrap();
    assert_refused(remember(json!({"text": "The password is hunter2"})), "looks like a secret");
    assert_refused(remember(json!({"replaces": "s"})), "2 entries have those words");
    assert_refused(remember(json!({"scope": "user", "topic": "a"})), "only a project's memory has topics");
    assert_eq!(lead.ok("memory_read", json!({"topic": "release-notes"}))["text"], "- Tag first\n");
    world.ok(&["memory", "edit"]);
    assert_eq!(
        world.ok(&["memory"]).trim(),
        "# Shop\n\n* Use pnpm\n* The password field is on the login page\n* Mine"
    );

    world.kill_server();
    assert_contains(&world.ok(&["nudges"]), "forgot: No deploys on Fridays (It is over)");
    for edit in ["E2", "E1", "E3"] {
        world.ok(&["memory", "undo", edit]);
    }
    assert_eq!(world.read(&target), format!("{by_hand}* Mine\r\n"));
    assert_eq!(world.json::<Value>(&["nudges", "--json"]), json!([]));
    assert_contains(&world.run(&["memory", "undo", "E1"]).failure(1), "undone already");
    let wakes = lead.ok("wait_for_agents", json!({"timeoutSec": 0}))["wakes"].to_string();
    assert_contains(&wakes, "E1 remembered: Use pnpm");
    let mut first = world.json::<Value>(&["memory", "log", "--json"])[0].take();
    first["at"].take();
    assert_eq!(
        first,
        json!({"id": "E1", "at": null, "by": "lead", "scope": "project", "topic": null, "removed": "Use npm, always",
            "added": "Use pnpm", "reason": null, "undone": true})
    );

    remember(json!({"text": "Use yarn"})).unwrap();
    remember(json!({"text": "Use bun", "replaces": "yarn"})).unwrap();
    assert_contains(&world.run(&["memory", "undo", "E4"]).failure(1), "changed or removed since");
}

#[test]
fn what_is_past_a_limit_is_refused_or_cut_and_nothing_is_lost() {
    let world = stub_world();
    let person = Caller::person(&world, "repo");
    let long: String = (0..3000).map(|it| format!("- entry {it}.\n")).collect();
    world.write("fm/memory/user.md", &long);
    for topic in 0..24 {
        world.write(in_project(&world, &format!("t{topic}.md")), &long);
    }
    assert_refused(person.call("remember", json!({"scope": "user", "text": "More"})), "its limit is 4000");
    assert_refused(
        person.call("remember", example("remember", json!({"topic": "new"}))),
        "24 topics at most",
    );
    assert_refused(
        person.call("remember", example("remember", json!({"topic": "automation-a1"}))),
        "does not have",
    );
    world.ok(&["auto", "add", "deps", "--prompt", "Update"]);
    person.ok("remember", example("remember", json!({"topic": "automation-a1"})));
    assert_refused(person.call("memory_read", json!({"topic": "new"})), "this project has t0, ");
    assert_contains(&text(&person.ok("memory_read", json!({"topic": "t3"}))["text"]), "The rest is cut");
    assert_contains(&world.run(&["memory", "--user"]).stderr, "agents are shown the first 4000");
    person.ok("forget", json!({"scope": "user", "entry": "entry 2999"}));
    assert_eq!(world.read("fm/memory/user.md") + "- entry 2999.\n", long);
    let listed: Vec<Value> = world.json(&["memory", "ls", "--json"]);
    assert_eq!(
        (listed.len(), &listed[3]["chars"], &listed[3]["limit"]),
        (27, &json!(long.len()), &json!(16_000))
    );

    world.write(in_project(&world, "MEMORY.md"), b"- caf\xe9\n");
    assert_refused(person.call("remember", example("remember", json!({}))), "MEMORY.md: line 1 is not UTF-8");
}

#[test]
fn each_of_many_changes_at_once_is_made_and_logged_once_while_the_server_dies() {
    let world = stub_world();
    world.ok(&["daemon", "start"]);
    let (entries, world) = (|from: usize| (from..from + 10).map(|it| format!("entry {it}.")), &world);
    world.write(
        "fm/memory/user.md",
        [0, 10, 20].map(entries).into_iter().flatten().map(|it| format!("- old {it}\n")).collect::<String>(),
    );
    std::thread::scope(|scope| {
        let callers = [0, 10, 20].map(|from| {
            scope.spawn(move || {
                for entry in entries(from) {
                    tool(world, "forget", json!({"scope": "user", "entry": entry}));
                    tool(world, "remember", json!({"scope": "project", "text": entry}));
                }
            })
        });
        for count in [3, 9, 15, 21] {
            let has_enough = || world.read(in_project(world, "MEMORY.md")).lines().count() >= count;
            wait_until("more entries", || has_enough() || callers.iter().all(|it| it.is_finished()));
            world.kill_server();
        }
    });
    assert_eq!((world.read("fm/memory/user.md"), world.ok(&["memory"]).lines().count()), (String::new(), 30));
    assert_contains(&world.run(&["memory", "--user"]).stderr, "`fm memory edit --user` opens it");
    assert_eq!(world.json::<Vec<Value>>(&["memory", "log", "--json"]).len(), 60);
}
