//! Other hosts' records, made fit to lie among ours: each id and path names its host, so that nothing that a host
//! says can mean a thing of ours or of another's, and every command made of them goes to that host.

use std::path::{Path, PathBuf};

use fleet::card::Card;
use fleet::request::Kind;
use fleet::text::{one_line, shorten};
use fleet::{HostId, SessionId};
use jiff::{SignedDuration, Timestamp};
use protocol::watch::{Screen, Update};

/// Of a name, and of what a session is doing.
const MAX_CHARS: (usize, usize) = (300, 4000);

/// All that the board takes from a host's update. Its problems, notices and limits are its own affair.
pub fn claim(host: HostId, update: Update) -> Update {
    let Update { cards, removed, orders, tasks, changes, lanes, notes, inbox, .. } = update;
    let wanted = Update { cards, removed, orders, tasks, changes, lanes, notes, inbox, ..Update::default() };
    let mut update = host.claim(&wanted).unwrap_or_default();
    let text = |it: &mut String| *it = host.qualify(format_args!("/{}", it.trim_start_matches('/')));
    let path = |it: &mut PathBuf| {
        let mut whole = it.to_string_lossy().into_owned();
        text(&mut whole);
        *it = whole.into();
    };
    for card in &mut update.cards {
        [&mut card.cwd].into_iter().chain(card.checkout.iter_mut().map(|it| &mut it.top)).for_each(text);
        card.post.iter_mut().for_each(|it| path(&mut it.project));
        (card.name, card.doing) = (shorten(&card.name, MAX_CHARS.0), shorten(&card.doing, MAX_CHARS.1));
        card.last_spend.take_if(|(_, usd)| *usd < 0.0);
    }
    for order in &mut update.orders {
        path(&mut order.project);
        order.cuts.iter_mut().for_each(|it| path(&mut it.repo));
    }
    for task in &mut update.tasks {
        [&mut task.project, &mut task.repo].into_iter().for_each(path);
        task.worktree.iter_mut().flat_map(|it| [&mut it.path, &mut it.repo]).for_each(path);
        // Its hosts are not ours, whatever they are called.
        if task.host.take().is_some() {
            task.session = None;
        }
    }
    for change in &mut update.changes {
        [&mut change.project, &mut change.repo].into_iter().for_each(path);
        // It is an argument of commands.
        change.commit.retain(|it| it.is_ascii_hexdigit());
    }
    update.lanes.iter_mut().flatten().for_each(|it| path(&mut it.repo));
    for notes in &mut update.notes {
        notes.key = host.number(notes.key);
        [&mut notes.project].into_iter().chain(notes.images.iter_mut().map(|it| &mut it.path)).for_each(path);
    }
    for request in update.inbox.iter_mut().flatten().map(|it| &mut it.request) {
        request.call.iter_mut().for_each(|it| text(&mut it.cwd));
        match &mut request.content.kind {
            Kind::Rule { repo: it, .. } | Kind::Setting { project: it, .. } => path(it),
            Kind::Gated(it) => path(&mut it.project),
            Kind::Secret(it) => path(&mut it.project),
            Kind::Skill(it) => path(&mut it.project),
            Kind::Budget(it) => it.project.iter_mut().for_each(path),
            Kind::Permission | Kind::Question(_) | Kind::Plan | Kind::Dialog { .. } | Kind::Landing(_) => {}
        }
    }
    update
}

/// Without rows that no terminal has, and typists of a time to come.
pub fn bound(mut screen: Screen, now: Timestamp) -> Screen {
    screen.picture.rows.truncate(screen.picture.size.rows().into());
    screen.typists.retain(|it| it.at.duration_since(now) < SignedDuration::from_secs(5));
    screen
}

/// The session that a command on `host` has printed. It is that host's, whatever it says.
pub fn printed_session(out: &str, host: HostId) -> Option<SessionId> {
    Some(out.trim().rsplit(':').next()?.parse::<SessionId>().ok()?.on(host))
}

/// What follows a name or a repository: ` @box`, and nothing for this machine.
pub fn tag(host: HostId) -> String {
    host.name().map(|it| format!(" @{it}")).unwrap_or_default()
}

/// As a command takes it, and safe to show.
pub fn session_name(card: &Card) -> String {
    card.id.host().qualify(one_line(&card.name))
}

pub fn project_name(project: &Path) -> String {
    crate::team::project_name(project) + &tag(HostId::of_path(project))
}

/// `--host=box`, to go before a command.
pub fn option(host: HostId) -> Option<String> {
    host.name().map(|it| format!("--host={it}"))
}

/// For a row of a listing that covers all hosts.
pub fn tag_of_row(row: &serde_json::Value) -> String {
    let name = row["host"].as_str().filter(|it| *it != fleet::host::LOCAL);
    name.map(|it| format!(" @{}", one_line(it))).unwrap_or_default()
}
