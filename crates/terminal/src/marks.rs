//! Links and the styles that vt100 has no room for. A cell keeps combining characters, so each marked
//! character is followed by an invisible one that stands for an entry in a table.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::pen::EXTRA_STYLES;
use crate::put;

/// Unassigned code points that Unicode defines as having no width.
const MARKERS: std::ops::Range<u32> = 0xE0200..0xE1000;
/// After this many new entries, those that have left the screen are dropped.
const SWEEP_EVERY: usize = 256;
/// Longer links still reach attached terminals, but are not restored.
const MAX_LINK: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mark {
    /// One bit for each of [`EXTRA_STYLES`].
    pub styles: u8,
    /// What follows `OSC 8;`, or nothing.
    link: Vec<u8>,
}

impl Mark {
    pub const NONE: &Mark = &Mark { styles: 0, link: Vec::new() };

    pub fn is_none(&self) -> bool {
        self.styles == 0 && self.link.is_empty()
    }

    pub fn set_link(&mut self, params_and_target: &[u8]) {
        let has_target = params_and_target.splitn(2, |&b| b == b';').nth(1).is_some_and(|it| !it.is_empty());
        self.link.clear();
        if has_target && params_and_target.len() <= MAX_LINK {
            self.link.extend_from_slice(params_and_target);
        }
    }

    /// Changes to this mark from `before`, just after the pen was reset.
    pub fn write(&self, before: &Mark, out: &mut Vec<u8>) {
        for (bit, (on, _)) in EXTRA_STYLES.into_iter().enumerate() {
            if self.styles & (1 << bit) != 0 {
                put!(out, "\x1b[{on}m");
            }
        }
        if self.link != before.link {
            out.extend_from_slice(b"\x1b]8;");
            out.extend_from_slice(if self.link.is_empty() { b";" } else { &self.link });
            out.extend_from_slice(b"\x1b\\");
        }
    }
}

#[derive(Default)]
pub struct Marks {
    by_marker: HashMap<char, Mark>,
    by_mark: HashMap<Mark, char>,
    /// Markers whose entries were dropped.
    free: Vec<char>,
    /// How many entries the last sweep left.
    kept: usize,
}

impl Marks {
    /// The character that stands for `mark`; `None` when the table is full.
    pub fn marker(&mut self, mark: &Mark) -> Option<char> {
        if let Some(&marker) = self.by_mark.get(mark) {
            return Some(marker);
        }
        let fresh = || MARKERS.clone().nth(self.by_marker.len()).and_then(char::from_u32);
        let marker = self.free.pop().or_else(fresh)?;
        self.by_marker.insert(marker, mark.clone());
        self.by_mark.insert(mark.clone(), marker);
        Some(marker)
    }

    pub fn needs_sweep(&self) -> bool {
        self.by_marker.len() >= self.kept + SWEEP_EVERY
    }

    /// Drops the entries that `screens`, the text of every cell, does not use.
    pub fn sweep(&mut self, screens: &str) {
        let used: std::collections::HashSet<char> = screens.chars().filter(|&c| is_marker(c)).collect();
        for (marker, mark) in self.by_marker.extract_if(|marker, _| !used.contains(marker)) {
            self.by_mark.remove(&mark);
            self.free.push(marker);
        }
        self.kept = self.by_marker.len();
    }

    /// The mark in a cell's contents.
    pub fn find(&self, contents: &str) -> &Mark {
        contents.chars().skip(1).find_map(|c| self.by_marker.get(&c)).unwrap_or(Mark::NONE)
    }
}

fn is_marker(c: char) -> bool {
    MARKERS.contains(&u32::from(c))
}

/// `text` without its markers and fillers.
pub fn strip(text: &str) -> Cow<'_, str> {
    // Every marker's first byte.
    if text.as_bytes().contains(&0xF3) {
        text.replace(crate::edge::FILLER, "").replace(is_marker, "").into()
    } else {
        text.into()
    }
}
