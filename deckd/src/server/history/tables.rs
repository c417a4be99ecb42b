//! The store's tables, and what a new server reads from them.

use fleet::message::Message;
use fleet::request::Request;
use fleet::rules::Ledger;
use fleet::team::desk::Desk;
use fleet::team::{Order, Task};
use fleet::train::Change;
use fleet::train::lane::Lane;
use fleet::{Session, audit, event};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::{Store, Table};

use crate::log::log;
use crate::server::core::{Delivery, Receipt, StoredFeatures};

pub const SESSIONS: Table<Session> = Table::new("sessions", 1);
pub const MESSAGES: Table<Message> = Table::new("messages", 1);
/// These two are keyed by time.
pub const EVENTS: Table<event::Event> = Table::new("events", 1);
pub const AUDIT: Table<audit::Row> = Table::new("audit", 1);
/// The open ones only.
pub const REQUESTS: Table<Request> = Table::new("requests", 1);
/// These two have one record each, under [`ONLY`].
pub const LAST_REQUEST: Table<u64> = Table::new("last_request", 1);
pub const LEDGER: Table<Ledger> = Table::new("ledger", 1);
pub const ONLY: u64 = 0;
pub const ORDERS: Table<Order> = Table::new("orders", 1);
pub const TASKS: Table<Task> = Table::new("tasks", 1);
pub const DESKS: Table<Desk> = Table::new("desks", 1);
pub const CHANGES: Table<Change> = Table::new("changes", 1);
pub const LANES: Table<Lane> = Table::new("lanes", 1);
pub const DELIVERIES: Table<Delivery> = Table::new("deliveries", 1);
/// Of the last tool calls, in a ring.
pub const RECEIPTS: Table<Receipt> = Table::new("receipts", 1);

#[derive(Default)]
pub struct Stored {
    pub sessions: Vec<Session>,
    pub messages: Vec<Message>,
    pub requests: Vec<Request>,
    pub last_request: u64,
    pub ledger: Ledger,
    pub team: StoredTeam,
    pub features: StoredFeatures,
}

#[derive(Default)]
pub struct StoredTeam {
    pub orders: Vec<Order>,
    pub tasks: Vec<Task>,
    pub desks: Vec<Desk>,
    pub receipts: Vec<Receipt>,
    pub changes: Vec<Change>,
    pub lanes: Vec<Lane>,
    pub deliveries: Vec<Delivery>,
}

impl Stored {
    pub fn read(store: &Store) -> store::Result<Stored> {
        Ok(Stored {
            sessions: sound(store, SESSIONS)?,
            messages: sound(store, MESSAGES)?,
            requests: sound(store, REQUESTS)?,
            last_request: sound(store, LAST_REQUEST)?.pop().unwrap_or_default(),
            ledger: sound(store, LEDGER)?.pop().unwrap_or_default(),
            features: StoredFeatures::read(store)?,
            team: StoredTeam {
                orders: sound(store, ORDERS)?,
                tasks: sound(store, TASKS)?,
                desks: sound(store, DESKS)?,
                receipts: sound(store, RECEIPTS)?,
                changes: sound(store, CHANGES)?,
                lanes: sound(store, LANES)?,
                deliveries: sound(store, DELIVERIES)?,
            },
        })
    }
}

pub fn sound<R: Serialize + DeserializeOwned>(store: &Store, table: Table<R>) -> store::Result<Vec<R>> {
    // Most tables are private to their features, and all that a server starts with are read here.
    #[cfg(test)]
    super::fixture::compare(store, &table);
    let records = store.all(table)?;
    if records.iter().any(Option::is_none) {
        log!("some records in the store are damaged, and are left out");
    }
    Ok(records.into_iter().flatten().collect())
}
