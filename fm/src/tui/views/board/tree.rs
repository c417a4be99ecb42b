//! What the list holds, and in which order. A team is one block: its lead, or an order with none, and its tasks.

use std::collections::HashMap;
use std::path::Path;

use fleet::card::Card;
use fleet::team::{Order, OrderId, Role, Task, TaskState};
use fleet::text::one_line;
use fleet::{SessionId, State};
use jiff::Timestamp;

use super::rows;
use crate::tui::hosts::{project_name, tag};
use crate::tui::model::{Model, is_navi};
use crate::tui::parts::list::Item;
use crate::tui::parts::look;
use crate::tui::parts::row::Row;
use crate::{team, train};

/// More of an order's tasks than this, once they are done or stopped, share one row.
const MAX_UNFOLDED: usize = 3;

/// Where a row hangs under the first of its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twig {
    Middle,
    Last,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Person,
    Look,
    Navi,
    Done,
    Running,
    Idle,
    Parked,
    Ended,
}

const HEADINGS: [&str; 8] =
    ["Needs you", "Worth a look", rows::NAVI, "Done", "Running", "Idle", "Parked", "Ended"];

fn need(card: &Card) -> Need {
    match card.state {
        _ if card.needs_person() => Need::Person,
        _ if is_navi(card) && card.state != State::Exited => Need::Navi,
        _ if card.is_unseen => Need::Done,
        State::Done => Need::Done,
        State::Running | State::Starting => Need::Running,
        State::Parked => Need::Parked,
        State::Exited => Need::Ended,
        _ => Need::Idle,
    }
}

struct Block {
    /// Each with its height.
    rows: Vec<(Row, u16)>,
    need: Need,
    project: String,
    since: Timestamp,
    started_at: Timestamp,
}

impl Block {
    fn of_card(card: &Card) -> Block {
        Block {
            rows: vec![(Row::Session(card.id), if need(card) <= Need::Running { 2 } else { 1 })],
            need: need(card),
            project: rows::project(card).to_owned() + &tag(card.id.host()),
            since: card.state_since,
            started_at: card.started_at,
        }
    }

    fn of_row(row: (Row, u16), need: Need, project: String, since: Timestamp) -> Block {
        Block { rows: vec![row], need, project, since, started_at: since }
    }

    /// Those who wait come in the order in which they began to, and the rest keep their places.
    fn place(&self, by_project: bool) -> impl Ord + use<> {
        let since = match self.need {
            Need::Person if !by_project => self.since.as_nanosecond(),
            Need::Ended if !by_project => -self.since.as_nanosecond(),
            _ => self.started_at.as_nanosecond(),
        };
        let need = if by_project && self.need != Need::Ended { Need::Person } else { self.need };
        (by_project.then(|| (self.project != rows::NAVI, self.project.clone())), need, since)
    }

    /// A team is where its neediest member would be.
    fn take_need(&mut self, task: &Task, model: &Model) {
        let blocked_since = model.card(task.session).filter(|it| it.needs_person()).map(|it| it.state_since);
        let is_moving = task.state == TaskState::Running
            || rows::open_change(task, model).is_some_and(|it| it.state.is_moving());
        match blocked_since {
            Some(since) if self.need == Need::Person => self.since = self.since.min(since),
            Some(since) => (self.need, self.since) = (Need::Person, since),
            None if is_moving && self.need != Need::Person => self.need = Need::Running,
            None => {}
        }
    }
}

/// The sessions alone, with none under another.
pub fn sessions(model: &Model, by_project: bool, matches: impl Fn(&str) -> bool) -> Vec<&Card> {
    let mut cards: Vec<&Card> =
        model.cards.values().filter(|it| matches("") || matches(&card_words(it, model))).collect();
    cards.sort_by_cached_key(|it| Block::of_card(it).place(by_project));
    cards
}

pub fn is_foldable(task: &Task, model: &Model) -> bool {
    task_height(task, model) == 1 && task.overlaps.is_empty()
}

fn is_finished(task: &Task) -> bool {
    matches!(task.state, TaskState::Done | TaskState::Cancelled)
}

pub fn task_height(task: &Task, model: &Model) -> u16 {
    let is_settled = is_finished(task) && rows::open_change(task, model).is_none();
    if is_settled && !model.card(task.session).is_some_and(Card::needs_person) { 1 } else { 2 }
}

pub struct Sieve<'a> {
    pub matches: &'a dyn Fn(&str) -> bool,
    /// It is listed whether it matches or not.
    pub typed_into: Option<Row>,
    /// It is not put out of sight for having finished.
    pub selected: Option<Row>,
}

impl Sieve<'_> {
    fn is_all(&self) -> bool {
        (self.matches)("")
    }

    fn passes(&self, row: Row, words: impl FnOnce() -> String) -> bool {
        self.is_all() || Some(row) == self.typed_into || (self.matches)(&words())
    }
}

fn card_words(card: &Card, model: &Model) -> String {
    let (project, branch) = (rows::project(card), rows::branch(card).unwrap_or_default());
    let host = card.id.host().name().unwrap_or(fleet::host::LOCAL);
    let host = if model.hosts.is_empty() { String::new() } else { format!("@{host}") };
    format!("{} {project} {} {branch} {} {} {host}", card.name, look::state(card).1, card.doing, card.id)
}

fn order_words(order: &Order) -> String {
    format!("{} {} {} {}", order.id, order.title, project_name(&order.project), order.state())
}

