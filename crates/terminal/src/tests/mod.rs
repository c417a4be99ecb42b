//! Tests of the model as a whole.

mod examples;
mod properties;

use crate::{Output, Size, Terminal};

fn terminal(rows: u16, cols: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size::new(rows, cols));
    terminal.write(output.as_bytes(), &mut Output::default());
    terminal
}

/// Everything about a terminal, in a form that shows where two differ.
fn state(terminal: &mut Terminal) -> String {
    assert!(!terminal.take_lost_screen(), "vt100 panicked");
    terminal.has_had_output = true;
    String::from_utf8_lossy(&terminal.checkpoint().state).into_owned()
}
