//! A session's changes, or a change on the train: its files, their diffs, and comments on them.

mod pinned;
mod reading;

use std::any::Any;
use std::collections::HashSet;

use crossterm::event::MouseEventKind;
use fleet::SessionId;
use fleet::actions::Action;
use fleet::agent::Checkout;
use fleet::card::Card;
use fleet::train::{Change, ChangeId};
use ratatui::layout::{Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use self::pinned::Pin;
use crate::tui::hosts::session_name;
use crate::tui::model::Model;
use crate::tui::parts;
use crate::tui::parts::canvas::{Canvas, WIDE, row, split};
use crate::tui::parts::diff::{self, File, Kind, Row};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::look;
use crate::tui::parts::scroll::{MOVES, moved};
use crate::tui::parts::text::plain;
use crate::tui::view::{Context, Hint, Input, Job, Offer, Printed, View};
use crate::tui::{commands, steering};

#[derive(Default)]
pub struct Changes {
    session: Option<SessionId>,
    change: Option<ChangeId>,
    title: String,
    /// `None` until it has been read.
    diff: Option<Result<Diff, String>>,
    /// As it was when the diff was asked for.
    checkout: Option<Checkout>,
    pin: Option<Pin>,
    is_reading: bool,
    files: List<String>,
    /// The files that have been given to a job for colouring.
    coloured: HashSet<String>,
    /// It has said that some were never opened.
    has_warned: bool,
    /// For this file: the selected row, and the first that is shown.
    place: (String, usize, usize),
    /// Where each row in view is.
    shown: Vec<(Rect, usize)>,
}

struct Diff {
    files: Vec<File>,
    /// Of its text.
    hash: u64,
    pin: Option<Pin>,
}

struct Read(Result<Diff, String>);
struct Marked(Result<Diff, String>);
struct Coloured(u64, File);

fn read(printed: Printed, pin: Option<Pin>) -> Result<Diff, String> {
    if printed.is_cut {
        return Err("These changes are over 32 MB, too much to show here; `fm diff` prints them.".into());
    }
    let hash = |text: &str| {
        std::hash::BuildHasher::hash_one(
            &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
            text,
        )
    };
    let text = printed.text()?;
    let mut files = diff::parse(&text);
    pin.iter().for_each(|it| it.annotate(&mut files));
    Ok(Diff { files, hash: hash(&text), pin })
}

impl Changes {
    pub fn of(card: &Card) -> Changes {
        Changes {
            session: Some(card.id),
            title: format!("Changes of {}", session_name(card)),
            ..Changes::default()
        }
    }

    pub fn of_change(id: ChangeId) -> Changes {
        Changes { change: Some(id), title: format!("Change {id}"), ..Changes::default() }
    }

    fn change<'a>(&self, model: &'a Model) -> Option<&'a Change> {
        model.train.changes.get(&self.change?)
    }

    /// That of the diff that is shown.
    fn shown_pin(&self) -> Option<&Pin> {
        self.diff.as_ref()?.as_ref().ok()?.pin.as_ref()
    }

    fn unopened(&self) -> usize {
        let files = self.diff.iter().flatten().flat_map(|it| &it.files);
        files.filter(|it| !self.coloured.contains(&it.path)).count()
    }

    /// Asks for the diff, if there is none or it is out of date.
    fn reread(&mut self, context: &mut Context) {
        let model = context.model;
        if let Some(change) = self.change(model) {
            let (pin, id) = (Pin::of(change), change.id.to_string());
            self.session = model.writer(change).map(|it| it.id);
            if !self.is_reading && self.pin.as_ref() != Some(&pin) {
                (self.is_reading, self.pin) = (true, Some(pin.clone()));
                let job = Job::new(["diff", &id, "--commit", &pin.commit]);
                context.run(job.then(|printed| Read(read(printed, Some(pin)))));
            }
        } else if let Some(card) = model.card(self.session).filter(|_| self.change.is_none())
            && !self.is_reading
            && (self.diff.is_none() || card.checkout != self.checkout)
        {
            (self.is_reading, self.checkout) = (true, card.checkout.clone());
            context.run(Job::on("diff", card.id).then(|printed| Read(read(printed, None))));
        }
    }

    fn file(&self) -> Option<&File> {
        self.diff.as_ref()?.as_ref().ok()?.files.iter().find(|file| Some(&file.path) == self.files.selected())
    }

    fn hash(&self) -> Option<u64> {
        Some(self.diff.as_ref()?.as_ref().ok()?.hash)
    }

    fn set(&mut self, diff: Result<Diff, String>) {
        if diff
            .as_ref()
            .ok()
            .is_none_or(|new| Some(new.hash) != self.hash() || new.pin.as_ref() != self.shown_pin())
        {
            let files = diff.iter().flat_map(|it| &it.files);
            self.files.set(
                files.map(|it| Item { key: it.path.clone(), heading: "Files".into(), height: 1 }).collect(),
            );
            (self.diff, self.coloured) = (Some(diff), HashSet::new());
        }
    }
}

