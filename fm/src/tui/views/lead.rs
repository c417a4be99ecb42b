//! Going to a project's lead or, if it has none, asking for the order to start one with. The Navi starts likewise.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use fleet::SessionId;
use fleet::actions::Action;
use ratatui::layout::Rect;
use terminal::Size;

use super::board::size_of_new;
use super::dialog::{Finished, Prompt};
use crate::tui::model::Model;
use crate::tui::parts::canvas::Canvas;
use crate::tui::view::{Context, Hint, Input, Job, View, Wish};

/// It takes keys from the first, so that none of an order's is the board's.
pub struct Lead {
    /// `fm lead`, for this project, or `fm navi`.
    args: Vec<String>,
    prompt: Prompt,
    size: Rc<Cell<Size>>,
    is_asking: bool,
}

struct Found(Result<Option<SessionId>, String>);

impl Lead {
    /// `None` is the board's own folder.
    pub fn of(folder: Option<String>, model: &Model) -> Lead {
        let place = folder.as_ref().map_or("this folder".into(), |it| model.folder(it));
        let args: Vec<String> =
            ["lead".into()].into_iter().chain(folder.map(|it| format!("--repo={it}"))).collect();
        let about =
            format!("What is to be done in {place}? The lead plans it, and starts a task for each part.");
        Lead::asking(args, "An order for the lead", &about, "the lead has started")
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
        Lead { args, prompt: prompt.of_lines().about(about).or_empty(), size, is_asking: false }
    }
}

impl View for Lead {
    fn title(&self) -> &str {
        self.prompt.title()
    }

    fn open(&mut self, context: &mut Context) {
        if self.is_asking {
            return;
        }
        let job = Job::new(self.args.iter().map(String::as_str).chain(["--find"]));
        context.run(job.then(|printed| Found(printed.text().map(|it| it.trim().parse().ok()))));
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        match (digest.downcast_ref(), digest.downcast_ref()) {
            // What was typed meanwhile can still be sent to that lead, or copied.
            (Some(Found(found)), _) if self.prompt.loss().is_some() || *found == Ok(None) => {
                self.is_asking = true
            }
            (Some(Found(Ok(Some(lead)))), _) => {
                context.wish(Wish::Select(*lead));
                context.wish(Wish::Do(Action::Open));
            }
            (Some(Found(Err(why))), _) => {
                context.close();
                context.warn(why);
            }
            (_, Some(&Finished(true, Some(lead)))) => context.wish(Wish::Select(lead)),
            _ => self.prompt.take(digest, context),
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        self.size.set(size_of_new(area));
        if self.is_asking {
            self.prompt.draw(canvas, area);
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        self.prompt.input(input, context)
    }

    fn loss(&self) -> Option<&'static str> {
        self.prompt.loss()
    }

    fn footer(&self, model: &Model) -> Vec<Hint> {
        self.prompt.footer(model)
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
