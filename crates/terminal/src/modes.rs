//! The state that a program sets in a terminal, apart from what is on the screen: what attaching has
//! to set up, and leaving has to undo.

use std::collections::BTreeMap;

use crate::put;
use crate::token::Csi;

/// Undoes what changes too often to track. It is harmless on a terminal that needs none of it: end a
/// string, a link and a synchronized update, reset the pen and the character set, show the cursor.
pub const RESET: &[u8] = b"\x1b\\\x1b]8;;\x1b\\\x1b[?2026l\x1b[0m\x1b(B\x0f\x1b[?25h";

pub(crate) const ORIGIN: u16 = 6;
pub(crate) const AUTOWRAP: u16 = 7;
pub(crate) const CURSOR: u16 = 25;
const MOUSE_TRACKING: [u16; 4] = [9, 1000, 1002, 1003];
/// The other private modes that are tracked: cursor keys, reverse video, blink, reverse wrap, keypad,
/// focus, mouse encodings, alternate scroll, paste, theme reports and in-band resize reports.
const OTHERS: [u16; 14] = [1, 5, 12, 45, 66, 1004, 1005, 1006, 1007, 1015, 1016, 2004, 2031, 2048];
/// The depth of the keyboard and title stacks. Terminals drop the oldest entry of a full one.
const MAX_STACK: usize = 16;
const MAX_TITLE: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    /// Private modes that are not at their default, in the order they were changed.
    changed: Vec<u16>,
    pub(crate) alternate_screen: bool,
    pub(crate) keypad: bool,
    pub(crate) insert: bool,
    /// The first and last row of the scroll region, unless it is the whole screen.
    pub(crate) region: Option<(u16, u16)>,
    pub(crate) cursor_style: u16,
    pub(crate) modify_other_keys: u16,
    /// The kitty keyboard protocol's state on the primary and the alternate screen.
    keyboards: [Keyboard; 2],
    titles_pushed: usize,
    /// The newest body of each OSC that lasts: title, folder, progress, default and cursor colours.
    strings: BTreeMap<u16, Vec<u8>>,
    palette_changed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Keyboard {
    base: u16,
    pushed: Vec<u16>,
}

fn on_by_default(mode: u16) -> bool {
    mode == AUTOWRAP || mode == CURSOR
}

impl Modes {
    /// Whether a private mode is on; `None` if it is not tracked.
    pub(crate) fn private(&self, mode: u16) -> Option<bool> {
        let tracked =
            on_by_default(mode) || mode == ORIGIN || MOUSE_TRACKING.contains(&mode) || OTHERS.contains(&mode);
        tracked.then(|| self.changed.contains(&mode) != on_by_default(mode))
    }

    pub(crate) fn is_on(&self, mode: u16) -> bool {
        self.private(mode) == Some(true)
    }

    pub fn bracketed_paste(&self) -> bool {
        self.is_on(2004)
    }

    pub(crate) fn set_private(&mut self, mode: u16, on: bool) {
        if self.private(mode).is_none() {
            return;
        }
        // Turning off any kind of mouse tracking turns off all.
        let all_tracking = !on && MOUSE_TRACKING.contains(&mode);
        self.changed.retain(|other| *other != mode && !(all_tracking && MOUSE_TRACKING.contains(other)));
        if on != on_by_default(mode) {
            self.changed.push(mode);
        }
    }

    pub(crate) fn keyboard_flags(&self) -> u16 {
        let keyboard = &self.keyboards[usize::from(self.alternate_screen)];
        keyboard.pushed.last().copied().unwrap_or(keyboard.base)
    }

    /// Applies `CSI > u`, `CSI < u` or `CSI = u`.
    pub(crate) fn change_keyboard(&mut self, csi: Csi) {
        let keyboard = &mut self.keyboards[usize::from(self.alternate_screen)];
        let flags = csi.number(0);
        match csi.private {
            b'>' => {
                keyboard.pushed.push(flags);
                keyboard.pushed.drain(..keyboard.pushed.len().saturating_sub(MAX_STACK));
            }
            b'<' => match keyboard.pushed.len().checked_sub(csi.count().into()) {
                Some(left) => keyboard.pushed.truncate(left),
                None => *keyboard = Keyboard::default(),
            },
            _ => {
                let top = keyboard.pushed.last_mut().unwrap_or(&mut keyboard.base);
                *top = match csi.number(1) {
                    2 => *top | flags,
                    3 => *top & !flags,
                    _ => flags,
                };
            }
        }
    }

    /// Call before switching screens. Only the primary screen's keyboard state is kept while it is hidden.
    pub(crate) fn leave_screen(&mut self) {
        self.keyboards[1] = Keyboard::default();
    }

    pub(crate) fn push_title(&mut self) {
        self.titles_pushed = (self.titles_pushed + 1).min(MAX_STACK);
    }

    pub(crate) fn pop_title(&mut self) {
        self.titles_pushed = self.titles_pushed.saturating_sub(1);
    }

