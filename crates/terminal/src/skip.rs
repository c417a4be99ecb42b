//! Under a flood most lines scroll away before anyone could look at them, so the screen model need
//! not see them. History is stored as raw bytes and loses nothing by this, and when it is rendered, plain
//! lines need no screen either.

use crate::pen::{WHOLE_PEN, parts_set};
use crate::token::{self, ESC, Token};

/// Cuts `bytes[start..]` down to its last `keep` lines and the SGR sequences that make up their pen.
///
/// That part must hold only text, SGR and in-line erases, for a screen with no scroll region.
pub fn drop_unseen_lines(bytes: &mut Vec<u8>, start: usize, keep: usize) {
    let run = &bytes[start..];
    // After a CR LF the column is known, whatever came before.
    let mut line_ends = memchr::memrchr_iter(b'\n', run).skip(keep);
    let Some(line_end) = line_ends.find(|&at| at > 0 && run[at - 1] == b'\r') else { return };
    let dropped = &run[..line_end - 1];

    let mut needed = Vec::new();
    let mut known = 0;
    for at in memchr::memrchr_iter(ESC, dropped) {
        if let Some((Token::Csi(csi), len)) = token::escape(&dropped[at..])
            && csi.last == b'm'
            && let Some(parts) = parts_set(csi.params).filter(|parts| parts & !known != 0)
        {
            needed.push(&dropped[at..at + len]);
            known |= parts;
            if known == WHOLE_PEN {
                break;
            }
        }
    }
    needed.reverse();
    let (pen, end) = (needed.concat(), start + dropped.len());
    bytes.splice(start..end, pen);
}

pub struct Line {
    pub start: usize,
    /// Its text and a newline, if that is all that a screen would make of it.
    pub text: Option<String>,
}

/// The lines of `bytes[start..]`, which is such a run as [`drop_unseen_lines`] takes.
pub fn plain_lines(bytes: &[u8], mut start: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    while let Some(len) = memchr::memchr(b'\n', &bytes[start..]) {
        lines.push(Line { start, text: bytes[start..start + len].strip_suffix(b"\r").and_then(plain_text) });
        start += len + 1;
    }
    lines
}

fn plain_text(mut line: &[u8]) -> Option<String> {
    let mut text = Vec::with_capacity(line.len() + 1);
    while let Some(at) = memchr::memchr(ESC, line) {
        text.extend_from_slice(&line[..at]);
        let (Token::Csi(csi), len) = token::escape(&line[at..])? else { return None };
        // Erasing what follows the cursor changes nothing on a fresh row.
        if csi.last != b'm' && csi.number(0) != 0 {
            return None;
        }
        line = &line[at + len..];
    }
    text.extend_from_slice(line);
    let text = String::from_utf8(text).ok().filter(|text| !text.contains(char::is_control))?;
    Some(text + "\n")
}
