//! The other machines: how the link to each stands, and what it has.

use fleet::actions::Action;
use fleet::host::{Host, Reach};
use fleet::text::{counted, one_line};
use fleet::{HostId, State};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::board::list_width;
use super::dialog::{Confirm, Prompt};
use super::lead::Lead;
use super::new::NewSession;
use crate::team;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, inset, row, split};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::scroll::{MOVES, Scroll};
use crate::tui::parts::{look, sheet};
use crate::tui::view::{Context, Hint, Input, Job, Offer, View};

#[derive(Default)]
pub struct Hosts {
    list: List<HostId>,
    detail: Scroll,
}

fn adding() -> Prompt {
    let add = |text: String| match shell_words::split(&text) {
        Ok(words) => Job::new(["host".into(), "add".into()].into_iter().chain(words)).saying("it is added"),
        Err(_) => Job::new(["host", "add", text.trim()]).saying(""),
    };
    let about =
        "Its name, as ssh knows it. For another way in: NAME -- COMMAND, such as dev -- docker exec -i dev";
    Prompt::new("Add a host".into(), "", "add", add).about(about)
}

fn removing(name: &str) -> Confirm {
    let job = Job::new(["host", "rm", name]).saying(format!("{name} is removed"));
    let body = "Its sessions run on, and are no longer shown here.";
    Confirm::new(format!("Remove {name}?"), body.into(), "remove", job)
}

fn describe(host: &Host, model: &Model) -> team::Sheet {
    let why = if let Reach::Unreachable(why) = &host.reach { format!(": {why}") } else { String::new() };
    let command = match host.command.is_empty() {
        true => format!("ssh {}", host.name),
        false => shell_words::join(&host.command),
    };
    team::sheet([
        ("State", vec![format!("{}{why}", host.reach.word())]),
        ("Last heard", host.stale_since.iter().map(|at| model.when(*at)).collect()),
        ("Version", host.version.iter().map(|it| one_line(it)).collect()),
        ("Command", vec![one_line(&command)]),
    ])
}

impl Hosts {
    fn selected<'a>(&self, model: &'a Model) -> Option<(HostId, &'a Host)> {
        self.list.selected().and_then(|id| Some((*id, model.hosts.get(id)?)))
    }
}

impl View for Hosts {
    fn title(&self) -> &str {
        "Hosts"
    }

    fn refresh(&mut self, context: &mut Context) {
        let model = context.model;
        let mut ids: Vec<HostId> = model.hosts.keys().copied().collect();
        ids.sort_by_key(|it| it.name());
        self.list.set(ids.into_iter().map(|key| Item { key, heading: "Hosts".into(), height: 2 }).collect());
        let facts = self.selected(model).map(|it| describe(it.1, model));
        self.detail.set(sheet::labelled(&facts.unwrap_or_default()));
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let model = canvas.model;
        let Some((_, selected)) = self.selected(model) else {
            let words =
                "The sessions of any machine that has fm, and that ssh reaches, can be on this board.";
            return canvas.empty(area, "No hosts yet", words, (Action::New, "adds one"));
        };
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, list_width(area.width)),
            false => split(area, (self.list.height() as u16).min(area.height / 2)),
        };
        self.list.draw(canvas, list, |canvas, area, &id| {
            let Some(host) = model.hosts.get(&id) else { return };
            let state = look::stale(canvas, id).unwrap_or(Span::styled("● live", look::GOOD));
            canvas.sides(row(area, 0), format!(" {}", host.name).bold().into(), state.into());
            let count =
                model.cards.values().filter(|it| it.id.host() == id && it.state != State::Exited).count();
            let version = one_line(host.version.as_deref().unwrap_or_default());
            canvas.sides(
                row(area, 1),
                format!(" {}", counted(count, "session")).dim().into(),
                version.dim().into(),
            );
        });
        canvas.rule(row(detail, 0), selected.name.clone().bold().into(), Line::default());
        self.detail.draw(canvas, inset(split(detail, 1).1));
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        self.list.click(input).is_some()
    }

    fn offer(&self, action: Action, model: &Model) -> Offer {
        match (action, self.selected(model)) {
            (Action::New | Action::Hosts, _) | (Action::Remove, Some(_)) => Offer::Yes,
            (Action::Remove, None) => Offer::Not("there is no host".into()),
            (Action::Open | Action::Lead, Some((id, _))) => Offer::Yes.on(id, model),
            _ => Offer::among(action, &MOVES),
        }
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match (action, self.selected(context.model)) {
            (Action::Hosts, _) => context.close(),
            (Action::New, _) => context.open(adding()),
            (Action::Remove, Some((_, host))) => context.open(removing(&host.name)),
            (Action::Open, Some((id, _))) => context.open(NewSession::on(id)),
            (Action::Lead, Some((id, _))) => context.open(Lead::somewhere_on(id, context.model)),
            _ => self.list.go(action),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        use Action::*;
        let there = [Hint::As(Open, "new session"), Hint::Action(Lead)];
        let own = [Hint::As(New, "add"), Hint::Action(Remove)].into_iter();
        own.chain(there.into_iter().filter(|_| !self.list.is_empty()))
            .chain([Help, Back].map(Hint::Action))
            .collect()
    }
}
