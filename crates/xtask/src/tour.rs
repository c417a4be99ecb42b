//! The scripted turn that `record` records: a Bash call, then a long Markdown reply.

use testkit::{World, json, scripted};

const REPLY: &str = include_str!("tour.md");

/// Words that are on the screen once the reply has streamed in.
pub const LAST_WORDS: &str = "That is the whole plan.";

/// Makes the model play the tour after the first prompt, whatever that says.
pub fn prepare(world: &World) {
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
    // Claude Code sends this file with the first prompt, which keeps the script off the screen.
    world.write("repo/CLAUDE.md", scripted("For the scripted model:", steps));
}
