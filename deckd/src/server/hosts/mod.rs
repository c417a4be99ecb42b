//! The link to one host: making it, keeping it, and opening tunnels on it. None of it passes through the core
//! loop, which hears only how the link stands and what the host says of its sessions.

mod calling;
mod following;

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::time::Duration;

use fleet::host::fault::Fault;
use fleet::host::{Host, Reach, backoff};
use jiff::Timestamp;
use protocol::Response;
use protocol::hosts::Service;
use tokio::io::{AsyncReadExt, AsyncWriteExt, split};
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::compat::FuturesAsyncReadCompatExt;
use tokio_util::io::InspectReader;

use super::Shared;
use super::core::{Call, Core};
use super::wire::Wire;
use crate::tunnels::{self, HEARTBEAT, Heard, LINK_PATIENCE, MAX_TUNNELS, Stream};

/// A host that has not answered by then is said to be unreachable, though the try goes on.
pub const FIRST_PATIENCE: Duration = Duration::from_secs(10);
const LAST_PATIENCE: Duration = Duration::from_secs(60);
/// For a sign of life after a heartbeat.
const ECHO_PATIENCE: Duration = Duration::from_secs(3);
/// Between heartbeats while the link is in use, so that a break is soon noticed.
const BRISK: Duration = Duration::from_secs(1);
/// A link that has lasted this long is made again without delay.
const STEADY: Duration = Duration::from_secs(10);
/// However often a host is asked for, tries are at least this far apart once they have slowed down.
const EAGER: Duration = Duration::from_secs(4);
/// Between tries that only the person can make succeed. A server may ban an address whose logins keep failing.
const HOPELESS: Duration = Duration::from_secs(15 * 60);

pub struct Link {
    shared: Rc<Shared>,
    pub host: watch::Sender<Host>,
    /// Why the last try failed.
    pub fault: RefCell<Option<Fault>>,
    /// What is added to deckd's environment for the command.
    env: Vec<(String, String)>,
    line: RefCell<Option<Rc<Line>>>,
    /// Somebody wants the host.
    wanted: Notify,
}

/// A connection that is up.
struct Line {
    opens: mpsc::UnboundedSender<oneshot::Sender<yamux::Stream>>,
    heard: Heard,
    used: Notify,
    /// A program has run there, which may have started its deckd.
    ran: Notify,
    tunnels: Cell<usize>,
    /// Whether what is known of the host has come over this one.
    is_mirrored: Cell<bool>,
}

impl Link {
    pub fn new(shared: Rc<Shared>, host: Host, env: Vec<(String, String)>) -> Rc<Link> {
        let (fault, line, wanted) = Default::default();
        Rc::new(Link { shared, host: watch::Sender::new(host), fault, env, line, wanted })
    }

    pub fn name(&self) -> String {
        self.host.borrow().name.clone()
    }

    /// Runs until it is dropped.
    pub async fn keep(self: Rc<Self>) {
        let mut failures = 0;
        loop {
            let (began, fault) = (Instant::now(), self.connect().await);
            let line = self.line.take();
            failures = if line.is_some() && began.elapsed() > STEADY { 0 } else { failures + 1 };
            let pause = if fault.needs_person() { HOPELESS } else { backoff(failures) };
            self.lose(fault, line.map(|it| it.heard.when()));
            let eagerly = async {
                self.wanted.notified().await;
                sleep_until(began + pause.min(EAGER)).await;
            };
            let _ = timeout(pause, eagerly).await;
        }
    }

    /// Returns why there is no link, or no longer one.
    async fn connect(self: &Rc<Self>) -> Fault {
        let mut call = match calling::Call::make(self).await {
            Ok(call) => call,
            Err(fault) => return fault,
        };
        let waiting = async {
            sleep(FIRST_PATIENCE).await;
            self.lose(Fault::Silent, None);
            sleep(LAST_PATIENCE - FIRST_PATIENCE).await;
        };
        let (version, pipe) = tokio::select! {
            greeted = call.greeting() => match greeted {
                Ok(greeted) => greeted,
                Err(fault) => return fault,
            },
            () = waiting => return Fault::Silent,
        };
        self.host.send_modify(|host| host.version = Some(version));
        let (mut connection, heard) = tunnels::multiplex(pipe, yamux::Mode::Client);
        let (opens, mut asked) = mpsc::unbounded_channel::<oneshot::Sender<_>>();
        let (used, ran, tunnels, is_mirrored) = Default::default();
        let line = Rc::new(Line { opens, heard, used, ran, tunnels, is_mirrored });
        self.line.replace(Some(line.clone()));
        let driving = async {
            loop {
                tokio::select! {
                    biased;
                    // It ends, or else the host has tried to open a stream, which no bridge does.
                    _ = poll_fn(|context| connection.poll_next_inbound(context)) => return None::<()>,
                    reply = asked.recv() => {
                        let _ = reply?.send(poll_fn(|context| connection.poll_new_outbound(context)).await.ok()?);
                    }
                }
            }
        };
        let fault = tokio::select! {
            biased;
            _ = driving => None,
            () = line.heard.silence(LINK_PATIENCE) => Some(Fault::Silent),
            _ = self.beat(&line) => None,
            fault = following::follow(self, &line) => Some(fault),
        };
        drop(connection);
        match fault {
            Some(fault) => fault,
            None => Fault::Broke(call.last_words().await.1),
        }
    }

