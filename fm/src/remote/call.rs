//! Having a host's fm run a command. One that acts is asked for again, under the same key, until its end is heard.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{anyhow, bail, ensure};
use fleet::SessionId;
use protocol::call::{ATTACH, Call, Caller, End, INPUT, INTERRUPT, Once, REMEMBERED, STDERR, STDOUT};
use protocol::client::Error;
use protocol::frame::{self, Frames};
use protocol::hosts::{self, Service};
use protocol::{Paths, Request, Response};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::line::Line;
use super::{is_live, serve};
use crate::attach;
use crate::daemon::Daemon;
use crate::failure::{Outcome, exit_as, print, say};
use fleet::host::safe::{self, Form, Lines};

/// How long a broken link is waited for, and for a command that prints and is done.
const PATIENCE: Duration = Duration::from_secs(60);
const SHORT_PATIENCE: Duration = Duration::from_secs(5);
/// How long past its own timeout, or an interrupt, a command gets to say how it ended.
const GRACE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(500);
const MAX_CAPTURED_MB: usize = 64;

/// The tunnel of each call that is under way, and what to say of the call if this process is ended.
static UNDER_WAY: Mutex<Vec<(u128, Option<UnixStream>, String)>> = Mutex::new(Vec::new());
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Remote<'a> {
    paths: &'a Paths,
    host: &'a str,
    call: Call,
    input: Vec<u8>,
    form: Form,
    prints_advice: bool,
    prints_number: bool,
    witness: String,
    patience: Duration,
    deadline: Option<Instant>,
    /// Of standard output and standard error: how many bytes have come, and those of an unfinished line.
    streams: [(usize, Lines); 2],
    /// Standard output, unless it is printed.
    captured: Option<String>,
    attach_to: Option<SessionId>,
}

/// The standard output of a command that only reads, even if it goes on to fail.
pub fn capture(paths: &Paths, host: &str, words: &[&str]) -> anyhow::Result<String> {
    let mut remote = Remote {
        captured: Some(String::new()),
        patience: Duration::ZERO,
        ..Remote::new(paths, host, words)?
    };
    remote.finish()?;
    Ok(remote.captured.unwrap_or_default())
}

