//! A terminal stops reading while its program floods, as when an ssh link hangs.

use std::time::Duration;

use anyhow::Result;

use crate::bench::host::{Host, Subject, turns_of, with_peers};
use crate::bench::report::{Row, Target};
use crate::bench::streams::Stream;
use crate::bench::{Bench, Sizes, process};
use crate::wait;

const GROWTH_MB: Target = Target::Below(2.0);
const RUNS_ON: Target = Target::Exactly(1.0);

/// Memory is read this many times during the stall, and the highest reading counts.
const READINGS: u32 = 12;

const CATCH_UP: Duration = Duration::from_millis(500);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { stall, slow_rounds, .. } = bench.sizes;
    let label = format!("a client stops reading for {} s", stall.as_secs_f64());
    let mut growth = Row::new(format!("{label}: MB of growth"), GROWTH_MB);
    let mut runs_on = Row::new(format!("{label}: the program runs on (1 is yes)"), RUNS_ON);
    let file = bench.input("flood", &Stream::Plain.bytes(250_000)?)?;

    let subjects = with_peers(Subject::MULTIPLEXERS);
    for turn in turns_of(&subjects, slow_rounds) {
        let mut host = Host::new(subjects[turn], bench)?;
        let mut puppet = host.puppet()?;
        let mut terminal = host.open(&puppet.script())?;
        let processes = host.processes(Some(&terminal));

        // The baseline is the same flood with a terminal that reads, so that the growth is the stall's own.
        puppet.start_flood(&file)?;
        terminal.watch(stall / 6)?;
        let baseline = process::pss(&processes)?;

        // The stall begins with a client that has caught up. One that is behind is already being skipped.
        puppet.stop_flood()?;
        terminal.watch(CATCH_UP)?;
        puppet.finish()?;
        puppet.start_flood(&file)?;

        let (mut peak, mut laps) = (baseline, Vec::new());
        for _ in 0..READINGS {
            wait::sleep(stall / READINGS)?;
            peak = peak.max(process::pss(&processes)?);
            laps.push(puppet.laps()?);
        }
        growth.add(host.subject, (peak - baseline) as f64 / 1e6);
        let printed_in_last_third = laps.last() > laps.get(laps.len() * 2 / 3 - 1);
        runs_on.add(host.subject, printed_in_last_third.into());
    }
    Ok(vec![growth, runs_on])
}
