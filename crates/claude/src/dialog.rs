//! Reading a dialog off the screen, telling whose it is, and finding the key for an answer.

use fleet::request::answer::{Answer, is_label};
use fleet::request::{Call, Content, Format, Kind, Request};

use crate::asking::subject;

/// Claude Code's own dialogs: how each begins, and the labels that allow and deny.
const KNOWN: [(&str, &str, &str); 5] = [
    ("Trust this repository?", "Yes, I trust this repository", "No, exit"),
    ("Trust this folder?", "Yes, I trust this folder", "No, exit"),
    ("Detected a custom API key", "Yes", "No (recommended)"),
    ("New MCP server found", "Use this MCP server", "Continue without using this MCP server"),
    (
        "Make auto mode your default",
        "Yes, set auto mode as my default permission mode",
        "No, keep manual mode",
    ),
];
/// It has no options. Enter goes on as before, and Escape cancels.
const AUTO_MODE_NOTICE: (&str, &str) = ("Auto mode can't check actions", "enter to stay in auto mode");
/// The headings of the tools that have a dialog of their own.
const HEADINGS: [(&str, &[&str]); 6] = [
    ("Bash", &["Bash command"]),
    ("Edit", &["Edit file", "Create file"]),
    ("MultiEdit", &["Edit file"]),
    ("Write", &["Create file", "Overwrite file"]),
    ("Read", &["Read file"]),
    ("WebFetch", &["Fetch"]),
];
/// A longer paste would be folded into an attachment.
const MAX_REASON_CHARS: usize = 700;

/// The placeholder of a field, and in a dialog without fields the plain "No".
const NO_AND_TELL: &str = "No, and tell Claude what to do differently";

const ENTER: &str = "\r";
const ESCAPE: &str = "\x1b";
const UP: &str = "\x1b[A";
const DOWN: &str = "\x1b[B";

/// A dialog that takes keys: no input box is under it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dialog {
    /// From the heading to the options. Empty if the heading has been pushed off the screen.
    text: Vec<String>,
    options: Vec<String>,
    is_numbered: bool,
    focus: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Press {
    pub bytes: String,
    /// This key answers. Any other only moves towards it.
    pub is_last: bool,
}

fn last(bytes: impl Into<String>) -> Option<Press> {
    Some(Press { bytes: bytes.into(), is_last: true })
}

fn step(bytes: impl Into<String>) -> Option<Press> {
    Some(Press { bytes: bytes.into(), is_last: false })
}

/// Without what wrapping adds.
pub(crate) fn squeeze(text: &str) -> String {
    text.chars().filter(|&c| !c.is_whitespace() && c != '│').collect()
}

fn indent(row: &str) -> usize {
    row.chars().take_while(|&c| c == ' ').count()
}

/// Whatever the agent wrote is indented, so a rule in the first column is Claude Code's own.
fn is_inner_rule(row: &str) -> bool {
    row.starts_with("╌╌╌")
}

impl Dialog {
    /// `rows` is a screen with a dialog and no input box. `None` if its end has not been drawn.
    pub(crate) fn read(rows: &[String]) -> Option<Dialog> {
        let top = rows.iter().rposition(|row| row.starts_with("───") || row.starts_with("▔▔▔"));
        let mut rows: Vec<&str> =
            rows[top.map_or(0, |top| top + 1)..].iter().map(|row| row.trim_end()).collect();
        rows.retain(|row| !row.is_empty());
        let tail =
            rows.iter().rposition(|row| row.trim_start().starts_with("╌╌╌")).map_or(0, |rule| rule + 1);
        let text = |end: usize| rows[..top.map_or(0, |_| end)].iter().map(|row| row.to_string()).collect();
        let mut pointed = (tail..rows.len()).filter(|&row| rows[row].trim_start().starts_with("❯ "));
        let (Some(focus_row), None) = (pointed.next(), pointed.next()) else {
            return Some(Dialog { text: text(rows.len()), ..Dialog::default() });
        };
        let column = indent(rows[focus_row]) + 2;
        let is_inside = |&row: &usize| row == focus_row || indent(rows[row]) >= column;
        let first = (tail..=focus_row).rev().take_while(is_inside).last()?;
        let end = (focus_row..rows.len()).take_while(is_inside).last()? + 1;
        let mut dialog = Dialog { text: text(first), ..Dialog::default() };
        for (row, words) in rows.iter().enumerate().take(end).skip(first) {
            let words = words.trim_start_matches([' ', '❯']);
            if row != focus_row && indent(rows[row]) > column {
                *dialog.options.last_mut()? += &format!(" {words}");
                continue;
            }
            let label = words.strip_prefix(&format!("{}. ", dialog.options.len() + 1));
            dialog.is_numbered |= row == first && label.is_some();
            dialog.focus = if row == focus_row { dialog.options.len() } else { dialog.focus };
            dialog.options.push(if dialog.is_numbered { label? } else { words }.to_owned());
        }
        (end < rows.len()).then_some(dialog)
    }

