//! A client that follows the fleet. What it has not been sent yet is kept only as it is now.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::rc::Rc;
use std::time::Duration;

use fleet::SessionId;
use fleet::card::Card;
use fleet::team::{Order, OrderId, Task, TaskId};
use fleet::train::{Change, ChangeId};
use protocol::frame::Frames;
use protocol::watch::{MAX_SHOWN, Screen, Show, Update};
use protocol::{Request, Response};
use tokio::sync::{Notify, oneshot};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until};

use super::Shared;
use super::core::{Answer, Call};
use super::history::Source;
use super::wire::Wire;

/// A program paints a frame in several writes.
const GATHER: Duration = Duration::from_millis(1);
const MAX_NOTICES: usize = 8;

#[derive(Default)]
pub struct Watcher {
    pending: RefCell<Pending>,
    wake: Notify,
}

#[derive(Default)]
pub struct Pending {
    /// `None` for one that has been removed.
    pub cards: HashMap<SessionId, Option<Card>>,
    pub orders: BTreeMap<OrderId, Order>,
    pub tasks: BTreeMap<TaskId, Task>,
    pub changes: BTreeMap<ChangeId, Change>,
    screens: HashMap<SessionId, Screen>,
    pub rest: Update,
}

impl Watcher {
    pub fn tell(&self, change: impl FnOnce(&mut Pending)) {
        let pending = &mut *self.pending.borrow_mut();
        change(pending);
        pending.rest.notices.truncate(MAX_NOTICES);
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
        let Pending { cards, orders, tasks, changes, screens, rest: mut update } = self.pending.take();
        update.orders.extend(orders.into_values());
        update.tasks.extend(tasks.into_values());
        update.changes.extend(changes.into_values());
        for (id, card) in cards {
            match card {
                Some(card) => update.cards.push(card),
                None => update.removed.push(id),
            }
        }
        for (id, screen) in screens {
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
        let show = |screen| self.tell(|pending| drop(pending.screens.insert(id, screen)));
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
