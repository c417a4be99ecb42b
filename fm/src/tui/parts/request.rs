//! One request, whole, and the keys that answer it. They answer only the request that was drawn.

use std::any::Any;

use fleet::actions::Action;
use fleet::request::{Content, Kind, Request, RequestId};
use fleet::text::one_line;
use fleet::tier::{Tier, Verdict};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, inset, row, split};
use super::guard::{Key, Repeats, Sight};
use super::scroll::Scroll;
use super::text::{HANG, Lines, plain, wrap};
use super::wording::{head, lines, options};
use super::{keys, look};
use crate::tui::model::Model;
use crate::tui::view::{Context, Hint, Input, Job, Offer};
use crate::tui::views::changes::Changes;
use crate::tui::views::dialog::{Confirm, Prompt};
use crate::tui::views::form::Form;
use crate::tui::views::secret::SecretField;

/// For this long after a request for a secret has gone, the key that gives one is still meant for it.
const LINGER: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub struct RequestPane {
    held: Option<Held>,
    repeats: Repeats,
    /// A request for a secret that went while it was in view, and when.
    lost: Option<(RequestId, Timestamp)>,
}

struct Held {
    id: RequestId,
    verdict: Verdict,
    /// When its host comes back it is read and guarded afresh.
    is_stale: bool,
    body: Scroll,
    is_loading: bool,
    sight: Sight,
    is_confirmed: bool,
    is_sending: bool,
    /// It asks for a secret, and the person has not begun to answer.
    awaits_value: bool,
}

struct Whole(RequestId, Result<Lines, String>);
struct Sent(RequestId);

impl RequestPane {
    pub fn show(&mut self, request: Option<&Request>, context: &mut Context) {
        let is_stale = request.is_some_and(|it| context.model.is_stale(it.id.host()));
        let is_same = |held: &Held| {
            request
                .is_some_and(|it| (it.id, &it.verdict, is_stale) == (held.id, &held.verdict, held.is_stale))
        };
        if self.held.as_ref().is_some_and(is_same) {
            return;
        }
        if let Some(held) = &self.held
            && held.awaits_value
            && context.model.waiting(Some(held.id)).is_none()
        {
            self.lost = Some((held.id, context.model.now));
        }
        self.held = request.map(|Request { id, content, verdict, .. }| {
            let (id, is_loading) = (*id, content.body.is_empty());
            if is_loading {
                let content = content.clone();
                context.run(Job::new(["inbox", "--json", &id.to_string()]).then(move |printed| {
                    let body = printed
                        .json::<serde_json::Value>()
                        .map(|rows| rows[0]["body"].as_str().unwrap_or_default().into());
                    Whole(id, body.map(|body| lines(&Content { body, ..content })))
                }));
            }
            let body =
                Scroll::new(if is_loading { plain("Reading it…", look::DIM) } else { lines(content) });
            Held {
                id,
                verdict: verdict.clone(),
                is_stale,
                body,
                is_loading,
                sight: Sight::default(),
                is_confirmed: false,
                is_sending: false,
                awaits_value: matches!(content.kind, Kind::Secret(_)),
            }
        });
    }

    /// Gives back what is not for it.
    pub fn take(&mut self, digest: Box<dyn Any>) -> Option<Box<dyn Any>> {
        let is = |id| move |held: &&mut Held| held.id == id;
        if let Some(&Sent(id)) = digest.downcast_ref() {
            self.held.as_mut().filter(is(id))?.is_sending = false;
            return None;
        }
        let Whole(id, lines) = match digest.downcast() {
            Ok(whole) => *whole,
            Err(other) => return Some(other),
        };
        let held = self.held.as_mut().filter(is(id))?;
        held.is_loading = lines.is_err();
        held.body = Scroll::new(lines.unwrap_or_else(|why| plain(&why, look::BAD)));
        held.sight = Sight::default();
        None
    }

    pub fn is_shown(&self) -> bool {
        self.held.is_some()
    }

