//! What a program copies with OSC 52, for clients that get a drawing in place of its output.

use serde::{Deserialize, Serialize};

/// In base64. More is dropped.
const MAX_COPIED: usize = 1 << 20;

/// The inside of the sequence: `52;`, which clipboards, `;` and the text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Copied(String);

impl Copied {
    /// `start` is the inside of an OSC.
    pub(crate) fn begin(start: &[u8]) -> Option<Copied> {
        start.starts_with(b"52;").then(Copied::default)?.and(start)
    }

    pub(crate) fn and(mut self, more: &[u8]) -> Option<Copied> {
        self.0.push_str(std::str::from_utf8(more).ok()?);
        (self.0.len() <= MAX_COPIED).then_some(self)
    }

    /// What makes a terminal copy it. Another machine may have sent it, so this is empty unless that is all it does.
    pub fn sequence(&self) -> String {
        let is_base64 =
            |text: &str| text.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
        match self.0.strip_prefix("52;").and_then(|rest| rest.split_once(';')) {
            Some((clipboards, text))
                if self.0.len() <= MAX_COPIED && is_base64(clipboards) && is_base64(text) =>
            {
                format!("\x1b]{}\x07", self.0)
            }
            _ => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Output, Size, Terminal};

    fn copied(output: &str, piece: usize) -> Option<String> {
        let (mut terminal, mut out) = (Terminal::new(Size::DEFAULT), Output::default());
        output.as_bytes().chunks(piece).for_each(|bytes| terminal.write(bytes, &mut out));
        out.copied.map(|it| it.sequence())
    }

    #[test]
    fn a_copy_is_found_however_long_and_however_split() {
        for (length, piece) in [(1, 1), (1, 100), (10_000, 4096), (10_000, 100_000)] {
            let inside = format!("\x1b]52;c;{}", "aGk+".repeat(length));
            for end in ["\x07", "\x1b\\"] {
                assert_eq!(copied(&format!("a{inside}{end}b"), piece), Some(format!("{inside}\x07")));
            }
        }
        assert_eq!(copied(&format!("\x1b]52;c;{}\x07", "a".repeat(MAX_COPIED)), 4096), None);
    }

    #[test]
    fn nothing_but_a_copy_passes_for_one() {
        assert_eq!(copied("\x1b]52;c;?\x07\x1b]2;52;c;aGk=\x07\x1bP52;c;aGk=\x1b\\", 3), None);
        for inside in ["52;c;?", "52;c;a\x07\x1b[2J", "2;title", "52;\x1b;aGk="] {
            assert_eq!(Copied(inside.into()).sequence(), "");
        }
    }
}
