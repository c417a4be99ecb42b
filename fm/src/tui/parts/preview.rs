//! A session's live screen, inside a part of the board's.

use fleet::card::Card;
use fleet::text::{is_hidden, one_line};
use fleet::{Kind, State};
use jiff::SignedDuration;
use protocol::watch::{Screen, Who};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::{Line, Span};
use terminal::{Colour, Picture, Run};

use super::canvas::Canvas;
use super::{keys, look};

/// Two who have typed within this time may be in each other's way.
const AT_ONCE: SignedDuration = SignedDuration::from_secs(5);
const LATELY: SignedDuration = SignedDuration::from_mins(10);

/// Which rows are shown when not all of them fit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// The last, and the cursor, as the session is being typed into.
    Exact,
    /// Runs of blank rows give way first, as a program that fills the screen has its newest text above one.
    Close,
    /// So does an input box at the bottom, with what is under it.
    Tail,
    /// So does a dialog, as that is shown beside it.
    Lead,
}

/// Returns the rows of the session's that are shown, from the top of `area`.
pub fn draw(canvas: &mut Canvas, area: Rect, card: &Card, how: Fit) -> Vec<usize> {
    let Some(Screen { picture, .. }) = canvas.model.screens.get(&card.id) else {
        let adopt = keys::of(canvas.model, fleet::actions::Action::Adopt);
        let why = match card.kind {
            Kind::Observed if card.pid.is_none() => {
                format!("A plain claude that has ended. {adopt} lists its conversation.")
            }
            Kind::Observed => format!("A plain claude, in a terminal of its own. {adopt} adopts it."),
            _ if card.pid.is_none() => "It has no screen just now.".to_owned(),
            _ => canvas.model.trouble(card.id.host()).unwrap_or_default(),
        };
        canvas.note(area, vec![one_line(&card.doing).into(), Line::default(), one_line(&why).dim().into()]);
        return Vec::new();
    };
    let rows = fit(picture, area.height.into(), how);
    let is_stale = matches!(card.state, State::Parked | State::Exited)
        || !canvas.model.is_live()
        || canvas.model.is_stale(card.id.host());
    for (y, runs) in (area.y..).zip(rows.iter().filter_map(|&index| picture.rows.get(index))) {
        for run in runs.iter().filter(|run| run.col < area.width) {
            let text = if run.text.is_ascii() {
                run.text.as_str().into()
            } else {
                std::borrow::Cow::from(run.text.replace(is_hidden, ""))
            };
            let style = if is_stale { style(run).dim() } else { style(run) };
            canvas.buffer.set_stringn(area.x + run.col, y, text, (area.width - run.col).into(), style);
        }
    }
    let cursor_row = rows.iter().position(|&index| index == usize::from(picture.cursor.0));
    if let Some(y) =
        cursor_row.filter(|_| how == Fit::Exact && picture.shows_cursor && picture.cursor.1 < area.width)
    {
        canvas.frame.cursor = Some(Position::new(area.x + picture.cursor.1, area.y + y as u16));
    }
    rows
}

fn fit(picture: &Picture, height: usize, how: Fit) -> Vec<usize> {
    let is_blank = |index: usize| picture.rows[index].iter().all(|run| run.text.trim().is_empty());
    let end =
        (0..picture.rows.len()).rfind(|&index| !is_blank(index) || index == usize::from(picture.cursor.0));
    let starts_with = |index: usize, text| {
        picture
            .rows
            .get(index)
            .and_then(|row| row.first())
            .is_some_and(|run| run.col == 0 && run.text.starts_with(text))
    };
    let input_box =
        (0..picture.rows.len()).rfind(|&index| starts_with(index, "───") && starts_with(index + 1, "❯"));
    let last_words = (0..picture.rows.len()).rfind(|&index| starts_with(index, "●")).unwrap_or(0);
    let dialog = (last_words..picture.rows.len())
        .find(|&index| starts_with(index, "───") || starts_with(index, "▔▔▔"));
    let cut = match how {
        Fit::Tail => input_box,
        Fit::Lead => dialog,
        Fit::Exact | Fit::Close => None,
    };
    let end = cut.unwrap_or(end.map_or(0, |end| end + 1));
    let mut rows: Vec<usize> = (0..end).collect();
    let mut excess = if how == Fit::Exact { 0 } else { rows.len().saturating_sub(height) };
    rows.retain(|&index| {
        let gives_way = excess > 0 && is_blank(index) && (index == 0 || is_blank(index - 1));
        excess -= usize::from(gives_way);
        !gives_way
    });
    rows.split_off(rows.len().saturating_sub(height))
}

fn style(run: &Run) -> Style {
    let colour = |colour| match colour {
        Colour::Index(index) => Color::Indexed(index),
        Colour::Rgb(r, g, b) => Color::Rgb(r, g, b),
    };
    let all = [Modifier::BOLD, Modifier::DIM, Modifier::ITALIC, Modifier::UNDERLINED, Modifier::REVERSED];
    let add_modifier = (0..).zip(all).filter(|(bit, _)| run.styles >> bit & 1 == 1).map(|it| it.1).collect();
    Style { fg: run.fg.map(colour), bg: run.bg.map(colour), add_modifier, ..Style::new() }
}

/// Who typed last, if that was lately.
pub fn typist(canvas: &mut Canvas, card: &Card) -> Option<Span<'static>> {
    let (model, typists) = (canvas.model, &canvas.model.screens.get(&card.id)?.typists);
    let name = |who| match who {
        Who::Board(at) if at == model.started_at => "you",
        Who::Board(_) => "another board",
        Who::Terminal(_) => "a terminal",
        Who::Script => "fm keys",
    };
    let last = typists.first().filter(|it| model.now < it.at + LATELY)?;
    canvas.wake_at(last.at + LATELY);
    Some(match typists.get(1).filter(|it| model.now < it.at + AT_ONCE) {
        Some(other) => {
            canvas.wake_at(other.at + AT_ONCE);
            Span::styled(format!("two typing: {} and {}", name(last.who), name(other.who)), look::BAD.bold())
        }
        None => format!("{} typed last", name(last.who)).dim(),
    })
}
