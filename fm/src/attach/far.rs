//! What the relay needs when its session is on another host: a way back that never blocks, and a filter.

use std::io;
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender, TryRecvError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use protocol::client::Error;
use protocol::hosts::{self, Service};
use protocol::{Paths, frame};
use terminal::{Output, RESET, Size, Terminal};

/// After a key, how often our deckd is asked whether the host still answers, and at what pace. It knows in 8 seconds.
const LOOKS: usize = 16;
const LOOK_PACE: Duration = Duration::from_millis(600);
/// Less than the filter passes on of a string that has not ended, which what is written next would go on with.
const MAX_APART: usize = 8192;

pub struct Far {
    pub host: String,
    /// What is typed is dropped from the loss of the link until the screen has been drawn anew.
    pub is_down: bool,
    /// When to say so.
    pub banner_at: Option<Instant>,
    failures: u32,
    /// The socket becomes readable when the thread is done.
    dialing: Option<(UnixStream, JoinHandle<Result<UnixStream, Error>>)>,
    /// Tells the thread that watches this tunnel of keys.
    keys: Option<(SyncSender<()>, Arc<UnixStream>)>,
    began: Instant,
    /// Takes out the queries, as an honest deckd has already.
    screen: Terminal,
}

impl Far {
    pub fn new(host: &str) -> Far {
        Far {
            host: host.to_owned(),
            is_down: false,
            banner_at: None,
            failures: 0,
            dialing: None,
            keys: None,
            began: Instant::now(),
            screen: blind(),
        }
    }

    /// Starts to open a tunnel, unless it has, and gives what to wait on.
    pub fn dial(&mut self, paths: &Paths) -> io::Result<&UnixStream> {
        let dialing = match self.dialing.take() {
            Some(dialing) => dialing,
            None => {
                let ((done, end), paths, host) = (UnixStream::pair()?, paths.clone(), self.host.clone());
                let pause = self.failures.checked_sub(1).map(|it| fleet::host::backoff(it.min(3)));
                self.failures += 1;
                let open = move || {
                    let _end = end;
                    std::thread::sleep(pause.unwrap_or_default());
                    hosts::open(&paths, &host, Service::Deckd)
                };
                (done, std::thread::Builder::new().spawn(open)?)
            }
        };
        Ok(&self.dialing.insert(dialing).0)
    }

    /// Call once that is readable. `None` is worth another try.
    pub fn tunnel(&mut self) -> Result<Option<UnixStream>, Error> {
        match self.dialing.take().and_then(|it| it.1.join().ok()) {
            None | Some(Err(Error::Unreachable(_) | Error::Io(..) | Error::Silent(_))) => Ok(None),
            Some(tunnel) => tunnel.map(Some),
        }
    }

    /// Ends `tunnel` if keys go into it while the host does not answer. A frozen link would keep it open.
    pub fn watch(&mut self, paths: &Paths, tunnel: &UnixStream) -> io::Result<()> {
        let ((keys, typed), tunnel) = (mpsc::sync_channel(1), Arc::new(tunnel.try_clone()?));
        let (paths, host) = (paths.clone(), self.host.clone());
        self.keys = Some((keys, tunnel.clone()));
        std::thread::Builder::new().spawn(move || {
            let mut looks = 0;
            while looks > 0 || typed.recv().is_ok() {
                looks = if looks == 0 { LOOKS } else { looks - 1 };
                std::thread::sleep(LOOK_PACE);
                match typed.try_recv() {
                    Ok(()) => looks = LOOKS,
                    Err(TryRecvError::Disconnected) => break,
                    Err(TryRecvError::Empty) => {}
                }
                if !crate::remote::is_live(&paths, &host) {
                    break;
                }
            }
            tunnel.shutdown(Shutdown::Both)
        })?;
        Ok(())
    }

    /// Goes before keys, so that the host can tell if they were held up.
    pub fn stamp(&self, frames: &mut Vec<u8>) {
        frame::put(frames, frame::STAMP, &(self.began.elapsed().as_millis() as i64).to_le_bytes());
    }

    pub fn note_keys(&self) {
        let _ = self.keys.as_ref().map(|it| it.0.try_send(()));
    }

    pub fn lose(&mut self, quiet_for: Duration) {
        let _ = self.keys.take().map(|it| it.1.shutdown(Shutdown::Both));
        if !std::mem::replace(&mut self.is_down, true) {
            self.banner_at = Some(Instant::now() + quiet_for);
        }
    }

    /// Call for each drawing. Returns whether the link was down.
    pub fn regain(&mut self) -> bool {
        (self.failures, self.banner_at, self.screen) = (0, None, blind());
        std::mem::take(&mut self.is_down)
    }

    /// On the last row, which the next drawing covers.
    pub fn banner(&self, size: Size) -> Vec<u8> {
        let words = format!(" reconnecting to {}; keys are dropped until then ", self.host);
        let words = fleet::text::shorten(&words, usize::from(size.cols()) - 1);
        [RESET, format!("\x1b[?6l\x1b[{}H\x1b[2K\x1b[7m{words}\x1b[m", size.rows()).as_bytes()].concat()
    }

    pub fn filter(&mut self, bytes: &[u8], shown: &mut Vec<u8>) {
        let mut out = Output { shown: std::mem::take(shown), ..Output::default() };
        self.screen.write(bytes, &mut out);
        *shown = out.shown;
    }

    /// For bytes that are written apart from the rest.
    pub fn filtered(bytes: &[u8]) -> Vec<u8> {
        let mut out = Output::default();
        blind().write(&bytes[..bytes.len().min(MAX_APART)], &mut out);
        out.shown
    }
}

/// Nobody looks at its screen.
fn blind() -> Terminal {
    Terminal::new(Size::DEFAULT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_cannot_have_our_terminal_answer() {
        let (mut far, mut shown) = (Far::new("box"), Vec::new());
        let sent = b"a\x1b]52;c;?\x07\x1b[21t\x1b[31mb\x1b[6n\x1bP$qm\x1b\\\x1b]52;c;YQ==\x07";
        sent.chunks(3).for_each(|it| far.filter(it, &mut shown));
        assert_eq!(shown, b"a\x1b[31mb\x1b]52;c;YQ==\x07");
        assert_eq!(Far::filtered(b"\x1b[?1049l\x1b[21t\x1b[2"), b"\x1b[?1049l");
    }
}
