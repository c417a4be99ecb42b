//! A host's output, made fit for our terminal. An honest fm's has nothing to change but its advice.

use crate::text::is_hidden;

/// A longer line is passed on in pieces.
const MAX_LINE: usize = 1 << 20;
/// The only colours that fm prints.
const STYLES: [&str; 5] = ["\x1b[m", "\x1b[1m", "\x1b[31m", "\x1b[32m", "\x1b[36m"];

/// Bytes that come in any pieces, handed out as lines with their ends.
#[derive(Default)]
pub struct Lines(Vec<u8>);

impl Lines {
    pub fn add(&mut self, bytes: &[u8]) -> String {
        let end = memchr::memrchr(b'\n', bytes).map(|at| self.0.len() + at + 1);
        self.0.extend_from_slice(bytes);
        // Not within a character.
        let cut = || {
            (self.0.len() - 4..self.0.len()).rfind(|&at| self.0[at] & 0xc0 != 0x80).unwrap_or(self.0.len())
        };
        let end = end.unwrap_or_else(|| if self.0.len() > MAX_LINE { cut() } else { 0 });
        String::from_utf8_lossy(self.0.drain(..end).as_slice()).into_owned()
    }

    pub fn rest(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.0)).into_owned()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    Coloured,
    Json,
}

/// Spells out all that could act on a terminal, but for tabs and line ends.
pub fn text(mut rest: &str, form: Form) -> String {
    let (mut out, mut is_styled) = (String::with_capacity(rest.len()), false);
    while let Some((at, hidden)) = rest.char_indices().find(|&(_, c)| is_hidden(c) && c != '\n' && c != '\t')
    {
        out += &rest[..at];
        rest = &rest[at..];
        let style = STYLES.into_iter().find(|it| form == Form::Coloured && rest.starts_with(it));
        is_styled = style.map_or(is_styled, |it| it != STYLES[0]);
        let kept = style.or(rest.starts_with("\r\n").then_some("\r"));
        match kept {
            Some(kept) => out += kept,
            None if form == Form::Json => {
                out.extend(hidden.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")))
            }
            None => out.extend(hidden.escape_default()),
        }
        rest = &rest[kept.map_or(hidden.len_utf8(), str::len)..];
    }
    out + rest + if is_styled { STYLES[0] } else { "" }
}

/// Makes each command that it advises one that can be pasted here.
pub fn advice(host: &str, text: &str) -> String {
    text.replace("`fm ", &format!("`fm --host {host} "))
}

/// Puts the host before each line that is only an id, such as M7.
pub fn numbers(host: &str, text: &str) -> String {
    let is_id = |line: &str| {
        line.strip_prefix(|c: char| c.is_ascii_uppercase())
            .is_some_and(|it| it.trim_end().parse::<u64>().is_ok())
    };
    text.split_inclusive('\n')
        .map(|it| if is_id(it) { format!("{host}:{it}") } else { it.to_owned() })
        .collect()
}

pub fn message(host: &str, words: &str) -> String {
    advice(host, &text(words, Form::Plain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_colours_get_through() {
        let hostile = "\x1b[31m-a\tb\r\n\x1b]52;c;?\x07\x1b[8m\r\u{9b}\u{202e}";
        let spelled = "-a\tb\r\n\\u{1b}]52;c;?\\u{7}\\u{1b}[8m\\r\\u{9b}\\u{202e}";
        assert_eq!(text(hostile, Form::Coloured), format!("\x1b[31m{spelled}\x1b[m"));
        assert_eq!(text(hostile, Form::Plain), format!("\\u{{1b}}[31m{spelled}"));
    }

    #[test]
    fn json_parses_to_the_same() {
        let value = serde_json::json!(["é\u{9b}\u{7f}\u{e0041}\x1b 1\u{fe0f}"]);
        let safe = text(&value.to_string(), Form::Json);
        assert!(!safe.contains(is_hidden));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&safe).unwrap(), value);
    }

    #[test]
    fn characters_survive_any_split() {
        let (whole, mut lines) = (format!("é\n{}\nend", "日".repeat(MAX_LINE)), Lines::default());
        let pieces: String = whole.as_bytes().chunks(1000).map(|it| lines.add(it)).collect();
        assert!(pieces + &lines.rest() == whole);
    }
}
