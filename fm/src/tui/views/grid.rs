//! The live tails of many sessions.

use crossterm::event::MouseEventKind;
use fleet::actions::Action;
use fleet::text::one_line;
use fleet::{Kind, SessionId};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::board::tree;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::field::Filter;
use crate::tui::parts::scroll::MOVES;
use crate::tui::parts::{look, preview};
use crate::tui::view::{Context, Hint, Input, Offer, View};

/// The least that a tile is worth showing in.
const TILE: (u16, u16) = (48, 10);
const PACE_MS: u16 = 250;

#[derive(Default)]
pub struct Grid {
    sessions: Vec<SessionId>,
    selected: Option<SessionId>,
    filter: Filter,
    columns: usize,
    tiles: Vec<(Rect, SessionId)>,
}

impl Grid {
    pub fn at(selected: Option<SessionId>) -> Grid {
        Grid { selected, ..Grid::default() }
    }

    fn index(&self) -> usize {
        self.sessions.iter().position(|&id| Some(id) == self.selected).unwrap_or(0)
    }
}

impl View for Grid {
    fn title(&self) -> &str {
        "Grid"
    }

    fn refresh(&mut self, context: &mut Context) {
        // By project, so that no tile moves when its state changes.
        let cards = tree::sessions(context.model, true, self.filter.matcher());
        self.sessions =
            cards.iter().filter(|it| it.pid.is_some() && it.kind != Kind::Observed).map(|it| it.id).collect();
        self.selected = self.sessions.get(self.index()).copied();
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (area, model, count) = (self.filter.draw(canvas, area), canvas.model, self.sessions.len());
        self.tiles.clear();
        if count == 0 {
            let (title, key) = match self.filter.is_set() {
                true => ("No session matches", (Action::Back, "clears the filter")),
                false => ("No session is running", (Action::New, "starts one")),
            };
            return canvas.empty(area, title, "The grid shows the live screens of running sessions.", key);
        }
        let most_rows = usize::from((area.height / TILE.1).max(1));
        let most_columns = usize::from((area.width / TILE.0).max(1));
        self.columns = count.div_ceil(most_rows).max(count.isqrt()).min(most_columns);
        let rows = count.div_ceil(self.columns).min(most_rows);
        let page = (self.columns * rows).min(protocol::watch::MAX_SHOWN);
        let first = self.index() / page * page;
        let edge = |start: u16, length: u16, index: usize, of: usize| {
            start + (usize::from(length) * index / of) as u16
        };
        for (index, card) in
            self.sessions[first..].iter().take(page).filter_map(|id| model.cards.get(id)).enumerate()
        {
            let [x, right] =
                [0, 1].map(|more| edge(area.x, area.width + 1, index % self.columns + more, self.columns));
            let [y, bottom] = [0, 1].map(|more| edge(area.y, area.height, index / self.columns + more, rows));
            let whole = Rect::new(x, y, right - x, bottom - y);
            let tile = if right > area.right() {
                whole.intersection(area)
            } else {
                canvas.columns(whole, whole.width - 1).0
            };
            let ((sign, word, style), is_selected) = (look::state(card), Some(card.id) == self.selected);
            let name = format!("{}{}", if is_selected { "▸ " } else { "" }, one_line(&card.name));
            let name = Span::styled(
                name,
                if is_selected { Style::new().bold().reversed() } else { Style::new().bold() },
            );
            let place = (count > page && index + 1 == self.columns)
                .then(|| format!("  page {} of {}", first / page + 1, count.div_ceil(page)).dim());
            let state =
                look::stale(canvas, card.id.host()).unwrap_or(Span::styled(format!("{sign} {word}"), style));
            let right: Line = [state].into_iter().chain(place).collect();
            let room = usize::from(tile.width).saturating_sub(right.width() + 8);
            canvas.rule(row(tile, 0), look::tagged(name.into(), card.id.host(), room), right);
            preview::draw(canvas, split(tile, 1).1, card, preview::Fit::Tail);
            self.tiles.push((tile, card.id));
        }
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        if let Input::Mouse(mouse) = input
            && matches!(mouse.kind, MouseEventKind::Down(_))
        {
            let tile =
                self.tiles.iter().find(|(area, _)| area.contains(Position::new(mouse.column, mouse.row)));
            self.selected = tile.map(|it| it.1).or(self.selected);
        }
        self.filter.input(input)
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        match action {
            Action::Left | Action::Right | Action::Filter | Action::Grid => Offer::Yes,
            Action::Back if self.filter.is_set() => Offer::Yes,
            _ => Offer::among(action, &MOVES),
        }
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        let (index, page) = (self.index(), self.tiles.len());
        let index = match action {
            Action::Filter => return self.filter.is_open = true,
            Action::Back => return self.filter.clear(),
            Action::Grid => return context.close(),
            Action::Left => index.saturating_sub(1),
            Action::Right => index + 1,
            Action::Up => index.checked_sub(self.columns).unwrap_or(index),
            Action::Down => index + self.columns,
            Action::PageUp => index.saturating_sub(page),
            Action::PageDown => index + page,
            Action::Top => 0,
            _ => usize::MAX,
        };
        self.selected = self.sessions.get(index).or(self.sessions.last()).copied();
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        if self.filter.is_open {
            return Filter::hints();
        }
        let actions = [
            Action::Open,
            Action::Focus,
            Action::Next,
            Action::Filter,
            Action::Inbox,
            Action::Help,
            Action::Back,
        ];
        actions.map(Hint::Action).into()
    }

    fn session(&self) -> Option<SessionId> {
        self.selected
    }

    fn shows(&self) -> (Vec<SessionId>, u16) {
        (self.tiles.iter().map(|it| it.1).collect(), PACE_MS)
    }
}
