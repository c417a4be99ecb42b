//! Giving a secret, its sinks, and taking it out again.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use super::super::inbox::inbox;
use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, example, stub_world};
use super::*;

fn mode(world: &World, path: &str) -> u32 {
    fs::metadata(world.path(path)).unwrap().mode() & 0o777
}

fn secrets(world: &World) -> Vec<Value> {
    world.json(&["secret", "ls", "--json"])
}

#[test]
fn an_env_file_keeps_its_other_lines_and_sh_reads_the_value_back() {
    let (world, value) = (world(), "it's a \"$ecret\" \\ `x`\nsecond-line");
    world.write("repo/.env", "\u{feff}# Ours\r\nexport PAY_KEY=old\r\nOTHER=1");
    let id = ask_for_secret(&world, "pay.key", "env:local:.env");
    let shown = world.ok(&["inbox", &id]);
    let place = format!("the line for PAY_KEY in {}", world.path("repo/.env").display());
    for part in [&*place, "git would track", "replaces the value", "reason: To pay", "fm answer Q1 -"] {
        assert_contains(&shown, part);
    }
    assert_contains(&world.run(&["allow", &id]).failure(1), "fm answer Q1 -");
    let refused = world.run(&["answer", &id, "as-an-argument"]).failure(1);
    assert!(refused.contains("not taken as an argument") && !refused.contains("as-an-argument"));
    assert!(!world.run(&["answer", &id, "--as-an-argument"]).failure(2).contains("as-an-argument"));
    for (bad, why) in
        [(&b" \n"[..], "empty"), (b"a\0", "NUL"), (b"\xff", "not text"), (&[b'a'; 70_000], "64 KB")]
    {
        assert_contains(&give(&world, &id, bad).failure(1), why);
    }
    give(&world, &id, format!("{value}\r\n")).success();
    assert_eq!(
        shell(&world, r#". ./.env; printf '%s|' "$PAY_KEY" "$OTHER""#).success(),
        format!("{value}|1|")
    );
    assert_eq!(mode(&world, "repo/.env"), 0o600);

    world.kill_server();
    let [listed] = &secrets(&world)[..] else { panic!() };
    assert_eq!(listed["sink"], format!("env:local:{}", world.path("repo/.env").display()));
    assert_contains(&wake(&world, &id), &text(&listed["fingerprint"]));
    // It is masked although this command is not given it.
    let run = start_script(&world, "cat .env", json!({}));
    assert_contains(&wake(&world, &run), "export PAY_KEY=\"***\"");
    assert_eq!(files_with(&world, "second-line"), ["repo/.env"]);
    assert_eq!(files_with(&world, "as-an-argument"), [""; 0]);

    let waiting =
        ask_to_run(&world, &["true"], json!({"secretEnv": [{"name": "A", "secretKey": "pay.key"}]}));
    assert_contains(&world.ok(&["inbox", &waiting]), &format!("secret: $A is pay.key, from {place}"));
    world.ok(&["secret", "rm", "pay.key"]);
    assert_eq!((world.read("repo/.env"), secrets(&world)), ("# Ours\r\nOTHER=1".into(), vec![]));
    assert_contains(&world.run(&["secret", "rm", "pay.key"]).failure(1), "no secret pay.key");
    world.ok(&["allow", "--confirm", &waiting]);
    assert_contains(&wake(&world, &waiting), "did not run: the secret pay.key has been removed");
}

#[test]
fn a_file_is_never_written_through_a_link_or_over_what_was_not_shown() {
    let world = world();
    world.write("repo/.gitignore", "keys\n");
    symlink(world.write("tmp/target", "theirs"), world.path("repo/link")).unwrap();
    for (sink, why) in [
        ("file:local:link", "symbolic link"),
        ("file:local:.git/config", "own files"),
        ("env:local:../fm/config.toml", "own files"),
        ("file:local:new/../x", "no file's path"),
        ("file:local:../tmp", "not a regular file"),
        ("order:local:W1", "there is no order W1"),
    ] {
        assert_contains(
            &refusal(&world, "request_secret", example("request_secret", json!({"sink": sink}))),
            why,
        );
    }
    let id = ask_for_secret(&world, "ssh.key", "file:local:keys/deploy/id");
    assert!(!world.ok(&["inbox", &id]).contains("warning"));
    symlink(world.path("tmp"), world.path("repo/keys")).unwrap();
    assert_contains(&give(&world, &id, "one\ntwo\n").failure(1), "symbolic link");
    fs::remove_file(world.path("repo/keys")).unwrap();
    world.write("repo/keys/deploy/id", "made meanwhile");
    assert_contains(&give(&world, &id, "one\ntwo\n").failure(1), "since you were asked");
    assert_contains(&world.ok(&["inbox", &id]), "replaces the whole file");
    give(&world, &id, "one\ntwo\n").success();
    assert_eq!(
        (world.read("repo/keys/deploy/id"), mode(&world, "repo/keys/deploy/id")),
        ("one\ntwo\n".into(), 0o600)
    );
    assert!(!world.path("tmp/deploy").exists());

    let clash = example("request_secret", json!({"sink": "env:local:keys/deploy/id"}));
    assert_contains(&refusal(&world, "request_secret", clash), "would spoil it");
    world.write("repo/keys/deploy/id", "the person's own");
    assert_contains(&world.run(&["secret", "rm", "ssh.key"]).stderr, "left as it is");
    assert_eq!((world.read("repo/keys/deploy/id"), secrets(&world)), ("the person's own".into(), vec![]));

    let denied = ask_for_secret(&world, "other", "file:local:other");
    world.ok(&["deny", &denied]);
    assert_contains(&wake(&world, &denied), "for the secret other was denied");
}

#[test]
fn a_terminal_shows_where_it_goes_and_never_the_value() {
    let (world, elsewhere) = (world(), world());
    let id = ask_for_secret(&world, "pay.key", "file:local:keys/pay");
    for (keys, status) in [("half\x03", 1), ("walnut-x\x7f7\r", 0)] {
        let mut terminal = world.terminal(&["answer", &id, "-"], LARGE);
        terminal.wait_for_text("value (not shown):");
        terminal.wait_for_text("keys/pay");
        terminal.write(keys);
        assert_eq!(terminal.wait_for_exit(), status);
        assert!(terminal.has_initial_termios());
        assert_eq!(terminal.screen(|it| it.times_received("walnut") + it.times_received("half")), 0);
    }
    assert_eq!((world.read("repo/keys/pay"), mode(&world, "repo/keys")), ("walnut-7".into(), 0o700));
    give(&elsewhere, &ask_for_secret(&elsewhere, "pay.key", "file:local:pay"), "walnut-7").success();
    assert_ne!(secrets(&world)[0]["fingerprint"], secrets(&elsewhere)[0]["fingerprint"]);
}

#[test]
fn a_paste_of_several_lines_is_taken_whole() {
    let world = world();
    let pastes = ["\x1b[200~one\rtwo\r\x1b[201~\r", "one\rtwo\r", "one\ntwo\n", "one\r\ntwo\r\n"];
    for (n, keys) in pastes.into_iter().enumerate() {
        let id = ask_for_secret(&world, "ssh.key", &format!("file:local:key{n}"));
        let mut terminal = world.terminal(&["answer", &id, "-"], LARGE);
        terminal.wait_for_text("value (not shown):");
        terminal.write(keys);
        assert_eq!(terminal.wait_for_exit(), 0);
        assert_eq!(world.read(format!("repo/key{n}")), "one\ntwo\n", "{keys:?}");
    }
}

#[test]
fn a_sink_that_has_become_a_link_can_be_forgotten() {
    let world = world();
    give(&world, &ask_for_secret(&world, "pay.key", "file:local:pay"), "walnut-7").success();
    fs::rename(world.path("repo/pay"), world.path("tmp/pay")).unwrap();
    symlink(world.path("tmp/pay"), world.path("repo/pay")).unwrap();
    assert_contains(&wake(&world, &start_script(&world, "true", json!({}))), "could not be masked");
    let removed = shell(&world, "cd ../tmp && fm secret rm --repo ../repo pay.key");
    assert_contains(&removed.stderr, "left as it is");
    assert_contains(&wake(&world, &start_script(&world, "true", json!({}))), "status 0");
}

#[test]
fn a_lead_that_carries_on_is_told_of_its_secrets_and_commands() {
    let world = stub_world();
    let lead = Caller::lead(&world);
    give(&world, &ask_for_secret(&world, "pay.key", "env:local:.env"), "walnut-7").success();
    let waiting = ask_to_run(&world, &["true"], json!({}));
    let running = start_script(&world, "sleep 600", json!({}));
    world.kill_server();
    let told = lead.run("fm recall --state $FM_HOME --session $FM_SESSION work", "").success();
    assert_contains(&told, "The secret pay.key is in the line for PAY_KEY in");
    assert_contains(&told, &format!("{waiting} (true) waits for the person"));
    assert_contains(&told, &format!("{running} (sh -c 'sleep 600') is running"));
    assert!(!told.contains("walnut"));
}

#[test]
fn an_orders_secret_reaches_only_its_agents_until_it_closes() {
    let world = stub_world();
    world.ok(&["config", "set", "--project", "plan_gate", "false"]);
    let lead = Caller::lead(&world);
    let (order, other) = (lead.order(), lead.order());
    let ask = |key| {
        text(
            &lead.ok("request_secret", json!({"key": key, "sink": "order:local:W1", "text": "To test"}))["requestId"],
        )
    };
    let (id, late) = (ask("db.url"), ask("late"));
    assert_contains(&text(&inbox(&world)[0]["body"]), "its agents can print it");
    assert_contains(&lead.run(&format!("fm answer {id} -"), "mine").failure(1), "only the person");
    give(&world, &id, "quince-41").success();
    assert_contains(&lead.run("fm secret rm db.url", "").failure(1), "only the person");

    let length = |caller: &Caller| caller.run("printf %s ${#DB_URL}", "").success();
    let [own, foreign] = [&order, &other].map(|it| lead.task(&lead.spawn(it, json!({}))));
    assert_eq!([&own, &foreign, &lead].map(length), ["9", "0", "0"]);
    world.kill_server();
    assert_eq!(files_with(&world, "quince-41"), ["fm/secrets/W1.DB_URL"]);
    assert_eq!(mode(&world, "fm/secrets/W1.DB_URL"), 0o600);

    lead.ok("close", example("close", json!({"workstreamId": order})));
    wait_until("its file to go", || files_with(&world, "quince-41").is_empty());
    assert!(secrets(&world).is_empty());
    assert_eq!(story(&world, &late), ["expired deckd"]);
}

#[test]
fn the_person_gives_one_unasked_and_a_refused_value_leaves_no_request() {
    let world = super::super::team::tools::rig::stub_world();
    let given = shell(
        &world,
        "mkdir sub; cd sub; echo hunter2 | fm secret set mail.key --env ../.env --variable MAIL",
    );
    assert_contains(&given.stderr, "git");
    given.success();
    assert_eq!(world.read("repo/.env"), "MAIL=hunter2\n");
    shell(&world, "fm secret set other --file ../other </dev/null").failure(1);
    assert_eq!(world.ok(&["inbox", "--json"]), "[]");
}
