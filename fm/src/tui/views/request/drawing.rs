//! The request as it is shown. Drawing also notes since when it has been in sight.

use fleet::actions::Action;
use fleet::request::{Kind, Request};
use fleet::text::one_line;
use fleet::tier::Tier;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::guard::{Key, Sight};
use super::{Held, RequestPane};
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, inset, row, split};
use crate::tui::parts::text::{HANG, Lines, wrap};
use crate::tui::parts::wording::{head, options};
use crate::tui::parts::{keys, look};

impl RequestPane {
    /// Takes as many rows of `area` as it needs, and returns the rest.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, max_rows: u16) -> Rect {
        let (model, width) = (canvas.model, area.width.saturating_sub(2));
        let Some((held, request)) = self.request(model) else { return area };
        let wrapped = |lines: Lines| lines.iter().flat_map(|line| wrap(line, width)).collect::<Lines>();
        let (mut head, mut foot) = (wrapped(head(request)), wrapped(self.foot(held, request, model, width)));
        let Some(held) = &mut self.held else { return area };
        // The content comes before all that is said about it.
        let (body_rows, max_rows) = (held.body.height(width), usize::from(max_rows.min(area.height)));
        let spare = max_rows.saturating_sub(body_rows.min(3));
        head.truncate(spare.saturating_sub(1).max(1));
        let room = spare.saturating_sub(head.len());
        let kept = usize::from(room >= 2 && body_rows > 3);
        foot.drain(kept..kept + foot.len().saturating_sub(room));
        let (own, rest) = split(area, (head.len() + body_rows + foot.len()).min(max_rows) as u16);
        let (top, below) = split(inset(own), head.len() as u16);
        let (middle, bottom) = split(below, below.height.saturating_sub(foot.len() as u16));
        held.body.draw(canvas, middle);
        (0..).zip(head).for_each(|(index, line)| canvas.line(row(top, index), line));
        match middle.is_empty() {
            true => held.sight = Sight::default(),
            false if canvas.is_covered => {}
            false => held.sight.note(own.as_position(), &options(request), model.now),
        }
        // The keys are dim until all of them are taken.
        let ready_at = held.sight.seen_at(Key::Digit(0), &options(request)).max(self.repeats.until());
        ready_at.into_iter().for_each(|at| canvas.wake_at(at));
        for (index, mut line) in (0..).zip(foot) {
            if ready_at > Some(model.now) {
                line.spans.iter_mut().for_each(|it| it.style = look::DIM);
            }
            canvas.line(row(bottom, index), line);
        }
        let mut more = held.body.more();
        more.extend(
            (!held.body.is_at_end()).then(|| format!(" ({})", keys::of(model, Action::PageDown)).into()),
        );
        canvas.sides(row(bottom, 0), Line::default(), more.patch_style(look::WARN));
        rest
    }

    /// Its first row is left for how much more there is, and its last has the keys.
    fn foot(&self, held: &Held, request: &Request, model: &Model, width: u16) -> Lines {
        let (mut lines, kind) = (vec![Line::default()], &request.content.kind);
        let is_destructive = held.verdict.tier == Tier::Destructive;
        let miss = request.miss.iter().map(|why| format!("Your answer did not reach it: {}", one_line(why)));
        lines.extend(miss.map(|it| Line::styled(it, look::BAD)));
        if !matches!(kind, Kind::Question(_) | Kind::Dialog { is_known: false }) && !is_destructive {
            // A plain yes and no have keys of their own.
            let others = (1..).zip(options(request)).filter(|(_, label)| !matches!(*label, "Yes" | "No"));
            lines.extend(others.map(|(number, label)| {
                Line::from(vec![Span::styled(format!("{number} "), look::KEY), HANG, one_line(label).into()])
            }));
        }
        let key = |action, label: &str| {
            let key = Some(keys::of(model, action)).filter(|it| !it.is_empty());
            key.map(|key| Line::from(vec![Span::styled(key, look::KEY), format!(" {label}").into()]))
        };
        let (deny, reply) = (key(Action::Deny, "deny"), key(Action::Reply, "reply"));
        let keys = match kind {
            _ if held.is_sending => vec![Some("Sending…".dim().into())],
            _ if !model.is_live() => vec![Some("It can be answered once deckd is back.".dim().into())],
            _ if let Some(host) = held.id.host().name().filter(|_| held.is_stale) => {
                vec![Some(format!("It can be answered once {host} is back.").dim().into())]
            }
            Kind::Dialog { is_known: false } => vec![key(Action::Open, "answer it in its terminal")],
            Kind::Question(all) => {
                let digits = Span::styled(format!("1-{}", options(request).len().clamp(1, 9)), look::KEY);
                let words = if all.len() > 1 { "fill in the form" } else { "your own words" };
                vec![Some(vec![digits, " pick".into()].into()), key(Action::Reply, words), deny]
            }
            Kind::Secret(_) => vec![key(Action::Reply, "give the value"), deny],
            Kind::Dialog { .. } | Kind::Rule { .. } | Kind::Setting { .. } => {
                vec![key(Action::Allow, "allow"), deny]
            }
            Kind::Budget(raise) if raise.period.is_some() => {
                vec![key(Action::Allow, "allow"), deny, key(Action::Reply, "new limit")]
            }
            Kind::Landing(_) => {
                let (deny, reply) = (key(Action::Deny, "deny and withdraw"), key(Action::Reply, "send back"));
                vec![key(Action::Allow, "allow"), deny, reply, key(Action::Changes, "review")]
            }
            _ if is_destructive && held.is_confirmed => {
                let state = Line::from(Span::styled("Confirmed.", look::BAD.bold()));
                vec![Some(state), key(Action::Allow, "allow"), deny, reply]
            }
            _ if is_destructive => {
                let steps = key(Action::Confirm, if width < 44 { "then " } else { "confirm, then " })
                    .zip(key(Action::Allow, "allow"));
                vec![steps.map(|(first, second)| [first.spans, second.spans].concat().into()), deny, reply]
            }
            _ => vec![key(Action::Allow, "allow"), deny, reply],
        };
        // No key is parted from its label.
        let mut last = Line::default();
        for key in keys.into_iter().flatten() {
            if last.width() > 0 && last.width() + 2 + key.width() > width.into() {
                lines.push(std::mem::take(&mut last));
            }
            last.extend((last.width() > 0).then(|| "  ".into()));
            last.extend(key.spans.into_iter().map(|it| Span::styled(it.content, key.style.patch(it.style))));
        }
        lines.push(last);
        lines
    }
}
