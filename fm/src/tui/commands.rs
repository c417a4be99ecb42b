//! The actions that mean the same in every view: those on the selected session, and those that open a view.

use fleet::actions::Action;
use fleet::card::Card;
use fleet::text::one_line;
use fleet::{HostId, Kind, SessionId, State};

use super::hosts::session_name;
use super::model::Model;
use super::view::{Context, Foreground, Job, Offer, Wish};
use super::views::dialog::{Confirm, Prompt};
use super::views::{adopt, changes, cost, grid, hosts, inbox, new, pages, settings, train};

pub const NUDGE: &str = "Please go on. If you are stuck, say what on.";

pub fn offer(action: Action, card: Option<&Card>, model: &Model) -> Offer {
    use Action::*;
    let is_about_session = action.definition().group == "A session" || action == Reply;
    let Some(card) = card.filter(|_| is_about_session) else {
        return match action {
            _ if is_about_session => Offer::Not("no session is selected".into()),
            AllowSafe => Offer::when(routine(model).next().is_some(), "no Safe request is waiting"),
            Next => Offer::when(
                model.next_in_need(None).is_some() || !model.stuck().is_empty(),
                "no session needs you",
            ),
            ResumeAgents => Offer::when(model.usage.held.is_some(), "no usage limit holds the agents"),
            Allow | Deny | Confirm | AllowSession | AllowOrder => Offer::Not("no request is in view".into()),
            _ if action.definition().group == "The fleet" => Offer::Yes,
            _ => Offer::No,
        };
    };
    let (name, state, host) = (session_name(card), card.state, card.id.host());
    let not = |why: &str| Offer::Not(format!("{name} {why}"));
    let has_files = card.checkout.as_ref().is_some_and(|it| it.files > 0);
    match (action, card.kind) {
        (Shell | Editor, _) if !host.is_local() => not("has its folder on another machine"),
        _ if let Some(why) = model.trouble(host) => Offer::Not(why),
        (Timeline | Explain | Shell | Editor | Rename | History, _) => Offer::Yes,
        (Remove, _) => Offer::when(state == State::Exited, format!("{name} has not ended; kill it first")),
        (Kill, _) => Offer::when(state != State::Exited, format!("{name} has ended already")),
        (Changes | MarkReviewed, _)
            if card.checkout.is_none() && card.post.as_ref().is_some_and(|it| it.task.is_none()) =>
        {
            not("changes no files itself; select one of its tasks, or a change on the train")
        }
        (Changes | MarkReviewed, _) if card.checkout.is_none() => {
            not("is not Claude Code in a git repository")
        }
        (MarkReviewed, _) if !has_files => not("has no changes to review"),
        (Changes | MarkReviewed, _) => Offer::Yes,
        (Resume, Kind::Claude) => Offer::when(card.pid.is_none(), format!("{name} is running")),
        (_, Kind::Observed) => not("is a plain claude, which fm only watches; adopt it first"),
        _ if state == State::Exited => {
            not(if card.kind == Kind::Claude { "has ended; resume it first" } else { "has ended" })
        }
        (Open | Focus, _) => Offer::Yes,
        (_, Kind::Program) => not("is not Claude Code"),
        (Stop, _) if !(state.has_dialog() || matches!(state, State::Running | State::NoActivity)) => {
            not("has no turn running")
        }
        (Park | Relaunch, _) if state == State::Parked => not("is parked"),
        _ => Offer::Yes,
    }
}

/// For an action that [`offer`] allows.
pub fn run(action: Action, session: Option<SessionId>, context: &mut Context) {
    let model = context.model;
    match model.card(session) {
        Some(card) if action.definition().group == "A session" || action == Action::Reply => {
            on_session(action, card, context)
        }
        _ => open(action, session, context),
    }
}

pub fn open(action: Action, session: Option<SessionId>, context: &mut Context) {
    let model = context.model;
    match action {
        Action::New => context.open(new::NewSession::on(HostId::LOCAL)),
        Action::Hosts => context.open(hosts::Hosts::default()),
        Action::Adopt => adopt::begin(model.card(session), context),
        Action::Inbox => context.open(inbox::Inbox::default()),
        Action::Grid => context.open(grid::Grid::at(session)),
        Action::Meanwhile => context.open(pages::meanwhile(model)),
        Action::Audit => context.open(pages::audit(model)),
        Action::Cost => context.open(cost::Cost::default()),
        Action::Settings => context.open(settings::Settings::near(model.card(session))),
        Action::Doctor => context.open(pages::doctor()),
        Action::Help => context.open(pages::help(model)),
        Action::ResumeAgents => {
            let why =
                model.usage.held.iter().map(|(why, _)| format!("They are held: {}.\n\n", one_line(why)));
            let body =
                String::from_iter(why) + "They go on now, and are held again if the login is still limited.";
            let job = Job::new(["usage", "resume"]).saying("the hold is lifted");
            context.open(Confirm::new("Resume the agents?".into(), body, "resume", job));
        }
        Action::AllowSafe => allow_safe(context),
        Action::Next => match (model.next_in_need(session), model.stuck().first()) {
            (Some(next), _) => context.wish(Wish::Select(next)),
            (None, Some(change)) => context.open(train::TrainView::at(Some(change.id))),
            (None, None) => context.say("no other session needs you"),
        },
        _ => context.warn("that is done on the board itself"),
    }
}

