//! The actions on a project as a whole, and on its marks, in every view.

use std::path::PathBuf;

use fleet::actions::Action;
use fleet::text::one_line;
use fleet::{HostId, State};

use super::model::Model;
use super::teams::Subject;
use super::view::{Changed, Context, Job, Offer, Wish};
use super::views::automations::Automations;
use super::views::dialog::Confirm;
use super::views::lead::Lead;
use super::views::project::{ProjectView, Tab};

pub fn offer(subject: &Subject, action: Action, model: &Model) -> Offer {
    match (action, subject.marked) {
        (Action::Project | Action::Navi | Action::Automations, _) | (Action::MarkReviewed, Some(_)) => {
            Offer::Yes
        }
        (Action::Open, Some(_)) if subject.card.is_none_or(|it| it.state == State::Exited) => Offer::Yes,
        // An answer, least of all a secret, must not go as a message.
        (Action::Reply, Some(_))
            if subject.card.is_some_and(|it| model.requests_of(it.id).next().is_some()) =>
        {
            Offer::Not("the lead has a request; answer it on the lead's row".into())
        }
        (Action::Undo, notes) => Offer::when(
            notes.is_some_and(|it| model.marks(it).any(|mark| mark.edit.is_some())),
            "select a change to memory first",
        ),
        _ => Offer::No,
    }
}

/// For an action that [`offer`] allows.
pub fn run(subject: &Subject, action: Action, context: &mut Context) {
    let model = context.model;
    let edit = subject.marked.and_then(|it| model.marks(it).find_map(|mark| Some((mark.edit?, &mark.text))));
    let folder = subject.folder().map_or(PathBuf::from("."), PathBuf::from);
    let repo = format!("--repo={}", folder.display());
    match (action, edit) {
        (Action::Navi, _) => match model.navi() {
            Some(navi) => {
                context.wish(Wish::Select(navi.id));
                context.wish(Wish::Do(Action::Open));
            }
            None => context.open(Lead::navi()),
        },
        (Action::Automations, _) => {
            let own = subject.orders.iter().rev().find_map(|it| Some(it.charter.as_ref()?.automation));
            // Only this machine's are listed.
            let folder = subject.folder().filter(|it| HostId::of_path(it).is_local());
            context.open(Automations::at(own.filter(|it| it.host().is_local()), folder));
        }
        (Action::MarkReviewed, _) => context.run(Job::new(["nudges", "clear", &repo]).saying("cleared")),
        (Action::Undo, Some((id, text))) => {
            context.open(undoing(&id.bare().to_string(), &one_line(text), &repo))
        }
        (_, Some(_)) => context.open(ProjectView::of(folder, Tab::Log)),
        _ => context.open(ProjectView::of(folder, Tab::Checklist)),
    }
}

pub fn undoing(id: &str, what: &str, repo: &str) -> Confirm {
    let job = Job::new(["memory", "undo", repo, id]).saying(format!("{id} is undone"));
    Confirm::new(format!("Undo {id}?"), what.to_owned(), "undo", job.then(|_| Changed))
}
