//! `cargo xtask record`: how Claude Code behaves with no fm around it, kept for the tests of the `claude` crate.

mod scenes;
mod steady;
mod take;
mod tour;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use memchr::memmem;
use testkit::{Output, claude_code};

use self::scenes::SCENES;
use self::take::Take;
use crate::{wait, workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Only these scenes
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(SCENES.iter().map(|it| it.0)))]
    scenes: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    wait::catch_signals()?;
    let (folder, version) = (workspace::root().join("fixtures/claude"), claude_code::version());
    eprintln!("Recording Claude Code {version}");
    let (mut changed, mut stuck) = (Vec::new(), Vec::new());
    let mut keep = |name: &str, text: String| {
        if replace(&folder.join(name), text.as_bytes(), true)? {
            changed.push(name.to_owned());
        }
        anyhow::Ok(())
    };
    for (name, scene) in
        SCENES.iter().filter(|it| args.scenes.is_empty() || args.scenes.contains(&it.0.into()))
    {
        eprintln!("  {name}");
        let mut take = Take::new();
        if let Err(error) = scene(&mut take) {
            wait::check_signals()?;
            stuck.push(format!("{name}: {error:#}"));
        }
        keep(&format!("{name}.json"), take.finish())?;
    }
    if args.scenes.is_empty() {
        let world = take::world();
        keep("help.txt", Output::of(world.command(world.path("bin/claude")).arg("--help")).success() + "\n")?;
        // No two runs of the tour give the same bytes, so it is recorded once for each version.
        let is_new = fs::read_to_string(folder.join("version")).unwrap_or_default().trim() != version;
        for (name, inline) in [("fullscreen.raw", false), ("inline.raw", true)] {
            if stuck.is_empty() && (is_new || !folder.join(name).exists()) {
                eprintln!("  {name}");
                replace(&folder.join(name), &tour::record(inline)?, false)?;
            }
        }
        if stuck.is_empty() {
            keep("version", format!("{version}\n"))?;
        }
    }
    match &changed[..] {
        [] => println!("Nothing changed."),
        _ => println!(
            "Changed: {}.\n`cargo test -p claude` shows whether fm still reads them.",
            changed.join(", ")
        ),
    }
    if !stuck.is_empty() {
        bail!(
            "these scenes did not play to their end; the last moment of each has the screen:\n{}",
            stuck.join("\n")
        );
    }
    Ok(())
}

/// Whether `file` had other contents.
fn replace(file: &Path, bytes: &[u8], show: bool) -> Result<bool> {
    let leak = memmem::find(bytes, workspace::root().as_os_str().as_encoded_bytes());
    ensure!(leak.is_none(), "{} would hold the path of this checkout", file.display());
    if fs::read(file).is_ok_and(|old| old == bytes) {
        return Ok(false);
    }
    let new = file.with_added_extension("new");
    fs::write(&new, bytes).with_context(|| format!("cannot write {}", new.display()))?;
    if show && file.exists() {
        let diff =
            ["--no-pager", "diff", "--no-index", "--unified=1", r#"--word-diff-regex=[^ ,:{}"]+|."#, "--"];
        Command::new("git").args(diff).args([file, &new]).status().context("cannot run git")?;
    }
    fs::rename(new, file)?;
    Ok(true)
}
