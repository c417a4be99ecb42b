//! What has been done, and what has gone wrong.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

use jiff::Timestamp;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Count {
    Arrived,
    Undelivered,
    Answer,
    Unanswered,
    Parking,
    Order,
    Change,
    Continued,
    Line,
    Gap,
    ServerKill,
    KeeperKill,
    Restart,
    FullDisk,
    Attach,
    Resize,
    Freeze,
}

impl Count {
    fn words(self) -> &'static str {
        match self {
            Count::Arrived => "messages that arrived once",
            Count::Undelivered => "messages that were reported as not delivered",
            Count::Answer => "requests that were answered",
            Count::Unanswered => "answers that failed, and said so",
            Count::Parking => "sessions parked and resumed",
            Count::Order => "orders that landed",
            Count::Change => "changes that were written, reviewed and checked",
            Count::Continued => "tasks that failed and were continued",
            Count::Line => "lines of history, each once and in order",
            Count::Gap => "marked gaps in history, from a full disk",
            Count::ServerKill => "server kills",
            Count::KeeperKill => "keeper kills",
            Count::Restart => "restarts",
            Count::FullDisk => "full disks",
            Count::Attach => "attaches",
            Count::Resize => "resizes",
            Count::Freeze => "frozen clients",
        }
    }
}

#[derive(Default)]
pub struct Tally {
    counts: Mutex<BTreeMap<Count, usize>>,
    faults: Mutex<Vec<String>>,
    mishaps: Mutex<Vec<String>>,
}

impl Tally {
    pub fn add(&self, count: Count, number: usize) {
        *self.counts.lock().unwrap().entry(count).or_default() += number;
    }

    pub fn get(&self, count: Count) -> usize {
        self.counts.lock().unwrap().get(&count).copied().unwrap_or_default()
    }

    /// Returns how many there have been.
    pub fn fault(&self, what: String) -> usize {
        let mut faults = self.faults.lock().unwrap();
        faults.push(what);
        faults.len()
    }

    pub fn faults(&self) -> Vec<String> {
        self.faults.lock().unwrap().clone()
    }

    pub fn note(&self, mishap: &str) {
        self.mishaps.lock().unwrap().push(format!("{} {mishap}\n", Timestamp::now()));
    }

    /// The mishaps that may be behind a fault.
    pub fn lately(&self) -> String {
        let mishaps = self.mishaps.lock().unwrap();
        mishaps[mishaps.len().saturating_sub(24)..].concat()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "| What | How many |\n|---|--:|")?;
        let counts = self.counts.lock().unwrap();
        counts.iter().try_for_each(|(count, number)| writeln!(out, "| {} | {number} |", count.words()))
    }
}
