//! A project's checklist and marks, as text.

use fleet::actions::Action;
use fleet::notes::{Item, ItemState, Mark, Notes};
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, inset, row, split};
use super::text::{HANG, Lines};
use super::{keys, look};
use crate::tui::model::Model;

/// Those that are done, out of all. An empty checklist has none.
pub fn progress(notes: &Notes) -> Option<String> {
    let (all, done) = (&notes.checklist, |it: &&Item| it.state == ItemState::Done);
    (!all.is_empty()).then(|| format!("{}/{}", all.iter().filter(done).count(), all.len()))
}

pub fn links(item: &Item) -> String {
    let ids = [item.order.map(|it| it.to_string()), item.task.map(|it| it.to_string())];
    let pull = item.pr.as_deref().and_then(|it| it.rsplit('/').next()).map(|it| format!("#{}", one_line(it)));
    ids.into_iter().chain([pull]).flatten().collect::<Vec<_>>().join(" ")
}

pub fn sign(item: &Item) -> Span<'static> {
    match item.state {
        ItemState::Todo => "○ ".dim(),
        ItemState::Doing => Span::styled("● ", look::ACCENT),
        ItemState::Done => Span::styled("✓ ", look::GOOD),
    }
}

pub fn item(item: &Item) -> Line<'static> {
    vec![sign(item), HANG, one_line(&item.text).into(), format!("  {}", links(item)).dim()].into()
}

/// Takes up to a third of `area`, at its bottom, and returns the rest. What is done gives way first.
pub fn draw_checklist(canvas: &mut Canvas, area: Rect, notes: &Notes) -> Rect {
    let room = (area.height / 3).saturating_sub(1).min(notes.checklist.len() as u16);
    let Some(progress) = progress(notes).filter(|_| room > 0) else { return area };
    let (rest, own) = split(area, area.height - room - 1);
    let mut excess = notes.checklist.len() - usize::from(room);
    let all = keys::hint(keys::of(canvas.model, Action::Project), "all");
    let title = vec!["Checklist ".bold(), progress.dim()];
    canvas.rule(row(own, 0), title.into(), if excess > 0 { all.into() } else { Line::default() });
    let shown = notes.checklist.iter().filter(|it| {
        let gives_way = excess > 0 && it.state == ItemState::Done;
        excess -= usize::from(gives_way);
        !gives_way
    });
    (1..).zip(shown).for_each(|(index, it)| canvas.line(row(inset(own), index), item(it)));
    rest
}

/// The newest first.
pub fn marks(notes: &Notes, model: &Model) -> Lines {
    let lines = |mark: &Mark| {
        let what = mark.edit.map_or("From the lead".into(), |id| format!("Memory, {id}"));
        let head = format!("{what} · {}", model.local(mark.at).strftime("%a %H:%M"));
        [head.dim().into(), one_line(&mark.text).into(), Line::default()]
    };
    let mut lines: Lines = model.marks(notes).flat_map(lines).collect();
    let undo = model.marks(notes).find_map(|it| it.edit).map(|id| (Action::Undo, format!("undoes {id}")));
    let hints = undo.into_iter().chain([(Action::MarkReviewed, "clears these".into())]);
    lines.extend(hints.map(|(action, label)| keys::hint(keys::of(model, action), &label).into()));
    lines
}
