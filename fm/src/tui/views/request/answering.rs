//! Which keys answer the request, and what they do.

use fleet::actions::Action;
use fleet::request::Kind;
use fleet::text::one_line;
use fleet::tier::Tier;

use super::guard::Key;
use super::{RequestPane, Sent};
use crate::tui::model::Model;
use crate::tui::parts::keys;
use crate::tui::parts::wording::options;
use crate::tui::view::{Context, Hint, Input, Job, Offer};
use crate::tui::views::changes::Changes;
use crate::tui::views::dialog::{Confirm, Prompt};
use crate::tui::views::form::Form;
use crate::tui::views::secret::SecretField;

impl RequestPane {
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
}
