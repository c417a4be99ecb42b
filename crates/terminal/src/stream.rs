//! The one pass over a program's output. It looks only at escape sequences, and copies the long
//! stretches between the ones that matter.

use crate::emulate::{Charsets, SavedCursor};
use crate::grid::{Grid, Keep};
use crate::long_string::LongString;
use crate::marks::{Mark, Marks};
use crate::pen::parts_set;
use crate::token::{self, Csi, ESC, Token};
use crate::{Copied, Modes, Reply, Size, Statuses, stretch};

const SHIFT_OUT: u8 = 0x0e;
const SHIFT_IN: u8 = 0x0f;
/// A longer string (a large copy, an image) is passed on as it comes instead of being held whole.
const MAX_STRING: usize = 16 * 1024;

/// What became of some output.
#[derive(Default)]
pub struct Output {
    /// The bytes for clients: all but queries and broken sequences, and never part of a character or a short sequence.
    pub shown: Vec<u8>,
    pub replies: Vec<Reply>,
    /// The last thing that was copied to the clipboard. It is in `shown` too.
    pub copied: Option<Copied>,
}

pub struct Terminal {
    pub(crate) size: Size,
    pub(crate) grid: Grid,
    pub(crate) modes: Modes,
    pub(crate) charsets: Charsets,
    /// For the primary and the alternate screen.
    pub(crate) saved: [SavedCursor; 2],
    pub(crate) mark: Mark,
    pub(crate) marks: Marks,
    /// Whether text needs more than vt100 does with it.
    pub(crate) text_is_special: bool,
    pub(crate) cursor_was_reported: bool,
    pub(crate) has_had_output: bool,
    pub(crate) stays_open: bool,
    /// The start of a sequence or character whose end has not arrived.
    pub(crate) carry: Vec<u8>,
    pub(crate) long_string: Option<LongString>,
    pub statuses: Statuses,
}

impl Terminal {
    pub fn new(size: Size) -> Terminal {
        Terminal::keeping(size, Keep::Recent)
    }

    pub(crate) fn keeping(size: Size, keep: Keep) -> Terminal {
        Terminal {
            size,
            grid: Grid::new(size, keep),
            modes: Modes::default(),
            charsets: Charsets::default(),
            saved: Default::default(),
            mark: Mark::default(),
            marks: Marks::default(),
            text_is_special: false,
            cursor_was_reported: false,
            has_had_output: false,
            stays_open: false,
            carry: Vec::new(),
            long_string: None,
            statuses: Statuses::default(),
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn modes(&self) -> &Modes {
        &self.modes
    }

    /// Brings the screen model up to date and frees its buffer. Call it when output pauses.
    pub fn settle(&mut self) {
        self.grid.settle();
    }

    /// Whether the model lost its screen since the last call, so that the program should repaint.
    pub fn take_lost_screen(&mut self) -> bool {
        std::mem::take(&mut self.grid.was_lost)
    }

    /// Whether the program was told the cursor's position since the last call.
    pub fn take_cursor_report(&mut self) -> bool {
        std::mem::take(&mut self.cursor_was_reported)
    }

    /// Takes the program's output, split anywhere, and adds to `out`.
    pub fn write(&mut self, bytes: &[u8], out: &mut Output) {
        (self.has_had_output, self.stays_open) = (true, false);
        let mut joined = std::mem::take(&mut self.carry);
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
        }
        let bytes = token::without_odd_controls(if joined.is_empty() { bytes } else { &joined });
        let mut rest = self.go_on_with_string(&bytes, out);
        if self.long_string.is_none() {
            rest = &rest[self.scan(rest, out)..];
            if let Some((kind, body)) = (rest.len() > MAX_STRING).then(|| token::open_string(rest)).flatten()
            {
                rest = self.begin_long_string(&rest[..rest.len() - body.len()], kind, body, out);
            }
        }
        self.carry.extend_from_slice(rest);
        self.grid.bound();
    }

    /// Takes output that no client is to see and whose queries are past answering.
    pub fn replay(&mut self, bytes: &[u8]) {
        let mut out = Output::default();
        for piece in bytes.chunks(64 * 1024) {
            self.write(piece, &mut out);
            out.shown.clear();
            out.replies.clear();
        }
        self.cursor_was_reported = false;
    }

    /// Returns how many bytes made whole characters and sequences.
    fn scan(&mut self, bytes: &[u8], out: &mut Output) -> usize {
        // Whether that byte stays depends on the next one.
        let bytes = bytes.strip_suffix(&[token::C1_LEAD]).unwrap_or(bytes);
        // Everything before these has gone to the grid, and to `out`.
        let (mut modelled, mut shown) = (0, 0);
        let mut at = 0;
        let whole_chars = bytes.len() - token::partial_char(bytes);
        loop {
            if !self.text_is_special && at < whole_chars {
                let stretch = stretch::find(&bytes[at..whole_chars]);
                if let Some(end) = stretch.last_move {
                    self.grid.end_run(at + end - modelled);
                }
                at += stretch.len;
            }
            let rest = &bytes[at..];
            let (token, len) = match rest.first() {
                None => break,
                Some(&ESC) => match token::escape(rest) {
                    Some(found) => found,
                    None => break,
                },
                Some(&shift @ (SHIFT_OUT | SHIFT_IN)) => (Token::Esc { intermediate: None, last: shift }, 1),
                _ => {
                    let len = memchr::memchr3(ESC, SHIFT_OUT, SHIFT_IN, rest)
                        .unwrap_or_else(|| rest.len() - token::partial_char(rest));
                    if len == 0 {
                        break;
                    }
                    if self.text_is_special {
                        self.grid.push(&bytes[modelled..at]);
                        self.special_text(&rest[..len]);
                        modelled = at + len;
                    }
                    at += len;
                    continue;
                }
            };
            match self.route(token) {
                Route::InRun => {}
                Route::EndsRun => self.grid.end_run(at + len - modelled),
                Route::Emulated => {
                    self.grid.push(&bytes[modelled..at]);
                    modelled = at + len;
                    if self.answer(token, &rest[..len], &mut out.replies) {
                        out.shown.extend_from_slice(&bytes[shown..at]);
                        shown = at + len;
                    } else {
                        if let Token::Str { kind: b']', body } = token {
                            out.copied = Copied::begin(body).or(out.copied.take());
                        }
                        self.emulate(token, &rest[..len]);
                    }
                }
            }
            at += len;
        }
        self.grid.push(&bytes[modelled..at]);
        out.shown.extend_from_slice(&bytes[shown..at]);
        at
    }

    #[inline]
    fn route(&self, token: Token) -> Route {
        let Token::Csi(Csi { private: 0, intermediate: 0, params, last }) = token else {
            return Route::Emulated;
        };
        match last {
            b'm' if self.mark.styles == 0 && parts_set(params).is_some() => Route::InRun,
            b'K' => Route::InRun,
            b'A'..=b'H' | b'X' | b'`' | b'd' | b'f' => Route::EndsRun,
            _ => Route::Emulated,
        }
    }
}

/// Who handles a sequence.
enum Route {
    /// vt100, unless its line is skipped.
    InRun,
    /// vt100.
    EndsRun,
    Emulated,
}
