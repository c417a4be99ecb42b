//! What each tab of a project lists.

use fleet::notes::Notes;
use fleet::text::one_line;
use jiff::Timestamp;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde_json::Value;

use crate::tui::model::Model;
use crate::tui::parts::text::{HANG, Lines, padded, plain};
use crate::tui::parts::{look, notes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Checklist,
    Memory,
    Log,
    Decisions,
    Secrets,
    Skills,
    Images,
}

#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    /// The last arguments of a command that is about it.
    pub args: Vec<String>,
    pub name: String,
    pub label: Line<'static>,
    pub note: String,
    pub detail: Lines,
    pub is_undone: bool,
}

/// A field of a listing, whatever its type.
fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn time(at: Timestamp, model: &Model) -> String {
    model.local(at).strftime("%Y-%m-%d %H:%M").to_string()
}

/// `first`, and under it the facts that are not empty.
fn detail(mut first: Lines, facts: &[(&str, String)]) -> Lines {
    first.extend((!first.is_empty()).then(Line::default));
    let facts = facts.iter().filter(|it| !it.1.is_empty());
    first.extend(facts.map(|(label, it)| vec![padded(label, 13).dim(), HANG, one_line(it).into()].into()));
    first
}

impl Entry {
    fn new(name: &str, label: impl Into<Line<'static>>, note: &str, detail: Lines) -> Entry {
        let (args, label) = (vec!["--".into(), name.into()], label.into());
        Entry { args, name: one_line(name), label, note: one_line(note), detail, is_undone: false }
    }

    fn with_flag(mut self, flag: &str, is_set: bool) -> Entry {
        self.args.splice(0..0, is_set.then(|| flag.to_owned()));
        self
    }
}

impl Tab {
    pub const ALL: [Tab; 7] =
        [Tab::Checklist, Tab::Memory, Tab::Log, Tab::Decisions, Tab::Secrets, Tab::Skills, Tab::Images];

