//! `fm search` beside ripgrep, over made-up transcripts with the shape of Claude Code's.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use jiff::Timestamp;
use testkit::World;

use crate::bench::host::Subject;
use crate::bench::report::{Row, Target};
use crate::bench::transcripts::{COMMON, NOW, turn};
use crate::bench::{Bench, millis, turns};
use crate::wait;

const PROJECTS: &str = "home/.claude/projects";

/// In one prompt of every tenth conversation.
const RARE: &str = "quokka";

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let Ok(rg) = which::which("rg") else {
        eprintln!("skipped search: it compares fm with ripgrep, and `rg` is not on PATH");
        return Ok(Vec::new());
    };
    let (world, megabytes) = (World::new(&bench.fm), bench.sizes.transcripts_mb);
    write_transcripts(&world, megabytes)?;
    world.ok(&["daemon", "start"]);

    let mut rows = Vec::new();
    for (what, word, limit) in [
        ("a rare word", RARE, &[][..]),
        ("a common word", COMMON, &[]),
        ("every hit of a common word", COMMON, &["--limit", "0"]),
    ] {
        let mut commands = [world.command(&rg), world.fm(&["search", word])];
        commands[0].args(["--no-config", "--no-ignore", "--smart-case", word]).arg(world.path(PROJECTS));
        commands[1].args(limit);
        let mut times = [Vec::new(), Vec::new()];
        for turn in turns(commands.len(), bench.sizes.rounds) {
            times[turn].push(time(&mut commands[turn])?);
        }
        let [ripgrep, fm] = times.map(|mut times| {
            times.sort();
            millis(times[times.len() / 2])
        });
        let label = format!("search {megabytes} MB for {what}: {fm:.0} ms, over ripgrep's {ripgrep:.0} ms");
        let mut row = Row::new(label, Target::Below(2.0));
        row.add(Subject::Fm, fm / ripgrep);
        rows.push(row);
    }
    Ok(rows)
}

/// Output goes to a pipe, as ripgrep does less when it sees `/dev/null`.
fn time(command: &mut Command) -> Result<Duration> {
    wait::check_signals()?;
    let start = Instant::now();
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let printed = std::io::copy(child.stdout.as_mut().context("no pipe")?, &mut std::io::sink())?;
    ensure!(child.wait()?.success() && printed > 0, "{:?} failed or found nothing", command.get_program());
    Ok(start.elapsed())
}

/// Conversations of 0.1 to 2 MB, an hour apart, in 20 projects.
fn write_transcripts(world: &World, megabytes: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0x666d);
    // Making each turn afresh would take minutes in a debug build.
    let turns: Vec<String> = (0..200).map(|_| turn(&mut rng, "")).collect();
    let (mut left, mut number) = (megabytes * 1_000_000, 0);
    while left > 0 {
        wait::check_signals()?;
        let id = format!("{:08x}-0000-4000-8000-{number:012x}", rng.u32(..));
        let path = world.write(format!("{PROJECTS}/-src-project-{}/{id}.jsonl", number % 20), "");
        let mut file = BufWriter::new(File::create(path)?);
        let mut now = SystemTime::now() - Duration::from_secs(3600 * (number + 1));
        let mut size = rng.usize(100_000..2_000_000).min(left);
        let mut first = (number % 10 == 0).then(|| turn(&mut rng, RARE));
        while size > 0 {
            now += Duration::from_secs(5);
            let first = first.take();
            let turn = first.as_ref().unwrap_or(&turns[rng.usize(..turns.len())]);
            let turn = turn.replace(NOW, &format!("{:.3}", Timestamp::try_from(now)?));
            file.write_all(turn.as_bytes())?;
            (size, left) = (size.saturating_sub(turn.len()), left.saturating_sub(turn.len()));
        }
        file.into_inner()?.set_modified(now)?;
        number += 1;
    }
    // Otherwise the disk is busy with them while they are searched.
    Ok(rustix::fs::syncfs(File::open(world.path(PROJECTS))?)?)
}
