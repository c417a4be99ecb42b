//! The records of the features that have tables of their own.

use store::Store;

use super::{Core, memory, navi, notes, skills, vault};

#[derive(Default)]
pub struct StoredFeatures {
    vault: vault::Stored,
    memory: memory::Stored,
    skills: skills::Stored,
    navi: navi::Stored,
    notes: notes::Stored,
}

impl StoredFeatures {
    pub fn read(store: &Store) -> store::Result<StoredFeatures> {
        Ok(StoredFeatures {
            vault: vault::Stored::read(store)?,
            memory: memory::Stored::read(store)?,
            skills: skills::Stored::read(store)?,
            navi: navi::Stored::read(store)?,
            notes: notes::Stored::read(store)?,
        })
    }
}

impl Core {
    /// After the sessions, the inbox and the team. It happens again if the store opens late or is replaced.
    pub(super) fn take_up_features(&mut self, stored: StoredFeatures) {
        self.take_up_vault(stored.vault);
        self.take_up_memory(stored.memory);
        self.take_up_skills(stored.skills);
        self.take_up_navi(stored.navi);
        self.take_up_notes(stored.notes);
    }
}
