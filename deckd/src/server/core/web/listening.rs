//! The port is open while there is a webhook or a token.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::log::log;
use crate::server::core::{Call, Core, Phase};
use crate::server::http::{Job, Port};
use crate::server::problems::Topic;

/// The first tries are quick, as a server that has died may hold the address a moment longer.
const FIRST_RETRY: Duration = Duration::from_millis(50);
const LAST_RETRY: Duration = Duration::from_secs(60);

const OTHER_ADDRESS: &str = "free that address, or choose another with `fm config set web.listen IP:PORT`";

#[derive(Default)]
pub struct Listener {
    /// With the setting that it was opened for.
    open: Option<(SocketAddr, Port)>,
    pause: Duration,
    will_retry: bool,
}

impl Core {
    /// Where it listens, or is trying to.
    pub(super) fn web_address(&self) -> SocketAddr {
        let mut at = self.settings.web_listen;
        self.web.kept.port.filter(|_| at.port() == 0).inspect(|&port| at.set_port(port));
        at
    }

    /// After a change to the settings, the webhooks or the tokens.
    pub(in crate::server::core) fn settle_listener(&mut self) {
        let is_needed = {
            let keys = self.web.keys.lock();
            !(keys.hooks.is_empty() && keys.tokens.is_empty())
        };
        if !is_needed {
            self.web.listener.open = None;
            self.keep_port(None);
        } else if let Err(why) = self.listen() {
            self.shared.problems.set(Topic::Port, format!("webhooks and MCP clients get no answer: {why:#}"));
            return self.listen_later();
        }
        self.web.listener.pause = Duration::ZERO;
        self.shared.problems.clear(Topic::Port);
    }

    fn listen_later(&mut self) {
        let listener = &mut self.web.listener;
        if !std::mem::replace(&mut listener.will_retry, true) {
            listener.pause = (listener.pause * 2).clamp(FIRST_RETRY, LAST_RETRY);
            let pause = tokio::time::sleep(listener.pause);
            self.then(pause, |core, ()| {
                core.web.listener.will_retry = false;
                core.settle_listener();
            });
        }
    }

    fn keep_port(&mut self, port: Option<u16>) {
        if self.web.kept.port != port {
            self.edit_kept(|it| it.port = port);
        }
    }

    pub(super) fn listen(&mut self) -> anyhow::Result<()> {
        let (setting, at) = (self.settings.web_listen, self.web_address());
        if self.web.listener.open.as_ref().is_some_and(|(it, _)| *it == setting) {
            return Ok(());
        }
        self.web.listener.open = None;
        let (jobs, mut queue) = mpsc::unbounded_channel();
        let port = Port::open(at, self.web.keys.clone(), jobs);
        let port = port.map_err(|why| anyhow::anyhow!("cannot listen on {at}: {why}; {OTHER_ADDRESS}"))?;
        fleet::web::warning(port.at).inspect(|it| log!("{it}"));
        self.keep_port((setting.port() == 0).then_some(port.at.port()));
        self.web.listener.open = Some((setting, port));
        let calls = self.shared.calls.clone();
        tokio::task::spawn_local(async move {
            while let Some(job) = queue.recv().await {
                let _ = calls.send(Call::Then(Box::new(|core| core.take_job(job))));
            }
        });
        Ok(())
    }

    fn take_job(&mut self, job: Job) {
        match job {
            _ if !matches!(self.phase, Phase::Serving) => {}
            Job::Deliver(id, delivery, reply) => self.take_delivery(id, delivery, reply),
            Job::Call(token, call, reply) => self.take_client_call(token, call, reply),
        }
    }
}
