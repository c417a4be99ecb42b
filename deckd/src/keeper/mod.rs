//! The keeper: parent of every session. It holds their PTYs open, collects their exit statuses and
//! restarts the server. It reads no output and has one thread, so that little can go wrong in it.

mod spawn;
mod upgrade;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use fleet::SessionId;
use protocol::{Launch, Paths};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::WaitOptions;

use crate::link::{Commons, Held, Link, Message, listen};
use crate::log::log;
use crate::role::Role;
use crate::{kept, os, server};

/// How long a deckd that is stopping may take to let go of the lock.
const LOCK_PATIENCE: Duration = Duration::from_secs(8);
/// The longest pause between servers that die before they serve.
const MAX_BACKOFF: Duration = Duration::from_secs(5);

type Sessions = BTreeMap<SessionId, (Held, OwnedFd)>;

struct Keeper {
    paths: Paths,
    commons: Option<Commons>,
    sessions: Sessions,
    /// Whether any server has served yet. Until one has, a command is waiting to hear how it went.
    is_up: bool,
    backoff: Duration,
}

pub fn run(paths: Paths, role: Role) -> anyhow::Result<()> {
    let mut link = (role != Role::FirstKeeper).then(Link::from_stdin).transpose()?;
    let (commons, sessions) = match role {
        Role::FirstKeeper => (Some(open_commons(&paths)?), Sessions::new()),
        Role::UpgradedKeeper => upgrade::inherit()?,
        _ => Default::default(),
    };
    if role != Role::Keeper {
        kept::renew(&paths);
    }
    let (children, alarm) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, alarm)?;
    let mut keeper = Keeper { paths, commons, sessions, is_up: link.is_some(), backoff: Duration::ZERO };
    log!("started, version {}", protocol::handshake::VERSION);
    if let Some(link) = &link {
        // If the server is gone, serving finds that out.
        let _ = link.tell(
            &keeper
                .commons
                .as_ref()
                .map_or(Message::Empty { keeper: std::process::id() }, |_| Message::Upgraded),
        );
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
    kept::remove(&keeper.paths);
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
                "another deckd holds {} but does not answer; see deckd.log beside it",
                paths.lock().display()
            );
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let listener = listen(paths).with_context(|| format!("cannot listen on {}", paths.socket().display()))?;
    Commons::from_fds(vec![lock.into(), listener.into(), os::shared_memory(server::STAGE_BYTES)?])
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
                Some(Message::HandedOver { .. }) => knows_all = true,
                Some(Message::Serving) => {
                    (self.is_up, self.backoff) = (true, Duration::ZERO);
                    rustix::stdio::dup2_stderr(io::stdout())?;
                }
                Some(Message::Spawn { id, record, launch }) => {
                    link.tell(&self.spawn(id, record, &launch, fds.pop()))?
                }
                Some(Message::Forget { id, pid }) => {
                    self.sessions.retain(|_, (held, _)| (held.id, held.pid) != (id, pid))
                }
                Some(Message::Upgrade { program }) => {
                    let Err(error) = self.exec(program.as_path(), link);
                    link.tell(&Message::NotUpgraded { why: error.to_string() })?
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
}
