//! The records of the features that have tables of their own.

use store::Store;

use super::{Core, automation, away, budget, guests, hosts, memory, navi, notes, usage, vault, web};

#[derive(Default)]
pub struct StoredFeatures {
    away: away::Stored,
    guests: guests::Stored,
    vault: vault::Stored,
    memory: memory::Stored,
    navi: navi::Stored,
    notes: notes::Stored,
    automations: automation::Stored,
    budget: budget::Stored,
    usage: usage::Stored,
    web: web::Stored,
    hosts: hosts::Stored,
}

impl StoredFeatures {
    pub fn read(store: &Store) -> store::Result<StoredFeatures> {
        Ok(StoredFeatures {
            away: away::Stored::read(store)?,
            guests: guests::Stored::read(store)?,
            vault: vault::Stored::read(store)?,
            memory: memory::Stored::read(store)?,
            navi: navi::Stored::read(store)?,
            notes: notes::Stored::read(store)?,
            automations: automation::Stored::read(store)?,
            budget: budget::Stored::read(store)?,
            usage: usage::Stored::read(store)?,
            web: web::Stored::read(store)?,
            hosts: hosts::Stored::read(store)?,
        })
    }
}

impl Core {
    /// After the sessions, the inbox and the team. It happens again if the store opens late or is replaced.
    pub(super) fn take_up_features(&mut self, stored: StoredFeatures) {
        self.take_up_away(stored.away);
        self.take_up_guests(stored.guests);
        self.take_up_vault(stored.vault);
        self.take_up_memory(stored.memory);
        self.sweep_stages();
        self.take_up_navi(stored.navi);
        self.take_up_notes(stored.notes);
        self.take_up_automations(stored.automations);
        self.take_up_budget(stored.budget);
        self.take_up_usage(stored.usage);
        self.take_up_web(stored.web);
        self.take_up_hosts(stored.hosts);
    }
}
