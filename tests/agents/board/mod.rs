//! The board in a terminal, worked by keys.

mod answering;
mod automations;
mod project;
mod sessions;
mod team;
mod terminal;
mod train;
mod typing;

use std::thread;
use std::time::Duration;

use testkit::Size;

use super::prelude::*;

const WIDE: Size = Size { rows: 40, cols: 160 };
/// Unlike the bare byte, it cannot be taken for Alt with the key that follows.
const ESCAPE: &str = "\x1b[27u";
/// Ctrl-] and `n`.
const NEXT: &str = "\x1dn";

#[track_caller]
fn open(world: &World) -> Terminal {
    let board = world.terminal(&[], WIDE);
    wait_for_board(&board);
    board
}

/// Waits until the board has the terminal, and shows its list.
#[track_caller]
fn wait_for_board(board: &Terminal) {
    board.wait_until("the board", |screen| {
        screen.modes().no_autowrap
            && footer(screen).contains("? ")
            && !screen.contains("Reaching deckd")
            && !screen.modes().synchronized_output
    });
}

fn footer(screen: &Screen) -> String {
    screen.rows().pop().unwrap()
}

#[track_caller]
fn wait_for_no(board: &Terminal, text: &str) {
    board.wait_until(&format!("{text:?} to go"), |screen| !screen.contains(text));
}

/// Presses keys, and waits for what they bring.
#[track_caller]
fn press(board: &Terminal, keys: &str, text: &str) {
    board.write(keys);
    board.wait_for_text(text);
}

/// Waits for a request with `text` in view, and until its keys are no longer dim.
#[track_caller]
pub fn read(board: &Terminal, text: &str) {
    board.wait_until(&format!("{text:?} to take an answer"), |screen| {
        let rows = screen.rows();
        let deny = (0..)
            .zip(&rows[..rows.len() - 1])
            .find_map(|(y, row)| Some(screen.cell(y, row[..row.find("d deny")?].chars().count() as u16)));
        screen.contains(text) && deny.is_some_and(|it| !it.dim) && !screen.modes().synchronized_output
    });
}

/// Leaves only this session in the list.
#[track_caller]
fn select(board: &Terminal, name: &str) {
    board.write(format!("/{ESCAPE}/{name}\r"));
    board.wait_until(&format!("the filter {name}"), |screen| {
        screen.contains(&format!("/ {name}")) && footer(screen).contains("? ")
    });
}

/// An interactive shell, in which `command` has started the board.
#[track_caller]
fn open_from_shell(world: &World, command: &str) -> Terminal {
    let board = shell_in_terminal(world, "PS1='shell$ ' exec sh -i", WIDE);
    board.wait_for_text("shell$");
    board.write(format!("{command}\r"));
    wait_for_board(&board);
    board
}
