//! All the memory of a server that holds many long histories, fixed costs included, divided among its sessions.

use anyhow::Result;

use crate::bench::host::{Host, Subject, turns_of, with_peers};
use crate::bench::puppet::quote;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, process};
use crate::wait;

/// Each server has this long to give back what it used while the output came.
const REST: std::time::Duration = std::time::Duration::from_secs(2);
const TARGET: Target = Target::Ratio(0.07);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { sessions, history_lines, slow_rounds, .. } = bench.sizes;
    let script = format!("cat {}", quote(&bench.coloured_lines(history_lines)?));
    let mut row =
        Row::new(format!("KB a session: {sessions} sessions of {history_lines} coloured lines"), TARGET);
    let subjects = with_peers(Subject::MULTIPLEXERS);
    for turn in turns_of(&subjects, slow_rounds) {
        let mut host = Host::new(subjects[turn], bench)?;
        host.populate(sessions, &script)?;
        wait::sleep(REST)?;
        row.add(host.subject, process::pss(&host.daemons)? as f64 / 1024.0 / sessions as f64);
    }
    Ok(vec![row])
}
