//! The life of deckd itself: replacing a dead keeper, restarting onto a new program, and stopping.

use std::io;
use std::os::fd::OwnedFd;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use fleet::SessionId;
use fleet::caller::Privilege;
use protocol::handshake::Control;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::task::{spawn_blocking, spawn_local};

use super::{Core, Event};
use crate::link::{Held, Message};
use crate::log::log;
use crate::os::{Process, watch};
use crate::role::Role;
use crate::server::keeper_link::KeeperLink;
use crate::server::wire::Wire;
use crate::server::{connection, tree};

const RETRY: Duration = Duration::from_millis(200);

pub enum Phase {
    Serving,
    /// For a moment: nothing is typed or started.
    Recovering,
    /// The keeper is becoming the new program. Once it has, this server leaves, and
    /// the keeper starts a new one.
    Restarting(Rc<Wire>),
    Stopping {
        wire: Rc<Wire>,
        trees_ended: bool,
    },
    /// The sessions are gone, and the keeper has been told to quit.
    Quitting(Rc<Wire>),
    /// This process is saving, and about to end.
    Leaving,
}

impl Core {
    pub(super) fn control(&mut self, control: Control, wire: Rc<Wire>) {
        match control {
            Control::Hear(envelope) => {
                self.hear(envelope, &wire);
                spawn_local(async move { wire.send(&Ok::<(), String>(())).await });
            }
            _ if let Err(why) = self.admit(Privilege::Daemon, None, &wire) => refuse(wire, why),
            _ if !matches!(self.phase, Phase::Serving) => {
                refuse(wire, "deckd is already stopping or restarting".into())
            }
            Control::Restart { program } => {
                log!("restarting");
                self.keeper.send(Message::Upgrade { program }, Vec::new());
                self.phase = Phase::Restarting(wire);
            }
            Control::Stop { only_if_empty: true } if self.has_processes() => {
                refuse(wire, "sessions are running, so deckd runs on; `fm daemon stop` ends them".into());
            }
            Control::Stop { .. } => {
                log!("stopping");
                self.present
                    .keys()
                    .copied()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|id| self.abandon_check(id));
                self.phase = Phase::Stopping { wire, trees_ended: false };
                let (sessions, events): (Vec<_>, _) = (
                    self.running.iter().map(|(id, it)| (*id, it.live.pid)).collect(),
                    self.shared.events.clone(),
                );
                spawn_blocking(move || {
                    let all_gone = tree::end(&sessions);
                    let _ = events.send(Event::TreesEnded);
                    // Do not wait for ever on a process that cannot be killed.
                    std::thread::sleep(if all_gone { Duration::from_secs(2) } else { RETRY });
                    sessions.iter().for_each(|&(id, pid)| drop(events.send(Event::OrphanEnded(id, pid))));
                });
            }
        }
    }

    fn has_processes(&self) -> bool {
        !self.running.is_empty() || !self.starting.is_empty()
    }

    pub(super) fn trees_ended(&mut self) {
        if let Phase::Stopping { trees_ended, .. } = &mut self.phase {
            *trees_ended = true;
        }
        // Any that started meanwhile.
        self.running.values().for_each(|it| crate::os::signal(it.live.pid, rustix::process::Signal::KILL));
        self.finish_stop_if_ready();
    }

    pub(super) fn finish_stop_if_ready(&mut self) {
        if let Phase::Stopping { wire, trees_ended: true } = &self.phase
            && !self.has_processes()
        {
            // From here on a new command starts a new deckd, which waits for the lock.
            let _ = std::fs::remove_file(self.shared.paths.socket());
            self.keeper.send(Message::Quit, Vec::new());
            self.phase = Phase::Quitting(wire.clone());
        }
    }

    pub(super) fn keeper_is_upgraded(&mut self) {
        if let Phase::Restarting(wire) = &self.phase {
            self.leave(wire.clone());
        }
    }

    pub(super) fn give_up_restart(&mut self, why: String) {
        if let Phase::Restarting(wire) = &self.phase {
            refuse(wire.clone(), format!("deckd could not restart, and runs on as it was: {why}"));
            self.phase = Phase::Serving;
            self.carry_on_with_team();
            self.present
                .keys()
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.refresh_later(id));
        }
    }

    /// Saves, answers and ends this process.
    fn leave(&mut self, wire: Rc<Wire>) {
        self.phase = Phase::Leaving;
        let (shared, events, is_empty) =
            (self.shared.clone(), self.shared.events.clone(), self.running.is_empty());
        spawn_local(async move {
            // Clients of sessions that have ended are about to have their last lines.
            for _ in (0..100).take_while(|_| is_empty && Rc::strong_count(&shared.connections) > 1) {
                tokio::time::sleep(RETRY / 20).await;
            }
            let _ = shared.archive.confirm(true).await;
            let _ = wire.send(&Ok::<(), String>(())).await;
            events.send(Event::Finished)
        });
    }

    pub(super) fn replace_keeper(&mut self) {
        match &self.phase {
            Phase::Quitting(wire) => return self.leave(wire.clone()),
            // Leaving now would close the last copy of every PTY.
            Phase::Leaving => self.phase = Phase::Serving,
            _ => {}
        }
        log!("the keeper is gone; starting another");
        self.give_up_restart("its keeper ended".into());
        for id in self.starting.keys().copied().collect::<Vec<_>>() {
            self.spawned(id, Err("deckd's keeper ended just then; try again".into()));
        }
        let lost = self.shared.keeper_pid.replace(0);
        self.running
            .iter()
            .filter(|(_, it)| it.parent == lost)
            .for_each(|(id, it)| self.watch_orphan(*id, it.live.pid));
        if lost == 0 {
            // The last one never came up. Do not spin.
            std::thread::sleep(RETRY / 10);
        }
        let started = Role::Keeper.spawn_linked(&self.shared.paths);
        match started.and_then(|(child, link)| KeeperLink::new(link, Some(child), self.shared.events.clone()))
        {
            Ok(keeper) => self.keeper = keeper,
            Err(error) => {
                log!("cannot start a keeper: {error}");
                let events = self.shared.events.clone();
                spawn_local(async move {
                    tokio::time::sleep(RETRY).await;
                    events.send(Event::KeeperLost)
                });
            }
        }
    }

    /// Without its socket deckd would hold sessions that nobody could reach.
    pub(super) fn listen_again(&mut self) {
        let paths = &self.shared.paths;
        if !matches!(self.phase, Phase::Serving) || paths.socket().exists() || !paths.lock().exists() {
            return;
        }
        let listener = crate::link::listen(paths).map(|listener| Arc::new(OwnedFd::from(listener)));
        match listener.and_then(|listener| connection::accept(&listener, &self.shared).map(|()| listener)) {
            Ok(listener) => self.commons.listener = listener,
            Err(error) => return log!("the socket was removed, and cannot be made again: {error}"),
        }
        self.keeper.send(Message::Commons, self.commons.fds().map(Arc::clone).into());
    }

    /// Gives a new keeper all that the last one held.
    pub(super) fn hand_over(&mut self, keeper: u32) {
        self.shared.keeper_pid.set(keeper);
        self.keeper.send(Message::Commons, self.commons.fds().map(Arc::clone).into());
        for (&id, it) in &self.running {
            let record = serde_json::to_string(&self.present.get(&id)).unwrap_or_default();
            let held = Held { id, pid: it.live.pid, parent: it.parent, record, exit_code: None };
            self.keeper.send(Message::Held(held), vec![it.live.pty.share()]);
        }
        self.keeper.send(Message::HandedOver { from: std::process::id() }, Vec::new());
    }

    /// No keeper can collect this session's exit status, so watch for its end from here.
    pub(super) fn watch_orphan(&self, id: SessionId, pid: u32) {
        let open =
            move || -> io::Result<AsyncFd<OwnedFd>> { watch(Process::open(pid)?.0, Interest::READABLE) };
        let (mut process, events) = (open(), self.shared.events.clone());
        spawn_local(async move {
            while process.as_ref().is_err_and(|error| error.raw_os_error() != Some(libc::ESRCH)) {
                tokio::time::sleep(RETRY).await;
                process = open();
            }
            if let Ok(process) = process {
                drop(process.readable().await);
            }
            events.send(Event::OrphanEnded(id, pid))
        });
    }
}

fn refuse(wire: Rc<Wire>, why: String) {
    spawn_local(async move { wire.send(&Err::<(), _>(why)).await });
}
