//! Sorts what a client's terminal sends: the prefix key and the replies to fm's own queries are taken
//! out, and the rest goes to the session untouched.

use std::time::Duration;

use crate::Palette;
use crate::keys::{CTRL, Prefix};
use crate::token::{self, Csi, ESC, Token, osc_parts};

/// Asks a terminal for its colours. Every terminal answers the last query, which so marks the end.
pub const PROBE: &[u8] = b"\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[c";
/// Caps Lock and Num Lock, which the kitty protocol reports as modifiers.
const LOCKS: u16 = 64 | 128;
/// The kitty protocol's codes for Shift, Ctrl and the other modifiers pressed alone.
const MODIFIER_KEYS: std::ops::RangeInclusive<u16> = 57441..=57454;
/// No reply to the probe is longer.
const MAX_HELD: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Filtered {
    /// For the session.
    pub bytes: Vec<u8>,
    /// Whether those hold more than focus reports and mouse motion.
    pub typed: bool,
    pub command: Option<Command>,
    /// The terminal has answered a probe, with its colours if it told them.
    pub probed: Option<Option<Palette>>,
    pub theme_changed: bool,
}

/// What follows the prefix key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Detach,
    /// Go to the next session that needs the person.
    Next,
}

pub struct InputFilter {
    prefix: Prefix,
    /// The start of a sequence whose end has not arrived.
    held: Vec<u8>,
    /// The prefix key as it was sent, while the key after it is awaited.
    armed: Option<Vec<u8>>,
    pasting: bool,
    palette: Option<Palette>,
}

enum Input<'a> {
    /// A key's character, its modifiers, and the same key's character on a US layout.
    Key {
        code: u16,
        modifiers: u16,
        base: u16,
    },
    Release {
        code: u16,
    },
    /// Not made by pressing a key or a button.
    Report,
    PasteStart,
    PasteEnd,
    Colour(u16, &'a [u8]),
    ProbeEnd,
    ThemeChange,
    Other,
}

impl InputFilter {
    pub fn new(prefix: Prefix) -> InputFilter {
        InputFilter { prefix, held: Vec::new(), armed: None, pasting: false, palette: None }
    }

    /// How long to wait for the rest of a sequence before calling [`InputFilter::give_up`]. Short
    /// for what may be Escape or an Alt key.
    pub fn patience(&self) -> Option<Duration> {
        match self.held.len() {
            // A paste whose end never comes must not leave the prefix dead.
            0 => self.pasting.then_some(Duration::from_secs(3)),
            1 | 2 if !self.pasting => Some(Duration::from_millis(50)),
            _ => Some(Duration::from_millis(1000)),
        }
    }

