//! The time from a key press to its echo by `cat` on a raw terminal.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bench::host::{Subject, turns_of, with_peers};
use crate::bench::puppet::READY;
use crate::bench::report::{Row, Target};
use crate::bench::streams::Stream;
use crate::bench::terminal::Terminal;
use crate::bench::{Bench, millis};
use crate::wait;

const QUIET: Target = Target::Ratio(1.0);
const BESIDE_A_FLOOD: Target = Target::Ratio(0.8);
const IN_A_CROWD: Target = Target::Ratio(0.5);

/// Keys that appear in no escape sequence which either multiplexer draws with.
const KEYS: [&str; 4] = ["_", "+", "*", "&"];

/// Long enough for every process to go back to sleep, as they do between a person's keys.
const BETWEEN_KEYS: Duration = Duration::from_millis(5);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let sizes = &bench.sizes;
    let subjects = with_peers(Subject::ALL);
    let mut hosts = bench.hosts(&subjects)?;
    let script = format!("stty raw -echo; printf {READY}; exec cat");
    let mut terminals = hosts.iter_mut().map(|host| host.open(&script)).collect::<Result<Vec<_>>>()?;

    let mut quiet = Row::new("key echo p50 ms: quiet", QUIET);
    for turn in turns_of(&subjects, sizes.rounds) {
        type_keys(&mut terminals[turn], sizes.repeats, |time| quiet.add(hosts[turn].subject, time))?;
    }

    // The flood is another session of the same server, with no client. It runs only in that server's turn.
    let mut flooded = Row::new("key echo p50 ms: beside a flood", BESIDE_A_FLOOD);
    let file = bench.input("flood", &Stream::Colour.bytes(1_000_000)?)?;
    let mut floods = Vec::new();
    for host in &mut hosts {
        let puppet = host.puppet()?;
        host.start(&puppet.script())?;
        floods.push(puppet);
    }
    for turn in turns_of(&subjects, sizes.rounds) {
        let host = &hosts[turn];
        floods[turn].start_flood(&file)?;
        wait::until("the flood to start", || Ok(floods[turn].laps()? > 0))?;
        type_keys(&mut terminals[turn], sizes.repeats, |time| flooded.add(host.subject, time))?;
        floods[turn].stop_flood()?;
        floods[turn].finish()?;
        host.settle(&host.daemons)?;
    }

    let mut crowded = Row::new(format!("key echo p50 ms: among {} sessions", sizes.crowd), IN_A_CROWD);
    // A crowd of zellij's servers would not fit into memory.
    let subjects =
        Vec::from_iter(subjects.into_iter().filter(|it| ![Subject::Bare, Subject::Zellij].contains(it)));
    let mut players: Vec<_> =
        hosts.iter_mut().zip(&mut terminals).filter(|(host, _)| subjects.contains(&host.subject)).collect();
    for (host, _) in &mut players {
        host.populate(sizes.crowd - 2, "")?;
    }
    for turn in turns_of(&subjects, sizes.rounds) {
        let (host, terminal) = &mut players[turn];
        type_keys(terminal, sizes.repeats, |time| crowded.add(host.subject, time))?;
    }
    Ok(vec![quiet, flooded, crowded])
}

pub fn type_keys(terminal: &mut Terminal, repeats: usize, mut record: impl FnMut(f64)) -> Result<()> {
    for key in KEYS.repeat(repeats) {
        terminal.watch(BETWEEN_KEYS)?;
        let start = Instant::now();
        terminal.send(key.as_bytes())?;
        terminal.race_to(key)?;
        record(millis(start.elapsed()));
    }
    Ok(())
}
