//! What a terminal shows after the bytes that it has been sent.

use std::num::NonZeroU16;
use std::{fmt, mem};

use memchr::memmem;
use vt100::Color;

use crate::modes::ModeTracker;
use crate::{Modes, Size};

const SCROLLBACK_ROWS: usize = 2000;

pub struct Screen {
    parser: vt100::Parser<Extras>,
    raw: Vec<u8>,
}

/// All that a person could tell apart, or that changes what the terminal does next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Appearance {
    pub cells: Vec<Vec<Cell>>,
    pub cursor: (u16, u16),
    pub modes: Modes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// A space, if the cell was erased or never written.
    pub text: String,
    pub foreground: Color,
    pub background: Color,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    pub underline: bool,
    pub inverse: bool,
}

impl Screen {
    /// The replies to DA1, OSC 10 and OSC 11: unusual values, so that a test can tell where a reply came from.
    pub const DA1_REPLY: &str = "\x1b[?64;1;9;22c";
    pub const FOREGROUND_REPLY: &str = "\x1b]10;rgb:d1d1/d2d2/d3d3\x1b\\";
    pub const BACKGROUND_REPLY: &str = "\x1b]11;rgb:1111/1212/1313\x1b\\";

    pub fn new(size: Size) -> Screen {
        let (rows, cols) = nonzero(size);
        let parser = vt100::Parser::new_with_callbacks(rows, cols, SCROLLBACK_ROWS, Extras::default());
        Screen { parser, raw: Vec::new() }
    }

    /// Takes a program's output, and returns a terminal's replies to the queries in it.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.raw.extend_from_slice(bytes);
        // vt100 can panic on the emoji variation selector, which takes no cell of its own.
        let selector = "\u{fe0f}".as_bytes();
        let mut start = 0;
        for at in memmem::find_iter(bytes, selector) {
            self.parser.process(&bytes[start..at]);
            start = at + selector.len();
        }
        self.parser.process(&bytes[start..]);
        mem::take(&mut self.parser.callbacks_mut().replies)
    }

    pub(crate) fn resize(&mut self, size: Size) {
        let (rows, cols) = nonzero(size);
        self.parser.set_size(rows, cols);
    }

    /// The visible rows, without trailing spaces.
    pub fn rows(&self) -> Vec<String> {
        rows(self.parser.screen()).collect()
    }

    /// The visible rows as one text, without the blank ones at the bottom.
    pub fn text(&self) -> String {
        self.rows().join("\n").trim_end().to_owned()
    }

    /// Whether `text` is visible, within a row or across a wrap.
    pub fn contains(&self, text: &str) -> bool {
        self.text().contains(text) || self.parser.screen().contents().contains(text)
    }

    /// The rows that have scrolled off the top, oldest first. The alternate screen has none.
    pub fn scrollback(&self) -> Vec<String> {
        let mut screen = self.parser.screen().clone();
        screen.set_scrollback(usize::MAX);
        let top_row_at = |offset| {
            screen.set_scrollback(offset);
            rows(&screen).next()
        };
        (1..=self.parser.screen().scrollback_len()).rev().filter_map(top_row_at).collect()
    }

    /// Row and column, from 0.
    pub fn cursor(&self) -> (u16, u16) {
        self.parser.screen().cursor_position()
    }

    #[track_caller]
    pub fn cell(&self, row: u16, col: u16) -> Cell {
        let cell = self.parser.screen().cell(row, col).expect("a cell on the screen");
        Cell {
            text: if cell.has_contents() { cell.contents() } else { " " }.to_owned(),
            foreground: cell.fgcolor(),
            background: cell.bgcolor(),
            bold: cell.bold(),
            dim: cell.dim(),
            italic: cell.italic(),
            underline: cell.underline(),
            inverse: cell.inverse(),
        }
    }

    pub fn modes(&self) -> Modes {
        self.parser.callbacks().modes.modes(self.parser.screen())
    }

    pub fn title(&self) -> &str {
        &self.parser.callbacks().title
    }

    pub fn appearance(&self) -> Appearance {
        let (rows, cols) = self.parser.screen().size();
        let row = |row| (0..cols.get()).map(|col| self.cell(row, col)).collect();
        Appearance { cells: (0..rows.get()).map(row).collect(), cursor: self.cursor(), modes: self.modes() }
    }

    /// Every byte received so far.
    pub fn raw(&self) -> &[u8] {
        &self.raw
    }

    /// How many times exactly these bytes were received.
    pub fn times_received(&self, bytes: &str) -> usize {
        memmem::find_iter(&self.raw, bytes).count()
    }
}

/// The dump that a failed test prints.
impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, row) in self.rows().iter().enumerate() {
            writeln!(f, "{index:3}|{row}")?;
        }
        writeln!(f, "cursor {:?}, {:?}", self.cursor(), self.modes())?;
        let tail = &self.raw[self.raw.len().saturating_sub(600)..];
        write!(f, "{} bytes received, ending in: {}", self.raw.len(), tail.escape_ascii())
    }
}

impl Appearance {
    /// Describes the first way in which the two differ.
    pub fn difference(&self, other: &Appearance) -> Option<String> {
        for (row, (ours, theirs)) in self.cells.iter().zip(&other.cells).enumerate() {
            if let Some(col) = ours.iter().zip(theirs).position(|(a, b)| a != b) {
                return Some(format!("row {row}, column {col}: {:?} against {:?}", ours[col], theirs[col]));
            }
        }
        let rest = |of: &Appearance| (of.cells.len(), of.cells[0].len(), of.cursor, of.modes.clone());
        (self != other).then(|| format!("size, cursor or modes: {:?} against {:?}", rest(self), rest(other)))
    }
}

fn rows(screen: &vt100::Screen) -> impl Iterator<Item = String> {
    screen.rows(0, screen.size().1.get()).map(|row| row.trim_end_matches(' ').to_owned())
}

fn nonzero(size: Size) -> (NonZeroU16, NonZeroU16) {
    NonZeroU16::new(size.rows).zip(NonZeroU16::new(size.cols)).expect("a screen of at least one cell")
}

/// The parts of a terminal that vt100 leaves out.
#[derive(Default)]
struct Extras {
    modes: ModeTracker,
    title: String,
    replies: Vec<u8>,
}

impl vt100::Callbacks for Extras {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.title = String::from_utf8_lossy(title).into_owned();
    }

    fn unhandled_csi(
        &mut self,
        screen: &mut vt100::Screen,
        prefix: Option<u8>,
        _: Option<u8>,
        params: &[&[u16]],
        action: char,
    ) {
        if (prefix, action) == (None, 'c') {
            self.replies.extend(Screen::DA1_REPLY.as_bytes());
        }
        let params: Vec<u16> = params.iter().map(|param| param[0]).collect();
        self.modes.csi(screen, prefix, &params, action);
    }

    fn unhandled_osc(&mut self, _: &mut vt100::Screen, params: &[&[u8]]) {
        match params {
            [b"10", b"?"] => self.replies.extend(Screen::FOREGROUND_REPLY.as_bytes()),
            [b"11", b"?"] => self.replies.extend(Screen::BACKGROUND_REPLY.as_bytes()),
            _ => {}
        }
    }
}
