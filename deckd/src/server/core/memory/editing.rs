//! Changing memory's files. An edit is committed as due, written to its file, and then logged. A new server that
//! finds one due looks at the file to tell whether it happened.

use std::rc::Rc;

use anyhow::{Context, Error, anyhow, ensure};
use fleet::memory::{Change, Edit, EditId, MAX_TOPICS, Page, Place, automation_of, check_no_secret};
use fleet::notes::Mark;
use fleet::tools::args::{Forget, Remember};
use jiff::Timestamp;
use protocol::memory::{File, topics};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use super::{DUE, EDITS};
use crate::server::Shared;
use crate::server::core::Core;
use crate::server::core::team::Pending;
use crate::server::history::tables::ONLY;

/// An edit, or its undoing, that is about to be written.
#[derive(Clone, Serialize, Deserialize)]
pub struct Due {
    edit: Edit,
    /// Of the tool call.
    key: Option<u64>,
}

/// What [`write`] came to, with how many characters the file now has.
type Written = anyhow::Result<(Due, usize)>;

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> anyhow::Result<T> {
    spawn_blocking(work).await?.map_err(Error::msg)
}

async fn read(shared: &Shared, edit: &Edit) -> anyhow::Result<(File, Page)> {
    let (paths, project, place) = (shared.paths.clone(), edit.project.clone(), edit.place.clone());
    blocking(move || {
        let file = File::find(&paths, project.as_deref(), place)?;
        file.read().map(|page| (file, page))
    })
    .await
}

/// `change` changes the page, and gives the edit's [`Change`]. With an empty one, nothing is written.
async fn write(
    shared: &Shared,
    mut due: Due,
    change: impl FnOnce(&mut Page) -> Result<Change, String> + Send + 'static,
) -> Written {
    let (file, old) = read(shared, &due.edit).await?;
    let (mut new, place) = (old.clone(), file.place.clone());
    let changed = blocking(move || change(&mut new).map(|change| (change, new.chars(), new)));
    let (change, chars, new) = changed.await.context(place)?;
    due.edit.change = change;
    if new != old {
        shared.archive.put(DUE, ONLY, Some(due.clone()));
        shared.archive.confirm(true).await.map_err(|why| anyhow!("nothing was changed, as {why}"))?;
        blocking(move || file.replace(&old, &new)).await?;
    }
    Ok((due, chars))
}

fn result(edit: &Edit, chars: usize) -> Value {
    let mut result = json!({"file": edit.place.to_string(), "chars": chars, "limit": edit.place.limit()});
    if edit.change == Change::default() {
        result["next"] = "It was there already.".into();
    } else {
        result["editId"] = json!(edit.id);
        edit.change.removed.iter().for_each(|it| result["removed"] = it.text().into());
    }
    result
}