    pub fn options(&self) -> &[String] {
        &self.options
    }

    fn heading(&self) -> &str {
        self.text.first().map_or("", |row| row.trim())
    }

    fn known(&self) -> Option<(&str, &str)> {
        let (_, allow, deny) = KNOWN.iter().find(|(heading, ..)| self.heading().starts_with(heading))?;
        self.position(allow).map(|_| (*allow, *deny))
    }

    fn is_auto_mode_notice(&self) -> bool {
        let (heading, footer) = AUTO_MODE_NOTICE;
        self.heading().starts_with(heading) && squeeze(&self.text.concat()).contains(&squeeze(footer))
    }

    pub fn is_known(&self) -> bool {
        self.known().is_some() || self.is_auto_mode_notice()
    }

    /// As a request of its own, for a dialog that no hook has told of.
    pub fn content(&self) -> Content {
        let rows: Vec<&str> =
            self.text.iter().filter(|row| !is_inner_rule(row)).map(|row| row.trim()).collect();
        let summary = if self.heading().starts_with("Trust this") {
            &rows[..rows.len().min(2)]
        } else {
            &rows[..rows.len().min(1)]
        };
        Content {
            kind: Kind::Dialog { is_known: self.is_known() },
            summary: summary.join(" "),
            body: rows.join("\n"),
            format: Format::Text,
            notes: Vec::new(),
        }
    }

    /// Whether this could be the dialog of `request`. It is only if it could be no other's.
    pub fn fits(&self, request: &Request) -> bool {
        let text = squeeze(&self.text.concat());
        match (&request.content.kind, &request.call) {
            (Kind::Dialog { is_known: false }, _) => !self.is_known(),
            (Kind::Dialog { .. }, _) if self.is_auto_mode_notice() => {
                request.content.summary == self.heading()
            }
            (Kind::Dialog { .. }, _) => self.is_known() && text == squeeze(&request.content.body),
            (Kind::Plan, _) => text.starts_with("Readytocode?"),
            (Kind::Question(questions), _) => match (&questions[..], self.options.split_last()) {
                // The last option is for free text, and shows what has been typed there.
                ([it], Some((_, options))) => {
                    let is_shown = |(shown, choice): (&String, &fleet::request::Choice)| {
                        squeeze(shown) == squeeze(&[&*choice.label, &choice.description].concat())
                    };
                    self.heading().starts_with("Ask ")
                        && text.ends_with(&squeeze(&it.question))
                        && options.len() == it.options.len()
                        && options.iter().zip(&it.options).all(is_shown)
                }
                _ => false,
            },
            (Kind::Permission, Some(call)) => self.shows(call),
            _ => false,
        }
    }

    /// Whether it is headed as a dialog for such a call, and has the same subject.
    pub fn shows(&self, call: &Call) -> bool {
        !self.options.is_empty() && self.compare(call) == Some(true)
    }

    fn compare(&self, call: &Call) -> Option<bool> {
        let first = self.text.iter().position(|row| is_inner_rule(row))?;
        let end = self.text.iter().rposition(|row| is_inner_rule(row))?;
        let above = squeeze(&self.text.get(1..first)?.concat());
        let body = squeeze(&self.text.get(first + 1..end)?.concat());
        let is_headed = |headings: &[&str]| headings.iter().any(|it| self.heading().starts_with(it));
        let is_from_subagent = self.heading().contains(" · from ");
        let subject = subject(&call.input).map(|(_, subject)| squeeze(subject));
        // A path is shown from the working folder or from home.
        let is_path = |shown: &str| {
            let shown = shown.trim_start_matches("../").trim_start_matches("~/").trim_start_matches('/');
            subject.as_ref().is_some_and(|path| path.ends_with(&format!("/{shown}")))
        };
        let own = HEADINGS.iter().find(|(tool, _)| *tool == call.tool);
        let is_its_kind = own.map_or(!HEADINGS.iter().any(|(_, it)| is_headed(it)), |(_, it)| is_headed(it));
        let is_its_subject = match &*call.tool {
            "Bash" => Some(body) == subject,
            "Edit" | "MultiEdit" | "Write" => is_path(&above),
            "Read" => is_path(body.strip_prefix("Read(")?.split(['·', ')']).next()?),
            "WebFetch" => body.starts_with(&format!("url:{}prompt:", subject?)),
            tool if let Some(name) = tool.strip_prefix("mcp__") => {
                let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
                let mut values = call.input.as_object()?.values().filter_map(|it| it.as_str());
                letters(&above).starts_with(&letters(name))
                    && values.all(|it| letters(&body).contains(&letters(it)))
            }
            _ => body.contains(&subject?),
        };
        Some(is_its_kind && is_its_subject && is_from_subagent != call.agent.is_empty())
    }

