//! A text field.

use fleet::text::is_hidden;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, Key, TextArea, WrapMode};

use super::canvas::Canvas;
use crate::tui::view::{Hint, Input};

pub struct Field {
    area: TextArea<'static>,
    has_lines: bool,
}

impl Default for Field {
    fn default() -> Field {
        Field::new("")
    }
}

impl Field {
    pub fn new(placeholder: &str) -> Field {
        let mut area = TextArea::default();
        area.set_cursor_line_style(Style::new());
        area.set_placeholder_text(placeholder);
        area.set_placeholder_style(Style::new().dim());
        Field { area, has_lines: false }
    }

    pub fn of_lines(mut self) -> Field {
        self.area.set_wrap_mode(WrapMode::WordOrGlyph);
        Field { has_lines: true, ..self }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn set(&mut self, text: &str) {
        self.area.clear();
        self.paste(text.trim_end());
        self.area.move_cursor(CursorMove::End);
    }

    fn paste(&mut self, text: &str) {
        let text = text
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\n', if self.has_lines { "\n" } else { " " });
        self.area.insert_str(text.replace(|c| is_hidden(c) && c != '\n' && c != '\t', ""));
    }

    /// Returns whether it was for the field. Enter, Escape, Tab and Ctrl-C never are.
    pub fn input(&mut self, input: &Input) -> bool {
        let (name, ctrl, alt) = (
            input.key().trim_start_matches("C-").trim_start_matches("M-"),
            input.key().starts_with("C-"),
            input.key().contains("M-"),
        );
        let key = match (input, name) {
            (Input::Paste(text), _) => {
                self.paste(text);
                return true;
            }
            _ if self.has_lines && matches!(input.key(), "C-j" | "M-Enter" | "S-Enter") => Key::Enter,
            _ if input.key() == "C-u" => {
                self.area.delete_line_by_head();
                return true;
            }
            (_, "c" | "z" | "l" | "j" | "m" | "g") if ctrl => return false,
            (_, "Up") if self.has_lines => Key::Up,
            (_, "Down") if self.has_lines => Key::Down,
            (_, "Left") => Key::Left,
            (_, "Right") => Key::Right,
            (_, "Home") => Key::Home,
            (_, "End") => Key::End,
            (_, "BSpace") => Key::Backspace,
            (_, "Delete") => Key::Delete,
            (_, "Space") => Key::Char(' '),
            _ if let Ok(c) = name.parse() => Key::Char(c),
            _ => return false,
        };
        self.area.input(ratatui_textarea::Input {
            key,
            ctrl: ctrl && key != Key::Enter,
            alt: alt && key != Key::Enter,
            shift: false,
        });
        true
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, is_active: bool) {
        self.area.set_cursor_style(if is_active { Style::new().reversed() } else { Style::new() });
        let area = area.intersection(canvas.buffer.area);
        if !is_active && self.area.is_empty() {
            canvas.line(super::canvas::row(area, 0), self.area.placeholder_text().dim().into());
        } else if !area.is_empty() {
            (&self.area).render(area, canvas.buffer);
        }
    }
}

/// What `/` opens. It matches rows that have all its words, in any letter case.
#[derive(Default)]
pub struct Filter {
    field: Field,
    pub is_open: bool,
}

impl Filter {
    pub fn always_open() -> Filter {
        Filter { field: Field::new("type to search"), is_open: true }
    }

    /// For the footer, while it is open.
    pub fn hints() -> Vec<Hint> {
        Hint::keys(&[("enter", "keep the filter"), ("esc", "clear it")])
    }

    pub fn text(&self) -> String {
        self.field.text()
    }

    pub fn is_blank(&self) -> bool {
        self.field.area.is_empty()
    }

    pub fn is_set(&self) -> bool {
        self.is_open || !self.is_blank()
    }

    pub fn clear(&mut self) {
        *self = Filter::default();
    }

    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let wanted = self.field.text().to_lowercase();
        move |text| {
            wanted.is_empty() || {
                let text = text.to_lowercase();
                wanted.split_whitespace().all(|word| text.contains(word))
            }
        }
    }

    pub fn input(&mut self, input: &Input) -> bool {
        match input.key() {
            _ if !self.is_open => return false,
            "Enter" => self.is_open = false,
            "Escape" | "C-c" => self.clear(),
            _ => return self.field.input(input),
        }
        true
    }

    /// Takes the last row of `area` if it is set, and returns the rest.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) -> Rect {
        let (rest, own) = super::canvas::split(area, area.height.saturating_sub(u16::from(self.is_set())));
        canvas.line(own, Line::from(" / ".bold()));
        self.field.draw(
            canvas,
            Rect { x: own.x + 3, width: own.width.saturating_sub(3), ..own },
            self.is_open,
        );
        rest
    }
}
