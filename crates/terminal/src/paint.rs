//! Turns cells back into the bytes that draw them.

use vt100::{Cell, Color, Screen};

use crate::marks::{self, Mark, Marks};
use crate::pen::Pen;
use crate::put;

/// Paints onto a terminal whose pen is reset, and leaves it so on [`Painter::finish`].
pub struct Painter<'a> {
    out: &'a mut Vec<u8>,
    /// `None` leaves markers in the text, for feeding a grid.
    marks: Option<&'a Marks>,
    pen: Pen,
    mark: &'a Mark,
}

impl<'a> Painter<'a> {
    pub fn new(out: &'a mut Vec<u8>, marks: Option<&'a Marks>) -> Painter<'a> {
        Painter { out, marks, pen: Pen::default(), mark: Mark::NONE }
    }

    pub fn finish(mut self) {
        self.style(Pen::default(), Mark::NONE);
    }

    /// Paints a whole screen onto a blank one of the same size, so that wrapped rows wrap there too.
    pub fn screen(mut self, screen: &Screen) {
        let (rows, cols) = (screen.size().0.get(), screen.size().1.get());
        let mut wrapping = false;
        for row in 0..rows {
            if !wrapping {
                put!(self.out, "\x1b[{}H", row + 1);
            } else if !screen.cell(row, 0).is_some_and(Cell::has_contents) {
                self.style(Pen::default(), Mark::NONE);
                put!(self.out, " \r\x1b[X");
            }
            let end = self.row(screen, row, cols);
            // A wide character wraps by itself where it does not fit.
            let is_filled = screen.cell(row, end).is_some_and(is_filler)
                && screen.cell(row + 1, 0).is_some_and(Cell::is_wide);
            wrapping = (end == cols || is_filled) && screen.row_wrapped(row) && row + 1 < rows;
        }
        self.finish();
    }

    /// Paints the first `cols` cells of a row, from the start of a blank one. Returns the column
    /// after the last character.
    pub fn row(&mut self, screen: &Screen, row: u16, cols: u16) -> u16 {
        let cell = |col| {
            screen
                .cell(row, col)
                .filter(|cell| col < cols && !(is_filler(cell) && col + 1 == screen.size().1.get()))
        };
        // Where the terminal's cursor is, if every terminal would agree.
        let mut cursor = Some(0);
        let (mut col, mut end) = (0, 0);
        while let Some(here) = cell(col).filter(|here| !here.is_wide() || col + 1 < cols) {
            let erased_alike = |other: &Cell| !other.has_contents() && other.bgcolor() == here.bgcolor();
            let erased = (col..).take_while(|&col| cell(col).is_some_and(erased_alike)).count() as u16;
            if erased > 0 && here.bgcolor() == Color::Default {
                col += erased;
                continue;
            }
            if cursor != Some(col) {
                put!(self.out, "\x1b[{}G", col + 1);
            }
            if erased > 0 {
                self.style(Pen::from(here).background(), Mark::NONE);
                put!(self.out, "\x1b[{erased}X");
                (cursor, col) = (Some(col), col + erased);
            } else {
                self.cell(here);
                col += 1 + u16::from(here.is_wide());
                // Terminals differ on the width of a joined or restyled emoji.
                cursor = Some(col).filter(|_| !here.contents().contains(['\u{fe0f}', '\u{200d}']));
                end = col;
            }
        }
        end
    }

    /// Paints cells as plain running text, with spaces for blanks, so that it can wrap anywhere.
    pub fn flow(&mut self, screen: &Screen, row: u16, cols: std::ops::Range<u16>) {
        cols.filter_map(|col| screen.cell(row, col))
            .filter(|cell| !cell.is_wide_continuation() && !is_filler(cell))
            .for_each(|cell| self.cell(cell));
    }

    pub fn newline(&mut self) {
        self.out.extend_from_slice(b"\r\n");
    }

    pub fn cell(&mut self, cell: &Cell) {
        if !cell.has_contents() || is_filler(cell) {
            self.style(Pen::from(cell).background(), Mark::NONE);
            return self.out.push(b' ');
        }
        let contents = cell.contents();
        match self.marks.filter(|_| contents.len() > 4) {
            Some(marks) => {
                self.style(cell.into(), marks.find(contents));
                self.out.extend_from_slice(marks::strip(contents).as_bytes());
            }
            None => {
                self.style(cell.into(), Mark::NONE);
                self.out.extend_from_slice(contents.as_bytes());
            }
        }
    }

    fn style(&mut self, pen: Pen, mark: &'a Mark) {
        if pen != self.pen || !std::ptr::eq(mark, self.mark) && mark != self.mark {
            pen.write(self.out);
            mark.write(self.mark, self.out);
            (self.pen, self.mark) = (pen, mark);
        }
    }
}

pub(crate) fn is_filler(cell: &Cell) -> bool {
    cell.contents().starts_with(crate::edge::FILLER)
}
