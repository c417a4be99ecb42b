//! A unified diff as files and rows, with the words that changed marked.

use std::ops::Range;
use std::time::{Duration, Instant};

use fleet::text::printable_lines;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use similar::{ChangeTag, TextDiff};

use super::look;
use super::syntax::Highlighter;

/// Longer lines get no marks.
const MAX_MARKED: usize = 400;
/// After this, the rest of a file gets no marks and no colours.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct File {
    pub path: String,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub kind: Kind,
    /// In the new file or, for a removed line, in the old.
    pub number: usize,
    /// Without its sign, and safe to show.
    pub text: String,
    styles: Vec<(Range<usize>, Style)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Hunk,
    Same,
    Added,
    Removed,
    /// Such as that the file is new or binary.
    Note,
    /// A reviewer's, about the line of this number.
    Finding {
        is_blocking: bool,
    },
}

pub fn parse(diff: &str) -> Vec<File> {
    let (mut files, mut is_in_hunk, mut old, mut new) = (Vec::<File>::new(), false, 0, 0);
    for line in printable_lines(diff) {
        let names = line.strip_prefix("diff --git ");
        if names.is_some() || files.is_empty() {
            // Both names are the same.
            let name = names
                .map_or(line.get(4..), |names| names.get(names.len() / 2 + 1..)?.trim_matches('"').get(2..));
            files.push(File { path: name.unwrap_or_default().to_owned(), rows: Vec::new() });
            is_in_hunk = false;
            continue;
        }
        let start = |sign: char| {
            line.split(' ').find_map(|it| it.strip_prefix(sign)?.split(',').next()?.parse().ok())
        };
        let (kind, number, text) = match line.as_bytes().first() {
            Some(b'@') => {
                (is_in_hunk, old, new) = (true, start('-').unwrap_or(0), start('+').unwrap_or(0));
                (Kind::Hunk, new, &*line)
            }
            Some(b'+' | b'-') if !is_in_hunk => continue,
            Some(b'+') => (Kind::Added, new, &line[1..]),
            Some(b'-') => (Kind::Removed, old, &line[1..]),
            Some(b' ') => (Kind::Same, new, &line[1..]),
            _ if line.starts_with("Binary files ") => (Kind::Note, 0, "It is binary, so it is not shown."),
            _ if line.starts_with("Files ") => {
                (Kind::Note, 0, "It is too large to show, unreadable, or one of too many.")
            }
            _ => (Kind::Note, 0, &*line),
        };
        old += usize::from(matches!(kind, Kind::Same | Kind::Removed));
        new += usize::from(matches!(kind, Kind::Same | Kind::Added));
        let row = Row::new(kind, number, text.to_owned());
        files.last_mut().into_iter().for_each(|file| file.rows.push(row.clone()));
    }
    files
}

pub fn count_lines(diff: &str) -> Vec<repo::FileChange> {
    let count = |it: File| repo::FileChange {
        added: it.count(Kind::Added),
        removed: it.count(Kind::Removed),
        path: it.path,
    };
    parse(diff).into_iter().map(count).collect()
}

impl File {
    pub fn count(&self, kind: Kind) -> usize {
        self.rows.iter().filter(|row| row.kind == kind).count()
    }

    /// Slow: see [`super::syntax`].
    pub fn colour(&mut self) {
        let (mut highlighter, deadline) = (None, Instant::now() + PATIENCE);
        for row in self.rows.iter_mut().take_while(|_| Instant::now() < deadline) {
            match row.kind {
                Kind::Hunk => highlighter = Highlighter::for_file(&self.path),
                Kind::Same | Kind::Added => {
                    row.styles.extend(highlighter.iter_mut().flat_map(|it| it.line(&row.text)))
                }
                Kind::Removed | Kind::Note | Kind::Finding { .. } => {}
            }
        }
    }

