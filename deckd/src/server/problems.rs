//! What is wrong with deckd just now. Every client is told.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::log::log;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Journal,
    Store,
    SetAside,
    Tiers,
    Port,
    HookSecrets,
}

#[derive(Clone, Default)]
pub struct Problems(Arc<Mutex<BTreeMap<Topic, String>>>);

impl Problems {
    pub fn set(&self, topic: Topic, message: String) {
        if self.lock().insert(topic, message.clone()).as_ref() != Some(&message) {
            log!("{message}");
        }
    }

    /// Returns whether there was such a problem.
    pub fn clear(&self, topic: Topic) -> bool {
        self.lock().remove(&topic).is_some()
    }

    pub fn has(&self, topic: Topic) -> bool {
        self.lock().contains_key(&topic)
    }

    pub fn all(&self) -> Vec<String> {
        self.lock().values().cloned().collect()
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Topic, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
