//! Keys by their tmux names, and the bytes that a program expects for them.

use std::str::FromStr;

use crate::{Modes, put};

pub(crate) const SHIFT: u16 = 1;
const ALT: u16 = 2;
pub(crate) const CTRL: u16 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: Code,
    modifiers: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Code {
    Char(char),
    /// Sent as `CSI x` or `SS3 x`.
    Letter(char),
    /// Sent as `CSI n ~`.
    Number(u8),
}

#[rustfmt::skip]
const NAMES: &[(&str, Code)] = &[
    ("Enter", Code::Char('\r')), ("Tab", Code::Char('\t')), ("Escape", Code::Char('\x1b')),
    ("Space", Code::Char(' ')), ("BSpace", Code::Char('\x7f')), ("BTab", Code::Letter('Z')),
    ("Up", Code::Letter('A')), ("Down", Code::Letter('B')), ("Right", Code::Letter('C')), ("Left", Code::Letter('D')),
    ("Home", Code::Letter('H')), ("End", Code::Letter('F')),
    ("IC", Code::Number(2)), ("Insert", Code::Number(2)), ("DC", Code::Number(3)), ("Delete", Code::Number(3)),
    ("PPage", Code::Number(5)), ("PageUp", Code::Number(5)), ("PgUp", Code::Number(5)),
    ("NPage", Code::Number(6)), ("PageDown", Code::Number(6)), ("PgDn", Code::Number(6)),
    ("F1", Code::Letter('P')), ("F2", Code::Letter('Q')), ("F3", Code::Letter('R')), ("F4", Code::Letter('S')),
    ("F5", Code::Number(15)), ("F6", Code::Number(17)), ("F7", Code::Number(18)), ("F8", Code::Number(19)),
    ("F9", Code::Number(20)), ("F10", Code::Number(21)), ("F11", Code::Number(23)), ("F12", Code::Number(24)),
];

impl Key {
    /// `Enter`, `C-c`, `M-S-Up` and the like, in any letter case; `None` for other words.
    pub fn named(mut name: &str) -> Option<Key> {
        let mut modifiers = 0;
        while let Some((modifier, rest)) = name.split_once('-').filter(|(_, rest)| !rest.is_empty()) {
            modifiers |= match modifier {
                "C" | "c" => CTRL,
                "M" | "m" => ALT,
                "S" | "s" => SHIFT,
                _ => return None,
            };
            name = rest;
        }
        let named = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, code)| *code);
        Some(Key { code: named.or(name.parse().ok().map(Code::Char))?, modifiers })
    }

    pub fn encode(self, modes: &Modes, out: &mut Vec<u8>) {
        let modifiers = self.modifiers + 1;
        match self.code {
            Code::Letter(letter) if self.modifiers != 0 => put!(out, "\x1b[1;{modifiers}{letter}"),
            Code::Letter(letter @ 'P'..='S') => put!(out, "\x1bO{letter}"),
            Code::Letter(letter @ 'A'..='H') if modes.is_on(1) => put!(out, "\x1bO{letter}"),
            Code::Letter(letter) => put!(out, "\x1b[{letter}"),
            Code::Number(number) if self.modifiers != 0 => put!(out, "\x1b[{number};{modifiers}~"),
            Code::Number(number) => put!(out, "\x1b[{number}~"),
            Code::Char(c) => self.encode_char(c, modes, out),
        }
    }

    fn encode_char(self, c: char, modes: &Modes, out: &mut Vec<u8>) {
        let has = |modifier| self.modifiers & modifier != 0;
        let control = control_byte(c).filter(|_| has(CTRL));
        let (code, modifiers) = (u32::from(c), self.modifiers + 1);
        // What the old encoding cannot express, or a program could not tell from another key.
        let ambiguous = has(CTRL) && control.is_none() || has(SHIFT) && c.is_control();
        if modes.keyboard_flags() != 0 && c == '\x1b' && self.modifiers == 0 {
            put!(out, "\x1b[27u");
        } else if modes.keyboard_flags() != 0 && ambiguous {
            put!(out, "\x1b[{code};{modifiers}u");
        } else if modes.modify_other_keys != 0 && ambiguous {
            put!(out, "\x1b[27;{modifiers};{code}~");
        } else if c == '\t' && has(SHIFT) {
            put!(out, "\x1b[Z");
        } else {
            let c = control.map_or(if has(SHIFT) { c.to_ascii_uppercase() } else { c }, char::from);
            put!(out, "{}{c}", if has(ALT) { "\x1b" } else { "" });
        }
    }
}

