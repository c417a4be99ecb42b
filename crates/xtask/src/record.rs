//! `cargo xtask record`: what the pinned Claude Code writes to a terminal during one turn.

use std::time::Duration;

use anyhow::{Result, ensure};
use memchr::memmem;
use testkit::{Size, Terminal, World, claude_code};

use crate::{tour, wait, workspace};

const PROMPT: &str = "Why does service.log have so many errors?";

/// Claude Code ignores keys for a moment after it opens a dialog.
const DIALOG_PAUSE: Duration = Duration::from_secs(1);

pub fn run() -> Result<()> {
    wait::catch_signals()?;
    let folder = workspace::root().join("fixtures/claude");
    std::fs::create_dir_all(&folder)?;
    for (name, inline) in [("fullscreen.raw", false), ("inline.raw", true)] {
        let bytes = record(inline)?;
        let leak = memmem::find(&bytes, workspace::root().as_os_str().as_encoded_bytes());
        ensure!(leak.is_none(), "{name} would hold the path of this checkout");
        std::fs::write(folder.join(name), &bytes)?;
        println!("fixtures/claude/{name}: {} bytes of Claude Code {}", bytes.len(), claude_code::VERSION);
    }
    Ok(())
}

fn record(inline: bool) -> Result<Vec<u8>> {
    // Claude Code runs bare here, so the world's `fm` need not exist.
    let mut world = World::new("unused").with_claude();
    if inline {
        world.set_env("CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN", "1");
    }
    tour::prepare(&world);

    let terminal = Terminal::spawn(world.command(world.path("bin/claude")), Size { rows: 40, cols: 120 });
    claude_code::wait_until_idle(&terminal);
    for key in PROMPT.chars() {
        terminal.write(key.to_string());
        wait::sleep(Duration::from_millis(40))?;
    }
    terminal.wait_for_text(PROMPT);
    terminal.write("\r");
    terminal.wait_for_text("Do you want to proceed?");
    wait::sleep(DIALOG_PAUSE)?;
    terminal.write("1");
    terminal.wait_for_text(tour::LAST_WORDS);
    claude_code::wait_until_idle(&terminal);
    // The last frame is then whole.
    wait::sleep(Duration::from_millis(500))?;
    Ok(terminal.screen(|screen| screen.raw().to_vec()))
}
