//! Taking over a plain `claude`, or an earlier conversation.

use std::any::Any;

use fleet::card::Card;
use fleet::text::one_line;
use fleet::{HostId, Kind, SessionId};
use ratatui::layout::Rect;
use ratatui::style::Style;
use serde_json::Value;

use super::dialog::Confirm;
use crate::tui::hosts::printed_session;
use crate::tui::model::Model;
use crate::tui::parts::canvas::Canvas;
use crate::tui::parts::picker::{Entry, Picker};
use crate::tui::view::{Context, Hint, Input, Job, Launched, View, Wish};

const LOST: &str = "This ends the plain claude that has the conversation open, with any draft and background commands, \
                    and goes on with the conversation here.";

struct Adopt {
    /// Each conversation, and whether a process has it open.
    picker: Picker<(String, bool)>,
    nothing: String,
}

/// With whether there are more.
struct Listed(Result<Vec<Value>, String>, bool);
struct Adopted(Option<SessionId>);

pub fn begin(selected: Option<&Card>, context: &mut Context) {
    match selected.filter(|it| it.kind == Kind::Observed && it.pid.is_some()) {
        Some(card) => context.open(confirm(card.id.host(), &card.id.to_string(), &card.name)),
        None => context
            .open(Adopt {
                picker: Picker::new("words of its title or folder"), nothing: "Looking…".into()
            }),
    }
}

fn confirm(host: HostId, id: &str, name: &str) -> Confirm {
    let job = Job::new(["adopt", "--detach", "--yes", "--", id]).saying("adopted");
    let job = job.then(move |printed| Launched(printed_session(&printed.out, host)));
    Confirm::new(format!("Adopt {}?", host.qualify(one_line(name))), LOST.into(), "adopt", job)
}

impl View for Adopt {
    fn title(&self) -> &str {
        "Adopt a conversation"
    }

    fn open(&mut self, context: &mut Context) {
        // The newest come at once, as the rest takes a look into every transcript. The command says if there is one.
        context.run(Job::new(["adopt", "--json"]).then(|printed| {
            let is_cut = printed.is_ok && !printed.said.is_empty();
            Listed(printed.json(), is_cut)
        }));
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        if let Some(Listed(rows, is_cut)) = digest.downcast_ref() {
            let entry = |it: &Value| {
                let (id, is_open) =
                    (it["id"].as_str().filter(|_| it["session"].is_null())?, !it["pid"].is_null());
                let age = crate::table::age(it["updated_at"].as_str()?.parse().ok()?, context.model.now);
                let label = format!(
                    "{}  {}",
                    one_line(it["title"].as_str()?),
                    context.model.folder(it["cwd"].as_str()?)
                );
                Some(Entry {
                    value: (id.to_owned(), is_open),
                    label,
                    note: if is_open { "open".into() } else { age },
                    style: Style::new(),
                })
            };
            let chosen = self.picker.chosen().map(|it| it.value.0.clone());
            self.picker.set(rows.iter().flatten().filter_map(entry).collect(), false);
            self.picker.choose(|(id, _)| Some(id) == chosen.as_ref());
            if *is_cut {
                let all = Job::new(["adopt", "--json", "--all"]);
                return context.run(all.then(|printed| Listed(printed.json(), false)));
            }
            self.nothing = rows
                .as_ref()
                .err()
                .cloned()
                .unwrap_or("No earlier conversation of Claude Code's is found.".into());
        } else if let Some(&Adopted(Some(id))) = digest.downcast_ref() {
            context.wish(Wish::Select(id));
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let inside = canvas.dialog(area, "Adopt a conversation", 14);
        self.picker.draw(canvas, inside, &self.nothing);
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> bool {
        match (input.key(), self.picker.chosen().map(|it| &it.value)) {
            ("Enter", Some((id, true))) => {
                context.close();
                context.open(confirm(HostId::LOCAL, id, "it"));
            }
            ("Enter", Some((id, false))) => {
                let job = Job::new(["adopt", "--detach", "--", id]).saying("adopted");
                context.run(job.then(|printed| Adopted(printed.out.trim().parse().ok())));
            }
            _ => return self.picker.input(input),
        }
        true
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        Hint::keys(&[("enter", "adopt"), ("esc", "cancel")])
    }

    fn is_dialog(&self) -> bool {
        true
    }
}
