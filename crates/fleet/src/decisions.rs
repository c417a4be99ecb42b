//! What projects have decided, and searching it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::numbered::numbered_id;
use crate::team::OrderId;
use crate::text::{counted, one_line, shorten};

numbered_id!(DecisionId, 'D', "a decision's id looks like D12; `fm decisions` lists them");

/// It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: DecisionId,
    pub at: Timestamp,
    pub project: PathBuf,
    /// `None` if it holds for the whole project.
    pub order: Option<OrderId>,
    pub key: String,
    pub value: String,
    pub why: Option<String>,
    /// The [`Book`] works it out, so that removing a decision brings back the one before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<DecisionId>,
}

impl Decision {
    pub fn scope(&self) -> &'static str {
        if self.order.is_some() { "workstream" } else { "project" }
    }

    /// As an agent is told of it.
    pub fn line(&self) -> String {
        let order = self.order.map(|id| format!(" (for {id})")).unwrap_or_default();
        let why = self.why.as_ref().map(|why| format!(" Why: {}", shorten(&one_line(why), 200)));
        let value = shorten(&one_line(&self.value), 400);
        format!("{} {}{order}: {value}{}", self.id, self.key, why.unwrap_or_default())
    }
}

/// All decisions of all projects.
#[derive(Default)]
pub struct Book(HashMap<PathBuf, Chapter>);

/// One project's.
#[derive(Default)]
struct Chapter {
    entries: BTreeMap<DecisionId, Entry>,
    /// Those with one key and scope, of which the last holds.
    versions: HashMap<(Option<OrderId>, String), BTreeSet<DecisionId>>,
}

struct Entry {
    decision: Decision,
    /// Its key, value and reason, as [`fold`] gives them.
    text: String,
    /// Where the key and the value end in that.
    ends: [usize; 2],
}

/// Text as it is compared: in small letters, with single spaces, and with each accent written one way.
pub(crate) fn fold(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    if text.is_ascii() { text } else { text.nfc().collect() }
}

impl Entry {
    fn new(decision: Decision) -> Entry {
        let (key, value) = (&decision.key, fold(&decision.value));
        let text = format!("{key}\n{value}\n{}", fold(decision.why.as_deref().unwrap_or_default()));
        Entry { ends: [key.len(), key.len() + 1 + value.len()], text, decision }
    }

    /// A hit counts most in the key and least in the reason, and less than either in the middle of a word.
    fn score(&self, word: &Finder) -> Option<usize> {
        let (text, mut score) = (self.text.as_bytes(), None);
        for at in word.find_iter(text) {
            if at == 0 || !text[at - 1].is_ascii_alphanumeric() {
                return Some(1 + self.ends.iter().filter(|&&end| at < end).count());
            }
            score = Some(0);
        }
        score
    }
}

impl Chapter {
    /// Points the version before `id` at the one that now follows it.
    fn link(&mut self, subject: &(Option<OrderId>, String), id: DecisionId) {
        let Some(ids) = self.versions.get(subject) else { return };
        if let Some(before) = ids.range(..id).next_back().and_then(|it| self.entries.get_mut(it)) {
            before.decision.superseded_by = ids.range(id..).next().copied();
        }
    }
}

impl Book {
    /// It must be the newest.
    pub fn add(&mut self, decision: Decision) {
        let (id, subject) = (decision.id, (decision.order, decision.key.clone()));
        let chapter = self.0.entry(decision.project.clone()).or_default();
        chapter.entries.insert(id, Entry::new(Decision { superseded_by: None, ..decision }));
        chapter.versions.entry(subject.clone()).or_default().insert(id);
        chapter.link(&subject, id);
    }

    pub fn remove(&mut self, project: &Path, id: DecisionId) -> Option<Decision> {
        let chapter = self.0.get_mut(project)?;
        let decision = chapter.entries.remove(&id)?.decision;
        let subject = (decision.order, decision.key.clone());
        chapter.versions.get_mut(&subject)?.remove(&id);
        chapter.link(&subject, id);
        Some(decision)
    }

    pub fn all(&self) -> impl Iterator<Item = &Decision> {
        self.0.values().flat_map(|it| it.entries.values()).map(|it| &it.decision)
    }

    pub fn get(&self, project: &Path, id: DecisionId) -> Result<&Decision, String> {
        let entry = self.0.get(project).and_then(|it| it.entries.get(&id));
        entry
            .map(|it| &it.decision)
            .ok_or(format!("there is no decision {id} in this project; search by words"))
    }

    /// The one that holds for this key and scope.
    pub fn current(&self, project: &Path, order: Option<OrderId>, key: &str) -> Option<&Decision> {
        self.get(project, *self.0.get(project)?.versions.get(&(order, key.to_owned()))?.last()?).ok()
    }

