//! Sorts what the terminal sends into events and its answers to [`super::pace::QUESTION`]. crossterm's own reader
//! would keep those to itself.

use crossterm::event::Event;

const ESC: u8 = 0x1b;
const PASTE_START: &[u8] = b"\x1b[200~";

#[derive(Debug, PartialEq)]
pub enum Heard {
    Event(Event),
    Answer,
}

#[derive(Default)]
pub struct Keyboard {
    /// The start of a sequence whose end has not arrived.
    held: Vec<u8>,
}

impl Keyboard {
    /// `has_more`: the read was full, so an ESC at its end need not be the key.
    pub fn feed(&mut self, bytes: &[u8], has_more: bool) -> Vec<Heard> {
        let mut heard = Vec::new();
        for &byte in bytes {
            // An answer may come right behind a key that looks like the start of a sequence.
            if byte == ESC && !self.held.starts_with(PASTE_START) {
                heard.extend(self.parse());
                self.held.clear();
            }
            self.held.push(byte);
            if self.held != [ESC] {
                heard.extend(self.parse());
            }
        }
        if self.held == [ESC] && !has_more {
            heard.extend(self.parse());
        }
        heard
    }

    fn parse(&mut self) -> Option<Heard> {
        let heard = match terminput::Event::parse_from(&self.held) {
            Ok(event) => terminput_crossterm::to_crossterm(event?).ok().map(Heard::Event),
            Err(_) => {
                (self.held.starts_with(b"\x1b[?") && self.held.ends_with(b"c")).then_some(Heard::Answer)
            }
        };
        self.held.clear();
        heard
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::parts::keys;

    #[test]
    fn answers_are_told_from_keys_wherever_a_read_ends() {
        let input = "j\x1b\x1b[?62;22c\x1b[Z\x1bx\x1b[13;2ué\x1b[200~a\x1b[?1c\x1b[201~\x1b[\x1b[?1;2c\x1b";
        let word = |heard| match heard {
            Heard::Event(Event::Key(key)) => keys::name(key).unwrap(),
            Heard::Event(Event::Paste(text)) => text,
            other => format!("{other:?}"),
        };
        for split in 0..input.len() {
            let (mut keyboard, (first, second)) = (Keyboard::default(), input.as_bytes().split_at(split));
            let heard = keyboard.feed(first, true).into_iter().chain(keyboard.feed(second, false));
            assert_eq!(
                heard.map(word).collect::<Vec<_>>(),
                ["j", "Escape", "Answer", "BTab", "M-x", "S-Enter", "é", "a\x1b[?1c", "Answer", "Escape"]
            );
        }
    }
}
