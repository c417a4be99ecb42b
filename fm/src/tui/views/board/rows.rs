//! How the list's rows look.

use std::path::Path;

use fleet::Kind;
use fleet::card::Card;
use fleet::notes::Notes;
use fleet::request::Request;
use fleet::team::{Order, OrderId, Task, TaskState};
use fleet::text::{one_line, shorten};
use fleet::train::{Awaited, Change, ChangeState};
use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::tree::{Twig, is_foldable};
use crate::table::dollars;
use crate::team::{self, Progress};
use crate::train;
use crate::tui::hosts::project_name;
use crate::tui::model::{Model, is_navi, led_by};
use crate::tui::parts::canvas::{Canvas, row};
use crate::tui::parts::row::Row;
use crate::tui::parts::{look, notes, wording};

pub const NO_PROJECT: &str = "No repository";
pub const NAVI: &str = "Navi";
/// No list is wider.
const MAX_CHARS: usize = 300;

/// A sign, a name and a badge, and under those what it is doing.
#[derive(Default)]
struct Face<'a> {
    sign: Span<'static>,
    name: Vec<Span<'static>>,
    /// Its repository and branch follow its name.
    card: Option<&'a Card>,
    checklist: Option<Span<'static>>,
    badge: Span<'static>,
    /// With whether it waits for the person.
    since: Option<(Timestamp, bool)>,
    doing: Span<'static>,
    facts: Vec<Span<'static>>,
}

pub fn project(card: &Card) -> &str {
    if is_navi(card) { NAVI } else { card.repo.as_deref().unwrap_or(NO_PROJECT) }
}

fn brief(text: &str) -> Span<'static> {
    one_line(&shorten(text, MAX_CHARS)).dim()
}

fn cost(usd: Option<f64>) -> Option<Span<'static>> {
    usd.filter(|&usd| usd >= 0.005).map(|usd| dollars(usd).dim())
}

fn stage(change: &Change) -> Span<'static> {
    Span::styled(train::stage(change), look::change(change).1)
}

pub fn open_change<'a>(task: &Task, model: &'a Model) -> Option<&'a Change> {
    model.train.of_task(task.id).filter(|it| !it.state.has_ended())
}

fn of_change(change: &Change, model: &Model) -> Face<'static> {
    let (is_blocked, (sign, style)) = (model.train.is_blocked(change), look::change(change));
    let (sign, word, style) = match change.awaited {
        Some(Awaited::Person(_)) => ("?", "asks you", look::ASK),
        _ if is_blocked => ("!", "blocked", look::WARN),
        _ if change.held_at.is_some() && model.train.red(change).is_some() => ("!", "held", look::WARN),
        _ => (sign, change.state.word(), style),
    };
    Face {
        sign: Span::styled(sign, style),
        name: vec![format!("{} {}", change.id, one_line(&change.title)).into()],
        badge: Span::styled(word, style),
        since: Some((change.state_since, false)),
        doing: brief(change.why.as_deref().unwrap_or(&change.branch)),
        facts: change.task().iter().map(|it| it.to_string().dim()).collect(),
        ..Face::default()
    }
}

