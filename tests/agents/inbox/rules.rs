//! Rules: offered, written, honoured by Claude Code, and revoked.

use super::tiers::cargo_world;
use super::*;

const FILE: &str = "repo/.claude/settings.local.json";

#[test]
fn a_rule_is_offered_after_five_allows_and_then_holds() {
    let world = cargo_world();
    let agent = Agent::start(&world, &[]);
    let command = "cargo build && cargo test";
    agent.play(json!(vec![bash(command); 5]));
    for number in 1..=5 {
        assert!(inbox(&world).iter().all(|row| row["kind"] != "rule"));
        wait_until("the next request", || inbox(&world).iter().any(|row| row["id"] == format!("Q{number}")));
        world.ok(&["allow", "--safe"]);
    }
    let (id, row) = request(&world, "always allow");
    assert_eq!(row["kind"], "rule");
    world.ok(&["allow", "--safe"]);
    assert!(!world.path(FILE).exists());
    world.ok(&["allow", &id]);
    assert_eq!(world.json::<Value>(&["rules", "--json"])[0]["rule"], format!("Bash({command})"));
    assert_eq!(shell(&world, "git status --porcelain").success(), "");

    let next = Agent::start(&world, &[]);
    next.play(json!([bash(command), bash("cargo build && cargo test --all")]));
    assert_eq!(request(&world, "cargo").1["summary"], "cargo build && cargo test --all");
}

#[test]
fn the_file_is_backed_up_and_keeps_all_else() {
    let world = world();
    let before = "\u{feff}{\r\n  \"z\": 1,\r\n  \"permissions\": {\r\n    \"allow\": [\r\n      \"Read(a)\"\r\n    ]\r\n  }\r\n}\r\n";
    world.write(FILE, before);
    world.ok(&["rules", "add", "cargo test"]);
    assert_eq!(world.read(FILE), before.replace("(a)\"", "(a)\",\r\n      \"Bash(cargo test)\""));
    assert_eq!(shell(&world, "cat $FM_HOME/backups/rules/*/*").stdout, before);
    world.kill_server();
    let by_hand: Vec<Value> =
        world.json::<Vec<Value>>(&["rules", "--json"]).iter().map(|it| it["by_hand"].clone()).collect();
    assert_eq!(by_hand, [true, false]);

    for (command, why) in
        [("cargo test *", "any text"), ("Bash(cargo test:*)", "any text"), ("rm -rf dist", "destructive")]
    {
        assert_contains(&world.run(&["rules", "add", command]).failure(1), why);
    }
    world.ok(&["rules", "revoke", "Bash(cargo test)"]);
    assert_eq!(world.read(FILE), before);
    assert_contains(&world.run(&["rules", "revoke", "cargo test"]).failure(1), "there is no rule");
    world.ok(&["rules", "revoke", "Read(a)"]);
    let actions: Vec<String> = audit(&world).iter().map(|row| text(&row["action"])).collect();
    assert_eq!(actions, ["rule_added", "refused", "refused", "refused", "rule_revoked", "rule_revoked"]);
}

#[test]
fn a_broken_or_linked_file_is_left_as_it_is() {
    let world = world();
    world.write(FILE, "{\"a\": 1,}");
    assert_contains(
        &world.run(&["rules", "add", "ls"]).failure(1),
        "settings.local.json: it is not valid JSON",
    );
    assert_eq!(world.read(FILE), "{\"a\": 1,}");

    world.write("elsewhere/settings.local.json", "{}");
    for link in
        ["ln -sf ../../elsewhere/settings.local.json .claude/", "rm -r .claude; ln -s ../elsewhere .claude"]
    {
        shell(&world, link).success();
        assert_contains(&world.run(&["rules", "add", "ls"]).failure(1), "symbolic link");
        assert_eq!(world.read("elsewhere/settings.local.json"), "{}");
    }
}
