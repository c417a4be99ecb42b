//! The loop between the terminal and deckd. It never waits for deckd, so detaching and signals work
//! while the server is frozen or gone, and it reconnects by itself.

use std::io;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::bail;
use fleet::card::{self, Card};
use fleet::text::one_line;
use fleet::{Kind, Session, SessionId};
use protocol::client::{self, Connection};
use protocol::frame::{self, Frames};
use protocol::handshake::Welcome;
use protocol::{Attach, Request, Response, ViewerMessage};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use signal_hook::consts::{SIGHUP, SIGTSTP, SIGUSR2, SIGWINCH};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::SignalOnly;
use terminal::{Command, Filtered, InputFilter, PROBE};

use super::far::Far;
use super::tty::{Tty, terminal_size};
use super::upgrade::{self, Handover};
use crate::daemon::Daemon;

/// On leaving, how long after a probe its replies are still waited for, lest they land in the shell.
const PROBE_PATIENCE: Duration = Duration::from_millis(200);
/// Output goes to the terminal in pieces of this size, with a look at the keyboard between them.
const WRITE_PIECE: usize = 32 * 1024;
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

struct Link {
    stream: UnixStream,
    frames: Frames,
    /// Whether deckd has said welcome. Until then nothing typed is sent, so nothing typed is lost with it.
    is_greeted: bool,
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