    /// Notes an OSC, if it is one that lasts.
    pub(crate) fn set_string(&mut self, number: u16, rest: &[u8]) {
        let rest = &rest[..rest.len().min(MAX_TITLE)];
        match number {
            0 | 2 => drop(self.strings.insert(0, rest.to_vec())),
            9 if rest.starts_with(b"4;0") => drop(self.strings.remove(&9)),
            9 if !rest.starts_with(b"4;") => {}
            7 | 9..=12 => drop(self.strings.insert(number, rest.to_vec())),
            110..=112 => drop(self.strings.remove(&(number - 100))),
            4 => self.palette_changed = true,
            _ => {}
        }
    }

    /// What `CSI ! p` does.
    pub(crate) fn soft_reset(&mut self) {
        self.changed.retain(|mode| ![1, ORIGIN, AUTOWRAP, CURSOR, 66].contains(mode));
        (self.keypad, self.insert, self.region) = (false, false, None);
    }

    /// The modes for a terminal that shows a drawing of the screen and still types into the session.
    pub(crate) fn for_crop(&self) -> Modes {
        let keyboard =
            Keyboard { base: 0, pushed: Vec::from_iter(Some(self.keyboard_flags()).filter(|&it| it != 0)) };
        let mut modes = self.clone();
        modes.changed.retain(|mode| ![ORIGIN, AUTOWRAP, CURSOR, 2048].contains(mode));
        Modes {
            alternate_screen: true,
            insert: false,
            region: None,
            keyboards: [Keyboard::default(), keyboard],
            ..modes
        }
    }

    /// Sets what must be set before the visible screen is painted.
    pub(crate) fn write_screen(&self, out: &mut Vec<u8>) {
        for (screen, keyboard) in self.keyboards_in_use() {
            if screen == 1 {
                put!(out, "\x1b[?1049h");
            }
            if keyboard.base != 0 {
                put!(out, "\x1b[={}u", keyboard.base);
            }
            keyboard.pushed.iter().for_each(|flags| put!(out, "\x1b[>{flags}u"));
        }
    }

    /// Sets the scroll region and origin mode, which moves the cursor.
    pub(crate) fn write_region(&self, out: &mut Vec<u8>) {
        if let Some((top, bottom)) = self.region {
            put!(out, "\x1b[{};{}r", top + 1, bottom + 1);
        }
        if self.is_on(ORIGIN) {
            put!(out, "\x1b[?6h");
        }
    }

    /// Sets all the rest.
    pub(crate) fn write_rest(&self, out: &mut Vec<u8>) {
        for &mode in self.changed.iter().filter(|&&mode| mode != ORIGIN) {
            put!(out, "\x1b[?{mode}{}", if on_by_default(mode) { 'l' } else { 'h' });
        }
        self.write_switches(out, true);
        (0..self.titles_pushed).for_each(|_| put!(out, "\x1b[22;0t"));
        for (number, rest) in &self.strings {
            put!(out, "\x1b]{number};");
            out.extend_from_slice(rest);
            out.push(0x07);
        }
    }

    /// After [`RESET`], returns a terminal in these modes to its defaults. The cursor stays put.
    pub fn undo(&self) -> Vec<u8> {
        let mut undo = Vec::new();
        let out = &mut undo;
        if self.region.is_some() || self.is_on(ORIGIN) {
            // Both move the cursor, and restoring it would bring origin mode back with it.
            put!(out, "{}\x1b7\x1b[r\x1b8", if self.is_on(ORIGIN) { "\x1b[?6l\x1b[999B" } else { "" });
        }
        for &mode in self.changed.iter().rev().filter(|&&mode| mode != ORIGIN && mode != CURSOR) {
            put!(out, "\x1b[?{mode}{}", if on_by_default(mode) { 'h' } else { 'l' });
        }
        self.write_switches(out, false);
        (0..self.titles_pushed).for_each(|_| put!(out, "\x1b[23;0t"));
        for number in self.strings.keys() {
            match number {
                9 => put!(out, "\x1b]9;4;0\x07"),
                10..=12 => put!(out, "\x1b]{}\x07", number + 100),
                _ => {}
            }
        }
        if self.palette_changed {
            put!(out, "\x1b]104\x07");
        }
        for (screen, keyboard) in self.keyboards_in_use().rev() {
            if !keyboard.pushed.is_empty() {
                put!(out, "\x1b[<{}u", keyboard.pushed.len());
            }
            if keyboard.base != 0 {
                put!(out, "\x1b[=0u");
            }
            if screen == 1 {
                put!(out, "\x1b[?1049l\x1b[0m");
            }
        }
        undo
    }

    fn keyboards_in_use(&self) -> impl DoubleEndedIterator<Item = (usize, &Keyboard)> {
        self.keyboards[..=usize::from(self.alternate_screen)].iter().enumerate()
    }

    /// Sets, or unsets, the modes that have a sequence of their own.
    fn write_switches(&self, out: &mut Vec<u8>, on: bool) {
        if self.keypad {
            put!(out, "\x1b{}", if on { '=' } else { '>' });
        }
        if self.insert {
            put!(out, "\x1b[4{}", if on { 'h' } else { 'l' });
        }
        if self.cursor_style != 0 {
            put!(out, "\x1b[{} q", if on { self.cursor_style } else { 0 });
        }
        match self.modify_other_keys {
            0 => {}
            level if on => put!(out, "\x1b[>4;{level}m"),
            _ => put!(out, "\x1b[>4m"),
        }
    }
}