impl View for Changes {
    fn title(&self) -> &str {
        &self.title
    }

    fn refresh(&mut self, context: &mut Context) {
        self.reread(context);
        let Some((file, hash)) = self.file().zip(self.hash()) else { return };
        let (path, is_new) = (file.path.clone(), !self.coloured.contains(&file.path));
        let first_change = (file.rows.iter().position(Row::is_finding))
            .or(file.rows.iter().position(|it| matches!(it.kind, Kind::Added | Kind::Removed)))
            .unwrap_or(0);
        if is_new {
            let mut file = file.clone();
            context.run(Job::none().then(move |_| {
                file.colour();
                file.mark_words(20_000);
                Coloured(hash, file)
            }));
            self.coloured.insert(path.clone());
        }
        if self.place.0 != path {
            self.place = (path, first_change, 0);
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        let digest = match digest.downcast() {
            Ok(read) => {
                let Read(diff) = *read;
                let commit = |pin: Option<&Pin>| pin.map(|it| it.commit.clone());
                if commit(self.shown_pin()).is_some_and(|old| Some(old) != commit(self.pin.as_ref())) {
                    context.warn("its writer has a new commit, and this is its diff");
                }
                self.is_reading = false;
                return self.set(diff);
            }
            Err(other) => other,
        };
        match digest.downcast::<Marked>().map_err(|other| other.downcast::<Coloured>()) {
            Ok(marked) => match marked.0 {
                Ok(diff) if Some(diff.hash) == self.hash() => {
                    context.say("marked reviewed");
                    context.close();
                }
                Ok(diff) => {
                    self.set(Ok(diff));
                    context.warn("the files had changed again: this is all that is now marked reviewed");
                }
                Err(why) => {
                    self.is_reading = false;
                    context.warn(why);
                }
            },
            Err(Ok(coloured)) => {
                let (Coloured(hash, new), diff) = (*coloured, self.diff.iter_mut().flatten());
                let old = diff
                    .filter(|it| it.hash == hash)
                    .flat_map(|it| &mut it.files)
                    .find(|it| it.path == new.path && it.rows.len() == new.rows.len());
                if let Some(old) = old {
                    *old = new;
                }
            }
            Err(Err(_)) => {}
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect) {
        let change = self.change(canvas.model);
        if let Some((change, pin)) = change.zip(self.shown_pin()) {
            area = pinned::draw_head(canvas, area, change, &pin.commit);
        }
        let files = match &self.diff {
            None if self.change.is_some() && change.is_none() => {
                return canvas.failure(area, "This change has left the train; `fm train --all` lists it.");
            }
            None => return canvas.note(area, plain("Reading the changes…", look::DIM)),
            Some(Err(why)) => return canvas.failure(area, why),
            Some(Ok(diff)) if diff.files.is_empty() => {
                let words = match self.change {
                    Some(_) => "Its target has all that this commit has.",
                    None => "What this session edits or commits shows here, until you mark it reviewed.",
                };
                return canvas.empty(area, "No changes to review", words, (Action::Back, "goes back"));
            }
            Some(Ok(diff)) => &diff.files,
        };
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, (area.width / 4).clamp(26, 48)),
            false => (Rect::ZERO, area),
        };
        let counts = |file: &File| match (file.count(Kind::Added), file.count(Kind::Removed)) {
            (0, 0) => Line::from("no lines".dim()),
            (added, removed) => look::counts(added, removed).to_vec().into(),
        };
        self.files.draw(canvas, list, |canvas, area, path| {
            let file = files.iter().find(|it| it.path == *path);
            let mut counts = file.map(counts).unwrap_or_default();
            let findings = file.map_or(0, |it| it.rows.iter().filter(|it| it.is_finding()).count());
            counts
                .spans
                .splice(0..0, (findings > 0).then(|| Span::styled(format!("!{findings} "), look::ASK)));
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            canvas.sides(
                area,
                Line::from(vec![format!(" {name}").into(), format!(" {folder}").dim()]),
                counts,
            );
        });
        if let Some(index) = files.iter().position(|it| Some(&it.path) == self.files.selected()) {
            canvas.rule(
                row(detail, 0),
                files[index].path.clone().bold().into(),
                format!("{} of {}", index + 1, files.len()).dim().into(),
            );
        }
        self.draw_file(canvas, split(detail, 1).1);
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        if let Input::Mouse(mouse) = input
            && matches!(mouse.kind, MouseEventKind::Down(_))
            && let Some((_, index)) =
                self.shown.iter().find(|(it, _)| it.contains(Position::new(mouse.column, mouse.row)))
        {
            self.place.1 = *index;
        }
        self.files.click(input).is_some()
    }

