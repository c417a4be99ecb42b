//! Automations, the selected one's runs, and the budgets.

mod acts;
mod new;
mod rows;

use std::any::Any;

use fleet::actions::Action;
use fleet::automation::{AutomationId, Definition, RunId};
use fleet::team::OrderId;
use fleet::text::one_line;
use protocol::automation::{Row, RunRow};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;

use self::new::{Added, NewAutomation};
use super::board::list_width;
use super::order::OrderView;
use super::pages;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, WIDE, inset, row, split};
use crate::tui::parts::feed::Feed;
use crate::tui::parts::field::Filter;
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::scroll::{MOVES, Scroll};
use crate::tui::parts::spend::{self, Budget};
use crate::tui::view::{Context, Hint, Input, Offer, Printed, View};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Automations,
    Runs,
    Budgets,
}

const TABS: [Tab; 3] = [Tab::Automations, Tab::Runs, Tab::Budgets];

#[derive(Default)]
pub struct Automations {
    tab: Tab,
    /// Where a new one goes, if none is selected.
    folder: Option<String>,
    /// One to select as soon as it is listed.
    awaited: Option<AutomationId>,
    all: Feed<Vec<Row>>,
    list: List<AutomationId>,
    filter: Filter,
    /// These four are the selected one's.
    definition: Feed<Definition>,
    webhooks: Feed<Vec<rows::Webhook>>,
    runs: Feed<Vec<RunRow>>,
    run_list: List<RunId>,
    budgets: Feed<Vec<Budget>>,
    /// What `detail` is of.
    shown: (Tab, Option<AutomationId>, Option<RunId>),
    detail: Scroll,
}

impl Automations {
    pub fn at(awaited: Option<AutomationId>, folder: Option<String>) -> Automations {
        Automations { awaited, folder, ..Automations::default() }
    }

    fn selected(&self) -> Option<&Row> {
        let id = self.list.selected().filter(|_| self.tab != Tab::Budgets)?;
        self.all.get()?.iter().find(|it| it.id == *id)
    }

    fn run(&self) -> Option<&RunRow> {
        let id = self.selected().and(self.run_list.selected()).filter(|_| self.tab == Tab::Runs)?;
        self.runs.get()?.iter().find(|it| it.id == *id)
    }

    fn order(&self) -> Option<OrderId> {
        self.run().or(self.selected()?.last_run.as_ref())?.order
    }

    fn relist(&mut self) {
        let matches = self.filter.matcher();
        let is_listed = |it: &&Row| self.filter.is_blank() || matches(&rows::words(it));
        let mut listed: Vec<&Row> = self.all.get().into_iter().flatten().filter(is_listed).collect();
        listed.sort_by_key(|it| (rows::has_ended(it), it.project.as_os_str()));
        self.list.set(
            listed.iter().map(|it| Item { key: it.id, heading: rows::heading(it), height: 2 }).collect(),
        );
        self.awaited.take_if(|id| self.list.select(id));
    }

    fn follow_selected(&mut self, context: &mut Context) {
        let Some(&Row { id, .. }) = self.selected() else { return };
        let news = context.model.automation_news;
        if self.tab == Tab::Runs {
            context.run_all(self.runs.follow(&format!("auto runs {id} --json --all"), news, Printed::json));
            let runs = self.runs.get().into_iter().flatten().rev();
            return self
                .run_list
                .set(runs.map(|it| Item { key: it.id, heading: String::new(), height: 2 }).collect());
        }
        let parse = |printed: Printed| Definition::parse(&printed.text()?).map_err(|why| why.to_string());
        context.run_all(self.definition.follow(&format!("auto show {id} --toml"), news, parse));
        context.run_all(self.webhooks.follow(&format!("auto hook ls {id} --json"), news, Printed::json));
        context.run_all(self.runs.follow(&format!("auto runs {id} --json"), news, Printed::json));
    }

