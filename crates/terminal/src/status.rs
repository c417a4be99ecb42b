//! What a program reports of its own state with OSC 7501. This is for deckd, and no client sees it.

use std::collections::BTreeMap;

use crate::put;

const MAX_RECORDS: usize = 64;
const MAX_REPORT: usize = 4096;

#[derive(Default)]
pub struct Statuses {
    /// Whether the program is told, when it asks, that nobody listens.
    pub is_declined: bool,
    /// The newest report for each id. The program's own has an empty one.
    records: BTreeMap<String, String>,
    has_changed: bool,
}

impl Statuses {
    pub fn reports(&self) -> impl Iterator<Item = &str> {
        self.records.values().map(String::as_str)
    }

    /// Whether there was a report since the last call.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    pub(crate) fn add(&mut self, report: &[u8]) {
        let report = String::from_utf8_lossy(&report[..report.len().min(MAX_REPORT)]).into_owned();
        let id = report.split(':').find_map(|pair| pair.strip_prefix("id=")).unwrap_or_default().to_owned();
        if report.split(':').any(|pair| pair == "state=clear") {
            self.records.retain(|other, _| !id.is_empty() && *other != id);
        } else if id.is_empty() || self.records.len() < MAX_RECORDS || self.records.contains_key(&id) {
            self.records.insert(id, report);
        }
        self.has_changed = true;
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        self.reports().for_each(|report| put!(out, "\x1b]7501;{report}\x07"));
    }
}
