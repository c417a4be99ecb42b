//! The actions on one automation.

use fleet::actions::Action;
use fleet::text::one_line;
use protocol::automation::Row;

use crate::tui::view::{Context, Foreground, Job, Offer};
use crate::tui::views::dialog::{Confirm, Prompt};

pub fn offer(action: Action, selected: Option<&Row>) -> Offer {
    use Action::*;
    if !matches!(action, RunNow | Reply | Editor | Park | Resume | Kill | Remove) {
        return Offer::No;
    }
    let Some(it) = selected else { return Offer::Not("no automation is selected".into()) };
    let is_possible = match (action, &*it.state) {
        (Remove, _) => true,
        (Park, state) => state == "active",
        (Resume, state) => state == "paused",
        (_, state) => state != "killed",
    };
    Offer::when(is_possible, one_line(&format!("{} is {}", it.name, it.state)))
}

/// For an action that [`offer`] allows.
pub fn run(action: Action, it: &Row, context: &mut Context) {
    let (id, name) = (it.id, one_line(&it.name));
    // Most of these say for themselves what they did.
    let job = move |verb: &str| Job::new(["auto", verb, &id.to_string()]).saying("");
    let asking = |title: &str, body: &str, verb, job| {
        Confirm::new(format!("{title} {id} {name}?"), body.into(), verb, job)
    };
    match action {
        Action::RunNow => context.run(job("run").saying(format!("a run of {name} has started"))),
        Action::Park => context.run(job("pause")),
        Action::Resume => context.run(job("resume")),
        Action::Editor => context.in_front(Foreground::Shown(job("edit").args)),
        Action::Reply => {
            let send = move |text| job("send").with_text(text).saying("your follow-up is on its way");
            let about = "It goes to the last run's order if that is open, and starts a run if not.";
            context
                .open(Prompt::new(format!("Follow up on {name}"), "", "send", send).of_lines().about(about));
        }
        Action::Kill => {
            let body = "This closes its open orders, and it never runs again. Its runs stay listed.";
            context.open(asking("Kill", body, "kill", job("kill")));
        }
        _ => {
            let body = "Its definition, runs and webhooks are lost. Its orders and its memory stay.";
            context.open(asking("Delete", body, "delete", job("rm")));
        }
    }
}