    /// Goes on with a connection that is attached already.
    pub fn adopt(&mut self, Connection { stream, frames, welcome }: Connection) -> io::Result<()> {
        stream.set_nonblocking(true)?;
        match &mut self.far {
            Some(far) => {
                far.watch(&self.daemon.paths, &stream)?;
                far.stamp(&mut self.unsent);
            }
            None => self.server_program = welcome.program_identity,
        }
        self.link = Some(Link { stream, frames, is_greeted: true });
        Ok(())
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
        let _ = tty.write(&std::mem::take(&mut self.output)[std::mem::take(&mut self.shown)..]);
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

    /// Says that the link is down, if it is time to. Otherwise returns when it will be.
    fn show_banner(&mut self, tty: &Tty) -> io::Result<Option<Instant>> {
        let Some(far) = &mut self.far else { return Ok(None) };
        if far.banner_at.take_if(|at| self.output.is_empty() && *at <= Instant::now()).is_some() {
            tty.write(&far.banner(self.attach.seat.size))?;
        }
        Ok(far.banner_at)
    }

    /// `None` if the terminal is gone.
    fn read_keys(&mut self) -> Option<Filtered> {
        let mut buffer = [0; 4096];
        match rustix::io::read(rustix::stdio::stdin(), &mut buffer) {
            Ok(len @ 1..) => Some(self.filter.feed(&buffer[..len])),
            Err(Errno::AGAIN | Errno::INTR) => Some(Filtered::default()),
            _ => None,
        }
    }

    fn take_keys(&mut self, filtered: Filtered, tty: &Tty) -> anyhow::Result<Option<Parting>> {
        self.key_deadline = self.filter.patience().map(|patience| Instant::now() + patience);
        if let Some(palette) = filtered.probed {
            self.probed_at = None;
            frame::put_json(&mut self.unsent, &ViewerMessage::Probed(palette));
        }
        // Between pieces the terminal may be in the middle of a sequence.
        if filtered.theme_changed {
            tty.write(&std::mem::take(&mut self.output)[std::mem::take(&mut self.shown)..])?;
            self.probe(tty)?;
        }
        let is_early = filtered.typed && self.moved_at.is_some_and(|at| at.elapsed() < GUARD.unsigned_abs());
        let is_down = self.far.as_ref().is_some_and(|it| it.is_down);
        if !filtered.bytes.is_empty() && !self.attach.seat.read_only && !is_early && !is_down {
            if let Some(far) = &self.far {
                far.stamp(&mut self.unsent);
            }
            if filtered.typed {
                self.attach.seat.typed_at = Some(jiff::Timestamp::now());
            }
            frame::put(
                &mut self.unsent,
                if filtered.typed { frame::TYPED } else { frame::REPORTED },
                &filtered.bytes,
            );
            if self.far.is_some() {
                // First, so that the echo does not wait for another thread to be woken.
                self.send();
                self.far.iter().for_each(Far::note_keys);
            }
        }
        Ok(filtered
            .command
            .map(|command| if command == Command::Next { Parting::Next } else { Parting::Detached }))
    }

    fn probe(&mut self, tty: &Tty) -> io::Result<()> {
        self.probed_at = Some(Instant::now());
        frame::put_json(&mut self.unsent, &ViewerMessage::Probing);
        tty.write(PROBE)
    }

    fn await_probe(&mut self) {
        while let Some(left) = self.probed_at.and_then(|at| PROBE_PATIENCE.checked_sub(at.elapsed())) {
            let is_ready = poll(
                &mut [PollFd::new(&rustix::stdio::stdin(), PollFlags::IN)],
                Timespec::try_from(left).ok().as_ref(),
            ) == Ok(1);
            if is_ready && self.read_keys().is_none_or(|filtered| filtered.probed.is_some()) {
                self.probed_at = None;
            }
        }
    }

    fn check_size(&mut self) {
        if let Some(size) = terminal_size().filter(|&size| size != self.attach.seat.size) {
            self.attach.seat.size = size;
            frame::put_json(&mut self.unsent, &ViewerMessage::Resize(size));
        }
    }

    /// Takes frames until one has output to show.
    fn take_frames(&mut self, tty: &mut Tty) -> anyhow::Result<Option<Parting>> {
        while let Some(link) = self.link.as_mut().filter(|_| self.output.is_empty()) {
            let Some((kind, payload)) = link.frames.take()? else { break };
            match kind {
                frame::JSON if !link.is_greeted => {
                    let welcome = frame::json(payload)?;
                    link.is_greeted = true;
                    self.meet(&welcome, tty)?;
                }
                frame::JSON => match frame::json(payload)? {
                    Response::Attached { name, .. } => {
                        (self.name, self.attach.again) = (one_line(&name), true)
                    }
                    Response::Ended { exit_code } => return Ok(Some(Parting::Ended(exit_code))),
                    Response::Parked => return Ok(Some(Parting::Parked)),
                    Response::RollCall => self.probe(tty)?,
                    Response::Relaunching => self.hang_up(),
                    // A host cannot stop this job unasked.
                    Response::Suspended if self.far.is_some() && self.attach.seat.typed_at.is_none() => {
                        self.hang_up()
                    }
                    Response::Suspended => return Ok(Some(Parting::Suspended)),
                    Response::Refused(why) => match self.far.as_ref() {
                        Some(far) => bail!(crate::remote::words_of(&far.host, &why)),
                        None => bail!(why),
                    },
                    _ => {}
                },
                frame::UNDO if self.far.is_some() => self.next_undo = Some(Far::filtered(payload)),
                frame::UNDO => self.next_undo = Some(payload.to_vec()),
                _ => {
                    if kind == frame::DRAWING {
                        // In one synchronized update with the drawing, so that the undoing is not seen.
                        self.output = [terminal::RESET, b"\x1b[?2026h", &tty.undo].concat();
                        if self.far.as_mut().is_some_and(Far::regain) {
                            self.moved_at = Some(Instant::now());
                        }
                    }
                    match &mut self.far {
                        Some(far) => far.filter(payload, &mut self.output),
                        None => self.output.extend_from_slice(payload),
                    }
                    if let Some(undo) = self.next_undo.take() {
                        tty.undo = undo;
                    }
                }
            }
        }
        Ok(None)
    }

    fn show_piece(&mut self, tty: &Tty) -> io::Result<()> {
        let end = self.output.len().min(self.shown + WRITE_PIECE);
        tty.write(&self.output[std::mem::replace(&mut self.shown, end)..end])?;
        if end == self.output.len() {
            self.output.clear();
            self.shown = 0;
        }
        Ok(())
    }

    fn send(&mut self) {
        let Some(link) = self.link.as_ref().filter(|link| link.is_greeted && !self.unsent.is_empty()) else {
            return;
        };
        // If the server is gone, reading finds that out, after it has taken the server's last words.
        self.sent += rustix::io::write(&link.stream, &self.unsent[self.sent..]).unwrap_or(0);
        if self.sent == self.unsent.len() {
            self.unsent.clear();
            self.sent = 0;
        }
    }

    /// Drops the connection. Frames that it had any part of are not sent again: a key must never arrive twice.
    fn hang_up(&mut self) {
        self.link = None;
        let whole = frame::boundary_after(&self.unsent, std::mem::take(&mut self.sent));
        self.unsent.drain(..whole);
        if let Some(far) = &mut self.far {
            far.lose(RETURN_PATIENCE);
            self.unsent.clear();
        }
    }

    fn enter_tunnel(&mut self) -> anyhow::Result<()> {
        let Some(far) = &mut self.far else { return Ok(()) };
        let Some(stream) = far.tunnel()? else { return Ok(()) };
        far.watch(&self.daemon.paths, &stream)?;
        self.open(stream, super::for_host(&self.attach))
    }

    fn reconnect(&mut self) -> anyhow::Result<()> {
        let stream = match client::connect(&self.daemon.paths) {
            Err(client::Error::NotRunning) => {
                bail!("deckd has ended; `fm logs {}` shows the output", self.id)
            }
            stream => stream?,
        };
        self.open(stream, self.attach.clone())
    }

    fn open(&mut self, stream: UnixStream, attach: Attach) -> anyhow::Result<()> {
        let request = Request::Attach { session: self.id.to_string(), attach };
        // A failure shows as a lost connection.
        let _ = rustix::io::write(&stream, &client::opening(&request));
        stream.set_nonblocking(true)?;
        self.link = Some(Link { stream, frames: Frames::default(), is_greeted: false });
        Ok(())
    }

    fn meet(&mut self, welcome: &Welcome, tty: &Tty) -> anyhow::Result<()> {
        // Its program is not ours to run, and the link is live only while our protocols agree.
        if let Some(far) = &self.far {
            far.stamp(&mut self.unsent);
            self.probed_at.is_none().then(|| self.probe(tty)).transpose()?;
            return Ok(());
        }
        if let Some(program) = upgrade::newer_program(self.server_program, welcome) {
            let (name, attach, unsent) = (self.name.clone(), self.attach.clone(), self.unsent.clone());
            upgrade::exec(program, &Handover { id: self.id, name, attach, tty: tty.state(), unsent });
        }
        // A new server knows no colours.
        if std::mem::replace(&mut self.server_program, welcome.program_identity).is_some()
            && self.probed_at.is_none()
        {
            self.probe(tty)?;
        }
        welcome.mismatch().map_or(Ok(()), |why| bail!(why))
    }
}