fn routine(model: &Model) -> impl Iterator<Item = &protocol::Waiting> {
    model.inbox.iter().filter(|it| it.request.is_routine() && !model.is_stale(it.request.id.host()))
}

/// Only those that it lists, whatever comes in meanwhile.
fn allow_safe(context: &mut Context) {
    let safe: Vec<_> = routine(context.model).collect();
    let list: String = safe
        .iter()
        .map(|it| {
            format!(
                "{}  {}\n  {}\n",
                it.request.id.host().qualify(one_line(&it.name)),
                it.request.tool().unwrap_or_default(),
                whole(&it.request)
            )
        })
        .collect();
    // One for each host, so that none waits for another.
    let jobs = safe.chunk_by(|a, b| a.request.id.host() == b.request.id.host()).map(|own| {
        let ids = own.iter().map(|it| it.request.id.to_string());
        let words = format!("allowed {} Safe{}", own.len(), super::hosts::tag(own[0].request.id.host()));
        Job::new(["allow".into(), "--safe".into()].into_iter().chain(ids)).saying(words)
    });
    context.open(Confirm::of_all(format!("Allow {} Safe?", safe.len()), list, "allow them", jobs.collect()));
}

/// A command is listed whole, and an edit by its file.
fn whole(request: &fleet::request::Request) -> String {
    let content = &request.content;
    let is_whole = content.format == fleet::request::Format::Command && !content.body.is_empty();
    one_line(&if is_whole { content.body.replace('\n', " ⏎ ") } else { content.summary.clone() })
}

fn on_session(action: Action, card: &Card, context: &mut Context) {
    let (id, name) = (card.id, session_name(card));
    if card.is_unseen {
        context.run(Job::on("seen", id));
    }
    let job = |command: &str, done: &str| Job::on(command, id).saying(format!("{name} {done}"));
    match action {
        Action::Open => context.in_front(Foreground::Attach(id)),
        Action::Focus => {
            context.wish(Wish::Select(id));
            context.wish(Wish::Do(Action::Focus));
        }
        Action::Shell => context.in_front(Foreground::Shell(card.cwd.clone())),
        Action::Editor => context.in_front(Foreground::Editor(card.cwd.clone())),
        // What is marked has to have been seen.
        Action::Changes | Action::MarkReviewed => context.open(changes::Changes::of(card)),
        Action::History => context.open(pages::history(card)),
        Action::Timeline => context.open(pages::timeline(card, context.model)),
        Action::Explain => context.open(pages::explain(card)),
        Action::Reply => {
            let title = format!("Message to {name}");
            context.open(Prompt::new(title, "", "send", move |text| send(id, &name, text)).of_lines());
        }
        Action::Nudge => context.run(send(id, &name, NUDGE.into())),
        Action::Stop => context.run(job("stop", "has stopped")),
        Action::Park => context.run(job("park", "is parked")),
        Action::Resume => context.run(job("resume", "is resumed")),
        Action::Relaunch => context.run(job("relaunch", "is relaunched")),
        Action::Rename => {
            let rename =
                move |new: String| Job::new(["rename", "--", &id.to_string(), new.trim()]).saying("");
            context.open(Prompt::new(format!("Rename {name}"), &card.name, "rename", rename));
        }
        Action::Kill => {
            let lost = match card.kind {
                Kind::Program => "What it has not saved is lost. Its output is kept.",
                _ if card.state.is_at_rest() => {
                    "Any draft and background commands are lost. Its conversation and files are kept."
                }
                _ => {
                    "Its running turn, any draft and background commands are lost. Its conversation and files are kept."
                }
            };
            let body = format!("This ends {name} and all that it started. {lost}");
            context.open(Confirm::new(format!("Kill {name}?"), body, "kill", job("kill", "has ended")));
        }
        Action::Remove => context.open(Confirm::removal(&name, id)),
        _ => {}
    }
}

pub fn send(id: SessionId, name: &str, text: String) -> Job {
    Job::on("send --no-wait", id).with_text(text).saying(format!("your message is on its way to {name}"))
}
