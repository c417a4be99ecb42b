//! The time to classify a request: in a process that keeps running, and in a new one.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use testkit::World;

use crate::bench::host::Subject;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, millis};
use crate::workspace;

const COMMAND: &str = "git diff --stat && cargo test 2>&1 | tail -20";

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let world = World::new(&bench.fm);
    let mut child = world.fm(&["tier", "--jsonl"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().context("no pipe")?;
    let mut output = BufReader::new(child.stdout.take().context("no pipe")?);
    let mut ask = |line: &str| -> Result<f64> {
        let (line, mut answer, start) = (format!("{line}\n"), String::new(), Instant::now());
        input.write_all(line.as_bytes())?;
        output.read_line(&mut answer)?;
        ensure!(answer.contains("\"tier\""), "fm tier answered {answer:?}");
        Ok(millis(start.elapsed()))
    };
    let cases = std::fs::read_to_string(workspace::root().join("fixtures/tiers/sample.jsonl"))?;
    let bash = |command: String| json!({"tool": "Bash", "input": {"command": command}}).to_string();
    let huge =
        [bash("ls; ".repeat(1 << 18)), bash(format!("{}ls{}", "echo $(".repeat(1000), ")".repeat(1000)))];

    let mut rows = [
        Row::new("ms to classify a request, through a pipe, p99", Target::Below(1.0)),
        Row::new("ms to classify a command of 1 MB", Target::Below(50.0)),
        Row::new("ms to classify a command nested 1,000 deep", Target::Below(50.0)),
        Row::new("ms that classifying adds to a new process", Target::Below(1.0)),
    ];
    for _ in 0..bench.sizes.rounds {
        let mut times = cases.lines().map(&mut ask).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        rows[0].add(Subject::Fm, times[times.len() * 99 / 100]);
        rows[1].add(Subject::Fm, ask(&huge[0])?);
        rows[2].add(Subject::Fm, ask(&huge[1])?);
    }
    drop(input);
    child.wait()?;

    let time = |args: &[&str]| -> Result<f64> {
        let (mut command, start) = (world.fm(args), Instant::now());
        ensure!(command.output()?.status.success(), "fm {} failed", args[0]);
        Ok(millis(start.elapsed()))
    };
    for _ in 0..bench.sizes.rounds * bench.sizes.repeats {
        rows[3].add(Subject::Fm, time(&["tier", "--", COMMAND])? - time(&["config", "get", "history.days"])?);
    }
    Ok(rows.into())
}