    fn draw_empty(&self, canvas: &mut Canvas, area: Rect) {
        let (failure, is_read) = match (self.tab, self.selected()) {
            (Tab::Budgets, _) => (self.budgets.failure(), false),
            (_, Some(_)) => (self.runs.failure(), self.runs.get().is_some()),
            (_, None) => (self.all.failure(), self.all.get().is_some()),
        };
        let (title, words, key) = match failure {
            Some(why) => return canvas.failure(area, why),
            _ if !is_read => return,
            _ if self.selected().is_some() => ("It has not run yet", "", (Action::RunNow, "runs it now")),
            _ if !self.filter.is_blank() => ("Nothing matches", "", (Action::Back, "clears the filter")),
            _ => (
                "No automations yet",
                "An automation gives a project's lead the same order on a schedule or a webhook, within a budget.",
                (Action::New, "makes one"),
            ),
        };
        canvas.empty(area, title, words, key);
    }
}

impl View for Automations {
    fn title(&self) -> &str {
        "Automations"
    }

    fn refresh(&mut self, context: &mut Context) {
        let model = context.model;
        context.run_all(match self.tab {
            Tab::Budgets => spend::follow(&mut self.budgets, model),
            _ => self.all.follow("auto ls --all --json", model.automation_news, Printed::json),
        });
        self.relist();
        self.follow_selected(context);
        let shown = (self.tab, self.selected().map(|it| it.id), self.run().map(|it| it.id));
        if std::mem::replace(&mut self.shown, shown) != shown {
            self.detail = Scroll::default();
        }
        let feeds = (&self.definition, &self.webhooks, &self.runs);
        let lines = match self.tab {
            Tab::Automations => self.selected().map(|it| rows::of_automation(it, feeds, model)),
            Tab::Runs => self.run().map(|it| rows::of_run(it, model)),
            Tab::Budgets => self.budgets.get().map(|it| spend::budgets(it, model)),
        };
        self.detail.set(lines.unwrap_or_default());
    }

