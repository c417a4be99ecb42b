//! Starting a session: where, on what, and how.

use std::any::Any;

use fleet::{HostId, SessionId};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use terminal::Size;

use super::board::size_of_new;
use crate::tui::hosts::printed_session;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::field::Field;
use crate::tui::parts::look;
use crate::tui::parts::place::Place;
use crate::tui::view::{Context, DRAFT_LOSS, Edited, Foreground, Hint, Input, Job, View, Wish};

/// Claude Code's own aliases, which follow its newest models.
const MODELS: [&str; 4] = ["default", "opus", "sonnet", "haiku"];
const LABELS: u16 = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Task,
    Host,
    Repo,
    Name,
    Worktree,
    Model,
}

const PARTS: [(Part, &str); 6] = [
    (Part::Task, "Task"),
    (Part::Host, "Host"),
    (Part::Repo, "Repository"),
    (Part::Name, "Name"),
    (Part::Worktree, "Worktree"),
    (Part::Model, "Model"),
];

pub struct NewSession {
    part: usize,
    task: Field,
    place: Place,
    name: Field,
    has_worktree: bool,
    model: usize,
    size: Size,
    /// Enter was pressed, and then whether `fm new` has been run.
    starting: Option<bool>,
}

struct Started(Option<SessionId>);

impl NewSession {
    pub fn on(host: HostId) -> NewSession {
        NewSession {
            part: 0,
            task: Field::new("What should Claude do? (optional)").of_lines(),
            place: Place::on(host),
            name: Field::new("made up if empty"),
            has_worktree: false,
            model: 0,
            size: Size::DEFAULT,
            starting: None,
        }
    }

    /// A host is asked for only where there is a choice.
    fn has(&self, part: Part, model: &Model) -> bool {
        part != Part::Host || !model.hosts.is_empty() || !self.place.host.is_local()
    }

    fn move_on(&mut self, by: usize, model: &Model) {
        self.part = (self.part + by) % PARTS.len();
        if !self.has(PARTS[self.part].0, model) {
            self.move_on(by, model);
        }
    }

    fn start(&mut self, context: &mut Context) {
        let size = format!("--size={}x{}", self.size.cols(), self.size.rows());
        let name = Some(self.name.text().trim().to_owned()).filter(|it| !it.is_empty());
        let (mut args, folder) = (vec!["new".to_owned(), size], self.place.folder(context.model));
        let host = folder.as_ref().map(HostId::of_path).unwrap_or_default();
        args.extend(folder.map(|it| format!("--repo={it}")));
        args.extend(
            name.map(|it| format!("--name={it}"))
                .into_iter()
                .chain(self.has_worktree.then(|| "--worktree".into())),
        );
        let mut job = Job::new(args);
        if !self.task.text().trim().is_empty() {
            job = job.with_text(self.task.text());
        }
        job.args.extend(
            (self.model > 0)
                .then(|| ["--", "--model", MODELS[self.model]].map(String::from))
                .into_iter()
                .flatten(),
        );
        self.starting = Some(true);
        context.run(
            job.saying("the session has started")
                .then(move |printed| Started(printed_session(&printed.out, host))),
        );
    }
}

impl View for NewSession {
    fn title(&self) -> &str {
        "New session"
    }

