//! How often a server with nothing to do is woken: the context switches of all its threads.

use anyhow::Result;

use crate::bench::host::Subject;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, process};
use crate::wait;

const TARGET: Target = Target::Exactly(0.0);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { sessions, idle, .. } = bench.sizes;
    let mut row = Row::new(format!("wake-ups a second: {sessions} silent sessions"), TARGET);
    let mut hosts = bench.hosts(Subject::MULTIPLEXERS)?;
    for host in &mut hosts {
        host.populate(sessions, "echo started")?;
    }
    // One-off timers from the start-up run out first. Idle servers do not disturb each other, so they share a turn.
    wait::sleep(idle / 2)?;
    let before = hosts.iter().map(|host| process::switches(&host.daemons)).collect::<Result<Vec<_>>>()?;
    wait::sleep(idle)?;
    for (host, before) in hosts.iter().zip(before) {
        let after = process::switches(&host.daemons)?;
        let switches: u64 = after.iter().map(|(tid, count)| count - before.get(tid).unwrap_or(&0)).sum();
        let ended = before.keys().filter(|tid| !after.contains_key(tid)).count() as u64;
        row.add(host.subject, (switches + ended) as f64 / idle.as_secs_f64());
    }
    Ok(vec![row])
}
