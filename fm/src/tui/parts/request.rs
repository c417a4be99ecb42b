//! One request, whole, and the keys that answer it. They answer only the request that was drawn.

use std::any::Any;

use fleet::actions::Action;
use fleet::request::{Content, Format, Kind, Request, RequestId};
use fleet::text::one_line;
use fleet::tier::{Tier, Verdict};
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, inset, row, split};
use super::scroll::Scroll;
use super::text::{Lines, plain, wrap};
use super::{diff, keys, look, markdown};
use crate::tui::model::Model;
use crate::tui::view::{Context, Hint, Input, Job, Offer};
use crate::tui::views::dialog::{Confirm, Prompt};
use crate::tui::views::form::Form;

/// A key that comes sooner after a request appeared or moved was meant for what was there before.
const GUARD: SignedDuration = SignedDuration::from_millis(400);
/// Words are marked in this many rows of a diff, as that is done while the person waits.
const MARKED_ROWS: usize = 200;

#[derive(Default)]
pub struct RequestPane {
    held: Option<Held>,
}

struct Held {
    id: RequestId,
    verdict: Verdict,
    body: Scroll,
    is_loading: bool,
    /// Where it is drawn, and since when.
    drawn: Option<(Rect, Timestamp)>,
    is_confirmed: bool,
    is_sending: bool,
}

struct Whole(RequestId, Result<Lines, String>);
struct Sent(RequestId);

impl RequestPane {
    pub fn show(&mut self, request: Option<&Request>, context: &mut Context) {
        let is_same =
            |held: &Held| request.is_some_and(|it| (it.id, &it.verdict) == (held.id, &held.verdict));
        if self.held.as_ref().is_some_and(is_same) {
            return;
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
                body,
                is_loading,
                drawn: None,
                is_confirmed: false,
                is_sending: false,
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
        (held.body, held.drawn) = (Scroll::new(lines.unwrap_or_else(|why| plain(&why, look::BAD))), None);
        None
    }

    pub fn is_shown(&self) -> bool {
        self.held.is_some()
    }

    fn request<'a>(&self, model: &'a Model) -> Option<(&Held, &'a Request)> {
        let held = self.held.as_ref()?;
        Some((held, &model.waiting(Some(held.id))?.request))
    }

    pub fn offer(&self, action: Action, model: &Model) -> Offer {
        use Action::{Allow, AllowSession, Confirm, Deny, PageDown, PageUp, Reply};
        let Some((held, request)) = self.request(model) else { return Offer::No };
        let (kind, is_destructive) = (&request.content.kind, held.verdict.tier == Tier::Destructive);
        let not = |why: &str| Offer::Not(why.to_owned());
        match action {
            PageUp | PageDown if held.body.is_longer_than_shown() => Offer::Yes,
            _ if !matches!(action, Allow | AllowSession | Confirm | Deny | Reply) => Offer::No,
            _ if *kind == (Kind::Dialog { is_known: false }) => {
                not("fm does not know this dialog, so answer it in its terminal")
            }
            _ if !model.is_live() => not("deckd cannot be reached just now"),
            _ if held.is_sending => not("an answer is on its way"),
            Reply if matches!(kind, Kind::Dialog { .. } | Kind::Rule { .. }) => {
                not("this takes no reply; allow it or deny it")
            }
            Deny | Reply => Offer::Yes,
            _ if matches!(kind, Kind::Question(_)) => {
                not(&format!("this is a question; press a digit, or {}", keys::of(model, Reply)))
            }
            _ if held.is_loading => not("it has not been read whole yet"),
            Confirm if !is_destructive => not("only a Destructive request needs confirming"),
            Confirm => Offer::when(
                held.body.has_shown_end,
                format!("read it to its end first, with {}", keys::of(model, PageDown)),
            ),
            AllowSession if is_destructive || request.tool() != Some("Bash") => {
                not("only a command that is not Destructive is allowed for a session")
            }
            _ if is_destructive && !held.is_confirmed => {
                not(&format!("this is Destructive: confirm with {} first", keys::of(model, Confirm)))
            }
            _ => Offer::Yes,
        }
    }

