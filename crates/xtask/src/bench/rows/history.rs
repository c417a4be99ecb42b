//! `fm logs` and `fm screen` beside `tmux capture-pane`.
//!
//! These have no target: fm renders history from stored bytes when asked, which is the price of its small memory.

use anyhow::{Result, ensure};

use crate::bench::host::{Query, Subject};
use crate::bench::puppet::quote;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, millis, turns};

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { rounds, history_lines, .. } = bench.sizes;
    let mut rows = Vec::new();
    for lines in [100, history_lines] {
        let mut logs = Row::new(format!("ms to print the history: {lines} lines"), Target::None);
        let mut screen = Row::new(format!("ms to print the screen: {lines} lines printed"), Target::None);
        let script = format!("cat {}", quote(&bench.coloured_lines(lines)?));
        let mut hosts = bench.hosts(Subject::MULTIPLEXERS)?;
        let names = hosts.iter_mut().map(|host| host.populate(1, &script)).collect::<Result<Vec<_>>>()?;
        for turn in turns(hosts.len(), rounds * 3) {
            let (host, name) = (&hosts[turn], &names[turn][0]);
            let (text, time) = host.ask(Query::Logs(name))?;
            let printed = text.lines().filter(|line| !line.is_empty()).count();
            ensure!(printed == lines, "the history has {printed} of {lines} lines");
            logs.add(host.subject, millis(time));
            screen.add(host.subject, millis(host.ask(Query::Screen(name))?.1));
        }
        rows.extend([logs, screen]);
    }
    Ok(rows)
}
