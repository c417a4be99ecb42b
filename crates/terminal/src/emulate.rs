//! The sequences that vt100 lacks or gets wrong, put in terms of ones that it has.

use unicode_width::UnicodeWidthChar;
use vt100::Color;

use crate::grid::Keep;
use crate::modes::{AUTOWRAP, ORIGIN};
use crate::pen::{self, Pen};
use crate::token::{Csi, Token, osc_parts};
use crate::{Terminal, put};

const TAB: u16 = 8;
/// The DEC line-drawing set, from `_` to `~`.
const LINE_DRAWING: &str = " ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Charsets {
    /// Whether G0 and G1 are the line-drawing set.
    line_drawing: [bool; 2],
    shifted: bool,
}

impl Charsets {
    fn draws_lines(self) -> bool {
        self.line_drawing[usize::from(self.shifted)]
    }

    /// Changes to these sets from `before`.
    pub fn write(self, before: Charsets, out: &mut Vec<u8>) {
        for (set, name) in ['(', ')'].into_iter().enumerate() {
            if self.line_drawing[set] != before.line_drawing[set] {
                put!(out, "\x1b{name}{}", if self.line_drawing[set] { '0' } else { 'B' });
            }
        }
        if self.shifted != before.shifted {
            out.push(if self.shifted { 0x0e } else { 0x0f });
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SavedCursor {
    pub position: (u16, u16),
    pub pen: Pen,
    pub charsets: Charsets,
}

impl Terminal {
    /// The cursor's cell. While a wrap is pending that is the last one in its row.
    pub(crate) fn cursor(&mut self) -> (u16, u16) {
        let (row, col) = self.grid.screen().cursor_position();
        (row, col.min(self.size.cols() - 1))
    }

    pub(crate) fn emulate(&mut self, token: Token, raw: &[u8]) {
        match token {
            Token::Csi(csi) => self.csi(csi, raw),
            Token::Esc { intermediate: Some(set @ (b'(' | b')')), last } => {
                self.charsets.line_drawing[usize::from(set == b')')] = last == b'0';
            }
            Token::Esc { intermediate: None, last } => self.esc(last),
            Token::Str { kind: b']', body } => match osc_parts(body) {
                (8, link) => self.mark.set_link(link),
                (number, rest) if body.first().is_some_and(u8::is_ascii_digit) => {
                    self.modes.set_string(number, rest)
                }
                _ => {}
            },
            _ => {}
        }
        self.update_text_route();
    }

    pub(crate) fn update_text_route(&mut self) {
        if self.grid.no_region != self.modes.region.is_none() {
            self.grid.end_run(0);
            self.grid.no_region = self.modes.region.is_none();
        }
        self.text_is_special = self.modes.region.is_some() || self.chars_are_special();
    }

    fn esc(&mut self, last: u8) {
        match last {
            0x0e | 0x0f => self.charsets.shifted = last == 0x0e,
            b'7' => self.save_cursor(),
            b'8' => self.restore_cursor(),
            b'=' | b'>' => self.modes.keypad = last == b'=',
            b'D' => self.special_text(b"\n"),
            b'E' => self.special_text(b"\r\n"),
            b'M' => {
                let ((row, _), (top, _)) = (self.cursor(), self.region());
                if row == top {
                    self.scroll(b"\x1bM", top..top + 1);
                } else if row > 0 {
                    self.grid.command("\x1bM");
                }
            }
            b'c' => {
                self.switch_screen(false);
                self.keep_cleared_rows();
                self.grid.command("\x1bc");
                (self.modes, self.charsets, self.saved, self.mark) = Default::default();
            }
            _ => {}
        }
    }

    fn csi(&mut self, csi: Csi, raw: &[u8]) {
        match (csi.private, csi.intermediate, csi.last) {
            (0, 0, b'm') => {
                let mut rewritten = Vec::new();
                pen::rewrite(csi.params, &mut self.mark.styles, &mut rewritten);
                self.grid.push(&rewritten);
            }
            (b'?', 0, b'h' | b'l') => csi.numbers().for_each(|mode| self.set_private(mode, csi.last == b'h')),
            (0, 0, b'h' | b'l') if csi.numbers().any(|mode| mode == 4) => {
                self.modes.insert = csi.last == b'h'
            }
            (b'<' | b'=' | b'>', 0, b'u') => self.modes.change_keyboard(csi),
            (b'>', 0, b'm' | b'n') if csi.number(0) == 4 => self.modes.modify_other_keys = csi.number(1),
            (0, b' ', b'q') => self.modes.cursor_style = csi.number(0),
            (0, b'!', b'p') => {
                self.modes.soft_reset();
                (self.charsets, self.mark.styles) = Default::default();
                self.grid.command("\x1b[m");
                self.apply_region();
            }
            (0, 0, b'r') => self.set_region(csi),
            (0, 0, b's') if csi.params.is_empty() => self.save_cursor(),
            (0, 0, b'u') => self.restore_cursor(),
            (0, 0, b't') if csi.number(0) == 22 => self.modes.push_title(),
            (0, 0, b't') => self.modes.pop_title(),
            (0 | b'?', 0, b'J') => self.erase_display(csi.number(0), raw),
            (b'?', 0, b'K') => self.grid.command(raw),
            (0, 0, b'@' | b'P' | b'L' | b'M' | b'S' | b'T') => self.shift_cells(csi, raw),
            (0, 0, b'a') => self.grid.command(format!("\x1b[{}C", csi.count())),
            (0, 0, b'e') => self.grid.command(format!("\x1b[{}B", csi.count())),
            (0, 0, b'I') => {
                self.grid.command("\t".repeat(csi.count().min(self.size.cols() / TAB + 1).into()))
            }
            (0, 0, b'Z') => {
                let stop = self.cursor().1.div_ceil(TAB).saturating_sub(csi.count());
                self.grid.command(format!("\x1b[{}G", stop * TAB + 1));
            }
            (0, 0, b'b') => self.repeat(csi.count()),
            _ => {}
        }
    }

    fn set_private(&mut self, mode: u16, on: bool) {
        match mode {
            47 | 1047 => self.switch_screen(on),
            1048 | 1049 if on => {
                self.save_cursor();
                self.switch_screen(mode == 1049 || self.modes.alternate_screen);
            }
            1048 | 1049 => {
                self.switch_screen(mode == 1048 && self.modes.alternate_screen);
                self.restore_cursor();
            }
            ORIGIN => self.grid.command(if on { "\x1b[?6h" } else { "\x1b[?6l" }),
            _ => {}
        }
        self.modes.set_private(mode, on);
    }

    /// vt100 has a cursor and a scroll region for each screen, where a terminal has one for both.
    fn switch_screen(&mut self, alternate: bool) {
        if self.modes.alternate_screen != alternate {
            let cursor = self.cursor();
            self.modes.leave_screen();
            self.modes.alternate_screen = alternate;
            self.saved[1] = SavedCursor::default();
            self.grid.command(if alternate { "\x1b[?1049h" } else { "\x1b[?47l" });
            self.grid.move_to(cursor);
            self.apply_region();
        }
    }

    fn region(&self) -> (u16, u16) {
        self.modes.region.unwrap_or((0, self.size.rows() - 1))
    }

    fn set_region(&mut self, csi: Csi) {
        let last = self.size.rows() - 1;
        let (top, bottom) = (csi.count() - 1, csi.number(1).checked_sub(1).map_or(last, |row| row.min(last)));
        if top < bottom {
            self.modes.region = Some((top, bottom)).filter(|&region| region != (0, last));
            self.grid.command(format!("\x1b[{};{}r\x1b[H", top + 1, bottom + 1));
        }
    }

    /// Gives vt100's current screen the region and origin mode, without moving the cursor.
    pub(crate) fn apply_region(&mut self) {
        let cursor = self.cursor();
        let mut commands = b"\x1b[r\x1b[?6l".to_vec();
        self.modes.write_region(&mut commands);
        self.grid.command(commands);
        self.grid.move_to(cursor);
    }

    fn save_cursor(&mut self) {
        let saved =
            SavedCursor { position: self.cursor(), pen: self.grid.screen().into(), charsets: self.charsets };
        self.saved[usize::from(self.modes.alternate_screen)] = saved;
    }

    fn restore_cursor(&mut self) {
        let saved = self.saved[usize::from(self.modes.alternate_screen)];
        let mut pen = Vec::new();
        saved.pen.write(&mut pen);
        self.grid.command(pen);
        // In origin mode the cursor stays within the region.
        let (top, bottom) = self.modes.region.filter(|_| self.modes.is_on(ORIGIN)).unwrap_or((0, u16::MAX));
        self.grid.move_to((saved.position.0.max(top).min(bottom), saved.position.1));
        (self.charsets, self.mark.styles) = (saved.charsets, 0);
    }

    fn erase_display(&mut self, part: u16, raw: &[u8]) {
        match (part, self.grid.keep()) {
            (3, Keep::Recent) => self.grid.scrolled().rows.clear(),
            (0 | 2, Keep::All) if part == 2 || self.cursor() == (0, 0) => self.keep_cleared_rows(),
            _ => {}
        }
        if part < 3 {
            self.grid.command(raw);
        }
    }

    /// What a `clear` wipes from the primary screen is history too.
    fn keep_cleared_rows(&mut self) {
        if self.grid.keep() == Keep::All && !self.modes.alternate_screen {
            let rows = crate::transcribe::used_rows(self.grid.screen());
            self.grid.scrolled().rows.extend(rows);
        }
    }

    /// Inserts or deletes cells or lines, or scrolls.
    fn shift_cells(&mut self, csi: Csi, raw: &[u8]) {
        let ((row, col), (top, bottom)) = (self.cursor(), self.region());
        let first = if matches!(csi.last, b'L' | b'M') { row } else { top };
        let count = csi.count().min((bottom + 1).saturating_sub(first));
        match csi.last {
            b'@' | b'P' => {
                self.grid.move_to((row, col));
                self.grid.command(raw);
                if self.grid.screen().bgcolor() != Color::Default {
                    let count = csi.count().min(self.size.cols() - col);
                    self.grid.move_to((row, if csi.last == b'@' { col } else { self.size.cols() - count }));
                    self.grid.command(format!("\x1b[{count}X"));
                    self.grid.move_to((row, col));
                }
            }
            _ if !(top..=bottom).contains(&first) => {}
            b'L' | b'T' => self.scroll(raw, first..first + count),
            _ => self.scroll(raw, bottom + 1 - count..bottom + 1),
        }
    }

    /// Runs a command that brings in `new_rows`. Terminals give them the pen's background.
    fn scroll(&mut self, command: &[u8], new_rows: std::ops::Range<u16>) {
        self.grid.command(command);
        if self.grid.screen().bgcolor() != Color::Default {
            let (cursor_row, _) = self.cursor();
            new_rows.for_each(|row| self.grid.command(format!("\x1b[{}d\x1b[2K", row + 1)));
            self.grid.command(format!("\x1b[{}d", cursor_row + 1));
        }
    }

    /// Repeats the character before the cursor, at most a row's worth, which is all that curses asks.
    fn repeat(&mut self, count: u16) {
        let screen = self.grid.screen();
        let (row, col) = screen.cursor_position();
        let mut cells = (col.saturating_sub(2)..col).rev().filter_map(|col| screen.cell(row, col));
        if let Some(c) =
            cells.find(|cell| !cell.is_wide_continuation()).and_then(|cell| cell.contents().chars().next())
        {
            let text = c.to_string().repeat(count.min(self.size.cols()).into());
            self.special_text(text.as_bytes());
            self.grid.end_run(0);
        }
    }

    /// Text under a mode that vt100 does not have.
    pub(crate) fn special_text(&mut self, bytes: &[u8]) {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let text = line.strip_suffix(b"\n").unwrap_or(line);
            if self.chars_are_special() {
                self.special_chars(text);
            } else {
                self.grid.push(text);
            }
            match self.modes.region {
                _ if text.len() == line.len() => {}
                None => self.grid.push(b"\n"),
                Some((_, bottom)) => {
                    let new_rows = if self.cursor().0 == bottom { bottom..bottom + 1 } else { 0..0 };
                    self.scroll(b"\n", new_rows);
                }
            }
        }
    }

    fn chars_are_special(&self) -> bool {
        self.modes.insert
            || !self.modes.is_on(AUTOWRAP)
            || self.charsets.draws_lines()
            || !self.mark.is_none()
    }

    fn special_chars(&mut self, bytes: &[u8]) {
        let marker = self.marker();
        let wraps = self.modes.is_on(AUTOWRAP);
        for mut c in String::from_utf8_lossy(bytes).chars() {
            if self.charsets.draws_lines() && ('_'..='~').contains(&c) {
                c = LINE_DRAWING.chars().nth(c as usize - '_' as usize).unwrap_or(c);
            }
            if let ('\u{fe0f}', Some(marker)) = (c, marker) {
                self.widen_marked(marker);
                continue;
            }
            let width = c.width().unwrap_or(0).min(2) as u16;
            if width > 0 && !wraps && self.grid.screen().cursor_position().1 + width > self.size.cols() {
                self.grid.command(format!("\x1b[{}G", self.size.cols() - width + 1));
            }
            if width > 0 && self.modes.insert {
                self.grid.command(format!("\x1b[{width}@"));
            }
            for c in [Some(c), marker.filter(|_| width > 0)].into_iter().flatten() {
                self.grid.push(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
    }

    /// The emoji selector widens a character only from right behind it, where its marker already is.
    fn widen_marked(&mut self, marker: char) {
        let screen = self.grid.screen();
        let (row, col) = screen.cursor_position();
        let before =
            col.checked_sub(1).filter(|_| col < self.size.cols()).and_then(|col| screen.cell(row, col));
        if let Some(base) = before.and_then(|cell| cell.contents().chars().next()) {
            self.grid.push(format!("\x08{base}\u{fe0f}{marker}").as_bytes());
        }
    }

    fn marker(&mut self) -> Option<char> {
        if self.mark.is_none() {
            return None;
        }
        if self.marks.needs_sweep() {
            let screens =
                self.grid.screen().contents() + &self.grid.with_primary(|grid| grid.screen().contents());
            self.marks.sweep(&screens);
        }
        self.marks.marker(&self.mark)
    }
}
