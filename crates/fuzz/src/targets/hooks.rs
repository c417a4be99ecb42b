//! A hook's or the status line's payload, the file that its call edits, and OSC 7501 reports.

use claude::asking;
use claude::hooks::Hook;
use fleet::request::answer::Answer;
use fleet::request::content::SUMMARY_CHARS;

use super::{NOW, assert_printable, shell, with_half_pairs};
use crate::input::Input;

pub fn check(input: &Input) {
    if let Some((_, Some(words))) = claude::status::from_reports(input.text(2).lines()) {
        assert!(words.chars().count() <= 300);
    }
    let payload = input.part(0);
    let Some(hook) = Hook::trim(payload) else { return };
    let call = hook.call(NOW, payload);
    if let Some(cut) = str::from_utf8(payload).ok().and_then(with_half_pairs) {
        assert_eq!(Hook::trim(cut.as_bytes()).as_ref(), Some(&hook));
        assert_eq!(hook.call(NOW, cut.as_bytes()), call);
    }
    let spooled: Hook = serde_json::from_slice(&serde_json::to_vec(&hook).unwrap()).unwrap();
    assert_eq!((spooled.summary(), spooled.closing()), (hook.summary(), hook.closing()));
    assert!(hook.text.chars().count() <= 300);
    hook.report(None);

    let Some(call) = call else { return };
    shell::judge(&shell::SHIPPED, &call.tool, &call.input);
    let content = asking::content(&call, Some(&input.text(1)));
    assert_printable(&content.summary);
    assert!(content.summary.chars().count() <= SUMMARY_CHARS);
    assert!(call.command().is_none_or(|command| content.body == command), "the person sees what would run");
    let refusal = asking::decision(&content.kind, &call, &Answer::Deny(None)).unwrap();
    assert_eq!(refusal["hookSpecificOutput"]["decision"]["behavior"], "deny");
    asking::decision(&content.kind, &call, &Answer::Reply(vec!["Yes".into()]));
}
