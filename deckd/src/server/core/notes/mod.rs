//! Each project's checklist, marks and images, and what agents are told of their work.

mod images;
mod recall;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fleet::SessionId;
use fleet::caller::Caller;
use fleet::memory::EditId;
use fleet::notes::{Mark, Notes};
use fleet::tools::args::{Checklist, Nudge};
use jiff::Timestamp;
use protocol::Response;
use protocol::notes::Ask;
use serde_json::{Value, json};
use store::Table;

use super::requests::Step;
use super::team::{Pending, lean};
use super::{Answer, Core};
use crate::server::history::tables::sound;
use crate::server::wire::Wire;

const NOTES: Table<Notes> = Table::new("notes", 1);

#[derive(Default)]
pub struct State {
    all: BTreeMap<PathBuf, Notes>,
    last_image: u64,
}

#[derive(Default)]
pub struct Stored(Vec<Notes>);

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        sound(store, NOTES).map(Stored)
    }
}

impl Core {
    pub(super) fn take_up_notes(&mut self, Stored(stored): Stored) {
        self.notes.all.values().for_each(|it| self.shared.archive.put(NOTES, it.key, Some(it.clone())));
        for notes in stored {
            self.notes.last_image =
                notes.images.iter().fold(self.notes.last_image, |last, it| last.max(it.id.0));
            self.notes.all.entry(notes.project.clone()).or_insert(notes);
        }
    }

    pub(super) fn notes_of(&self, project: &Path) -> Option<&Notes> {
        self.notes.all.get(project)
    }

    pub(super) fn all_notes(&self) -> impl Iterator<Item = &Notes> {
        self.notes.all.values().filter(|it| !it.is_empty())
    }

    fn edit_notes<T>(&mut self, project: &Path, edit: impl FnOnce(&mut Notes) -> T) -> T {
        let key = self.notes.all.values().map(|it| it.key + 1).max().unwrap_or(0);
        let blank = || Notes { key, project: project.to_owned(), ..Notes::default() };
        let notes = self.notes.all.entry(project.to_owned()).or_insert_with(blank);
        let outcome = edit(notes);
        self.shared.archive.put(NOTES, notes.key, Some(notes.clone()));
        self.watchers.tell(|pending| {
            pending.rest.notes.retain(|it| it.project != project);
            pending.rest.notes.push(notes.clone());
        });
        outcome
    }

    pub(super) fn take_notes_ask(&mut self, ask: Ask, wire: &Rc<Wire>) -> anyhow::Result<Step> {
        let is_meant =
            |wanted: &Option<PathBuf>, it: &Notes| wanted.as_ref().is_none_or(|own| *own == it.project);
        Ok(match ask {
            Ask::List(project) => {
                let mut all: Vec<Notes> =
                    self.all_notes().filter(|it| is_meant(&project, it)).cloned().collect();
                if matches!(self.caller(wire)?, Caller::Agent(_)) {
                    all.iter_mut().for_each(Notes::hide_memory_edits);
                }
                Response::Notes(all).into()
            }
            Ask::ClearMarks(project) => {
                self.drop_marks(|notes, _| is_meant(&project, notes));
                Step::Now(Answer::Commit(Response::Done))
            }
        })
    }

    pub(super) fn checklist(&mut self, args: Checklist, call: Pending) {
        let result = call.actor.project().and_then(|project| {
            for link in args.items.iter().filter_map(|it| it.link.as_ref()) {
                link.task_id.map(|id| self.team.roster.find_task(&call.actor, id)).transpose()?;
                link.workstream_id.map(|id| self.team.roster.find_order(&call.actor, id)).transpose()?;
            }
            self.edit_notes(project, |notes| notes.edit_checklist(args).map(|()| listing(notes)))
        });
        self.conclude_call(call, result.map_err(anyhow::Error::msg));
    }

    pub(super) fn nudge(&mut self, Nudge { reason }: Nudge, call: Pending) {
        let result = call.actor.project().map_err(anyhow::Error::msg).map(|project| {
            self.add_mark(project, Mark { at: Timestamp::now(), text: reason, edit: None });
            json!({"next": "The board shows it until the person has looked."})
        });
        self.conclude_call(call, result);
    }

    /// Shows the person something quietly.
    pub(super) fn add_mark(&mut self, project: &Path, mark: Mark) {
        self.edit_notes(project, |notes| notes.add_mark(mark));
    }

    pub(super) fn drop_mark(&mut self, edit: EditId) {
        self.drop_marks(|_, mark| mark.edit == Some(edit));
    }

    /// The person has looked at this session, and so at what it nudged them about.
    pub(super) fn drop_nudges_of(&mut self, session: SessionId) {
        let post = self.record(session).and_then(|it| it.post.as_ref()).filter(|it| it.task.is_none());
        if let Some(project) = post.map(|it| it.project.clone()) {
            self.drop_marks(|notes, mark| notes.project == project && mark.edit.is_none());
        }
    }

    fn drop_marks(&mut self, is_seen: impl Fn(&Notes, &Mark) -> bool) {
        let touched = self.all_notes().filter(|notes| notes.marks.iter().any(|it| is_seen(notes, it)));
        for old in touched.cloned().collect::<Vec<_>>() {
            self.edit_notes(&old.project, |notes| notes.marks.retain(|it| !is_seen(&old, it)));
        }
    }
}

fn listing(notes: &Notes) -> Value {
    let items = notes.checklist.iter().map(|it| {
        let link = lean(json!({"pr": it.pr, "taskId": it.task, "workstreamId": it.order}), "");
        lean(json!({"id": it.id, "text": it.text, "state": it.state, "link": (link != json!({})).then_some(link)}), "")
    });
    json!({"items": items.collect::<Value>()})
}
