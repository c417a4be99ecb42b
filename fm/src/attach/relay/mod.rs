//! The loop between the terminal and deckd. It never waits for deckd, so detaching and signals work
//! while the server is frozen or gone, and it reconnects by itself.

mod keys;
mod link;
mod output;

use std::io;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use fleet::card::{self, Card};
use fleet::text::one_line;
use fleet::{Kind, Session, SessionId};
use protocol::{Attach, Request, Response};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use signal_hook::consts::{SIGHUP, SIGTSTP, SIGUSR2, SIGWINCH};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;
use terminal::InputFilter;

use self::link::Link;
use super::far::Far;
use super::tty::Tty;
use crate::daemon::Daemon;

/// The keyboard is left unread while this much waits for deckd.
const MAX_UNSENT: usize = 16 << 20;

/// How long a session on a host may take to come back, as after a suspension, before that is shown.
const RETURN_PATIENCE: Duration = Duration::from_millis(700);

/// A key that comes sooner after a request appeared or moved was meant for what was there before.
pub const GUARD: jiff::SignedDuration = jiff::SignedDuration::from_millis(400);

pub enum Parting {
    Detached,
    /// To the next session that needs the person.
    Next,
    Ended(Option<i32>),
    Signalled(i32),
    Suspended,
    Parked,
}

pub struct Relay<'a> {
    daemon: &'a Daemon,
    /// Set while the session is on another host.
    far: Option<Far>,
    id: SessionId,
    name: String,
    attach: Attach,
    link: Option<Link>,
    /// Which file deckd ran from when this client last met it.
    server_program: Option<(u64, u64)>,
    signals: SignalDelivery<UnixStream, SignalOnly>,
    filter: InputFilter,
    /// When to give up on the rest of a half-read key.
    key_deadline: Option<Instant>,
    probed_at: Option<Instant>,
    /// When it went on to the next session, whose dialog the person has yet to see.
    moved_at: Option<Instant>,
    /// Frames for deckd, of which `sent` bytes are written.
    pub unsent: Vec<u8>,
    sent: usize,
    /// Output for the terminal, of which `shown` bytes are written.
    output: Vec<u8>,
    shown: usize,
    next_undo: Option<Vec<u8>>,
}

