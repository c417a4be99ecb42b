//! One order, live: its brief and plan, and each of its tasks.

use std::any::Any;

use fleet::SessionId;
use fleet::actions::Action;
use fleet::team::{Gate, OrderId, TaskId};
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::Stylize;

use super::board::tree::{self, Twig};
use super::board::{list_width, rows};
use crate::tui::hosts::project_name;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, row, split};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::row::Row;
use crate::tui::parts::scroll::MOVES;
use crate::tui::parts::sheet::Sheet;
use crate::tui::view::{Context, Hint, Input, Offer, View};
use crate::tui::views::request::RequestPane;

pub struct OrderView {
    id: OrderId,
    list: List<Row>,
    /// The task to begin at.
    first: Option<TaskId>,
    session: Option<SessionId>,
    pane: RequestPane,
    sheet: Sheet,
}

impl OrderView {
    pub fn at(id: OrderId, first: Option<TaskId>) -> OrderView {
        let (list, session, pane, sheet) = Default::default();
        OrderView { id, first, list, session, pane, sheet }
    }

    fn neighbour(&self, action: Action, model: &Model) -> Option<OrderId> {
        let mut ids = model.teams.open_orders().map(|it| it.id);
        if action == Action::Left { ids.rfind(|&id| id < self.id) } else { ids.find(|&id| id > self.id) }
    }
}

impl View for OrderView {
    fn title(&self) -> &str {
        "Order"
    }

    fn refresh(&mut self, context: &mut Context) {
        let (model, order) = (context.model, context.model.teams.orders.get(&self.id));
        let head = order.map(|it| Item { key: Row::Order(it.id), heading: String::new(), height: 1 });
        let tasks = model.teams.tasks_of(self.id).map(|it| Item {
            key: Row::Task(it.id),
            heading: String::new(),
            height: tree::task_height(it, model),
        });
        self.list.set(head.into_iter().chain(tasks).collect());
        self.first.take().map(|id| self.list.select(&Row::Task(id)));
        let row = self.row();
        self.session = row.and_then(|it| it.session(model));
        let request = match (row, order.map(|it| &it.gate)) {
            (Some(Row::Order(_)), Some(&Gate::Waiting(plan))) => {
                model.waiting(Some(plan)).map(|it| &it.request)
            }
            _ => self.session.and_then(|id| model.requests_of(id).next()),
        };
        self.pane.show(request, context);
        self.sheet.show(row, model);
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let Some(order) = canvas.model.teams.orders.get(&self.id) else {
            let words = format!("`fm orders {0}` shows it, and `fm order reopen {0}` reopens it.", self.id);
            return canvas.empty(area, "This order is closed", &words, (Action::Back, "goes back"));
        };
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, list_width(area.width)),
            false => split(area, (self.list.height() as u16 + 1).min(area.height * 2 / 5)),
        };
        canvas.rule(
            row(list, 0),
            one_line(&project_name(&order.project)).bold().into(),
            order.state().dim().into(),
        );
        let last = canvas.model.teams.tasks_of(self.id).last().map(|it| Row::Task(it.id));
        self.list.draw(canvas, split(list, 1).1, |canvas, area, &row| {
            let twig = if Some(row) == last { Twig::Last } else { Twig::Middle };
            rows::draw(canvas, area, row, matches!(row, Row::Task(_)).then_some(twig), true)
        });
        let mut rest = self.sheet.draw_title(canvas, detail);
        if self.pane.is_shown() {
            rest = split(self.pane.draw(canvas, rest, rest.height), 1).1;
        }
        self.sheet.draw_body(canvas, rest);
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        self.pane.input(input, context) || self.sheet.wheel(input) || self.list.click(input).is_some()
    }

    fn offer(&self, action: Action, model: &Model) -> Offer {
        self.pane.offer(action, model).or(|| self.sheet.offer(action)).or(|| match action {
            Action::Left | Action::Right => {
                Offer::when(self.neighbour(action, model).is_some(), "no more orders are open that way")
            }
            Action::Order => Offer::Not("this is the order".into()),
            Action::Open if self.session.is_none() => Offer::Not("select a task that has started".into()),
            _ => Offer::among(action, &MOVES),
        })
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match action {
            _ if self.pane.offer(action, context.model) != Offer::No => self.pane.act(action, context),
            _ if self.sheet.offer(action) != Offer::No => self.sheet.act(action),
            Action::Left | Action::Right => {
                *self = OrderView::at(self.neighbour(action, context.model).unwrap_or(self.id), None)
            }
            _ => self.list.go(action),
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, _: &mut Context) {
        self.pane.take(digest);
    }

    fn footer(&self, model: &Model) -> Vec<Hint> {
        use Action::*;
        let mut hints = self.pane.hints(model);
        hints.extend([Open, Changes].map(Hint::Action));
        hints.extend((!self.pane.is_shown()).then_some(Hint::As(Reply, "message")));
        hints.extend(
            [Stop, Retry, AddTask, Finish, Deliver, CloseOrder, Train, Lead, Project].map(Hint::Action),
        );
        let scrolls = !self.pane.is_shown() && self.sheet.offer(PageDown) == Offer::Yes;
        hints.extend(scrolls.then_some(Hint::Action(PageDown)));
        hints.extend([Hint::As(Left, "previous order"), Hint::As(Right, "next order")]);
        hints.extend([Help, Back].map(Hint::Action));
        hints
    }

    fn session(&self) -> Option<SessionId> {
        self.session
    }

    fn row(&self) -> Option<Row> {
        self.list.selected().copied()
    }
}
