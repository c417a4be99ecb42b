//! A session's changes: its files, their diffs, and comments on them.

use std::any::Any;
use std::collections::HashSet;

use crossterm::event::MouseEventKind;
use fleet::SessionId;
use fleet::actions::Action;
use fleet::agent::Checkout;
use fleet::card::Card;
use fleet::text::{one_line, shorten};
use ratatui::layout::{Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::dialog::Prompt;
use crate::tui::commands;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, row, split};
use crate::tui::parts::diff::{self, File, Kind, Row};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::look;
use crate::tui::parts::scroll::{MOVES, moved};
use crate::tui::parts::text::{Lines, plain, wrap};
use crate::tui::view::{Context, Hint, Input, Job, Offer, Printed, View};

/// How much of a hunk a comment quotes, and of one line is shown.
const QUOTED_ROWS: usize = 40;
const MAX_LINE_CHARS: usize = 2000;
const GUTTER: u16 = 8;

#[derive(Default)]
pub struct Changes {
    session: Option<SessionId>,
    title: String,
    /// `None` until it has been read.
    diff: Option<Result<Diff, String>>,
    /// As it was when the diff was asked for.
    checkout: Option<Checkout>,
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
}

struct Read(Result<Diff, String>);
struct Marked(Result<Diff, String>);
struct Coloured(u64, File);

fn read(printed: Printed) -> Result<Diff, String> {
    if printed.is_cut {
        return Err("These changes are over 32 MB, too much to show here; `fm diff` prints them.".into());
    }
    let hash = |text: &str| {
        std::hash::BuildHasher::hash_one(
            &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
            text,
        )
    };
    printed.text().map(|text| Diff { files: diff::parse(&text), hash: hash(&text) })
}

impl Changes {
    pub fn of(card: &Card) -> Changes {
        Changes {
            session: Some(card.id),
            title: format!("Changes of {}", one_line(&card.name)),
            ..Changes::default()
        }
    }

    fn file(&self) -> Option<&File> {
        self.diff.as_ref()?.as_ref().ok()?.files.iter().find(|file| Some(&file.path) == self.files.selected())
    }

    fn hash(&self) -> Option<u64> {
        Some(self.diff.as_ref()?.as_ref().ok()?.hash)
    }

    fn set(&mut self, diff: Result<Diff, String>) {
        if diff.as_ref().ok().is_none_or(|new| Some(new.hash) != self.hash()) {
            let files = diff.iter().flat_map(|it| &it.files);
            self.files.set(
                files.map(|it| Item { key: it.path.clone(), heading: "Files".into(), height: 1 }).collect(),
            );
            (self.diff, self.coloured) = (Some(diff), HashSet::new());
        }
    }

    fn comment(&self, context: &mut Context) -> Option<()> {
        let (file, card) = (self.file()?, context.model.card(self.session)?);
        let (first, rest) = file.rows.get(self.place.1..)?.split_first()?;
        let hunk = || rest.iter().take_while(|it| it.kind != Kind::Hunk);
        let (place, quoted): (_, Vec<&Row>) = match first.kind {
            Kind::Hunk => {
                let last = hunk()
                    .filter(|it| matches!(it.kind, Kind::Same | Kind::Added))
                    .last()
                    .map_or(first.number, |it| it.number);
                (format!("{}:{}-{last}", file.path, first.number), hunk().take(QUOTED_ROWS).collect())
            }
            Kind::Note => (file.path.clone(), Vec::new()),
            Kind::Removed => (format!("{} (removed line {})", file.path, first.number), vec![first]),
            Kind::Same | Kind::Added => (format!("{}:{}", file.path, first.number), vec![first]),
        };
        let quoted: String =
            quoted.iter().map(|it| format!("> {}{}\n", it.sign(), shorten(&it.text, 200))).collect();
        let (id, name, lead) =
            (card.id, one_line(&card.name), format!("Review comment on {place}\n{quoted}\n"));
        let send = move |text: String| commands::send(id, &name, format!("{lead}{text}"));
        context.open(
            Prompt::new(format!("Comment on {place}"), "", "send", send).of_lines().about(quoted.trim_end()),
        );
        Some(())
    }

