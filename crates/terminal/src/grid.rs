//! vt100, fed late and in bulk, and kept from the input that it mishandles.

use std::collections::VecDeque;
use std::num::NonZeroU16;
use std::panic::{AssertUnwindSafe, catch_unwind};

use vt100::capture::{BasicFormattedCaptureState, RowContents};

use crate::edge::feed;
use crate::{Size, skip};

/// The most history rows that attaching writes.
pub const RECENT_ROWS: usize = 200;
/// Output waits until there is this much of it, or someone looks.
const MAX_PENDING: usize = 192 * 1024;

/// What to keep of the rows that leave the top of the primary screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Recent,
    All,
}

pub struct Scrolled {
    keep: Keep,
    /// Each row is text and SGR, and ends with a newline unless it wrapped onto the next.
    pub rows: VecDeque<String>,
    /// How many rows have ever scrolled off.
    pub count: u64,
}

impl vt100::Callbacks for Scrolled {
    fn on_scroll(&mut self, row: RowContents<'_>, alternate_screen: bool) {
        if alternate_screen {
            return;
        }
        self.count += 1;
        let full = self.keep == Keep::Recent && self.rows.len() >= RECENT_ROWS;
        let mut text = self.rows.pop_front_if(|_| full).unwrap_or_default();
        text.clear();
        let mut state = BasicFormattedCaptureState::new();
        let _ = row.write_formatted_basic(&mut text, &mut state);
        // vt100 tells whether a row wrapped only by starting the next with a newline, or not.
        let _ = row.write_formatted_basic(&mut NewlineOnly(&mut text), &mut state);
        self.rows.push_back(text);
    }
}

/// Takes a leading newline, then stops the writer.
struct NewlineOnly<'a>(&'a mut String);

impl std::fmt::Write for NewlineOnly<'_> {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        if text == "\n" {
            self.0.push('\n');
        }
        Err(std::fmt::Error)
    }
}

pub struct Grid {
    parser: vt100::Parser<Scrolled>,
    /// The size, and the bytes that draw the screens, while the parser has a single cell in their place.
    folded: Option<(Size, Box<[u8]>)>,
    /// Whole characters and sequences that the parser has yet to see.
    pending: Vec<u8>,
    /// From here on, `pending` holds only text, SGR and in-line erases.
    run_start: usize,
    /// Whether a line feed on the last row scrolls the whole screen.
    pub no_region: bool,
    /// The parser panicked and began again with a blank screen.
    pub was_lost: bool,
}

fn have_same_text(a: &vt100::Screen, b: &vt100::Screen) -> bool {
    let (rows, cols) = a.size();
    let is_same =
        |row, col| a.cell(row, col).map(vt100::Cell::contents) == b.cell(row, col).map(vt100::Cell::contents);
    (0..rows.get())
        .all(|row| a.row_wrapped(row) == b.row_wrapped(row) && (0..cols.get()).all(|col| is_same(row, col)))
}

impl Grid {
    pub fn new(size: Size, keep: Keep) -> Grid {
        let scrolled = Scrolled { keep, rows: VecDeque::new(), count: 0 };
        Grid {
            parser: vt100::Parser::new_with_callbacks(NonZeroU16::MIN, NonZeroU16::MIN, 0, scrolled),
            folded: Some((size, Box::default())),
            pending: Vec::new(),
            run_start: 0,
            no_region: true,
            was_lost: false,
        }
    }

    pub fn is_folded(&self) -> bool {
        self.folded.is_some()
    }

    /// Frees the cells. `drawing` must bring a blank grid of that size to this one's state. Some rows cannot be
    /// drawn so that they wrap as they did, and then nothing happens.
    pub fn fold(&mut self, size: Size, drawing: Vec<u8>) {
        let mut trial =
            Grid { folded: Some((size, drawing.as_slice().into())), ..Grid::new(size, self.keep()) };
        if !have_same_text(self.screen(), trial.screen())
            || !self
                .with_primary(|own| trial.with_primary(|trial| have_same_text(own.screen(), trial.screen())))
        {
            return;
        }
        self.settle();
        self.renew((NonZeroU16::MIN, NonZeroU16::MIN));
        self.parser.callbacks_mut().rows.iter_mut().for_each(String::shrink_to_fit);
        self.folded = Some((size, drawing.into()));
    }

    fn unfold(&mut self) {
        if let Some((size, drawing)) = self.folded.take() {
            self.renew(size.non_zero());
            self.contained(|parser| feed(parser, &drawing), None);
        }
    }

    /// A blank parser, with the rows that have scrolled off.
    fn renew(&mut self, (rows, cols): (NonZeroU16, NonZeroU16)) {
        let scrolled = self.parser.callbacks_mut();
        let scrolled = Scrolled { rows: std::mem::take(&mut scrolled.rows), ..*scrolled };
        self.parser = vt100::Parser::new_with_callbacks(rows, cols, 0, scrolled);
    }

    pub fn keep(&self) -> Keep {
        self.parser.callbacks().keep
    }