fn task_words(task: &Task, model: &Model) -> String {
    let (card, why) = (model.card(task.session), task.why.as_deref().unwrap_or_default());
    let (state, overlap) = (look::task(task, card).1, team::overlap(task).unwrap_or_default());
    // What it waits for names other tasks, which are not to find it.
    let why = why.replace(|it: char| it.is_ascii_digit(), "");
    let rest = card.map_or_else(|| project_name(&task.project), |it| card_words(it, model));
    format!(
        "{} {} {state} {why} {} {rest}",
        task.id,
        task.title,
        overlap.split(' ').next().unwrap_or_default()
    )
}

fn task_rows(order: OrderId, model: &Model, sieve: &Sieve) -> Vec<(Row, u16)> {
    let is_foldable = |task: &&Task| is_foldable(task, model);
    let folds = model.teams.tasks_of(order).filter(is_foldable).count() > MAX_UNFOLDED;
    let is_shown = |it: &&Task| !folds || !is_foldable(it) || sieve.selected == Some(Row::Task(it.id));
    let shown = model.teams.tasks_of(order).filter(is_shown);
    let fold = folds.then_some((Row::Folded(order), 1));
    fold.into_iter().chain(shown.map(|it| (Row::Task(it.id), task_height(it, model)))).collect()
}

/// One block, or with a filter that its head does not pass, a block for each task that does.
fn team_blocks(
    mut head: Block,
    words: String,
    orders: &[&Order],
    model: &Model,
    sieve: &Sieve,
) -> Vec<Block> {
    let tasks = || orders.iter().flat_map(|it| model.teams.tasks_of(it.id));
    (head.need, head.rows[0].1) = (head.need.min(Need::Idle), 2);
    tasks().for_each(|task| head.take_need(task, model));
    let words = || orders.iter().fold(words, |words, it| words + " " + &order_words(it));
    if !sieve.passes(head.rows[0].0, words) {
        let passing = tasks().filter(|it| sieve.passes(Row::Task(it.id), || task_words(it, model)));
        let alone = |it: &Task| Block {
            rows: vec![(Row::Task(it.id), task_height(it, model))],
            project: head.project.clone(),
            ..head
        };
        return passing.map(alone).collect();
    }
    for order in orders {
        head.rows.extend((orders.len() > 1).then_some((Row::Order(order.id), 1)));
        head.rows.extend(task_rows(order.id, model, sieve));
    }
    vec![head]
}

fn blocks(model: &Model, sieve: &Sieve) -> Vec<Block> {
    let (mut blocks, mut leads) = (Vec::new(), HashMap::<&Path, SessionId>::new());
    for (card, post) in model.cards.values().filter_map(|it| Some((it, it.post.as_ref()?))) {
        if post.role == Role::Lead && card.state != State::Exited {
            leads.insert(&post.project, card.id);
        }
    }
    for card in model.cards.values().filter(|it| model.task_of(it).is_none()) {
        let (row, orders) = (Row::Session(card.id), model.orders_led_by(card));
        let is_spent = card.state == State::Exited && card.post.as_ref().is_some_and(|it| it.task.is_some());
        if !orders.is_empty() {
            blocks.extend(team_blocks(Block::of_card(card), card_words(card, model), &orders, model, sieve));
        } else if sieve.passes(row, || card_words(card, model))
            && !(is_spent && sieve.is_all() && sieve.selected != Some(row))
        {
            blocks.push(Block::of_card(card));
        }
    }
    for order in model.teams.open_orders().filter(|it| !leads.contains_key(&*it.project)) {
        let progress = model.teams.progress(order.id);
        let need = if progress.done > 0 && progress.done == progress.total { Need::Done } else { Need::Idle };
        let head =
            Block::of_row((Row::Order(order.id), 2), need, project_name(&order.project), order.opened_at);
        blocks.extend(team_blocks(head, String::new(), &[order], model, sieve));
    }
    for it in model.strays() {
        let (row, project) = (Row::Request(it.request.id), it.repo.as_deref().unwrap_or(rows::NO_PROJECT));
        let project = project.to_owned() + &tag(it.request.id.host());
        if sieve.passes(row, || format!("{} {project} {}", it.request.id, it.request.content.summary)) {
            blocks.push(Block::of_row((row, 2), Need::Person, project, it.request.opened_at));
        }
    }
    for it in model.stuck() {
        let (row, project) = (Row::Change(it.id), project_name(&it.repo));
        if sieve.passes(row, || format!("{} {project} {} train", train::note(it), it.title)) {
            blocks.push(Block::of_row((row, 2), Need::Person, project, it.state_since));
        }
    }
    for notes in model.notes.values() {
        let (row, project) = (Row::Marks(notes.key), project_name(&notes.project));
        let words = || model.marks(notes).fold(project.clone(), |words, it| words + " " + &it.text);
        if let Some(oldest) = model.marks(notes).last().filter(|_| sieve.passes(row, words)) {
            blocks.push(Block::of_row((row, 2), Need::Look, project, oldest.at));
        }
    }
    blocks
}

pub fn arrange(model: &Model, by_project: bool, sieve: &Sieve) -> (Vec<Item<Row>>, HashMap<Row, Twig>) {
    let (mut blocks, mut items, mut twigs) = (blocks(model, sieve), Vec::new(), HashMap::new());
    blocks.sort_by_cached_key(|it| it.place(by_project));
    for block in blocks {
        let mut heading =
            if by_project { one_line(&block.project) } else { HEADINGS[block.need as usize].into() };
        for (index, &(key, height)) in block.rows.iter().enumerate() {
            items.push(Item { key, heading: std::mem::take(&mut heading), height });
            let twig = if index + 1 == block.rows.len() { Twig::Last } else { Twig::Middle };
            twigs.extend((index > 0).then_some((key, twig)));
        }
    }
    (items, twigs)
}
