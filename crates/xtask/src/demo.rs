//! `cargo xtask demo`: `fm claude` on the person's own terminal, in a throwaway world with a scripted model.

use std::io::IsTerminal;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use testkit::World;

use crate::workspace::{self, Profile};
use crate::{tour, wait};

const FIRST_PROMPT: &str = "This is a demo with a scripted model. Ctrl-] then d detaches, at any time.";

const HINT: &str = "\
This shell is in a throwaway world. Try `fm ls`, `fm attach repo-1`, `fm screen repo-1` or `fm run -- top`.
`exit` ends its sessions and removes it.";

pub fn run() -> Result<()> {
    ensure!(std::io::stdin().is_terminal(), "the demo is interactive: run it in a terminal");
    let fm = workspace::build_fm(Profile::Dev)?;
    eprintln!("Preparing Claude Code {} (npm fetches it the first time)", testkit::claude_code::VERSION);
    let mut world = World::new(fm).with_claude();
    wait::catch_signals()?;
    tour::prepare(&world);
    // Empty, where the person has none, in place of what the world assumes for its own terminals.
    for name in ["TERM", "COLORTERM"] {
        world.set_env(name, std::env::var_os(name).unwrap_or_default());
    }
    // A TERM such as xterm-kitty may be described only there.
    if let Some(terminfo) = std::env::var_os("TERMINFO") {
        world.set_env("TERMINFO", terminfo);
    }

    interact(&mut world.fm(&["claude", FIRST_PROMPT]))?;
    println!("\n{HINT}");
    let (shell, flag) = which::which("bash").map_or(("sh".into(), "-i"), |bash| (bash, "--norc"));
    interact(world.command(shell).arg(flag).env("PS1", "fm-demo$ "))
}

/// Runs a command on this terminal until it ends, however it does, or until a signal ends the demo.
fn interact(command: &mut Command) -> Result<()> {
    let mut child = command.spawn()?;
    while child.try_wait()?.is_none() {
        if let Err(interrupted) = wait::sleep(Duration::from_millis(50)) {
            // A hang-up ends both fm and a shell, and lets them put the terminal back first.
            rustix::process::kill_process(rustix::process::Pid::from_child(&child), testkit::Signal::HUP)?;
            child.wait()?;
            return Err(interrupted);
        }
    }
    Ok(())
}
