//! The sessions, and beside them the selected one's request and screen.

mod focus;
pub mod rows;
pub mod tree;

use std::any::Any;
use std::collections::HashMap;

use crossterm::event::{MouseButton, MouseEventKind};
use fleet::actions::Action;
use fleet::card::{self, Card};
use fleet::text::one_line;
use fleet::{Kind, SessionId, State};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::{Position, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use terminal::Size;

use self::focus::{Focus, Outcome};
use self::tree::{Sieve, Twig};
use crate::attach::GUARD;
use crate::tui::commands;
use crate::tui::model::{Model, Reach, led_by};
use crate::tui::parts::canvas::{Canvas, WIDE, inset, row, split};
use crate::tui::parts::field::Filter;
use crate::tui::parts::list::List;
use crate::tui::parts::row::Row;
use crate::tui::parts::scroll::MOVES;
use crate::tui::parts::sheet::Sheet;
use crate::tui::parts::{keys, look, notes, preview};
use crate::tui::view::{Context, FocusEnded, Hint, Input, Job, Offer, Selected, View, Wish};
use crate::tui::views::request::RequestPane;

/// A session that was selected for this long has been looked at, and not just passed.
const A_LOOK: SignedDuration = SignedDuration::from_millis(800);
/// Milliseconds between two pictures, while watching and while typing.
const PACES: (u16, u16) = (100, 16);

#[derive(Default)]
pub struct Board {
    list: List<Row>,
    twigs: HashMap<Row, Twig>,
    /// How many were shown when the list was made.
    marks: usize,
    /// That of the selected row.
    session: Option<SessionId>,
    filter: Filter,
    by_project: bool,
    pane: RequestPane,
    /// In place of a screen, for an order or a task that has none.
    sheet: Sheet,
    /// The selected session and since when, and the one that was looked at before.
    current: Option<(SessionId, Timestamp)>,
    previous: Option<SessionId>,
    /// A session to select as soon as deckd tells of it.
    awaited: Option<SessionId>,
    focus: Option<Focus>,
    /// When typing went on to the next session in need.
    moved_on_at: Option<Timestamp>,
    area: Rect,
    /// Where the selected session's screen is drawn, and which of its rows.
    screen: (Rect, Vec<usize>),
}

pub fn list_width(width: u16) -> u16 {
    (width * 38 / 100).clamp(36, 64)
}

/// The size of a session that is typed into, on a board of this size.
fn screen_size(area: Rect) -> Size {
    let cols = if area.width >= WIDE { area.width - list_width(area.width) - 1 } else { area.width };
    Size::new(area.height.saturating_sub(1), cols)
}

/// A new session is seen beside the list first, unless that is too narrow to work in.
pub fn size_of_new(area: Rect) -> Size {
    Some(screen_size(area)).filter(|it| it.cols() >= 60 && it.rows() >= 16).unwrap_or(Size::DEFAULT)
}

fn count_marks(model: &Model) -> usize {
    model.notes.values().map(|it| model.marks(it).count()).sum()
}

impl Board {
    fn relist(&mut self, model: &Model) {
        let row = |id| Row::of_session(id, model);
        let typed_into = self.current.filter(|_| self.focus.is_some()).map(|it| row(it.0));
        let selected = self.awaited.map(row).or(self.row());
        let sieve = Sieve { matches: &self.filter.matcher(), typed_into, selected };
        let (items, twigs) = tree::arrange(model, self.by_project, &sieve);
        self.list.set(items);
        (self.twigs, self.marks) = (twigs, count_marks(model));
        self.awaited.take_if(|id| self.list.select(&row(*id)));
        self.session = self.row().and_then(|it| it.session(model));
    }

    fn draw_list(&mut self, canvas: &mut Canvas, area: Rect) {
        let area = self.filter.draw(canvas, area);
        if self.list.is_empty() {
            let words = "It looks at names, projects, branches, states and what each is doing.";
            canvas.empty(area, "No session matches", words, (Action::Back, "clears the filter"));
        }
        self.list.draw(canvas, area, |canvas, area, row| {
            rows::draw(canvas, area, *row, self.twigs.get(row).copied(), self.by_project)
        });
    }

    fn draw_selected(&mut self, canvas: &mut Canvas, area: Rect, has_screen: bool) {
        if self.sheet.is_shown() {
            let rest = self.sheet.draw_title(canvas, area);
            self.sheet.draw_body(canvas, rest);
        } else if let Some(card) = canvas.model.card(self.session) {
            self.draw_session(canvas, area, card, has_screen);
        } else if let Some(Row::Request(id)) = self.row() {
            canvas.rule(row(area, 0), id.to_string().bold().into(), Line::default());
            self.pane.draw(canvas, split(area, 1).1, area.height);
        }
    }

    fn draw_session(&mut self, canvas: &mut Canvas, area: Rect, card: &Card, has_screen: bool) {
        let (mut title, is_focused) = (Line::from(one_line(&card.name).bold()), self.focus.is_some());
        if is_focused {
            title.spans.splice(0..0, [Span::styled(" typing ", look::ACCENT.reversed()), " ".into()]);
        }
        let stale = look::stale(canvas, card.id.host());
        let room = usize::from(area.width).saturating_sub(stale.as_ref().map_or(4, |it| it.width() + 8));
        title = look::tagged(title, card.id.host(), room);
        let mut typist = preview::typist(canvas, card);
        let fitting = typist.take_if(|it| title.width() + it.width() + 7 <= area.width.into());
        title.extend(fitting.into_iter().flat_map(|typist| [" · ".dim(), typist]));
        let room = usize::from(area.width).saturating_sub(title.width() + 8);
        let facts = stale.map_or_else(|| rows::facts(card, canvas.model, room), Line::from);
        canvas.rule(row(area, 0), title, facts);
        let (_, rest) = split(area, 1);
        if self.pane.is_shown() {
            let (rule, rest) = split(split(self.pane.draw(canvas, rest, rest.height), 1).1, 1);
            if has_screen && rest.height >= 4 && canvas.model.screens.contains_key(&card.id) {
                self.screen = (rest, preview::draw(canvas, rest, card, preview::Fit::Lead));
                if !self.screen.1.is_empty() {
                    canvas.rule(rule, "what led to this".dim().into(), Line::default());
                }
            }
        } else if has_screen {
            let fit = if is_focused { preview::Fit::Exact } else { preview::Fit::Close };
            let model = canvas.model;
            let notes = led_by(card).and_then(|it| model.notes_of(it)).filter(|_| !is_focused);
            let rest = notes.map_or(rest, |it| notes::draw_checklist(canvas, rest, it));
            self.screen = (rest, preview::draw(canvas, rest, card, fit));
            // A warning is worth a row of the screen.
            if let Some(warning) = typist.filter(|it| it.style.fg == look::BAD.fg) {
                canvas.clear(row(rest, 0));
                canvas.line(inset(row(rest, 0)), warning.into());
            }
        }
    }

    fn draw_welcome(canvas: &mut Canvas, area: Rect) {
        let model = canvas.model;
        let hint = |action, words| Line::from(keys::hint(keys::of(model, action), words));
        let lines = match model.reach {
            Reach::Connecting => vec!["Reaching deckd…".dim().into()],
            _ => vec![
                "No sessions yet".bold().into(),
                "Each Claude Code session shows here, with what it is doing and what it needs from you."
                    .into(),
                Line::default(),
                hint(Action::New, "starts one"),
                hint(Action::Lead, "gives a lead an order, for a team of them"),
                hint(Action::Adopt, "adopts an earlier conversation"),
            ],
        };
        canvas.note(area, lines);
    }
}

impl View for Board {
    fn title(&self) -> &str {
        ""
    }

    fn refresh(&mut self, context: &mut Context) {
        let model = context.model;
        self.relist(model);
        let (selected, now) = (self.session(), model.now);
        if selected != self.current.map(|it| it.0) {
            let looked_at = self.current.filter(|(_, since)| *since + A_LOOK <= now).map(|it| it.0);
            if let Some(card) = model
                .card(looked_at)
                .filter(|it| it.is_unseen && self.area.width >= WIDE && !model.is_stale(it.id.host()))
            {
                context.run(Job::on("seen", card.id));
            }
            self.previous = looked_at.or(self.previous).or(self.current.map(|it| it.0));
            // Keys that are on their way must not go to a session that the person did not choose.
            (self.current, self.focus) = (selected.map(|id| (id, now)), None);
        }
        if let Some((focus, id)) = self.focus.as_mut().zip(selected) {
            focus.note_link(model.is_stale(id.host()), now);
        }
        let request = match self.row() {
            Some(Row::Request(id)) => model.waiting(Some(id)).map(|it| &it.request),
            Some(Row::Marks(_)) if self.focus.is_none() => None,
            _ => selected.filter(|_| self.focus.is_none()).and_then(|id| model.requests_of(id).next()),
        };
        self.pane.show(request, context);
        let has_sheet = matches!(self.row(), Some(Row::Change(_) | Row::Marks(_)));
        let is_live =
            model.card(selected).is_some_and(|it| it.pid.is_some() && !has_sheet) || self.focus.is_some();
        self.sheet.show(self.row().filter(|_| !is_live && request.is_none()), model);
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        (self.area, self.screen) = (area, Default::default());
        // A nudge grows too old with no event to tell of it.
        if self.marks != count_marks(canvas.model) {
            self.relist(canvas.model);
            self.sheet.show(self.row().filter(|_| self.sheet.is_shown()), canvas.model);
        }
        match self.row() {
            None if canvas.model.cards.is_empty() || !self.filter.is_set() => {
                Board::draw_welcome(canvas, area)
            }
            Some(_) if area.width >= WIDE => {
                let (left, right) = canvas.columns(area, list_width(area.width));
                self.draw_list(canvas, left);
                self.draw_selected(canvas, right, true);
            }
            Some(_) if self.focus.is_some() => self.draw_selected(canvas, area, true),
            Some(_) => {
                let least = if self.pane.is_shown() { area.height * 3 / 5 } else { 0 };
                let rows = (self.list.height() + usize::from(self.filter.is_set()))
                    .min((area.height - least).into());
                let (top, bottom) = split(
                    area,
                    if least == 0 && area.height < rows as u16 + 8 { area.height } else { rows as u16 },
                );
                self.draw_list(canvas, top);
                self.draw_selected(canvas, bottom, !self.pane.is_shown());
            }
            None => self.draw_list(canvas, area),
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        if let Some((focus, (id, _))) = self.focus.as_mut().zip(self.current) {
            let outcome = focus.input(input, id, &self.screen, context);
            self.focus.take_if(|_| !matches!(outcome, Outcome::Stay));
            if !matches!(outcome, Outcome::Pass) {
                return true;
            }
        }
        let is_on_screen = matches!(input, Input::Mouse(it)
            if it.kind == MouseEventKind::Down(MouseButton::Left) && self.screen.0.contains(Position::new(it.column, it.row)));
        if is_on_screen {
            context.wish(Wish::Do(Action::Focus));
        }
        is_on_screen
            || self.filter.input(input)
            || self.pane.input(input, context)
            || self.sheet.wheel(input)
            || self.list.click(input).is_some()
    }

    fn offer(&self, action: Action, model: &Model) -> Offer {
        self.pane.offer(action, model).or(|| self.sheet.offer(action)).or(|| match action {
            Action::Focus if model.card(self.session).is_some() => {
                commands::offer(action, model.card(self.session()), model)
            }
            Action::Next if self.focus.is_some() => Offer::Yes,
            Action::Previous => {
                Offer::when(model.card(self.previous).is_some(), "you have been at no other session yet")
            }
            Action::Back if self.filter.is_set() => Offer::Yes,
            Action::Filter | Action::Group => {
                Offer::when(!model.cards.is_empty() || self.row().is_some(), "there are no sessions")
            }
            _ => Offer::among(action, &MOVES),
        })
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match action {
            _ if self.pane.offer(action, context.model) != Offer::No => self.pane.act(action, context),
            _ if self.sheet.offer(action) != Offer::No => self.sheet.act(action),
            Action::Focus => {
                // Typing clears the marks, and their row goes with them.
                if let (Some(Row::Marks(_)), Some(lead)) = (self.row(), self.session) {
                    self.list.select(&Row::Session(lead));
                }
                self.refresh(context);
                self.focus.insert(Focus::default()).guarded_until =
                    self.moved_on_at.take().map(|at| at + GUARD);
            }
            Action::Next => {
                let can_type = |it: &&Card| {
                    it.kind != Kind::Observed && it.pid.is_some() && !context.model.is_stale(it.id.host())
                };
                let next = card::next_in_need(context.model.cards.values().filter(can_type), self.session());
                let Some(next) = next else { return context.say("no other session needs you") };
                (self.focus, self.moved_on_at) = (None, Some(context.model.now));
                context.wish(Wish::Select(next.id));
                context.wish(Wish::Do(Action::Focus));
            }
            Action::Previous => self.previous.into_iter().for_each(|id| context.wish(Wish::Select(id))),
            Action::Filter => self.filter.is_open = true,
            Action::Back => self.filter.clear(),
            Action::Group => self.by_project = !self.by_project,
            _ => self.list.go(action),
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        let Some(digest) = self.pane.take(digest) else { return };
        if let Some(&Selected(id)) = digest.downcast_ref() {
            self.previous = self.session().filter(|&it| it != id).or(self.previous);
            self.current = self.current.map(|(id, since)| (id, since - A_LOOK));
            self.awaited = (!self.list.select(&Row::of_session(id, context.model))).then_some(id);
            if self.awaited.is_some() {
                self.filter.clear();
            }
            self.refresh(context);
        }
        self.focus.take_if(|_| digest.is::<FocusEnded>());
    }

    fn footer(&self, model: &Model) -> Vec<Hint> {
        use Action::*;
        if let Some(focus) = &self.focus {
            return focus.hints(model);
        } else if self.filter.is_open {
            return self::Filter::hints();
        }
        let mut hints = self.pane.hints(model);
        let has_changes = match self.row() {
            Some(Row::Change(_)) => true,
            _ if self.pane.offer(Changes, model) == Offer::Yes => false,
            Some(Row::Task(id)) if model.train.of_task(id).is_some() => true,
            _ => model.card(self.session).and_then(|it| it.checkout.as_ref()).is_some_and(|it| it.files > 0),
        };
        let card = model.card(self.session);
        if let Some(Row::Marks(_)) = self.row() {
            hints.extend([Hint::Action(Undo), Hint::As(MarkReviewed, "clear"), Hint::Action(Project)]);
        }
        let own: &[Action] = match self.row() {
            Some(Row::Change(_)) => &[Retry, Withdraw],
            Some(Row::Marks(_)) => &[],
            Some(Row::Task(_)) => &[Order, Stop, Retry],
            Some(Row::Order(_) | Row::Folded(_)) => &[Order, AddTask, CloseOrder, Project],
            _ if card.is_some_and(|it| !model.orders_led_by(it).is_empty()) => &[Order, AddTask, Project],
            _ if card.and_then(led_by).is_some() => &[Project, Resume, Remove],
            _ => &[Finish, Resume, Remove],
        };
        let usual = card
            .iter()
            .filter(|it| it.state != State::Exited)
            .flat_map(|_| [Open, Focus])
            .chain(has_changes.then_some(Changes))
            .chain(own.iter().copied())
            .chain((!model.train.changes.is_empty()).then_some(Train))
            .chain([New, Lead, Next, Inbox]);
        hints.extend(usual.map(Hint::Action));
        hints.extend((!self.pane.is_shown()).then_some(Hint::As(Reply, "message")));
        hints.extend((!model.hosts.is_empty()).then_some(Hint::Action(Hosts)));
        hints.extend([Grid, Filter, Navi, Palette, Quit, Automations, Help].map(Hint::Action));
        hints
    }

    fn session(&self) -> Option<SessionId> {
        self.session
    }

    fn row(&self) -> Option<Row> {
        self.list.selected().copied()
    }

    fn shows(&self) -> (Vec<SessionId>, u16) {
        (self.session.into_iter().collect(), if self.focus.is_some() { PACES.1 } else { PACES.0 })
    }

    fn types_into(&self) -> Option<(SessionId, Size)> {
        self.current.filter(|_| self.focus.is_some()).map(|(id, _)| (id, screen_size(self.area)))
    }
}
