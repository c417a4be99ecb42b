//! Finding the bullets in Markdown.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::decisions::fold;
use crate::text::{one_line, shorten};

/// A refusal quotes this many entries at most.
const MAX_QUOTED: usize = 5;

/// A bullet at any depth, without those under it.
pub struct Entry {
    /// Its whole lines, with their ends.
    pub lines: Range<usize>,
    /// From its first word to its last.
    pub body: Range<usize>,
    /// The body, on one line.
    pub text: String,
    pub has_children: bool,
}

pub fn unwrapped(body: &str) -> String {
    body.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Text from an agent, who may have written the bullet too.
pub fn bare(text: &str) -> String {
    let text = unwrapped(text);
    ["- ", "* ", "+ ", "• "].iter().find_map(|bullet| text.strip_prefix(bullet)).unwrap_or(&text).to_owned()
}

pub fn parse(text: &str) -> Vec<Entry> {
    // Every offset stays as it is.
    let text = &text.replace("\r\n", " \n").replace('\r', "\n").replace('\u{a0}', "  ");
    let items = Parser::new(text).into_offset_iter().filter(|it| it.0 == Event::Start(Tag::Item));
    let starting_a_line = items.filter_map(|(_, item)| {
        let marker = item.end - text[item.clone()].trim_start().len();
        let before = text[..marker].trim_end_matches([' ', '\t']);
        (before.is_empty() || before.ends_with('\n')).then_some((before.len(), marker..item.end))
    });
    let items: Vec<(usize, Range<usize>)> = starting_a_line.collect();
    let entry = |(index, (line, item)): (usize, &(usize, Range<usize>))| {
        let next = items.get(index + 1);
        let own = text[item.start..next.map_or(item.end, |it| it.0.min(item.end))].trim_end();
        let (end, body) = (item.start + own.len(), own.split_once(char::is_whitespace)?.1.trim_start());
        let line_end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
        Some(Entry {
            lines: *line..line_end,
            body: end - body.len()..end,
            text: unwrapped(body),
            has_children: next.is_some_and(|it| it.1.start < item.end),
        })
    };
    items.iter().enumerate().filter_map(entry).collect()
}

/// The last one that says just this.
pub fn saying<'a>(entries: &'a [Entry], text: &str) -> Option<&'a Entry> {
    let key = |text: &str| fold(text).trim_end_matches('.').to_owned();
    let wanted = key(text);
    entries.iter().rfind(|it| key(&it.text) == wanted)
}

pub fn having<'a>(entries: &'a [Entry], words: &str) -> Vec<&'a Entry> {
    let words = fold(&bare(words));
    entries.iter().filter(|it| fold(&it.text).contains(&words)).collect()
}

/// The one that has these words. One that has no others is meant before any that has.
pub fn quoted<'a>(entries: &'a [Entry], words: &str) -> Result<&'a Entry, String> {
    let found = having(entries, words);
    match (saying(entries, &bare(words)), &found[..]) {
        (Some(entry), _) | (None, &[entry]) => Ok(entry),
        (None, []) if entries.is_empty() => Err("it has no entries; an entry is a bullet".into()),
        (None, []) => Err(format!(
            "no entry has those words; quote one as it reads now. The last are {}",
            listed(entries.iter().rev())
        )),
        (None, _) => Err(format!(
            "{} entries have those words; quote more of the one that you mean: {}",
            found.len(),
            listed(found.iter().copied())
        )),
    }
}

fn listed<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let quotes = entries.take(MAX_QUOTED).map(|it| format!("\"{}\"", shorten(&one_line(&it.text), 200)));
    quotes.collect::<Vec<_>>().join(", ")
}
