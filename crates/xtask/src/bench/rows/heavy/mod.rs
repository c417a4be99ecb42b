//! Every command, tool and hook, in turns on three fleets: a new one, a heavy one, and between them one that has the
//! heavy one's live sessions and no past.

mod board;
mod cases;
mod steps;

use std::fmt::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use self::cases::{Case, Kind};
use self::steps::Player;
use crate::bench::fleets::{Fleet, Past, Scale};
use crate::bench::report::{figure, median};
use crate::bench::{Bench, millis, process, turns};

/// The past may add this share to what shows the present, and this many ms, which is the noise in a commit to disk.
const SLACK: (f64, f64) = (0.2, 1.0);
/// A case begins no further round after this long.
const PATIENCE: Duration = Duration::from_millis(1200);

pub fn measure(bench: &Bench) -> Result<String> {
    let (heavy, rounds, start) = (bench.sizes.heavy, bench.sizes.rounds, Instant::now());
    // One round shows only that the cases work, which one fleet does too.
    let scales = &[heavy.newly(), heavy.without_past(), heavy][if rounds == 1 { 2 } else { 0 }..];
    let build = |&scale| Player::new(Fleet::build(bench, scale)?);
    let mut players = scales.iter().map(build).collect::<Result<Vec<_>>>()?;
    players.iter().try_for_each(|it| check_is_whole(&it.fleet))?;
    eprintln!("built the fleets in {:.1} s", start.elapsed().as_secs_f64());

    let Scale { live, ended, events, megabytes, files } = heavy;
    let mut table = format!(
        "Heavy is {live} live sessions, {ended} ended ones, {events} events, {megabytes} MB of history and transcripts, \
         and {files} files in `large`. The target is {} times the figure with no past, and {} ms.\n\n\
         | ms for | new | {live} live, no past | heavy | heavy / new | heavy / no past | result |\n\
         |---|--:|--:|--:|--:|--:|---|\n",
        1.0 + SLACK.0,
        SLACK.1,
    );
    let memory = players.iter().map(|it| Ok(process::pss(&it.fleet.host.daemons)? as f64 / 1e6));
    let memory = memory.collect::<Result<Vec<_>>>()?;
    let past = &players.last().context("no fleet")?.fleet.past;
    table += &line("MB of deckd's memory", &memory, &Kind::Per("session".into()), past, "KB")?;
    let mut failures = String::new();
    for case in cases::all()?.iter().filter(|it| it.kind != Kind::Out) {
        match time(case, &mut players, rounds) {
            Ok(times) => {
                let past = &players.last().context("no fleet")?.fleet.past;
                table += &line(&format!("`{}`", case.label()), &times, &case.kind, past, "µs")?;
            }
            Err(error) => write!(failures, "\n{}: {error:#}", case.label())?,
        }
        crate::wait::check_signals()?;
    }
    ensure!(failures.is_empty(), "after\n{table}\nthese cases failed:{failures}");
    Ok(table)
}

/// The median on each fleet.
fn time(case: &Case, players: &mut [Player], rounds: usize) -> Result<Vec<f64>> {
    let (mut samples, start) = (vec![Vec::new(); players.len()], Instant::now());
    for (index, turn) in turns(players.len(), 2 * rounds - 1).enumerate() {
        if index % players.len() == 0 && start.elapsed() > PATIENCE {
            break;
        }
        samples[turn].push(millis(players[turn].play(case)?));
    }
    Ok(samples.into_iter().filter_map(median).collect())
}

/// `small` is a thousandth of the figures' unit.
fn line(label: &str, figures: &[f64], kind: &Kind, past: &Past, small: &str) -> Result<String> {
    let [new, busy, heavy] = *figures else {
        return Ok(format!("| {label} | | | {} | | | |\n", figure(figures[0])));
    };
    let result = match kind {
        Kind::Now if heavy <= busy * (1.0 + SLACK.0) + SLACK.1 => "met".into(),
        Kind::Now => "MISSED".into(),
        Kind::Per(item) => {
            format!("{} {small} per {item}", figure((heavy - busy) * 1e3 / count(past, item)? as f64))
        }
        Kind::Files | Kind::Out => String::new(),
    };
    let cells = [new, busy, heavy].map(figure).join(" | ");
    Ok(format!("| {label} | {cells} | {:.1} | {:.1} | {result} |\n", heavy / new, heavy / busy))
}

fn count(past: &Past, item: &str) -> Result<usize> {
    Ok(match item {
        "session" => past.scale.ended,
        "task" | "change" => past.tasks(),
        "order" => past.orders(),
        "message" => past.messages(),
        "request" => past.requests(),
        "MB" => past.scale.megabytes,
        _ => bail!("the past has no {item}"),
    })
}

/// That deckd reads what was written for it.
fn check_is_whole(Fleet { host, past, .. }: &Fleet) -> Result<()> {
    for (command, item) in [
        ("ls", "session"),
        ("tasks", "task"),
        ("train", "change"),
        ("messages", "message"),
        ("audit", "request"),
        ("budget", "order"),
    ] {
        let listed = host.time(&[command, "--all"])?.0.lines().count();
        ensure!(listed >= count(past, item)?, "`fm {command}` lacks some of the past: it has {listed} lines");
    }
    for command in ["events", "logs", "transcript"] {
        ensure!(
            host.time(&[command, &past.id(0).to_string()])?.0.len() > 100,
            "`fm {command}` lacks the past"
        );
    }
    Ok(())
}
