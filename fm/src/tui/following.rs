//! The links that carry screens to the board, and keys to a session. A host has one only while it is live and one of
//! its sessions is shown.

use std::collections::BTreeMap;
use std::sync::mpsc::Sender;

use fleet::{HostId, SessionId};
use protocol::watch::Show;
use protocol::{Attach, Request, Response, ViewerMessage};
use terminal::Size;

use super::News;
use super::app::{App, Event};
use super::io::link::Link;
use crate::daemon::Daemon;

/// How many times longer a host waits between two pictures.
const SLOWER: u16 = 2;

#[derive(Default)]
pub struct Following {
    /// What deckd was last asked to show on the watch.
    pub shown: Show,
    screens: BTreeMap<HostId, (Link, Show)>,
    focus: Option<Focus>,
}

/// The session that is being typed into.
struct Focus {
    id: SessionId,
    size: Size,
    /// `None` while its host is stale.
    link: Option<Link>,
    /// It is on a host, and the link has been lost.
    is_down: bool,
}

fn ask(link: &Link, shown: &mut Show, show: Show) {
    if show != *shown {
        link.send(&show);
        *shown = show;
    }
}

impl Following {
    /// Makes each deckd show, and take keys for, the sessions that the app wants.
    pub fn follow(&mut self, app: &App, watch: &Link, daemon: &Daemon, news: &Sender<News>) {
        let ((Show { sessions, pace_ms }, focus), model) = (app.wants(), &app.model);
        let mut wanted = BTreeMap::<HostId, Vec<_>>::new();
        for (id, pid) in sessions.into_iter().filter(|it| !model.is_stale(it.0.host())) {
            wanted.entry(id.host()).or_default().push((id.bare(), pid));
        }
        let sessions = wanted.remove(&HostId::LOCAL).unwrap_or_default();
        if model.is_live() {
            ask(watch, &mut self.shown, Show { sessions, pace_ms });
        }
        self.screens.retain(|host, _| wanted.contains_key(host));
        for (host, sessions) in wanted {
            let open = || (Link::open(&daemon.paths, host, Request::Screens, news), Show::default());
            let (link, shown) = self.screens.entry(host).or_insert_with(open);
            ask(link, shown, Show { sessions, pace_ms: pace_ms * SLOWER });
        }

        let old = self.focus.take();
        let Some((id, size)) = focus else { return };
        let old = old.filter(|it| it.id == id);
        let again = old.is_some();
        let focus = self.focus.insert(old.unwrap_or(Focus { id, size, link: None, is_down: false }));
        let is_resized = std::mem::replace(&mut focus.size, size) != size;
        match &focus.link {
            _ if model.is_stale(id.host()) => focus.link = None,
            Some(link) if is_resized => link.send(&ViewerMessage::Resize(size)),
            Some(_) => {}
            None => {
                let mut attach = Attach { is_board: true, again, ..crate::attach::describe(daemon, false) };
                (attach.seat.size, attach.seat.attached_at) = (size, model.started_at);
                if !id.host().is_local() {
                    (attach.ssh_agent, attach.inside) = (None, None);
                }
                let request = Request::Attach { session: id.bare().to_string(), attach };
                (focus.link, focus.is_down) =
                    (Some(Link::open(&daemon.paths, id.host(), request, news)), false);
            }
        }
    }

    /// Returns whether it is on its way.
    pub fn type_in(&self, message: &ViewerMessage) -> bool {
        self.focus
            .iter()
            .all(|it| it.link.as_ref().filter(|_| !it.is_down).map(|it| it.send(message)).is_some())
    }

    /// Whether the link with this number leads to the session that is being typed into.
    pub fn is_focus(&self, number: u64) -> bool {
        self.focus.iter().flat_map(|it| &it.link).any(|link| link.number == number)
    }

    /// Takes what the link with this number has heard.
    pub fn take(&mut self, number: u64, heard: Result<Response, String>) -> Option<Event> {
        if let Some((&host, (_, shown))) = self.screens.iter_mut().find(|(_, it)| it.0.number == number) {
            match heard {
                Ok(Response::Update(mut update)) => {
                    update.screens.retain(|(id, _)| shown.sessions.iter().any(|it| it.0 == *id));
                    return Some(Event::Screens(host, update.screens));
                }
                Ok(_) => {}
                Err(_) => *shown = Show::default(),
            }
            return None;
        }
        let focus = self.focus.as_mut()?;
        let link = focus.link.as_ref().filter(|it| it.number == number)?;
        match heard {
            Ok(Response::Refused(why)) => return Some(Event::FocusEnded(Some(why))),
            Ok(Response::Ended { .. } | Response::Parked) => return Some(Event::FocusEnded(None)),
            // There is no shell to go to beside the list, and attaching afresh continues the session.
            Ok(Response::Suspended) => self.focus = None,
            // A new size may have been dropped with the keys.
            Ok(Response::Attached { .. }) if std::mem::take(&mut focus.is_down) => {
                link.send(&ViewerMessage::Resize(focus.size))
            }
            Ok(_) => {}
            Err(_) => focus.is_down = !focus.id.host().is_local(),
        }
        None
    }
}
