//! The actions on leads, orders and tasks, in every view. They come before [`super::commands`], as a message
//! to a task or a stop has to go by way of its order.

use fleet::HostId;
use fleet::actions::Action;
use fleet::card::Card;
use fleet::notes::Notes;
use fleet::team::{Order, Task, TaskId};
use fleet::text::one_line;
use fleet::train::Change;

use super::commands::NUDGE;
use super::model::{Model, is_navi};
use super::parts::row::Row;
use super::view::{Context, Job, Offer, View};
use super::views::dialog::{Confirm, Prompt};
use super::views::lead::Lead;
use super::views::order::OrderView;
use super::{projects, steering};
use crate::team;

/// What a view has selected.
pub struct Subject<'a> {
    pub card: Option<&'a Card>,
    pub task: Option<&'a Task>,
    /// A lead may have several.
    pub orders: Vec<&'a Order>,
    /// The one that is selected, or else the task's or the session's newest.
    pub change: Option<&'a Change>,
    pub is_on_change: bool,
    /// Those of the project whose marks are selected.
    pub marked: Option<&'a Notes>,
}

impl<'a> Subject<'a> {
    pub fn of(view: &dyn View, model: &'a Model) -> Subject<'a> {
        let card = model.card(view.session());
        let chosen = view.row().and_then(|it| it.change(model));
        let (task, order) = match view.row() {
            Some(Row::Task(id)) => (model.teams.tasks.get(&id), None),
            Some(Row::Order(id) | Row::Folded(id)) => (None, Some(id)),
            Some(Row::Change(_)) => {
                (chosen.and_then(|it| model.teams.tasks.get(&it.task()?)), chosen.and_then(|it| it.order))
            }
            _ => (card.and_then(|it| model.task_of(it)), None),
        };
        let orders = match order.or(task.map(|it| it.order)) {
            Some(id) => model.teams.orders.get(&id).into_iter().collect(),
            None => card.map(|it| model.orders_led_by(it)).unwrap_or_default(),
        };
        let change = chosen
            .or(task.and_then(|it| model.train.of_task(it.id)))
            .or(card.and_then(|it| model.train.of_session(it.id)));
        let marked = view.row().and_then(|it| it.marked(model));
        Subject { card, task, orders, change, is_on_change: chosen.is_some(), marked }
    }

    /// Its project, or a folder in that. The Navi has none.
    pub fn folder(&self) -> Option<String> {
        let card = self.card.filter(|it| !is_navi(it));
        let project = self.marked.map(|it| &it.project).or(self.orders.last().map(|it| &it.project));
        let project = project.or(card.and_then(|it| Some(&it.post.as_ref()?.project)));
        project.map(|it| it.to_string_lossy().into_owned()).or(card.map(|it| it.cwd.clone()))
    }

    pub fn offer(&self, action: Action, model: &Model) -> Offer {
        use Action::*;
        let offer = projects::offer(self, action, model)
            .or(|| steering::offer(self, action, model))
            .or(|| self.offer_for_team(action, model));
        match action {
            // These show what is known already, or are this machine's.
            Train | Order | Open | Project | Navi | Automations => offer,
            _ => offer.on(self.host(), model),
        }
    }

    /// Whose deckd has its record. A task of ours is ours wherever it runs.
    fn host(&self) -> HostId {
        let host = self.task.map(|it| it.id.host()).or(self.change.map(|it| it.id.host()));
        let host = host.or(self.orders.last().map(|it| it.id.host())).or(self.card.map(|it| it.id.host()));
        host.or(self.marked.map(|it| HostId::of_number(it.key))).unwrap_or_default()
    }

    fn offer_for_team(&self, action: Action, model: &Model) -> Offer {
        use Action::*;
        let not = |why: &str| Offer::Not(why.to_owned());
        match (action, self.task, &self.orders[..]) {
            (Lead, ..) => Offer::Yes,
            (Order, _, orders) => Offer::when(
                !orders.is_empty() || model.teams.open_orders().next().is_some(),
                "no order is open; give a lead one",
            ),
            (Open, _, [_]) if self.card.is_none() => Offer::Yes,
            (AddTask | CloseOrder | Retry | Reply | Nudge | Stop, _, [order]) if !order.is_open() => {
                Offer::Not(format!("{0} is closed; `fm order reopen {0}` reopens it", order.id))
            }
            (AddTask | CloseOrder, _, [_]) => Offer::Yes,
            (AddTask | CloseOrder, _, []) => not("select an order, its lead or one of its tasks first"),
            (AddTask | CloseOrder, ..) => not("this lead has several orders; select one"),
            (Retry, None, _) => not("select a task first"),
            (Retry, Some(task), _) => team::may_retry(task).map_or_else(Offer::Not, |()| Offer::Yes),
            (Reply | Nudge, Some(_), _) => Offer::Yes,
            (Stop, Some(task), _) => {
                Offer::when(task.state.is_open(), format!("{} has ended already", task.id))
            }
            (_, Some(task), _) if self.card.is_none() && action.definition().group == "A session" => {
                Offer::Not(format!("{} has no session", task.id))
            }
            _ => Offer::No,
        }
    }

    /// For an action that [`Subject::offer`] allows.
    pub fn run(&self, action: Action, context: &mut Context) {
        let model = context.model;
        match (action, self.task, self.orders.last()) {
            _ if projects::offer(self, action, model) != Offer::No => projects::run(self, action, context),
            _ if steering::offer(self, action, model) != Offer::No => steering::run(self, action, context),
            (Action::Lead, ..) => context.open(Lead::of(self.folder(), model)),
            (Action::Order | Action::Open, task, order) => {
                if let Some(order) = order.copied().or(model.teams.open_orders().next_back()) {
                    context.open(OrderView::at(order.id, task.map(|it| it.id)));
                }
            }
            (Action::AddTask, _, Some(&&Order { id, .. })) => {
                let add = move |prompt| {
                    Job::new(["task", "add", &id.to_string()]).with_text(prompt).saying("it is added")
                };
                let about = "It gets a worktree and a branch of its own. The first line is its title.";
                context.open(Prompt::new(format!("A task for {id}"), "", "add", add).of_lines().about(about));
            }
            (Action::CloseOrder, _, Some(order)) => context.open(closing(order, model)),
            (_, Some(task), _) => on_task(action, task, context),
            _ => {}
        }
    }
}

fn closing(order: &Order, model: &Model) -> Confirm {
    let id = order.id;
    let open: Vec<_> = model.teams.tasks_of(id).filter(|it| it.state.is_open()).map(|it| it.id).collect();
    let stops = if open.is_empty() { String::new() } else { format!("This stops {}. ", team::ids(&open)) };
    let body = format!(
        "{}\n\n{stops}Its tasks' sessions end, and their branches and worktrees are kept. \
         `fm order reopen {id}` opens it again.",
        one_line(&order.title)
    );
    let job = Job::new(["order", "close", &id.to_string()]).saying(format!("{id} is closed"));
    Confirm::new(format!("Close {id}?"), body, "close", job)
}

pub fn send(task: TaskId, text: String) -> Job {
    let job = Job::new(["task", "send", &task.to_string()]);
    job.with_text(text).saying(format!("your message is on its way to {task}"))
}

fn on_task(action: Action, task: &Task, context: &mut Context) {
    let (id, title) = (task.id, one_line(&task.title));
    let job = move |verb: &str| Job::new(["task", verb, &id.to_string()]);
    let send = move |text| send(id, text);
    match action {
        Action::Reply => {
            context.open(Prompt::new(format!("Message to {id} {title}"), "", "send", send).of_lines())
        }
        Action::Nudge => context.run(send(NUDGE.into())),
        Action::Retry => context.run(job("retry").saying(format!("{id} is taken up again"))),
        Action::Stop => {
            let body = format!(
                "{title}\n\nIts turn ends and its slot is freed. Its conversation and files are kept."
            );
            context.open(Confirm::new(
                format!("Stop {id}?"),
                body,
                "stop",
                job("stop").saying(format!("{id} is stopped")),
            ));
        }
        _ => {}
    }
}
