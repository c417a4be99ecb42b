//! Updates of the fleet, merged: all that a host has said, or all that a slow client has yet to hear.

use std::collections::BTreeMap;

use fleet::SessionId;
use fleet::card::Card;
use fleet::notes::Notes;
use fleet::team::{Order, OrderId, Task, TaskId};
use fleet::train::{Change, ChangeId};
use protocol::Listed;
use protocol::watch::Update;

#[derive(Clone, Default)]
pub struct Merged {
    /// `None` for one that has been removed.
    pub cards: BTreeMap<SessionId, Option<Card>>,
    pub rows: BTreeMap<SessionId, Listed>,
    pub orders: BTreeMap<OrderId, Order>,
    pub tasks: BTreeMap<TaskId, Task>,
    pub changes: BTreeMap<ChangeId, Change>,
    pub notes: BTreeMap<u64, Notes>,
    pub rest: Update,
}

impl Merged {
    /// Takes what a host may say of itself. It has no say about screens, notices or other hosts.
    pub fn absorb(&mut self, update: Update) {
        self.cards.extend(update.cards.into_iter().map(|it| (it.id, Some(it))));
        self.rows.extend(update.rows.into_iter().map(|it| (it.session.id, it)));
        for id in update.removed {
            self.cards.insert(id, None);
            self.rows.remove(&id);
        }
        self.orders.extend(update.orders.into_iter().map(|it| (it.id, it)));
        self.tasks.extend(update.tasks.into_iter().map(|it| (it.id, it)));
        self.changes.extend(update.changes.into_iter().map(|it| (it.id, it)));
        self.notes.extend(update.notes.into_iter().map(|it| (it.key, it)));
        let rest = &mut self.rest;
        rest.lanes = update.lanes.or(rest.lanes.take());
        rest.inbox = update.inbox.or(rest.inbox.take());
        rest.problems = update.problems.or(rest.problems.take());
        rest.usage = update.usage.or(rest.usage.take());
        rest.has_new_automations |= update.has_new_automations;
    }

    /// Without the rows, which no board needs.
    pub fn for_board(&self) -> Update {
        let Merged { cards, orders, tasks, changes, notes, rest, .. } = self;
        let (orders, tasks, changes, notes) = (orders.clone(), tasks.clone(), changes.clone(), notes.clone());
        Merged {
            cards: cards.clone(),
            rows: BTreeMap::new(),
            orders,
            tasks,
            changes,
            notes,
            rest: rest.clone(),
        }
        .into()
    }
}

impl From<Merged> for Update {
    fn from(Merged { cards, rows, orders, tasks, changes, notes, rest: mut update }: Merged) -> Update {
        update.rows.extend(rows.into_values());
        update.orders.extend(orders.into_values());
        update.tasks.extend(tasks.into_values());
        update.changes.extend(changes.into_values());
        update.notes.extend(notes.into_values());
        for (id, card) in cards {
            match card {
                Some(card) => update.cards.push(card),
                None => update.removed.push(id),
            }
        }
        update
    }
}
