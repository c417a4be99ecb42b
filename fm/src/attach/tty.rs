//! The person's terminal while it shows a session, and giving it back.

use std::io::{self, IsTerminal};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::termios::{self, ControlModes, InputModes, LocalModes, OptionalActions, OutputModes, Termios};
use serde::{Deserialize, Serialize};
use terminal::{RESET, Size};

const PUSH_TITLE: &[u8] = b"\x1b[22;0t";
const POP_TITLE: &[u8] = b"\x1b[23;0t";

/// This and the size are the caller's, in a command that is run for another machine.
pub fn has_terminal() -> bool {
    crate::remote::caller()
        .map_or_else(|| io::stdin().is_terminal() && io::stdout().is_terminal(), |it| it.can_attach)
}

pub fn terminal_size() -> Option<Size> {
    if let Some(caller) = crate::remote::caller() {
        return caller.size;
    }
    let streams = [rustix::stdio::stdout(), rustix::stdio::stdin(), rustix::stdio::stderr()];
    streams
        .into_iter()
        .find_map(|fd| termios::tcgetwinsize(fd).ok())
        .map(|size| Size::new(size.ws_row, size.ws_col))
}

/// Waits for the terminal as long as it takes, also if another program left it non-blocking.
pub fn write_all(mut bytes: &[u8]) -> io::Result<()> {
    let stdout = rustix::stdio::stdout();
    while !bytes.is_empty() {
        match rustix::io::write(stdout, bytes) {
            Ok(len) => bytes = &bytes[len..],
            Err(Errno::AGAIN | Errno::INTR) => {
                let _ = poll(&mut [PollFd::new(&stdout, PollFlags::OUT)], None);
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Dropping it, also in a panic, puts the terminal back as it was.
pub struct Tty {
    before: Termios,
    /// What undoes the modes that the session has set.
    pub undo: Vec<u8>,
}

/// What another program needs to take over a [`Tty`].
#[derive(Serialize, Deserialize)]
pub struct TtyState {
    flags_before: [libc::tcflag_t; 4],
    undo: Vec<u8>,
}

impl Tty {
    pub fn take() -> io::Result<Tty> {
        let before = termios::tcgetattr(io::stdin())?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        let tty = Tty { before, undo: Vec::new() };
        tty.write(PUSH_TITLE)?;
        Ok(tty)
    }

    pub fn state(&self) -> TtyState {
        let Termios { input_modes, output_modes, control_modes, local_modes, .. } = self.before;
        TtyState {
            flags_before: [input_modes.bits(), output_modes.bits(), control_modes.bits(), local_modes.bits()],
            undo: self.undo.clone(),
        }
    }

    pub fn take_over(
        TtyState { flags_before: [input, output, control, local], undo }: TtyState,
    ) -> io::Result<Tty> {
        let mut before = termios::tcgetattr(io::stdin())?;
        before.input_modes = InputModes::from_bits_retain(input);
        before.output_modes = OutputModes::from_bits_retain(output);
        before.control_modes = ControlModes::from_bits_retain(control);
        before.local_modes = LocalModes::from_bits_retain(local);
        Ok(Tty { before, undo })
    }

    pub fn line_settings_restorer(&self) -> impl FnOnce() + Send + 'static {
        let before = self.before.clone();
        move || {
            let _ = termios::tcsetattr(io::stdin(), OptionalActions::Now, &before);
        }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        write_all(bytes)
    }

    /// What returns the terminal to its default modes, once written.
    pub fn take_reset(&mut self) -> Vec<u8> {
        [RESET, &std::mem::take(&mut self.undo)].concat()
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        let reset = self.take_reset();
        let _ = self.write(&[&reset, POP_TITLE].concat());
        self.line_settings_restorer()();
    }
}
