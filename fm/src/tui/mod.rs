//! The board. [`App`] takes events and draws frames, and does no I/O; this loop performs its effects.
//!
//! What is live comes from deckd's watch. All else is an `fm` command run in the background, so the board can
//! do nothing that the command line cannot, and drawing never waits.

mod app;
mod chrome;
mod commands;
mod following;
mod hosts;
mod io;
mod model;
mod parts;
mod projects;
mod steering;
mod teams;
#[cfg(test)]
mod tests;
mod view;
mod views;

use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use fleet::HostId;
use jiff::Timestamp;
use protocol::watch::Show;
use protocol::{Request, Response, client};
use ratatui::buffer::Buffer;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};

use self::app::{App, Event};
use self::following::Following;
use self::io::console::Console;
use self::io::link::Link;
use self::io::programs::Programs;
use self::model::Model;
pub use self::parts::diff::count_lines;
use self::view::Effect;
use crate::attach::{job, watchdog};
use crate::daemon::Daemon;
use crate::failure::Outcome;

/// How long the first frame waits for the fleet, so as not to be an empty one.
const FIRST_UPDATE: Duration = Duration::from_millis(100);

/// The signals that end the board even while another program is in front. A key sends neither.
const ENDING: [i32; 2] = [SIGHUP, SIGTERM];

/// What the threads around the loop tell it.
enum News {
    Input(crossterm::event::Event),
    /// The terminal has shown all that came before a question.
    Answered,
    Signal(i32),
    /// From the link with this number: a response, or why it is down.
    Link(u64, Result<Response, String>),
    App(Event),
}

struct Board {
    daemon: Daemon,
    app: App,
    console: Console,
    programs: Programs,
    news: Sender<News>,
    watch: Link,
    following: Following,
    /// It has suspended itself, and has the terminal again before it hears of being continued.
    expects_sigcont: bool,
}

pub fn run() -> Outcome {
    let daemon = Daemon::locate()?;
    let mut warning = None;
    if matches!(client::connect(&daemon.paths), Err(client::Error::NotRunning)) {
        daemon.start()?;
        // What that has printed is about to be covered.
        warning = deckd::logout_warning();
    }
    let (news, inbound) = mpsc::channel();
    let watch = Link::open(&daemon.paths, HostId::LOCAL, Request::Watch, &news);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGWINCH, SIGTSTP, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let sender = news.clone();
    std::thread::Builder::new().spawn(move || {
        signals.forever().try_for_each(|signal| {
            sender.send(News::Signal(signal)).ok()?;
            ENDING.contains(&signal).then(io::programs::hang_up_on_front);
            Some(())
        })
    })?;
    watchdog::start(&ENDING, || drop(crossterm::terminal::disable_raw_mode()))?;

    let left_at = std::fs::read_to_string(left_file(&daemon)).ok().and_then(|text| text.parse().ok());
    let mut app = App::new(Model::new(&daemon, std::env::home_dir(), left_at, Timestamp::now()));
    if let Some(words) = warning.or_else(|| crate::outdated::notice(&daemon.paths)) {
        app.chrome.warn(words.into(), Timestamp::now());
    }
    let (console, programs) = (Console::take(&daemon.settings, &news)?, Programs::new(&news));
    let mut board = Board {
        daemon,
        app,
        console,
        programs,
        news,
        watch,
        following: Following::default(),
        expects_sigcont: false,
    };
    let signal = board.go(&inbound);
    let _ = std::fs::write(left_file(&board.daemon), Timestamp::now().to_string());
    drop(board);
    signal?.map_or(Ok(()), signal_hook::low_level::emulate_default_handler)?;
    Ok(ExitCode::SUCCESS)
}

/// When the person was last at the board.
fn left_file(daemon: &Daemon) -> std::path::PathBuf {
    daemon.paths.state.join("board-left")
}

impl Board {
    /// Returns the signal that ended it, if one did.
    fn go(&mut self, inbound: &Receiver<News>) -> anyhow::Result<Option<i32>> {
        let mut first = inbound.recv_timeout(FIRST_UPDATE).ok();
        loop {
            for news in first.take().into_iter().chain(inbound.try_iter().take(1000)) {
                if let Some(signal) = self.take(news)? {
                    return Ok(Some(signal));
                }
                // Before the next key, which may be meant for what this one opens.
                if self.perform(inbound)?.is_break() {
                    return Ok(None);
                }
            }
            let mut redraw_at = None;
            if !self.console.is_behind()? {
                let mut buffer = Buffer::empty(self.console.area());
                let frame = self.app.draw(&mut buffer, Timestamp::now());
                self.console.show(buffer, &frame)?;
                redraw_at = frame.redraw_at;
            }
            if self.perform(inbound)?.is_break() {
                return Ok(None);
            }
            let left = redraw_at.map(|at| at.duration_since(Timestamp::now()).try_into().unwrap_or_default());
            first = match inbound.recv_timeout(left.unwrap_or(Duration::MAX)) {
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                news => news.ok(),
            };
        }
    }

