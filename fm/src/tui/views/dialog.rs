//! Asking for a yes, or for some text.

use std::any::Any;

use fleet::actions::Action;
use fleet::{HostId, SessionId};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use crate::tui::hosts::printed_session;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::field::Field;
use crate::tui::parts::scroll::{MOVES, Scroll};
use crate::tui::parts::text::plain;
use crate::tui::parts::{keys, look};
use crate::tui::view::{Context, DRAFT_LOSS, Edited, Foreground, Hint, Input, Job, Offer, Owner, View, Wish};

/// Only `y` agrees, as Enter is pressed too easily.
pub struct Confirm {
    title: String,
    body: Scroll,
    verb: &'static str,
    /// There are none while it is not known what it would do.
    jobs: Vec<Job>,
    preview: Option<Preview>,
    /// The view that gets the job's digest.
    heir: Option<Owner>,
}

/// A dry run, which is repeated at the yes.
struct Preview {
    args: Vec<String>,
    make: Box<dyn Fn(&str) -> Job>,
    shown: Option<String>,
}

struct Previewed(Result<String, String>);

impl Confirm {
    pub fn new(title: String, body: String, verb: &'static str, job: Job) -> Confirm {
        Confirm::of_all(title, body, verb, vec![job])
    }

    pub fn of_all(title: String, body: String, verb: &'static str, jobs: Vec<Job>) -> Confirm {
        Confirm {
            title,
            body: Scroll::new(plain(&body, Style::new())),
            verb,
            jobs,
            preview: None,
            heir: None,
        }
    }

    /// It shows what the command `args` prints, and `make` is given that.
    pub fn previewed(
        title: String,
        verb: &'static str,
        args: Vec<String>,
        make: impl Fn(&str) -> Job + 'static,
    ) -> Confirm {
        let body = Scroll::new(plain("Looking at what this would do…", look::DIM));
        let preview = Some(Preview { args, make: Box::new(make), shown: None });
        Confirm { title, body, verb, jobs: Vec::new(), preview, heir: None }
    }

    pub fn removal(name: &str, id: SessionId) -> Confirm {
        // Work that was not named is not lost without another word.
        let remove = move |losses: &str| {
            Job::on(if losses.contains("would lose") { "rm --force" } else { "rm" }, id)
                .saying("it is removed")
        };
        Confirm::previewed(format!("Remove {name}?"), "remove", Job::on("rm --dry-run", id).args, remove)
    }

    fn agree(&mut self, context: &mut Context) {
        context.close();
        context.owner = self.heir.unwrap_or(context.owner);
        context.run_all(std::mem::take(&mut self.jobs));
    }

    pub fn for_view(self, owner: Owner) -> Confirm {
        Confirm { heir: Some(owner), ..self }
    }
}

impl View for Confirm {
    fn title(&self) -> &str {
        &self.title
    }

