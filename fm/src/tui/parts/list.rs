//! A list under headings, whose selection follows an item and not a row.

use crossterm::event::{MouseButton, MouseEventKind};
use fleet::actions::Action;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use super::canvas::{Canvas, inset, row, split};
use super::scroll::{more, moved};
use crate::tui::view::Input;

pub struct Item<K> {
    pub key: K,
    /// It is drawn where it differs from the one before. An item with none is under that one, and is not counted.
    pub heading: String,
    pub height: u16,
}

pub struct List<K> {
    items: Vec<Item<K>>,
    selected: usize,
    top: usize,
    /// Where each item in view is.
    places: Vec<(Rect, usize)>,
}

impl<K> Default for List<K> {
    fn default() -> List<K> {
        List { items: Vec::new(), selected: 0, top: 0, places: Vec::new() }
    }
}

impl<K: Clone + PartialEq> List<K> {
    /// If the selected item is gone, the selection goes to the next that is left.
    pub fn set(&mut self, items: Vec<Item<K>>) {
        let place = |old: &Item<K>| items.iter().position(|it| it.key == old.key);
        let after = self.items.iter().skip(self.selected).find_map(place);
        self.selected =
            after.unwrap_or(if self.items.is_empty() { 0 } else { items.len().saturating_sub(1) });
        self.items = items;
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn selected(&self) -> Option<&K> {
        self.items.get(self.selected).map(|it| &it.key)
    }

    /// Returns whether it is listed.
    pub fn select(&mut self, key: &K) -> bool {
        self.items.iter().position(|it| it.key == *key).map(|index| self.selected = index).is_some()
    }

    pub fn go(&mut self, action: Action) {
        self.selected = moved(self.selected, action, self.places.len(), self.items.len().saturating_sub(1));
    }

    /// Selects what a click is on. Returns whether that was selected already.
    pub fn click(&mut self, input: &Input) -> Option<bool> {
        let Input::Mouse(mouse) = input else { return None };
        let is_on = |(area, _): &&(Rect, usize)| area.contains(Position::new(mouse.column, mouse.row));
        let (_, index) = self
            .places
            .iter()
            .find(is_on)
            .filter(|_| mouse.kind == MouseEventKind::Down(MouseButton::Left))?;
        Some(std::mem::replace(&mut self.selected, *index) == *index)
    }

    fn is_headed(&self, index: usize) -> bool {
        let (heading, mut before) =
            (&self.items[index].heading, self.items[..index].iter().map(|it| &it.heading));
        !heading.is_empty() && before.rfind(|it| !it.is_empty()) != Some(heading)
    }

    pub fn height(&self) -> usize {
        (0..self.items.len()).map(|index| self.rows_of(index)).sum()
    }

    fn rows_of(&self, index: usize) -> usize {
        usize::from(self.items[index].height) + usize::from(self.is_headed(index))
    }

    /// `draw` is called for each item in view, with its area less a margin for the pointer.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, mut draw: impl FnMut(&mut Canvas, Rect, &K)) {
        let is_long = area.height > 4 && self.height() > area.height.into();
        let (area, foot) = split(area, area.height - u16::from(is_long));
        // The first item from which the one at `end` is still in view.
        let first_for = |end: usize| {
            let mut rows = 0;
            (0..=end)
                .rev()
                .take_while(|&index| {
                    rows += self.rows_of(index);
                    rows <= area.height.into()
                })
                .last()
                .unwrap_or(end)
        };
        self.top = match self.items.len().checked_sub(1) {
            Some(last) => {
                self.top.min(self.selected).min(first_for(last)).max(first_for(self.selected.min(last)))
            }
            None => 0,
        };
        self.places.clear();
        let mut y = 0;
        for (index, item) in self.items.iter().enumerate().skip(self.top) {
            if self.is_headed(index) && area.height > 1 {
                if y + 1 >= area.height {
                    break;
                }
                let counted = self.items[index..].iter().filter(|it| !it.heading.is_empty());
                let count = counted.take_while(|it| it.heading == item.heading).count();
                canvas.rule(
                    row(area, y),
                    Line::from(vec![item.heading.clone().bold(), format!(" {count}").dim()]),
                    Line::default(),
                );
                y += 1;
            }
            let place = Rect { y: area.y + y, height: item.height, ..area }.intersection(area);
            if place.is_empty() {
                break;
            }
            draw(canvas, Rect { x: place.x + 1, width: place.width.saturating_sub(2), ..place }, &item.key);
            if index == self.selected {
                canvas.line(Rect { width: 1, ..row(place, 0) }, "▸".into());
                if !canvas.is_covered {
                    canvas.buffer.set_style(row(place, 0), Style::new().not_dim().reversed().bold());
                }
            }
            self.places.push((place, index));
            y += item.height;
        }
        let below = self.items.len() - self.top - self.places.len();
        canvas.sides(inset(foot), Line::default(), more(self.top, below).dim());
    }
}