    pub fn title(self) -> &'static str {
        ["Checklist", "Memory", "Memory log", "Decisions", "Secrets", "Skills", "Images"][self as usize]
    }

    /// `None` for those that come with the watch.
    pub fn command(self) -> Option<&'static str> {
        match self {
            Tab::Checklist | Tab::Images => None,
            Tab::Memory => Some("memory ls"),
            Tab::Log => Some("memory log"),
            Tab::Decisions => Some("decisions"),
            Tab::Secrets => Some("secret ls"),
            Tab::Skills => Some("skill ls"),
        }
    }

    /// For while it is empty: what it is, and how it is filled.
    pub fn about(self) -> (&'static str, &'static str) {
        match self {
            Tab::Checklist => {
                ("No checklist yet", "The lead keeps the project's to-dos here. Ask it to add one.")
            }
            Tab::Memory => (
                "Nothing is remembered yet",
                "Every new lead and task starts with this Markdown. Tell the lead what to remember, or write it yourself.",
            ),
            Tab::Log => (
                "No changes to memory yet",
                "What an agent remembers or forgets shows here, and you can undo it.",
            ),
            Tab::Decisions => (
                "No decisions yet",
                "The lead logs what it decides and what you answer, so that you are not asked twice.",
            ),
            Tab::Secrets => (
                "No secrets yet",
                "When the lead needs a key, it asks in the inbox. This lists where each value went, and never the value.",
            ),
            Tab::Skills => (
                "No skills yet",
                "A skill is a workflow for this project's agents, from a git repository. The lead may ask for one, or you add it.",
            ),
            Tab::Images => {
                ("No images yet", "Screenshots that agents make for you show here. Ask the lead for one.")
            }
        }
    }

    pub fn of_notes(self, notes: &Notes, model: &Model) -> Vec<Entry> {
        let item = |it: &fleet::notes::Item| {
            let (links, pull) = (notes::links(it), it.pr.clone().unwrap_or_default());
            let facts = [("State", it.state.word().into()), ("For", links.clone()), ("Pull request", pull)];
            let label = vec![notes::sign(it), one_line(&it.text).into()];
            let entry =
                Entry::new(&it.id.to_string(), label, &links, detail(plain(&it.text, Style::new()), &facts));
            Entry { name: format!("Item {}", it.id), ..entry }
        };
        let image = |it: &fleet::notes::Image| {
            let order = it.order.map(|it| it.to_string()).unwrap_or_default();
            let facts = [
                ("Order", order.clone()),
                ("Task", it.task.map(|it| it.to_string()).unwrap_or_default()),
                ("When", time(it.at, model)),
                ("File", model.folder(&it.path.to_string_lossy())),
            ];
            let label = format!("{} {}", it.id, one_line(&it.name));
            Entry::new(&it.id.to_string(), label, &order, detail(plain(&it.name, Style::new()), &facts))
        };
        match self {
            Tab::Images => notes.images.iter().rev().map(image).collect(),
            _ => notes.checklist.iter().map(item).collect(),
        }
    }

    pub fn of_rows(self, rows: &[Value], model: &Model) -> Vec<Entry> {
        let mut entries: Vec<Entry> = rows.iter().map(|it| self.of_row(it, model)).collect();
        match self {
            Tab::Log => entries.reverse(),
            Tab::Memory => entries.sort_by_key(|it| it.args == ["--user"]),
            // One that is in several places has a row for each.
            Tab::Secrets => {
                entries.sort_by(|a, b| a.args.cmp(&b.args));
                entries.dedup_by(|next, first| {
                    let is_same = next.args == first.args;
                    if is_same {
                        first.detail.extend([Line::default()].into_iter().chain(next.detail.drain(..)));
                    }
                    is_same
                });
            }
            _ => {}
        }
        entries
    }

    fn of_row(self, row: &Value, model: &Model) -> Entry {
        let get = |field: &str| text(&row[field]);
        let (id, scope, topic) = (get("id"), get("scope"), get("topic"));
        let when = ("When", get("at").parse().map(|at| time(at, model)).unwrap_or_default());
        let file = match &*topic {
            _ if scope == "user" => "You, in every project",
            "" => "This project",
            topic => topic,
        };
        match self {
            Tab::Memory => {
                let size = format!("{}/{}", get("chars"), get("limit"));
                let mut entry = Entry::new(&topic, one_line(file), &size, Vec::new());
                entry.args.retain(|_| !topic.is_empty());
                Entry { name: one_line(file), ..entry.with_flag("--user", scope == "user") }
            }
            Tab::Log => {
                let signed = |field, sign, style| {
                    let line = |it| Line::styled(format!("{sign} {}", one_line(it)), style);
                    get(field).lines().map(line).collect::<Lines>()
                };
                let lines = [signed("removed", "−", look::BAD), signed("added", "+", look::GOOD)].concat();
                let is_undone = row["undone"] == true;
                let label = format!("{} {}", one_line(&id), lines.last().cloned().unwrap_or_default());
                let facts = [("Memory", file.into()), ("Reason", get("reason")), ("By", get("by")), when];
                let note = if is_undone { "undone" } else { "" };
                Entry { is_undone, ..Entry::new(&id, label, note, detail(lines, &facts)) }
            }
            Tab::Decisions => {
                let label: Vec<Span> =
                    vec![format!("{} ", one_line(&get("key"))).into(), one_line(&get("value")).dim()];
                let facts = [
                    ("Key", get("key")),
                    ("Why", get("why")),
                    ("Scope", scope),
                    ("Order", get("order")),
                    when,
                ];
                Entry::new(&id, label, &id, detail(plain(&get("value"), Style::new()), &facts))
            }
            Tab::Secrets => {
                let facts = [
                    ("Written to", get("sink")),
                    ("Variable", get("variable")),
                    ("Fingerprint", get("fingerprint")),
                    when,
                ];
                Entry::new(&get("key"), one_line(&get("key")), "", detail(Vec::new(), &facts))
            }
            _ => {
                let (name, is_global) = (get("name"), scope == "global");
                let facts = [("Scope", scope), ("Source", get("source")), ("Commit", get("commit"))];
                let lines = detail(plain(&get("description"), Style::new()), &facts);
                Entry::new(&name, one_line(&name), if is_global { "global" } else { "" }, lines)
                    .with_flag("--global", is_global)
            }
        }
    }
}
