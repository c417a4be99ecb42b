//! `cargo xtask demo`: the board on the person's own terminal, over a throwaway fleet with a scripted model.

mod director;
mod scenes;
pub mod stage;
mod team;

use std::io::IsTerminal;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use testkit::Size;

use crate::wait;

pub fn run() -> Result<()> {
    ensure!(std::io::stdin().is_terminal(), "the demo is interactive: run it in a terminal");
    let window = rustix::termios::tcgetwinsize(std::io::stdin())?;
    let world = stage::set(Size { rows: window.ws_row, cols: window.ws_col }, None)?;
    let mut board = stage::fm(&world, &[]);
    // The person's terminal, in place of the world's. A TERM such as xterm-kitty may need TERMINFO.
    for name in ["TERM", "COLORTERM", "TERMINFO", "NO_COLOR"] {
        match std::env::var_os(name) {
            Some(value) => board.env(name, value),
            None => board.env_remove(name),
        };
    }
    interact(&mut board)?;
    drop(world);
    eprintln!("The demo's sessions and files are gone. Outside the demo, sessions run on when you leave.");
    Ok(())
}

/// Runs the board on this terminal until it ends, or until a signal ends the demo.
fn interact(board: &mut Command) -> Result<()> {
    let mut child = board.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "the board ended with {status}");
            return Ok(());
        }
        // Ctrl-Z stops only the board, and the shell takes the terminal back once its own child has stopped.
        if testkit::process::inspect(child.id()).stat().is_ok_and(|stat| stat.state == 'T') {
            signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        }
        if let Err(interrupted) = wait::sleep(Duration::from_millis(50)) {
            // A hang-up lets it put the terminal back first.
            rustix::process::kill_process(rustix::process::Pid::from_child(&child), testkit::Signal::HUP)?;
            child.wait()?;
            return Err(interrupted);
        }
    }
}
