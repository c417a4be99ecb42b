//! Finds where an escape sequence ends. Unlike a full parser this keeps the bytes, so that they can
//! be passed on as they came, and it parses parameters only when asked.

use std::borrow::Cow;

pub const ESC: u8 = 0x1b;
pub const BEL: u8 = 0x07;
pub const CAN: u8 = 0x18;
/// Asks a terminal for its answerback message.
const ENQ: u8 = 0x05;
/// The first byte of U+0080 to U+00BF, of which the first half are controls.
pub const C1_LEAD: u8 = 0xc2;
/// Has tmux pass on the string that follows, in which each ESC is doubled.
const TMUX: &[u8] = b"\x1bPtmux;\x1b";
/// Real control sequences are far shorter; a longer one is given up on.
const MAX_CSI: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Csi(Csi<'a>),
    Esc {
        intermediate: Option<u8>,
        last: u8,
    },
    /// OSC, DCS, APC, PM or SOS, named by the byte after ESC. It may be wrapped for tmux.
    Str {
        kind: u8,
        body: &'a [u8],
    },
    /// Cut short by a byte that cannot be part of it. Terminals differ on what they make of that.
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Csi<'a> {
    /// One of `<=>?`, or 0.
    pub private: u8,
    pub params: &'a [u8],
    /// The byte before the last, such as `$`, or 0.
    pub intermediate: u8,
    pub last: u8,
}

impl<'a> Csi<'a> {
    /// The parameters between semicolons, each with its `:` parts.
    pub fn fields(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.params.split(|&b| b == b';')
    }

    pub fn numbers(&self) -> impl Iterator<Item = u16> + use<'a> {
        self.fields().map(number)
    }

    /// Parameter `index`, or 0.
    pub fn number(&self, index: usize) -> u16 {
        self.numbers().nth(index).unwrap_or(0)
    }

    /// The first parameter as a count, where 0 means 1.
    pub fn count(&self) -> u16 {
        self.number(0).max(1)
    }
}

/// The value of the leading digits, saturating.
pub fn number(field: &[u8]) -> u16 {
    let digits = field.iter().take_while(|b| b.is_ascii_digit());
    digits.fold(0, |n: u16, b| n.saturating_mul(10).saturating_add(u16::from(b - b'0')))
}

/// Splits an OSC body into its number and what follows the first semicolon.
pub fn osc_parts(body: &[u8]) -> (u16, &[u8]) {
    (number(body), memchr::memchr(b';', body).map_or(&[], |at| &body[at + 1..]))
}

/// The sequence that starts `bytes`, whose first byte is ESC, and its length. `None` if it is incomplete.
#[inline]
pub fn escape(bytes: &[u8]) -> Option<(Token<'_>, usize)> {
    match *bytes.get(1)? {
        b'[' => csi(bytes),
        b'P' if bytes.starts_with(TMUX) => wrapped(bytes),
        kind if starts_string(kind) => string(kind, bytes),
        intermediate @ 0x20..=0x2f => Some(match *bytes.get(2)? {
            last @ 0x30..=0x7e => (Token::Esc { intermediate: Some(intermediate), last }, 3),
            _ => (Token::Broken, 2),
        }),
        last @ 0x30..=0x7e => Some((Token::Esc { intermediate: None, last }, 2)),
        _ => Some((Token::Broken, 1)),
    }
}

pub fn starts_string(kind: u8) -> bool {
    matches!(kind, b']' | b'P' | b'_' | b'^' | b'X')
}

/// Where the first byte that ends a string is.
pub fn string_end(bytes: &[u8]) -> Option<usize> {
    memchr::memchr3(BEL, ESC, CAN, bytes)
}

#[inline]
fn csi(bytes: &[u8]) -> Option<(Token<'_>, usize)> {
    let private = bytes.get(2).copied().filter(|b| (b'<'..=b'?').contains(b)).unwrap_or(0);
    let start = 2 + usize::from(private != 0);
    let mut end = start;
    while (b'0'..=b';').contains(bytes.get(end)?) {
        end += 1;
        if end > MAX_CSI {
            return Some((Token::Broken, end));
        }
    }
    let params = &bytes[start..end];
    let intermediate = Some(bytes[end]).filter(|b| (0x20..=0x2f).contains(b)).unwrap_or(0);
    end += usize::from(intermediate != 0);
    Some(match *bytes.get(end)? {
        last @ 0x40..=0x7e => (Token::Csi(Csi { private, params, intermediate, last }), end + 1),
        _ => (Token::Broken, end),
    })
}

fn string(kind: u8, bytes: &[u8]) -> Option<(Token<'_>, usize)> {
    let end = 2 + string_end(&bytes[2..])?;
    let token = Token::Str { kind, body: &bytes[2..end] };
    Some(match bytes[end] {
        BEL if kind == b']' => (token, end + 1),
        ESC if *bytes.get(end + 1)? == b'\\' => (token, end + 2),
        _ => (Token::Broken, end),
    })
}

/// Of anything but one whole string, the wrapping is broken.
fn wrapped(bytes: &[u8]) -> Option<(Token<'_>, usize)> {
    let broken = Some((Token::Broken, TMUX.len() - 1));
    let start = TMUX.len() + 2;
    if *bytes.get(start - 2)? != ESC || !starts_string(*bytes.get(start - 1)?) {
        return broken;
    }
    let kind = bytes[start - 1];
    let end = start + string_end(&bytes[start..])?;
    let ending: &[u8] = if (kind, bytes[end]) == (b']', BEL) { b"\x07\x1b\\" } else { b"\x1b\x1b\\\x1b\\" };
    match &bytes[end..] {
        rest if rest.starts_with(ending) => {
            Some((Token::Str { kind, body: &bytes[start..end] }, end + ending.len()))
        }
        rest if ending.starts_with(rest) => None,
        _ => broken,
    }
}

/// The kind and the body so far of a string that is incomplete, unless its ending has begun.
pub fn open_string(bytes: &[u8]) -> Option<(u8, &[u8])> {
    let (&kind, body) = bytes.strip_prefix(TMUX).unwrap_or(bytes).get(1..)?.split_first()?;
    string_end(body).is_none().then_some((kind, body))
}

/// Without ENQ and the controls of two bytes, which some terminals take for `ESC [` and the like. A first byte of
/// those that starts no character goes too, lest it meet a second one.
pub fn without_odd_controls(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (mut kept, mut from) = (Vec::new(), 0);
    for at in memchr::memchr2_iter(ENQ, C1_LEAD, bytes) {
        let len = match (bytes[at], bytes.get(at + 1)) {
            (C1_LEAD, None | Some(0xa0..=0xbf)) => continue,
            (C1_LEAD, Some(0x80..=0x9f)) => 2,
            _ => 1,
        };
        kept.extend_from_slice(&bytes[from..at]);
        from = at + len;
    }
    if from == 0 {
        return bytes.into();
    }
    kept.extend_from_slice(&bytes[from..]);
    kept.into()
}

/// How many bytes at the end are the start of a UTF-8 character whose rest has not arrived.
pub fn partial_char(bytes: &[u8]) -> usize {
    for (have, byte) in bytes.iter().rev().take(3).enumerate() {
        match byte.leading_ones() as usize {
            1 => {}
            needs @ 2..=4 if needs > have + 1 => return have + 1,
            _ => break,
        }
    }
    0
}
