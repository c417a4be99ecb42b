//! The person's terminal while it shows the board.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fleet::Settings;
use fleet::notices::Notice;
use protocol::logins::is_over_ssh;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use signal_hook::consts::SIGHUP;

use super::keyboard::{Heard, Keyboard};
use super::pace::Pace;
use super::paint::{Abilities, paint};
use crate::attach::{describe, terminal_size, write_all};
use crate::daemon::Daemon;
use crate::failure::print;
use crate::tui::News;
use crate::tui::app::Frame;

/// The title is kept; then the alternate screen, no wrapping, pastes, focus reports, and keys such as Shift-Enter.
const ENTER: &str = "\x1b[22;0t\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?1004h\x1b[>1u";
const LEAVE: &str = "\x1b[m\x1b[<u\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l\x1b[23;0t";
const MOUSE_ON: &str = "\x1b[?1002h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1002l";

/// Dropping it, also in a panic, gives the terminal back.
pub struct Console {
    news: Sender<News>,
    abilities: Abilities,
    has_mouse: bool,
    /// While the terminal is ours. Shutting it ends the thread that reads the keyboard.
    reader: Option<UnixStream>,
    shown: Option<(Buffer, Frame)>,
    pace: Arc<Mutex<Pace>>,
    /// deckd waits to hear that the terminal is there.
    is_called: bool,
}

impl Console {
    pub fn take(settings: &Settings, news: &Sender<News>) -> io::Result<Console> {
        let (abilities, has_mouse) = (abilities(settings), settings.board_mouse);
        let (reader, shown, pace, is_called) = Default::default();
        let mut console =
            Console { news: news.clone(), abilities, has_mouse, reader, shown, pace, is_called };
        // Or the message would go with the alternate screen.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            std::process::exit(101);
        }));
        console.enter().map(|()| console)
    }

    pub fn enter(&mut self) -> io::Result<()> {
        crossterm::terminal::enable_raw_mode()?;
        let ((alive, ended), news) = (UnixStream::pair()?, self.news.clone());
        (self.reader, self.pace) = (Some(alive), Arc::default());
        let pace = self.pace.clone();
        std::thread::Builder::new().spawn(move || {
            if read_keys(&ended, &news, &pace).is_err() {
                let _ = news.send(News::Signal(SIGHUP));
            }
        })?;
        self.forget();
        // A terminal on this machine holds up the writes themselves.
        let question = if is_over_ssh() { lock(&self.pace).ask(Instant::now()) } else { "" };
        print([ENTER, if self.has_mouse { MOUSE_ON } else { "" }, question].concat())
    }

    pub fn leave(&mut self) {
        if let Some(mut reader) = self.reader.take() {
            // Or it could take the next program's first keys.
            let _ = reader.shutdown(Shutdown::Write);
            let _ =
                reader.set_read_timeout(Some(Duration::from_secs(3))).and_then(|()| reader.read(&mut [0]));
            give_back();
        }
    }

    pub fn configure(&mut self, settings: &Settings) -> io::Result<()> {
        if std::mem::replace(&mut self.abilities, abilities(settings)) != self.abilities {
            self.forget();
        }
        match std::mem::replace(&mut self.has_mouse, settings.board_mouse) == self.has_mouse {
            true => Ok(()),
            false => print(if self.has_mouse { MOUSE_ON } else { MOUSE_OFF }),
        }
    }

    /// The next frame is drawn whole.
    pub fn forget(&mut self) {
        self.shown = None;
    }

    pub fn area(&self) -> Rect {
        let size = terminal_size().unwrap_or(terminal::Size::DEFAULT);
        Rect::new(0, 0, size.cols(), size.rows())
    }

    pub fn show(&mut self, buffer: Buffer, frame: &Frame) -> io::Result<()> {
        let bytes = paint(
            self.shown.as_ref().map(|(buffer, frame)| (buffer, frame)),
            (&buffer, frame),
            self.abilities,
        );
        self.shown = Some((buffer, frame.clone()));
        self.write(bytes)
    }

    pub fn write(&self, bytes: String) -> io::Result<()> {
        let question = lock(&self.pace).wrote(bytes.len(), Instant::now());
        write_all((bytes + question).as_bytes())
    }

    /// Whether a frame would only queue behind others. [`News::Answered`] comes when that may have changed.
    pub fn is_behind(&self) -> io::Result<bool> {
        if !lock(&self.pace).is_behind() {
            return Ok(false);
        }
        let question = lock(&self.pace).ask_again(Instant::now());
        write_all(question.as_bytes()).map(|()| true)
    }

    /// Asks the terminal whether it is there.
    pub fn call(&mut self) -> io::Result<()> {
        self.is_called = true;
        let question = lock(&self.pace).ask(Instant::now());
        print(question)
    }

    /// Whether it has been called since this was last asked.
    pub fn take_call(&mut self) -> bool {
        std::mem::take(&mut self.is_called)
    }

    pub fn notify(&self, notice: &Notice, daemon: &Daemon) -> io::Result<()> {
        self.write(notice.sequence_for(daemon.settings.notify_terminal, describe(daemon, true).notify))
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.leave();
    }
}

fn abilities(settings: &Settings) -> Abilities {
    Abilities::of(|name| std::env::var(name).ok().filter(|it| !it.is_empty()), settings.board_ascii)
}

fn give_back() {
    let _ = print([MOUSE_OFF, LEAVE].concat());
    let _ = crossterm::terminal::disable_raw_mode();
}

/// Until the other end of `ended` is closed and no answer is owed. An error means that the terminal has gone.
fn read_keys(ended: &UnixStream, news: &Sender<News>, pace: &Mutex<Pace>) -> io::Result<()> {
    let (stdin, mut keyboard, mut buffer) = (rustix::stdio::stdin(), Keyboard::default(), [0; 1024]);
    loop {
        let mut fds = [PollFd::new(ended, PollFlags::IN), PollFd::new(&stdin, PollFlags::IN)];
        retry_on_intr(|| poll(&mut fds, None))?;
        if !fds[0].revents().is_empty() {
            let patience = lock(pace).patience(Instant::now());
            let timeout = Timespec::try_from(patience).unwrap_or_default();
            if patience.is_zero() || retry_on_intr(|| poll(&mut fds[1..], Some(&timeout)))? == 0 {
                return Ok(());
            }
        }
        let len = match rustix::io::read(stdin, &mut buffer) {
            Ok(len @ 1..) => len,
            Err(Errno::AGAIN | Errno::INTR) => continue,
            _ => return Err(io::ErrorKind::BrokenPipe.into()),
        };
        for heard in keyboard.feed(&buffer[..len], len == buffer.len()) {
            let _ = news.send(match heard {
                Heard::Event(event) => News::Input(event),
                Heard::Answer => {
                    lock(pace).hear();
                    News::Answered
                }
            });
        }
    }
}

fn lock(pace: &Mutex<Pace>) -> MutexGuard<'_, Pace> {
    pace.lock().unwrap_or_else(PoisonError::into_inner)
}
