//! Taking a secret's value, under the words that say where it goes.
//!
//! It takes every key, and stays when its request has gone, so that no part of a value reaches anything else.

use std::any::Any;

use fleet::actions::Action;
use fleet::request::RequestId;
use fleet::text::counted;
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::dialog::Finished;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::scroll::Scroll;
use crate::tui::parts::text::plain;
use crate::tui::parts::{look, wording};
use crate::tui::view::{Context, Hint, Input, Job, View};

/// An Enter this soon after a key is a line break, from a terminal that does not mark its pastes.
const BURST: SignedDuration = SignedDuration::from_millis(50);
const MAX_DOTS: usize = 24;

pub struct SecretField {
    id: RequestId,
    about: Scroll,
    value: String,
    typed_at: Timestamp,
    stage: Stage,
}

#[derive(PartialEq)]
enum Stage {
    Open,
    Sending { has_more_keys: bool },
    Over,
}

impl SecretField {
    pub fn new(id: RequestId, pasted: &str, model: &Model) -> SecretField {
        let about = model.waiting(Some(id)).map(|it| wording::lines(&it.request.content));
        let (about, value) = (Scroll::new(about.unwrap_or_default()), pasted.to_owned());
        SecretField { id, about, value, typed_at: Timestamp::MIN, stage: Stage::Open }
    }

    /// Terminals paste a line break as CR. One at the end of a single line is no part of the value.
    fn text(&self) -> String {
        let text = self.value.replace("\r\n", "\n").replace('\r', "\n");
        let line = text.trim_end_matches('\n');
        if line.contains('\n') { text } else { line.to_owned() }
    }

    fn end(&mut self, why: &str) {
        (self.stage, self.value) = (Stage::Over, String::new());
        self.about = Scroll::new(plain(why, look::WARN));
    }

    fn send(&mut self, context: &mut Context) {
        if !self.about.has_shown_end {
            context.warn("there is more below; read to the end first, with pgdn");
        } else if !self.text().is_empty() {
            let job = Job::new(["answer", &self.id.to_string()]).with_text(self.text());
            context.run(job.saying(format!("answered {}", self.id)).then(|it| Finished(it.is_ok, None)));
            self.stage = Stage::Sending { has_more_keys: false };
        }
    }

    fn write(&mut self, key: &str, context: &mut Context) {
        let now = context.model.now;
        match key {
            "Enter" if now >= self.typed_at + BURST => return self.send(context),
            "BSpace" | "C-h" => _ = self.value.pop(),
            "C-u" | "C-w" => return self.value.clear(),
            "Enter" => self.value.push('\r'),
            "C-j" | "M-Enter" | "S-Enter" => self.value.push('\n'),
            "Space" => self.value.push(' '),
            "Tab" => self.value.push('\t'),
            _ => self.value.extend(key.parse::<char>()),
        }
        self.typed_at = now;
    }
}

impl View for SecretField {
    fn title(&self) -> &str {
        "Secret"
    }

    fn refresh(&mut self, context: &mut Context) {
        if self.stage == Stage::Open && context.model.waiting(Some(self.id)).is_none() {
            self.end("This request has gone. What you type here goes nowhere.");
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let foot = if self.stage == Stage::Over { 0 } else { 2 };
        let rows = self.about.height(Canvas::dialog_width(area)) + usize::from(foot);
        let inside = canvas.dialog(area, &format!("The secret for {}", self.id), rows);
        let (top, bottom) = split(inside, inside.height.saturating_sub(foot));
        self.about.draw(canvas, top);
        canvas.sides(row(bottom, 0), Line::default(), self.about.more().patch_style(look::WARN));
        let (dots, lines) = (self.value.chars().take(MAX_DOTS).count(), self.text().lines().count());
        let mut field = Line::from(vec!["› ".bold(), "•".repeat(dots).into(), " ".reversed()]);
        field.extend((dots == 0).then(|| "type or paste the value".dim()));
        let note = match self.stage {
            Stage::Sending { .. } => "Sending…".into(),
            _ if lines > 1 => counted(lines, "line"),
            _ => String::new(),
        };
        canvas.sides(row(bottom, 1), field, note.dim().into());
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        match (input, input.key(), &mut self.stage) {
            (_, "Escape" | "C-c", _) => context.close(),
            (Input::Mouse(_), ..) => _ = self.about.wheel(input),
            (_, "Up", _) => self.about.go(Action::Up),
            (_, "Down", _) => self.about.go(Action::Down),
            (_, "PageUp", _) => self.about.go(Action::PageUp),
            (_, "PageDown", _) => self.about.go(Action::PageDown),
            (_, _, Stage::Over) => {}
            (_, key, Stage::Sending { has_more_keys }) => *has_more_keys |= key != "Enter",
            (Input::Paste(text), ..) => self.value.push_str(text),
            (_, key, _) => self.write(key, context),
        }
        true
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        match (digest.downcast_ref(), &self.stage) {
            (Some(Finished(true, _)), Stage::Sending { has_more_keys: true }) => {
                self.end("What came before Enter is sent. What came after it goes nowhere.")
            }
            (Some(Finished(true, _)), _) => context.close(),
            _ => self.stage = Stage::Open,
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let scroll = self.about.is_longer_than_shown().then_some(("pgdn", "scroll"));
        let keys = [("ctrl-u", "clear"), ("ctrl-j", "new line"), ("esc", "cancel")];
        match self.stage {
            Stage::Open => Hint::keys(&[&[("enter", "send")], scroll.as_slice(), &keys].concat()),
            _ => Hint::keys(&[("esc", "close")]),
        }
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
