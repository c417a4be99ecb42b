//! A webhook's last deliveries, by which a repeat is known.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

/// Hashes of a delivery's id and of its signature. A signature does not cover the id, so either makes a repeat.
pub type Marks = [Option<u64>; 2];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub number: u64,
    marks: Marks,
    /// It started a run, or never will. One that was skipped may come again.
    is_final: bool,
}

#[derive(Default)]
pub struct Seen {
    all: BTreeMap<u64, Sighting>,
    numbers: HashMap<u64, u64>,
}

impl Seen {
    pub const MAX: u64 = 10_000;

    fn matching(&self, marks: Marks) -> impl Iterator<Item = &Sighting> {
        marks.into_iter().flatten().filter_map(|mark| self.all.get(self.numbers.get(&mark)?))
    }

    pub fn has(&self, marks: Marks) -> bool {
        self.matching(marks).next().is_some()
    }

    pub fn is_duplicate(&self, marks: Marks) -> bool {
        self.matching(marks).any(|it| it.is_final)
    }

    /// Gives what is to be stored. A repeat takes the place of its first, so that it pushes no other out.
    pub fn note(&mut self, marks: Marks, is_final: bool) -> Option<Sighting> {
        marks.iter().flatten().next()?;
        let next = self.all.last_key_value().map_or(0, |(last, _)| last + 1);
        let number = self.matching(marks).last().map_or(next, |it| it.number);
        let sighting = Sighting { number, marks, is_final };
        self.insert(sighting);
        Some(sighting)
    }

    pub fn insert(&mut self, sighting: Sighting) {
        for number in [Some(sighting.number), sighting.number.checked_sub(Seen::MAX)].into_iter().flatten() {
            for mark in self.all.remove(&number).into_iter().flat_map(|it| it.marks).flatten() {
                if self.numbers.get(&mark) == Some(&number) {
                    self.numbers.remove(&mark);
                }
            }
        }
        for mark in sighting.marks.into_iter().flatten() {
            // Two may share a mark, and the one that is final counts.
            if !self.is_duplicate([Some(mark), None]) {
                self.numbers.insert(mark, sighting.number);
            }
        }
        self.all.insert(sighting.number, sighting);
    }

    pub fn iter(&self) -> impl Iterator<Item = Sighting> {
        self.all.values().copied()
    }
}
