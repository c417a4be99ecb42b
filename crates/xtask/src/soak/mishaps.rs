//! What happens to deckd: crashes, restarts and a full disk, one at a time.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use super::lab::Lab;
use super::tally::Count;
use crate::wait;

/// Each comes once before any comes again.
const ROUND: [Count; 6] = [
    Count::ServerKill,
    Count::ServerKill,
    Count::ServerKill,
    Count::KeeperKill,
    Count::Restart,
    Count::FullDisk,
];

pub fn happen(lab: &Lab, mut rng: Rng) -> Result<()> {
    // Or the others would go on for ever.
    super::act(lab, None, || storm(lab, &mut rng));
    lab.is_calm.store(true, Ordering::Relaxed);
    loop {
        lab.pause(lab.beat().mul_f64(10.0 + rng.f64() * 20.0))?;
        if !lab.goes_on() {
            return Ok(());
        }
        fill_disk(lab, &mut rng)?;
    }
}

fn storm(lab: &Lab, rng: &mut Rng) -> Result<()> {
    loop {
        let mut round = ROUND;
        rng.shuffle(&mut round);
        for mishap in round {
            wait::sleep(lab.beat().mul_f64(rng.f64() * 2.0))?;
            match mishap {
                Count::ServerKill => kill_server(lab)?,
                Count::KeeperKill => {
                    record(lab, mishap, "the keeper is killed", || drop(lab.world.kill_keeper()))
                }
                Count::Restart => {
                    record(lab, mishap, "a restart", || drop(lab.world.ok(&["daemon", "restart"])))
                }
                _ => fill_disk(lab, rng)?,
            }
        }
        if lab.began.elapsed() >= lab.length / 2 {
            return Ok(());
        }
    }
}

fn record(lab: &Lab, count: Count, words: &str, mishap: impl FnOnce()) {
    lab.tally.note(words);
    mishap();
    lab.tally.add(count, 1);
}

pub fn kill_server(lab: &Lab) -> Result<()> {
    record(lab, Count::ServerKill, "the server is killed", || drop(lab.world.kill_server()));
    wait::check_signals()
}

/// What could not be stored lasts only as long as the server, so no crash comes before it has been.
fn fill_disk(lab: &Lab, rng: &mut Rng) -> Result<()> {
    let Some(disk) = &lab.disk else { return Ok(()) };
    let (start, time) = (Instant::now(), lab.beat().mul_f64(1.0 + rng.f64()));
    lab.tally.note("the disk is full");
    let full = disk.fill()?;
    // deckd frees some of it now and then.
    lab.until("deckd to report the full disk", || {
        full.top_up();
        Ok(start.elapsed() > time.max(Duration::from_secs(2)) && !lab.world.status().problems.is_empty())
    })?;
    drop(full);
    lab.tally.note("the disk has room");
    lab.tally.add(Count::FullDisk, 1);
    lab.until("saving to resume", || Ok(lab.world.status().problems.is_empty()))?;
    // That is said as soon as anything is saved again, and the histories of silent sessions follow.
    wait::sleep(Duration::from_secs(1))
}
