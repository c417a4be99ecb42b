//! The whole state of a [`Terminal`] as bytes that set it up again: in a client's terminal, or in
//! another model.

use vt100::{Cell, Screen};

use crate::emulate::{Charsets, SavedCursor};
use crate::grid::Keep;
use crate::long_string::OPEN_STRING;
use crate::marks::{self, Mark, Marks};
use crate::modes::ORIGIN;
use crate::paint::Painter;
use crate::pen::Pen;
use crate::{Modes, Size, Terminal, put};

/// Enough to continue from a point in the output without what came before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub size: Size,
    pub state: Vec<u8>,
}

/// Why a client's terminal is being drawn on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawing {
    /// It shows the person's shell, which goes into its scrollback, followed by recent history.
    First,
    /// It shows an earlier state of this session, which is replaced.
    Again,
}

impl Terminal {
    pub fn checkpoint(&mut self) -> Checkpoint {
        let mut state = Vec::new();
        if self.has_had_output {
            self.statuses.write(&mut state);
            self.write_primary(&mut state);
            self.write_visible(&mut state);
            state.extend_from_slice(&self.carry);
        }
        Checkpoint { size: self.size, state }
    }

    /// Keeps the screens as the few KB that draw them, in place of 32 bytes a cell, until they are next needed.
    pub fn fold(&mut self) {
        if !self.can_fold() {
            return;
        }
        let mut out = Vec::new();
        self.grid.with_primary(|grid| Painter::new(&mut out, None).screen(grid.screen()));
        let screen = self.grid.screen();
        if screen.alternate_screen() {
            put!(&mut out, "\x1b[?1049h");
            Painter::new(&mut out, None).screen(screen);
        }
        write_place(screen, &self.modes, None, &mut out);
        Pen::from(screen).write(&mut out);
        self.grid.fold(self.size, out);
        self.stays_open = !self.grid.is_folded();
    }

    /// Not if it is folded, or has stayed open and had no output since.
    pub fn can_fold(&self) -> bool {
        !self.grid.is_folded() && !self.stays_open
    }

    /// The rows that last scrolled off, for [`Terminal::restore`].
    pub fn recent_rows(&mut self) -> Vec<String> {
        self.grid.scrolled().rows.iter().cloned().collect()
    }

    pub fn restore(checkpoint: &Checkpoint, recent_rows: Vec<String>) -> Terminal {
        let mut terminal = Terminal::restore_keeping(checkpoint, Keep::Recent);
        terminal.grid.scrolled().rows = recent_rows.into();
        terminal
    }

    pub(crate) fn restore_keeping(checkpoint: &Checkpoint, keep: Keep) -> Terminal {
        let mut terminal = Terminal::keeping(checkpoint.size, keep);
        terminal.replay(&checkpoint.state);
        terminal
    }

    /// Brings a terminal of the same size, in its default modes, to this state.
    pub fn draw(&mut self, drawing: Drawing) -> Vec<u8> {
        let mut out = b"\x1b[?2026h".to_vec();
        // A full-screen program that started at once has no claim on the person's primary screen.
        let primary_is_unused = self.modes.alternate_screen
            && self.saved[0].position == (0, 0)
            && self.grid.scrolled().rows.is_empty()
            && self.grid.with_primary(|grid| grid.screen().contents().is_empty());
        if !primary_is_unused {
            if drawing == Drawing::First {
                self.write_history(&mut out);
            }
            // Row by row, as some terminals move a cleared screen into their scrollback.
            (1..=self.size.rows()).for_each(|row| put!(&mut out, "\x1b[{row}H\x1b[K"));
            self.write_primary(&mut out);
        }
        self.write_visible(&mut out);
        if self.long_string.is_none() {
            put!(&mut out, "\x1b[?2026l");
        }
        out
    }

