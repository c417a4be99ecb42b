//! Answering questions: several at once, with several choices, or in the person's own words.

use std::any::Any;

use fleet::request::{Question, RequestId};
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::dialog::Finished;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::field::Field;
use crate::tui::parts::look;
use crate::tui::parts::text::{Lines, plain, wrap};
use crate::tui::view::{Context, DRAFT_LOSS, Hint, Input, Job, View};

pub struct Form {
    id: RequestId,
    pages: Vec<Page>,
    /// One past the last is the review.
    page: usize,
    is_busy: bool,
}

struct Page {
    question: Question,
    chosen: Vec<usize>,
    /// One past the last option is the field.
    cursor: usize,
    own: Field,
}

impl Page {
    fn is_in_field(&self) -> bool {
        self.cursor == self.question.options.len()
    }

    fn toggle(&mut self, index: usize) {
        let was_chosen = self.chosen.contains(&index);
        self.chosen.retain(|&other| other != index && self.question.multi_select);
        self.chosen.extend((!was_chosen || !self.question.multi_select).then_some(index));
        self.chosen.sort_unstable();
        self.cursor = index;
    }

    /// Words take the place of a single choice.
    fn write(&mut self, input: &Input) -> bool {
        let is_taken = self.own.input(input);
        if is_taken {
            self.cursor = self.question.options.len();
            self.chosen.retain(|_| self.question.multi_select || self.own.text().trim().is_empty());
        }
        is_taken
    }

    fn answer(&self) -> String {
        let own = Some(self.own.text().trim().to_owned())
            .filter(|it| !it.is_empty() && (self.question.multi_select || self.chosen.is_empty()));
        self.chosen
            .iter()
            .map(|&index| self.question.options[index].label.clone())
            .chain(own)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// With the row that the cursor is on.
    fn lines(&self, width: u16) -> (Lines, usize) {
        let mut lines: Lines = plain(&self.question.question, Style::new().bold())
            .iter()
            .flat_map(|it| wrap(it, width))
            .collect();
        let mut cursor = None;
        for (index, option) in self.question.options.iter().enumerate() {
            let marks = if self.question.multi_select { ["[ ]", "[x]"] } else { ["( )", "(x)"] };
            let (mark, is_here) = (marks[usize::from(self.chosen.contains(&index))], index == self.cursor);
            let label = format!(
                "{} {} {mark} {}",
                if is_here { "▸" } else { " " },
                index + 1,
                one_line(&option.label)
            );
            lines.extend(wrap(
                &Line::styled(label, if is_here { look::ACCENT.bold() } else { Style::new() }),
                width,
            ));
            lines.extend(
                (!option.description.is_empty())
                    .then(|| wrap(&format!("        {}", one_line(&option.description)).dim().into(), width))
                    .into_iter()
                    .flatten(),
            );
            cursor = cursor.or(is_here.then_some(lines.len()));
        }
        let cursor = cursor.unwrap_or(lines.len());
        (lines, cursor)
    }
}

impl Form {
    /// With one of the first question's options chosen already, or else in its field if it is the only question.
    pub fn new(id: RequestId, questions: Vec<Question>, first: Option<usize>) -> Form {
        let is_simple = matches!(&questions[..], [it] if !it.multi_select);
        let page = |question: Question| {
            let cursor = if is_simple { question.options.len() } else { 0 };
            Page { question, chosen: Vec::new(), cursor, own: Field::new("your own words") }
        };
        let mut form = Form { id, pages: questions.into_iter().map(page).collect(), page: 0, is_busy: false };
        first.into_iter().for_each(|index| form.pick(index));
        form
    }

    fn pick(&mut self, index: usize) {
        if let Some(page) = self.pages.get_mut(self.page).filter(|it| index < it.question.options.len()) {
            page.toggle(index);
            self.page += usize::from(!page.question.multi_select);
        }
    }

    fn submit(&mut self, context: &mut Context) {
        if let Some(missing) = self.pages.iter().position(|it| it.answer().is_empty()) {
            self.page = missing;
            return context.warn("this question has no answer yet");
        }
        let args = ["answer".into(), "--literal".into(), self.id.to_string(), "--".into()]
            .into_iter()
            .chain(self.pages.iter().map(Page::answer));
        self.is_busy = true;
        context.run(
            Job::new(args)
                .saying(format!("answered {}", self.id))
                .then(|printed| Finished(printed.is_ok, None)),
        );
    }
}

impl View for Form {
    fn title(&self) -> &str {
        "Answer"
    }