    /// Whether the person has had time to see it.
    fn is_ready(&self, context: &mut Context) -> bool {
        let is_ready =
            self.held.as_ref().and_then(|it| it.drawn).is_some_and(|(_, at)| at + GUARD <= context.model.now);
        if !is_ready {
            context.warn("this request has only just appeared; look, and press again");
        }
        is_ready
    }

    pub fn act(&mut self, action: Action, context: &mut Context) {
        let is_scrolling = matches!(action, Action::PageUp | Action::PageDown);
        let request =
            self.request(context.model).filter(|_| is_scrolling || self.is_ready(context)).map(|it| it.1);
        let Some((held, request)) = self.held.as_mut().zip(request) else { return };
        let id = request.id.to_string();
        let (args, done) = match (action, &request.content.kind) {
            (Action::Confirm, _) => return held.is_confirmed = !held.is_confirmed,
            (Action::Reply, Kind::Question(all)) => {
                return context.open(Form::new(request.id, all.clone(), None));
            }
            (Action::Reply, _) => {
                let title = format!("Deny {id}, and say what to do instead");
                let deny = move |why| {
                    Job::new(["deny", &id, "--reason"]).with_text(why).saying(format!("denied {id}"))
                };
                return context.open(Prompt::new(title, "", "deny", deny).of_lines());
            }
            (Action::Allow, _) if held.is_confirmed => (vec!["allow", "--confirm", &id], "allowed"),
            (Action::Allow, _) => (vec!["allow", &id], "allowed"),
            (Action::AllowSession, _) => (vec!["allow", "--session", &id], "allowed for the session:"),
            (Action::Deny, _) => (vec!["deny", &id], "denied"),
            _ => return held.body.go(action),
        };
        held.send(
            Job::new(args).saying(format!("{done} {}", fleet::text::shorten(&request.content.summary, 60))),
            context,
        );
    }

    /// The wheel, and digits.
    pub fn input(&mut self, input: &Input, context: &mut Context) -> bool {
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
            _ if !self.is_ready(context) => {}
            (_, Kind::Question(all)) if all.len() > 1 || all[0].multi_select => {
                context.open(Form::new(request.id, all.clone(), Some(index)))
            }
            _ if label.is_empty() => context.warn(format!("there is no option {}", index + 1)),
            (_, Kind::Question(_) | Kind::Dialog { .. }) => {
                self.held.iter_mut().for_each(|held| held.send(answer(), context))
            }
            _ if action != Action::Allow || matches!(label, "Yes" | "Yes, manually approve edits") => {
                self.act(action, context)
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
        let digits =
            matches!(request.content.kind, Kind::Question(_)).then(|| Hint::Key("1-9".into(), "pick"));
        let confirm = (!held.is_confirmed).then_some(Hint::Action(Action::Confirm));
        let rest = [Action::Allow, Action::Deny, Action::Reply, Action::PageDown].map(Hint::Action);
        digits
            .into_iter()
            .chain(confirm)
            .chain(rest)
            .filter(|hint| !matches!(hint, Hint::Action(it) if self.offer(*it, model) == Offer::No))
            .collect()
    }

    /// Takes as many rows of `area` as it needs, and returns the rest.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, max_rows: u16) -> Rect {
        let (model, width) = (canvas.model, area.width.saturating_sub(2));
        let Some((held, request)) = self.request(model) else { return area };
        let wrapped = |lines: Lines| lines.iter().flat_map(|line| wrap(line, width)).collect::<Lines>();
        let (mut head, mut foot) = (wrapped(head(request)), wrapped(self.foot(held, request, model)));
        let Some(held) = &mut self.held else { return area };
        // The content comes before all that is said about it.
        let (body_rows, max_rows) = (held.body.height(width), usize::from(max_rows.min(area.height)));
        let spare = max_rows.saturating_sub(body_rows.min(3));
        head.truncate(spare.saturating_sub(1).max(1));
        foot.drain(..foot.len().saturating_sub(spare.saturating_sub(head.len())));
        let (own, rest) = split(area, (head.len() + body_rows + foot.len()).min(max_rows) as u16);
        let (top, below) = split(inset(own), head.len() as u16);
        let (middle, bottom) = split(below, below.height.saturating_sub(foot.len() as u16));
        held.body.draw(canvas, middle);
        (0..).zip(head).for_each(|(index, line)| canvas.line(row(top, index), line));
        (0..).zip(foot).for_each(|(index, line)| canvas.line(row(bottom, index), line));
        canvas.sides(row(bottom, 0), Line::default(), held.body.more().patch_style(look::WARN));
        if held.drawn.is_none_or(|(old, _)| old.as_position() != own.as_position()) {
            held.drawn = Some((own, model.now));
        }
        rest
    }

