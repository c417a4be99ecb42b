//! The actions on the train and its changes, in every view. They come before [`super::teams`], as a task's
//! change outlasts its session.

use fleet::actions::Action;
use fleet::team::{Order, TaskState};
use fleet::text::{counted, one_line};
use fleet::train::{Change, ChangeState, Source};

use super::hosts::session_name;
use super::model::Model;
use super::teams::Subject;
use super::view::{Context, Job, Offer};
use super::views::changes::Changes;
use super::views::dialog::{Confirm, Prompt};
use super::views::train::TrainView;
use super::{commands, teams};
use crate::train::LANDS_ON;

pub fn offer(subject: &Subject, action: Action, model: &Model) -> Offer {
    use Action::*;
    let (chosen, not) =
        (subject.change.filter(|_| subject.is_on_change), |why: &str| Offer::Not(why.to_owned()));
    let is_at_work = subject.task.is_some_and(|it| it.state != TaskState::Done);
    match (action, subject.change, &subject.orders[..]) {
        (Train, ..) => Offer::Yes,
        (Open, ..) if chosen.is_some() => Offer::Yes,
        (Changes, Some(_), _) if chosen.is_some() || subject.task.is_some() && !is_at_work => Offer::Yes,
        (Withdraw, None, _) => not("select a change on the train first"),
        (Withdraw, Some(change), _) => unless_ended(change),
        (Allow | Deny, Some(change), _) if chosen.is_some() => verdict(action, change),
        (Reply, Some(change), _) if chosen.is_some() => may_tell(change, model),
        (Retry, Some(change), _) if chosen.is_some() || subject.task.is_some() && !is_at_work => {
            let is_stuck = !change.state.is_moving() || change.held_at.is_some();
            match unless_ended(change) {
                Offer::Yes => Offer::when(is_stuck, format!("{} is on its way already", change.id)),
                _ if chosen.is_none() => Offer::No,
                ended => ended,
            }
        }
        (Finish | Deliver, _, [order]) if !order.is_open() => Offer::Not(format!("{} is closed", order.id)),
        (Finish | Deliver, _, [order]) if let Some(change) = landed(order, model) => {
            Offer::Not(format!("{} has landed on {} already", order.id, one_line(&change.target)))
        }
        (Finish | Deliver, _, [_]) => Offer::Yes,
        (Finish | Deliver, _, [_, _, ..]) => not("this lead has several orders; select one"),
        (Finish, ..) => Offer::when(
            subject.card.is_some_and(|it| it.has_worktree),
            "select a session that has a worktree, or an order",
        ),
        (Deliver, ..) => not("select an order, its lead or one of its tasks first"),
        _ => Offer::No,
    }
}

/// The change that took the whole of it to its base, unless there is more to come.
fn landed<'a>(order: &Order, model: &'a Model) -> Option<&'a Change> {
    let change = model.train.of_order(order.id).filter(|it| it.state == ChangeState::Merged)?;
    let has_more = model.train.changes.range(change.id..).skip(1).any(|(_, it)| it.order == Some(order.id));
    let [cut] = &order.cuts[..] else { return None };
    (change.target == cut.base && !has_more).then_some(change)
}

fn unless_ended(change: &Change) -> Offer {
    Offer::when(!change.state.has_ended(), format!("{} is {} already", change.id, change.state.word()))
}

/// An approval lifts a review's failure, and no other.
pub fn verdict(action: Action, change: &Change) -> Offer {
    let id = change.id;
    match change.state {
        _ if action == Action::Deny || change.state.has_ended() => unless_ended(change),
        ChangeState::Reviewing => Offer::Yes,
        ChangeState::Failed if change.log.is_empty() => Offer::Yes,
        ChangeState::Queued | ChangeState::Checking => Offer::Not(format!("{id} is past its review")),
        _ => Offer::Not(format!("{id} has to be mended, and then retried")),
    }
}

pub fn may_tell(change: &Change, model: &Model) -> Offer {
    match (&change.source, model.mender(change)) {
        (Source::Task(id), _) if model.teams.tasks.contains_key(id) => Offer::Yes,
        (_, Some(card)) => commands::offer(Action::Reply, Some(card), model),
        _ => Offer::Not(format!("{} has no writer to tell", change.id)),
    }
}

/// Makes a message to its writer, for a change that [`may_tell`] allows.
pub fn teller(change: &Change, model: &Model) -> Option<Box<dyn Fn(String) -> Job>> {
    if let Some(task) = change.task() {
        return Some(Box::new(move |text| teams::send(task, text)));
    }
    let (id, name) = model.mender(change).map(|it| (it.id, session_name(it)))?;
    Some(Box::new(move |text| commands::send(id, &name, text)))
}