    fn refresh(&mut self, context: &mut Context) {
        if !self.is_busy && context.model.waiting(Some(self.id)).is_none() {
            self.is_busy = true;
            context.warn(format!("{} has been answered elsewhere; esc closes this", self.id));
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (width, count) = (Canvas::dialog_width(area), self.pages.len());
        let review = || {
            let lines = |it: &Page| -> [Line; 2] {
                [
                    one_line(&it.question.question).dim().into(),
                    format!("  {}", one_line(&it.answer())).bold().into(),
                ]
            };
            (self.pages.iter().flat_map(lines).flat_map(|it| wrap(&it, width)).collect(), 0)
        };
        let (lines, cursor): (Lines, usize) =
            self.pages.get(self.page).map_or_else(review, |page| page.lines(width));
        let title = match self.pages.get(self.page) {
            None => "Send these answers?".to_owned(),
            Some(page) if count > 1 => {
                format!("{} ({} of {count})", one_line(&page.question.header), self.page + 1)
            }
            Some(page) => one_line(&page.question.header),
        };
        let inside = canvas.dialog(area, &title, lines.len() + usize::from(self.page < count));
        let (top, bottom) = split(inside, inside.height.saturating_sub(u16::from(self.page < count)));
        let shown = lines.into_iter().skip(cursor.saturating_sub(top.height.into()));
        (0..top.height).zip(shown).for_each(|(index, line)| canvas.line(row(top, index), line));
        if let Some(page) = self.pages.get_mut(self.page) {
            let is_here = page.is_in_field();
            canvas.line(
                bottom,
                Span::styled(
                    if is_here { "▸ or:" } else { "  or:" },
                    if is_here { look::ACCENT.bold() } else { look::DIM },
                )
                .into(),
            );
            page.own.draw(
                canvas,
                Rect { x: bottom.x + 7, width: bottom.width.saturating_sub(7), ..bottom },
                is_here,
            );
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        let count = self.pages.len();
        match (input.key(), self.pages.get_mut(self.page)) {
            ("Escape" | "C-c", _) => context.close(),
            _ if self.is_busy => {}
            ("BTab", _) => self.page = self.page.saturating_sub(1),
            ("Tab", Some(_)) => self.page += 1,
            ("Enter", None) => self.submit(context),
            ("Enter", Some(page)) => {
                if page.is_in_field() && !page.question.multi_select {
                    page.chosen.clear();
                } else if !page.is_in_field() && (!page.question.multi_select || page.answer().is_empty()) {
                    page.toggle(page.cursor);
                }
                if count == 1 { self.submit(context) } else { self.page += 1 }
            }
            ("Up", Some(page)) => page.cursor = page.cursor.saturating_sub(1),
            ("Down", Some(page)) => page.cursor = (page.cursor + 1).min(page.question.options.len()),
            (_, Some(page)) if page.is_in_field() => return page.write(input),
            ("Space", Some(page)) => page.toggle(page.cursor),
            ("Left", _) => self.page = self.page.saturating_sub(1),
            ("Right", Some(_)) => self.page += 1,
            _ if let Some(index) = input.digit() => self.pick(index),
            (_, Some(page)) => drop(page.write(input)),
            _ => {}
        }
        true
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        match digest.downcast_ref() {
            Some(Finished(true, _)) => context.close(),
            _ => self.is_busy = false,
        }
    }

    fn loss(&self) -> Option<&'static str> {
        self.pages.iter().any(|it| !it.own.text().trim().is_empty()).then_some(DRAFT_LOSS)
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let enter =
            ("enter", if self.page < self.pages.len() && self.pages.len() > 1 { "next" } else { "send" });
        match self.pages.get(self.page) {
            Some(page) if !page.is_in_field() => Hint::keys(&[
                enter,
                ("1-9", "pick"),
                ("space", "tick"),
                ("shift-tab", "back"),
                ("esc", "cancel"),
            ]),
            Some(_) => Hint::keys(&[enter, ("up", "options"), ("esc", "cancel")]),
            None => Hint::keys(&[enter, ("shift-tab", "back"), ("esc", "cancel")]),
        }
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
