//! JSON for scripts, which is also read in terminals.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Escapes the characters that would act on a terminal. A parser gets the same text.
struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, hidden)) =
            text.char_indices().find(|&(_, c)| c >= '\x7f' && fleet::text::is_hidden(c))
        {
            out.write_all(&text.as_bytes()[..at])?;
            hidden.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            text = &text[at + hidden.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

pub fn serializer<W: Write>(out: W) -> Serializer<W, impl Formatter> {
    Serializer::with_formatter(out, Inert)
}

/// Prints one value on a line.
pub fn print(value: &impl Serialize) -> io::Result<()> {
    let mut line = Vec::new();
    value.serialize(&mut serializer(&mut line))?;
    line.push(b'\n');
    crate::failure::print(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_are_escaped_and_parse_back() {
        let (text, mut json) = ("é\u{9b}2J\u{202e}\u{e0041}\x1b", Vec::new());
        text.serialize(&mut serializer(&mut json)).unwrap();
        assert_eq!(str::from_utf8(&json), Ok(r#""é\u009b2J\u202e\udb40\udc41\u001b""#));
        assert_eq!(serde_json::from_slice::<String>(&json).unwrap(), text);
    }
}