    /// The one option with this label.
    fn position(&self, label: &str) -> Option<usize> {
        let mut found = (0..self.options.len()).filter(|&index| is_label(&self.options[index], label));
        found.next().filter(|_| found.next().is_none())
    }

    fn choose(&self, index: usize) -> Option<Press> {
        match index.cmp(&self.focus) {
            _ if self.is_numbered => last(char::from_digit(index as u32 + 1, 10)?),
            std::cmp::Ordering::Equal => last(ENTER),
            std::cmp::Ordering::Less => step(UP),
            std::cmp::Ordering::Greater => step(DOWN),
        }
    }

    /// The next key towards `answer`, in the dialog of a request of this kind.
    pub fn press(&self, kind: &Kind, answer: &Answer) -> Option<Press> {
        let pick = |label: &str| self.choose(self.position(label)?);
        let focused = self.options.get(self.focus).map_or("", String::as_str);
        match (kind, answer) {
            (Kind::Dialog { .. }, Answer::Allow(_)) if self.is_auto_mode_notice() => last(ENTER),
            (Kind::Dialog { .. }, Answer::Deny(None)) if self.is_auto_mode_notice() => last(ESCAPE),
            (Kind::Dialog { .. }, Answer::Allow(_)) => pick(self.known()?.0),
            (Kind::Dialog { .. }, Answer::Deny(None)) => pick(self.known()?.1),
            (Kind::Dialog { is_known: true }, Answer::Reply(labels)) => pick(labels.first()?),
            (Kind::Permission, Answer::Deny(Some(reason))) => self.explain(focused, reason),
            // Any other row may be a field, which would take the key for text.
            (Kind::Permission, _) if !matches!(focused, "Yes" | "No") => None,
            (Kind::Permission, Answer::Allow(_)) => pick("Yes"),
            (Kind::Permission, Answer::Deny(None)) => {
                pick(if self.has_fields() { "No" } else { NO_AND_TELL })
            }
            (Kind::Plan, _) if !focused.starts_with("Yes, ") => None,
            (Kind::Plan, Answer::Allow(_)) => pick("Yes, manually approve edits"),
            (Kind::Plan, Answer::Reply(labels)) => pick(labels.first().filter(|it| it.starts_with("Yes"))?),
            (Kind::Permission, Answer::Reply(labels)) => pick(labels.first()?),
            (Kind::Question(_), _) if self.focus + 1 == self.options.len() => None,
            (Kind::Question(questions), Answer::Reply(replies)) => {
                let options = &questions.first().filter(|it| !it.multi_select)?.options;
                self.choose(options.iter().position(|it| Some(&it.label) == replies.first())?)
            }
            (Kind::Plan | Kind::Question(_), Answer::Deny(None)) => last(ESCAPE),
            _ => None,
        }
    }

    /// Whether Tab turns "Yes" and "No" into fields for a message.
    fn has_fields(&self) -> bool {
        !self.heading().starts_with("Fetch")
    }

    /// Up to "No", Tab for its field, the reason, Enter.
    fn explain(&self, focused: &str, reason: &str) -> Option<Press> {
        let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
        match focused {
            _ if !self.has_fields() || reason.chars().count() > MAX_REASON_CHARS => None,
            "Yes" if self.options.last()? == "No" => step(UP),
            "No" => step("\t"),
            _ if is_label(focused, &format!("No, {reason}")) => last(ENTER),
            NO_AND_TELL | "No, tell Claude what to do differently" => {
                step(format!("\x1b[200~{reason}\x1b[201~"))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
