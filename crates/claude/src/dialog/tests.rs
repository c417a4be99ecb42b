use fleet::SessionId;
use fleet::request::RequestId;
use fleet::request::answer::Manner;
use fleet::tier::{Tier, Verdict};
use serde_json::{Value, json};

use super::*;
use crate::asking::{content, tests::call};

const ALLOW: Answer =
    Answer::Allow(Manner { is_confirmed: false, is_routine: false, for_session: false, for_order: false });
const DENY: Answer = Answer::Deny(None);

/// `=` is an outer rule, and `~` an inner one.
fn dialog(screen: &str) -> Dialog {
    let screen = screen.replace('=', "──────").replace('~', "╌╌╌╌╌╌");
    Dialog::read(&screen.lines().map(String::from).collect::<Vec<_>>()).unwrap()
}

fn bash_dialog(command: &str, options: &str) -> Dialog {
    dialog(&format!(
        "=\n Bash command\n Run it\n~\n{command}\n~\n Do you want to proceed?\n{options}\n esc to cancel"
    ))
}

fn request(tool: &str, input: Value) -> Request {
    let call = call(tool, input);
    Request {
        id: RequestId(1),
        session: SessionId(1),
        opened_at: call.nonce,
        content: content(&call, None),
        verdict: Verdict { tier: Tier::Caution, why: String::new() },
        call: Some(call),
        options: Vec::new(),
        miss: None,
    }
}

fn key(dialog: &Dialog, kind: &Kind, answer: &Answer) -> Option<String> {
    dialog.press(kind, answer).map(|press| press.bytes)
}

#[test]
fn keys_come_from_labels_wherever_those_are() {
    for (options, keys) in [
        (" ❯ 1. Yes\n   2. No", [Some("1"), Some("2")]),
        (" ❯ 1. Yes\n   2. Yes, and don’t ask again for: x\n      3. No\n   3. No", [Some("1"), Some("3")]),
        ("   1. Yes, always\n   2. Yes\n ❯ 3. No", [Some("2"), Some("3")]),
        (" ❯ 1. Yes, and tell Claude what to do next\n   2. No", [None, None]),
        (" ❯ 1. Allow\n   2. Deny", [None, None]),
        ("   1. Yes\n   2. No", [None, None]),
    ] {
        let dialog = bash_dialog(" ls", options);
        assert_eq!(
            [ALLOW, DENY].map(|it| key(&dialog, &Kind::Permission, &it)),
            keys.map(|it| it.map(String::from))
        );
    }
}

#[test]
fn options_inside_a_command_are_not_the_dialogs() {
    let dialog = bash_dialog(" │ echo\n ~\n ❯ 1. No\n   2. Yes", " ❯ 1. Yes\n   2. No");
    assert_eq!(key(&dialog, &Kind::Permission, &DENY).as_deref(), Some("2"));
}

#[test]
fn a_dialog_fits_only_its_own_call() {
    let wrapped = bash_dialog(" │ touch a &&\n │ touch b", " ❯ 1. Yes\n   2. No");
    let bash = |command| request("Bash", json!({"command": command}));
    assert!(wrapped.fits(&bash("touch a && touch b")));
    assert!(!wrapped.fits(&bash("touch a")) && !wrapped.fits(&request("Grep", json!({"pattern": "touch"}))));
    let mut subagents = bash("touch a && touch b");
    subagents.call.as_mut().unwrap().agent = "a1".into();
    assert!(!wrapped.fits(&subagents));

    let create = dialog("=\n Create file\n ../b/a.txt\n~\n  1 x\n~\n Create?\n ❯ 1. Yes\n   2. No\n esc");
    let write = |path| request("Write", json!({"file_path": path, "content": "x"}));
    assert!(create.fits(&write("/b/a.txt")) && !create.fits(&write("/b/data.txt")));

    let tall = dialog(" touch a && touch b\n~\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n esc");
    assert!(!tall.fits(&bash("touch a && touch b")));
}

#[test]
fn a_plan_is_allowed_without_auto_mode() {
    let plan = dialog(
        "▔▔▔▔\n   Ready to code?\n  ~\n   1. step\n  ~\n  =\n   Proceed?\n   ❯ 1. Yes, and use auto mode\n     \
         2. Yes, manually approve edits\n     3. Tell Claude what to change\n        shift+tab\n   esc to cancel",
    );
    assert!(plan.fits(&request("ExitPlanMode", json!({"plan": "1. step"}))));
    assert_eq!(key(&plan, &Kind::Plan, &ALLOW).as_deref(), Some("2"));
}

#[test]
fn a_dialog_without_digits_is_walked_to_its_label() {
    let trust = |options| dialog(&format!("=\n Trust this folder?\n /shop\n{options}\n enter to confirm"));
    let kind = Kind::Dialog { is_known: true };
    let (at_no, at_yes) = (
        trust(" ❯ No, exit\n   Yes, I trust this folder"),
        trust("   No, exit\n ❯ Yes, I trust this folder"),
    );
    assert_eq!(at_no.content().summary, "Trust this folder? /shop");
    assert_eq!([at_no.press(&kind, &ALLOW), at_yes.press(&kind, &ALLOW)], [step(DOWN), last(ENTER)]);
    assert_eq!([at_no.press(&kind, &DENY), at_yes.press(&kind, &DENY)], [last(ENTER), step(UP)]);
}