impl<'a> Remote<'a> {
    pub fn new(paths: &'a Paths, host: &'a str, words: &[&str]) -> anyhow::Result<Remote<'a>> {
        let words: Vec<OsString> = words.iter().map(Into::into).collect();
        let line = Line::read(&crate::command(), &words)?.ok_or_else(|| anyhow!("fm has no such command"))?;
        Ok(Remote::of(paths, host, &line, words, Vec::new()))
    }

    pub(super) fn of(
        paths: &'a Paths,
        host: &'a str,
        line: &Line,
        words: Vec<OsString>,
        input: Vec<u8>,
    ) -> Remote<'a> {
        let prints_to_terminal = io::stdout().is_terminal();
        let in_colour = prints_to_terminal && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
        let variable = |name: &str| Some((name.to_owned(), std::env::var(name).ok()?));
        let call = Call {
            args: words.into_iter().map(Into::into).collect(),
            caller: Caller {
                host: host.to_owned(),
                size: attach::terminal_size(),
                prints_to_terminal,
                can_attach: attach::has_terminal() && line.may_attach(),
            },
            env: ["TERM", "COLORTERM", "NO_COLOR"].into_iter().filter_map(variable).collect(),
            in_session: line.needs_terminal(),
            once: (!line.only_reads()).then(|| Once {
                key: fastrand::u128(..),
                may_start: true,
                prints_secret: line.prints_secret(),
            }),
        };
        Remote {
            paths,
            host,
            input,
            form: match (line.prints_json(), in_colour) {
                (true, _) => Form::Json,
                (_, true) => Form::Coloured,
                _ => Form::Plain,
            },
            prints_advice: line.prints_advice(),
            prints_number: line.prints_number(),
            witness: line.witness().to_owned(),
            patience: if call.once.is_some() || line.command.ends_with("wait") {
                PATIENCE
            } else {
                SHORT_PATIENCE
            },
            deadline: line.timeout().map(|it| Instant::now() + it + GRACE),
            call,
            streams: Default::default(),
            captured: None,
            attach_to: None,
        }
    }

    /// For a command that has no timeout of its own.
    pub fn within(self, time: Duration) -> Remote<'a> {
        Remote { deadline: Some(Instant::now() + time), ..self }
    }

    /// Ends as the command did, or as the session that it attached to.
    pub fn run(mut self) -> Outcome {
        let status = self.finish()?;
        let Some(id) = self.attach_to.filter(|_| status == 0).map(|it| it.to_string()) else {
            return Ok(status.into());
        };
        let Remote { paths, host, .. } = self;
        let describe = || match super::converse(paths, host, &Request::Describe { session: id.clone() })?.0 {
            Response::Sessions(mut found) => {
                anyhow::Ok(found.pop().map(|it| it.session).filter(|it| it.has_ended()))
            }
            _ => Ok(None),
        };
        let brings_back = || format!("it has started, and `fm attach {host}:{id}` shows it");
        let outcome = match describe().map_err(|error| error.context(brings_back()))? {
            None => attach::at_host(&Daemon::at(paths.clone()), host, &id, false),
            // Too soon to be attached to.
            Some(ended) => Remote::new(paths, host, &["logs", &id])?.run().map(|_| exit_as(ended.exit_code)),
        };
        // It was there only to give the command a terminal.
        if self.call.in_session && describe().is_ok_and(|it| it.is_some()) {
            let _ = super::converse(paths, host, &Request::Remove { session: id });
        }
        outcome
    }

    fn finish(&mut self) -> anyhow::Result<u8> {
        let end = self.persist();
        self.call.once.inspect(|once| under_way().retain(|it| it.0 != once.key));
        for (kind, rest) in [(STDOUT, self.streams[0].1.rest()), (STDERR, self.streams[1].1.rest())] {
            self.show(kind, &rest)?;
        }
        if is_interrupted() {
            // The signal is about to end this process, which must not go on to anything else.
            std::thread::sleep(GRACE);
        }
        match end? {
            End::Exited(status) => Ok(status),
            End::ExitedUnheard(status) => {
                say(format_args!(
                    "it ran on {}, but the link broke and not all that it printed was kept",
                    self.host
                ));
                Ok(status)
            }
            End::Unknown => bail!("{} has no record of how the command ended; {}", self.host, self.doubt()),
        }
    }

    fn doubt(&self) -> String {
        format!(
            "it is not known whether it took effect, which `fm --host {} {}` shows",
            self.host, self.witness
        )
    }

    fn persist(&mut self) -> anyhow::Result<End> {
        let (host, acts) = (self.host, self.call.once.is_some());
        let mut tunnel = match self.open() {
            Err(Error::Unreachable(why)) => bail!("nothing was sent: {why}"),
            tunnel => tunnel?,
        };
        // This clock goes on while the machine sleeps.
        let (sent_at, mut has_said, mut tries) = (SystemTime::now(), false, 0);
        let mut broke_at = Instant::now();
        loop {
            let began = Instant::now();
            if let Some(end) = self.exchange(tunnel, &mut has_said)? {
                return Ok(end);
            }
            let has_printed = self.streams.iter().any(|it| it.0 > 0);
            if !acts && has_printed {
                bail!(
                    "the link to {host} broke, so the output stops short; `fm host ls` shows how it stands"
                );
            }
            // A tunnel that ends at once does not start the wait anew.
            if tries == 0 || began.elapsed() > SHORT_PATIENCE {
                (broke_at, tries) = (Instant::now(), 0);
            }
            let give_up = self.deadline.into_iter().fold(broke_at + self.patience, Instant::min);
            if Instant::now() < give_up && !std::mem::replace(&mut has_said, true) {
                self.say_waiting();
            }
            tunnel = loop {
                let left = give_up.saturating_duration_since(Instant::now());
                std::thread::sleep(fleet::host::backoff(tries.min(2)).min(left));
                tries += 1;
                match (!left.is_zero()).then(|| self.open()) {
                    Some(Ok(tunnel)) => break tunnel,
                    Some(Err(Error::Unreachable(_) | Error::Io(..) | Error::Silent(_))) => {}
                    _ if acts => bail!(
                        "the link to {host} broke after this was sent, and is still down; {}",
                        self.doubt()
                    ),
                    _ => {
                        bail!("the link to {host} broke, and is still down; `fm host ls` shows how it stands")
                    }
                }
            };
            if let Some(once) = &mut self.call.once {
                let is_remembered = sent_at.elapsed().is_ok_and(|it| it < REMEMBERED / 2);
                once.may_start = !has_printed && is_remembered && !is_interrupted();
            }
        }
    }

    fn say_waiting(&self) {
        let once = if self.call.once.is_some() { ", so that this is done once" } else { "" };
        say(format_args!("the link to {} is down; waiting for it to come back{once}", self.host));
    }

    fn open(&self) -> Result<UnixStream, Error> {
        hosts::open(self.paths, self.host, Service::Program(vec![serve::CALL.to_owned()]))
    }

    /// `None` if the link broke first, or is silent and the time is up.
    fn exchange(&mut self, mut tunnel: UnixStream, has_said: &mut bool) -> anyhow::Result<Option<End>> {
        let mut request = Vec::new();
        frame::put_json(&mut request, &self.call);
        frame::put(&mut request, INPUT, &self.input);
        if let Some(Once { key, .. }) = self.call.once {
            pass_on_interrupts(key, None, self.doubt())?;
        }
        if tunnel.write_all(&request).is_err() {
            return Ok(None);
        }
        if let Some(Once { key, .. }) = self.call.once {
            pass_on_interrupts(key, Some(tunnel.try_clone()?), self.doubt())?;
        }
        // Following a quiet session wakes nothing.
        tunnel.set_read_timeout((self.call.once.is_some() || self.deadline.is_some()).then_some(TICK))?;
        let (mut frames, mut repeated) = (Frames::default(), [self.streams[0].0, self.streams[1].0]);
        loop {
            let frame = frames.take().map_err(|_| self.garbled())?;
            match frame {
                Some((kind @ (STDOUT | STDERR), bytes)) => {
                    let index = usize::from(kind == STDERR);
                    let (old, new) = bytes.split_at(repeated[index].min(bytes.len()));
                    repeated[index] -= old.len();
                    self.streams[index].0 += new.len();
                    let lines = self.streams[index].1.add(new);
                    self.show(kind, &lines)?;
                }
                Some((_, end)) => return frame::json(end).map(Some).map_err(|_| self.garbled()),
                None => match frames.fill(&tunnel) {
                    Ok(()) => {}
                    Err(error) if error.kind() != ErrorKind::WouldBlock => return Ok(None),
                    Err(_) => {
                        let is_up = self.deadline.is_some_and(|it| it < Instant::now());
                        // A second try has a timeout of its own, which began later.
                        ensure!(!is_up || !*has_said || self.call.once.is_some(), "the time is up");
                        match is_live(self.paths, self.host) {
                            true => {}
                            false if is_up => return Ok(None),
                            false if std::mem::replace(has_said, true) => {}
                            false => self.say_waiting(),
                        }
                    }
                },
            }
        }
    }

    fn garbled(&self) -> anyhow::Error {
        let doubt = self.call.once.map(|_| format!("; {}", self.doubt())).unwrap_or_default();
        anyhow!("{} gave an answer that this fm did not understand{doubt}", self.host)
    }

    fn show(&mut self, kind: u8, lines: &str) -> anyhow::Result<()> {
        if kind == STDERR {
            for line in lines.lines().map(|it| safe::message(self.host, it)) {
                match line.strip_prefix("fm: ") {
                    Some(words) => say(format_args!("{}: {words}", self.host)),
                    None => drop(writeln!(io::stderr(), "{line}")),
                }
            }
            return Ok(());
        }
        let (lines, id) =
            lines.split_once(ATTACH).filter(|_| self.call.caller.can_attach).unwrap_or((lines, ""));
        self.attach_to = id.trim().parse().ok().or(self.attach_to);
        let text = safe::text(lines, self.form);
        let text = if self.prints_number { safe::numbers(self.host, &text) } else { text };
        match &mut self.captured {
            Some(all) if all.len() > MAX_CAPTURED_MB << 20 => {
                bail!("its answer is over {MAX_CAPTURED_MB} MB")
            }
            Some(all) => all.push_str(&text),
            None if self.prints_advice => print(safe::advice(self.host, &text))?,
            None => print(text)?,
        }
        Ok(())
    }
}