    fn open(&mut self, context: &mut Context) {
        if let Some(preview) = &self.preview {
            context.run(Job::new(&preview.args).then(|it| Previewed(it.text())));
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        let Some((Previewed(text), preview)) = digest.downcast_ref().zip(self.preview.as_mut()) else {
            return;
        };
        let agreed = std::mem::replace(&mut preview.shown, text.clone().ok());
        self.body =
            Scroll::new(text.as_ref().map_or_else(|why| plain(why, look::BAD), |it| plain(it, Style::new())));
        self.jobs = text.as_deref().into_iter().map(&preview.make).collect();
        match agreed {
            Some(agreed) if text.as_ref() == Ok(&agreed) => self.agree(context),
            Some(_) => context.warn("that has changed since it was shown; look again"),
            None => {}
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let inside = canvas.dialog(area, &self.title, self.body.height(Canvas::dialog_width(area)) + 2);
        let (body, foot) = split(inside, inside.height.saturating_sub(2));
        self.body.draw(canvas, body);
        let yes = self.jobs.iter().take(1).flat_map(|_| keys::hint("y".into(), &format!("{}   ", self.verb)));
        canvas.sides(
            row(foot, 1),
            yes.chain(keys::hint("n".into(), "cancel")).collect(),
            self.body.more().patch_style(look::WARN),
        );
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        match input.key() {
            "y" | "Y" if self.jobs.is_empty() => {}
            "y" | "Y" if !self.body.has_shown_end => {
                context.warn("there is more below; read to the end first")
            }
            // The question may have stood for long.
            "y" | "Y" if self.preview.is_some() => {
                self.jobs.clear();
                self.open(context);
            }
            "y" | "Y" => self.agree(context),
            "n" | "N" => context.close(),
            _ => return self.body.wheel(input),
        }
        true
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        Offer::among(action, &MOVES)
    }

    fn act(&mut self, action: Action, _: &mut Context) {
        self.body.go(action);
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let scroll = self.body.is_longer_than_shown().then_some(Hint::Action(Action::PageDown));
        scroll.into_iter().chain([Hint::As(Action::Back, "cancel")]).collect()
    }

    fn is_dialog(&self) -> bool {
        true
    }
}

/// It stays until its job has succeeded, so that nothing that was typed is lost.
pub struct Prompt {
    title: String,
    about: Scroll,
    field: Field,
    rows: u16,
    verb: &'static str,
    may_be_empty: bool,
    make: Box<dyn Fn(String) -> Job>,
    is_busy: bool,
    /// The view that is given [`Typed`] once the job has succeeded.
    heir: Option<Owner>,
}

/// Whether its job succeeded, and the number of the session that it printed.
pub struct Finished(pub bool, pub Option<SessionId>);

pub struct Typed(pub String);

impl Prompt {
    pub fn new(
        title: String,
        text: &str,
        verb: &'static str,
        make: impl Fn(String) -> Job + 'static,
    ) -> Prompt {
        let mut field = Field::default();
        field.set(text);
        Prompt {
            title,
            about: Scroll::default(),
            field,
            rows: 1,
            verb,
            may_be_empty: !text.is_empty(),
            make: Box::new(make),
            is_busy: false,
            heir: None,
        }
    }

    pub fn of_lines(self) -> Prompt {
        Prompt { field: self.field.of_lines(), rows: 5, ..self }
    }

    pub fn filled(mut self, text: &str) -> Prompt {
        self.field.set(text);
        self
    }

    /// Unless it is being sent.
    pub fn draft(&self) -> Option<String> {
        (!self.is_busy).then(|| self.field.text())
    }

    pub fn for_view(self, owner: Owner) -> Prompt {
        Prompt { heir: Some(owner), ..self }
    }

    pub fn or_empty(self) -> Prompt {
        Prompt { may_be_empty: true, ..self }
    }

    /// With text above the field.
    pub fn about(self, text: &str) -> Prompt {
        Prompt { about: Scroll::new(plain(&format!("{text}\n\n"), look::DIM)), ..self }
    }
}

impl View for Prompt {
    fn title(&self) -> &str {
        &self.title
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let about = self.about.height(Canvas::dialog_width(area)).min(8) as u16;
        let inside = canvas.dialog(area, &self.title, (about + self.rows).into());
        let (top, field) = split(inside, inside.height.saturating_sub(self.rows));
        self.about.draw(canvas, top);
        self.field.draw(canvas, field, !self.is_busy);
        if self.is_busy {
            canvas.sides(row(field, field.height.saturating_sub(1)), Line::default(), "…".dim().into());
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        match input.key() {
            "Escape" | "C-c" => context.close(),
            _ if self.is_busy => {}
            "Enter" if self.field.text().trim().is_empty() && !self.may_be_empty => {}
            "Enter" => {
                self.is_busy = true;
                context.run(
                    (self.make)(self.field.text()).then(|printed| {
                        Finished(printed.is_ok, printed_session(&printed.out, HostId::LOCAL))
                    }),
                );
            }
            "C-g" if self.rows > 1 => context.in_front(Foreground::Edit(self.field.text())),
            _ => return self.field.input(input),
        }
        true
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        match (digest.downcast_ref(), digest.downcast_ref()) {
            (Some(Finished(true, _)), _) => {
                context.close();
                let typed = |owner| Wish::Give(owner, Box::new(Typed(self.field.text())));
                context.wishes.extend(self.heir.map(typed));
            }
            (_, Some(Edited(text))) => self.field.set(text),
            _ => self.is_busy = false,
        }
    }

    fn loss(&self) -> Option<&'static str> {
        (self.rows > 1 && !self.field.text().trim().is_empty()).then_some(DRAFT_LOSS)
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let lines: &[_] = if self.rows > 1 { &[("ctrl-j", "new line"), ("ctrl-g", "editor")] } else { &[] };
        Hint::keys(&[&[("enter", self.verb)], lines, &[("esc", "cancel")]].concat())
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
