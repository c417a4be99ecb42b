//! Every byte that Claude Code writes during one turn: a Bash call, then a long Markdown reply.

use std::time::Duration;

use anyhow::Result;
use testkit::{Size, Terminal, World, claude_code, json};

use crate::wait;

const PROMPT: &str = "Why does service.log have so many errors?";
const REPLY: &str = include_str!("tour.md");
/// Words that are on the screen once the reply has streamed in.
const LAST_WORDS: &str = "That is the whole plan.";
/// Claude Code ignores keys for a moment after it opens a dialog.
const DIALOG_PAUSE: Duration = Duration::from_secs(1);

pub fn record(inline: bool) -> Result<Vec<u8>> {
    let mut world = super::take::world();
    if inline {
        world.set_env("CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN", "1");
    }
    prepare(&world);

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
    terminal.wait_for_text(LAST_WORDS);
    claude_code::wait_until_idle(&terminal);
    // The last frame is then whole.
    wait::sleep(Duration::from_millis(500))?;
    Ok(terminal.screen(|screen| screen.raw().to_vec()))
}

fn prepare(world: &World) {
    let levels = ["INFO", "INFO", "WARN", "INFO", "ERROR", "ERROR", "INFO"];
    world.write("repo/service.log", levels.map(|level| format!("{level} GET /orders\n")).concat());
    let command = "cut -d' ' -f1 service.log | sort | uniq -c | tee counts.txt";
    let steps = json!([
        {
            "text": "I will count the log's lines by level first.",
            "tool": "Bash",
            "input": {"command": command, "description": "Count log lines by level"},
            "delay": 1.0,
        },
        {"text": REPLY, "delay": 1.0, "chunk": 12, "chunk_delay": 0.04},
    ]);
    super::take::direct(world, steps);
}