fn of_request(request: &Request, sign: &'static str) -> Face<'static> {
    let badge = look::badge(request);
    Face {
        sign: Span::styled(sign, badge.style),
        badge,
        doing: wording::summary(request).into(),
        ..Face::default()
    }
}

fn of_card<'a>(card: &'a Card, model: &Model) -> Face<'a> {
    let ((sign, word, style), mut requests) = (look::state(card), model.requests_of(card.id));
    let mut face = requests.next().map(|it| of_request(it, sign)).unwrap_or_else(|| {
        let counts = card.checkout.iter().filter(|it| it.files > 0).flat_map(|it| {
            let [added, removed] = look::counts(it.added, it.removed);
            [added, Span::styled(removed.content.trim().to_owned(), removed.style)]
        });
        Face {
            sign: Span::styled(sign, style),
            badge: Span::styled(word, style),
            doing: brief(&card.doing),
            facts: counts.chain(cost(card.cost_usd)).collect(),
            ..Face::default()
        }
    });
    let is_bold = card.is_unseen || card.needs_person();
    face.name
        .push(Span::styled(one_line(&card.name), if is_bold { Style::new().bold() } else { Style::new() }));
    face.name.extend(card.is_unseen.then(|| Span::styled(" new", look::GOOD)));
    face.name.extend((card.kind == Kind::Observed).then(|| " plain".dim()));
    let (more, unsent) = (requests.count(), card.waiting_messages);
    face.facts.extend((more > 0).then(|| Span::styled(format!("and {more} more"), look::WARN)));
    face.facts.extend((unsent > 0).then(|| Span::styled(format!("{unsent} unsent"), look::WARN)));
    let change = model.train.of_session(card.id).filter(|it| it.state != ChangeState::Withdrawn);
    face.facts.extend(change.map(stage));
    Face {
        card: Some(card).filter(|it| !is_navi(it)),
        since: Some((card.state_since, card.needs_person())),
        ..face
    }
}

/// Marks the head of a team for the tasks that wait for the person.
fn mark_blocked<'a>(face: &mut Face, tasks: impl Iterator<Item = &'a Task>, model: &Model) {
    let blocked = tasks.filter(|it| model.card(it.session).is_some_and(Card::needs_person));
    let words = match &blocked.map(|it| it.id).collect::<Vec<_>>()[..] {
        [] => return,
        [id] => format!("{id} needs you"),
        all => format!("{} need you", all.len()),
    };
    (face.badge, face.sign.style, face.since) = (Span::styled(words, look::WARN), look::WARN, None);
}

/// The automation that opened it, its pull requests, and how far the whole of it is on its way to the base.
fn delivery(order: &Order, model: &Model) -> Vec<Span<'static>> {
    let pulls = order
        .cuts
        .iter()
        .flat_map(|it| &it.pull)
        .map(|it| Span::styled(format!("#{}", it.number), look::ACCENT));
    let opener = order.charter.iter().map(|it| format!("auto {}", it.automation).dim());
    opener.chain(pulls).chain(model.train.of_order(order.id).map(stage)).collect()
}

fn checklist(project: Option<&Path>, model: &Model) -> Option<Span<'static>> {
    Some(format!(" list {}", notes::progress(model.notes_of(project?)?)?).dim())
}

fn of_marks(notes: &Notes, model: &Model) -> Option<Face<'static>> {
    let (newest, more) = (model.marks(notes).next()?, model.marks(notes).skip(1).count());
    Some(Face {
        sign: Span::styled("◇", look::ACCENT),
        name: vec![one_line(&project_name(&notes.project)).into()],
        badge: if newest.edit.is_some() { "memory" } else { "nudge" }.dim(),
        since: Some((newest.at, false)),
        doing: brief(&newest.text),
        facts: (more > 0).then(|| format!("and {more} more").dim()).into_iter().collect(),
        ..Face::default()
    })
}

fn of_lead<'a>(card: &'a Card, model: &Model) -> Face<'a> {
    let (mut face, orders) = (of_card(card, model), model.orders_led_by(card));
    let tasks = || orders.iter().flat_map(|it| model.teams.tasks_of(it.id));
    if card.needs_person() {
        return face;
    }
    face.sign.content = "◆".into();
    face.checklist = checklist(led_by(card), model);
    mark_blocked(&mut face, tasks(), model);
    face.doing = match orders[..] {
        [] => return face,
        [order] => format!("{} {}", order.id, one_line(&order.title)).into(),
        _ => format!("{} orders", orders.len()).into(),
    };
    let progress = Progress::of(tasks());
    let usd = progress.cost_usd.unwrap_or_default() + card.cost_usd.unwrap_or_default();
    face.facts = orders.iter().flat_map(|it| delivery(it, model)).collect();
    face.facts.extend([progress.to_string().bold()].into_iter().chain(cost(Some(usd))));
    face
}