    fn open(&mut self, context: &mut Context) {
        self.place.look(context);
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        if self.place.take(&*digest, context.model) {
            if self.starting == Some(false) {
                self.start(context);
            }
        } else if let Some(Edited(text)) = digest.downcast_ref() {
            self.task.set(text);
        } else if let Some(&Started(id)) = digest.downcast_ref() {
            self.starting = None;
            id.into_iter().for_each(|id| context.wish(Wish::Select(id)));
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.size = size_of_new(area);
        let (active, is_narrow) = (PARTS[self.part].0, area.width < 60);
        let height = |part| match part {
            Part::Task if active == Part::Repo => 2,
            Part::Repo if active == Part::Repo => 6,
            Part::Task => 7,
            _ => 1,
        };
        let title = if self.starting.is_some() { "Starting…" } else { "New session" };
        let has_host = self.has(Part::Host, canvas.model);
        let mut rest = canvas.dialog(area, title, 12 + usize::from(is_narrow) + usize::from(has_host));
        for (part, label) in PARTS.into_iter().filter(|it| has_host || it.0 != Part::Host) {
            let (own, is_active) =
                (split(rest, height(part) + u16::from(is_narrow && part == Part::Task)), part == active);
            let label = Span::styled(label, if is_active { look::ACCENT.bold() } else { look::DIM });
            canvas.line(row(own.0, 0), label.into());
            let value = match part {
                Part::Task | Part::Repo if is_narrow && own.0.height > 1 => split(own.0, 1).1,
                _ => Rect { x: own.0.x + LABELS, width: own.0.width.saturating_sub(LABELS), ..own.0 },
            };
            let choices = |all: &[&'static str], chosen: usize| -> Line {
                let span = |(index, it): (usize, &&'static str)| match index == chosen {
                    true if is_active => [it.reversed(), " ".into()],
                    true => [it.bold(), " ".into()],
                    false => [it.dim(), " ".into()],
                };
                all.iter()
                    .enumerate()
                    .filter(|(index, _)| is_active && !is_narrow || *index == chosen)
                    .flat_map(span)
                    .collect()
            };
            match part {
                Part::Task => self.task.draw(canvas, value, is_active),
                Part::Name => self.name.draw(canvas, value, is_active),
                Part::Host => canvas.line(value, self.place.host_line(canvas.model, is_active)),
                Part::Repo if is_active => self.place.draw_repos(canvas, value),
                Part::Repo => canvas.line(
                    value,
                    self.place
                        .folder(canvas.model)
                        .map_or("this folder".into(), |it| canvas.model.folder(&it))
                        .into(),
                ),
                Part::Worktree => canvas.line(
                    value,
                    choices(&["no, in the checkout", "yes, on a new branch"], self.has_worktree.into()),
                ),
                Part::Model => canvas.line(value, choices(&MODELS, self.model)),
            }
            rest = split(own.1, u16::from(part == Part::Task)).1;
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        let turn = |index: usize, by: usize, count: usize| (index + by) % count;
        match (input.key(), PARTS[self.part].0) {
            ("Escape" | "C-c", _) => context.close(),
            _ if self.starting.is_some() => {}
            ("Enter", Part::Repo) => self.part = 0,
            ("Enter", _) if self.place.is_looking() => self.starting = Some(false),
            ("Enter", _) => self.start(context),
            ("C-g", _) => context.in_front(Foreground::Edit(self.task.text())),
            ("Tab", _) | ("Down", Part::Host | Part::Name | Part::Worktree) => self.move_on(1, context.model),
            ("BTab", _) | ("Up", Part::Host | Part::Name | Part::Worktree | Part::Model) => {
                self.move_on(PARTS.len() - 1, context.model)
            }
            (_, Part::Task) => return self.task.input(input),
            (_, Part::Repo) => return self.place.repos.input(input),
            (_, Part::Name) => return self.name.input(input),
            ("Space" | "Left" | "Right", Part::Worktree) => self.has_worktree = !self.has_worktree,
            (key @ ("Space" | "Left" | "Right"), Part::Host) => self.place.turn(key == "Left", context),
            ("Space" | "Right", Part::Model) => self.model = turn(self.model, 1, MODELS.len()),
            ("Left", Part::Model) => self.model = turn(self.model, MODELS.len() - 1, MODELS.len()),
            _ => {}
        }
        true
    }

    fn loss(&self) -> Option<&'static str> {
        match self.starting {
            Some(true) => {
                Some("it starts all the same; esc again closes this, and loses the task if it fails")
            }
            _ => (!self.task.text().trim().is_empty()).then_some(DRAFT_LOSS),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        if self.starting.is_some() {
            return Hint::keys(&[("esc", "close")]);
        }
        let (enter, own): (_, &[_]) = match PARTS[self.part].0 {
            Part::Task => ("start", &[("ctrl-j", "new line"), ("ctrl-g", "editor")]),
            Part::Repo => ("choose", &[]),
            Part::Name => ("start", &[]),
            Part::Host | Part::Worktree | Part::Model => ("start", &[("space", "change")]),
        };
        Hint::keys(&[&[("enter", enter), ("tab", "next")], own, &[("esc", "cancel")]].concat())
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