    /// A session starts wherever the person's cursor is, while the model starts at the top. This
    /// scrolls such a terminal until its rows are the model's, and does nothing to one where they are.
    pub fn alignment(&mut self) -> Vec<u8> {
        let below = self.size.rows() - 1 - self.cursor().0;
        if below == 0 || self.modes.alternate_screen || self.modes.region.is_some() {
            return Vec::new();
        }
        format!("{}\x1b[{below}A", "\n".repeat(below.into())).into_bytes()
    }

    /// Leaves the terminal's contents and the recent rows in its scrollback.
    fn write_history(&mut self, out: &mut Vec<u8>) {
        let mut line_is_open = false;
        out.push(b'\r');
        for row in self.grid.scrolled().rows.iter().filter(|_| !self.modes.alternate_screen) {
            line_is_open = !row.ends_with('\n');
            put!(
                out,
                "{}\x1b[m{}",
                marks::strip(row.trim_end_matches('\n')),
                if line_is_open { "" } else { "\r\n" }
            );
        }
        put!(
            out,
            "{}{}",
            if line_is_open { "\r\n" } else { "" },
            "\n".repeat(usize::from(self.size.rows()) - 1)
        );
    }

    fn write_primary(&mut self, out: &mut Vec<u8>) {
        self.grid.with_primary(|grid| Painter::new(out, Some(&self.marks)).screen(grid.screen()));
        // Entering the alternate screen saves the cursor by itself.
        write_cursor(self.saved[0], out);
        if !self.modes.alternate_screen {
            write_save(self.saved[0], out);
        }
    }

    /// All that [`Terminal::write_primary`] leaves out.
    fn write_visible(&mut self, out: &mut Vec<u8>) {
        self.modes.write_screen(out);
        let screen = self.grid.screen();
        if self.modes.alternate_screen {
            write_unset(self.saved[0], out);
            Painter::new(out, Some(&self.marks)).screen(screen);
            write_cursor(self.saved[1], out);
            write_save(self.saved[1], out);
        }
        write_place(screen, &self.modes, Some(&self.marks), out);
        self.modes.write_rest(out);
        self.charsets.write(Charsets::default(), out);
        Pen::from(screen).write(out);
        self.mark.write(Mark::NONE, out);
        if self.long_string.is_some() {
            out.extend_from_slice(OPEN_STRING);
        }
    }
}

/// The scroll region and the cursor.
fn write_place(screen: &Screen, modes: &Modes, marks: Option<&Marks>, out: &mut Vec<u8>) {
    modes.write_region(out);
    let (row, col) = screen.cursor_position();
    let top = modes.region.filter(|_| modes.is_on(ORIGIN)).map_or(0, |(top, _)| top);
    let last = screen.size().1.get() - 1;
    // Only writing the last character of a row leaves the cursor waiting to wrap.
    let rewritten = (col > last)
        .then(|| last - u16::from(screen.cell(row, last).is_some_and(Cell::is_wide_continuation)));
    put!(out, "\x1b[{};{}H", row.saturating_sub(top) + 1, rewritten.unwrap_or(col) + 1);
    if let Some(cell) = rewritten.and_then(|col| screen.cell(row, col)) {
        let mut painter = Painter::new(out, marks);
        painter.cell(cell);
        painter.finish();
    }
}

fn write_cursor(SavedCursor { position: (row, col), pen, charsets }: SavedCursor, out: &mut Vec<u8>) {
    put!(out, "\x1b[{};{}H", row + 1, col + 1);
    pen.write(out);
    charsets.write(Charsets::default(), out);
}

fn write_save(cursor: SavedCursor, out: &mut Vec<u8>) {
    put!(out, "\x1b7");
    write_unset(cursor, out);
}

/// Undoes the pen and character sets of [`write_cursor`].
fn write_unset(cursor: SavedCursor, out: &mut Vec<u8>) {
    put!(out, "\x1b[m");
    Charsets::default().write(cursor.charsets, out);
}
