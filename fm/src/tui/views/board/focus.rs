//! Typing into a session beside the list.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use fleet::SessionId;
use fleet::actions::Action;
use protocol::ViewerMessage;
use ratatui::layout::{Position, Rect};
use terminal::Mouse;

use crate::tui::model::Model;
use crate::tui::parts::keys;
use crate::tui::view::{Context, Effect, Hint, Input, Wish};

#[derive(Default)]
pub struct Focus {
    /// The prefix key has been pressed.
    is_armed: bool,
    /// Until then the person has not seen what their keys would answer.
    pub guarded_until: Option<jiff::Timestamp>,
    is_stale: bool,
}

pub enum Outcome {
    Stay,
    Leave,
    /// Leave, and let the board have this input.
    Pass,
}

impl Focus {
    /// A session whose host comes back may have gone on to a dialog.
    pub fn note_link(&mut self, is_stale: bool, now: jiff::Timestamp) {
        if std::mem::replace(&mut self.is_stale, is_stale) && !is_stale {
            self.guarded_until = Some(now + crate::attach::GUARD);
        }
    }

    /// The session is drawn in `area`, where `rows` are its rows.
    pub fn input(
        &mut self,
        input: &Input,
        id: SessionId,
        (area, rows): &(Rect, Vec<usize>),
        context: &mut Context,
    ) -> Outcome {
        let prefix = context.model.settings.prefix.to_string();
        let is_prefix = keys::is_prefix(input, context.model);
        let wants_mouse =
            context.model.screens.get(&id).is_some_and(|it| it.picture.wants_mouse && !self.is_stale);
        let mut messages = Vec::new();
        match (input, input.key(), std::mem::take(&mut self.is_armed)) {
            (_, _, false) if is_prefix => self.is_armed = true,
            (_, "d" | "C-d" | "Tab" | "Escape", true) => return Outcome::Leave,
            (_, "n", true) => context.wish(Wish::Do(Action::Next)),
            (_, "Enter", true) => context.wish(Wish::Do(Action::Open)),
            (_, "[" | "h" | "PageUp", true) | (_, "S-PageUp", _) => context.wish(Wish::Do(Action::History)),
            (Input::Key(_) | Input::Paste(_), ..) if let Some(why) = context.model.trouble(id.host()) => {
                context.warn(format!("not sent, as {why}"))
            }
            _ if Some(context.model.now) < self.guarded_until => {
                context.warn("this session has only just appeared; look, and press again")
            }
            (Input::Key(name), _, is_armed) => {
                let prefix = (is_armed && !is_prefix).then_some(prefix);
                messages.extend(prefix.into_iter().chain([name.clone()]).map(ViewerMessage::Key));
            }
            (Input::Paste(text), ..) => messages.push(ViewerMessage::Paste(text.clone())),
            (Input::Mouse(mouse), ..) if !area.contains(Position::new(mouse.column, mouse.row)) => {
                return if matches!(mouse.kind, MouseEventKind::Down(_)) {
                    Outcome::Pass
                } else {
                    Outcome::Stay
                };
            }
            (Input::Mouse(mouse), ..) if wants_mouse => {
                let y = usize::from(mouse.row - area.y) + rows.first().copied().unwrap_or(0);
                messages.extend(encode(mouse, y as u16, mouse.column - area.x).map(ViewerMessage::Mouse));
            }
            (Input::Mouse(mouse), ..) if mouse.kind == MouseEventKind::ScrollUp => {
                context.wish(Wish::Do(Action::History))
            }
            (Input::Mouse(_), ..) => {}
        }
        messages.into_iter().for_each(|message| context.wish(Wish::Effect(Effect::Type(message))));
        Outcome::Stay
    }

    pub fn hints(&self, model: &Model) -> Vec<Hint> {
        let prefix =
            if self.is_armed { String::new() } else { keys::shown(&model.settings.prefix.to_string()) + " " };
        let pairs = [("n", "next"), ("h", "history"), ("enter", "full screen"), ("d", "back")];
        pairs.map(|(key, label)| Hint::Key(format!("{prefix}{key}"), label)).into()
    }
}

fn encode(mouse: &MouseEvent, row: u16, col: u16) -> Option<Mouse> {
    let number = |button| {
        [MouseButton::Left, MouseButton::Middle, MouseButton::Right]
            .iter()
            .position(|it| *it == button)
            .map(|it| it as u8)
    };
    let button = match mouse.kind {
        MouseEventKind::Down(button) | MouseEventKind::Up(button) => number(button)?,
        MouseEventKind::Drag(button) => 32 + number(button)?,
        MouseEventKind::ScrollUp => 64,
        MouseEventKind::ScrollDown => 65,
        _ => return None,
    };
    let held = [(KeyModifiers::SHIFT, 4), (KeyModifiers::ALT, 8), (KeyModifiers::CONTROL, 16)];
    let button =
        held.iter().filter(|(key, _)| mouse.modifiers.contains(*key)).fold(button, |all, it| all | it.1);
    Some(Mouse { button, is_release: matches!(mouse.kind, MouseEventKind::Up(_)), row, col })
}
