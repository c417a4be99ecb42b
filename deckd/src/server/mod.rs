//! The server: screens, clients, history and decisions.
//!
//! One thread runs every task, so they share state without locks. Whatever can block has a thread of
//! its own: the store, the keeper's link, rendering history, the HTTP port, and walking the process table.

pub mod agent_link;
mod connection;
mod core;
mod folders;
mod history;
mod hooking;
mod hosts;
mod http;
mod keeper_link;
pub mod login_shell;
mod mcp;
mod merged;
mod offers;
mod outfitting;
mod problems;
mod rule_files;
mod session;
mod tree;
mod watcher;
mod wire;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Context;
use protocol::{Paths, Request, Response};
use terminal::{Output, Palette};
use tokio::sync::{broadcast, mpsc, oneshot};

pub use self::history::STAGE_BYTES;
use self::history::{Archive, Stage};
use self::keeper_link::KeeperLink;
use self::problems::Problems;
use crate::link::{Commons, Link, Message};
use crate::log::log;
use crate::os;

/// A follower that is more events behind than this is hung up on, and catches up from the store.
const FEED_BACKLOG: usize = 1024;

/// What every task may use.
pub struct Shared {
    paths: Paths,
    problems: Problems,
    archive: Archive,
    stage: RefCell<Stage>,
    /// One buffer for whichever session is being read.
    output: RefCell<Output>,
    /// The colours of the terminal that was last asked.
    palette: Cell<Palette>,
    keeper_pid: Cell<u32>,
    instance: u64,
    events: core::Events,
    calls: mpsc::UnboundedSender<core::Call>,
    /// Every event as it happens, for those who follow them.
    feed: broadcast::Sender<fleet::event::Event>,
    /// Every connection holds a copy.
    connections: Rc<()>,
}

impl Shared {
    fn tell(&self, event: core::Event) {
        let _ = self.events.send(event);
    }

    /// Whether this very server said it.
    fn is_own(&self, welcome: &protocol::handshake::Welcome) -> bool {
        welcome.instance == self.instance
    }

    /// Puts a client's request to the core. Dropping the receiver says that the client waits no more.
    fn ask(&self, request: Request, wire: &Rc<wire::Wire>) -> oneshot::Receiver<core::Answer> {
        let (answer, answered) = oneshot::channel();
        let _ = self.calls.send(core::Call::Request(request, wire.clone(), answer));
        answered
    }

    /// `response`, once the store has every change so far.
    async fn once_stored(&self, response: Response) -> Response {
        match self.archive.confirm(true).await {
            Ok(()) => response,
            Err(why) if matches!(response, Response::Messages(_)) => Response::Refused(format!(
                "no message is typed while it cannot be saved; `fm messages --all` shows how this one stands: {why}"
            )),
            Err(why) => Response::Refused(format!(
                "the change is made, but lasts only as long as deckd until it is saved: {why}"
            )),
        }
    }
}

pub fn run(paths: Paths, link: Link) -> anyhow::Result<()> {
    os::use_one_heap();
    let (mut commons, mut held) = (None, Vec::new());
    let keeper_pid = loop {
        match link.receive() {
            Ok((Some(Message::Commons), fds)) => commons = Commons::from_fds(fds),
            Ok((Some(Message::Held(session)), mut fds)) => {
                held.push((session, fds.pop().context("out of descriptors")?))
            }
            Ok((Some(Message::HandedOver { from }), _)) => break from,
            Ok(_) => {}
            // The keeper died too. Carry on with what it did hand over.
            Err(_) => break 0,
        }
    };
    let commons = commons.context("the keeper handed nothing over")?;
    log!("started with {} sessions", held.len());

    let (events, incoming) = mpsc::unbounded_channel();
    let (calls, incoming_calls) = mpsc::unbounded_channel();
    let problems = Problems::default();
    let stage = Stage::recover(&commons.stage, &paths)?;
    let (archive, stored) = Archive::open(paths.clone(), problems.clone(), events.clone())?;
    let shared = Rc::new(Shared {
        paths,
        problems,
        archive,
        stage: stage.into(),
        output: RefCell::default(),
        palette: Cell::default(),
        keeper_pid: keeper_pid.into(),
        instance: getrandom::u64().unwrap_or(1),
        events: events.clone(),
        calls,
        feed: broadcast::Sender::new(FEED_BACKLOG),
        connections: Rc::default(),
    });

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().thread_keep_alive(Duration::from_millis(100));
    let runtime = runtime.build_local(Default::default())?;
    let result = runtime.block_on(async {
        connection::accept(&commons.listener, &shared)?;
        agent_link::serve(&shared.paths)
            .unwrap_or_else(|error| log!("cannot pass on forwarded ssh agents: {error}"));
        let keeper = KeeperLink::new(link, None, events.clone())?;
        let mut core = core::Core::new(shared.clone(), commons, keeper);
        core.take_up(held, stored)?;
        core.run(incoming, incoming_calls, os::Alarm::new()?).await;
        Ok(())
    });
    runtime.shutdown_background();
    result
}