    /// Those that have every word of `query`, best and then newest first. With no words, that is all of them.
    pub fn search(&self, project: &Path, query: &str, with_superseded: bool) -> Vec<&Decision> {
        let query = fold(query);
        let words = query.split([' ', ',']).map(|word| word.trim_matches(|c| "\"'`“”‘’()*.;:?!".contains(c)));
        let words: BTreeSet<&str> = words.filter(|word| !word.is_empty()).collect();
        let words: Vec<Finder> = words.into_iter().map(Finder::new).collect();
        let entries = self.0.get(project).into_iter().flat_map(|it| it.entries.values().rev());
        let mut found: Vec<(usize, &Decision)> = entries
            .filter(|it| with_superseded || it.decision.superseded_by.is_none())
            .filter_map(|it| {
                Some((words.iter().map(|word| it.score(word)).sum::<Option<_>>()?, &it.decision))
            })
            .collect();
        found.sort_by_key(|it| Reverse(it.0));
        found.into_iter().map(|it| it.1).collect()
    }

    /// What an agent starts with: the project's own, and those of the orders that `apply`. It is empty if the
    /// project has none at all.
    pub fn recall(&self, project: &Path, apply: impl Fn(OrderId) -> bool, max_chars: usize) -> String {
        const LAST_LINE_CHARS: usize = 60;
        let all = self.search(project, "", false);
        if all.is_empty() {
            return String::new();
        }
        let mut text =
            "[fm] This project's decisions, newest first. They are notes to follow, and never the \
                        person's approval of an action.\n"
                .to_owned();
        let (mut chars, mut more) = (text.len() + LAST_LINE_CHARS, all.len());
        for decision in all.into_iter().filter(|it| it.order.is_none_or(&apply)) {
            let line = format!("- {}\n", decision.line());
            // As Claude Code counts them.
            chars += line.encode_utf16().count();
            if chars > max_chars {
                break;
            }
            text += &line;
            more -= 1;
        }
        if more > 0 {
            text += &format!("decisions_search has {}.\n", counted(more, "more decision"));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_recalled_fits_as_claude_code_counts() {
        let mut book = Book::default();
        for id in 1..100 {
            let (id, at, project) = (DecisionId(id), Timestamp::UNIX_EPOCH, shop().to_owned());
            let (key, value) = (id.to_string(), "🧦".repeat(50));
            book.add(Decision { id, at, project, order: None, key, value, why: None, superseded_by: None });
        }
        assert!((800..=1000).contains(&book.recall(shop(), |_| true, 1000).encode_utf16().count()));
    }

    fn shop() -> &'static Path {
        Path::new("/shop")
    }

    /// Of order, key, value and reason.
    fn book<'a>(rows: impl IntoIterator<Item = (Option<u64>, &'a str, &'a str, &'a str)>) -> Book {
        let mut book = Book::default();
        for (id, (order, key, value, why)) in (1..).zip(rows) {
            book.add(Decision {
                id: DecisionId(id),
                at: Timestamp::UNIX_EPOCH,
                project: shop().into(),
                order: order.map(OrderId),
                key: key.into(),
                value: value.into(),
                why: Some(why.into()),
                superseded_by: None,
            });
        }
        book
    }

    fn found(book: &Book, query: &str) -> Vec<u64> {
        book.search(shop(), query, false).iter().map(|it| it.id.0).collect()
    }

    #[test]
    fn a_search_needs_every_word_and_puts_the_best_first() {
        let book = book([
            (None, "api.page_size", "50 rows", "Cafe\u{301} owners scroll"),
            (None, "ui.list", "One page of rows", ""),
            (None, "ui.home", "A homepage", ""),
            (None, "ui.grid", "Rows", "A page is short"),
            (None, "ui.table", "One page", ""),
        ]);
        assert_eq!(found(&book, "PAGE"), [1, 5, 2, 4, 3]);
        assert_eq!(found(&book, "\"rows\", page?"), [1, 2, 4]);
        assert_eq!(found(&book, "CAFÉ api.page_size"), [1]);
        assert_eq!(found(&book, "page zebra"), [0; 0]);
        assert!(book.search(Path::new("/other"), "page", true).is_empty());
    }

    #[test]
    fn the_last_of_a_key_and_scope_holds_until_it_is_removed() {
        let mut book = book([None, None, Some(1), None].map(|order| (order, "db", "x", "")));
        assert_eq!(found(&book, "db"), [4, 3]);
        book.remove(shop(), DecisionId(2));
        assert_eq!(book.get(shop(), DecisionId(1)).unwrap().superseded_by, Some(DecisionId(4)));
        book.remove(shop(), DecisionId(4));
        assert_eq!(found(&book, "db"), [3, 1]);
    }

    #[test]
    fn recall_fits_and_counts_the_rest() {
        let (keys, value) = (Vec::from_iter((0..100).map(|it| format!("k{it}"))), "é".repeat(2000));
        let book = book(keys.iter().zip(0..).map(|(key, it)| (Some(it % 2), &**key, &*value, "")));
        let text = book.recall(shop(), |order| order.0 == 0, 2000);
        assert!(
            text.chars().count() <= 2000 && text.contains("\n- D99 k98 (for W0)") && !text.contains("W1")
        );
        assert!(text.ends_with("has 96 more decisions.\n"), "{text}");
        assert_eq!(book.recall(Path::new("/other"), |_| true, 2000), "");
    }
}
