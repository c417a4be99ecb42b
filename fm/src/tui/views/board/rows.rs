//! The sessions, as the board lists them.

use fleet::card::Card;
use fleet::text::{one_line, shorten};
use fleet::{Kind, SessionId, State};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::table::dollars;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row};
use crate::tui::parts::list::Item;
use crate::tui::parts::{look, wording};

const NEEDS: [&str; 6] = ["Needs you", "Done", "Running", "Idle", "Parked", "Ended"];

/// An index into [`NEEDS`].
fn need(card: &Card) -> usize {
    match card.state {
        _ if card.needs_person() => 0,
        _ if card.is_unseen => 1,
        State::Done => 1,
        State::Running | State::Starting => 2,
        State::Parked => 4,
        State::Exited => 5,
        _ => 3,
    }
}

fn project(card: &Card) -> &str {
    card.repo.as_deref().unwrap_or("No repository")
}

/// Those who wait come in the order in which they began to, and the rest keep their places.
/// `kept` is listed whether it matches or not.
pub fn sorted(
    model: &Model,
    by_project: bool,
    matches: impl Fn(&str) -> bool,
    kept: Option<SessionId>,
) -> Vec<&Card> {
    let words = |it: &Card| {
        let branch = branch(it).unwrap_or_default();
        format!("{} {} {} {branch} {} {}", it.name, project(it), look::state(it).1, it.doing, it.id)
    };
    let is_all = matches("");
    let mut cards: Vec<&Card> =
        model.cards.values().filter(|it| is_all || Some(it.id) == kept || matches(&words(it))).collect();
    cards.sort_by_key(|&it| {
        let since = match need(it) {
            _ if by_project => it.started_at.as_nanosecond(),
            0 => it.state_since.as_nanosecond(),
            5 => -it.state_since.as_nanosecond(),
            _ => it.started_at.as_nanosecond(),
        };
        (
            by_project.then(|| project(it)),
            if by_project { usize::from(need(it) == 5) } else { need(it) },
            since,
        )
    });
    cards
}

pub fn item(card: &Card, by_project: bool) -> Item<SessionId> {
    let heading = if by_project { one_line(project(card)) } else { NEEDS[need(card)].to_owned() };
    Item { key: card.id, heading, height: if need(card) <= 2 { 2 } else { 1 } }
}

pub fn draw(canvas: &mut Canvas, area: Rect, card: &Card, by_project: bool) {
    let ((sign, word, style), request) = (look::state(card), canvas.model.requests_of(card.id).next());
    let badge = request.map_or(Span::styled(word, style), look::badge);
    let name = Span::styled(
        one_line(&card.name),
        if card.is_unseen || card.needs_person() { Style::new().bold() } else { Style::new() },
    );
    let mut left = Line::from(vec![
        Span::styled(format!("{sign} "), if request.is_some() { badge.style } else { style }),
        name,
    ]);
    left.extend(card.is_unseen.then(|| Span::styled(" new", look::GOOD)));
    left.extend((card.kind == Kind::Observed).then(|| " plain".dim()));
    let age = canvas.age(card.state_since, card.needs_person());
    let right = Line::from(vec![badge, format!(" {age:>3}").dim()]);
    let room = usize::from(area.width).saturating_sub(left.width() + right.width() + 2);
    left.extend(place(card, by_project, room).map(|it| format!(" {it}").dim()));
    canvas.sides(row(area, 0), left, right);

    let mut facts = Line::default();
    let mut add = |spans: &[Span<'static>]| facts.extend([" ".into()].iter().chain(spans).cloned());
    if let Some(checkout) = card.checkout.as_ref().filter(|_| request.is_none()) {
        (checkout.files > 0).then(|| add(&look::counts(checkout.added, checkout.removed)));
    }
    card.cost_usd.filter(|&usd| usd >= 0.005 && request.is_none()).inspect(|&usd| add(&[dollars(usd).dim()]));
    let more = canvas.model.requests_of(card.id).count().saturating_sub(1);
    (more > 0).then(|| add(&[Span::styled(format!("and {more} more"), look::WARN)]));
    (card.waiting_messages > 0)
        .then(|| add(&[Span::styled(format!("{} unsent", card.waiting_messages), look::WARN)]));
    let doing = match request {
        Some(request) => format!("  {}", wording::summary(request)).into(),
        None => format!("  {}", one_line(&shorten(&card.doing, area.width.into()))).dim(),
    };
    canvas.sides(row(area, 1), doing.into(), facts);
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

fn branch(card: &Card) -> Option<&str> {
    card.checkout.as_ref()?.branch.as_deref()
}

/// For the line above its screen: as many as fit in `room` columns.
pub fn facts(card: &Card, model: &Model, room: usize) -> Line<'static> {
    let files = card.checkout.as_ref().filter(|it| it.files > 0).map(|it| {
        format!("{} file{} +{} −{}", it.files, if it.files == 1 { "" } else { "s" }, it.added, it.removed)
    });
    let place = match branch(card) {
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
