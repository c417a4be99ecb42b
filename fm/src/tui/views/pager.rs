//! A view of text that can be scrolled and filtered.

use std::any::Any;
use std::sync::Arc;

use fleet::SessionId;
use fleet::actions::Action;
use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, inset, row, split};
use crate::tui::parts::field::Filter;
use crate::tui::parts::look;
use crate::tui::parts::scroll::{MOVES, Scroll};
use crate::tui::parts::text::{Lines, plain};
use crate::tui::view::{Context, Hint, Input, Job, Offer, Printed, View};

/// Of more lines than this, the last are shown.
const MAX_LINES: usize = 5000;

type Render = Arc<dyn Fn(Printed) -> Result<Lines, String> + Send + Sync>;

#[derive(Default)]
pub struct Pager {
    title: String,
    /// What it says when it has no lines.
    nothing: (&'static str, &'static str),
    /// The newest is last, so it opens there.
    is_log: bool,
    /// It is read again when this session's state changes.
    session: Option<SessionId>,
    source: Option<(Vec<String>, Render)>,
    read_for: Option<Timestamp>,
    lines: Option<Result<Lines, String>>,
    filter: Filter,
    /// Its filter is always open, so that typing searches.
    is_index: bool,
    scroll: Scroll,
}

struct Loaded(Result<Lines, String>);

impl Pager {
    pub fn of_lines(title: &str, lines: Lines) -> Pager {
        Pager {
            title: title.to_owned(),
            scroll: Scroll::new(lines.clone()),
            lines: Some(Ok(lines)),
            ..Pager::default()
        }
    }

    pub fn of_command(
        title: String,
        job: Job,
        render: impl Fn(Printed) -> Result<Lines, String> + Send + Sync + 'static,
    ) -> Pager {
        Pager { title, source: Some((job.args, Arc::new(render))), ..Pager::default() }
    }

    /// The newest is last. With no lines, it has this heading and these words.
    pub fn log(self, session: Option<SessionId>, nothing: (&'static str, &'static str)) -> Pager {
        Pager { is_log: true, session, nothing, ..self }
    }

    /// Typing searches it at once.
    pub fn index(self) -> Pager {
        Pager { is_index: true, filter: Filter::always_open(), ..self }
    }

    fn apply_filter(&mut self) {
        let matches = self.filter.matcher();
        let all = self.lines.iter().flatten().flatten();
        // The line that says what was left out stays, as the search has not looked there either.
        let kept = all.clone().count().saturating_sub(MAX_LINES);
        let matching = all.clone().skip(kept).filter(|line| matches("") || matches(&line.to_string()));
        let lines = all.take(kept).chain(matching).cloned().collect();
        self.scroll = if self.is_log { Scroll::at_end(lines) } else { Scroll::new(lines) };
    }
}

impl View for Pager {
    fn title(&self) -> &str {
        &self.title
    }

    fn refresh(&mut self, context: &mut Context) {
        let wanted = Some(context.model.card(self.session).map(|it| it.state_since).unwrap_or_default());
        // Not while the person reads further up.
        let may_read = self.read_for.is_none() || self.lines.is_some() && self.scroll.is_at_end();
        if let Some((args, render)) = self.source.clone().filter(|_| may_read && self.read_for != wanted) {
            self.read_for = wanted;
            let command = args.join(" ");
            context.run(Job::new(args).then(move |printed| {
                Loaded(render(printed).map(|mut lines| {
                    if lines.len() > MAX_LINES {
                        lines.splice(
                            ..lines.len() - MAX_LINES,
                            plain(&format!("`fm {command}` has what came before."), look::WARN),
                        );
                    }
                    lines
                }))
            }));
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, _: &mut Context) {
        if let Ok(loaded) = digest.downcast::<Loaded>() {
            self.lines = Some(loaded.0);
            self.apply_filter();
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (top, body) = split(self.filter.draw(canvas, area), 1);
        self.scroll.draw(canvas, inset(body));
        canvas.rule(row(top, 0), Line::default(), self.scroll.more().dim());
        match &self.lines {
            None => canvas.note(body, plain("Reading…", look::DIM)),
            Some(Err(why)) => canvas.failure(body, why),
            Some(Ok(all)) if all.is_empty() => {
                canvas.empty(body, self.nothing.0, self.nothing.1, (Action::Back, "goes back"))
            }
            Some(_) if self.scroll.height(inset(body).width) == 0 => {
                canvas.note(body, plain("No line matches.", look::DIM))
            }
            Some(_) => {}
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        let is_blank = self.filter.is_blank();
        let is_for_filter = match input.key() {
            _ if !self.is_index => self.filter.input(input),
            "Escape" | "?" if is_blank => {
                context.close();
                return true;
            }
            "/" if is_blank => return true,
            "Enter" => return true,
            "Escape" => {
                self.filter = Filter::always_open();
                true
            }
            "C-c" | "C-d" | "Home" | "End" => false,
            _ => self.filter.input(input),
        };
        if is_for_filter {
            self.apply_filter();
        }
        is_for_filter || self.scroll.wheel(input)
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        match action {
            Action::Filter => Offer::Yes,
            Action::Back if self.filter.is_set() && !self.is_index => Offer::Yes,
            _ => Offer::among(action, &MOVES),
        }
    }

    fn act(&mut self, action: Action, _: &mut Context) {
        match action {
            Action::Filter => self.filter.is_open = true,
            Action::Back => {
                self.filter.clear();
                self.apply_filter();
            }
            _ => self.scroll.go(action),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let scroll = self
            .scroll
            .is_longer_than_shown()
            .then_some([Hint::Action(Action::PageUp), Hint::As(Action::PageDown, "page down")]);
        if self.is_index {
            return Hint::keys(&[
                ("↑↓", "scroll"),
                ("esc", if self.filter.is_blank() { "back" } else { "clear" }),
            ]);
        } else if self.filter.is_open {
            return Filter::hints();
        }
        [Hint::As(Action::Filter, "search")]
            .into_iter()
            .chain(scroll.into_iter().flatten())
            .chain([Action::Open, Action::Help, Action::Back].map(Hint::Action))
            .collect()
    }

    fn session(&self) -> Option<SessionId> {
        self.session
    }
}
