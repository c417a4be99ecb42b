//! Choosing from a list by typing some of an entry.

use fleet::actions::Action;
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::canvas::{Canvas, split};
use super::field::Field;
use super::list::{Item, List};
use crate::tui::view::Input;

pub struct Entry<T> {
    pub value: T,
    /// What is matched. It is safe to show, like the note.
    pub label: String,
    pub note: String,
    pub style: Style,
}

pub struct Picker<T> {
    query: Field,
    entries: Vec<Entry<T>>,
    /// The last entry is listed whatever is typed.
    keeps_last: bool,
    /// Whether an entry may be listed for what is typed.
    pub admits: fn(&Entry<T>, &str) -> bool,
    list: List<usize>,
}

impl<T> Picker<T> {
    pub fn new(placeholder: &str) -> Picker<T> {
        Picker {
            query: Field::new(placeholder),
            entries: Vec::new(),
            keeps_last: false,
            admits: |_, _| true,
            list: List::default(),
        }
    }

    pub fn query(&self) -> String {
        self.query.text()
    }

    pub fn set(&mut self, entries: Vec<Entry<T>>, keeps_last: bool) {
        (self.entries, self.keeps_last) = (entries, keeps_last);
        self.rank();
    }

    fn rank(&mut self) {
        let query = self.query();
        let pattern = Pattern::parse(&query, CaseMatching::Ignore, Normalization::Smart);
        let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
        let score =
            |(index, entry): (usize, &Entry<T>)| match self.keeps_last && index + 1 == self.entries.len() {
                true => Some((std::cmp::Reverse(0), index)),
                false if !(self.admits)(entry, &query) => None,
                false => Some((
                    std::cmp::Reverse(pattern.score(Utf32Str::new(&entry.label, &mut buffer), &mut matcher)?),
                    index,
                )),
            };
        let mut ranked: Vec<_> = self.entries.iter().enumerate().filter_map(score).collect();
        ranked.sort();
        self.list = List::default();
        self.list.set(
            ranked.into_iter().map(|(_, key)| Item { key, heading: String::new(), height: 1 }).collect(),
        );
    }

    pub fn chosen(&self) -> Option<&Entry<T>> {
        self.entries.get(*self.list.selected()?)
    }

    /// Goes to the first entry that is wanted, if it is listed.
    pub fn choose(&mut self, is_wanted: impl Fn(&T) -> bool) {
        self.entries.iter().position(|it| is_wanted(&it.value)).map(|index| self.list.select(&index));
    }

    /// Returns whether it was for the picker.
    pub fn input(&mut self, input: &Input) -> bool {
        match input.key() {
            "Up" | "C-p" => self.list.go(Action::Up),
            "Down" | "C-n" => self.list.go(Action::Down),
            "PageUp" => self.list.go(Action::PageUp),
            "PageDown" => self.list.go(Action::PageDown),
            _ if self.query.input(input) => self.rank(),
            _ => return self.list.click(input).is_some(),
        }
        true
    }

    /// `nothing` is what it says while nothing is listed.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, nothing: &str) {
        let (top, rest) = split(area, 1);
        canvas.line(top, "› ".bold().into());
        self.query.draw(canvas, Rect { x: top.x + 2, width: top.width.saturating_sub(2), ..top }, true);
        if self.list.is_empty() {
            canvas.note(rest, super::text::plain(nothing, Style::new().dim()));
        }
        self.list.draw(canvas, rest, |canvas, area, &index| {
            let Entry { label, note, style, .. } = &self.entries[index];
            // A long note does not push the label aside.
            let note = if note.width() <= 10 || label.width() + note.width() + 3 <= area.width.into() {
                &**note
            } else {
                ""
            };
            canvas.sides(area, Line::from(vec![" ".into(), Span::styled(label, *style)]), note.dim().into());
        });
    }
}
