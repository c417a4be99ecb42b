//! The picture for a client whose size is not the session's.

use crate::modes::CURSOR;
use crate::paint::Painter;
use crate::{Modes, Size, Terminal, put};

/// What such a client shows: the left part of as many rows as fit, around the cursor.
pub struct Crop {
    size: Size,
    modes: Modes,
    rows: Vec<Vec<u8>>,
    cursor: Vec<u8>,
    top: u16,
}

impl Crop {
    /// Adds to `out` what prepares a terminal, in its default modes, for [`Crop::update`].
    pub fn new(size: Size, terminal: &Terminal, out: &mut Vec<u8>) -> Crop {
        let modes = terminal.modes.for_crop();
        modes.write_screen(out);
        modes.write_rest(out);
        Crop { size, modes, rows: vec![Vec::new(); size.rows().into()], cursor: Vec::new(), top: 0 }
    }

    pub fn modes(&self) -> &Modes {
        &self.modes
    }

    /// Whether the session's modes have changed, so that a new crop is needed.
    pub fn is_stale(&self, terminal: &Terminal) -> bool {
        self.modes.undo() != terminal.modes.for_crop().undo()
            || self.modes.keyboard_flags() != terminal.modes.keyboard_flags()
    }

    /// Whether a mouse position here is another position in the session.
    pub fn is_shifted(&self) -> bool {
        self.top > 0
    }

    /// Adds to `out` what repaints the rows that have changed.
    pub fn update(&mut self, terminal: &mut Terminal, out: &mut Vec<u8>) {
        let (row, col) = terminal.cursor();
        let screen = terminal.grid.screen();
        let has_text = |row| {
            (0..self.size.cols()).any(|col| screen.cell(row, col).is_some_and(vt100::Cell::has_contents))
        };
        let last_used = (row..terminal.size.rows()).rfind(|&row| has_text(row)).unwrap_or(row);
        self.top = (last_used + 1).saturating_sub(self.size.rows()).min(row);

        let mut changes = Vec::new();
        for (index, shown) in (0..).zip(&mut self.rows) {
            let mut painted = Vec::new();
            let mut painter = Painter::new(&mut painted, Some(&terminal.marks));
            painter.row(screen, self.top + index, self.size.cols());
            painter.finish();
            if painted != *shown {
                put!(&mut changes, "\x1b[{}H\x1b[K", index + 1);
                changes.extend_from_slice(&painted);
                *shown = painted;
            }
        }
        let visible = terminal.modes.is_on(CURSOR) && col < self.size.cols();
        let cursor =
            format!("\x1b[{};{}H\x1b[?25{}", row - self.top + 1, col + 1, if visible { 'h' } else { 'l' });
        if !changes.is_empty() || cursor.as_bytes() != self.cursor {
            self.cursor = cursor.into_bytes();
            out.extend([b"\x1b[?2026h", &changes[..], &self.cursor, b"\x1b[?2026l"].concat());
        }
    }
}
