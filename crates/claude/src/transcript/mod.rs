//! Claude Code's transcripts: a JSON record on each line.
//!
//! The format is not documented and keeps growing, so records of an unknown kind or shape, and a line that is
//! still being written, are passed over.

mod tally;

use std::ops::Range;

pub use tally::Tally;

/// The line around the byte at `at`, without its newline.
fn line_around(lines: &[u8], at: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &lines[..at]).map_or(0, |newline| newline + 1);
    start..memchr::memchr(b'\n', &lines[at..]).map_or(lines.len(), |newline| at + newline)
}

/// The lines that hold `needle`. Finding them costs far less than parsing the others.
fn lines_with<'a>(lines: &'a [u8], needle: &'a str) -> impl Iterator<Item = &'a [u8]> {
    let finder = memchr::memmem::Finder::new(needle);
    let mut from = 0;
    std::iter::from_fn(move || {
        let line = line_around(lines, from + finder.find(&lines[from..])?);
        from = line.end;
        Some(&lines[line])
    })
}
