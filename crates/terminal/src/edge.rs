//! Feeds vt100, stepping in at the few characters that it mishandles.

use unicode_width::UnicodeWidthChar;

use crate::stretch;

/// Stands in a last column that a wide character did not fit in. vt100 marks a row as wrapped only if
/// that cell has contents, and without the mark a line would come apart in history and on a resize.
pub const FILLER: &str = " \u{e01ff}";

pub fn feed<C: vt100::Callbacks>(parser: &mut vt100::Parser<C>, bytes: &[u8]) {
    let Ok(text) = simdutf8::basic::from_utf8(bytes) else {
        return feed(parser, String::from_utf8_lossy(bytes).as_bytes());
    };
    let cols = parser.screen().size().1.get();
    let mut fed = 0;
    stretch::for_each_unusual_char(bytes, |at| {
        let Some(c) = text[at..]
            .chars()
            .next()
            .filter(|&c| matches!(c, '\u{fe0f}' | '\u{fffd}') || c.width() > Some(1))
        else {
            return;
        };
        parser.process(&bytes[std::mem::replace(&mut fed, at)..at]);
        let left = cols.saturating_sub(parser.screen().cursor_position().1);
        match (c, left) {
            // It stands for a byte that is not UTF-8. A terminal gives it a cell, and vt100 none.
            ('\u{fffd}', _) => {
                parser.process(b"?");
                fed += c.len_utf8();
            }
            // This widens the character before it. In the last column vt100 leaves half a wide
            // character behind, and panics when it next writes there.
            ('\u{fe0f}', 0) => fed += c.len_utf8(),
            ('\u{fe0f}', _) => {}
            (_, 1) => parser.process(FILLER.as_bytes()),
            _ => {}
        }
    });
    parser.process(&bytes[fed..]);
}
