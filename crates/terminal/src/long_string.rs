//! A string that is passed on before its end has come, so that it cannot be judged whole.

use crate::query::asks;
use crate::token::{self, BEL, C1_LEAD, CAN};
use crate::{Copied, Output, Terminal};

/// Opens a string that means nothing, to swallow the rest of a long one.
pub const OPEN_STRING: &[u8] = b"\x1b]65535;";

pub struct LongString {
    /// Any other is a DCS, such as a sixel image.
    is_osc: bool,
    /// So far, if it is a copy.
    copied: Option<Copied>,
}

impl Terminal {
    /// Returns what has to wait for more.
    pub(crate) fn begin_long_string<'a>(
        &mut self,
        opening: &[u8],
        kind: u8,
        body: &'a [u8],
        out: &mut Output,
    ) -> &'a [u8] {
        // Copies and images, which nothing that follows can make into something else.
        let is_settled = match kind {
            b']' => body.starts_with(b"52;") || body.starts_with(b"1337;File"),
            b'P' => body[..64].iter().any(u8::is_ascii_alphabetic),
            _ => false,
        };
        let is_shown = is_settled && !asks(kind, body);
        out.shown.extend_from_slice(if is_shown { opening } else { OPEN_STRING });
        let copied = (is_shown && kind == b']' && body.starts_with(b"52;")).then(Copied::default);
        self.long_string = Some(LongString { is_osc: kind == b']' || !is_shown, copied });
        self.go_on_with_string(body, out)
    }

    /// Returns what is not part of the long string, if there is one, or has to wait for more.
    pub(crate) fn go_on_with_string<'a>(&mut self, bytes: &'a [u8], out: &mut Output) -> &'a [u8] {
        let Some(LongString { is_osc, copied }) = self.long_string.take() else { return bytes };
        let end = token::string_end(bytes);
        let (mut string, rest) =
            bytes.split_at(end.unwrap_or(bytes.len() - usize::from(bytes.ends_with(&[C1_LEAD]))));
        let copied = copied.and_then(|it| it.and(string));
        // Base64 has none.
        while let Some(at) = is_osc.then(|| memchr::memchr(b'?', string)).flatten() {
            out.shown.extend_from_slice(&string[..at]);
            string = &string[at + 1..];
        }
        out.shown.extend_from_slice(string);
        if end.is_none() {
            self.long_string = Some(LongString { is_osc, copied });
            return rest;
        }
        out.copied = copied.or(out.copied.take());
        // What ends it here may be taken out, or not end it there.
        out.shown.extend_from_slice(match (rest, is_osc) {
            ([CAN, ..] | [token::ESC, b'\\', ..], _) | ([BEL, ..], true) => b"",
            (_, true) => &[BEL],
            (_, false) => b"\x1b\\",
        });
        rest
    }
}
