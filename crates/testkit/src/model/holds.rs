//! Replies that wait for the test, so that it need not race a delay.

use std::collections::HashMap;

use tokio::sync::watch;

/// Whether each name has been released. One that a reply has reached is in here either way.
#[derive(Clone, Default)]
pub(super) struct Holds(watch::Sender<HashMap<String, bool>>);

impl Holds {
    pub(super) async fn pass(&self, name: Option<&str>) {
        let Some(name) = name else { return };
        self.0.send_modify(|holds| _ = holds.entry(name.to_owned()).or_default());
        let _ = self.0.subscribe().wait_for(|holds| holds[name]).await;
    }

    pub(super) fn is_reached(&self, name: &str) -> bool {
        self.0.borrow().contains_key(name)
    }

    pub(super) fn release(&self, name: &str) {
        self.0.send_modify(|holds| _ = holds.insert(name.to_owned(), true));
    }
}
