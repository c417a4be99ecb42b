//! What it costs to carry a stream from a program to the terminal, or to nobody.
//!
//! One session prints the stream once a round, and a round's CPU time runs from the end of the round before.
//! So work that a multiplexer puts off is counted later rather than lost.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::bench::host::{Host, Subject, turns_of, with_peers};
use crate::bench::puppet::{Puppet, quote};
use crate::bench::report::{Row, Target};
use crate::bench::streams::Stream;
use crate::bench::terminal::Terminal;
use crate::bench::{Bench, millis};

/// The targets for CPU time and wall time.
fn targets(stream: Stream) -> (Target, Target) {
    let (cpu, wall) = match stream {
        Stream::Plain => (0.4, 0.7),
        Stream::Colour => (0.2, 0.33),
        Stream::Redraw => (0.33, 0.5),
        // The recordings change with Claude Code's version, so they only have to beat tmux.
        Stream::ClaudeFullscreen | Stream::ClaudeInline => (1.0, 1.0),
    };
    (Target::Ratio(cpu), Target::Ratio(wall))
}

pub fn attached(bench: &Bench) -> Result<Vec<Row>> {
    let (mut cpus, mut walls, mut volumes) = (Vec::new(), Vec::new(), Vec::new());
    let subjects = with_peers(Subject::ALL);
    for stream in Stream::ALL {
        let (file, name) = input(bench, stream)?;
        let (cpu_target, wall_target) = targets(stream);
        let mut cpu = Row::new(format!("CPU ms, attached: {name}"), cpu_target);
        let mut wall = Row::new(format!("wall ms, attached: {name}"), wall_target);
        // Both may redraw in place of passing everything on. This shows how much of the wall time that explains.
        let mut volume = Row::new(format!("MB that reach the terminal: {name}"), Target::None);

        let mut players = Vec::new();
        for mut host in bench.hosts(&subjects)? {
            let puppet = host.puppet()?;
            let terminal = host.open(&puppet.script())?;
            players.push((Player::new(host, puppet, Some(&terminal))?, terminal));
        }
        for (number, turn) in turns_of(&subjects, bench.sizes.rounds).enumerate() {
            let (player, terminal) = &mut players[turn];
            let subject = player.host.subject;
            let start = Instant::now();
            let marker = player.play(&file, number)?;
            let bytes = terminal.race_to(&marker)?;
            wall.add(subject, millis(start.elapsed()));
            volume.add(subject, bytes as f64 / 1e6);
            terminal.watch(Duration::from_millis(20))?;
            let used = player.finish()?;
            if subject != Subject::Bare {
                cpu.add(subject, millis(used));
            }
        }
        cpus.push(cpu);
        walls.push(wall);
        volumes.push(volume);
    }
    Ok([cpus, walls, volumes].into_iter().flatten().collect())
}

pub fn detached(bench: &Bench) -> Result<Vec<Row>> {
    let (mut rows, subjects) = (Vec::new(), with_peers(Subject::MULTIPLEXERS));
    for stream in Stream::ALL {
        let (file, name) = input(bench, stream)?;
        let mut cpu = Row::new(format!("CPU ms, detached: {name}"), targets(stream).0);
        let mut players = Vec::new();
        for mut host in bench.hosts(&subjects)? {
            let puppet = host.puppet()?;
            host.start(&puppet.script())?;
            players.push(Player::new(host, puppet, None)?);
        }
        for (number, turn) in turns_of(&subjects, bench.sizes.rounds).enumerate() {
            let player = &mut players[turn];
            player.play(&file, number)?;
            cpu.add(player.host.subject, millis(player.finish()?));
        }
        rows.push(cpu);
    }
    Ok(rows)
}

/// The stream as a file, and its name in the table.
fn input(bench: &Bench, stream: Stream) -> Result<(PathBuf, String)> {
    let mb = bench.sizes.stream_mb;
    Ok((bench.input("stream", &stream.bytes(mb * 1_000_000)?)?, format!("{mb} MB {}", stream.name())))
}

struct Player {
    puppet: Puppet,
    host: Host,
    processes: Vec<i32>,
    cpu: Duration,
}

impl Player {
    fn new(host: Host, puppet: Puppet, terminal: Option<&Terminal>) -> Result<Self> {
        let processes = host.processes(terminal);
        Ok(Self { cpu: host.settle(&processes)?, puppet, host, processes })
    }

    /// Starts printing the file. Returns the marker that follows it, which no earlier round has shown.
    fn play(&mut self, file: &Path, number: usize) -> Result<String> {
        let marker = format!("@end-{number}@");
        // Twice, since a multiplexer may put its own sequences in the middle of one.
        self.puppet.cue(&format!(r"cat {}; printf '\033[m\n{marker}\n{marker}\n'", quote(file)))?;
        Ok(marker)
    }

    /// Waits for the round's work to end, and returns its CPU time.
    fn finish(&mut self) -> Result<Duration> {
        self.puppet.finish()?;
        let before = std::mem::replace(&mut self.cpu, self.host.settle(&self.processes)?);
        Ok(self.cpu - before)
    }
}