fn under_way() -> MutexGuard<'static, Vec<(u128, Option<UnixStream>, String)>> {
    UNDER_WAY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// A command that acts outlives its tunnel, so it has to be told. Its end is then waited for, but not for long.
fn pass_on_interrupts(key: u128, tunnel: Option<UnixStream>, doubt: String) -> io::Result<()> {
    static IS_WATCHING: std::sync::Once = std::sync::Once::new();
    let mut calls = under_way();
    calls.retain(|it| it.0 != key);
    calls.push((key, tunnel, doubt));
    let mut signals = None;
    IS_WATCHING.call_once(|| signals = Some(Signals::new([SIGINT, SIGTERM, SIGHUP])));
    let Some(mut signals) = signals.transpose()? else { return Ok(()) };
    std::thread::spawn(move || {
        let signal = signals.forever().next().unwrap_or(SIGTERM);
        INTERRUPTED.store(true, Ordering::SeqCst);
        let mut interrupt = Vec::new();
        frame::put(&mut interrupt, INTERRUPT, &[]);
        for mut tunnel in under_way().iter().filter_map(|it| it.1.as_ref()) {
            let _ = tunnel.set_write_timeout(Some(TICK)).and_then(|()| tunnel.write_all(&interrupt));
        }
        let began = Instant::now();
        while !under_way().is_empty() && began.elapsed() < GRACE {
            std::thread::sleep(TICK / 50);
        }
        under_way().iter().for_each(|it| say(format_args!("interrupted; {}", it.2)));
        // An attachment has its own way of leaving, which gives the terminal back.
        if !attach::watchdog::is_started() {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}