impl<'a> Relay<'a> {
    pub fn new(
        daemon: &'a Daemon,
        host: Option<&str>,
        id: SessionId,
        name: String,
        attach: Attach,
    ) -> io::Result<Relay<'a>> {
        let (read, write) = UnixStream::pair()?;
        let signals = SignalDelivery::with_pipe(
            read,
            write,
            SignalOnly,
            [SIGWINCH, SIGTSTP].into_iter().chain(super::watchdog::FATAL),
        )?;
        Ok(Relay {
            daemon,
            far: host.map(Far::new),
            id,
            name,
            attach: Attach { again: true, ..attach },
            link: None,
            server_program: None,
            signals,
            filter: InputFilter::new(daemon.settings.prefix),
            key_deadline: None,
            probed_at: None,
            moved_at: None,
            unsent: Vec::new(),
            sent: 0,
            output: Vec::new(),
            shown: 0,
            next_undo: None,
        })
    }

    fn host(&self) -> Option<&str> {
        self.far.as_ref().map(|it| &*it.host)
    }

    /// As `fm attach` takes it.
    pub fn whole_name(&self) -> String {
        self.host().map_or_else(|| self.name.clone(), |host| format!("{host}:{}", self.name))
    }

    /// The terminal has been showing something else.
    pub fn show_afresh(&mut self) {
        self.attach.again = false;
    }

    /// Goes on with the next session that needs the person. If there is none it stays, and rings the bell.
    pub fn move_on(&mut self, tty: &Tty) -> io::Result<()> {
        let listed = self.daemon.ask_within(Request::List { all: false }, Some(Duration::from_secs(1)));
        let sessions =
            if let Ok(Some(Response::Sessions(sessions))) = listed { sessions } else { Vec::new() };
        let hosts = crate::remote::hosts(&self.daemon.paths, true).unwrap_or_default();
        let theirs = hosts.iter().filter(|it| it.host.is_live());
        let all =
            sessions.iter().map(|it| (None, &it.session)).filter(|it| Some(it.1.id) != self.attach.inside);
        let all: Vec<(Option<&str>, &Session)> = all
            .chain(theirs.flat_map(|it| it.sessions.iter().map(|row| (Some(&*it.host.name), &row.session))))
            .filter(|(_, it)| it.kind != Kind::Observed && it.pid.is_some())
            .collect();
        // Numbered afresh, as two hosts may use one id.
        let cards =
            Vec::from_iter((0..).zip(&all).map(|(id, it)| Card { id: SessionId(id), ..Card::of(it.1, 0) }));
        let current = all.iter().position(|it| (it.0, it.1.id) == (self.host(), self.id));
        let next = card::next_in_need(&cards, current.map(|it| cards[it].id)).map(|it| all[it.id.0 as usize]);
        self.attach.again = next.is_none();
        let Some((host, next)) = next else { return tty.write(b"\x07") };
        (self.id, self.name, self.unsent) = (next.id, one_line(&next.name), Vec::new());
        self.far = host.map(Far::new);
        self.hang_up();
        self.moved_at = Some(Instant::now());
        Ok(())
    }

    /// Relays until there is a reason to stop, then gives the terminal back.
    pub fn run(&mut self, mut tty: Tty) -> anyhow::Result<Parting> {
        self.probe(&tty)?;
        self.check_size();
        self.far
            .iter_mut()
            .flat_map(|it| &mut it.banner_at)
            .for_each(|at| *at = Instant::now() + RETURN_PATIENCE);
        let parting = loop {
            match self.turn(&mut tty) {
                Ok(None) => {}
                Ok(Some(parting)) => break Ok(parting),
                Err(error) => break Err(error),
            }
        };
        self.send();
        self.hang_up();
        let _ = self.show_rest(&tty);
        self.await_probe();
        if !matches!(parting, Ok(Parting::Ended(_) | Parting::Suspended | Parting::Parked)) {
            // The shell goes on below the cursor's line, on rows that are clear.
            let reset = tty.take_reset();
            let _ = tty.write(&[&reset[..], b"\r\n\x1b[J"].concat());
        }
        parting
    }

    fn turn(&mut self, tty: &mut Tty) -> anyhow::Result<Option<Parting>> {
        if let Some(parting) = self.take_frames(tty)? {
            return Ok(Some(parting));
        }
        self.show_piece(tty)?;
        self.send();
        let banner_at = self.show_banner(tty)?;
        let (source, is_greeted, is_ready) = match (&self.link, &mut self.far) {
            (Some(link), _) => (&link.stream, link.is_greeted, link.frames.is_ready()?),
            (None, Some(far)) => (far.dial(&self.daemon.paths)?, false, false),
            (None, None) => return self.reconnect().map(|()| None),
        };

        let is_busy = !self.output.is_empty() || is_ready;
        let timeout = if is_busy {
            Some(Duration::ZERO)
        } else {
            self.key_deadline
                .into_iter()
                .chain(banner_at)
                .min()
                .map(|at| at.saturating_duration_since(Instant::now()))
        };
        let wanted = |flags, is_wanted| if is_wanted { flags } else { PollFlags::empty() };
        let stdin = rustix::stdio::stdin();
        let mut fds = [
            PollFd::new(&stdin, wanted(PollFlags::IN, self.unsent.len() < MAX_UNSENT)),
            PollFd::new(
                source,
                wanted(PollFlags::IN, !is_busy)
                    | wanted(PollFlags::OUT, is_greeted && !self.unsent.is_empty()),
            ),
            PollFd::new(self.signals.get_read(), PollFlags::IN),
        ];
        match poll(&mut fds, timeout.and_then(|timeout| Timespec::try_from(timeout).ok()).as_ref()) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let [has_keys, has_frames, has_signal] = fds.map(|fd| !(fd.revents() - PollFlags::OUT).is_empty());

        match &mut self.link {
            _ if !has_frames || is_busy => {}
            None => self.enter_tunnel()?,
            Some(link) => {
                if link
                    .frames
                    .fill(&link.stream)
                    .is_err_and(|error| error.kind() != io::ErrorKind::WouldBlock)
                {
                    self.far.iter_mut().for_each(|it| it.lose(Duration::ZERO));
                    self.hang_up();
                }
            }
        }
        if has_signal {
            for signal in self.signals.pending() {
                match signal {
                    SIGWINCH => self.check_size(),
                    SIGUSR2 if cfg!(debug_assertions) => panic!("asked to, by a test"),
                    SIGTSTP => return Ok(Some(Parting::Suspended)),
                    _ => return Ok(Some(Parting::Signalled(signal))),
                }
            }
        }
        let filtered = match self.key_deadline {
            _ if has_keys => self.read_keys(),
            Some(deadline) if deadline <= Instant::now() => Some(self.filter.give_up()),
            _ => return Ok(None),
        };
        filtered.map_or(Ok(Some(Parting::Signalled(SIGHUP))), |filtered| self.take_keys(filtered, tty))
    }
}