    fn take(&mut self, digest: Box<dyn Any>, _: &mut Context) {
        if let Some(&Added(id)) = digest.downcast_ref() {
            (self.awaited, self.tab) = (id, Tab::Automations);
            return self.filter.clear();
        }
        self.all
            .take(digest)
            .and_then(|it| self.definition.take(it))
            .and_then(|it| self.webhooks.take(it))
            .and_then(|it| self.runs.take(it))
            .and_then(|it| self.budgets.take(it));
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (tabs, area) = split(area, 1);
        let name = self.selected().map(|it| one_line(&format!("{} {}", it.id, it.name))).unwrap_or_default();
        canvas.tabs(tabs, &["Automations", "Runs", "Budgets"], self.tab as usize, "");
        let area = if self.tab == Tab::Budgets { area } else { self.filter.draw(canvas, area) };
        let runs_of = if self.tab == Tab::Runs { name.clone() } else { String::new() };
        canvas.rule(row(area, 0), runs_of.bold().into(), Line::default());
        let (title, note, rows) = match (self.run(), self.selected()) {
            (Some(run), _) => (run.id.to_string(), String::new(), self.run_list.height() + 1),
            (_, Some(it)) if self.tab == Tab::Automations => (name, one_line(&it.state), self.list.height()),
            _ if self.tab == Tab::Budgets && self.budgets.get().is_some() => {
                self.detail.draw(canvas, inset(split(area, 1).1));
                return canvas.rule(row(area, 0), Line::default(), self.detail.more().dim());
            }
            _ => return self.draw_empty(canvas, split(area, 1).1),
        };
        let (list, detail) = match area.width >= WIDE {
            true => canvas.columns(area, list_width(area.width)),
            false => split(area, rows.min(usize::from(area.height) / 2) as u16),
        };
        match self.tab {
            Tab::Runs => self.run_list.draw(canvas, split(list, 1).1, |canvas, area, id| {
                let run = self.runs.get().into_iter().flatten().find(|it| it.id == *id);
                run.into_iter().for_each(|it| rows::draw_run(canvas, area, it));
            }),
            _ => self.list.draw(canvas, list, |canvas, area, id| {
                let row = self.all.get().into_iter().flatten().find(|it| it.id == *id);
                row.into_iter().for_each(|it| rows::draw_automation(canvas, area, it));
            }),
        }
        self.detail.draw(canvas, inset(split(detail, 1).1));
        let more = Some(self.detail.more()).filter(|it| it.width() > 0);
        canvas.rule(row(detail, 0), title.bold().into(), more.unwrap_or(note.into()).dim());
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        let is_click = match self.tab {
            Tab::Automations => self.list.click(input).is_some(),
            Tab::Runs => self.run_list.click(input).is_some(),
            Tab::Budgets => false,
        };
        is_click
            || self.filter.input(input)
            || self.detail.wheel(input)
            || input.digit().and_then(|index| TABS.get(index)).map(|&tab| self.tab = tab).is_some()
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        use Action::*;
        acts::offer(action, self.selected()).or(|| match (action, self.tab) {
            (Left | Right | Focus | New | Automations, _) | (Filter, Tab::Automations) => Offer::Yes,
            (Back, Tab::Runs) if self.selected().is_some() => Offer::Yes,
            (Back, Tab::Automations | Tab::Runs) if self.filter.is_set() => Offer::Yes,
            (Open, Tab::Automations) => Offer::when(self.selected().is_some(), "no automation is selected"),
            (Open | Order, _) => Offer::when(self.order().is_some(), "select a run that opened an order"),
            _ => Offer::among(action, &MOVES),
        })
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        use Action::*;
        let model = context.model;
        match (action, self.tab, self.selected(), self.order()) {
            (.., Some(it), _) if acts::offer(action, Some(it)) == Offer::Yes => {
                acts::run(action, it, context)
            }
            (Left, ..) => self.tab = TABS[(self.tab as usize + TABS.len() - 1) % TABS.len()],
            (Right | Focus, ..) => self.tab = TABS[(self.tab as usize + 1) % TABS.len()],
            (Automations, ..) => context.close(),
            (Filter, ..) => self.filter.is_open = true,
            (Back, Tab::Runs, Some(_), _) => self.tab = Tab::Automations,
            (Back, ..) => self.filter.clear(),
            (New, _, selected, _) => {
                let folder = selected.map(|it| it.project.to_string_lossy().into()).or(self.folder.clone());
                context.open(NewAutomation::of(folder.map(|it| model.folder(&it)), context.owner));
            }
            (Open, Tab::Automations, ..) => self.tab = Tab::Runs,
            (Open | Order, .., Some(id)) if model.teams.orders.contains_key(&id) => {
                context.open(OrderView::at(id, None))
            }
            (Open | Order, .., Some(id)) => context.open(pages::order(id)),
            (PageUp | PageDown, ..) if self.detail.is_longer_than_shown() => self.detail.go(action),
            (_, Tab::Budgets, ..) => self.detail.go(action),
            (_, Tab::Runs, ..) => self.run_list.go(action),
            _ => self.list.go(action),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        use Action::*;
        if self.filter.is_open {
            return self::Filter::hints();
        }
        let mut hints = vec![Hint::As(Open, if self.tab == Tab::Runs { "its order" } else { "runs" })];
        hints.extend([RunNow, New].map(Hint::Action));
        hints.extend([Hint::As(Editor, "edit"), Hint::As(Park, "pause"), Hint::Action(Resume)]);
        hints.extend([Hint::As(Right, "next tab"), Hint::As(Reply, "follow up")]);
        hints.extend(self.detail.is_longer_than_shown().then_some(Hint::Action(PageDown)));
        hints.extend([Hint::Action(Kill), Hint::As(Remove, "delete")]);
        hints.extend([Filter, Help, Back].map(Hint::Action));
        hints
    }
}
