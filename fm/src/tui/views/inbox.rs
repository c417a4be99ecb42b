//! Every request, by tier. After an answer the next one is selected.

use std::any::Any;

use fleet::SessionId;
use fleet::actions::Action;
use fleet::request::{Kind, Request, RequestId};
use fleet::text::one_line;
use fleet::tier::Tier;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, row, split};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::scroll::MOVES;
use crate::tui::parts::{look, wording};
use crate::tui::view::{Context, Hint, Input, Offer, View};
use crate::tui::views::request::RequestPane;

const GROUPS: [&str; 5] = ["Destructive", "Caution", "Questions", "Safe", "Rule offers"];

#[derive(Default)]
pub struct Inbox {
    list: List<RequestId>,
    pane: RequestPane,
    session: Option<SessionId>,
}

fn group(request: &Request) -> usize {
    match (&request.content.kind, request.verdict.tier) {
        (Kind::Rule { .. }, _) => 4,
        (Kind::Question(_), _) => 2,
        (_, Tier::Destructive) => 0,
        (_, Tier::Caution) => 1,
        (_, Tier::Safe) => 3,
    }
}

impl View for Inbox {
    fn title(&self) -> &str {
        "Inbox"
    }

    fn refresh(&mut self, context: &mut Context) {
        let mut requests: Vec<&Request> = context.model.inbox.iter().map(|it| &it.request).collect();
        requests.sort_by_key(|it| (group(it), it.id));
        self.list.set(
            requests
                .iter()
                .map(|it| Item { key: it.id, heading: GROUPS[group(it)].into(), height: 2 })
                .collect(),
        );
        let request = context.model.waiting(self.list.selected().copied()).map(|it| &it.request);
        self.session = request.map(|it| it.session);
        self.pane.show(request, context);
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let model = canvas.model;
        let Some(selected) = model.waiting(self.list.selected().copied()) else {
            let words = "Permissions, questions and plans from every session come here, by risk.";
            return canvas.empty(area, "Nothing waits for you", words, (Action::Back, "goes back"));
        };
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, (area.width / 3).clamp(30, 56)),
            false => split(area, (self.list.height() as u16).min(area.height * 2 / 5)),
        };
        self.list.draw(canvas, list, |canvas, area, &id| {
            let Some(it) = model.waiting(Some(id)) else { return };
            let age = format!(" {:>3}", canvas.age(it.request.opened_at, true)).dim();
            let right = Line::from(
                look::stale(canvas, id.host()).map_or(vec![look::badge(&it.request), age], |it| vec![it]),
            );
            let room = usize::from(area.width).saturating_sub(right.width() + 1);
            let name = format!(" {}", one_line(&it.name)).bold();
            canvas.sides(row(area, 0), look::tagged(name.into(), id.host(), room), right);
            canvas.line(row(area, 1), format!(" {}", wording::summary(&it.request)).into());
            if model.is_stale(id.host()) {
                canvas.fade(area);
            }
        });
        let title = vec![one_line(&selected.name).bold(), format!(" {}", selected.request.id).dim()];
        let place = selected.request.call.as_ref().map(|it| model.folder(&it.cwd)).unwrap_or_default();
        canvas.rule(row(detail, 0), title.into(), place.dim().into());
        self.pane.draw(canvas, split(detail, 1).1, detail.height);
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        self.pane.input(input, context) || self.list.click(input).is_some()
    }

    fn offer(&self, action: Action, model: &Model) -> Offer {
        self.pane.offer(action, model).or(|| Offer::among(action, &MOVES))
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match self.pane.offer(action, context.model) {
            Offer::No => self.list.go(action),
            _ => self.pane.act(action, context),
        }
    }

    fn take(&mut self, digest: Box<dyn Any>, _: &mut Context) {
        self.pane.take(digest);
    }

    fn footer(&self, model: &Model) -> Vec<Hint> {
        let rest = [Action::AllowSafe, Action::AllowSession, Action::Open, Action::Help, Action::Back]
            .map(Hint::Action);
        self.pane.hints(model).into_iter().chain(rest).collect()
    }

    fn session(&self) -> Option<SessionId> {
        self.session
    }
}
