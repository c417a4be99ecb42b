//! `cargo xtask tiers`: how well the classifier does on labelled cases.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fleet::tier::Tier;
use protocol::Paths;
use protocol::tiering::Tiers;
use serde::Deserialize;
use serde_json::Value;

const TIERS: [Tier; 3] = [Tier::Safe, Tier::Caution, Tier::Destructive];

#[derive(clap::Subcommand)]
pub enum Task {
    /// Print the confusion matrix for files of {"tool", "input", "tier", "may_be"} lines
    Score {
        /// Also print each case that got another tier
        #[arg(long)]
        misses: bool,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
}

#[derive(Deserialize)]
struct Case {
    tool: String,
    input: Value,
    tier: Tier,
    may_be: Option<Tier>,
}

pub fn run(Task::Score { misses, files }: Task) -> Result<()> {
    files.iter().try_for_each(|file| score(file, misses))
}

/// In an empty repository, with the shipped entries alone.
fn score(file: &Path, shows_misses: bool) -> Result<()> {
    let home = tempfile::tempdir()?;
    let (home, repo) = (home.path(), home.path().join("src/app"));
    std::fs::create_dir_all(repo.join(".git"))?;
    let paths = Paths { state: home.join(".local/state/fm"), settings: home.join(".config/fm/config.toml") };
    let text = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let (tiers, mut given, mut right, mut falsely_safe) = (Tiers::shipped(), [[0; 3]; 3], [0; 3], 0);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let case: Case =
            serde_json::from_str(line).with_context(|| format!("{}, line {number}", file.display()))?;
        let verdict = tiers.classify(&paths, &case.tool, &case.input, &repo, home);
        let is_right = verdict.tier == case.tier || Some(verdict.tier) == case.may_be;
        given[case.tier as usize][verdict.tier as usize] += 1;
        right[case.tier as usize] += usize::from(is_right);
        falsely_safe += usize::from(!is_right && verdict.tier == Tier::Safe);
        if shows_misses && !is_right {
            let Case { tool, input, tier, .. } = case;
            println!(
                "{number}: {} as {}: {tool} {input}\n    {}",
                tier.word(),
                verdict.tier.word(),
                verdict.why
            );
        }
    }
    println!(
        "{}\n\n| label | safe | caution | destructive | right, with `may_be` |\n|---|--:|--:|--:|--:|",
        file.display()
    );
    for ((tier, row @ [safe, caution, destructive]), right) in TIERS.into_iter().zip(given).zip(right) {
        let all: usize = row.iter().sum();
        let percent = 100.0 * right as f64 / all.max(1) as f64;
        println!(
            "| {} | {safe} | {caution} | {destructive} | {right} of {all}, {percent:.1}% |",
            tier.word()
        );
    }
    println!("\nFalsely safe: {falsely_safe}\n");
    Ok(())
}