    fn draw_file(&mut self, canvas: &mut Canvas, area: Rect) -> Option<()> {
        let (file, (_, cursor, top)) = (self.file()?, &self.place);
        let (cursor, width) =
            ((*cursor).min(file.rows.len().checked_sub(1)?), area.width.saturating_sub(GUTTER));
        let wrapped = |it: &Row| -> Lines {
            match it.text.len() > MAX_LINE_CHARS {
                true => wrap(
                    &Line::from(vec![
                        shorten(&it.text, MAX_LINE_CHARS).into(),
                        " (`fm diff` has the rest)".dim(),
                    ]),
                    width,
                ),
                false => wrap(&it.line(), width),
            }
        };
        let mut used = 0;
        let fitting = (0..=cursor).rev().take_while(|&index| {
            used += wrapped(&file.rows[index]).len();
            used <= area.height.into()
        });
        let (top, mut y, mut shown) =
            ((*top).min(cursor).max(fitting.last().unwrap_or(cursor)), 0, Vec::new());
        for (index, it) in file.rows.iter().enumerate().skip(top).take(area.height.into()) {
            for (part, line) in wrapped(it).into_iter().enumerate() {
                let has_number = part == 0 && !matches!(it.kind, Kind::Hunk | Kind::Note);
                let number = format!(
                    "{}{:>5}",
                    if index == cursor && part == 0 { "▸" } else { " " },
                    if has_number { it.number.to_string() } else { String::new() }
                );
                let number = if index == cursor && part == 0 { number.reversed() } else { number.dim() };
                canvas.line(
                    row(area, y),
                    Line::from([vec![number, " ".into(), it.sign()], line.spans].concat()),
                );
                shown.push((row(area, y), index));
                y = y.saturating_add(1);
            }
        }
        shown.retain(|(area, _)| !area.is_empty());
        (self.place.1, self.place.2, self.shown) = (cursor, top, shown);
        Some(())
    }
}

impl View for Changes {
    fn title(&self) -> &str {
        &self.title
    }

    fn refresh(&mut self, context: &mut Context) {
        let Some(card) = context.model.card(self.session) else { return };
        if !self.is_reading && (self.diff.is_none() || card.checkout != self.checkout) {
            (self.is_reading, self.checkout) = (true, card.checkout.clone());
            context.run(Job::on("diff", card.id).then(|printed| Read(read(printed))));
        }
        let Some((file, hash)) = self.file().zip(self.hash()) else { return };
        let (path, is_new) = (file.path.clone(), !self.coloured.contains(&file.path));
        let first_change =
            file.rows.iter().position(|it| matches!(it.kind, Kind::Added | Kind::Removed)).unwrap_or(0);
        if is_new {
            let mut file = file.clone();
            context.run(Job::new([""; 0]).then(move |_| {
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
                    .find(|it| it.path == new.path);
                if let Some(old) = old {
                    *old = new;
                }
            }
            Err(Err(_)) => {}
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let files = match &self.diff {
            None => return canvas.note(area, plain("Reading the changes…", look::DIM)),
            Some(Err(why)) => return canvas.failure(area, why),
            Some(Ok(diff)) if diff.files.is_empty() => {
                let words = "What this session edits or commits shows here, until you mark it reviewed.";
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
            let counts = files.iter().find(|it| it.path == *path).map(counts).unwrap_or_default();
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
        match action {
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
        let unopened = self
            .diff
            .iter()
            .flatten()
            .flat_map(|it| &it.files)
            .filter(|it| !self.coloured.contains(&it.path));
        match (action, self.session) {
            (Action::MarkReviewed, _)
                if !self.has_warned
                    && let count @ 1.. = unopened.count() =>
            {
                self.has_warned = true;
                context.warn(format!(
                    "{count} of these files you have not opened; press again to mark all reviewed"
                ));
            }
            (Action::Reply, _) => drop(self.comment(context)),
            (Action::MarkReviewed, Some(id)) => {
                self.is_reading = true;
                context.run(Job::on("diff --mark-reviewed", id).then(|printed| Marked(read(printed))));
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
        vec![
            Hint::As(Reply, "comment"),
            Hint::As(Right, "next file"),
            Hint::Action(MarkReviewed),
            Hint::Action(Editor),
            Hint::Action(Help),
            Hint::Action(Back),
        ]
    }

    fn session(&self) -> Option<SessionId> {
        self.session
    }
}
