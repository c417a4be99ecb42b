//! `cargo xtask fuzz`: the targets of `crates/fuzz` under libFuzzer, one after the other.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::workspace;

/// What cargo-fuzz passes, less the sanitizer, which needs a nightly compiler.
const INSTRUMENT: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
/// An input that takes more seconds or megabytes than these is a fault.
const LIMITS: [&str; 3] = ["-max_len=1024", "-timeout=20", "-rss_limit_mb=1024"];

#[derive(clap::Args)]
pub struct Args {
    /// [default: all]
    targets: Vec<String>,
    /// For each target
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

struct Outcome {
    runs: u64,
    edges: u64,
    faults: usize,
}

pub fn run(Args { targets, seconds }: Args) -> Result<()> {
    let folder = workspace::root().join("target/fuzz");
    let (engine, work) = (build(&folder)?, folder.join("work"));
    let listed = Command::new(&engine).env("FUZZ_FOLDER", &work).output()?;
    ensure!(listed.status.success(), "cannot write the seeds to {}", work.display());
    let all: Vec<String> = String::from_utf8(listed.stdout)?.lines().map(String::from).collect();
    if let Some(unknown) = targets.iter().find(|it| !all.contains(it)) {
        bail!("there is no target {unknown}; there are {}", all.join(", "));
    }
    println!("| Target | Runs in {seconds} s | Edges covered | Faults |\n|---|--:|--:|--:|");
    let mut all_faults = 0;
    for name in if targets.is_empty() { all } else { targets } {
        let Outcome { runs, edges, faults } = fuzz(&engine, &name, &work.join(&name), seconds)?;
        println!("| {name} | {runs} | {edges} | {faults} |");
        all_faults += faults;
    }
    ensure!(all_faults == 0, "mend each fault, and add its input as a line of crates/fuzz/seeds/TARGET.txt");
    Ok(())
}

fn build(folder: &Path) -> Result<PathBuf> {
    // With a target named, build scripts and macros are not instrumented.
    let host = Command::new("rustc").args(["--print", "host-tuple"]).output().context("cannot run rustc")?;
    let host = String::from_utf8(host.stdout)?.trim().to_owned();
    let status = workspace::cargo()
        .args(["build", "--package", "fuzz", "--features", "engine", "--bin", "engine", "--target", &host])
        .arg("--target-dir")
        .arg(folder)
        .envs([("RUSTFLAGS", INSTRUMENT), ("CARGO_PROFILE_DEV_OPT_LEVEL", "1")])
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "the fuzzer does not build; it needs a C++ compiler");
    Ok(folder.join(host).join("debug/engine"))
}

/// The corpus stays in `folder`, so that each run goes on from the last.
fn fuzz(engine: &Path, name: &str, folder: &Path, seconds: u32) -> Result<Outcome> {
    let output = Command::new(engine)
        .current_dir(folder)
        .env("FUZZ_TARGET", name)
        .args(["corpus", "-dict=words", "-print_final_stats=1", "-entropic_scale_per_exec_time=1"])
        .args(LIMITS)
        .arg(format!("-max_total_time={seconds}"))
        .stderr(File::create(folder.join("log"))?)
        .output()?;
    let log = String::from_utf8_lossy(&fs::read(folder.join("log"))?).into_owned();
    let last = |label| log.rsplit_once(label)?.1.split_whitespace().next()?.parse().ok();
    let found = String::from_utf8_lossy(&output.stdout);
    eprint!("{found}");
    let has_died = !output.status.success();
    if has_died {
        eprintln!("fault: too slow, too large or a crash; the log and the input are in {}", folder.display());
    }
    Ok(Outcome {
        runs: last("number_of_executed_units:").unwrap_or(0),
        edges: last(" cov:").unwrap_or(0),
        faults: found.lines().filter(|it| it.starts_with("fault: ")).count() + usize::from(has_died),
    })
}