    /// Pairs the lines of each run of removals with those that are added next, in the first `rows` rows.
    pub fn mark_words(&mut self, rows: usize) {
        let rows = rows.min(self.rows.len());
        let is_one_change = |a: &Row, b: &Row| {
            matches!(
                (a.kind, b.kind),
                (Kind::Removed, Kind::Removed | Kind::Added) | (Kind::Added, Kind::Added)
            )
        };
        for change in self.rows[..rows].chunk_by_mut(is_one_change) {
            let (removed, added) =
                change.split_at_mut(change.partition_point(|row| row.kind == Kind::Removed));
            removed.iter_mut().zip(added).for_each(|(old, new)| mark(old, new));
        }
    }
}

fn words(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.as_bytes()
        .chunk_by(|a, b| is_word(a) && is_word(b))
        .filter_map(|it| str::from_utf8(it).ok())
        .collect()
}

fn mark(old: &mut Row, new: &mut Row) {
    if old.text.len().max(new.text.len()) > MAX_MARKED {
        return;
    }
    let (old_words, new_words) = (words(&old.text), words(&new.text));
    let diff = TextDiff::from_slices(&old_words, &new_words);
    // Lines with little in common are simply different lines.
    let (mut old_at, mut new_at) = (0, 0);
    for change in diff.iter_all_changes().filter(|_| diff.ratio() >= 0.5).collect::<Vec<_>>() {
        let (len, tag) = (change.value().len(), change.tag());
        match tag {
            ChangeTag::Delete => old.styles.push((old_at..old_at + len, look::BAD.reversed())),
            ChangeTag::Insert => new.styles.push((new_at..new_at + len, look::GOOD.not_dim().reversed())),
            ChangeTag::Equal => {}
        }
        old_at += if tag == ChangeTag::Insert { 0 } else { len };
        new_at += if tag == ChangeTag::Delete { 0 } else { len };
    }
}

impl Row {
    pub fn new(kind: Kind, number: usize, text: String) -> Row {
        Row { kind, number, text, styles: Vec::new() }
    }

    pub fn is_finding(&self) -> bool {
        matches!(self.kind, Kind::Finding { .. })
    }

    pub fn sign(&self) -> Span<'static> {
        match self.kind {
            Kind::Added => Span::styled("+", look::GOOD.bold()),
            Kind::Removed => Span::styled("-", look::BAD.bold()),
            Kind::Finding { .. } => Span::styled("│", look::ASK.bold()),
            _ => " ".into(),
        }
    }

    pub fn line(&self) -> Line<'static> {
        let base = match self.kind {
            Kind::Added => look::GOOD,
            Kind::Removed => look::BAD,
            Kind::Hunk => look::ACCENT.dim(),
            Kind::Note => look::DIM.italic(),
            Kind::Finding { is_blocking: true } => look::ASK.bold(),
            Kind::Finding { is_blocking: false } => look::ASK,
            Kind::Same => Style::new(),
        };
        let mut ends: Vec<usize> =
            self.styles.iter().flat_map(|(it, _)| [it.start, it.end]).chain([0, self.text.len()]).collect();
        ends.sort_unstable();
        ends.dedup();
        let span = |pair: &[usize]| {
            let styles = self.styles.iter().filter(|(range, _)| range.contains(&pair[0]));
            Some(Span::styled(
                self.text.get(pair[0]..pair[1])?.to_owned(),
                styles.fold(base, |all, it| all.patch(it.1)),
            ))
        };
        ends.windows(2).filter_map(span).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_have_their_numbers_and_changed_words_their_marks() {
        let diff = "diff --git a/a b.rs b/a b.rs\n--- a/a b.rs\n+++ b/a b.rs\n@@ -7,2 +9,2 @@\n let a;\n--- x = old;\n+-- x = new;\n";
        let mut file = parse(diff).remove(0);
        file.mark_words(usize::MAX);
        assert_eq!(
            (&*file.path, file.rows.iter().map(|it| it.number).collect()),
            ("a b.rs", vec![9, 9, 8, 10])
        );
        let marked = |row: &Row| {
            row.styles.iter().map(|(range, _)| row.text[range.clone()].to_owned()).collect::<String>()
        };
        assert_eq!([marked(&file.rows[2]), marked(&file.rows[3])], ["old", "new"]);
        file.colour();
        assert_eq!(file.rows[1].line().spans[0], Span::styled("let", look::ASK));
    }
}