    /// Takes what is held as keys of their own.
    pub fn give_up(&mut self) -> Filtered {
        let mut out = Filtered::default();
        let held = std::mem::take(&mut self.held);
        if held.is_empty() {
            self.pasting = false;
        } else {
            self.take(Input::Other, &held, &mut out);
        }
        out
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Filtered {
        let mut out = Filtered::default();
        let bytes = [&std::mem::take(&mut self.held), bytes].concat();
        let mut rest = &bytes[..];
        while !rest.is_empty() && out.command.is_none() {
            let found = match rest[0] {
                ESC => sequence(rest),
                _ if self.pasting => Some((Input::Other, memchr::memchr(ESC, rest).unwrap_or(rest.len()))),
                byte => Some((legacy_key(byte, self.prefix), 1)),
            };
            let Some((input, len)) = found.or((rest.len() > MAX_HELD).then_some((Input::Other, 1))) else {
                self.held = rest.to_vec();
                break;
            };
            self.take(input, &rest[..len], &mut out);
            rest = &rest[len..];
        }
        out
    }

    fn take(&mut self, input: Input, raw: &[u8], out: &mut Filtered) {
        let prefix = self.prefix.0 as u16;
        match input {
            Input::PasteEnd => self.pasting = false,
            _ if self.pasting => {}
            Input::PasteStart => self.pasting = true,
            Input::Colour(number, spec) => {
                if let Some(colour) = parse_colour(spec) {
                    let palette = self.palette.get_or_insert_default();
                    *if number == 10 { &mut palette.foreground } else { &mut palette.background } = colour;
                }
                return;
            }
            Input::ProbeEnd => return out.probed = Some(self.palette.take()),
            Input::Release { code } if self.armed.is_some() && code == prefix => return,
            Input::Report | Input::Release { .. } | Input::ThemeChange => {
                out.theme_changed |= matches!(input, Input::ThemeChange);
                return out.bytes.extend_from_slice(raw);
            }
            Input::Key { code, modifiers: CTRL, base } if code == prefix || base == prefix => {
                if self.armed.take().is_none() {
                    return self.armed = Some(raw.to_vec());
                }
            }
            // With Ctrl still down too: sent on, that would end a shell.
            Input::Key { code, modifiers: 0 | CTRL, base }
                if self.armed.is_some() && [code, base].contains(&b'd'.into()) =>
            {
                self.armed = None;
                return out.command = Some(Command::Detach);
            }
            Input::Key { code, modifiers: 0, base }
                if self.armed.is_some() && [code, base].contains(&b'n'.into()) =>
            {
                self.armed = None;
                return out.command = Some(Command::Next);
            }
            Input::Key { .. } | Input::Other => {}
        }
        out.bytes.extend(self.armed.take().into_iter().flatten());
        out.bytes.extend_from_slice(raw);
        out.typed = true;
    }
}

fn legacy_key(byte: u8, prefix: Prefix) -> Input<'static> {
    let (code, modifiers) = match byte {
        _ if byte == prefix.byte() => (prefix.0 as u8, CTRL),
        1..=26 => (byte + b'a' - 1, CTRL),
        _ => (byte, 0),
    };
    Input::Key { code: code.into(), modifiers, base: 0 }
}

/// What starts `bytes`, whose first byte is ESC, and its length. `None` if more is to come.
fn sequence(bytes: &[u8]) -> Option<(Input<'_>, usize)> {
    match bytes[1..] {
        [] => None,
        // The oldest mouse encoding: three raw bytes follow.
        [b'[', b'M', ..] => bytes.get(5).map(|_| (mouse(bytes[3].wrapping_sub(32).into()), 6)),
        [b'[', ..] | [b']'] | [b']', b'1', ..] => token::escape(bytes).map(|(token, len)| match token {
            Token::Csi(csi) => (control_sequence(csi), len),
            Token::Str { body, .. } if matches!(osc_parts(body).0, 10 | 11) => {
                (Input::Colour(osc_parts(body).0, osc_parts(body).1), len)
            }
            _ => (Input::Other, len),
        }),
        _ => Some((Input::Other, 1)),
    }
}

fn control_sequence(csi: Csi) -> Input<'static> {
    let part = |field, part| {
        csi.fields().nth(field).and_then(|it| it.split(|&b| b == b':').nth(part)).map_or(0, token::number)
    };
    let modifiers = part(1, 0).saturating_sub(1) & !LOCKS;
    match (csi.private, csi.last, csi.number(0)) {
        (b'?', b'c', _) => Input::ProbeEnd,
        (b'?', b'n', 997) => Input::ThemeChange,
        (b'<', b'M' | b'm', button) => mouse(button),
        (0, b'I' | b'O', 0) | (0, b't', 48) => Input::Report,
        (0, b'~', 200) => Input::PasteStart,
        (0, b'~', 201) => Input::PasteEnd,
        (0, b'~', 27) => Input::Key { code: part(2, 0), modifiers, base: 0 },
        (0, _, code) if part(1, 1) == 3 => Input::Release { code },
        (0, b'u', code) if MODIFIER_KEYS.contains(&code) => Input::Report,
        (0, b'u', code) => Input::Key { code, modifiers, base: part(0, 2) },
        _ => Input::Other,
    }
}

fn mouse(button: u16) -> Input<'static> {
    if button & 32 != 0 { Input::Report } else { Input::Other }
}

/// `rgb:RRRR/GGGG/BBBB`, with one to four digits a channel.
fn parse_colour(spec: &[u8]) -> Option<[u16; 3]> {
    let (_, channels) = std::str::from_utf8(spec).ok()?.split_once(':')?;
    let mut channels = channels.split('/').map(|hex| u16::from_str_radix(hex.repeat(4).get(..4)?, 16).ok());
    Some([channels.next()??, channels.next()??, channels.next()??])
}

