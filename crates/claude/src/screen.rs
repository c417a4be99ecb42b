//! Reading Claude Code's screen. What the agent prints is indented, so only what starts in the first
//! column is taken for Claude Code's own frame.

use std::hash::{DefaultHasher, Hash, Hasher};

use fleet::activity::{Need, Screen};
use terminal::View;

use crate::dialog::Dialog;

const PROMPT: &str = "❯\u{a0}";
#[rustfmt::skip]
const MODES: [(&str, &str); 6] = [
    ("manual mode on", "default"), ("plan mode on", "plan"), ("accept edits on", "acceptEdits"),
    ("auto mode on", "auto"), ("bypass permissions on", "bypassPermissions"), ("don't ask on", "dontAsk"),
];
/// Between a dialog and the input box: while that has a draft, and for a moment after it has been emptied.
const DISABLED: [&str; 2] = ["Send or clear your message to answer", "You can answer in a moment"];
/// How many rows at the bottom may hold a dialog's options.
const DIALOG_ROWS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sight {
    pub screen: Screen,
    /// `None` also for one that a draft has disabled.
    pub dialog: Option<Dialog>,
    /// What is in the input box, or as much of its end as shows. `None` if there is no box.
    pub draft: Option<String>,
    /// Changes when the conversation does, but not with the spinner or a clock.
    pub gist: u64,
    /// The permission mode in the footer, by the name that hooks and `--permission-mode` use.
    pub mode: Option<&'static str>,
    /// A draft has been put aside with Ctrl-S.
    pub has_stash: bool,
    /// With vim keys, where Escape first only leaves insert mode.
    pub is_inserting: bool,
}

pub fn read(view: &View) -> Sight {
    let Some((top, bottom)) = input_box(&view.rows) else {
        let need = dialog(&view.rows);
        return Sight {
            screen: need.map_or(Screen::Other, Screen::Dialog),
            dialog: need.and_then(|_| Dialog::read(&view.rows)),
            draft: None,
            gist: gist(&view.rows),
            mode: None,
            has_stash: false,
            is_inserting: false,
        };
    };
    let (above, below) = (&view.rows[..top], &view.rows[bottom + 1..]);
    // Hints and tips come between the box and the spinner, and are indented.
    let last_own = above.iter().rposition(|row| row.starts_with(|c: char| !c.is_whitespace()));
    let is_spinner = |row: &str| {
        row.starts_with(['·', '✢', '*', '✳', '✶', '✻', '✽'])
            && (row.contains('…') || row.contains("retrying") || row.contains("Waiting for"))
    };
    let spinner = last_own.filter(|&row| is_spinner(&above[row]));
    let mentions = |rows: &[String], words: &str| rows.iter().any(|row| row.contains(words));

    let screen = if DISABLED.iter().any(|words| mentions(&above[top.saturating_sub(3)..], words)) {
        Screen::Dialog(dialog(above).unwrap_or(Need::Approval))
    } else if spinner.is_some() || mentions(below, "esc to interrupt") {
        Screen::Working
    } else {
        Screen::Prompt
    };
    Sight {
        screen,
        dialog: None,
        draft: draft(view, top + 1..bottom),
        gist: gist(&above[..spinner.unwrap_or(top)]),
        mode: MODES.iter().find(|(words, _)| mentions(below, words)).map(|(_, mode)| *mode),
        has_stash: mentions(&above[top.saturating_sub(1)..], "stashed"),
        is_inserting: mentions(below, "-- INSERT --"),
    }
}

fn is_rule(row: &str) -> bool {
    row.starts_with("───")
}

/// The rows of the rules above and below the input box.
fn input_box(rows: &[String]) -> Option<(usize, usize)> {
    let bottom = rows.iter().rposition(|row| is_rule(row))?;
    let top = rows[..bottom].iter().rposition(|row| is_rule(row)).filter(|top| top + 1 < bottom)?;
    // A tall draft has scrolled its first row away.
    (rows[top + 1].starts_with(PROMPT) || rows[top + 1].starts_with('!') || rows[top].contains(" more ─"))
        .then_some((top, bottom))
}

/// `None` if what is typed would not go to this conversation.
fn draft(view: &View, rows: std::ops::Range<usize>) -> Option<String> {
    let text = |rows: &[String]| rows.join("\n").trim_start_matches('❯').trim().to_owned();
    let (shown, undimmed) = (text(&view.rows[rows.clone()]), text(&view.undimmed[rows.clone()]));
    let cursor_row = usize::from(view.cursor.0);
    if !rows.contains(&cursor_row) {
        return Some(undimmed).filter(|text| !text.is_empty());
    }
    // What follows the cursor may be a hint, in any colour.
    let typed =
        text(&[&view.rows[rows.start..cursor_row], std::slice::from_ref(&view.before_cursor)].concat());
    let is_at_start =
        (cursor_row, view.cursor.1) == (rows.start, 2) && view.rows[rows.start].starts_with(PROMPT);
    match undimmed.chars().count() {
        _ if !typed.is_empty() => Some(typed),
        // A placeholder is dim, but for its first letter, which is under the cursor.
        0 | 1 if is_at_start && shown != undimmed => (!shown.starts_with("Message @")).then(String::new),
        0 if !is_at_start => Some(" ".to_owned()),
        _ => Some(undimmed),
    }
}

