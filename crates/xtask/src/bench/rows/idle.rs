//! How often a server with nothing to do is woken: the context switches of all its threads.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use crate::bench::host::{Host, Subject, with_peers};
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, process};
use crate::wait;

const TARGET: Target = Target::Exactly(0.0);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { sessions, idle, .. } = bench.sizes;
    let mut row = Row::new(format!("wake-ups a second: {sessions} silent sessions"), TARGET);
    let mut hosts = bench.hosts(&with_peers(Subject::MULTIPLEXERS))?;
    for host in &mut hosts {
        host.populate(sessions, "echo started")?;
    }
    for (host, rate) in hosts.iter().zip(wake_ups(&hosts, idle)?) {
        row.add(host.subject, rate);
    }
    Ok(vec![row])
}

/// A second, for each host.
pub fn wake_ups(hosts: &[Host], idle: Duration) -> Result<Vec<f64>> {
    // One-off timers from the start-up run out first. Idle servers do not disturb each other, so they share a turn.
    wait::sleep(idle / 2)?;
    let before = hosts.iter().map(|host| process::switches(&host.daemons)).collect::<Result<Vec<_>>>()?;
    wait::sleep(idle)?;
    let rate = |(host, before): (&Host, &HashMap<_, u64>)| {
        let after = process::switches(&host.daemons)?;
        let switches: u64 = after.iter().map(|(tid, count)| count - before.get(tid).unwrap_or(&0)).sum();
        let ended = before.keys().filter(|tid| !after.contains_key(tid)).count() as u64;
        Ok((switches + ended) as f64 / idle.as_secs_f64())
    };
    hosts.iter().zip(&before).map(rate).collect()
}
