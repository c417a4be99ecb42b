//! Output as plain lines: what scrolled off the screen, then what is still on it.

use std::borrow::Cow;

use vt100::Screen;
use vt100::capture::basic_formatted_to_plain;

use crate::grid::Keep;
use crate::{Checkpoint, Size, Terminal, marks};

/// The screen, for a program to read.
pub struct View {
    pub rows: Vec<String>,
    /// Each row less the dim text at its end, which is how a program shows a hint.
    pub undimmed: Vec<String>,
    pub cursor: (u16, u16),
    /// The cursor's row, up to the cursor.
    pub before_cursor: String,
}

impl Terminal {
    pub fn view(&mut self) -> View {
        let (cursor, size) = (self.cursor(), self.size);
        let screen = self.grid.screen();
        let plain = |row: String| if let Cow::Owned(stripped) = marks::strip(&row) { stripped } else { row };
        let start_of = |row, end| plain(screen.contents_between(row, 0, row, end));
        let rows: Vec<String> = screen.rows(0, size.cols()).map(plain).collect();
        let undimmed = |(row, text): (u16, &String)| {
            let text = text.trim_end();
            let columns = (0..if text.is_empty() { 0 } else { size.cols() }).rev();
            let cells = columns.filter_map(|col| Some((col, screen.cell(row, col)?)));
            let mut written =
                cells.filter(|(_, cell)| cell.has_contents() && !cell.contents().trim().is_empty());
            match written.next().filter(|(_, last)| last.dim()) {
                Some(_) => start_of(row, written.find(|(_, cell)| !cell.dim()).map_or(0, |(col, _)| col + 1)),
                None => text.to_owned(),
            }
        };
        let undimmed = (0..).zip(&rows).map(undimmed).collect();
        View { rows, undimmed, cursor, before_cursor: start_of(cursor.0, cursor.1) }
    }

    /// The visible rows as plain text, less the blank ones at the bottom.
    pub fn screen_text(&mut self) -> String {
        used_rows(self.grid.screen())
            .iter()
            .map(|row| format!("{}\n", marks::strip(row).trim_end()))
            .collect()
    }
}

/// The rows down to the last with text. Each ends with a newline unless it wrapped onto the next.
pub(crate) fn used_rows(screen: &Screen) -> Vec<String> {
    let mut rows = all_rows(screen);
    rows.truncate(rows.iter().rposition(|row| !row.trim().is_empty()).map_or(0, |last| last + 1));
    if let Some(last) = rows.last_mut().filter(|last| !last.ends_with('\n')) {
        last.push('\n');
    }
    rows
}

fn all_rows(screen: &Screen) -> Vec<String> {
    let rows = (0..).zip(screen.rows(0, screen.size().1.get()));
    rows.map(|(row, text)| if screen.row_wrapped(row) { text } else { text + "\n" }).collect()
}

/// Renders stored output. Call [`Transcriber::start_block`], then [`Transcriber::write`] with that
/// block's bytes, for each block in order; then [`Transcriber::finish`].
pub struct Transcriber {
    terminal: Terminal,
    /// The rows of a wrapped line whose end has not scrolled off yet.
    open_line: String,
    /// Lines that [`Transcriber::peek`] gave out while they were still on the screen.
    given: Vec<String>,
}

impl Default for Transcriber {
    fn default() -> Transcriber {
        Transcriber {
            terminal: Terminal::keeping(Size::DEFAULT, Keep::All),
            open_line: String::new(),
            given: Vec::new(),
        }
    }
}

impl Transcriber {
    /// Continues from `checkpoint`, resized to `size`.
    pub fn start_block(&mut self, checkpoint: &Checkpoint, size: Size, out: &mut String) {
        self.terminal = Terminal::restore_keeping(checkpoint, Keep::All);
        self.terminal.resize(size);
        self.take_scrolled(out);
    }

    /// Adds to `out` the lines that `bytes` scroll off the screen.
    pub fn write(&mut self, bytes: &[u8], out: &mut String) {
        self.terminal.replay(bytes);
        self.take_scrolled(out);
    }

    /// For following a running program: adds the finished lines on the screen. They are not given
    /// again unless they change.
    pub fn peek(&mut self, out: &mut String) {
        let rows = if self.terminal.modes.alternate_screen {
            self.screen_rows()
        } else {
            let mut rows = all_rows(self.terminal.grid.screen());
            rows.truncate(self.terminal.cursor().0.into());
            rows
        };
        let text = rows.into_iter().fold(self.open_line.clone(), |text, row| text + &row);
        let lines: Vec<String> =
            text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(clean).collect();
        lines.iter().for_each(|line| self.give(line, out));
        self.given = lines;
    }

    /// Adds what is on the screen: the primary one, then the alternate one if it is showing.
    pub fn finish(&mut self, out: &mut String) {
        let rows = self.screen_rows();
        rows.iter().for_each(|row| self.add_row(row, out));
        if !self.open_line.is_empty() {
            self.add_row("\n", out);
        }
        *self = Transcriber::default();
    }

    fn screen_rows(&mut self) -> Vec<String> {
        let mut rows = self.terminal.grid.with_primary(|grid| used_rows(grid.screen()));
        if self.terminal.modes.alternate_screen {
            rows.extend(used_rows(self.terminal.grid.screen()));
        }
        rows
    }

    fn take_scrolled(&mut self, out: &mut String) {
        for row in std::mem::take(&mut self.terminal.grid.scrolled().rows) {
            basic_formatted_to_plain(&row).for_each(|piece| self.add_row(piece, out));
        }
    }

    fn add_row(&mut self, row: &str, out: &mut String) {
        self.open_line.push_str(row);
        if row.ends_with('\n') || self.open_line.len() > MAX_LINE {
            let line = if row.ends_with('\n') {
                clean(&self.open_line)
            } else {
                marks::strip(&self.open_line).into_owned()
            };
            self.give(&line, out);
            self.open_line.clear();
        }
    }

    fn give(&mut self, line: &str, out: &mut String) {
        match self.given.iter().position(|given| given == line) {
            Some(index) => drop(self.given.remove(index)),
            None => out.push_str(line),
        }
    }
}

/// A longer line is given out in pieces, so that memory stays bounded.
const MAX_LINE: usize = 1 << 20;

fn clean(line: &str) -> String {
    [marks::strip(line).trim_end_matches([' ', '\n']), "\n"].concat()
}