impl Core {
    /// Does the work that `begin` gives once no other is under way, logs its edit, and goes on.
    fn in_turn<Work: Future<Output = Written> + 'static>(
        &self,
        begin: impl FnOnce(&Core, Rc<Shared>) -> Work + 'static,
        then: impl FnOnce(&mut Core, Written) + 'static,
    ) {
        let go_on = |core: &mut Core, turn| {
            core.then(begin(core, core.shared.clone()), |core, written| {
                core.shared.archive.put(DUE, ONLY, None);
                written.iter().for_each(|(due, _)| core.log_edit(&due.edit));
                then(core, written);
                drop(turn);
            })
        };
        // Taken here if it is free, so that a new server's recovery comes before any call.
        let (turn, free) = (self.memory.turn.clone(), self.memory.turn.clone().try_lock_owned().ok());
        let turn = async {
            match free {
                Some(free) => free,
                None => turn.lock_owned().await,
            }
        };
        self.then(turn, go_on);
    }

    fn log_edit(&mut self, edit: &Edit) {
        let (id, project, summary) = (edit.id, edit.project.as_deref(), edit.summary());
        if edit.change == Change::default() {
            return;
        }
        self.shared.archive.put(EDITS, id.0, Some(edit.clone()));
        self.memory.last.edit = self.memory.last.edit.max(id.0);
        self.save_last_ids();
        if edit.is_undone {
            self.drop_mark(id);
            let text =
                format!("[fm] The person undid this change to memory. Do not make it again. {id} {summary}");
            self.tell_present_lead(project, text);
        } else if let Some(project) = project.filter(|_| edit.by.is_some()) {
            self.add_mark(project, Mark { at: edit.at, text: summary, edit: Some(id) });
        } else {
            self.tell_present_lead(project, format!("[fm] The person changed the memory. {id} {summary}"));
        }
    }

    pub(super) fn recover_edit(&mut self, due: Due) {
        let look = |_: &Core, shared: Rc<Shared>| async move {
            let (_, page) = read(&shared, &due.edit).await?;
            ensure!(page.shows(&due.edit.change, due.edit.is_undone), "it was not written");
            Ok((due, page.chars()))
        };
        self.in_turn(look, |core, written| core.memory.recovered = written.ok());
    }

    pub(in crate::server::core) fn remember(&mut self, args: Remember, call: Pending) {
        let Remember { scope, text, replaces, topic } = args;
        let place = match check_no_secret(&text).and(Place::new(scope, topic)) {
            Ok(place) => place,
            Err(why) => return call.show(Err(anyhow!(why))),
        };
        let is_its =
            |id| self.automations.get(id).is_some_and(|it| Some(&it.project) == call.actor.project.as_ref());
        if let Some(id) = place.topic().and_then(automation_of).filter(|&id| !is_its(id)) {
            return call.show(Err(anyhow!(
                "that topic is for the automation {id}, which this project does not have; choose another"
            )));
        }
        let (paths, project, own) = (self.shared.paths.clone(), call.actor.project.clone(), place.clone());
        self.edit_memory(place, None, call, move |page| {
            if let Some((topic, project)) = own.topic().filter(|it| automation_of(it).is_none()).zip(project)
            {
                let all = topics(&paths, &project);
                if all.len() >= MAX_TOPICS && !all.iter().any(|it| it == topic) {
                    let all = all.join(", ");
                    return Err(format!("a project has {MAX_TOPICS} topics at most; use one of {all}"));
                }
            }
            page.remember(&text, replaces.as_deref(), own.limit())
        });
    }

    pub(in crate::server::core) fn forget_entry(&mut self, args: Forget, call: Pending) {
        let Forget { scope, entry, reason, topic } = args;
        match check_no_secret(reason.as_deref().unwrap_or_default()).and(Place::new(scope, topic)) {
            Ok(place) => self.edit_memory(place, reason, call, move |page| page.forget(&entry)),
            Err(why) => call.show(Err(anyhow!(why))),
        }
    }

    fn edit_memory(
        &self,
        place: Place,
        reason: Option<String>,
        call: Pending,
        change: impl FnOnce(&mut Page) -> Result<Change, String> + Send + 'static,
    ) {
        let (actor, key) = (&call.actor, Some(call.key));
        let (by, project) = (actor.session.map(|_| actor.role), actor.project.clone());
        let begin = move |core: &Core, shared: Rc<Shared>| {
            let (id, at) = (EditId(core.memory.last.edit + 1), Timestamp::now());
            let edit =
                Edit { id, at, by, project, place, change: Change::default(), reason, is_undone: false };
            let is_repeated = core.memory.recovered.as_ref().is_some_and(|it| it.0.key == key);
            let change =
                move |page: &mut Page| if is_repeated { Ok(Change::default()) } else { change(page) };
            async move { write(&shared, Due { edit, key }, change).await }
        };
        self.in_turn(begin, move |core, written| {
            let written = core.memory.recovered.take_if(|it| it.0.key == key).map_or(written, Ok);
            core.conclude_call(call, written.map(|(due, chars)| result(&due.edit, chars)))
        });
    }

    pub(super) fn undo_edit(&self, id: EditId, then: impl FnOnce(&mut Core, anyhow::Result<Edit>) + 'static) {
        let begin = move |_: &Core, shared: Rc<Shared>| async move {
            let found = shared.archive.last(EDITS, id.0..id.0.saturating_add(1), 1, |_| true).await?.pop();
            let edit = found.with_context(|| format!("there is no edit {id}; `fm memory log` lists them"))?;
            ensure!(!edit.is_undone, "{id} has been undone already");
            let (change, due) =
                (edit.change.clone(), Due { edit: Edit { is_undone: true, ..edit }, key: None });
            let undo = |page: &mut Page| page.undo(&change).map(|()| change);
            write(&shared, due, undo).await.with_context(|| format!("cannot undo {id}"))
        };
        self.in_turn(begin, |core, written| then(core, written.map(|it| it.0.edit)));
    }
}
