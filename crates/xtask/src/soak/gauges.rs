//! What deckd holds, as the kernel tells it, and whether that stays flat.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use procfs::process::Process;

use super::lab::Lab;
use super::tally::Count;
use crate::wait;

const MB: f64 = (1 << 20) as f64;

/// Of the server and the keeper together.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Anonymous and resident, in bytes.
    memory: u64,
    descriptors: u64,
    threads: u64,
    /// All of the run's, and deckd's zombies.
    processes: u64,
}

impl Reading {
    fn take(lab: &Lab) -> Result<Reading> {
        let status = lab.world.wait_for_status("deckd", |_| true);
        let deckd =
            [status.server_pid, status.keeper_pid.context("there is no keeper")?].map(|pid| pid as i32);
        let all = procfs::process::all_processes()?.flatten().filter_map(|it| it.stat().ok());
        let zombies = all.filter(|it| it.state == 'Z' && deckd.contains(&it.ppid)).count();
        let processes = (lab.world.processes().len() + zombies) as u64;
        let mut sum = Reading { memory: 0, descriptors: 0, threads: 0, processes };
        for pid in deckd {
            let process = Process::new(pid)?;
            let status = process.status()?;
            sum.memory += status.rssanon.unwrap_or_default() * 1024;
            sum.descriptors += process.fd_count()? as u64;
            sum.threads += status.threads;
        }
        Ok(sum)
    }

    /// Work in flight comes and goes, and what has leaked stays. So a leak shows in the least of each.
    fn least(readings: &[Reading]) -> Option<Reading> {
        readings.iter().copied().reduce(|a, b| Reading {
            memory: a.memory.min(b.memory),
            descriptors: a.descriptors.min(b.descriptors),
            threads: a.threads.min(b.threads),
            processes: a.processes.min(b.processes),
        })
    }
}

/// The command line of each of the run's processes.
pub fn commands(lab: &Lab) -> Vec<String> {
    let words = |pid| Process::new(pid as i32).and_then(|it| it.cmdline()).ok();
    lab.world
        .processes()
        .into_iter()
        .filter_map(words)
        .map(|it| it.join(" ").chars().take(120).collect())
        .collect()
}

pub fn at_rest(lab: &Lab) -> Result<Reading> {
    let read = |_| wait::sleep(Duration::from_millis(100)).and_then(|()| Reading::take(lab));
    Reading::least(&(0..5).map(read).collect::<Result<Vec<_>>>()?).context("there is no reading")
}

/// With the same sessions at rest, deckd must come to hold what it did `before`. A session that has outlived its
/// keeper takes a descriptor more, by which it is watched.
pub fn expect_return(lab: &Lab, before: Reading, after: &mut Option<Reading>) -> Result<()> {
    let sessions = lab.list(&["ls"])?.iter().filter(|it| !it["pid"].is_null()).count() as u64;
    lab.until("deckd to let go of what it took", || {
        let now = *after.insert(at_rest(lab)?);
        Ok(now.descriptors <= before.descriptors + sessions + 4
            && now.threads <= before.threads + 2
            && now.processes <= before.processes)
    })
    .with_context(|| format!("{before:?} became {after:?}, with {:#?}", commands(lab)))
}

/// The readings of the one server that lives through the second half.
#[derive(Default)]
pub struct Trend(Vec<Reading>);

impl Trend {
    /// Also prints a line each minute.
    pub fn follow(&mut self, lab: &Lab) -> Result<()> {
        let (mut printed, mut pids) = (Instant::now(), None);
        while lab.goes_on() {
            lab.pause(lab.beat() / 4)?;
            let is_calm = lab.is_calm.load(Ordering::Relaxed);
            let is_due = printed.elapsed() >= Duration::from_secs(60);
            // A crash may come between two looks.
            let Some(now) = (is_calm || is_due).then(|| Reading::take(lab).ok()).flatten() else { continue };
            if is_calm {
                let status = lab.world.status();
                let now_pids = (status.server_pid, status.keeper_pid);
                ensure!(
                    pids.replace(now_pids).is_none_or(|it| it == now_pids),
                    "deckd has crashed by itself"
                );
                self.0.push(now);
            }
            if is_due {
                printed += Duration::from_secs(60);
                let count = |count| lab.tally.get(count);
                eprintln!(
                    "{} min: {} messages, {} answers, {} orders, {} faults; deckd has {:.1} MB, {} descriptors, {} threads",
                    lab.began.elapsed().as_secs() / 60,
                    lab.post.count(),
                    count(Count::Answer),
                    count(Count::Order),
                    lab.tally.faults().len(),
                    now.memory as f64 / MB,
                    now.descriptors,
                    now.threads,
                );
            }
        }
        Ok(())
    }

    fn thirds(&self) -> Vec<Reading> {
        let length = self.0.len() / 3;
        (0..3).filter_map(|third| Reading::least(&self.0[third * length..][..length])).collect()
    }

    /// The first third fills the server's caches. The records of what has ended may take a little more.
    pub fn audit(&self) -> Result<()> {
        let [_, second, last] = self.thirds()[..] else { return Ok(()) };
        let allowed = second.memory + second.memory / 4 + (8 << 20);
        ensure!(last.memory <= allowed, "deckd's memory grows: {second:?} became {last:?}");
        Ok(())
    }

    pub fn table(&self, before: Reading, after: Option<Reading>) -> String {
        let thirds = ["first", "second", "last"].map(|it| format!("the last server's {it} third, at least"));
        let rows =
            [("at rest, before".to_owned(), before)].into_iter().chain(thirds.into_iter().zip(self.thirds()));
        let row = |(when, it): (String, Reading)| {
            let Reading { memory, descriptors, threads, processes } = it;
            format!("| {when} | {:.1} | {descriptors} | {threads} | {processes} |\n", memory as f64 / MB)
        };
        let rows: String = rows.chain(after.map(|it| ("at rest, after".to_owned(), it))).map(row).collect();
        format!("| deckd | MB | Descriptors | Threads | Processes in all |\n|---|--:|--:|--:|--:|\n{rows}")
    }
}
