//! A secret from the request to its use, with the real Claude Code as the lead.

use testkit::model::{Heard, Step};

use super::super::inbox::request;
use super::super::prelude::*;
use super::super::team::commands::team_world;
use super::super::team::tasks::call;
use super::{files_with, give, story};

const HALVES: [&str; 2] = ["plum-7Qx2", "otter-9Zk4"];
const SCRIPT: &str = r#"echo "raw $KEY."; echo "err $KEY." >&2; cat .env
printf 'split '; for part in $(printf %s "$KEY" | fold -w 3); do printf %s $part; sleep 0.02; done; echo .
printf %s "$KEY" | base64; { echo "$KEY" >/dev/tty; } 2>/dev/null || echo no terminal; echo length ${#KEY}; exit 3"#;

fn direct(heard: &[Heard]) -> Step {
    let words = &heard.last().unwrap().words;
    let step = if words.contains("Ship it") {
        call("request_secret", json!({"key": "pay.key", "sink": "env:local:.env", "text": "To pay"}))
    } else if words.contains("The person gave the secret pay.key") {
        let secrets = json!([{"name": "KEY", "secretKey": "pay.key"}]);
        let argv = ["sh", "-c", SCRIPT];
        call(
            "gated_run",
            json!({"argv": argv, "class": "credential", "reason": "To ship", "secretEnv": secrets}),
        )
    } else {
        json!({"text": "Noted."})
    };
    serde_json::from_value(step).unwrap()
}

#[test]
fn a_lead_uses_a_key_that_is_then_found_only_in_its_sink() {
    let (world, value) = (team_world(), HALVES.concat());
    world.model().direct(direct);
    world.ok(&["lead", "--detach", "Ship it"]);
    let (secret, _) = request(&world, "pay.key for");
    give(&world, &secret, format!("{value}\n")).success();
    let (command, _) = request(&world, "echo");
    wait_until("the lead to need the person", || world.session("lead").state == "needs_approval");
    world.ok(&["allow", "--confirm", &command]);
    wait_until("the lead to hear of it", || told(&world).contains("ended with status 3"));
    wait_until("the lead to rest", || ["idle", "done"].contains(&&*world.session("lead").state));

    let (told, log) = (told(&world), world.ok(&["logs", "gated-1"]));
    for line in ["raw ***.", "err ***.", "PAY_KEY=***", "***.", "no terminal", "length 19"] {
        assert_contains(&log, line);
        assert_contains(&told, line);
    }
    assert_contains(&told, &text(&world.json::<Value>(&["secret", "ls", "--json"])[0]["fingerprint"]));
    assert_eq!(story(&world, &secret), ["answer person"]);
    assert_eq!(story(&world, &command), ["allow person", "ran deckd"]);
    // History is compressed in the store, so it is also read through fm.
    let shown = [told, log, world.ok(&["logs", "lead"]), world.ok(&["audit", "--json"])].concat();
    assert!(!files_with(&world, "ended with status 3").iter().all(|it| !it.ends_with(".jsonl")));
    for part in HALVES.into_iter().chain(["cGx1bS03UXgy"]) {
        assert!(!shown.contains(part), "{part}");
    }
    HALVES.iter().for_each(|half| assert_eq!(files_with(&world, half), ["repo/.env"]));
    world.ok(&["daemon", "stop"]);
    HALVES.iter().for_each(|half| assert_eq!(files_with(&world, half), ["repo/.env"]));
}