    fn request<'a>(&self, model: &'a Model) -> Option<(&Held, &'a Request)> {
        let held = self.held.as_ref()?;
        Some((held, &model.waiting(Some(held.id))?.request))
    }

    fn just_lost(&self, model: &Model) -> Option<RequestId> {
        self.lost.filter(|&(_, at)| model.now < at + LINGER).map(|it| it.0)
    }

    /// The field has no guard, as it shows the request again, and the keys that follow must not be the board's.
    fn open_secret(&mut self, pasted: &str, context: &mut Context) -> bool {
        let held = self.request(context.model).filter(|it| matches!(it.1.content.kind, Kind::Secret(_)));
        let Some(id) = self.just_lost(context.model).or(held.map(|it| it.0.id)) else { return false };
        self.lost = None;
        self.held.iter_mut().filter(|it| it.id == id).for_each(|it| it.awaits_value = false);
        context.open(SecretField::new(id, pasted, context.model));
        true
    }

    pub fn offer(&self, action: Action, model: &Model) -> Offer {
        use Action::{Allow, AllowOrder, AllowSession, Confirm, Deny, PageDown, PageUp, Reply};
        if action == Reply && self.just_lost(model).is_some() {
            return Offer::Yes;
        }
        let Some((held, request)) = self.request(model) else { return Offer::No };
        let (kind, is_destructive) = (&request.content.kind, held.verdict.tier == Tier::Destructive);
        let not = |why: &str| Offer::Not(why.to_owned());
        match action {
            PageUp | PageDown if held.body.is_longer_than_shown() => Offer::Yes,
            Action::Changes if matches!(kind, Kind::Landing(_)) => Offer::Yes,
            _ if !matches!(action, Allow | AllowSession | AllowOrder | Confirm | Deny | Reply) => Offer::No,
            _ if *kind == (Kind::Dialog { is_known: false }) => {
                not("fm does not know this dialog, so answer it in its terminal")
            }
            Reply if matches!(kind, Kind::Secret(_)) => Offer::Yes,
            _ if !model.is_live() => not("deckd cannot be reached just now"),
            _ if let Some(why) = model.trouble(held.id.host()) => Offer::Not(why),
            _ if held.is_sending => not("an answer is on its way"),
            Reply if matches!(kind, Kind::Dialog { .. } | Kind::Rule { .. } | Kind::Setting { .. }) => {
                not("this takes no reply; allow it or deny it")
            }
            Deny | Reply => Offer::Yes,
            _ if matches!(kind, Kind::Question(_)) => {
                not(&format!("this is a question; press a digit, or {}", keys::of(model, Reply)))
            }
            _ if matches!(kind, Kind::Secret(_)) => {
                not(&format!("this asks for a secret; {} takes its value", keys::of(model, Reply)))
            }
            _ if held.is_loading => not("it has not been read whole yet"),
            Confirm if !is_destructive => not("only a Destructive request needs confirming"),
            Confirm => Offer::when(
                held.body.has_shown_end,
                format!("read it to its end first, with {}", keys::of(model, PageDown)),
            ),
            AllowSession | AllowOrder if is_destructive || request.tool() != Some("Bash") => {
                not("only a command that is not Destructive is allowed more than once")
            }
            AllowOrder
                if model
                    .card(Some(request.session))
                    .and_then(|it| it.post.as_ref())
                    .is_none_or(|it| it.role.leads()) =>
            {
                not("this is not from a task")
            }
            _ if is_destructive && !held.is_confirmed => {
                not(&format!("this is Destructive: confirm with {} first", keys::of(model, Confirm)))
            }
            _ => Offer::Yes,
        }
    }

    /// Whether the person has had time to see it.
    fn is_ready(&mut self, key: Key, context: &mut Context) -> bool {
        let now = context.model.now;
        let seen_at =
            self.request(context.model).and_then(|(held, it)| held.sight.seen_at(key, &options(it)));
        let is_ready = self.repeats.admits(key, seen_at.is_some_and(|at| at <= now), now);
        if !is_ready {
            context.warn("this request has only just appeared; look, and press again");
        }
        is_ready
    }

    fn send(&mut self, job: Job, context: &mut Context) {
        let Some(held) = &mut self.held else { return };
        let id = held.id;
        (held.is_sending, held.awaits_value) = (true, false);
        self.repeats.note_answer(context.model.now);
        context.run(job.then(move |_| Sent(id)));
    }

    pub fn act(&mut self, action: Action, context: &mut Context) {
        if action == Action::Reply && self.open_secret("", context) {
            return;
        }
        if matches!(action, Action::PageUp | Action::PageDown | Action::Changes)
            || self.is_ready(Key::Of(action), context)
        {
            self.perform(action, context);
        }
    }

    fn perform(&mut self, action: Action, context: &mut Context) {
        let request = self.request(context.model).map(|it| it.1);
        let Some((held, request)) = self.held.as_mut().zip(request) else { return };
        let id = request.id.to_string();
        let (args, done) = match (action, &request.content.kind) {
            (Action::Confirm, _) => return held.is_confirmed = !held.is_confirmed,
            (Action::Reply, Kind::Question(all)) => {
                return context.open(Form::new(request.id, all.clone(), None));
            }
            (Action::Changes, &Kind::Landing(change)) => return context.open(Changes::of_change(change)),
            (Action::Reply, Kind::Budget(raise)) if raise.period.is_some() => {
                let title = format!("Answer {id} with a new limit, in dollars");
                let answer = move |amount: String| {
                    Job::new(["answer", &id, "--", amount.trim()]).saying(format!("answered {id}"))
                };
                return context.open(Prompt::new(title, "", "raise", answer).about(&request.content.body));
            }
            (Action::Reply, kind) => {
                let title = match kind {
                    Kind::Landing(change) => format!("Reject {change}, and say what is wrong with it"),
                    _ => format!("Deny {id}, and say what to do instead"),
                };
                let deny = move |why| {
                    Job::new(["deny", &id, "--reason"]).with_text(why).saying(format!("denied {id}"))
                };
                return context.open(Prompt::new(title, "", "deny", deny).of_lines());
            }
            (Action::Allow, _) if held.is_confirmed => (vec!["allow", "--confirm", &id], "allowed"),
            (Action::Allow, _) => (vec!["allow", &id], "allowed"),
            (Action::AllowSession, _) => (vec!["allow", "--session", &id], "allowed for the session:"),
            (Action::AllowOrder, _) => (vec!["allow", "--order", &id], "allowed for the order:"),
            (Action::Deny, _) => (vec!["deny", &id], "denied"),
            _ => return held.body.go(action),
        };
        self.send(
            Job::new(args).saying(format!("{done} {}", fleet::text::shorten(&request.content.summary, 60))),
            context,
        );
    }

    /// The wheel, digits, and a secret that is pasted.
    pub fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        if let Input::Paste(text) = input {
            return self.open_secret(text, context);
        }
        let Some((index, (_, request))) = input.digit().zip(self.request(context.model)) else {
            return self.held.as_mut().is_some_and(|held| held.body.wheel(input));
        };
        let labels = options(request);
        let label = labels.get(index).copied().unwrap_or_default();
        let action = match &request.content.kind {
            Kind::Question(_) => Action::Reply,
            Kind::Permission if label == "No" || label.starts_with("No, ") => Action::Deny,
            Kind::Plan if label.starts_with("Tell") => Action::Reply,
            _ => Action::Allow,
        };
        let answer = || {
            Job::new(["answer", &request.id.to_string(), "--", label])
                .saying(format!("answered: {}", one_line(label)))
        };
        match (self.offer(action, context.model), &request.content.kind) {
            (Offer::Not(why), _) => context.warn(why),
            // Its options are not listed.
            _ if request.verdict.tier == Tier::Destructive => {
                context.warn("this is Destructive, so no digit answers it")
            }
            _ if !self.is_ready(Key::Digit(index), context) => {}
            (_, Kind::Question(all)) if all.len() > 1 || all.iter().any(|it| it.multi_select) => {
                context.open(Form::new(request.id, all.clone(), Some(index)))
            }
            _ if label.is_empty() => context.warn(format!("there is no option {}", index + 1)),
            (_, Kind::Question(_) | Kind::Dialog { .. }) => self.send(answer(), context),
            _ if action != Action::Allow || matches!(label, "Yes" | "Yes, manually approve edits") => {
                self.perform(action, context)
            }
            _ => context.open(Confirm::new(
                "Allow more than this once?".into(),
                label.to_owned(),
                "choose it",
                answer(),
            )),
        }
        true
    }

    /// The keys that matter most, for the footer.
    pub fn hints(&self, model: &Model) -> Vec<Hint> {
        let Some((held, request)) = self.request(model) else { return Vec::new() };
        if matches!(request.content.kind, Kind::Secret(_)) {
            return vec![Hint::As(Action::Reply, "give the value"), Hint::Action(Action::Deny)];
        }
        let digits =
            matches!(request.content.kind, Kind::Question(_)).then(|| Hint::Key("1-9".into(), "pick"));
        let confirm = (!held.is_confirmed).then_some(Hint::Action(Action::Confirm));
        let rest =
            [Action::Allow, Action::Deny, Action::Reply, Action::Changes, Action::PageDown].map(Hint::Action);
        digits
            .into_iter()
            .chain(confirm)
            .chain(rest)
            .chain(
                (self.offer(Action::AllowOrder, model) == Offer::Yes)
                    .then_some(Hint::Action(Action::AllowOrder)),
            )
            .filter(|hint| !matches!(hint, Hint::Action(it) if self.offer(*it, model) == Offer::No))
            .collect()
    }

    /// Takes as many rows of `area` as it needs, and returns the rest.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, max_rows: u16) -> Rect {
        let (model, width) = (canvas.model, area.width.saturating_sub(2));
        let Some((held, request)) = self.request(model) else { return area };
        let wrapped = |lines: Lines| lines.iter().flat_map(|line| wrap(line, width)).collect::<Lines>();
        let (mut head, mut foot) = (wrapped(head(request)), wrapped(self.foot(held, request, model, width)));
        let Some(held) = &mut self.held else { return area };
        // The content comes before all that is said about it.
        let (body_rows, max_rows) = (held.body.height(width), usize::from(max_rows.min(area.height)));
        let spare = max_rows.saturating_sub(body_rows.min(3));
        head.truncate(spare.saturating_sub(1).max(1));
        let room = spare.saturating_sub(head.len());
        let kept = usize::from(room >= 2 && body_rows > 3);
        foot.drain(kept..kept + foot.len().saturating_sub(room));
        let (own, rest) = split(area, (head.len() + body_rows + foot.len()).min(max_rows) as u16);
        let (top, below) = split(inset(own), head.len() as u16);
        let (middle, bottom) = split(below, below.height.saturating_sub(foot.len() as u16));
        held.body.draw(canvas, middle);
        (0..).zip(head).for_each(|(index, line)| canvas.line(row(top, index), line));
        match middle.is_empty() {
            true => held.sight = Sight::default(),
            false if canvas.is_covered => {}
            false => held.sight.note(own.as_position(), &options(request), model.now),
        }
        // The keys are dim until all of them are taken.
        let ready_at = held.sight.seen_at(Key::Digit(0), &options(request)).max(self.repeats.until());
        ready_at.into_iter().for_each(|at| canvas.wake_at(at));
        for (index, mut line) in (0..).zip(foot) {
            if ready_at > Some(model.now) {
                line.spans.iter_mut().for_each(|it| it.style = look::DIM);
            }
            canvas.line(row(bottom, index), line);
        }
        let mut more = held.body.more();
        more.extend(
            (!held.body.is_at_end()).then(|| format!(" ({})", keys::of(model, Action::PageDown)).into()),
        );
        canvas.sides(row(bottom, 0), Line::default(), more.patch_style(look::WARN));
        rest
    }

    /// Its first row is left for how much more there is, and its last has the keys.
    fn foot(&self, held: &Held, request: &Request, model: &Model, width: u16) -> Lines {
        let (mut lines, kind) = (vec![Line::default()], &request.content.kind);
        let is_destructive = held.verdict.tier == Tier::Destructive;
        let miss = request.miss.iter().map(|why| format!("Your answer did not reach it: {}", one_line(why)));
        lines.extend(miss.map(|it| Line::styled(it, look::BAD)));
        if !matches!(kind, Kind::Question(_) | Kind::Dialog { is_known: false }) && !is_destructive {
            // A plain yes and no have keys of their own.
            let others = (1..).zip(options(request)).filter(|(_, label)| !matches!(*label, "Yes" | "No"));
            lines.extend(others.map(|(number, label)| {
                Line::from(vec![Span::styled(format!("{number} "), look::KEY), HANG, one_line(label).into()])
            }));
        }
        let key = |action, label: &str| {
            let key = Some(keys::of(model, action)).filter(|it| !it.is_empty());
            key.map(|key| Line::from(vec![Span::styled(key, look::KEY), format!(" {label}").into()]))
        };
        let (deny, reply) = (key(Action::Deny, "deny"), key(Action::Reply, "reply"));
        let keys = match kind {
            _ if held.is_sending => vec![Some("Sending…".dim().into())],
            _ if !model.is_live() => vec![Some("It can be answered once deckd is back.".dim().into())],
            _ if let Some(host) = held.id.host().name().filter(|_| held.is_stale) => {
                vec![Some(format!("It can be answered once {host} is back.").dim().into())]
            }
            Kind::Dialog { is_known: false } => vec![key(Action::Open, "answer it in its terminal")],
            Kind::Question(all) => {
                let digits = Span::styled(format!("1-{}", options(request).len().clamp(1, 9)), look::KEY);
                let words = if all.len() > 1 { "fill in the form" } else { "your own words" };
                vec![Some(vec![digits, " pick".into()].into()), key(Action::Reply, words), deny]
            }
            Kind::Secret(_) => vec![key(Action::Reply, "give the value"), deny],
            Kind::Dialog { .. } | Kind::Rule { .. } | Kind::Setting { .. } => {
                vec![key(Action::Allow, "allow"), deny]
            }
            Kind::Budget(raise) if raise.period.is_some() => {
                vec![key(Action::Allow, "allow"), deny, key(Action::Reply, "new limit")]
            }
            Kind::Landing(_) => {
                let (deny, reply) = (key(Action::Deny, "deny and withdraw"), key(Action::Reply, "send back"));
                vec![key(Action::Allow, "allow"), deny, reply, key(Action::Changes, "review")]
            }
            _ if is_destructive && held.is_confirmed => {
                let state = Line::from(Span::styled("Confirmed.", look::BAD.bold()));
                vec![Some(state), key(Action::Allow, "allow"), deny, reply]
            }
            _ if is_destructive => {
                let steps = key(Action::Confirm, if width < 44 { "then " } else { "confirm, then " })
                    .zip(key(Action::Allow, "allow"));
                vec![steps.map(|(first, second)| [first.spans, second.spans].concat().into()), deny, reply]
            }
            _ => vec![key(Action::Allow, "allow"), deny, reply],
        };
        // No key is parted from its label.
        let mut last = Line::default();
        for key in keys.into_iter().flatten() {
            if last.width() > 0 && last.width() + 2 + key.width() > width.into() {
                lines.push(std::mem::take(&mut last));
            }
            last.extend((last.width() > 0).then(|| "  ".into()));
            last.extend(key.spans.into_iter().map(|it| Span::styled(it.content, key.style.patch(it.style))));
        }
        lines.push(last);
        lines
    }
}
