//! `cargo xtask bench`: fm beside tmux and a bare PTY, in one run, taking turns.
//!
//! Each file in `rows/` measures one group of rows and states their targets.

mod bridge;
mod fleets;
mod host;
mod process;
mod project;
mod puppet;
mod report;
mod rows;
mod streams;
mod terminal;
mod transcripts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;
use procfs::Current;
use tempfile::TempDir;

use self::fleets::Scale;
use self::host::{Host, Subject};
use self::rows::{Figures, Group};
use crate::workspace::{self, Profile};

const ROWS: u16 = 40;
const COLS: u16 = 120;

#[derive(clap::Args)]
pub struct Args {
    /// Measure only these rows
    #[arg(long, value_name = "ROW", value_delimiter = ',')]
    only: Vec<Group>,
    /// Take the median of this many rounds [default: 5, and 3 for the slow rows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,
    /// Run everything once at a small size, to check that the benchmark works
    #[arg(long)]
    quick: bool,
    /// Divide the heavy fleet's sizes by this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    shrink: Option<u16>,
    /// Measure this binary in place of a fresh release build
    #[arg(long, value_name = "PATH")]
    fm: Option<PathBuf>,
}

/// How much of everything a run uses.
struct Sizes {
    rounds: usize,
    /// For rows that take seconds a round and vary little.
    slow_rounds: usize,
    stream_mb: usize,
    history_lines: usize,
    transcripts_mb: usize,
    sessions: usize,
    listed: usize,
    crowd: usize,
    stored_tasks: usize,
    decisions: usize,
    automations: usize,
    hosts: usize,
    /// In the large repository.
    files: usize,
    train_files: usize,
    /// Of the heavy fleet.
    heavy: Scale,
    /// Samples a round, for what takes milliseconds.
    repeats: usize,
    idle: Duration,
    stall: Duration,
    /// How long idle links are watched.
    link_idle: Duration,
}

impl Sizes {
    const FULL: Self = Self {
        rounds: 5,
        slow_rounds: 3,
        stream_mb: 8,
        history_lines: 10_000,
        transcripts_mb: 1000,
        sessions: 50,
        listed: 100,
        crowd: 500,
        stored_tasks: 10_000,
        decisions: 10_000,
        automations: 1000,
        hosts: 10,
        files: 10_000,
        train_files: 50_000,
        heavy: Scale { live: 500, ended: 20_000, events: 1_000_000, megabytes: 5000, files: 100_000 },
        repeats: 10,
        idle: Duration::from_secs(5),
        stall: Duration::from_secs(6),
        link_idle: Duration::from_secs(60),
    };

    const QUICK: Self = Self {
        rounds: 1,
        slow_rounds: 1,
        stream_mb: 1,
        history_lines: 500,
        transcripts_mb: 10,
        sessions: 5,
        listed: 10,
        crowd: 20,
        stored_tasks: 200,
        decisions: 200,
        automations: 10,
        hosts: 2,
        files: 200,
        train_files: 200,
        heavy: Scale { live: 6, ended: 100, events: 2000, megabytes: 4, files: 100 },
        repeats: 3,
        idle: Duration::from_millis(500),
        stall: Duration::from_millis(500),
        link_idle: Duration::from_secs(1),
    };
}

/// What every row needs: the programs to compare, the sizes, and a folder for input files.
struct Bench {
    fm: PathBuf,
    tmux: PathBuf,
    sizes: Sizes,
    inputs: TempDir,
}

impl Bench {
    /// A fresh, empty server for each subject.
    fn hosts(&self, subjects: &[Subject]) -> Result<Vec<Host>> {
        subjects.iter().map(|&subject| Host::new(subject, self)).collect()
    }

    fn input(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.inputs.path().join(name);
        std::fs::write(&path, bytes)?;
        Ok(path)
    }

    fn coloured_lines(&self, count: usize) -> Result<PathBuf> {
        self.input(&format!("{count}-lines"), &streams::coloured_lines(count))
    }
}

/// Indexes into `players` for that many rounds, each round starting one further along.
fn turns(players: usize, rounds: usize) -> impl Iterator<Item = usize> {
    (0..rounds).flat_map(move |round| (0..players).map(move |turn| (round + turn) % players))
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn p95(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() * 95 / 100]
}

pub fn run(args: Args) -> Result<()> {
    let tmux =
        which::which("tmux").context("the benchmark compares fm with tmux: install tmux 3.2 or later")?;
    let fm = match &args.fm {
        Some(path) => path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?,
        None => workspace::build_fm(Profile::Release)?,
    };
    let mut sizes = if args.quick { Sizes::QUICK } else { Sizes::FULL };
    if let Some(rounds) = args.rounds {
        (sizes.rounds, sizes.slow_rounds) = (rounds.into(), rounds.into());
    }
    sizes.heavy = sizes.heavy.over(args.shrink.unwrap_or(1).into());
    crate::wait::catch_signals()?;
    raise_file_limit()?;
    let bench = Bench { fm, tmux, sizes, inputs: TempDir::new()? };

    let (mut rows, mut tables, mut failure) = (Vec::new(), Vec::new(), None);
    for group in Group::value_variants().iter().filter(|g| args.only.is_empty() || args.only.contains(g)) {
        let (name, start) = (format!("{group:?}").to_lowercase(), Instant::now());
        match group.measure(&bench) {
            Ok(Figures::Rows(measured)) => rows.extend(measured),
            Ok(Figures::Table(table)) => tables.push(table),
            Err(error) => {
                failure = Some(error.context(format!("cannot measure `{name}`")));
                break;
            }
        }
        eprintln!("measured {name} in {:.1} s", start.elapsed().as_secs_f64());
    }

    println!("{}", setting(&bench)?);
    if args.quick {
        println!("A quick run: the targets are set for the full sizes, so these results mean little.");
    }
    let shared = (!rows.is_empty()).then(|| report::table(&rows));
    shared.iter().chain(&tables).for_each(|table| print!("\n{table}"));
    failure.map_or(Ok(()), Err)
}

/// The servers inherit the limit, and 500 sessions need more than the usual 1,024 descriptors.
fn raise_file_limit() -> Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let maximum = getrlimit(Resource::Nofile).maximum;
    Ok(setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?)
}

/// The hardware and versions that the figures belong to.
fn setting(bench: &Bench) -> Result<String> {
    let version = |program: &Path, flag| -> Result<String> {
        let output = Command::new(program).arg(flag).output()?;
        Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned())
    };
    let peer = |(subject, _): (Subject, _)| {
        let flag = if subject == Subject::Shpool { "version" } else { "--version" };
        Some(version(&subject.installed()?, flag).map(|it| it + ", "))
    };
    let peers = host::PEERS.into_iter().filter_map(peer).collect::<Result<String>>()?;
    let cpus = procfs::CpuInfo::current()?;
    let kernel = procfs::KernelVersion::current()?;
    Ok(format!(
        "{} ({}), {} cores, {:.0} GiB, Linux {}.{}.\n\
         {peers}{} and {}, through a {COLS}x{ROWS} PTY. Medians; rounds: {}, and {} for memory, stall and crash.",
        cpus.model_name(0).unwrap_or("Unknown CPU"),
        std::env::consts::ARCH,
        std::thread::available_parallelism()?,
        procfs::Meminfo::current()?.mem_total as f64 / f64::from(1 << 30),
        kernel.major,
        kernel.minor,
        version(&bench.fm, "--version")?,
        version(&bench.tmux, "-V")?,
        bench.sizes.rounds,
        bench.sizes.slow_rounds,
    ))
}