    fn offer(&self, action: Action, model: &Model) -> Offer {
        let has_file = || Offer::when(self.file().is_some(), "there are no changes");
        let change = self.change(model);
        match action {
            Action::Allow | Action::MarkReviewed
                if let Some(host) = self.change.map(ChangeId::host).or(self.session.map(SessionId::host))
                    && let Some(why) = model.trouble(host) =>
            {
                Offer::Not(why)
            }
            Action::Reply
                if self.file().is_some()
                    && let Some(change) = change =>
            {
                steering::may_tell(change, model)
            }
            Action::MarkReviewed if self.change.is_some() => {
                Offer::Not("a change is approved or rejected".into())
            }
            Action::Allow if let Some(change) = change => match self.shown_pin() {
                Some(pin) if pin.commit == change.commit => steering::verdict(action, change),
                _ => Offer::Not("its newest commit has not been shown".into()),
            },
            Action::Reply if self.file().is_some() => {
                commands::offer(action, model.card(self.session), model)
            }
            Action::MarkReviewed if self.is_reading && self.file().is_some() => {
                Offer::Not("the changes are being read again".into())
            }
            Action::Reply | Action::MarkReviewed | Action::Left | Action::Right => has_file(),
            Action::Changes => Offer::Yes,
            _ => Offer::among(action, &MOVES),
        }
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match (action, self.session) {
            (Action::Allow, _) => {
                let unread = Some(self.unopened()).filter(|&it| it > 0);
                let unread =
                    unread.map(|it| format!("You have not opened {it} of its files.")).unwrap_or_default();
                if let Some((change, pin)) = self.change(context.model).zip(self.shown_pin()) {
                    context.open(steering::approval(change, &pin.commit, &unread));
                }
            }
            (Action::MarkReviewed, _)
                if !self.has_warned
                    && let count @ 1.. = self.unopened() =>
            {
                self.has_warned = true;
                context.warn(format!(
                    "{count} of these files you have not opened; press again to mark all reviewed"
                ));
            }
            (Action::Reply, _) => drop(self.comment(context)),
            (Action::MarkReviewed, Some(id)) => {
                self.is_reading = true;
                context.run(Job::on("diff --mark-reviewed", id).then(|printed| Marked(read(printed, None))));
            }
            (Action::Changes, _) => context.close(),
            (Action::Left, _) => self.files.go(Action::Up),
            (Action::Right, _) => self.files.go(Action::Down),
            _ => {
                let last = self.file().map_or(0, |it| it.rows.len().saturating_sub(1));
                let cursor = moved(self.place.1, action, self.shown.len(), last);
                if matches!(action, Action::PageUp | Action::PageDown) {
                    self.place.2 = moved(
                        self.place.2,
                        action,
                        self.shown.len(),
                        last.saturating_sub(self.shown.len().saturating_sub(1)),
                    );
                }
                // Reading on leads to the next file.
                if std::mem::replace(&mut self.place.1, cursor) == cursor
                    && matches!(action, Action::Down | Action::PageDown)
                {
                    self.files.go(Action::Down);
                }
            }
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        use Action::*;
        let verdicts =
            self.change.iter().flat_map(|_| [Hint::As(Allow, "approve"), Hint::As(Deny, "reject")]);
        let rest = [
            Hint::As(Reply, "comment"),
            Hint::As(Right, "next file"),
            Hint::Action(MarkReviewed),
            Hint::Action(Editor),
            Hint::Action(Help),
            Hint::Action(Back),
        ];
        verdicts.chain(rest).collect()
    }

    fn row(&self) -> Option<parts::row::Row> {
        self.change.map(parts::row::Row::Change)
    }

    fn session(&self) -> Option<SessionId> {
        self.session
    }
}
