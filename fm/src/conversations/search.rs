//! Searching many transcripts on all cores, from the newest part to the oldest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs::File;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{io, thread};

use claude::transcript::{Finder, Hit};
use jiff::Timestamp;

use super::{Lines, Transcript};

/// A file is shared out in parts of this size, so that one large file does not fall to one thread.
const PART_BYTES: u64 = 4 << 20;
const MAX_THREADS: usize = 12;

pub struct Found<'a> {
    /// Oldest first.
    pub hits: Vec<(&'a Transcript, Hit)>,
    /// The files that could not be read.
    pub failures: BTreeMap<usize, io::Error>,
}

/// Orders hits by time, then by file, part and place in the part.
type Place = (Timestamp, usize, u64, usize);

struct Work {
    /// A file and the start of a part of it. They are taken from the end.
    parts: Vec<(usize, u64)>,
    /// For each file, a time that nothing in its remaining parts is later than.
    latest: Vec<Timestamp>,
    limit: usize,
    hits: Vec<(Place, Hit)>,
    /// Once there are enough hits, the time of the oldest that is kept.
    cutoff: Timestamp,
    failures: BTreeMap<usize, io::Error>,
}

/// The newest `limit` hits. Parts that are older than all of those are not read.
pub fn search<'a>(files: &'a [Transcript], finder: &Finder, limit: usize) -> Found<'a> {
    let parts_of =
        |file: usize| (0..files[file].len.div_ceil(PART_BYTES)).map(move |n| (file, n * PART_BYTES));
    let mut parts: Vec<(usize, u64)> = (0..files.len()).flat_map(parts_of).collect();
    parts.sort_by_key(|&(file, _)| files[file].modified);
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS).min(parts.len());
    let work = Mutex::new(Work {
        parts,
        latest: files.iter().map(|file| file.modified).collect(),
        limit,
        hits: Vec::new(),
        cutoff: Timestamp::MIN,
        failures: BTreeMap::new(),
    });
    let run = || {
        // A regex keeps scratch space, which threads would otherwise contend for.
        let (finder, mut buffer) = (finder.clone(), Vec::new());
        let next = || lock(&work).next();
        while let Some((file, start)) = next() {
            let hits = search_part(&files[file], start, &finder, &mut buffer);
            lock(&work).add(file, start, hits);
        }
    };
    thread::scope(|scope| {
        // If no more threads are to be had, this one does it all.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, run)));
        run();
    });

    let mut work = work.into_inner().unwrap_or_else(PoisonError::into_inner);
    work.trim();
    work.hits.sort_unstable_by_key(|(place, _)| *place);
    let hits = work.hits.into_iter().map(|((_, file, ..), hit)| (&files[file], hit)).collect();
    Found { hits, failures: work.failures }
}

fn lock(work: &Mutex<Work>) -> MutexGuard<'_, Work> {
    work.lock().unwrap_or_else(PoisonError::into_inner)
}

fn search_part(file: &Transcript, start: u64, finder: &Finder, buffer: &mut Vec<u8>) -> io::Result<Vec<Hit>> {
    let (opened, mut hits) = (File::open(&file.path)?, Vec::new());
    let mut lines = Lines::new(&opened, start..file.len.min(start + PART_BYTES), buffer);
    while let Some(lines) = lines.next()? {
        finder.find(lines, &mut hits);
    }
    Ok(hits)
}

impl Work {
    fn next(&mut self) -> Option<(usize, u64)> {
        std::iter::from_fn(|| self.parts.pop()).find(|&(file, _)| self.latest[file] >= self.cutoff)
    }

    fn add(&mut self, file: usize, start: u64, hits: io::Result<Vec<Hit>>) {
        match hits {
            Ok(hits) => {
                // Records are added in the order of time.
                if let Some(first) = hits.iter().find_map(|hit| hit.at) {
                    self.latest[file] = self.latest[file].min(first);
                }
                let place = |index, hit: &Hit| (hit.at.unwrap_or(Timestamp::MIN), file, start, index);
                self.hits.extend(hits.into_iter().enumerate().map(|(index, hit)| (place(index, &hit), hit)));
                if self.hits.len() / 2 >= self.limit {
                    self.trim();
                }
            }
            // Claude Code deletes old transcripts.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => drop(self.failures.insert(file, error)),
        }
    }

    fn trim(&mut self) {
        if (1..self.hits.len()).contains(&self.limit) {
            let (_, (oldest, _), _) =
                self.hits.select_nth_unstable_by_key(self.limit - 1, |hit| Reverse(hit.0));
            self.cutoff = oldest.0;
            self.hits.truncate(self.limit);
        }
    }
}
