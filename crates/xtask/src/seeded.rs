//! What the long seeded runs against the real Claude Code have in common.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use testkit::{Size, World};

use crate::wait;
use crate::workspace::{self, Profile};

pub const SIZE: Size = Size { rows: 40, cols: 120 };

#[derive(clap::Args)]
pub struct Options {
    /// Repeat the choices of an earlier run
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Use this binary in place of a fresh debug build
    #[arg(long, value_name = "PATH")]
    fm: Option<PathBuf>,
}

/// The seed fixes the choices, but not the timing.
pub struct Run {
    pub fm: PathBuf,
    pub seed: u64,
    start: Instant,
}

impl Run {
    pub fn begin(Options { seed, fm }: Options, what: &str) -> Result<Run> {
        let fm = fm.map_or_else(|| workspace::build_fm(Profile::Dev), Ok)?;
        let seed = seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
        eprintln!("{what}, with --seed {seed}");
        wait::catch_signals()?;
        Ok(Run { fm, seed, start: Instant::now() })
    }

    pub fn end(self, faults: &[String]) -> Result<()> {
        println!("seed {}, {:.0} s", self.seed, self.start.elapsed().as_secs_f64());
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(())
    }
}

/// The input of an `AskUserQuestion` call.
pub fn question(text: &str, labels: &[&str]) -> Value {
    let options: Vec<Value> =
        labels.iter().map(|label| json!({"label": label, "description": label})).collect();
    json!({"questions": [{"question": text, "header": "DB", "multiSelect": false, "options": options}]})
}

/// `fm ARGS` and what it prints, for the report of a fault.
pub fn show(world: &World, args: &[&str]) -> String {
    format!("$ fm {}\n{}", args.join(" "), world.run(args).stdout)
}