    /// Returns a signal that is to end the board.
    fn take(&mut self, news: News) -> anyhow::Result<Option<i32>> {
        let event = match news {
            News::Signal(SIGWINCH) => return Ok(None),
            News::Signal(SIGTSTP) => return self.suspend().map(|()| None),
            News::Signal(SIGCONT) if std::mem::take(&mut self.expects_sigcont) => return Ok(None),
            News::Signal(SIGCONT) => return self.aside(|_| ()).map(|()| None),
            News::Signal(signal) => return Ok(Some(signal)),
            News::Input(input) => Event::Input(input),
            News::App(event) => event,
            News::Answered => {
                if self.console.take_call() {
                    self.following.type_in(&protocol::ViewerMessage::Probed(None));
                }
                return Ok(None);
            }
            News::Link(number, Ok(Response::RollCall)) if self.following.is_focus(number) => {
                return Ok(self.console.call().map(|()| None)?);
            }
            News::Link(number, Ok(Response::Copied(copied))) if self.following.is_focus(number) => {
                return Ok(self.console.write(copied.sequence()).map(|()| None)?);
            }
            News::Link(number, Ok(Response::Update(update))) if number == self.watch.number => {
                update.notices.iter().try_for_each(|notice| self.console.notify(notice, &self.daemon))?;
                if update.has_new_settings {
                    self.reload_settings()?;
                }
                Event::Update(update)
            }
            News::Link(number, Err(why)) if number == self.watch.number => {
                self.following.shown = Show::default();
                Event::Lost(why)
            }
            News::Link(number, heard) => match self.following.take(number, heard) {
                Some(event) => event,
                None => return Ok(None),
            },
        };
        self.app.take(event, Timestamp::now());
        Ok(None)
    }

    fn reload_settings(&mut self) -> anyhow::Result<()> {
        self.daemon = Daemon::locate()?;
        self.app.model.take_settings(&self.daemon);
        Ok(self.console.configure(&self.daemon.settings)?)
    }

    fn perform(&mut self, inbound: &Receiver<News>) -> anyhow::Result<std::ops::ControlFlow<()>> {
        self.following.follow(&self.app, &self.watch, &self.daemon, &self.news);
        while let Some(effect) = self.app.next_effect() {
            match effect {
                Effect::Quit => return Ok(std::ops::ControlFlow::Break(())),
                Effect::Run(owner, job) => self.programs.start(owner, job),
                Effect::Type(message) if self.following.type_in(&message) => {}
                Effect::Type(_) => self.app.take(Event::Unsent, Timestamp::now()),
                Effect::Redraw => self.console.forget(),
                Effect::Suspend => self.suspend()?,
                Effect::Foreground(owner, program) => {
                    // The keys and the Ctrl-C of that time were the program's.
                    let is_ours = |news: &News| {
                        !matches!(news, News::Input(_) | News::Signal(SIGINT | SIGQUIT | SIGTSTP | SIGCONT))
                    };
                    let (outcome, kept): (_, Vec<News>) = self.aside(|programs| {
                        (programs.run_in_front(&program), inbound.try_iter().filter(is_ours).collect())
                    })?;
                    kept.into_iter().for_each(|it| drop(self.news.send(it)));
                    self.app.take(Event::Returned(owner, outcome), Timestamp::now());
                }
            }
        }
        Ok(std::ops::ControlFlow::Continue(()))
    }

    fn suspend(&mut self) -> anyhow::Result<()> {
        self.expects_sigcont = true;
        self.aside(|_| job::suspend())
    }

    /// Gives the terminal up, and follows nothing, for as long as `work` takes.
    fn aside<T>(&mut self, work: impl FnOnce(&Programs) -> T) -> anyhow::Result<T> {
        self.watch.close();
        self.following = Following::default();
        self.console.leave();
        let outcome = work(&self.programs);
        self.console.enter()?;
        self.watch = Link::open(&self.daemon.paths, HostId::LOCAL, Request::Watch, &self.news);
        self.app.model.expect_all();
        self.reload_settings()?;
        Ok(outcome)
    }
}
