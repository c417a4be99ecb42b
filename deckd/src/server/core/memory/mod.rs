//! Decisions, which are in the store, and memory, which is in files.

mod decisions;
mod editing;

use std::path::Path;
use std::sync::Arc;

use fleet::decisions::{Book, Decision};
use fleet::memory::{self, Edit, Place};
use fleet::team::Post;
use fleet::tools::args::{MemoryRead, MemoryScope};
use protocol::Response;
use protocol::memory::{Ask, EDITS_LISTED, File, Reply, topics};
use protocol::team::Recall;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::{Store, Table};
use tokio::sync::Mutex;

use self::editing::Due;
use super::Core;
use super::requests::Step;
use super::sequels::promise;
use super::team::Pending;
use crate::server::history::tables::{ONLY, sound};

const DECISIONS: Table<Decision> = Table::new("decisions", 1);
const EDITS: Table<Edit> = Table::new("memory_edits", 1);
/// These two have one record at most, under [`ONLY`].
const LAST_IDS: Table<LastIds> = Table::new("memory_last_ids", 1);
const DUE: Table<Due> = Table::new("memory_due", 1);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct LastIds {
    decision: u64,
    edit: u64,
}

#[derive(Default)]
pub struct State {
    last: LastIds,
    /// `None` until it has been read, which a new server does not wait for.
    book: Option<Book>,
    /// Files are changed one at a time.
    turn: Arc<Mutex<()>>,
    /// The edit that the last server made and did not answer for, and its file's length.
    recovered: Option<(Due, usize)>,
}

#[derive(Default)]
pub struct Stored {
    last: LastIds,
    due: Option<Due>,
}

impl Stored {
    pub fn read(store: &Store) -> store::Result<Stored> {
        Ok(Stored { last: sound(store, LAST_IDS)?.pop().unwrap_or_default(), due: sound(store, DUE)?.pop() })
    }
}

impl Core {
    pub(super) fn take_up_memory(&mut self, Stored { last, due }: Stored) {
        let known = self.memory.last;
        self.memory.last =
            LastIds { decision: last.decision.max(known.decision), edit: last.edit.max(known.edit) };
        if let Some(book) = &self.memory.book {
            // The store is a new one.
            book.all().for_each(|it| self.shared.archive.put(DECISIONS, it.id.0, Some(it.clone())));
            self.save_last_ids();
        } else if last.decision > 0 {
            self.with_decisions(|_, _| ());
        }
        due.into_iter().for_each(|due| self.recover_edit(due));
    }

    fn save_last_ids(&self) {
        self.shared.archive.put(LAST_IDS, ONLY, Some(self.memory.last));
    }

    pub(super) fn take_memory_ask(&mut self, ask: Ask) -> anyhow::Result<Step> {
        self.need_store("decisions and memory edits are not known")?;
        let (respond, step) = promise();
        match ask {
            Ask::Decisions { project, query, all, skip } => self.with_decisions(move |core, read| {
                respond(read.and_then(|()| core.list_decisions(&project, &query, all, skip)))
            }),
            Ask::RemoveDecision { project, id } => self.with_decisions(move |core, read| {
                let removed = read.and_then(|()| core.remove_decision(&project, id));
                core.respond_once_stored(removed, respond)
            }),
            Ask::Log { project } => {
                let shared = self.shared.clone();
                let is_wanted = move |it: &Edit| it.place == Place::User || it.project == project;
                self.then(
                    async move { shared.archive.last(EDITS, 0..u64::MAX, EDITS_LISTED, is_wanted).await },
                    |_, edits| respond(edits.map(|it| Response::Memory(Reply::Edits(it)))),
                )
            }
            Ask::Undo(id) => self.undo_edit(id, |core, edit| {
                core.respond_once_stored(edit.map(|it| Response::Memory(Reply::Edits(vec![it]))), respond)
            }),
        }
        Ok(step)
    }

    /// Of what the person did. A lead that starts later is given things as they are by then.
    fn tell_present_lead(&mut self, project: Option<&Path>, text: String) {
        if let Some(project) = project.filter(|it| self.lead_of(it).is_some()) {
            self.tell_lead(project, text);
        }
    }

    pub(super) fn memory_read(&mut self, MemoryRead { topic }: MemoryRead, call: Pending) {
        let (paths, actor) = (self.shared.paths.clone(), call.actor.clone());
        let read = move || {
            let (project, place) = (actor.project()?, Place::new(MemoryScope::Project, Some(topic.clone()))?);
            let file = File::find(&paths, Some(project), place)?;
            match file.read()?.told(&file.place, usize::MAX) {
                text if !text.is_empty() => Ok(json!({"topic": topic, "text": text})),
                _ => Err(match &topics(&paths, project)[..] {
                    [] => format!("there is no topic {topic}; this project has none"),
                    all => format!("there is no topic {topic}; this project has {}", all.join(", ")),
                }),
            }
        };
        self.on_thread(move || read().map_err(anyhow::Error::msg), |_, text| call.show(text));
    }

    /// As an agent is shown it. It is empty if there is none, and a notice if its file cannot be read.
    pub(in crate::server::core) fn read_topic(&self, project: &Path, topic: &str) -> String {
        let place = Place::Topic(topic.to_owned());
        let page = File::find(&self.shared.paths, Some(project), place.clone()).and_then(|it| it.read());
        memory::told(&place, page, usize::MAX)
    }

    /// The part `Decisions`, `UserMemory` or `ProjectMemory`, with its heading, or nothing.
    pub(super) fn recall_memory(&mut self, post: &Post, part: Recall) -> anyhow::Result<Step> {
        let ((respond, step), post) = (promise(), post.clone());
        let place = match part {
            Recall::UserMemory => Place::User,
            Recall::ProjectMemory => Place::Project,
            Recall::Work => return Ok(Response::Text(String::new()).into()),
            Recall::Decisions => {
                self.with_decisions(move |core, read| {
                    respond(read.and_then(|()| core.recall_decisions(&post)).map(Response::Text))
                });
                return Ok(step);
            }
        };
        let paths = self.shared.paths.clone();
        let read = move || {
            let page = File::find(&paths, Some(&post.project), place.clone()).and_then(|it| it.read());
            let topics = if place == Place::User { Vec::new() } else { topics(&paths, &post.project) };
            Ok(Response::Text(memory::recall(&place, page, &topics, Recall::MAX_CHARS)))
        };
        self.on_thread(read, |_, text| respond(text));
        Ok(step)
    }
}
