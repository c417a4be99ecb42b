//! Going to a project's lead or, if it has none, asking for the order to start one with. The Navi starts likewise.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use fleet::actions::Action;
use fleet::{HostId, SessionId};
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use terminal::Size;

use super::board::size_of_new;
use super::dialog::{Finished, Prompt};
use crate::tui::hosts::printed_session;
use crate::tui::model::Model;
use crate::tui::parts::canvas::{Canvas, row, split};
use crate::tui::parts::place::Place;
use crate::tui::view::{Context, Hint, Input, Job, View, Wish};

/// It takes keys from the first, so that none of an order's is the board's.
pub struct Lead {
    /// `fm lead`, for this project, or `fm navi`.
    args: Vec<String>,
    prompt: Prompt,
    size: Rc<Cell<Size>>,
    is_asking: bool,
    host: HostId,
    /// While another project is being chosen.
    place: Option<Place>,
}

/// With the command that it is of.
struct Found(Vec<String>, Result<Option<SessionId>, String>);

impl Lead {
    /// `None` is the board's own folder.
    pub fn of(folder: Option<String>, model: &Model) -> Lead {
        let place = folder.as_ref().map_or("this folder".into(), |it| model.folder(it));
        let host = folder.as_ref().map(HostId::of_path).unwrap_or_default();
        let args: Vec<String> =
            ["lead".into()].into_iter().chain(folder.map(|it| format!("--repo={it}"))).collect();
        let about =
            format!("What is to be done in {place}? The lead plans it, and starts a task for each part.");
        Lead { host, ..Lead::asking(args, "An order for the lead", &about, "the lead has started") }
    }

    /// It asks for the project first.
    pub fn somewhere_on(host: HostId, model: &Model) -> Lead {
        Lead { place: Some(Place::on(host)), ..Lead::of(None, model) }
    }

    fn can_move(&self, model: &Model) -> bool {
        self.args[0] == "lead" && !model.hosts.is_empty() && self.prompt.draft().is_some()
    }

    fn choose(&mut self, mut place: Place, input: &Input, context: &mut Context) {
        match input.key() {
            "Escape" | "C-c" if self.is_asking => return,
            "Escape" | "C-c" => context.close(),
            key @ ("Tab" | "BTab") => place.turn(key == "BTab", context),
            "Enter" if let Some(why) = context.model.trouble(place.host) => context.warn(why),
            "Enter" if place.is_looking() && place.repos.query().is_empty() => {}
            "Enter" => {
                let lead = Lead::of(place.folder(context.model), context.model);
                *self = Lead { prompt: lead.prompt.filled(&self.prompt.draft().unwrap_or_default()), ..lead };
                return self.open(context);
            }
            _ => drop(place.repos.input(input)),
        }
        self.place = Some(place);
    }

    /// For while there is none.
    pub fn navi() -> Lead {
        let about = "The Navi sees how every project is doing, and writes to their leads for you. It approves nothing.";
        let lead = Lead::asking(vec!["navi".into()], "A message for the Navi", about, "the Navi has started");
        Lead { is_asking: true, ..lead }
    }

    fn asking(args: Vec<String>, title: &str, about: &str, done: &'static str) -> Lead {
        let size = Rc::new(Cell::new(Size::DEFAULT));
        let (lead, room) = (args.clone(), size.clone());
        let start = move |text: String| {
            let size = format!("--size={}x{}", room.get().cols(), room.get().rows());
            // The Navi takes no size.
            let size = (lead[0] == "lead").then_some(size);
            let job = Job::new(lead.iter().chain([&"--detach".into()]).chain(&size)).saying(done);
            if text.trim().is_empty() { job } else { job.with_text(text) }
        };
        let prompt = Prompt::new(title.into(), "", "start", start);
        let prompt = prompt.of_lines().about(about).or_empty();
        Lead { args, prompt, size, is_asking: false, host: HostId::LOCAL, place: None }
    }
}

impl View for Lead {
    fn title(&self) -> &str {
        self.prompt.title()
    }

    fn open(&mut self, context: &mut Context) {
        if let Some(place) = &mut self.place {
            return place.look(context);
        } else if self.is_asking {
            return;
        }
        let job = Job::new(self.args.iter().map(String::as_str).chain(["--find"]));
        let (args, host) = (self.args.clone(), self.host);
        context
            .run(job.then(move |printed| Found(args, printed.text().map(|it| printed_session(&it, host)))));
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        match (digest.downcast_ref(), digest.downcast_ref()) {
            (Some(Found(args, _)), _) if *args != self.args => {}
            // What was typed meanwhile can still be sent to that lead, or copied.
            (Some(Found(_, found)), _)
                if self.prompt.loss().is_some() || self.place.is_some() || *found == Ok(None) =>
            {
                self.is_asking = true
            }
            (Some(Found(_, Ok(Some(lead)))), _) => {
                context.wish(Wish::Select(*lead));
                context.wish(Wish::Do(Action::Open));
            }
            (Some(Found(_, Err(why))), _) => {
                context.close();
                context.warn(why);
            }
            (_, Some(&Finished(true, Some(lead)))) => context.wish(Wish::Select(lead.on(self.host))),
            _ if Place::is_for_one(&*digest) => {
                self.place.iter_mut().for_each(|it| _ = it.take(&*digest, context.model))
            }
            _ => self.prompt.take(digest, context),
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.size.set(size_of_new(area));
        if let Some(place) = &mut self.place {
            let inside = canvas.dialog(area, "Where is the lead to work?", 10);
            let host = [vec!["Host  ".dim()], place.host_line(canvas.model, true).spans].concat();
            canvas.line(row(inside, 0), host.into());
            place.draw_repos(canvas, split(inside, 2).1);
        } else if self.is_asking {
            self.prompt.draw(canvas, area);
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        match self.place.take() {
            Some(place) => self.choose(place, input, context),
            None if input.key() == "Tab" && self.can_move(context.model) => {
                self.place.insert(Place::on(self.host)).look(context)
            }
            None => return self.prompt.input(input, context),
        }
        true
    }

    fn loss(&self) -> Option<&'static str> {
        self.prompt.loss().filter(|_| self.place.is_none() || !self.is_asking)
    }

    fn footer(&self, model: &Model) -> Vec<Hint> {
        if self.place.is_some() {
            return Hint::keys(&[("enter", "choose"), ("tab", "next host"), ("esc", "cancel")]);
        }
        let mut hints = self.prompt.footer(model);
        hints.splice(1..1, self.can_move(model).then(|| Hint::Key("tab".into(), "elsewhere")));
        hints
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