/// For an action that [`offer`] allows.
pub fn run(subject: &Subject, action: Action, context: &mut Context) {
    match (action, subject.change, &subject.orders[..], subject.card) {
        (Action::Train | Action::Open, change, ..) => context.open(TrainView::at(change.map(|it| it.id))),
        (Action::Deliver, _, [order], _) => context.open(delivery(order)),
        (Action::Finish, _, [order], _) => context.open(landing(order, context.model)),
        (Action::Finish, _, _, Some(card)) => {
            let id = card.id;
            // Onto the branch that was named, whatever the base is by then.
            let add = move |plan: &str| {
                let onto = plan.lines().find_map(|it| it.strip_prefix(LANDS_ON));
                let args = ["train", "add"].map(String::from).into_iter();
                Job::new(args.chain(onto.map(|it| format!("--onto={}", it.trim()))).chain([id.to_string()]))
                    .saying("it is on the train")
            };
            let (title, plan) =
                (format!("Finish {}?", session_name(card)), Job::on("train add --dry-run", id));
            context.open(Confirm::previewed(title, "put it on the train", plan.args, add));
        }
        (_, Some(change), ..) => on_change(action, change, context),
        _ => {}
    }
}

fn on_change(action: Action, change: &Change, context: &mut Context) {
    let (id, title) = (change.id, one_line(&change.title));
    let job = move |verb: &str| Job::new(["train", verb, &id.to_string()]);
    match action {
        Action::Changes => context.open(Changes::of_change(id)),
        Action::Retry => context.run(job("retry").saying(format!("{id} starts over"))),
        Action::Allow => context.open(approval(change, &change.commit, "Its diff is not in view.")),
        Action::Deny => {
            let reject = move |why| {
                Job::new(["train", "reject", &id.to_string(), "--reason"])
                    .with_text(why)
                    .saying(format!("{id} is sent back"))
            };
            let about = format!("{title}\nSay what is wrong with it. It does not land as it is.");
            context.open(Prompt::new(format!("Reject {id}"), "", "reject", reject).of_lines().about(&about));
        }
        Action::Reply => {
            if let Some(send) = teller(change, context.model) {
                context
                    .open(Prompt::new(format!("Message to the writer of {id}"), "", "send", send).of_lines());
            }
        }
        Action::Withdraw => {
            let body =
                format!("{title}\n\nIt does not land. The branch {} is kept.", one_line(&change.branch));
            let job = job("withdraw").saying(format!("{id} is withdrawn"));
            context.open(Confirm::new(format!("Withdraw {id}?"), body, "withdraw", job));
        }
        _ => {}
    }
}

/// It holds for `commit` alone. `unread` says what of it the person has not seen.
pub fn approval(change: &Change, commit: &str, unread: &str) -> Confirm {
    let id = change.id;
    let blocking = change.last_review().filter(|it| it.blocking > 0).map(|it| {
        format!("This overrules {}, by {}. ", counted(it.blocking as usize, "blocking finding"), it.by)
    });
    let body = format!(
        "{}\n\n{commit:.8} lands on {} if the check passes. {}{unread}",
        one_line(&change.title),
        one_line(&change.target),
        blocking.unwrap_or_default()
    );
    let job = Job::new(["train", "approve", &id.to_string(), "--commit", commit]);
    Confirm::new(format!("Approve {id}?"), body, "approve", job.saying(format!("{id} is approved")))
}

fn landing(order: &Order, model: &Model) -> Confirm {
    let id = order.id;
    let moves =
        order.cuts.iter().map(|it| format!("{} lands on {}", one_line(&it.branch), one_line(&it.base)));
    let is_out = |it: &&fleet::team::Task| {
        it.state.is_open() || model.train.of_task(it.id).is_some_and(|it| !it.state.has_ended())
    };
    let out: Vec<_> = model.teams.tasks_of(id).filter(is_out).map(|it| it.id).collect();
    let lacks =
        (!out.is_empty()).then(|| format!(" The work of {} is not in it yet.", crate::team::ids(&out)));
    let body = format!(
        "{}\n\n{}, once it is reviewed and checked.{}",
        one_line(&order.title),
        moves.collect::<Vec<_>>().join(", and "),
        lacks.unwrap_or_default()
    );
    let job = Job::new(["train", "add", &id.to_string()]).saying(format!("{id} is on the train"));
    Confirm::new(format!("Finish {id}?"), body, "put it on the train", job)
}

fn delivery(order: &Order) -> Prompt {
    let (id, branch) = (order.id, one_line(order.branch().unwrap_or_default()));
    let verb = if order.cuts.iter().any(|it| it.pull.is_some()) { "updates" } else { "opens" };
    let about = format!(
        "This pushes {branch}, and {verb} its pull request with this description. With no forge, you are asked to land it."
    );
    let deliver =
        move |body| Job::new(["order", "deliver", &id.to_string(), "--body"]).with_text(body).saying("");
    let body = crate::team::description(order);
    Prompt::new(format!("Deliver {id}"), "", "deliver", deliver).of_lines().filled(&body).about(&about)
}
