//! The person's terminal while it shows the board.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::Sender;
use std::time::Duration;

use fleet::Settings;
use fleet::notices::{Notice, Style};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::SIGHUP;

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
const A_LOOK: Duration = Duration::from_micros(100);

/// Dropping it, also in a panic, gives the terminal back.
pub struct Console {
    news: Sender<News>,
    abilities: Abilities,
    has_mouse: bool,
    /// While the terminal is ours. Shutting it ends the thread that reads the keyboard.
    reader: Option<UnixStream>,
    shown: Option<(Buffer, Frame)>,
}

impl Console {
    pub fn take(settings: &Settings, news: &Sender<News>) -> io::Result<Console> {
        let (abilities, has_mouse) = (abilities(settings), settings.board_mouse);
        let mut console = Console { news: news.clone(), abilities, has_mouse, reader: None, shown: None };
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
        self.reader = Some(alive);
        std::thread::Builder::new().spawn(move || {
            if read_keys(&ended, &news).is_err() {
                let _ = news.send(News::Signal(SIGHUP));
            }
        })?;
        self.forget();
        print([ENTER, if self.has_mouse { MOUSE_ON } else { "" }].concat())
    }

    pub fn leave(&mut self) {
        if let Some(mut reader) = self.reader.take() {
            // Or it could take the next program's first keys. Half an escape sequence can keep it from ending.
            let _ = reader.shutdown(Shutdown::Write);
            let _ =
                reader.set_read_timeout(Some(Duration::from_secs(1))).and_then(|()| reader.read(&mut [0]));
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
        write_all(bytes.as_bytes())
    }

    pub fn notify(&self, notice: &Notice, daemon: &Daemon) -> io::Result<()> {
        let style = daemon.settings.notify_terminal;
        print(notice.sequence(if style == Style::Auto { describe(daemon, true).notify } else { style }))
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

/// Until the other end of `ended` is closed. An error means that the terminal has gone.
fn read_keys(ended: &UnixStream, news: &Sender<News>) -> io::Result<()> {
    let stdin = rustix::stdio::stdin();
    loop {
        let mut fds = [PollFd::new(ended, PollFlags::IN), PollFd::new(&stdin, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut fds, None))?;
        if !fds[0].revents().is_empty() {
            return Ok(());
        } else if fds[1].revents() != PollFlags::IN {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        // crossterm looks at what it has read already only while it has time left, so one "no" may only mean that
        // this thread was held up.
        while (0..3)
            .try_fold(false, |is_ready, _| io::Result::Ok(is_ready || crossterm::event::poll(A_LOOK)?))?
        {
            let _ = news.send(News::Input(crossterm::event::read()?));
        }
    }
}
