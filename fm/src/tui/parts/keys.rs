//! Keys by name, and as the person is shown them.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use fleet::actions::Action;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::tui::model::Model;

/// As tmux names it.
pub fn name(KeyEvent { code, modifiers, .. }: KeyEvent) -> Option<String> {
    let has_ctrl = modifiers.contains(KeyModifiers::CONTROL);
    let base = match code {
        // An old terminal sends the same byte for each pair, and crossterm names the digit.
        KeyCode::Char(digit @ '4'..='7') if has_ctrl => char::from(digit as u8 - b'4' + b'\\').to_string(),
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::Backspace => "BSpace".to_owned(),
        KeyCode::BackTab => "BTab".to_owned(),
        KeyCode::Esc => "Escape".to_owned(),
        code => Some(format!("{code:?}")).filter(|name| terminal::Key::named(name).is_some())?,
    };
    let has_shift =
        modifiers.contains(KeyModifiers::SHIFT) && !matches!(code, KeyCode::Char(_) | KeyCode::BackTab);
    let prefixes = [(has_ctrl, "C-"), (modifiers.contains(KeyModifiers::ALT), "M-"), (has_shift, "S-")];
    Some(prefixes.iter().filter(|it| it.0).map(|it| it.1).chain([&*base]).collect())
}

pub fn shown(name: &str) -> String {
    match name {
        "Escape" => "esc".to_owned(),
        _ if name.chars().count() == 1 => name.to_owned(),
        _ => name.replace("C-", "ctrl-").replace("M-", "alt-").replace("S-", "shift-").to_lowercase(),
    }
}

/// The action's first key. Empty if the person has left it none.
pub fn of(model: &Model, action: Action) -> String {
    model.settings.board_keys.keys(action).next().map(shown).unwrap_or_default()
}

pub fn hint(key: String, label: &str) -> Vec<Span<'static>> {
    vec![key.bold(), format!(" {label}").dim()]
}

pub fn is_prefix(input: &crate::tui::view::Input, model: &Model) -> bool {
    terminal::Key::named(input.key())
        .is_some_and(|key| Some(key) == terminal::Key::named(&model.settings.prefix.to_string()))
}
