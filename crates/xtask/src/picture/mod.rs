//! `cargo xtask picture`: the real board over the demo's fleet, as an SVG.

mod svg;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use testkit::{Size, Terminal};

use crate::demo::stage;
use crate::{wait, workspace};

const WINDOW: Size = Size { rows: 36, cols: 140 };

/// The session to select, and words of its request and of its live screen.
const SUBJECT: &str = "drop-v1";
const SHOWN: [&str; 2] = ["rm deletes files", "what led to this"];

#[derive(clap::Args)]
pub struct Args {
    /// Write this file in place of docs/board.svg
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Use this binary in place of a fresh debug build
    #[arg(long, value_name = "PATH")]
    fm: Option<PathBuf>,
}

pub fn run(Args { out, fm }: Args) -> Result<()> {
    let out = out.unwrap_or_else(|| workspace::root().join("docs/board.svg"));
    let world = stage::set(WINDOW, fm)?;
    let board = Terminal::spawn(stage::fm(&world, &[]), WINDOW);
    let wait_for = |text: &str| {
        wait::until(&format!("{text:?} on the board"), || Ok(board.screen(|it| it.contains(text))))
            .with_context(|| board.screen(|it| it.text()))
    };
    wait_for(SUBJECT)?;
    board.write(format!(":{SUBJECT}\r"));
    SHOWN.into_iter().try_for_each(wait_for)?;
    // Costs and counts of changes follow a moment after the states.
    wait::sleep(Duration::from_secs(2))?;

    let (text, cells) = board.screen(|it| (it.text(), it.appearance().cells));
    let folder = world.path("");
    let name = folder.file_name().context("the world's folder has no name")?.to_string_lossy();
    ensure!(!text.contains(&*name), "the picture would show a temporary path:\n{text}");
    std::fs::write(&out, svg::draw(&cells)).with_context(|| format!("cannot write {}", out.display()))?;
    println!("{}", out.display());
    Ok(())
}
