//! A client that follows the fleet. What it has not been sent yet is kept only as it is now.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use fleet::SessionId;
use fleet::host::Host;
use fleet::notes::Notes;
use protocol::frame::Frames;
use protocol::hosts::News;
use protocol::watch::{MAX_SHOWN, Screen, Show, Update};
use protocol::{Request, Response};
use tokio::sync::{Notify, oneshot};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until};

use super::Shared;
use super::core::{Answer, Call};
use super::history::Source;
use super::merged::Merged;
use super::wire::Wire;

/// A program paints a frame in several writes.
const GATHER: Duration = Duration::from_millis(1);
const MAX_NOTICES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Board,
    /// As a board, with no hosts, notices or marks that quote memory.
    Agent,
    /// The deckd of another machine.
    Mirror,
    Screens,
}

pub struct Watcher {
    pub audience: Audience,
    pending: RefCell<Merged>,
    screens: RefCell<HashMap<SessionId, Screen>>,
    /// `None` for one that has been removed.
    hosts: RefCell<BTreeMap<String, Option<HostNews>>>,
    wake: Notify,
}

struct HostNews {
    host: Host,
    is_whole: bool,
    merged: Merged,
}

impl Watcher {
    pub fn new(audience: Audience) -> Rc<Watcher> {
        let (pending, screens, hosts, wake) = Default::default();
        Rc::new(Watcher { audience, pending, screens, hosts, wake })
    }

    pub fn tell(&self, change: impl FnOnce(&mut Merged)) {
        let pending = &mut *self.pending.borrow_mut();
        change(pending);
        if self.audience == Audience::Agent {
            pending.rest.notes.iter_mut().for_each(Notes::hide_memory_edits);
        }
        pending.rest.notices.truncate(MAX_NOTICES);
        self.wake.notify_one();
    }

    pub fn tell_of_host(&self, name: &str, news: Option<News>) {
        let hosts = &mut *self.hosts.borrow_mut();
        let earlier = hosts.remove(name).flatten();
        let news = news.map(|News { host, is_whole, update }| {
            let earlier = earlier.filter(|_| !is_whole).map(|it| (it.is_whole, it.merged));
            let (is_whole, mut merged) = earlier.unwrap_or((is_whole, Merged::default()));
            merged.absorb(update);
            HostNews { host, is_whole, merged }
        });
        hosts.insert(name.to_owned(), news);
        self.wake.notify_one();
    }

    pub async fn serve(
        self: Rc<Self>,
        shared: &Rc<Shared>,
        wire: &Rc<Wire>,
        frames: &mut Frames,
    ) -> io::Result<()> {
        let (mut sent, mut followers) = (HashMap::new(), JoinSet::new());
        loop {
            tokio::select! {
                biased;
                show = wire.receive(frames) => {
                    let Show { sessions, pace_ms } = show?;
                    followers.shutdown().await;
                    for (id, _) in sessions.into_iter().take(MAX_SHOWN) {
                        let pace = Duration::from_millis(pace_ms.max(10).into());
                        followers.spawn_local(self.clone().follow(shared.clone(), wire.clone(), id, pace));
                    }
                    sent.clear();
                }
                () = self.wake.notified() => wire.send(&Response::Update(self.take(&mut sent).into())).await?,
            }
        }
    }

    fn take(&self, sent: &mut HashMap<SessionId, Screen>) -> Update {
        let mut update = Update::from(self.pending.take());
        for (name, news) in self.hosts.take() {
            match news {
                Some(HostNews { host, is_whole, merged }) => {
                    update.hosts.push(News { host, is_whole, update: merged.into() })
                }
                None => update.removed_hosts.push(name),
            }
        }
        for (id, screen) in self.screens.take() {
            update.screens.push((id, screen.since(sent.get(&id))));
            sent.insert(id, screen);
        }
        update
    }

    async fn follow(
        self: Rc<Self>,
        shared: Rc<Shared>,
        wire: Rc<Wire>,
        id: SessionId,
        pace: Duration,
    ) -> Option<()> {
        let (answer, answered) = oneshot::channel();
        shared.calls.send(Call::Request(Request::Screen { session: id.to_string() }, wire, answer)).ok()?;
        let Answer::Found(_, live) = answered.await.ok()? else { return None };
        let show = |screen| self.tell(|_| drop(self.screens.borrow_mut().insert(id, screen)));
        let Some(live) = live else {
            let source = Source::new(&shared, id);
            let picture = spawn_blocking(move || Some(source.last_screen()?.picture())).await.ok()??;
            show(Screen { picture, typists: Vec::new(), unchanged: Vec::new() });
            return None;
        };
        let (mut progress, mut last) = (live.watch(), None);
        loop {
            let has_ended = progress.borrow_and_update().is_some();
            let (screen, next) = (live.screen(), Instant::now() + pace);
            if last.replace(screen.clone()).as_ref() != Some(&screen) {
                show(screen);
            }
            progress.changed().await.ok().filter(|_| !has_ended)?;
            sleep_until(next.max(Instant::now() + GATHER)).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use fleet::memory::EditId;
    use fleet::notes::Mark;

    use super::*;

    #[test]
    fn an_agent_is_not_told_the_marks_that_quote_memory() {
        let mark = |edit| Mark { at: jiff::Timestamp::UNIX_EPOCH, text: String::new(), edit };
        let notes = Notes { marks: vec![mark(None), mark(Some(EditId(1)))], ..Notes::default() };
        for (audience, shown) in [(Audience::Board, 2), (Audience::Agent, 1)] {
            let watcher = Watcher::new(audience);
            watcher.tell(|pending| pending.rest.notes.push(notes.clone()));
            assert_eq!(watcher.pending.borrow().rest.notes[0].marks, notes.marks[..shown]);
        }
    }
}
