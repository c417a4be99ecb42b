//! How long the everyday commands take, from the start of the client's process, with the server running.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::bench::host::{Host, Query, SILENT, Subject, turns_of, with_peers};
use crate::bench::puppet::{READY, quote};
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, millis};
use crate::wait;

const TARGET: Target = Target::Ratio(0.7);

/// Keeps the tail of one sample, such as a new session's start-up, out of the next.
const PAUSE: Duration = Duration::from_millis(10);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { rounds, repeats, history_lines, listed, .. } = bench.sizes;
    let subjects = with_peers(Subject::MULTIPLEXERS);
    let samples = || turns_of(&subjects, rounds * repeats);
    let mut rows = Vec::new();

    // Attaching is over when the screen's last line has been drawn.
    for lines in [20, history_lines] {
        let mut row = Row::new(format!("ms to attach: {lines} lines printed"), TARGET);
        let script = format!("cat {}; echo {READY}", quote(&bench.coloured_lines(lines)?));
        let mut hosts = bench.hosts(&subjects)?;
        let names = hosts.iter_mut().map(|host| host.populate(1, &script)).collect::<Result<Vec<_>>>()?;
        for turn in samples() {
            wait::sleep(PAUSE)?;
            let (mut terminal, time) = hosts[turn].attach(&names[turn][0], READY)?;
            row.add(hosts[turn].subject, millis(time));
            terminal.watch(PAUSE)?;
        }
        rows.push(row);
    }

    let mut list = Row::new(format!("ms to list {listed} sessions"), TARGET);
    let mut hosts = bench.hosts(&subjects)?;
    for host in &mut hosts {
        host.populate(listed, "")?;
    }
    for turn in samples() {
        wait::sleep(PAUSE)?;
        let (text, time) = hosts[turn].ask(Query::List)?;
        ensure!(text.lines().count() >= listed, "sessions are missing from the list:\n{text}");
        list.add(hosts[turn].subject, millis(time));
    }

    let mut start = Row::new("ms to start a session", TARGET);
    hosts = bench.hosts(&subjects)?;
    for turn in samples() {
        wait::sleep(PAUSE)?;
        let (_, time) = hosts[turn].start(SILENT)?;
        start.add(hosts[turn].subject, millis(time));
    }

    // This much of each figure above is the same for both, and pulls their ratio towards 1.
    let mut floor = Row::new("ms to run a shell that does nothing", Target::None);
    let bare = Host::new(Subject::Bare, bench)?;
    for _ in 0..rounds * repeats {
        wait::sleep(PAUSE)?;
        floor.add(bare.subject, millis(bare.time(&["-c", ":"])?.1));
    }

    rows.extend([list, start, floor]);
    Ok(rows)
}
