//! The screen as styled text, for a client that draws it inside something else.

use serde::{Deserialize, Serialize};

use crate::modes::CURSOR;
use crate::paint::is_filler;
use crate::pen::Pen;
use crate::{Size, Terminal, marks};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub size: Size,
    pub rows: Vec<Vec<Run>>,
    pub cursor: (u16, u16),
    pub shows_cursor: bool,
    pub wants_mouse: bool,
}

/// Text in one style. One ends after any character whose width terminals may differ on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub col: u16,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fg: Option<Colour>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bg: Option<Colour>,
    /// From the lowest bit: bold, dim, italic, underline, inverse.
    pub styles: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Colour {
    Index(u8),
    Rgb(u8, u8, u8),
}

fn colour(colour: vt100::Color) -> Option<Colour> {
    match colour {
        vt100::Color::Default => None,
        vt100::Color::Idx(index) => Some(Colour::Index(index)),
        vt100::Color::Rgb(r, g, b) => Some(Colour::Rgb(r, g, b)),
    }
}

impl Terminal {
    pub fn picture(&mut self) -> Picture {
        let (cursor, size) = (self.cursor(), self.size);
        let screen = self.grid.screen();
        let row = |row| {
            let (mut runs, mut open): (Vec<Run>, Option<Pen>) = (Vec::new(), None);
            for (col, cell) in (0..size.cols()).filter_map(|col| Some((col, screen.cell(row, col)?))) {
                let is_blank = !cell.has_contents() || is_filler(cell);
                if cell.is_wide_continuation() || is_blank && cell.bgcolor() == vt100::Color::Default {
                    open = None;
                    continue;
                }
                let pen = if is_blank { Pen::from(cell).background() } else { cell.into() };
                let text = if is_blank { " ".into() } else { marks::strip(cell.contents()) };
                match runs.last_mut().filter(|_| open == Some(pen)) {
                    Some(run) => run.text.push_str(&text),
                    None => {
                        let styles = pen.styles.iter().rev().fold(0, |bits, &on| bits << 1 | u8::from(on));
                        runs.push(Run {
                            col,
                            text: text.to_string(),
                            fg: colour(pen.fg),
                            bg: colour(pen.bg),
                            styles,
                        });
                    }
                }
                open = Some(pen).filter(|_| text.len() <= 3);
            }
            runs
        };
        let rows = (0..size.rows()).map(row).collect();
        Picture {
            size,
            rows,
            cursor,
            shows_cursor: self.modes.is_on(CURSOR),
            wants_mouse: self.modes.wants_mouse(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_keep_their_columns_and_styles() {
        let mut terminal = Terminal::new(Size::new(2, 20));
        terminal.replay("a\x1b[1;31mbc\x1b[m\x1b[2C日x".as_bytes());
        let row = &terminal.picture().rows[0];
        let runs: Vec<_> = row.iter().map(|run| (run.col, &*run.text, run.fg, run.styles)).collect();
        assert_eq!(
            runs,
            [(0, "a", None, 0), (1, "bc", Some(Colour::Index(1)), 1), (5, "日", None, 0), (7, "x", None, 0)]
        );
    }
}
