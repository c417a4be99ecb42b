//! The mouse and pastes, as a program has asked to get them.

use serde::{Deserialize, Serialize};

use crate::{Modes, put};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mouse {
    /// As xterm numbers it: 0 to 2, with 4, 8 and 16 for Shift, Alt and Ctrl, 32 for a drag and 64 for the wheel.
    pub button: u8,
    pub is_release: bool,
    /// From 0.
    pub row: u16,
    pub col: u16,
}

impl Modes {
    pub fn wants_mouse(&self) -> bool {
        [9, 1000, 1002, 1003].iter().any(|&mode| self.is_on(mode))
    }

    /// Nothing, for an event that the program has not asked for.
    pub fn encode_mouse(&self, Mouse { button, is_release, row, col }: Mouse) -> Vec<u8> {
        let (mut out, x, y) = (Vec::new(), u32::from(col) + 1, u32::from(row) + 1);
        let wants_drags = self.is_on(1002) || self.is_on(1003);
        let wants_releases = wants_drags || self.is_on(1000);
        if !self.wants_mouse() || button & 32 != 0 && !wants_drags || is_release && !wants_releases {
            return out;
        }
        if self.is_on(1006) {
            put!(&mut out, "\x1b[<{button};{x};{y}{}", if is_release { 'm' } else { 'M' });
        } else if let (Ok(x), Ok(y)) = (u8::try_from(x + 32), u8::try_from(y + 32)) {
            out.extend([
                0x1b,
                b'[',
                b'M',
                (if is_release { button | 3 } else { button }).saturating_add(32),
                x,
                y,
            ]);
        }
        out
    }

    /// With no escape in it, so that the text cannot end its own paste.
    pub fn encode_paste(&self, text: &str) -> Vec<u8> {
        let text = text.replace("\r\n", "\r").replace('\n', "\r").replace('\x1b', "");
        if self.bracketed_paste() { format!("\x1b[200~{text}\x1b[201~") } else { text }.into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Size, Terminal};

    fn modes(output: &str) -> Modes {
        let mut terminal = Terminal::new(Size::DEFAULT);
        terminal.replay(output.as_bytes());
        terminal.modes().clone()
    }

    #[test]
    fn a_program_gets_only_what_it_asked_for_in_its_own_encoding() {
        let click = Mouse { button: 0, is_release: false, row: 1, col: 2 };
        assert_eq!(modes("").encode_mouse(click), b"");
        assert_eq!(modes("\x1b[?1000h").encode_mouse(click), b"\x1b[M #\"");
        assert_eq!(modes("\x1b[?1000h").encode_mouse(Mouse { button: 32, ..click }), b"");
        assert_eq!(
            modes("\x1b[?1002;1006h").encode_mouse(Mouse { is_release: true, ..click }),
            b"\x1b[<0;3;2m"
        );
        assert_eq!(modes("\x1b[?2004h").encode_paste("a\n\x1b[201~"), b"\x1b[200~a\r[201~\x1b[201~");
    }
}
