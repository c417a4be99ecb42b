//! A terminal window: a PTY, the command in it, and a screen that follows its output.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::termios::{LocalModes, Termios};

use crate::output::exit_code;
use crate::wait::poll;
use crate::{Screen, Signal, Size, process, pty};

/// How soon the reading thread notices that it was paused, resumed or closed.
const TICK: Duration = Duration::from_millis(20);

/// Whether a terminal answers DA1, OSC 10 and OSC 11.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replies {
    On,
    Off,
}

/// Dropping it kills the command.
pub struct Terminal {
    child: Child,
    initial_termios: Termios,
    /// `None` after a hang-up.
    connection: Option<(Arc<File>, JoinHandle<()>)>,
    state: Arc<Mutex<State>>,
}

struct State {
    screen: Screen,
    replies: Replies,
    reading: bool,
    closed: bool,
}

impl Terminal {
    #[track_caller]
    pub fn spawn(command: Command, size: Size) -> Terminal {
        Terminal::spawn_with(command, size, Replies::On)
    }

    #[track_caller]
    pub fn spawn_with(command: Command, size: Size, replies: Replies) -> Terminal {
        let pty::Pty { master, child, initial_termios } = pty::spawn(command, size).expect("spawn in a PTY");
        rustix::io::ioctl_fionbio(&master, true).expect("make the PTY non-blocking");
        let master = Arc::new(master);
        let state = State { screen: Screen::new(size), replies, reading: true, closed: false };
        let state = Arc::new(Mutex::new(state));
        let reader = thread::spawn({
            let (master, state) = (master.clone(), state.clone());
            move || follow(&master, &state)
        });
        Terminal { child, initial_termios, connection: Some((master, reader)), state }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends bytes as if typed.
    #[track_caller]
    pub fn write(&self, bytes: impl AsRef<[u8]>) {
        let (mut master, mut rest) = (self.master(), bytes.as_ref());
        let written = poll(|| {
            while !rest.is_empty() {
                match master.write(rest) {
                    Ok(count) => rest = &rest[count..],
                    Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
                    Err(error) => return Some(Err(error)),
                }
            }
            Some(Ok(()))
        });
        assert!(matches!(written, Some(Ok(()))), "cannot type: {written:?}\n{}", lock(&self.state).screen);
    }

    /// Sends each piece once the command has read the one before, so that no read joins two of them.
    #[track_caller]
    pub fn write_apart(&self, pieces: &[&str]) {
        let slave = pty::open_slave(self.master()).expect("open the command's side of the PTY");
        for piece in pieces {
            self.write(piece);
            // Unlike FIONREAD, a poll also counts bytes that the kernel has yet to move across.
            let unread = || is_readable(&slave, Duration::ZERO);
            self.wait_until(&format!("{piece:?} to be read"), |_| !unread());
        }
    }

    /// Pastes as a terminal does: newlines become returns, and brackets are added only if asked for.
    #[track_caller]
    pub fn paste(&self, text: &str) {
        let text = text.replace('\n', "\r");
        let bracketed = self.screen(|screen| screen.modes().bracketed_paste);
        self.write(if bracketed { format!("\x1b[200~{text}\x1b[201~") } else { text });
    }

    pub fn resize(&self, size: Size) {
        let mut state = lock(&self.state);
        state.screen.resize(size);
        pty::resize(self.master(), size).expect("resize the PTY");
    }

    #[track_caller]
    pub fn signal(&self, signal: Signal) {
        process::signal(self.pid(), signal);
    }

    /// Stops or resumes reading, like a terminal at the far end of a stalled connection.
    pub fn set_reading(&self, reading: bool) {
        lock(&self.state).reading = reading;
    }

    pub fn set_replies(&self, replies: Replies) {
        lock(&self.state).replies = replies;
    }

    /// Closes the window, so that the kernel hangs up on whatever runs in it.
    pub fn hang_up(&mut self) {
        lock(&self.state).closed = true;
        if let Some((_master, reader)) = self.connection.take() {
            // A reader that panicked has printed why, and the screen has stopped changing.
            let _ = reader.join();
        }
    }

    pub fn termios(&self) -> Termios {
        rustix::termios::tcgetattr(self.master()).expect("read the line settings")
    }

    /// Whether keys reach the program at once and unechoed.
    pub fn is_raw(&self) -> bool {
        !self.termios().local_modes.intersects(LocalModes::ICANON | LocalModes::ECHO)
    }

    /// Whether the line settings are those that the terminal opened with.
    pub fn has_initial_termios(&self) -> bool {
        // Termios has no PartialEq, and its Debug form shows every field.
        format!("{:?}", self.termios()) == format!("{:?}", self.initial_termios)
    }

    /// Looks at the screen as it is now.
    pub fn screen<T>(&self, look: impl FnOnce(&Screen) -> T) -> T {
        look(&lock(&self.state).screen)
    }

    /// Waits until `condition` holds. A failure prints `what` and the screen.
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut(&Screen) -> bool) {
        if poll(|| self.screen(&mut condition).then_some(())).is_none() {
            panic!("timed out waiting for {what}\n{}", lock(&self.state).screen);
        }
    }

    /// Waits until `check` passes. A failure prints its last complaint and the screen.
    #[track_caller]
    pub fn wait_to_pass(&self, mut check: impl FnMut() -> Result<(), String>) {
        let mut complaint = String::new();
        if poll(|| check().map_err(|why| complaint = why).ok()).is_none() {
            panic!("timed out: {complaint}\nthis terminal:\n{}", lock(&self.state).screen);
        }
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) {
        self.wait_until(&format!("{text:?} on the screen"), |screen| screen.contains(text));
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().expect("check on the child").is_none()
    }

    /// Waits for the command to end and for the screen to show all that it wrote. Signal n gives 128 + n.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> i32 {
        let Some(status) = poll(|| self.child.try_wait().expect("check on the child")) else {
            panic!("timed out waiting for the command to exit\n{}", lock(&self.state).screen);
        };
        if let Some((master, _)) = &self.connection {
            while lock(&self.state).read(master) {}
        }
        exit_code(status)
    }

    #[track_caller]
    fn master(&self) -> &File {
        &self.connection.as_ref().expect("a terminal that is still open").0
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        self.hang_up();
        let _ = self.child.wait();
    }
}

impl State {
    /// Reads once, without blocking. False if there was nothing.
    fn read(&mut self, mut master: &File) -> bool {
        let mut buffer = [0; 16 * 1024];
        let Ok(count @ 1..) = master.read(&mut buffer) else { return false };
        let replies = self.screen.feed(&buffer[..count]);
        if self.replies == Replies::On {
            // This fails only if the program has stopped reading, and then it has no use for them.
            let _ = master.write_all(&replies);
        }
        true
    }
}

fn follow(master: &File, state: &Mutex<State>) {
    loop {
        let ready = is_readable(master, TICK);
        let mut state = lock(state);
        if state.closed {
            return;
        }
        let progressed = state.reading && state.read(master);
        drop(state);
        if ready && !progressed {
            thread::sleep(TICK);
        }
    }
}

/// Whether a read would return, with data or an error, within `timeout`.
pub(crate) fn is_readable(fd: impl AsFd, timeout: Duration) -> bool {
    let timeout = Timespec::try_from(timeout).expect("a short time");
    rustix::event::poll(&mut [PollFd::new(&fd, PollFlags::IN)], Some(&timeout)) == Ok(1)
}

/// An assertion that fails while it looks at the screen must not make the clean-up panic too.
fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
