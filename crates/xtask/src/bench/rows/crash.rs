//! What is left after `kill -9` of the server, and how soon it is served again.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};

use crate::bench::host::{Host, Query, Subject, turns_of, with_peers};
use crate::bench::puppet::quote;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, millis};
use crate::wait;

const SESSIONS: usize = 10;

/// Time for a program whose terminal was hung up to end.
const HANG_UP: Duration = Duration::from_millis(500);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { history_lines, slow_rounds, .. } = bench.sizes;
    let mut alive = Row::new(
        format!("sessions of {SESSIONS} alive after `kill -9` of the server"),
        Target::Exactly(SESSIONS as f64),
    );
    let mut recovery = Row::new("ms from that kill until all are listed again", Target::None);
    let lines = bench.coloured_lines(history_lines)?;

    let subjects = with_peers(Subject::MULTIPLEXERS);
    for turn in turns_of(&subjects, slow_rounds) {
        let mut host = Host::new(subjects[turn], bench)?;
        let pids = host.folder().join("pids");
        let names = host.populate(SESSIONS, &format!("echo $$ >>{}; cat {}", quote(&pids), quote(&lines)))?;

        let start = Instant::now();
        kill_process(Pid::from_raw(host.daemons[0]).context("the server has no pid")?, Signal::KILL)?;
        if host.subject == Subject::Fm {
            // `fm ls` starts no daemon, so this times deckd's own recovery.
            wait::until("deckd to list its sessions again", || {
                Ok(host.ask(Query::List).is_ok_and(|(text, _)| names.iter().all(|name| text.contains(name))))
            })?;
            recovery.add(host.subject, millis(start.elapsed()));
        }

        wait::sleep(HANG_UP)?;
        let pids = std::fs::read_to_string(pids)?;
        let count = pids.lines().filter(|pid| pid.parse().is_ok_and(testkit::process::is_alive)).count();
        alive.add(host.subject, count as f64);
    }
    Ok(vec![alive, recovery])
}
