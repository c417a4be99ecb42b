//! The names and ids that there are just now. Asking for them never starts deckd.

use std::sync::mpsc;
use std::time::Duration;

use protocol::client::Connection;
use protocol::hosts::{self, Known};
use protocol::{Listed, Paths, Request, Response, Waiting, automation};

/// A deckd or a host that takes longer than this has nothing to offer.
const PATIENCE: Duration = Duration::from_millis(500);

/// With what it is, in words that are not yet safe.
type Name = (String, String);

#[derive(Clone, Copy)]
pub enum Kind {
    Session,
    EndedSession,
    Request,
    Task,
    Order,
    Change,
    Automation,
    AutomationKey,
    Host,
}

impl Kind {
    /// What a command takes for a value that its help calls, say, `ORDER|TASK`.
    pub fn all_of(command: &str, value: &str) -> Vec<Kind> {
        let kind = |word| match (command, word) {
            ("fm rm", "SESSION") => Some(Kind::EndedSession),
            ("fm auto set", "KEY") => Some(Kind::AutomationKey),
            ("fm host add", _) => None,
            (_, "NAME") if command.starts_with("fm host ") => Some(Kind::Host),
            (_, "HOST") => Some(Kind::Host),
            (_, "SESSION") => Some(Kind::Session),
            (_, "REQUEST") => Some(Kind::Request),
            (_, "TASK" | "SUBJECT") if command != "fm new" => Some(Kind::Task),
            (_, "ORDER") => Some(Kind::Order),
            (_, "CHANGE") => Some(Kind::Change),
            (_, "AUTOMATION") => Some(Kind::Automation),
            _ => None,
        };
        value.split('|').filter_map(kind).collect()
    }
}

/// Those of `host`, or else this machine's and, qualified, every host's.
pub fn names(kinds: Vec<Kind>, host: Option<String>) -> Vec<Name> {
    let (send, found) = mpsc::channel();
    std::thread::spawn(move || {
        let paths = Paths::from_env().ok()?;
        let all = kinds.into_iter().filter_map(|kind| look_up(&paths, kind, host.as_deref()));
        send.send(all.flatten().collect()).ok()
    });
    found.recv_timeout(PATIENCE).unwrap_or_default()
}

fn look_up(paths: &Paths, kind: Kind, host: Option<&str>) -> Option<Vec<Name>> {
    let ask = |host, request| Connection::request_at(paths, host, &request).ok()?.receive::<Response>().ok();
    let known = |with_rows| match ask(None, Request::Hosts(hosts::Ask::List { with_rows })) {
        Some(Response::Hosts(known)) => known,
        _ => Vec::new(),
    };
    let is_ended = matches!(kind, Kind::EndedSession);
    let request = match kind {
        Kind::Session | Kind::EndedSession => Request::List { all: is_ended },
        Kind::Request => Request::Inbox { only: None },
        Kind::Task | Kind::Order => Request::Team { only: None, all: false, after: None },
        Kind::Change => Request::Train { only: None, all: false },
        Kind::Automation => Request::Automation(automation::Ask::List { all: false }),
        Kind::AutomationKey => {
            return Some(fleet::settings::automation::ALL.iter().map(|it| name(it.key, it.help)).collect());
        }
        Kind::Host => {
            return Some(known(false).iter().map(|it| name(&it.host.name, it.host.reach.word())).collect());
        }
    };
    // What is known of a host has these, so a bad link delays nothing.
    let is_mirrored = matches!(kind, Kind::Session | Kind::EndedSession | Kind::Request);
    let of_host = |it: &Known| match kind {
        Kind::Request => requests(&it.inbox),
        _ => sessions(&it.sessions, is_ended),
    };
    if let Some(host) = host.filter(|_| is_mirrored) {
        return known(true).iter().find(|it| it.host.name == host).map(of_host);
    }
    let mut names = match ask(host, request)? {
        Response::Sessions(listed) => sessions(&listed, is_ended),
        Response::Inbox(waiting) => requests(&waiting),
        Response::Team { tasks, .. } if matches!(kind, Kind::Task) => {
            tasks.iter().map(|it| name(it.id, &it.title)).collect()
        }
        Response::Team { orders, .. } => orders.iter().map(|it| name(it.id, &it.title)).collect(),
        Response::Train { changes, .. } => changes.iter().map(|it| name(it.id, &it.title)).collect(),
        Response::Automation(automation::Reply::Automations(rows)) => {
            rows.iter().map(|it| name(&it.name, &it.state)).collect()
        }
        _ => Vec::new(),
    };
    for it in if is_mirrored { known(true) } else { Vec::new() } {
        names.extend(of_host(&it).into_iter().map(|(id, about)| (it.host.qualify(id), about)));
    }
    Some(names)
}

fn name(name: impl ToString, about: &str) -> Name {
    (name.to_string(), about.to_owned())
}

fn sessions(listed: &[Listed], have_ended: bool) -> Vec<Name> {
    let wanted = listed.iter().map(|it| &it.session).filter(|it| match have_ended {
        true => it.has_ended() || it.state == fleet::State::Parked,
        false => !it.has_ended(),
    });
    let offer = |it: &fleet::Session| match it.name.starts_with('~') {
        // fish would insert that unquoted.
        true => name(it.id, &it.name),
        false => name(&it.name, it.state.word()),
    };
    wanted.map(offer).collect()
}

fn requests(waiting: &[Waiting]) -> Vec<Name> {
    waiting
        .iter()
        .map(|it| name(it.request.id, &format!("{}: {}", it.name, it.request.content.summary)))
        .collect()
}
