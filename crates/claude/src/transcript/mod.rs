//! Claude Code's transcripts: a JSON record on each line.
//!
//! The format is not documented and keeps growing, so records of an unknown kind or shape, and a line that is
//! still being written, are passed over.

mod entry;
mod finder;
mod receipt;
mod summary;
mod tally;

use std::ops::Range;
use std::path::Path;

pub use self::receipt::{Receipt, receipt};
pub use entry::{Entry, Record, Speaker};
pub use finder::{Finder, Hit};
pub use summary::Summary;
pub use tally::Tally;

/// Claude Code cuts a longer name here, and adds a hash.
const MAX_PROJECT_NAME: usize = 200;

/// Whether the folder of this name, under `projects/`, is for conversations that started in `cwd`.
pub fn is_project_of(name: &str, cwd: &Path) -> bool {
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    let wanted: Vec<u8> = cwd.to_string_lossy().encode_utf16().map(plain).collect();
    match wanted.len() > MAX_PROJECT_NAME {
        true => name.as_bytes().starts_with(&wanted[..MAX_PROJECT_NAME]),
        false => name.as_bytes() == wanted,
    }
}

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