    async fn beat(self: &Rc<Self>, line: &Line) -> io::Result<()> {
        let (mut answers, mut beats) = split(line.open(None).await?);
        let beating = async {
            loop {
                let sent = Instant::now();
                sleep(BRISK).await;
                // Only a late answer costs a further look.
                if line.heard.at() < sent {
                    sleep_until(sent + ECHO_PATIENCE).await;
                }
                if line.heard.at() < sent {
                    self.lose(Fault::Silent, Some(line.heard.when()));
                } else {
                    self.regain(line);
                    let _ = tokio::time::timeout_at(sent + HEARTBEAT, line.used.notified()).await;
                }
                beats.write_u8(0).await?;
            }
        };
        let listening = async {
            loop {
                answers.read_u8().await?;
                self.regain(line);
            }
        };
        tokio::select! {
            ended = beating => ended,
            ended = listening => ended,
        }
    }

    fn regain(self: &Rc<Self>, line: &Line) {
        if line.is_mirrored.get() && !self.host.borrow().is_live() {
            self.fault.take();
            self.host.send_modify(|host| (host.reach, host.stale_since) = (Reach::Live, None));
            self.announce();
        }
    }

    fn lose(self: &Rc<Self>, fault: Fault, heard: Option<Timestamp>) {
        let reach = Reach::Unreachable(fault.words(&self.host.borrow()));
        self.fault.replace(Some(fault));
        if self.host.borrow().reach != reach {
            self.host.send_modify(|host| {
                host.stale_since = if host.is_live() { heard } else { host.stale_since };
                host.reach = reach;
            });
            self.announce();
        }
    }

    fn announce(self: &Rc<Self>) {
        let host = self.host.borrow().clone();
        drop(self.ask(|core, name| core.link_changed(name, host)));
    }

    /// Has the core do something about this host, unless that has been removed by then. It need not be awaited.
    pub fn ask<T: 'static, F: FnOnce(&mut Core, &str) -> T + 'static>(
        self: &Rc<Self>,
        work: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        let (link, (reply, replied)) = (self.clone(), oneshot::channel());
        let sequel =
            move |core: &mut Core| drop(core.has_link(&link).then(|| reply.send(work(core, &link.name()))));
        let _ = self.shared.calls.send(Call::Then(Box::new(sequel)));
        async { replied.await.ok() }
    }

    /// Tries again soon, if the link is down.
    pub fn want(&self) {
        self.wanted.notify_one();
    }

    /// The error says why not, and means that nothing was sent.
    fn live_line(&self) -> Result<Rc<Line>, String> {
        let (trouble, line) = (self.host.borrow().trouble(), self.line.borrow().clone());
        match line.filter(|_| trouble.is_none()) {
            Some(line) if line.tunnels.get() < MAX_TUNNELS => Ok(line),
            Some(_) => {
                Err(format!("{} has {MAX_TUNNELS} commands and terminals at once; end some", self.name()))
            }
            None => {
                self.want();
                Err(trouble.unwrap_or_default())
            }
        }
    }

    /// Our end of a new tunnel. It blocks.
    pub fn tunnel(&self, service: Service) -> Result<UnixStream, String> {
        let (line, (ours, theirs)) = (self.live_line()?, UnixStream::pair().map_err(|it| it.to_string())?);
        spawn_local(async move { line.carry(theirs, service).await });
        Ok(ours)
    }

    /// Makes a client's connection a tunnel.
    pub async fn serve(&self, wire: &Wire, service: Service) -> io::Result<()> {
        // A deckd that has just started has yet to hear from its hosts.
        let mut host = self.host.subscribe();
        let _ =
            timeout(FIRST_PATIENCE - ECHO_PATIENCE, host.wait_for(|it| it.reach != Reach::Connecting)).await;
        match self.live_line() {
            Ok(line) => {
                let client = wire.as_fd().try_clone_to_owned()?;
                wire.send(&Response::Done).await?;
                line.carry(client.into(), service).await
            }
            Err(why) => wire.send(&Response::Unreachable(why)).await,
        }
    }
}

impl Line {
    /// With no service, it is for heartbeats.
    async fn open(&self, service: Option<&Service>) -> io::Result<Stream> {
        let (reply, opened) = oneshot::channel();
        let _ = self.opens.send(reply);
        let mut stream = opened.await.map_err(io::Error::other)?.compat();
        stream.write_all(format!("{}\n", serde_json::to_string(&service)?).as_bytes()).await?;
        Ok(stream)
    }

    async fn carry(&self, client: UnixStream, service: Service) -> io::Result<()> {
        client.set_nonblocking(true)?;
        let client =
            InspectReader::new(tokio::net::UnixStream::from_std(client)?, |_: &[u8]| self.used.notify_one());
        self.tunnels.set(self.tunnels.get() + 1);
        if let Ok(stream) = self.open(Some(&service)).await {
            tunnels::splice(client, stream).await;
        }
        self.tunnels.set(self.tunnels.get() - 1);
        if matches!(service, Service::Program(_)) {
            self.ran.notify_one();
        }
        Ok(())
    }
}