fn of_order(order: &Order, is_short: bool, model: &Model) -> Face<'static> {
    let progress = model.teams.progress(order.id);
    let mut face = Face {
        sign: "◇".into(),
        name: vec![format!("{} {}", order.id, one_line(&order.title)).into()],
        badge: progress.to_string().bold(),
        ..Face::default()
    };
    if !is_short {
        face.doing = brief(&format!("{}, with no lead", project_name(&order.project)));
        face.facts = [std::mem::replace(&mut face.badge, order.state().dim())].into();
        face.checklist = checklist(Some(&order.project), model);
        face.facts.splice(0..0, delivery(order, model));
        face.facts.extend(cost(progress.cost_usd));
        mark_blocked(&mut face, model.teams.tasks_of(order.id), model);
    }
    face
}

fn of_task(task: &Task, model: &Model, is_short: bool) -> Face<'static> {
    let card = model.card(task.session);
    let ((sign, word, style), is_blocked) = (look::task(task, card), card.is_some_and(Card::needs_person));
    let mut face = Face { card: None, ..card.map(|it| of_card(it, model)).unwrap_or_default() };
    let name = Span::from(format!("{} {}", task.id, one_line(&task.title)));
    if is_blocked {
        return Face { name: vec![name.bold()], ..face };
    }
    (face.sign, face.badge) = (Span::styled(sign, style), Span::styled(word, style));
    (face.name, face.since) = (vec![name], Some((task.state_since, false)));
    face.doing = team::news(task).map_or(face.doing, brief);
    match (model.train.of_task(task.id), task.state) {
        (Some(change), TaskState::Done) if change.state == ChangeState::Merged => {
            face.badge.content = "merged".into()
        }
        (Some(change), TaskState::Done) => {
            let Face { sign, badge, since, .. } = of_change(change, model);
            (face.sign, face.badge, face.since) = (sign, badge, since);
            face.doing = change.why.as_deref().map_or(face.doing, brief);
            face.facts = vec![change.id.to_string().dim()];
        }
        (Some(change), _) if !change.state.has_ended() => face.facts = vec![stage(change)],
        _ => {}
    }
    match team::overlap(task).map(|it| Span::styled(it, look::WARN)) {
        Some(flag) if is_short => (face.badge, face.since) = (flag, None),
        Some(flag) => face.facts = vec![flag],
        None => {}
    }
    face
}

fn of_folded(order: OrderId, model: &Model) -> Face<'static> {
    let finished = || model.teams.tasks_of(order).filter(|it| is_foldable(it, model));
    let done = finished().filter(|it| it.state == TaskState::Done).count();
    let counts = [(done, "done"), (finished().count() - done, "stopped")];
    let words: Vec<String> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}")).collect();
    Face { sign: Span::styled("✓", look::GOOD), name: vec![words.join(", ").dim()], ..Face::default() }
}

fn face(row: Row, is_short: bool, model: &Model) -> Option<Face<'_>> {
    Some(match row {
        Row::Session(id) => match model.cards.get(&id)? {
            card if led_by(card).is_some() => of_lead(card, model),
            card => of_card(card, model),
        },
        Row::Order(id) => of_order(model.teams.orders.get(&id)?, is_short, model),
        Row::Task(id) => of_task(model.teams.tasks.get(&id)?, model, is_short),
        Row::Folded(id) => of_folded(id, model),
        Row::Change(_) => of_change(row.change(model)?, model),
        Row::Marks(_) => of_marks(row.marked(model)?, model)?,
        Row::Request(id) => {
            let it = model.waiting(Some(id))?;
            let name = vec![one_line(&it.name).bold(), format!(" {}", id.bare()).dim()];
            Face { name, since: Some((it.request.opened_at, true)), ..of_request(&it.request, "?") }
        }
    })
}

