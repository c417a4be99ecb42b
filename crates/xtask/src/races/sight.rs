//! What the person sees in their terminal. None of it comes from fm's own reading of screens.

use testkit::{Screen, claude_code};

use super::plan::Answer;

pub struct Sight {
    /// The text of a dialog that takes keys.
    pub dialog: Option<String>,
    /// What the input box holds. A dialog that takes keys hides it, and it is empty then.
    pub draft: String,
    pub is_idle: bool,
}

impl Sight {
    pub fn of(screen: &Screen) -> Sight {
        let rows = screen.rows();
        let rule = rows.iter().rposition(|row| row.starts_with("───"));
        let below = rows[rule.unwrap_or(0)..].join("\n");
        let dialog = (below.contains("❯ ") && below.contains(" 2. ")).then_some(below);
        let input = (1..rows.len()).rfind(|&at| rows[at].starts_with('❯') && rows[at - 1].starts_with("───"));
        // A placeholder is dim after its first letter.
        let input = input.filter(|&at| dialog.is_none() && !screen.cell(at as u16, 3).dim);
        let draft = input.map_or("", |at| rows[at].trim_start_matches('❯').trim()).to_owned();
        let is_disabled =
            ["Send or clear your message", "You can answer in a moment"].map(|it| screen.contains(it));
        let is_idle = claude_code::is_idle(screen) && !is_disabled.contains(&true);
        Sight { dialog, draft, is_idle }
    }
}

/// The digit that gives `answer` in this dialog.
pub fn key(dialog: &str, answer: Answer) -> Option<String> {
    match answer {
        Answer::Allow => claude_code::option_key(dialog, "Yes"),
        Answer::Deny => claude_code::option_key(dialog, "No"),
        Answer::Label(label) => claude_code::option_key(dialog, label),
        Answer::Reason(_) => None,
    }
}
