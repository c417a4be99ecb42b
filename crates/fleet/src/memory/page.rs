//! One file of memory. A change to an entry leaves every other byte as it is.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::entries::{Entry, bare, having, parse, quoted, saying};
use super::{Change, Place, Removed};
use crate::text::{decode, printable_lines};

const ENDS: [char; 2] = ['\r', '\n'];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// The byte order mark, if it has one.
    mark: Vec<u8>,
    text: String,
    /// The first line that is not text. Such a file is read as far as it can be, and never written.
    bad_line: Option<usize>,
}

fn with_plain_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Page {
    pub fn decode(bytes: &[u8]) -> Page {
        let mark = bytes[..Encoding::for_bom(bytes).map_or(0, |it| it.1)].to_vec();
        let (text, bad) = match decode(bytes) {
            Ok(text) => (text, '\0'),
            Err(text) => (text, char::REPLACEMENT_CHARACTER),
        };
        let bad_line = text.find(bad).map(|at| 1 + text[..at].matches('\n').count());
        Page { mark, text, bad_line }
    }

    pub fn encode(&self) -> Vec<u8> {
        let units = self.text.encode_utf16();
        let text = match Encoding::for_bom(&self.mark).map(|it| it.0) {
            Some(it) if it == UTF_16LE => units.flat_map(u16::to_le_bytes).collect(),
            Some(it) if it == UTF_16BE => units.flat_map(u16::to_be_bytes).collect(),
            _ => self.text.as_bytes().to_vec(),
        };
        [self.mark.clone(), text].concat()
    }

    pub fn flaw(&self) -> Option<String> {
        self.bad_line.map(|line| format!("line {line} is not UTF-8 text; save the file as UTF-8"))
    }

    /// All of it, safe to print.
    pub fn plain(&self) -> String {
        let text = with_plain_ends(&self.text).replace('\u{a0}', " ");
        let text: String =
            printable_lines(text.trim_end()).map(|it| it.trim_end().to_owned() + "\n").collect();
        text.trim_start_matches('\n').to_owned()
    }

    pub fn chars(&self) -> usize {
        self.plain().chars().count()
    }

    /// As an agent is shown it: within the place's limit, and with any notice within `max_chars`.
    pub fn told(&self, place: &Place, max_chars: usize) -> String {
        const NOTICE_CHARS: usize = 300;
        let (mut text, limit) = (self.plain(), place.limit());
        if let Some((at, _)) = text.char_indices().nth(limit.min(max_chars.saturating_sub(NOTICE_CHARS))) {
            let end = text[..at].rfind('\n').filter(|&end| end > at / 2).unwrap_or(at);
            text = format!(
                "{}\n[fm] The rest is cut: {place} has {} characters, and its limit is {limit}.\n",
                &text[..end],
                text.chars().count()
            );
        }
        text.extend(self.flaw().map(|flaw| format!("[fm] Tell the person of {place}: {flaw}.\n")));
        text
    }

    /// The change is empty if the entry is there already.
    pub fn remember(&mut self, text: &str, replaces: Option<&str>, limit: usize) -> Result<Change, String> {
        let (text, entries, before) = (bare(text), parse(&self.text), self.chars());
        let same = saying(&entries, &text);
        let old = match replaces.map(|words| quoted(&entries, words)).transpose() {
            // The call has been made before.
            Err(_) if same.is_some() && having(&entries, replaces.unwrap_or_default()).is_empty() => None,
            old => old?,
        };
        let change = match (old, same) {
            (None, Some(_)) => Change::default(),
            (Some(old), _) if old.text == text => Change::default(),
            (Some(old), Some(same)) if old.lines != same.lines => self.remove(old)?,
            (Some(old), _) => {
                let removed = Some(self.removed(old));
                self.splice(old.body.clone(), &text, Some(old), Some(&text))?;
                Change { removed, added: Some(text) }
            }
            (None, None) => {
                self.append(&text)?;
                Change { removed: None, added: Some(text) }
            }
        };
        match self.chars() {
            after if after > limit.max(before) => Err(format!(
                "it would have {after} characters, and its limit is {limit}; forget entries, merge some with \
                 replaces, or keep detail in a topic, and then call again"
            )),
            _ => Ok(change),
        }
    }

    pub fn forget(&mut self, words: &str) -> Result<Change, String> {
        self.remove(quoted(&parse(&self.text), words)?)
    }

    /// Reverts one change, whatever else has changed since.
    pub fn undo(&mut self, change: &Change) -> Result<(), String> {
        let entries = parse(&self.text);
        let gone =
            "its entry has been changed or removed since; undo the later edit first, or use `fm memory edit`";
        let added = change.added.as_ref().map(|text| saying(&entries, text).ok_or(gone)).transpose()?;
        let is_missing = |old: &&Removed| {
            saying(&entries, &old.text()).is_none_or(|it| added.is_some_and(|added| added.lines == it.lines))
        };
        match (added, change.removed.as_ref().filter(is_missing)) {
            (Some(new), Some(old)) => {
                self.splice(new.body.clone(), &self.adapted(old, &old.body), Some(new), Some(&old.text()))
            }
            (Some(new), None) => self.remove(new).map(drop),
            (None, Some(old)) => self.put_back(old),
            (None, None) => Err("its entry is back already".into()),
        }
    }

    /// Whether it is as `change` leaves it, or as undoing that does.
    pub fn shows(&self, change: &Change, is_undone: bool) -> bool {
        let entries = parse(&self.text);
        let has = |text: &str| entries.iter().any(|it| it.text == text);
        change.added.as_ref().is_none_or(|it| has(it) != is_undone)
            && change.removed.as_ref().is_none_or(|it| has(&it.text()) == is_undone)
    }

    /// What goes with an entry. A file that has no line end at its end keeps having none.
    fn extent(&self, entry: &Entry) -> Range<usize> {
        let (before, Range { start, end }) = (&self.text[..entry.lines.start], entry.lines.clone());
        let line_end = ["\r\n", "\n", "\r"].into_iter().find(|it| before.ends_with(it)).unwrap_or_default();
        if self.text[..end].ends_with(ENDS) { start..end } else { start - line_end.len()..end }
    }

    fn removed(&self, entry: &Entry) -> Removed {
        let Range { start, end } = self.extent(entry);
        let (before, rest) = (&self.text[..start], &self.text[end..]);
        let blank = rest.len() - rest.trim_start().len();
        Removed {
            after: before[before.trim_end().rfind(ENDS).map_or(0, |at| at + 1)..].to_owned(),
            next: rest[..rest[blank..].find(ENDS).map_or(rest.len(), |at| blank + at)].to_owned(),
            marker: self.text[start..entry.body.start].to_owned(),
            body: self.text[entry.body.clone()].to_owned(),
            tail: self.text[entry.body.end..end].to_owned(),
            line_end: self.line_end().to_owned(),
        }
    }

    /// A part of `old`, with other line ends if the file has been saved with those since.
    fn adapted(&self, old: &Removed, part: &str) -> String {
        match self.text.contains(ENDS) && old.line_end != self.line_end() {
            true => with_plain_ends(part).replace('\n', self.line_end()),
            false => part.to_owned(),
        }
    }

    fn remove(&mut self, entry: &Entry) -> Result<Change, String> {
        if entry.has_children {
            return Err(
                "that entry has others under it, which would lose their meaning; take those out first".into(),
            );
        }
        let removed = Some(self.removed(entry));
        self.splice(self.extent(entry), "", Some(entry), None)?;
        Ok(Change { removed, added: None })
    }

    /// Beside a line that was its neighbour, or else at the end.
    fn put_back(&mut self, old: &Removed) -> Result<(), String> {
        let (after, next) = (self.adapted(old, &old.after), self.adapted(old, &old.next));
        let lines = self.adapted(old, &[&*old.marker, &old.body, &old.tail].concat());
        let find = |lines: &str| {
            let mut places = self.text.match_indices(lines).map(|it| it.0);
            places.find(|&at| at == 0 || self.text[..at].ends_with(ENDS))
        };
        let places =
            [find(&after).map(|at| at + after.len()), find(&next).filter(|_| !next.trim().is_empty())];
        match places
            .into_iter()
            .flatten()
            .any(|at| self.splice(at..at, &lines, None, Some(&old.text())).is_ok())
        {
            true => Ok(()),
            false => self.append(&old.text()),
        }
    }

    fn append(&mut self, text: &str) -> Result<(), String> {
        let starts = parse(&self.text).into_iter().rev().map(|it| &self.text[it.lines.start..]);
        let bullet = starts.filter_map(|it| it.chars().next()).find(|&it| "-*+".contains(it)).unwrap_or('-');
        let (end, at) = (self.line_end(), self.text.len());
        let is_open = !self.text.is_empty() && !self.text.ends_with(ENDS);
        let line = if is_open { format!("{end}{bullet} {text}") } else { format!("{bullet} {text}{end}") };
        // HTML goes on until a blank line.
        self.splice(at..at, &line, None, Some(text))
            .or_else(|_| self.splice(at..at, &format!("{end}{line}"), None, Some(text)))
    }

    fn line_end(&self) -> &'static str {
        let first = self.text.find(ENDS).map_or("", |at| &self.text[at..]);
        ["\r\n", "\r"].into_iter().find(|end| first.starts_with(end)).unwrap_or("\n")
    }

    /// Puts `with` in place of `range`, if all that this does to the entries is that one `goes` and one `comes`.
    fn splice(
        &mut self,
        range: Range<usize>,
        with: &str,
        goes: Option<&Entry>,
        comes: Option<&str>,
    ) -> Result<(), String> {
        if let Some(flaw) = self.flaw() {
            return Err(flaw);
        }
        let mut text = self.text.clone();
        text.replace_range(range, with);
        let sorted = |text: &str, more: Option<&str>| {
            let mut all: Vec<String> =
                parse(text).into_iter().map(|it| it.text).chain(more.map(Into::into)).collect();
            all.sort();
            all
        };
        if sorted(&self.text, comes) != sorted(&text, goes.map(|it| &*it.text)) {
            return Err(
                "that would not read as one bullet, or would change how others read, as in a code block \
                        that is never closed; use plain words, or have the person look with `fm memory edit`"
                    .into(),
            );
        }
        self.text = text;
        Ok(())
    }
}