    /// Its first row is left for how much more there is.
    fn foot(&self, held: &Held, request: &Request, model: &Model) -> Lines {
        let mut lines = vec![Line::default()];
        if !matches!(request.content.kind, Kind::Question(_) | Kind::Dialog { is_known: false })
            && held.verdict.tier != Tier::Destructive
        {
            let numbered = (1..)
                .zip(options(request))
                .map(|(number, label)| keys::hint(number.to_string(), &one_line(label)));
            lines.extend(numbered.map(Line::from));
        }
        lines.extend(
            request.miss.iter().map(|why| {
                Line::styled(format!("Your answer did not reach it: {}", one_line(why)), look::BAD)
            }),
        );
        let (confirm, allow) = (keys::of(model, Action::Confirm), keys::of(model, Action::Allow));
        lines.extend(match held.verdict.tier {
            _ if held.is_sending => Some("Sending…".dim().into()),
            _ if request.content.kind == (Kind::Dialog { is_known: false }) => {
                Some("Answer it in its terminal.".into())
            }
            Tier::Destructive if held.is_confirmed => {
                Some(Line::styled(format!("[x] Confirmed. Press {allow} to allow it."), look::BAD.bold()))
            }
            Tier::Destructive => {
                Some(Line::from(format!("[ ] To allow this, confirm with {confirm}, then press {allow}.")))
            }
            _ => None,
        });
        lines
    }
}

impl Held {
    fn send(&mut self, job: Job, context: &mut Context) {
        let id = self.id;
        self.is_sending = true;
        context.run(job.then(move |_| Sent(id)));
    }
}

fn options(request: &Request) -> Vec<&str> {
    match &request.content.kind {
        Kind::Question(all) => all.iter().take(1).flat_map(|it| &it.options).map(|it| &*it.label).collect(),
        _ => request.options.iter().map(String::as_str).collect(),
    }
}

fn head(request: &Request) -> Lines {
    let is_subagents = request.call.as_ref().is_some_and(|it| !it.agent.is_empty());
    let mut line = Line::from(look::badge(request).bold());
    if request.content.kind == Kind::Permission {
        line.extend([
            format!("  {}", one_line(request.tool().unwrap_or_default())).bold(),
            format!("  {}", one_line(&request.verdict.why)).into(),
        ]);
    }
    line.extend(is_subagents.then(|| "  (a subagent asks)".dim()));
    vec![line]
}

fn lines(content: &Content) -> Lines {
    let mut lines = match (&content.kind, content.format) {
        (Kind::Question(all), _) => {
            let question = |(index, it): (usize, &fleet::request::Question)| {
                let options = (1..).zip(&it.options).map(move |(number, it)| {
                    let key = if index == 0 { format!("  {number} ").bold() } else { "  - ".dim() };
                    Line::from(vec![
                        key,
                        one_line(&it.label).into(),
                        format!("  {}", one_line(&it.description)).dim(),
                    ])
                });
                plain(&it.question, Style::new().bold()).into_iter().chain(options).collect::<Lines>()
            };
            all.iter().enumerate().flat_map(question).collect()
        }
        (_, Format::Markdown) => markdown::render(&content.body),
        (_, Format::Command) => plain(&content.body, Style::new().bold()),
        (_, Format::Text) => plain(&content.body, Style::new()),
        (_, Format::Diff) => {
            let files = diff::parse(&content.body).into_iter().flat_map(|mut file| {
                file.mark_words(MARKED_ROWS);
                let rows =
                    file.rows.iter().map(|row| Line::from([vec![row.sign()], row.line().spans].concat()));
                [Line::from(file.path.clone().bold())].into_iter().chain(rows).collect::<Lines>()
            });
            files.collect()
        }
    };
    for note in content.notes.iter().flat_map(|note| plain(note, look::DIM)) {
        lines.push(Line::from(
            [vec![Span::styled("The agent adds ", look::DIM.italic())], note.spans].concat(),
        ));
    }
    lines
}
