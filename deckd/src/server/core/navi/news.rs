//! Telling the Navi what becomes of its orders. Each wake is committed with its cause, so it comes once.

use fleet::navi::AskId;
use fleet::navi::words::{self, Event};
use fleet::team::OrderId;
use fleet::team::desk::{Topic, Wake};
use fleet::train::{ChangeId, ChangeState, Source};
use jiff::Timestamp;

use crate::server::core::Core;

impl Core {
    pub(super) fn tell_navi(&mut self, topic: Topic, text: String) {
        self.team.roster.desk_mut(&self.shared.paths.navi()).add(Wake { at: Timestamp::now(), topic, text });
    }

    /// Of news about all of these.
    pub(super) fn topic_of(&self, ids: &[AskId]) -> Topic {
        let asks = ids.iter().filter_map(|&id| self.navi.asks.get(id));
        asks.max_by_key(|it| it.round).map_or(Topic::News, |it| Topic::Ask(it.id))
    }

    pub(in crate::server::core) fn is_for_navi(&self, order: OrderId) -> bool {
        self.navi.asks.for_order(order).next().is_some()
    }

    /// Returns whether that is new.
    pub(in crate::server::core) fn open_for_ask(&mut self, order: OrderId, ask: Option<AskId>) -> bool {
        let ask = ask.and_then(|id| self.navi.asks.get_mut(id)).filter(|it| !it.orders.contains(&order));
        ask.map(|it| it.orders.push(order)).is_some()
    }

    /// It does nothing for an order that the Navi did not ask for.
    pub(in crate::server::core) fn tell_navi_of(&mut self, id: OrderId, event: Event) {
        let asks: Vec<AskId> = self.navi.asks.for_order(id).map(|it| it.id).collect();
        let Some(order) = self.team.roster.order(id).filter(|_| !asks.is_empty()) else { return };
        // Only the person lands an order or refuses a plan, so the rounds start anew.
        let topic = match event {
            Event::Landed(_) | Event::PlanRefused(_) => Topic::News,
            _ => self.topic_of(&asks),
        };
        self.tell_navi(topic, words::news(&asks, order, &event));
    }

    /// For any change to a change.
    pub(in crate::server::core) fn tell_navi_of_change(&mut self, id: ChangeId) {
        let change = self.yard.train.get(id).filter(|it| it.source == Source::Order && !it.state.is_moving());
        let Some((change, order)) = change.and_then(|it| Some((it.clone(), it.order?))) else { return };
        let step = (id, change.state_since);
        let first = self.navi.asks.for_order(order).next().filter(|it| !it.told.contains(&step));
        let Some(ask) = first.map(|it| it.id).and_then(|id| self.navi.asks.get_mut(id)) else { return };
        ask.told.retain(|it| it.0 != id);
        ask.told.push(step);
        let why = change.why.as_deref().or(change.history.last().map(|it| &*it.note)).unwrap_or_default();
        match change.state {
            ChangeState::Merged => self.tell_navi_of(order, Event::Landed(&change.target)),
            _ => self.tell_navi_of(order, Event::NotDelivered(why)),
        }
    }
}
