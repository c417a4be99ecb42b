//! Claude Code's screen, with `=` for its outer rule and `~` for its inner one; then a tool and its input.

use claude::dialog::Dialog;
use claude::screen::{self, Sight};
use fleet::request::answer::{Answer, is_label};
use fleet::request::{Call, Kind, Request, RequestId};
use fleet::tier::{Tier, Verdict};
use terminal::{Size, Terminal};

use super::NOW;
use crate::input::Input;

const INPUT_BOX: &str = "\n──────\n❯\u{a0}\n──────\n  manual mode on\x1b[2A\x1b[3G";

fn look(text: &str) -> Sight {
    let mut terminal = Terminal::new(Size::new(20, 60));
    terminal.replay(text.replace('\n', "\r\n").as_bytes());
    screen::read(&terminal.view())
}

pub fn check(input: &Input) {
    let text = input.text(0).replace('=', "──────").replace('~', "╌╌╌╌╌╌");
    let sight = look(&text);
    assert!(sight.dialog.is_none() || sight.draft.is_none());
    if let Some(dialog) = sight.dialog {
        check_dialog(input, &dialog);
    }

    let printed = look(&(text.replace(|c: char| c.is_control() && c != '\n', "") + INPUT_BOX));
    assert_eq!(
        (printed.dialog, printed.draft),
        (None, Some(String::new())),
        "nothing above the box takes keys"
    );
}

fn check_dialog(input: &Input, dialog: &Dialog) {
    let call = Call {
        nonce: NOW,
        tool: input.text(1).into(),
        input: serde_json::from_slice(input.part(2)).unwrap_or_default(),
        cwd: "/app".into(),
        agent: String::new(),
        name: String::new(),
    };
    for content in [claude::asking::content(&call, None), dialog.content()] {
        let request = Request {
            id: RequestId(1),
            session: fleet::SessionId(1),
            opened_at: NOW,
            content,
            verdict: Verdict { tier: Tier::Safe, why: String::new() },
            call: Some(call.clone()),
            options: dialog.options().into(),
            miss: None,
        };
        let (kind, fits) = (&request.content.kind, dialog.fits(&request));
        assert!(
            fits || !matches!(kind, Kind::Dialog { .. }),
            "a dialog fits the request that was made of it"
        );
        let chosen = |answer: Answer| {
            let number: usize = dialog.press(kind, &answer)?.bytes.parse().ok()?;
            Some(dialog.options()[number - 1].as_str())
        };
        if *kind == Kind::Permission {
            assert!(chosen(Answer::ROUTINE).is_none_or(|label| is_label(label, "Yes")));
            assert!(
                chosen(Answer::Deny(None)).is_none_or(|label| label.trim().to_lowercase().starts_with('n'))
            );
        }
        chosen(Answer::Deny(Some("use pnpm".into())));
        for label in dialog.options().iter().filter(|_| fits && !matches!(kind, Kind::Question(_))) {
            assert!(chosen(Answer::Reply(vec![label.clone()])).is_none_or(|it| it == label));
        }
    }
}
