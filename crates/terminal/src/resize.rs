//! Resizing rewraps the primary screen, as terminals do. vt100 would cut its lines, and history would
//! lose their ends.

use vt100::Screen;

use crate::paint::Painter;
use crate::pen::Pen;
use crate::{Size, Terminal};

impl Terminal {
    pub fn resize(&mut self, size: Size) {
        if size == self.size {
            return;
        }
        self.size = size;
        self.modes.region = None;
        let mut pen = Vec::new();
        Pen::from(self.grid.screen()).write(&mut pen);
        let hidden_cursor = Some(self.saved[0].position).filter(|_| self.modes.alternate_screen);

        let cursor = self.grid.with_primary(|grid| {
            let screen = grid.screen();
            let [before, after] = flow(screen, hidden_cursor.unwrap_or(screen.cursor_position()));
            grid.command("\x1b[m\x1b[r\x1b[2J");
            grid.set_size(size);
            grid.command("\x1b[H");
            grid.command(before);
            let ((row, col), scrolled) = (grid.screen().cursor_position(), grid.scrolled().count);
            if after.is_empty() {
                return (row, col);
            }
            grid.command(after);
            let scrolled = u16::try_from(grid.scrolled().count - scrolled).unwrap_or(u16::MAX);
            let cursor = (row.saturating_sub(scrolled), col);
            grid.move_to(cursor);
            cursor
        });

        if self.modes.alternate_screen {
            self.saved[0].position = cursor;
        }
        for (row, col) in self.saved.iter_mut().map(|saved| &mut saved.position) {
            (*row, *col) = ((*row).min(size.rows() - 1), (*col).min(size.cols() - 1));
        }
        self.grid.command(pen);
        self.update_text_route();
    }
}

/// The screen as running text: up to the cursor, and from there on.
fn flow(screen: &Screen, cursor: (u16, u16)) -> [Vec<u8>; 2] {
    let (rows, cols) = (screen.size().0.get(), screen.size().1.get());
    let is_used = |row, col| {
        screen.cell(row, col).is_some_and(|it| it.is_wide_continuation() || !it.contents().trim().is_empty())
    };
    let end_of = |row| {
        if screen.row_wrapped(row) {
            cols
        } else {
            (0..cols).rfind(|&col| is_used(row, col)).map_or(0, |col| col + 1)
        }
    };
    let last_row = (0..rows).rfind(|&row| end_of(row) > 0).unwrap_or(0).max(cursor.0);

    let mut parts = [Vec::new(), Vec::new()];
    let [mut before, mut after] = parts.each_mut().map(|part| Painter::new(part, None));
    for row in 0..=last_row {
        let end = end_of(row);
        let split = match row.cmp(&cursor.0) {
            std::cmp::Ordering::Less => end,
            std::cmp::Ordering::Equal => cursor.1,
            std::cmp::Ordering::Greater => 0,
        };
        before.flow(screen, row, 0..split);
        after.flow(screen, row, split..end);
        if row < last_row && !screen.row_wrapped(row) {
            if row < cursor.0 { &mut before } else { &mut after }.newline();
        }
    }
    before.finish();
    after.finish();
    parts
}
