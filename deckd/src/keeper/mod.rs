//! The keeper: parent of every session. It holds their PTYs open, collects their exit statuses and
//! restarts the server. It reads no output and has one thread, so that little can go wrong in it.

mod spawn;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use fleet::SessionId;
use protocol::{Launch, OsText, Paths};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::WaitOptions;

use crate::link::{Commons, Held, Link, Message};
use crate::log::log;
use crate::role::Role;
use crate::{os, server};
pub use spawn::open_slave;

/// How long a deckd that is stopping may take to let go of the lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(8);
/// The longest pause between servers that die before they serve.
const MAX_BACKOFF: Duration = Duration::from_secs(5);

struct Keeper {
    paths: Paths,
    commons: Option<Commons>,
    sessions: BTreeMap<SessionId, (Held, OwnedFd)>,
    /// Whether any server has served yet. Until one has, a command is waiting to hear how it went.
    is_up: bool,
    backoff: Duration,
}

/// With a `link`, takes over from the keeper that this server had. Otherwise starts a new deckd.
pub fn run(paths: Paths, mut link: Option<Link>) -> anyhow::Result<()> {
    let (children, alarm) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, alarm)?;
    let commons = if link.is_none() { Some(open_commons(&paths)?) } else { None };
    let mut keeper =
        Keeper { paths, commons, sessions: BTreeMap::new(), is_up: link.is_some(), backoff: Duration::ZERO };
    log!("started, version {}", protocol::handshake::VERSION);
    if let Some(link) = &link {
        link.tell(&Message::Empty { keeper: std::process::id() })?;
    }
    loop {
        let link = link.take().map_or_else(|| keeper.start_server(), Ok);
        match link.and_then(|link| keeper.serve(&link, &children)) {
            Ok(()) => break,
            Err(error) if !keeper.is_up => {
                bail!("deckd's server did not start ({error}); see {}", keeper.paths.log().display())
            }
            Err(_) if keeper.commons.is_none() => bail!("the server ended before it handed anything over"),
            Err(error) => log!("the server is gone ({}); starting another", error.kind()),
        }
        std::thread::sleep(keeper.backoff);
        keeper.backoff = (keeper.backoff * 2).clamp(Duration::from_millis(10), MAX_BACKOFF);
    }
    log!("stopped");
    Ok(())
}

fn open_commons(paths: &Paths) -> anyhow::Result<Commons> {
    let lock = File::options().create(true).append(true).open(paths.lock());
    let lock = lock.with_context(|| format!("cannot open {}", paths.lock().display()))?;
    let deadline = Instant::now() + LOCK_PATIENCE;
    while lock.try_lock().is_err() {
        if Instant::now() > deadline {
            bail!(
                "another deckd holds {} but its socket is gone; end it, by the pids in deckd.log",
                paths.lock().display()
            );
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = fs::remove_file(paths.socket());
    let listener = paths
        .with_socket(UnixListener::bind)
        .with_context(|| format!("cannot listen on {}", paths.socket().display()))?;
    rustix::fs::chmod(paths.socket(), 0o600.into())?;
    Commons::from_fds(vec![lock.into(), listener.into(), os::memory_file(server::STAGE_BYTES)?])
        .context("a descriptor is missing")
}

impl Keeper {
    fn start_server(&mut self) -> io::Result<Link> {
        let (_, link) = Role::Server.spawn_linked(&self.paths)?;
        link.send(&Message::Commons, &self.commons.as_ref().ok_or(io::ErrorKind::NotFound)?.fds())?;
        for (held, master) in self.sessions.values() {
            link.send(&Message::Held(held.clone()), &[master])?;
        }
        link.tell(&Message::HandedOver { from: std::process::id() })?;
        Ok(link)
    }

    /// Returns `Ok` when told to quit, and an error when the server is gone.
    fn serve(&mut self, link: &Link, mut children: &UnixStream) -> io::Result<()> {
        // A new keeper must know its sessions before it hears of their ends.
        let mut knows_all = self.commons.is_some();
        loop {
            if knows_all {
                self.collect_exits(link)?;
            }
            let mut fds = [PollFd::new(&link.0, PollFlags::IN), PollFd::new(&children, PollFlags::IN)];
            rustix::io::retry_on_intr(|| poll(&mut fds, None))?;
            let [message_waits, child_ended] = fds.map(|fd| !fd.revents().is_empty());
            if child_ended {
                let _ = children.read(&mut [0; 256])?;
            }
            if !message_waits {
                continue;
            }
            let (message, mut fds) = link.receive()?;
            match message {
                Some(Message::Commons) => self.commons = Commons::from_fds(fds),
                Some(Message::Held(held)) => {
                    self.sessions.extend(fds.pop().map(|master| (held.id, (held, master))))
                }
                Some(Message::HandedOver { .. }) => {
                    knows_all = true;
                    link.tell(&Message::Holding)?;
                }
                Some(Message::Serving) => {
                    (self.is_up, self.backoff) = (true, Duration::ZERO);
                    rustix::stdio::dup2_stderr(io::stdout())?;
                }
                Some(Message::Spawn { id, record, launch }) => {
                    link.tell(&self.spawn(id, record, &launch, fds.pop()))?
                }
                Some(Message::Forget { id }) => drop(self.sessions.remove(&id)),
                Some(Message::Upgrade { program }) => {
                    link.tell(&Message::NotUpgraded { why: self.exec(&program, link).to_string() })?
                }
                Some(Message::Quit) => return Ok(()),
                _ => {}
            }
        }
    }

    fn spawn(&mut self, id: SessionId, record: String, launch: &Launch, master: Option<OwnedFd>) -> Message {
        let master = master.ok_or(io::Error::from(rustix::io::Errno::MFILE));
        match master.and_then(|master| Ok((spawn::spawn(launch, &master)?, master))) {
            Ok((pid, master)) => {
                self.sessions.insert(
                    id,
                    (Held { id, pid, parent: std::process::id(), record, exit_code: None }, master),
                );
                Message::Spawned { id, pid }
            }
            Err(error) => Message::NotSpawned { id, why: error.to_string() },
        }
    }

    fn collect_exits(&mut self, link: &Link) -> io::Result<()> {
        while let Ok(Some((pid, status))) = rustix::process::wait(WaitOptions::NOHANG) {
            let code =
                status.exit_status().or(status.terminating_signal().map(|signal| 128 + signal)).unwrap_or(1);
            let is_this = |held: &Held| held.pid == pid.as_raw_pid() as u32 && held.exit_code.is_none();
            if let Some((held, _)) = self.sessions.values_mut().find(|(held, _)| is_this(held)) {
                held.exit_code = Some(code);
                link.tell(&Message::Exited { id: held.id, code })?;
            }
        }
        Ok(())
    }

    /// Becomes the new program, which stays the sessions' parent. The server has the PTYs meanwhile.
    fn exec(&self, program: &OsText, link: &Link) -> io::Error {
        let error = match link.0.try_clone() {
            Ok(link) => {
                Role::Keeper.command(program.as_path(), &self.paths).stdin(OwnedFd::from(link)).exec()
            }
            Err(error) => error,
        };
        // A failed exec has put the link on standard input and restored SIGPIPE all the same.
        let _ = Link::from_stdin();
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
        error
    }
}