    /// Queues bytes. The caller reports any that are not text, SGR or in-line erases to `end_run`.
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend_from_slice(bytes);
    }

    /// The run that can be skipped starts no earlier than `ahead` bytes past what has been pushed.
    pub fn end_run(&mut self, ahead: usize) {
        self.run_start = self.pending.len() + ahead;
    }

    /// Queues any sequence that vt100 handles.
    pub fn command(&mut self, bytes: impl AsRef<[u8]>) {
        self.push(bytes.as_ref());
        self.end_run(0);
    }

    /// Moves the cursor whatever the origin mode is.
    pub fn move_to(&mut self, (row, col): (u16, u16)) {
        self.command(format!("\x1b[{}d\x1b[{}G", row + 1, col + 1));
    }

    /// Keeps the queue within its limit.
    pub fn bound(&mut self) {
        if self.pending.len() >= MAX_PENDING {
            self.skip();
            if self.pending.len() >= MAX_PENDING / 2 {
                self.feed();
            }
        }
    }

    /// Catches up and frees the queue.
    pub fn settle(&mut self) {
        self.catch_up();
        self.pending = Vec::new();
    }

    fn catch_up(&mut self) {
        if !self.pending.is_empty() {
            self.skip();
            self.feed();
        }
    }

    #[inline]
    pub fn screen(&mut self) -> &vt100::Screen {
        self.unfold();
        self.catch_up();
        self.parser.screen()
    }

    pub fn scrolled(&mut self) -> &mut Scrolled {
        self.catch_up();
        self.parser.callbacks_mut()
    }

    /// Looks at the primary screen, also while the alternate one is showing.
    pub fn with_primary<T>(&mut self, look: impl FnOnce(&mut Grid) -> T) -> T {
        let alternate = self.screen().alternate_screen();
        self.command("\x1b[?47l");
        let seen = look(self);
        if alternate {
            self.command("\x1b[?47h");
        }
        seen
    }

    pub fn set_size(&mut self, size: Size) {
        self.screen();
        let (rows, cols) = size.non_zero();
        self.contained(|parser| parser.screen_mut().set_size(rows, cols), Some(size));
    }

    fn skip(&mut self) {
        self.unfold();
        // One screen to reach the bottom row over what was there, one to show, and the recent rows.
        let keep = 2 * usize::from(self.parser.screen().size().0.get()) + RECENT_ROWS;
        match self.keep() {
            _ if !self.no_region || self.pending.len() - self.run_start <= keep => {}
            Keep::Recent => skip::drop_unseen_lines(&mut self.pending, self.run_start, keep),
            Keep::All => self.copy_plain_lines(),
        }
    }

    /// Moves each long series of plain lines straight into the scrolled rows, as text. The parser gets a
    /// screenful from its start, which brings the cursor to the bottom, and one from its end.
    fn copy_plain_lines(&mut self) {
        let rows = usize::from(self.parser.screen().size().0.get());
        let (pending, mut fed) = (std::mem::take(&mut self.pending), 0);
        let lines = skip::plain_lines(&pending, std::mem::take(&mut self.run_start));
        for series in lines.split(|line| line.text.is_none()).filter(|series| series.len() > 3 * rows) {
            let (copied, last_screen) = series[rows..].split_at(series.len() - 2 * rows);
            let start = [&pending[fed..copied[0].start], &b"\n".repeat(rows - 1), b"\x1b[H"].concat();
            self.contained(|parser| feed(parser, &start), None);
            if !self.parser.screen().alternate_screen() {
                self.parser.callbacks_mut().rows.extend(copied.iter().filter_map(|line| line.text.clone()));
            }
            fed = last_screen[0].start;
        }
        self.pending = pending;
        self.pending.drain(..fed);
    }

    fn feed(&mut self) {
        let mut pending = std::mem::take(&mut self.pending);
        self.contained(|parser| feed(parser, &pending), None);
        pending.clear();
        (self.pending, self.run_start) = (pending, 0);
    }

    /// A panic in vt100 costs this screen's contents and nothing else.
    fn contained(&mut self, work: impl FnOnce(&mut vt100::Parser<Scrolled>), new_size: Option<Size>) {
        let size = new_size.map_or(self.parser.screen().size(), Size::non_zero);
        if catch_unwind(AssertUnwindSafe(|| work(&mut self.parser))).is_err() {
            let alternate = self.parser.screen().alternate_screen();
            self.renew(size);
            self.parser.process(if alternate { b"\x1b[?47h" } else { b"" });
            self.was_lost = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_parser_costs_only_the_screen() {
        let mut grid = Grid::new(Size::new(2, 10), Keep::Recent);
        grid.command("old\r\n\r\nlost");
        grid.screen();
        grid.contained(|_| panic!("a fault in vt100"), None);
        grid.command("new");
        assert!(grid.was_lost);
        assert_eq!(grid.screen().contents(), "new");
        assert_eq!(grid.scrolled().rows, ["old\n"]);
    }
}
