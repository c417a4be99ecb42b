//! Drawing one frame.

use fleet::actions::Action;
use jiff::{SignedDuration, Timestamp};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::text::{plain, wrap};
use super::{keys, look};
use crate::tui::app::Frame;
use crate::tui::model::Model;

/// From this width on there are two columns.
pub const WIDE: u16 = 80;
/// The widest that a dialog is.
const DIALOG: u16 = 76;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub model: &'a Model,
    pub frame: Frame,
    /// A dialog will be drawn over what is being drawn.
    pub is_covered: bool,
}

/// Empty if the area has no such row.
pub fn row(area: Rect, index: u16) -> Rect {
    Rect { y: area.y.saturating_add(index), height: u16::from(index < area.height), ..area }
}

/// The first rows, and the rest.
pub fn split(area: Rect, rows: u16) -> (Rect, Rect) {
    let height = rows.min(area.height);
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

pub fn inset(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

impl<'a> Canvas<'a> {
    pub fn new(buffer: &'a mut Buffer, model: &'a Model) -> Canvas<'a> {
        Canvas { buffer, model, frame: Frame::default(), is_covered: false }
    }

    pub fn wake_at(&mut self, at: Timestamp) {
        if at > self.model.now {
            self.frame.redraw_at = Some(self.frame.redraw_at.map_or(at, |other| other.min(at)));
        }
    }

    /// Seconds are counted only for what waits for the person, so that little moves.
    pub fn age(&mut self, since: Timestamp, counts_seconds: bool) -> String {
        let seconds = self.model.now.duration_since(since).as_secs().max(0);
        let step = if seconds < 60 && counts_seconds {
            1
        } else if seconds < 3600 {
            60
        } else {
            3600
        };
        // A host's clock may say anything.
        since
            .checked_add(SignedDuration::from_secs((seconds / step + 1) * step))
            .into_iter()
            .for_each(|at| self.wake_at(at));
        if seconds < step && step > 1 { "now".to_owned() } else { crate::table::age(since, self.model.now) }
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area.intersection(self.buffer.area), self.buffer);
    }

    /// For what may no longer be true.
    pub fn fade(&mut self, area: Rect) {
        self.buffer.set_style(area, Style::new().dim().not_bold().fg(ratatui::style::Color::Reset));
    }

    /// One that is too long ends in an ellipsis.
    pub fn line(&mut self, area: Rect, line: Line) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return;
        }
        let is_cut = line.width() > area.width.into();
        let (x, y) = self.buffer.set_line(area.x, area.y, &line, area.width - u16::from(is_cut));
        if is_cut {
            self.buffer.set_string(x, y, "…", Style::new().dim());
        }
    }

    /// The left gives way to the right.
    pub fn sides(&mut self, area: Rect, left: Line, right: Line) {
        let width = (right.width() as u16).min(area.width);
        self.line(Rect { x: area.right() - width, width, ..area }, right);
        self.line(Rect { width: area.width.saturating_sub(width + u16::from(width > 0)), ..area }, left);
    }

    /// A horizontal line, with words at its ends.
    pub fn rule<'l>(&mut self, area: Rect, mut left: Line<'l>, mut right: Line<'l>) {
        self.line(area, "─".repeat(area.width.into()).dim().into());
        for words in [&mut left, &mut right].into_iter().filter(|it| it.width() > 0) {
            words.spans.insert(0, " ".into());
            words.push_span(" ");
            words.style = Style::new().not_dim().patch(words.style);
        }
        // The left says what this is, so it comes first here.
        let has_room = left.width().min(24) + right.width() + 3 <= area.width.into();
        self.sides(inset(area), left, if has_room { right } else { Line::default() });
    }

    /// If they do not all fit, only the chosen one is drawn. `name` is at the right, if there is room.
    pub fn tabs(&mut self, area: Rect, titles: &[&str], chosen: usize, name: &str) {
        let tab = |index: usize| {
            let style = if index == chosen { look::KEY.reversed() } else { look::DIM };
            Span::styled(format!(" {} ", titles[index]), style)
        };
        let mut tabs: Line = (0..titles.len()).map(tab).collect();
        if tabs.width() + 2 > area.width.into() {
            tabs = vec![tab(chosen), format!(" {} of {}", chosen + 1, titles.len()).dim()].into();
        }
        let has_room = tabs.width() + name.width() + 3 <= area.width.into();
        self.sides(inset(area), tabs, if has_room { name.bold().into() } else { Line::default() });
    }

    /// Draws a vertical line after the first `width` columns, and returns both sides.
    pub fn columns(&mut self, area: Rect, width: u16) -> (Rect, Rect) {
        let width = width.min(area.width.saturating_sub(1));
        for index in 0..area.height {
            self.line(
                Rect { x: area.x + width, width: 1, ..row(area, index) },
                if index == 0 { "┬" } else { "│" }.dim().into(),
            );
        }
        (
            Rect { width, ..area },
            Rect { x: area.x + width + 1, width: area.width.saturating_sub(width + 1), ..area },
        )
    }

    /// Words in the middle of an area that has nothing else to show.
    pub fn note(&mut self, area: Rect, lines: Vec<Line>) {
        let width = area.width.saturating_sub(4).min(64);
        let rows: Vec<Line> = lines.iter().flat_map(|line| wrap(line, width)).collect();
        let top = area.height.saturating_sub(rows.len() as u16) * 2 / 5;
        for (index, line) in (top..area.height).zip(rows) {
            line.centered().render(row(area, index).intersection(self.buffer.area), self.buffer);
        }
    }

    /// For a view with nothing in it: what it is for, and a key that leads on.
    pub fn empty(&mut self, area: Rect, title: &str, words: &str, (action, label): (Action, &str)) {
        let key = keys::hint(keys::of(self.model, action), label);
        self.note(area, vec![title.bold().into(), words.into(), Line::default(), key.into()]);
    }

    /// For a view whose command has failed.
    pub fn failure(&mut self, area: Rect, why: &str) {
        let back = keys::hint(keys::of(self.model, Action::Back), "goes back");
        let title = Line::styled("This cannot be shown", look::BAD.bold());
        self.note(area, [vec![title], plain(why, Style::new()), vec![Line::default(), back.into()]].concat());
    }

    /// The width inside a dialog over this area.
    pub fn dialog_width(area: Rect) -> u16 {
        area.width.min(DIALOG).saturating_sub(4)
    }

    /// Draws a box with this many rows inside, if there is room, and returns those.
    pub fn dialog(&mut self, area: Rect, title: &str, rows: usize) -> Rect {
        let (width, height) = (area.width.min(DIALOG), (rows + 2).min(area.height.into()) as u16);
        let outer =
            Rect::new(area.x + (area.width - width) / 2, area.y + (area.height - height) / 3, width, height);
        self.buffer.set_style(area, Style::new().dim());
        let around = outer.outer(Margin::new(2, 0)).intersection(area);
        self.clear(around);
        // Half of a wide character cannot stay.
        for y in around.top()..around.bottom() {
            let before = around.x.checked_sub(1).and_then(|x| self.buffer.cell_mut((x, y)));
            before.filter(|cell| cell.symbol().width() > 1).into_iter().for_each(|cell| cell.reset());
        }
        Block::bordered().border_type(BorderType::Rounded).render(outer, self.buffer);
        self.line(row(outer, 0).inner(Margin::new(1, 0)), format!(" {title} ").bold().into());
        outer.inner(Margin::new(2, 1))
    }
}
