//! What has been spent: a chart by day, then the projects and sessions that cost most.

use std::any::Any;
use std::cmp::Reverse;
use std::collections::HashMap;

use fleet::actions::Action;
use fleet::text::one_line;
use jiff::ToSpan;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Bar, BarChart, Widget};
use serde_json::Value;

use crate::table::dollars;
use crate::tui::hosts::tag_of_row;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, inset, row, split};
use crate::tui::parts::look;
use crate::tui::parts::scroll::{MOVES, Scroll};
use crate::tui::parts::text::{HANG, Lines, plain};
use crate::tui::view::{Context, Hint, Input, Job, Offer, Printed, View};

const BAR: u16 = 5;
const MAX_DAYS: u16 = 30;
/// How many of the dearest projects, and sessions, are listed.
const MAX_ROWS: usize = 500;
/// How the rows are grouped, and the name that each has its label under.
const GROUPS: [(&str, &str); 3] = [("day", "day"), ("project", "project"), ("session", "name")];

#[derive(Default)]
pub struct Cost {
    /// For each of [`GROUPS`], once it is read.
    sums: [Option<Result<Vec<Sum>, String>>; 3],
    scroll: Scroll,
}

/// A label, and dollars if they are known.
type Sum = (String, Option<f64>);

struct Sums(usize, Result<Vec<Value>, String>);

/// One more than is listed, if there are that many.
fn dearest(mut rows: Vec<Value>) -> Vec<Value> {
    rows.sort_by_cached_key(|it| Reverse(it["cost_usd"].as_f64().map(|usd| (usd * 1e6) as i64)));
    rows.truncate(MAX_ROWS + 1);
    rows
}

impl Cost {
    fn rows(&self, group: usize) -> &[Sum] {
        self.sums[group].as_ref().and_then(|it| it.as_deref().ok()).unwrap_or_default()
    }

    fn table(&self, group: usize, heading: &'static str) -> Lines {
        let rows = self.rows(group);
        let rest = (rows.len() > MAX_ROWS).then(|| Line::from("`fm cost` has the rest.".dim()));
        let line = |(label, usd): Sum| {
            Line::from(vec![
                format!("{:>9}  ", usd.map_or("unknown".into(), dollars)).bold(),
                HANG,
                label.into(),
            ])
        };
        [Line::default(), Line::styled(heading, look::ACCENT.bold())]
            .into_iter()
            .chain(rows.iter().take(MAX_ROWS).cloned().map(line))
            .chain(rest)
            .collect()
    }
}

impl View for Cost {
    fn title(&self) -> &str {
        "Cost"
    }

    fn open(&mut self, context: &mut Context) {
        for (group, (by, _)) in GROUPS.into_iter().enumerate() {
            let read = move |printed: Printed| {
                let rows = printed.json();
                Sums(group, if group == 0 { rows } else { rows.map(dearest) })
            };
            context.run(Job::new(["cost", "--json", "--by", by]).then(read));
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        let Some(Sums(group, rows)) = digest.downcast_ref() else { return };
        let sum = |it: &Value| {
            let host = if *group == 0 { String::new() } else { tag_of_row(it) };
            (
                context.model.folder(&one_line(it[GROUPS[*group].1].as_str().unwrap_or_default())) + &host,
                it["cost_usd"].as_f64(),
            )
        };
        self.sums[*group] =
            Some(rows.as_ref().map(|rows| rows.iter().map(sum).collect()).map_err(String::clone));
        self.scroll = Scroll::new([self.table(1, "By project"), self.table(2, "By session")].concat());
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        match &self.sums[0] {
            None => return canvas.note(area, plain("Adding up…", look::DIM)),
            Some(Err(why)) => return canvas.failure(area, why),
            Some(Ok(days)) if days.is_empty() => {
                let words = "Claude Code's own figures show here, by day, project and session.";
                return canvas.empty(
                    area,
                    "Nothing has been spent",
                    words,
                    (Action::New, "starts a session"),
                );
            }
            Some(Ok(_)) => {}
        }
        let spent: HashMap<&str, f64> =
            self.rows(0).iter().filter_map(|(day, usd)| Some((&**day, (*usd)?))).collect();
        let (count, today) = (
            (area.width.saturating_sub(1) / (BAR + 1)).min(MAX_DAYS),
            canvas.model.local(canvas.model.now).date(),
        );
        let days = (0..i32::from(count)).rev().filter_map(|back| today.checked_sub(back.days()).ok());
        let days: Vec<_> =
            days.map(|day| (day, spent.get(&*day.to_string()).copied().unwrap_or(0.0))).collect();
        let (shown, all): (f64, f64) = (days.iter().map(|it| it.1).sum(), spent.values().sum());
        canvas.rule(
            row(area, 0),
            format!("{} in {count} days", dollars(shown)).bold().into(),
            format!("{} in all", dollars(all)).dim().into(),
        );
        let (chart, rest) = split(inset(split(area, 1).1), (area.height / 2).min(14));
        let bar = |(day, usd): &(jiff::civil::Date, f64)| {
            let text = if *usd == 0.0 {
                String::new()
            } else {
                format!("${usd:.*}", if *usd < 9.995 { 2 } else { 0 })
            };
            Bar::with_label(day.strftime("%m-%d").to_string().dim(), (usd * 1000.0).ceil() as u64)
                .text_value(text)
        };
        let bars = BarChart::vertical(days.iter().map(bar).collect::<Vec<_>>());
        bars.bar_width(BAR)
            .bar_style(look::ACCENT)
            .value_style(look::ACCENT.reversed())
            .render(chart, canvas.buffer);
        self.scroll.draw(canvas, rest);
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        self.scroll.wheel(input)
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        Offer::among(action, &MOVES)
    }

    fn act(&mut self, action: Action, _: &mut Context) {
        self.scroll.go(action);
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        let scroll = self.scroll.is_longer_than_shown().then_some(Action::PageDown);
        scroll.into_iter().chain([Action::Help, Action::Back]).map(Hint::Action).collect()
    }
}