/// Whether input starts with a mouse report.
pub fn is_mouse(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1b[<") || bytes.starts_with(b"\x1b[M")
}

/// Whether the terminal has the focus, if input ends by saying so.
pub fn focus_change(bytes: &[u8]) -> Option<bool> {
    [(b"\x1b[I", true), (b"\x1b[O", false)]
        .into_iter()
        .filter_map(|(report, has)| Some((memchr::memmem::rfind(bytes, report)?, has)))
        .max()
        .map(|(_, has)| has)
}

/// Whether input holds Ctrl-Z, in any encoding.
pub fn is_suspend_key(bytes: &[u8]) -> bool {
    let is_encoded =
        |at| matches!(sequence(&bytes[at..]), Some((Input::Key { code: 122, modifiers: CTRL, .. }, _)));
    memchr::memchr2_iter(0x1a, ESC, bytes).any(|at| bytes[at] != ESC || is_encoded(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Feeds `input` split at every point, which must not matter.
    fn check(input: &str, expected: Filtered) {
        for split in 0..=input.len() {
            let mut filter = InputFilter::new(Prefix::DEFAULT);
            let (first, second) = input.as_bytes().split_at(split);
            let (first, second) = (filter.feed(first), filter.feed(second));
            let joined = Filtered {
                bytes: [first.bytes, second.bytes].concat(),
                typed: first.typed | second.typed,
                command: first.command.or(second.command),
                probed: first.probed.or(second.probed),
                theme_changed: first.theme_changed | second.theme_changed,
            };
            assert_eq!(joined, expected, "{input:?} split at {split}");
        }
    }

    fn typed(bytes: &str) -> Filtered {
        Filtered { bytes: bytes.into(), typed: true, ..Filtered::default() }
    }

    #[test]
    fn every_encoding_of_the_prefix_detaches_and_sends_nothing() {
        for prefix in [
            "\x1d",
            "\x1b[93;5u",
            "\x1b[93;133u",
            "\x1b[27;5;93~",
            "\x1b[1098::93;5u",
            "\x1b[93;5u\x1b[93;5:3u",
        ] {
            for d in ["d", "\x1b[100u", "\x1b[100;129u", "\x04"] {
                check(
                    &format!("{prefix}{d}"),
                    Filtered { command: Some(Command::Detach), ..Filtered::default() },
                );
            }
        }
    }

    #[test]
    fn the_prefix_twice_sends_one_and_before_another_key_sends_both() {
        check("\x1d\x1dd", typed("\x1dd"));
        check("\x1b[93;5u\x1b[93;5u", typed("\x1b[93;5u"));
        check("\x1dx", typed("\x1dx"));
    }

    #[test]
    fn a_paste_is_never_a_command() {
        let paste = "\x1b[200~a\x1dd\x1b[?62c\x1b[201~";
        check(paste, typed(paste));
    }

    #[test]
    fn focus_and_motion_pass_but_are_not_typing() {
        let reports = "\x1b[I\x1b[<35;4;5M\x1b[MC!!\x1b[O";
        check(reports, Filtered { typed: false, ..typed(reports) });
        check("\x1b[<0;4;5M", typed("\x1b[<0;4;5M"));
    }

    #[test]
    fn replies_to_the_probe_are_taken_out() {
        let palette = Palette { foreground: [0x1111, 0x2222, 0x3333], background: [0xfefe; 3] };
        let input = "a\x1b]10;rgb:1111/2222/3333\x1b\\\x1b]11;rgb:fe/fe/fe\x07b\x1b[?62;4c";
        check(input, Filtered { probed: Some(Some(palette)), ..typed("ab") });
    }

    #[test]
    fn a_lone_escape_is_sent_after_a_moment() {
        let mut filter = InputFilter::new(Prefix::DEFAULT);
        assert_eq!(filter.feed(b"\x1b"), Filtered::default());
        assert!(filter.patience().is_some());
        assert_eq!(filter.give_up(), typed("\x1b"));
        assert_eq!(filter.patience(), None);
    }
}
