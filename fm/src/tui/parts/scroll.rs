//! Text that is wrapped and scrolled, never cut.

use crossterm::event::MouseEventKind;
use fleet::actions::Action;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;

use super::canvas::{Canvas, row};
use super::text::{Lines, wrap};
use crate::tui::view::Input;

pub const MOVES: [Action; 6] =
    [Action::Up, Action::Down, Action::PageUp, Action::PageDown, Action::Top, Action::Bottom];

#[derive(Default)]
pub struct Scroll {
    lines: Lines,
    /// For each line, the rows that it and those before it take at `width`.
    ends: Vec<usize>,
    width: u16,
    top: usize,
    area: Rect,
    /// Whether the last row has been on the screen.
    pub has_shown_end: bool,
}

/// Where `action` takes a place that is at most `last`.
pub fn moved(place: usize, action: Action, page: usize, last: usize) -> usize {
    let (place, page) = (place.min(last), page.saturating_sub(1).max(1));
    match action {
        Action::Up => place.saturating_sub(1),
        Action::Down => place + 1,
        Action::PageUp => place.saturating_sub(page),
        Action::PageDown => place + page,
        Action::Top => 0,
        Action::Bottom => last,
        _ => place,
    }
    .min(last)
}

impl Scroll {
    pub fn new(lines: Lines) -> Scroll {
        Scroll { lines, ..Scroll::default() }
    }

    pub fn at_end(lines: Lines) -> Scroll {
        Scroll { top: usize::MAX, ..Scroll::new(lines) }
    }

    /// Keeps its place.
    pub fn set(&mut self, lines: Lines) {
        if self.lines != lines {
            (self.lines, self.width) = (lines, 0);
        }
    }

    pub fn height(&mut self, width: u16) -> usize {
        if std::mem::replace(&mut self.width, width) != width {
            let mut end = 0;
            self.ends = Vec::from_iter(self.lines.iter().map(|line| {
                // No character is wider than it has bytes.
                let bytes: usize = line.spans.iter().map(|span| span.content.len()).sum();
                end += if bytes <= width.into() { 1 } else { wrap(line, width).len() };
                end
            }));
        }
        self.rows()
    }

    fn rows(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn last_top(&self) -> usize {
        self.rows().saturating_sub(self.area.height.into())
    }

    pub fn is_at_end(&self) -> bool {
        self.top >= self.last_top()
    }

    pub fn is_longer_than_shown(&self) -> bool {
        self.last_top() > 0
    }

    pub fn go(&mut self, action: Action) {
        self.top = moved(self.top, action, self.area.height.into(), self.last_top());
    }

    /// Takes the wheel while the pointer is over it.
    pub fn wheel(&mut self, input: &Input) -> bool {
        let Input::Mouse(mouse) = input else { return false };
        let action = match mouse.kind {
            _ if !self.area.contains(Position::new(mouse.column, mouse.row)) => return false,
            MouseEventKind::ScrollUp => Action::Up,
            MouseEventKind::ScrollDown => Action::Down,
            _ => return false,
        };
        (0..3).for_each(|_| self.go(action));
        true
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.height(area.width);
        self.area = area;
        self.top = self.top.min(self.last_top());
        self.has_shown_end |= self.top == self.last_top() && !area.is_empty() && !canvas.is_covered;
        let first = self.ends.partition_point(|end| *end <= self.top);
        let above = self.top - self.ends[..first].last().unwrap_or(&0);
        let rows = self.lines.iter().skip(first).flat_map(|line| wrap(line, area.width));
        for (index, line) in (0..area.height).zip(rows.skip(above)) {
            canvas.line(row(area, index), line);
        }
    }

    /// How much is out of view, as it was last drawn.
    pub fn more(&self) -> Line<'static> {
        more(self.top, self.last_top().saturating_sub(self.top))
    }
}

pub fn more(above: usize, below: usize) -> Line<'static> {
    let counts = [("↑", above), ("↓", below)];
    let words: Vec<String> =
        counts.iter().filter(|it| it.1 > 0).map(|(arrow, count)| format!("{arrow} {count}")).collect();
    Line::from(if words.is_empty() { String::new() } else { format!("{} more", words.join(" ")) })
}