pub fn draw(canvas: &mut Canvas, area: Rect, key: Row, twig: Option<Twig>, by_project: bool) {
    let Some(face) = face(key, area.height == 1, canvas.model) else { return };
    let (first, second) = match twig {
        None => ("", "  "),
        Some(Twig::Middle) => ("├", "│  "),
        Some(Twig::Last) => ("└", "   "),
    };
    let mut left = Line::from([vec![first.dim(), face.sign, " ".into()], face.name].concat());
    let mut right = Line::from(face.badge);
    right.extend(face.since.map(|(since, waits)| format!(" {:>3}", canvas.age(since, waits)).dim()));
    let host = key.host(canvas.model);
    // How a task of ours has ended is known here, wherever it ran.
    let has_ended = |id| canvas.model.teams.tasks.get(&id).is_some_and(|it| !it.state.is_open());
    let source = if let Row::Task(id) = key
        && has_ended(id)
    {
        id.host()
    } else {
        host
    };
    let right = look::stale(canvas, source).map_or(right, Line::from);
    // Any other row starts with an id or a project that names its host.
    if !matches!(key, Row::Order(_) | Row::Change(_) | Row::Marks(_) | Row::Folded(_))
        && !matches!(key, Row::Task(id) if id.host() == host)
    {
        left = look::tagged(left, host, usize::from(area.width).saturating_sub(right.width() + 1));
    }
    let room = usize::from(area.width).saturating_sub(left.width() + right.width() + 2);
    let checklist = face.checklist.filter(|it| it.width() <= room);
    let room = room - checklist.as_ref().map_or(0, Span::width);
    left.extend(face.card.and_then(|it| place(it, by_project, room)).map(|it| format!(" {it}").dim()));
    left.extend(checklist);
    canvas.sides(row(area, 0), left, right);
    let facts = face.facts.into_iter().flat_map(|it| [" ".into(), it]).collect();
    canvas.sides(row(area, 1), vec![second.dim(), face.doing].into(), facts);
    if canvas.model.is_stale(source) {
        canvas.fade(area);
    }
}

/// Its repository and branch or, where both do not fit, the one that says more.
fn place(card: &Card, by_project: bool, room: usize) -> Option<String> {
    let repo = card.repo.as_deref().filter(|it| !by_project && !card.name.starts_with(it)).map(one_line);
    let branch = branch(card).filter(|it| !it.ends_with(&card.name)).map(one_line);
    let words = match (repo, branch) {
        (Some(repo), Some(branch)) if repo.width() + branch.width() < room => format!("{repo}:{branch}"),
        (Some(repo), Some(branch)) if matches!(&*branch, "main" | "master") => repo,
        (repo, branch) => branch.or(repo)?,
    };
    (room >= words.width().min(6)).then_some(words)
}

pub fn branch(card: &Card) -> Option<&str> {
    card.checkout.as_ref()?.branch.as_deref()
}

/// For the line above its screen: as many as fit in `room` columns.
pub fn facts(card: &Card, model: &Model, room: usize) -> Line<'static> {
    let files = card.checkout.as_ref().filter(|it| it.files > 0).map(|it| {
        format!("{} file{} +{} −{}", it.files, if it.files == 1 { "" } else { "s" }, it.added, it.removed)
    });
    let place = match branch(card) {
        _ if is_navi(card) => "all projects".into(),
        Some(branch) => one_line(&format!("{}:{branch}", project(card))),
        None => model.folder(&card.cwd),
    };
    let all =
        [Some(shorten(&place, room.clamp(16, 48))), files, card.cost_usd.filter(|&it| it > 0.0).map(dollars)];
    let mut all: Vec<String> = all.into_iter().flatten().collect();
    while all.join(" · ").width() > room {
        all.pop();
    }
    all.join(" · ").dim().into()
}
