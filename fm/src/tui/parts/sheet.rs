//! An order, a task, a change or a project's marks in full, kept up to date.

use fleet::actions::Action;
use fleet::team::{Gate, Order, Task};
use fleet::text::one_line;
use jiff::tz::TimeZone;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, inset, row, split};
use super::row::Row;
use super::scroll::Scroll;
use super::text::{HANG, Lines};
use super::{keys, look, markdown, notes};
use crate::table::dollars;
use crate::tui::hosts::project_name;
use crate::tui::model::Model;
use crate::tui::view::{Input, Offer};
use crate::{team, train};

#[derive(Default)]
pub struct Sheet {
    row: Option<Row>,
    title: (Line<'static>, Line<'static>),
    body: Scroll,
}

pub fn labelled(sheet: &team::Sheet) -> Lines {
    let line = |(label, text): (String, String)| {
        let is_warning = matches!(label.trim(), "Overlaps" | "Note" | "Held" | "Red" | "Conflicts");
        Line::from(vec![
            Span::styled(label, if is_warning { look::WARN } else { look::DIM }),
            HANG,
            text.into(),
        ])
    };
    team::rows(sheet).map(line).collect()
}

fn of_order(order: &Order, model: &Model) -> Lines {
    let task = |it: &Task| {
        let after = Some(team::ids(&it.depends_on)).filter(|it| !it.is_empty());
        let after = after.map(|it| format!(", after {it}")).unwrap_or_default();
        let change =
            model.train.of_task(it.id).map(|it| format!(", {}", train::stage(it))).unwrap_or_default();
        format!("{} {}: {}{change}{after}", it.id, one_line(&it.title), it.state.word())
    };
    let mut sheet = team::order_sheet(order, model.home.as_deref());
    sheet.extend(model.train.of_order(order.id).map(|it| ("Landing", vec![train::note(it)])));
    sheet.splice(0..0, (order.gate == Gate::Needed).then(|| ("Plan", vec![team::gate(order)])));
    sheet.push(("Tasks", model.teams.tasks_of(order.id).map(task).collect()));
    let mut lines = labelled(&sheet);
    if let Some(notes) = model.notes_of(&order.project) {
        let mut section = |title: &'static str, note: String, rows: Lines| {
            if !rows.is_empty() {
                lines.extend([Line::default(), vec![title.bold(), format!("  {note}").dim()].into()]);
                lines.extend(rows);
            }
        };
        let progress = notes::progress(notes).unwrap_or_default();
        section("Checklist", progress, notes.checklist.iter().map(notes::item).collect());
        let images = notes.images.iter().filter(|it| it.order == Some(order.id));
        let how = format!("{}, then Images, opens them", keys::of(model, Action::Project));
        section("Images", how, images.map(|it| format!("{} {}", it.id, one_line(&it.name)).into()).collect());
    }
    if let Some(plan) = &order.plan {
        lines.extend([Line::default(), vec!["Plan".bold(), format!("  {}", team::gate(order)).dim()].into()]);
        lines.extend(markdown::render(plan));
    }
    lines
}

impl Sheet {
    /// Any other row has none.
    pub fn show(&mut self, row: Option<Row>, model: &Model) {
        let (teams, zone) = (&model.teams, model.zone.as_ref().unwrap_or(&TimeZone::UTC).clone());
        let shown = match row {
            Some(Row::Order(id) | Row::Folded(id)) => teams.orders.get(&id).map(|order| {
                let progress = teams.progress(id);
                let cost = progress.cost_usd.map(|it| format!(" · {}", dollars(it))).unwrap_or_default();
                let facts = format!("{} · {progress}{cost}", order.state());
                (format!("{id} {}", one_line(&order.title)), facts, of_order(order, model))
            }),
            Some(Row::Task(id)) => teams.tasks.get(&id).map(|task| {
                let lines = labelled(&team::task_sheet(
                    task,
                    model.train.of_task(task.id),
                    model.home.as_deref(),
                    &zone,
                ));
                (format!("{id} {}", one_line(&task.title)), task.order.to_string(), lines)
            }),
            Some(Row::Change(id)) => model.train.changes.get(&id).map(|change| {
                let lines = labelled(&model.train.sheet(change, model.home.as_deref(), &zone));
                (format!("{id} {}", one_line(&change.title)), format!("{:.8}", change.commit), lines)
            }),
            Some(Row::Marks(key)) => model.notes.get(&key).map(|it| {
                (one_line(&project_name(&it.project)), "worth a look".into(), notes::marks(it, model))
            }),
            _ => None,
        };
        let Some((title, facts, lines)) = shown else { return *self = Sheet::default() };
        if std::mem::replace(&mut self.row, row) != row {
            self.body = Scroll::default();
        }
        self.title = (title.bold().into(), facts.dim().into());
        self.body.set(lines);
    }

    pub fn is_shown(&self) -> bool {
        self.row.is_some()
    }

    pub fn offer(&self, action: Action) -> Offer {
        let scrolls = self.body.is_longer_than_shown();
        Offer::among(action, if scrolls { &[Action::PageUp, Action::PageDown] } else { &[] })
    }

    pub fn act(&mut self, action: Action) {
        self.body.go(action);
    }

    pub fn wheel(&mut self, input: &Input) -> bool {
        self.body.wheel(input)
    }

    /// Returns the area below it.
    pub fn draw_title(&self, canvas: &mut Canvas, area: Rect) -> Rect {
        canvas.rule(row(area, 0), self.title.0.clone(), self.title.1.clone());
        split(area, 1).1
    }

    /// The rows that its body needs in this area.
    pub fn height(&mut self, area: Rect) -> u16 {
        self.body.height(inset(area).width).min(area.height.into()) as u16
    }

    pub fn draw_body(&mut self, canvas: &mut Canvas, area: Rect) {
        let is_long = self.body.height(inset(area).width) > area.height.into();
        let (body, foot) = split(inset(area), area.height.saturating_sub(is_long.into()));
        self.body.draw(canvas, body);
        canvas.sides(foot, Line::default(), self.body.more().dim());
    }
}
