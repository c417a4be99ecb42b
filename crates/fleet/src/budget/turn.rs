//! Which orders a lead's turn is for. They share its cost, and it is stopped once they are all held.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::automation::AutomationId;
use crate::team::desk::Wake;
use crate::team::{OrderId, Roster, TaskId};

/// It lasts until the next prompt, as its cost comes after its end. It is stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    at: Timestamp,
    pub orders: BTreeSet<OrderId>,
    /// Nothing in it has named an order yet, so `orders` are only the likely ones.
    is_guess: bool,
    /// Somebody waits for something in it that is no order's.
    pub has_other_work: bool,
    /// It began with the person's prompt.
    is_persons: bool,
    /// Its present step calls `brief`, so an order that opens now is the lead's doing.
    pub is_briefing: bool,
}

impl Turn {
    /// With `None`, it is likely to go on from the last. A prompt that is heard twice begins one turn.
    pub fn begin(&mut self, at: Timestamp, likely: Option<BTreeSet<OrderId>>) {
        if at > self.at {
            let is_persons = likely.is_some();
            let orders = likely.unwrap_or_else(|| std::mem::take(&mut self.orders));
            *self = Turn { at, orders, is_guess: true, is_persons, ..Turn::default() };
        }
    }

    pub fn take_up(&mut self, order: OrderId) {
        if std::mem::take(&mut self.is_guess) {
            self.orders.clear();
        }
        self.orders.insert(order);
    }

    pub fn narrow_guess(&mut self, is_likely: impl Fn(OrderId) -> bool) {
        self.orders.retain(|&id| !self.is_guess || is_likely(id));
    }

    /// The automation that pays for an order that is opened in it, if it is for nothing but runs.
    pub fn sponsor(&self, automation_of: impl Fn(OrderId) -> Option<AutomationId>) -> Option<AutomationId> {
        let all: Vec<_> = self.orders.iter().map(|&id| automation_of(id)).collect::<Option<_>>()?;
        all.first().copied().filter(|_| !self.is_persons && !self.has_other_work)
    }

    /// Those that are not held, if there are any.
    pub fn payers(&self, is_held: impl Fn(OrderId) -> bool) -> Vec<OrderId> {
        let (held, free): (Vec<_>, Vec<_>) = self.orders.iter().partition(|&&id| is_held(id));
        if free.is_empty() { held } else { free }
    }
}

/// The order that a wake is about, and its task if it is about one. Only fm's own first line is read, and in that
/// no title, which is in quotes.
pub fn named(wake: &Wake, roster: &Roster) -> Option<(OrderId, Option<TaskId>)> {
    let line = wake.text.lines().next()?;
    let (before, rest) = line.split_once('"').unwrap_or((line, ""));
    let after = rest.split_once("\" ").map_or("", |(_, after)| after);
    let mut words = [before, after].into_iter().flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
    words.find_map(|word| {
        let task = TaskId::spelled(word).and_then(|id| roster.task(id));
        task.map(|it| (it.order, Some(it.id))).or(OrderId::spelled(word).map(|id| (id, None)))
    })
}
