//! A TCP proxy that can be cut, frozen and slowed, in front of one server process for each connection.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::Child;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::terminal::is_readable;

/// What a slow link carries in one piece.
const PACKET: usize = 1400;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Open,
    HoldingReplies,
    Frozen,
    Cut,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Up,
    Down,
}

#[derive(Default)]
pub(super) struct State {
    pub mode: Mode,
    /// The mode to take when `up` reaches the count.
    planned: Option<(u64, Mode)>,
    /// In each direction.
    pub delay: Duration,
    pub rate: Option<u32>,
    pub up: u64,
    pub down: u64,
    pub made: usize,
    pub open: HashMap<usize, Arc<(TcpStream, UnixStream)>>,
    closing: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

pub(super) struct Link {
    port: u16,
    shared: Arc<Shared>,
    acceptor: Option<JoinHandle<()>>,
}

impl Link {
    pub fn open(
        listener: TcpListener,
        serve: impl Fn(UnixStream) -> io::Result<Child> + Send + 'static,
    ) -> Link {
        let port = listener.local_addr().expect("an address").port();
        let shared = Arc::new(Shared::default());
        let acceptor = thread::spawn({
            let shared = shared.clone();
            move || shared.accept(&listener, serve)
        });
        Link { port, shared, acceptor: Some(acceptor) }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state()
    }

    pub fn set_mode(&self, mode: Mode) {
        self.shared.set_mode(&mut self.state(), mode);
    }

    pub fn set_mode_after(&self, bytes: u64, mode: Mode) {
        let mut state = self.state();
        match bytes {
            0 => self.shared.set_mode(&mut state, mode),
            _ => state.planned = Some((state.up + bytes, mode)),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.state().closing = true;
        self.set_mode(Mode::Cut);
        // Wakes the acceptor.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
        let _ = self.acceptor.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn set_mode(&self, state: &mut State, mode: Mode) {
        (state.mode, state.planned) = (mode, None);
        if mode == Mode::Cut {
            for (_, ends) in state.open.drain() {
                let _ = (ends.0.shutdown(Shutdown::Both), ends.1.shutdown(Shutdown::Both));
            }
        }
        self.changed.notify_all();
    }

    fn accept(&self, listener: &TcpListener, serve: impl Fn(UnixStream) -> io::Result<Child>) {
        thread::scope(|scope| {
            for client in listener.incoming().flatten() {
                let mut state = self.state();
                if state.closing {
                    return;
                }
                state.made += 1;
                if state.mode == Mode::Cut {
                    continue;
                }
                let (ours, theirs) = UnixStream::pair().expect("a pair of sockets");
                let _ = client.set_nodelay(true);
                let (id, ends) = (state.made, Arc::new((client, ours)));
                state.open.insert(id, ends.clone());
                drop(state);
                // It cannot start once its world is gone, and then the client just sees the end.
                let server = serve(theirs);
                scope.spawn(move || {
                    let (client, socket) = &*ends;
                    thread::scope(|scope| {
                        scope.spawn(|| self.carry(id, Direction::Up, client, socket));
                        self.carry(id, Direction::Down, socket, client);
                    });
                    self.state().open.remove(&id);
                    server.map(end)
                });
            }
        });
    }

    fn carry(&self, id: usize, direction: Direction, mut from: impl Read + AsFd, mut to: impl Write + AsFd) {
        // Each piece with the time when it arrives. An empty one is the end.
        let mut under_way: VecDeque<(Instant, Vec<u8>)> = VecDeque::new();
        let (mut buffer, mut free_at) = (vec![0; 64 * 1024], Instant::now());
        'connection: loop {
            let wait = under_way.front().map(|(due, _)| due.saturating_duration_since(Instant::now()));
            if under_way.back().is_some_and(|(_, piece)| piece.is_empty()) {
                thread::sleep(wait.unwrap_or_default());
            } else if wait.is_none_or(|wait| is_readable(&from, wait)) {
                let count = from.read(&mut buffer).unwrap_or(0);
                let state = self.state();
                if !state.open.contains_key(&id) {
                    return;
                }
                free_at = free_at.max(Instant::now());
                for piece in buffer[..count].chunks(state.rate.map_or(buffer.len(), |_| PACKET)) {
                    free_at += state
                        .rate
                        .map_or(Duration::ZERO, |rate| Duration::from_secs(piece.len() as u64) / rate);
                    under_way.push_back((free_at + state.delay, piece.to_vec()));
                }
                if count == 0 {
                    under_way.push_back((free_at + state.delay, Vec::new()));
                }
            }
            let arrived = under_way.iter().take_while(|(due, _)| *due <= Instant::now()).count();
            for (_, piece) in under_way.drain(..arrived) {
                if self.deliver(id, direction, &piece, &mut to).is_none() || piece.is_empty() {
                    break 'connection;
                }
            }
        }
        let _ = rustix::net::shutdown(to, rustix::net::Shutdown::Write);
    }

    /// Waits for as long as the mode holds `piece` back. `None` if the connection has ended.
    fn deliver(&self, id: usize, direction: Direction, mut piece: &[u8], to: &mut impl Write) -> Option<()> {
        loop {
            let is_held = |state: &mut State| {
                let held = state.mode == Mode::Frozen
                    || (state.mode, direction) == (Mode::HoldingReplies, Direction::Down);
                held && state.open.contains_key(&id)
            };
            let mut state = self.changed.wait_while(self.state(), is_held).unwrap();
            state.open.get(&id)?;
            let planned = state.planned.filter(|_| direction == Direction::Up);
            let room = planned.map_or(u64::MAX, |(at, _)| at.saturating_sub(state.up));
            let (now, later) = piece.split_at(room.min(piece.len() as u64) as usize);
            *(if direction == Direction::Up { &mut state.up } else { &mut state.down }) += now.len() as u64;
            if let Some((_, mode)) = planned.filter(|(at, _)| state.up >= *at) {
                // With the lock held, so that no reply to these bytes gets through.
                let _ = to.write_all(now);
                self.set_mode(&mut state, mode);
            } else {
                drop(state);
                to.write_all(now).ok()?;
            }
            piece = later;
            if piece.is_empty() {
                return Some(());
            }
        }
    }
}

/// Gives sshd a moment to leave by itself, since only then does it remove a forwarded agent's socket.
fn end(mut server: Child) {
    let start = Instant::now();
    while matches!(server.try_wait(), Ok(None)) && start.elapsed() < Duration::from_secs(2) {
        thread::sleep(Duration::from_millis(2));
    }
    let _ = (server.kill(), server.wait());
}
