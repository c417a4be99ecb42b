//! The entries in force. Ours are parsed only when a command names their program, to keep a start quick.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use serde::Serialize;

use crate::entry::Entry;
use crate::pattern;

/// An entry to a line, which starts `{"id":"…","tier":"…",` and then has its command, path or tool.
pub(crate) const SHIPPED: &str = concat!(
    include_str!("../data/floors.jsonl"),
    include_str!("../data/files.jsonl"),
    include_str!("../data/tools.jsonl"),
    include_str!("../data/wrappers.jsonl"),
    include_str!("../data/unix.jsonl"),
    include_str!("../data/git.jsonl"),
    include_str!("../data/forges.jsonl"),
    include_str!("../data/rust.jsonl"),
    include_str!("../data/javascript.jsonl"),
    include_str!("../data/python.jsonl"),
    include_str!("../data/languages.jsonl"),
    include_str!("../data/containers.jsonl"),
    include_str!("../data/clouds.jsonl"),
    include_str!("../data/databases.jsonl"),
    include_str!("../data/guesses.jsonl"),
);

struct Line {
    text: &'static str,
    parsed: OnceLock<Box<Entry>>,
}

impl Line {
    fn entry(&self) -> &Entry {
        self.parsed.get_or_init(|| serde_json::from_str(self.text).expect("a test parses every line"))
    }
}

/// Where each of our entries is.
struct Index {
    lines: Vec<Line>,
    by_program: HashMap<&'static str, Vec<u16>>,
    /// Commands whose program is a pattern.
    loose: Vec<(&'static str, u16)>,
    paths: Vec<u16>,
    tools: Vec<u16>,
}

static OURS: LazyLock<Index> = LazyLock::new(Index::new);

pub struct Set {
    pub(crate) personal: Vec<Entry>,
    pub(crate) disabled: Vec<String>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Listed<'a> {
    #[serde(flatten)]
    pub entry: &'a Entry,
    pub personal: bool,
    /// One that is disabled gives no tier. What it says a command runs or writes still holds, for the floors.
    pub enabled: bool,
}

impl Index {
    fn new() -> Index {
        let mut index = Index {
            lines: Vec::with_capacity(1024),
            by_program: HashMap::with_capacity(1024),
            loose: Vec::new(),
            paths: Vec::new(),
            tools: Vec::new(),
        };
        for (at, text) in (0..).zip(SHIPPED.lines()) {
            let line = Line { text, parsed: OnceLock::new() };
            let mut strings = text.split('"').skip(9).step_by(2);
            match (strings.next(), strings.next()) {
                (Some("path"), _) => index.paths.push(at),
                (Some("tool"), _) => index.tools.push(at),
                (_, command) => index.add(command.unwrap_or_default(), at),
            }
            index.lines.push(line);
        }
        index
    }

    fn add(&mut self, command: &'static str, at: u16) {
        let program = command.split(' ').next().unwrap_or_default();
        if program.starts_with('%') {
            return self.loose.push((program, at));
        }
        for name in program.split('|').map(pattern::file_name) {
            if name.contains('*') {
                self.loose.push((name, at));
            } else {
                self.by_program.entry(name).or_default().push(at);
            }
        }
    }
}

impl Set {
    pub fn shipped() -> Set {
        Set { personal: Vec::new(), disabled: Vec::new() }
    }

    /// The person's entries, then ours.
    pub fn all(&self) -> impl Iterator<Item = Listed<'_>> {
        self.personal().chain(OURS.lines.iter().map(|line| self.ours(line)))
    }

    /// The entries for a program of this name, in the same order.
    pub(crate) fn commands(&self, name: &str) -> Vec<Listed<'_>> {
        let loose = OURS.loose.iter().filter(|(program, _)| pattern::word(program, name)).map(|it| it.1);
        let mut places: Vec<u16> =
            OURS.by_program.get(name).into_iter().flatten().copied().chain(loose).collect();
        places.sort_unstable();
        places.dedup();
        let personal = self.personal().filter(|it| pattern::program(it.entry.program(), name));
        personal.chain(self.at(&places)).collect()
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Entry> {
        let all = self.personal().filter(|it| !it.entry.path.is_empty()).chain(self.at(&OURS.paths));
        all.filter(|it| it.enabled).map(|it| it.entry)
    }

    pub(crate) fn tools(&self) -> impl Iterator<Item = Listed<'_>> {
        let all = self.personal().filter(|it| !it.entry.tool.is_empty()).chain(self.at(&OURS.tools));
        all.filter(|it| it.enabled)
    }

    /// One of our entries.
    pub(crate) fn find(&self, id: &str) -> Option<&Entry> {
        let is_it = |line: &&Line| {
            line.text[r#"{"id":""#.len()..].strip_prefix(id).is_some_and(|it| it.starts_with('"'))
        };
        OURS.lines.iter().find(is_it).map(Line::entry)
    }

    /// An entry's options, with those of the entries that it names.
    pub(crate) fn options<'a>(&'a self, entry: &'a Entry) -> Vec<&'a str> {
        let expand = |option: &'a str| match option.strip_prefix('@') {
            Some(id) => self.find(id).map(|other| self.options(other)).unwrap_or_default(),
            None => vec![option],
        };
        entry.options.split_whitespace().flat_map(expand).collect()
    }

    fn personal(&self) -> impl Iterator<Item = Listed<'_>> {
        self.personal.iter().map(|entry| Listed { entry, personal: true, enabled: self.is_enabled(entry) })
    }

    fn at<'a>(&'a self, places: &[u16]) -> impl Iterator<Item = Listed<'a>> {
        places.iter().map(|&at| self.ours(&OURS.lines[usize::from(at)]))
    }

    fn ours<'a>(&'a self, line: &'a Line) -> Listed<'a> {
        Listed { entry: line.entry(), personal: false, enabled: self.is_enabled(line.entry()) }
    }

    fn is_enabled(&self, entry: &Entry) -> bool {
        !self.disabled.contains(&entry.id)
    }
}
