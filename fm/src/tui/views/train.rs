//! The merge train, live: each change under its target, with why it waits, its reviews and its check.

use fleet::SessionId;
use fleet::actions::Action;
use fleet::text::one_line;
use fleet::train::{Change, ChangeId, ChangeState};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use super::board::{list_width, rows};
use super::pages;
use crate::team::project_name;
use crate::tui::hosts::tag;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, split};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::preview;
use crate::tui::parts::row::Row;
use crate::tui::parts::scroll::MOVES;
use crate::tui::parts::sheet::Sheet;
use crate::tui::view::{Context, Foreground, Hint, Input, Offer, View, Wish};

/// How many of those that have ended are listed.
const MAX_ENDED: usize = 20;
/// Milliseconds between two pictures of a check.
const PACE: u16 = 250;

#[derive(Default)]
pub struct TrainView {
    list: List<Row>,
    /// The change to begin at.
    first: Option<ChangeId>,
    /// Those of the selected change.
    writer: Option<SessionId>,
    check: Option<SessionId>,
    running_check: Option<SessionId>,
    sheet: Sheet,
}

impl TrainView {
    pub fn at(first: Option<ChangeId>) -> TrainView {
        TrainView { first, ..TrainView::default() }
    }
}

fn item(change: &Change, model: &Model) -> Item<Row> {
    let heading = match model.train.red(change) {
        _ if change.state.has_ended() => "Ended".to_owned(),
        red => {
            let flag = if red.is_some() { "RED " } else { "" };
            one_line(&format!(
                "{flag}{}:{}{}",
                project_name(&change.repo),
                change.target,
                tag(change.id.host())
            ))
        }
    };
    Item { key: Row::Change(change.id), heading, height: if change.state.has_ended() { 1 } else { 2 } }
}

impl View for TrainView {
    fn title(&self) -> &str {
        "Train"
    }

    fn refresh(&mut self, context: &mut Context) {
        let model = context.model;
        let (mut ended, mut open): (Vec<_>, Vec<_>) =
            model.train.changes.values().partition(|it| it.state.has_ended());
        open.sort_by_key(|it| (&it.repo, &it.target));
        ended.sort_by_key(|it| std::cmp::Reverse((it.state_since, it.id)));
        let listed = open.into_iter().chain(ended.into_iter().take(MAX_ENDED));
        let in_need = self.list.is_empty().then(|| Some(model.stuck().first()?.id)).flatten();
        self.list.set(listed.map(|it| item(it, model)).collect());
        self.first.take().or(in_need).map(|id| self.list.select(&Row::Change(id)));
        let change = self.row().and_then(|it| it.change(model));
        let check = model.card(change.and_then(|it| model.train.check(it)));
        self.writer = change.and_then(|it| Some(model.writer(it)?.id));
        self.check = check.map(|it| it.id);
        let is_checked =
            change.is_some_and(|it| matches!(it.state, ChangeState::Checking | ChangeState::Queued));
        self.running_check = check.filter(|it| is_checked && it.pid.is_some()).map(|it| it.id);
        self.sheet.show(self.row(), model);
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        if self.list.is_empty() {
            let words = "Finished work comes here to be reviewed, checked and merged: a task's by itself, and \
                         that of a session with a worktree when you finish it.";
            return canvas.empty(area, "The train is empty", words, (Action::Back, "goes back"));
        }
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, list_width(area.width)),
            false => split(area, self.list.height().min(usize::from(area.height) * 2 / 5) as u16),
        };
        self.list.draw(canvas, list, |canvas, area, &row| rows::draw(canvas, area, row, None, true));
        let rest = self.sheet.draw_title(canvas, detail);
        let Some(check) = canvas.model.card(self.running_check).filter(|_| rest.height >= 8) else {
            return self.sheet.draw_body(canvas, rest);
        };
        let (top, below) = split(rest, self.sheet.height(rest).min(rest.height / 2));
        let (rule, screen) = split(below, 1);
        self.sheet.draw_body(canvas, top);
        let title = Line::from(vec!["check ".bold(), one_line(&check.doing).dim()]);
        canvas.rule(rule, title, Line::default());
        preview::draw(canvas, screen, check, preview::Fit::Close);
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        self.sheet.wheel(input) || self.list.click(input).is_some()
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        self.sheet.offer(action).or(|| match action {
            Action::Train => Offer::Yes,
            Action::Open if !self.list.is_empty() => Offer::Yes,
            Action::History if self.check.is_some() => Offer::Yes,
            _ => Offer::among(action, &MOVES),
        })
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match (action, self.running_check) {
            _ if self.sheet.offer(action) != Offer::No => self.sheet.act(action),
            (Action::Train, _) => context.close(),
            (Action::Open, Some(check)) => context.in_front(Foreground::Attach(check)),
            (Action::Open, None) => context.wish(Wish::Do(Action::Changes)),
            (Action::History, _) => {
                context.model.card(self.check).into_iter().for_each(|it| context.open(pages::history(it)))
            }
            _ => self.list.go(action),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        use Action::*;
        let mut hints = Vec::from_iter((!self.list.is_empty()).then_some(Hint::As(Changes, "diff")));
        hints.extend([Hint::As(Allow, "approve"), Hint::As(Deny, "reject")]);
        hints.extend([Retry, Withdraw].map(Hint::Action));
        hints.extend(self.running_check.map(|_| Hint::As(Open, "attach to the check")));
        hints.extend(self.check.map(|_| Hint::As(History, "check output")));
        hints.extend((self.sheet.offer(PageDown) == Offer::Yes).then_some(Hint::Action(PageDown)));
        hints.extend([Hint::As(Reply, "message"), Hint::Action(Help), Hint::Action(Back)]);
        hints
    }

    fn session(&self) -> Option<SessionId> {
        self.writer
    }

    fn row(&self) -> Option<Row> {
        self.list.selected().copied()
    }

    fn shows(&self) -> (Vec<SessionId>, u16) {
        (self.running_check.into_iter().collect(), PACE)
    }
}