fn dialog(rows: &[String]) -> Option<Need> {
    let own = &rows[rows.iter().rposition(|row| is_rule(row)).map_or(0, |rule| rule + 1)..];
    let own: Vec<&str> = own.iter().map(|row| row.trim()).filter(|row| !row.is_empty()).collect();
    let bottom = &own[own.len().saturating_sub(DIALOG_ROWS)..];
    let has_option = |number: &str| {
        bottom.iter().any(|row| row.trim_start_matches(['❯', '>', '│', ' ']).starts_with(number))
    };
    let has_footer = bottom.last().is_some_and(|row| {
        ["esc to cancel", "enter to confirm"].iter().any(|it| row.to_lowercase().contains(it))
    });
    let is_question = own.first().is_some_and(|heading| heading.starts_with("Ask "))
        || own.iter().any(|row| row.contains("Type something"));
    (has_footer || has_option("1. ") && has_option("2. ")).then_some(if is_question {
        Need::Answer
    } else {
        Need::Approval
    })
}

fn gist(rows: &[String]) -> u64 {
    let mut hasher = DefaultHasher::new();
    // Words of one letter are the units of a clock.
    rows.iter()
        .flat_map(|row| row.split(|c: char| !c.is_alphabetic()))
        .filter(|word| word.len() > 1)
        .for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use terminal::{Size, Terminal};

    use super::*;

    /// `=` is a rule, and `|` is where the cursor goes.
    fn sight(screen: &str) -> (Screen, Option<String>) {
        let mut terminal = Terminal::new(Size::new(20, 60));
        let drawn = screen
            .replace('=', &"─".repeat(60))
            .replace('\n', "\r\n")
            .replace('|', "\x1b7")
            .replace("> ", PROMPT);
        terminal.replay(format!("{drawn}\x1b8").as_bytes());
        let sight = read(&terminal.view());
        (sight.screen, sight.draft)
    }

    #[test]
    fn a_draft_is_told_from_an_empty_box() {
        for (row, draft) in [
            ("> |", ""),
            ("> |\x1b[7mT\x1b[27;2mry this\x1b[m", ""),
            ("> merge only if|", "merge only if"),
            ("> |x", "x"),
            ("> /clear | \x1b[90m[name]\x1b[m", "/clear"),
            ("> |ab", "ab"),
            (">   |", " "),
        ] {
            assert_eq!(
                sight(&format!("=\n{row}\n=\n  manual mode on")),
                (Screen::Prompt, Some(draft.into())),
                "{row}"
            );
        }
    }

    #[test]
    fn a_box_that_is_a_subagents_or_has_lost_the_focus_is_no_box() {
        for screen in ["=\n> |M\x1b[2message @general-purpose…\x1b[m\n=", "=\n> \n=\n  |● main"] {
            assert_eq!(sight(screen), (Screen::Prompt, None), "{screen}");
        }
    }

    #[test]
    fn a_dialog_is_still_there_just_after_the_draft_that_disabled_it_has_gone() {
        let screen = "=\n Bash command\n   1. Yes\n   2. No\n  You can answer in a moment\n\n=\n> |\n=";
        assert_eq!(sight(screen), (Screen::Dialog(Need::Approval), Some(String::new())));
    }

    #[test]
    fn work_shows_in_the_footer_or_the_spinner() {
        for screen in [
            "=\n> |\n=\n  esc to interrupt",
            "✢ Grooving…\n  ⎿ Tip\n=\n> a|\n=",
            "✻ Waiting for 1 background agent to finish\n=\n> |\n=",
        ] {
            assert_eq!(sight(screen).0, Screen::Working, "{screen}");
        }
        assert_eq!(
            sight("✻ Waiting for 1 background agent\n● ok…\n✻ Worked for 5s\n=\n> |\n=").0,
            Screen::Prompt
        );
    }

    #[test]
    fn dialogs_are_seen_whatever_their_words_unless_the_agent_printed_them() {
        let approval = Screen::Dialog(Need::Approval);
        assert_eq!(sight("=\n Open the pod bay?\n   1. Allow\n   2. Deny"), (approval, None));
        assert_eq!(
            sight("=\n Trust this folder?\n ❯ No, exit\n   Yes\n Enter to confirm · Esc to cancel").0,
            approval
        );
        assert_eq!(sight("=\n  Ask · DB\n  ❯ 1. a\n    2. b").0, Screen::Dialog(Need::Answer));
        assert_eq!(
            sight("=\n   1. Yes\n   2. No\n  Send or clear your message to answer\n=\n> a|\n=").0,
            approval
        );
        assert_eq!(sight("● Proceed?\n  ❯ 1. Yes\n    2. No\n  esc to cancel\n=\n> |\n=").0, Screen::Prompt);
    }

    #[test]
    fn the_recordings_end_at_an_empty_box() {
        for recording in [
            &include_bytes!("../../../fixtures/claude/fullscreen.raw")[..],
            include_bytes!("../../../fixtures/claude/inline.raw"),
        ] {
            let mut terminal = Terminal::new(Size::DEFAULT);
            terminal.replay(recording);
            let sight = read(&terminal.view());
            assert_eq!((sight.screen, sight.draft.as_deref()), (Screen::Prompt, Some("")));
        }
    }
}
