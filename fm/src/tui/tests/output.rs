//! What the commands print for that fleet.

use fleet::SessionId;
use fleet::audit::{Action, By, Row};
use fleet::event::{Event, Source};
use serde_json::{Value, json};

use super::fleet::{ago, destructive, safe};
use crate::tui::view::Printed;

pub const DIFF: &str = "\
diff --git a/src/login.rs b/src/login.rs
--- a/src/login.rs
+++ b/src/login.rs
@@ -10,5 +10,6 @@ impl Login {
 pub fn check(name: &str, given: &str) -> bool {
     let user = find(name);
-    let tries = limit(3);
+    let tries = limit(5);
+    // 古いパスワードも受け付ける, until every account has been moved to the new hash
     verify(&user, given, tries)
 }
diff --git a/assets/logo.png b/assets/logo.png
Binary files a/assets/logo.png and b/assets/logo.png differ
diff --git a/data/all-the-orders-of-last-year.csv b/data/all-the-orders-of-last-year.csv
Files a/data/all-the-orders-of-last-year.csv and b/data/all-the-orders-of-last-year.csv differ (too large, too many or unreadable)
";

const TRANSCRIPT: &str = "\
you 15:02
  Logging in fails for anyone whose name has an accent. Please find out why, and fix it.
claude 15:03
  → Read src/login.rs
  The name is compared before it is normalised. I will do that first, and add a test.
";

pub fn printed(out: String) -> Printed {
    Printed { is_ok: true, out, ..Printed::default() }
}

pub fn of(command: &str) -> String {
    if let Some(listing) = super::project::listing(command).or_else(|| super::automations::listing(command)) {
        return listing;
    }
    let json = match command.split(' ').collect::<Vec<_>>()[..] {
        ["diff", ..] => return DIFF.into(),
        ["transcript" | "logs", ..] => return TRANSCRIPT.into(),
        ["explain", ..] => return "fix-login needs approval\n  15:27:50  a hook told of a dialog\n".into(),
        ["rm", "--dry-run", _] => {
            return "bump-deps goes, with its history and its cost.\nAnd removing ~/trees/bump-deps and branch \
                    deps would lose:\n  2 commits that are on no other branch\n  changes to Cargo.lock\n"
                .into();
        }
        ["train", "add", "--dry-run", _] => {
            return "From  fm/docs-pass, 2 commits\nOnto  main\nAfter an agent's review, and the check `make test`\n\n\
                    What is not committed stays behind: guide.md\n"
                .into();
        }
        ["doctor", ..] => json!([]),
        ["events", ..] => events(),
        ["audit", ..] => audit(),
        ["cost", .., "day"] => (1..=12)
            .filter(|day| day % 7 > 0)
            .map(
                |day| json!({"day": format!("2026-03-{day:02}"), "cost_usd": f64::from(day * 29 % 17) + 0.4}),
            )
            .collect(),
        ["cost", .., "project"] => json!([
            {"project": "/home/ada/code/api", "cost_usd": 21.5}, {"project": "/home/ada/code/shop", "cost_usd": 70.25},
        ]),
        ["cost", ..] => {
            json!([{"name": "日本語の翻訳", "cost_usd": 2.22}, {"name": "old-spike", "cost_usd": null}])
        }
        ["rules", "--all", _] => json!([
            {"repo": "/home/ada/code/shop", "rule": "Bash(cargo check)", "by_hand": false, "session": null},
        ]),
        ["repos", _] => json!([
            {"path": "/home/ada/code/shop", "source": "current"}, {"path": "/home/ada/code/api", "source": "recent"},
            {"path": "/home/ada/code/サイト", "source": "scanned"},
        ]),
        ["adopt", "--json", ..] => json!([
            {"id": "a1", "title": "Speed up the import", "cwd": "/home/ada/code/api", "updated_at": ago(90), "pid": 7},
            {"id": "b2", "title": "請求書の丸め誤差を直す", "cwd": "/home/ada/code/billing", "updated_at": ago(200_000)},
        ]),
        ["search", ..] => json!([
            {"at": ago(200_000), "conversation": "5f0c2a9e-77", "who": "you", "snippet": "the password reset mail is late"},
            {"at": ago(900), "name": "fix-login", "who": "claude",
             "snippet": "…the password is compared before the name is normalised, so an accent makes it fail…"},
        ]),
        _ => return String::new(),
    };
    json.to_string()
}

pub fn findings() -> String {
    let all = json!([
        {"check": "claude", "level": "ok", "summary": "Claude Code is installed"},
        {"check": "popups", "level": "advice", "summary": "no desktop is there to show popups", "fix": "fm config set popups false"},
        {"check": "hooks", "level": "problem", "summary": "the hooks in ~/.claude/settings.json run an fm that is gone",
         "fix": "run `fm init`, which shows each change before it makes it"},
    ]);
    all.to_string()
}

fn events() -> Value {
    let event = |age, session, kind, name: &str, detail: &str| {
        json!(Event {
            at: ago(age),
            session: SessionId(session),
            kind,
            name: name.into(),
            detail: detail.into()
        })
    };
    json!([
        event(90_000, 1, Source::State, "starting", ""),
        event(
            900,
            1,
            Source::Message,
            "delivered",
            "Logging in fails for anyone whose name has an accent. Please find out why."
        ),
        event(880, 1, Source::Hook, "PreToolUse", "Read src/login.rs"),
        event(600, 4, Source::State, "done", "I rewrote the guide and fixed 12 links."),
        event(300, 6, Source::State, "failed", "the API is overloaded"),
        event(131, 1, Source::Request, "opened", "Q1 rm -rf dist && npm run build"),
        event(130, 1, Source::State, "needs_approval", "rm -rf dist && npm run build"),
    ])
}

fn audit() -> Value {
    let (routine, risky) =
        (safe(7, 3, "cargo test --workspace").request, destructive(8, 1, "rm -rf dist").request);
    json!([
        Row::new(ago(90_000), Action::RuleAdded, By::Person, "Bash(cargo check)"),
        Row::about(ago(700), Action::Allow, By::Person, &routine),
        Row::about(ago(500), Action::Refused, By::Agent, &risky)
            .saying("only the person allows what is Destructive"),
        Row::about(ago(400), Action::Deny, By::Person, &risky).saying("keep dist"),
    ])
}
