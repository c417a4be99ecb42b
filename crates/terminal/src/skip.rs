//! Under a flood most lines scroll away before anyone could look at them, so the screen model need
//! not see them. History is stored as raw bytes and loses nothing by this.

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