fn control_byte(c: char) -> Option<u8> {
    match c {
        '@'..='_' | 'a'..='z' | ' ' => Some(c as u8 & 0x1f),
        '?' => Some(0x7f),
        _ => None,
    }
}

/// The key that starts a command to fm while attached: Ctrl and one character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix(pub(crate) char);

#[derive(Debug, thiserror::Error)]
#[error(
    "use Ctrl and one key, such as \"C-]\" or \"C-b\" (not C-h, C-i, C-j, C-m or C-[, which are other keys too)"
)]
pub struct PrefixError;

impl Prefix {
    pub const DEFAULT: Prefix = Prefix(']');

    pub(crate) fn byte(self) -> u8 {
        self.0 as u8 & 0x1f
    }
}

impl FromStr for Prefix {
    type Err = PrefixError;

    fn from_str(name: &str) -> Result<Prefix, PrefixError> {
        let name = name.trim().to_lowercase();
        let key = ["ctrl-", "ctrl+", "c-", "^"]
            .iter()
            .find_map(|ctrl| name.strip_prefix(ctrl))
            .and_then(Key::named);
        match key {
            Some(Key { code: Code::Char(c), modifiers: 0 })
                if control_byte(c).is_some() && !"hijm[?".contains(c) =>
            {
                Ok(Prefix(c))
            }
            _ => Err(PrefixError),
        }
    }
}

impl std::fmt::Display for Prefix {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.0 == ' ' { write!(f, "C-Space") } else { write!(f, "C-{}", self.0) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Size, Terminal};

    fn encoded(setup: &str, name: &str) -> String {
        let mut terminal = Terminal::new(Size::DEFAULT);
        terminal.replay(setup.as_bytes());
        let mut out = Vec::new();
        Key::named(name).unwrap().encode(terminal.modes(), &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn keys_are_encoded_as_the_program_asked() {
        for (setup, name, bytes) in [
            ("", "Enter", "\r"),
            ("", "c-C", "\x03"),
            ("", "M-x", "\x1bx"),
            ("", "M--", "\x1b-"),
            ("", "Up", "\x1b[A"),
            ("\x1b[?1h", "Up", "\x1bOA"),
            ("\x1b[?1h", "C-S-Up", "\x1b[1;6A"),
            ("", "F5", "\x1b[15~"),
            ("", "S-Tab", "\x1b[Z"),
            ("", "Escape", "\x1b"),
            ("\x1b[>5u", "Escape", "\x1b[27u"),
            ("\x1b[>5u", "S-Enter", "\x1b[13;2u"),
            ("\x1b[>4;2m", "S-Enter", "\x1b[27;2;13~"),
        ] {
            assert_eq!(encoded(setup, name), bytes, "{name} after {setup:?}");
        }
    }

    #[test]
    fn other_words_are_not_keys() {
        for word in ["hello", "well-known", "C-", "", "C-nothing"] {
            assert_eq!(Key::named(word), None, "{word}");
        }
    }

    #[test]
    fn a_prefix_is_ctrl_and_a_key_of_its_own() {
        for name in ["C-b", "ctrl+B", "Ctrl-b", "^B"] {
            assert_eq!(name.parse::<Prefix>().unwrap().to_string(), "C-b");
        }
        for name in ["b", "C-m", "C-[", "M-b", "C-1", "C-Up"] {
            assert!(name.parse::<Prefix>().is_err(), "{name}");
        }
    }
}
