//! One file of the Changes view: drawing its rows, and commenting on one.

use fleet::text::shorten;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::Changes;
use crate::tui::hosts::session_name;
use crate::tui::parts::canvas::{Canvas, row};
use crate::tui::parts::diff::{Kind, Row};
use crate::tui::parts::text::{Lines, wrap};
use crate::tui::view::{Context, Job};
use crate::tui::views::dialog::Prompt;
use crate::tui::{commands, steering};

/// How much of a hunk a comment quotes, and of one line is shown.
const QUOTED_ROWS: usize = 40;
const MAX_LINE_CHARS: usize = 2000;
const GUTTER: u16 = 8;

impl Changes {
    pub(super) fn comment(&self, context: &mut Context) -> Option<()> {
        let (file, model) = (self.file()?, context.model);
        let tell: Box<dyn Fn(String) -> Job> = match self.change(model) {
            Some(change) => steering::teller(change, model)?,
            None => {
                let (id, name) = model.card(self.session).map(|it| (it.id, session_name(it)))?;
                Box::new(move |text| commands::send(id, &name, text))
            }
        };
        let (first, rest) = file.rows.get(self.place.1..)?.split_first()?;
        let hunk = || rest.iter().take_while(|it| it.kind != Kind::Hunk).filter(|it| !it.is_finding());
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
            Kind::Finding { .. } if first.number == 0 => (file.path.clone(), vec![first]),
            Kind::Same | Kind::Added | Kind::Finding { .. } => {
                (format!("{}:{}", file.path, first.number), vec![first])
            }
        };
        let quoted: String =
            quoted.iter().map(|it| format!("> {}{}\n", it.sign(), shorten(&it.text, 200))).collect();
        let lead = format!("Review comment on {place}\n{quoted}\n");
        let send = move |text: String| tell(format!("{lead}{text}"));
        context.open(
            Prompt::new(format!("Comment on {place}"), "", "send", send).of_lines().about(quoted.trim_end()),
        );
        Some(())
    }

    pub(super) fn draw_file(&mut self, canvas: &mut Canvas, area: Rect) -> Option<()> {
        let (file, (_, cursor, top)) = (self.file()?, &self.place);
        let (cursor, width) =
            ((*cursor).min(file.rows.len().checked_sub(1)?), area.width.saturating_sub(GUTTER));
        let wrapped = |it: &Row| -> Lines {
            match it.text.len() > MAX_LINE_CHARS && !it.is_finding() {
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
                let has_number = part == 0 && matches!(it.kind, Kind::Same | Kind::Added | Kind::Removed);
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
