//! What a task's home and its host say to each other, and the connection that carries it. A change to these
//! messages raises `handshake::PROTOCOL`.

use std::cell::Cell;
use std::rc::Rc;

use fleet::team::Task;
use fleet::team::placing::{Placement, Report, Start};
use fleet::team::slots::Offer;
use protocol::frame::Frames;
use protocol::guests::CopyName;
use protocol::team::Recall;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::{Call, Core, Phase};
use crate::server::outfitting::Kit;
use crate::server::wire::Wire;

/// Messages that may wait for the other side. With more, it is taken to have gone.
const BACKLOG: usize = 4096;

/// From the home, which speaks only once it has had an offer.
#[derive(Serialize, Deserialize)]
pub enum Down {
    /// The keys of all the tasks that it has there.
    Only(Vec<u64>),
    /// With a commission until the host has taken its start.
    Place(Placement, Option<Box<Commission>>),
    /// To the question with this number.
    Answer(u64, Result<Value, String>),
    /// Asks for the last entries of a task's transcript.
    Read { number: u64, key: u64, last: usize },
}

#[derive(Serialize, Deserialize)]
pub enum Up {
    Offer(Offer),
    Report(Box<Report>),
    /// It does not have the task that it was asked for this many starts of.
    Gone {
        key: u64,
        starts: u32,
    },
    Ask {
        number: u64,
        key: u64,
        question: Question,
    },
    /// For the reading with this number.
    Entries(u64, Result<Vec<Value>, String>),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Question {
    Tool { name: String, arguments: Value, key: u64 },
    Recall(Recall),
}

/// All that a host needs to start a task.
#[derive(Clone, Serialize, Deserialize)]
pub struct Commission {
    pub task: Task,
    pub copy: CopyName,
    pub start: Start,
    pub kit: Kit,
}

/// Dropping it hangs up, and nothing more is heard from it.
pub struct Channel<Out> {
    wire: Rc<Wire>,
    outbox: mpsc::Sender<Out>,
    is_open: Rc<Cell<bool>>,
}

impl<Out: 'static> Channel<Out> {
    /// It leaves once all that has happened so far is stored, so neither side ever knows more than the other would
    /// after a crash.
    pub fn send(&self, message: Out) {
        self.sender()(message)
    }

    /// For what is ready only later. It does nothing once this has gone.
    pub fn sender(&self) -> impl FnOnce(Out) + use<Out> {
        let (wire, outbox) = (self.wire.clone(), self.outbox.clone());
        move |message| outbox.try_send(message).unwrap_or_else(|_| wire.hang_up())
    }
}

impl<Out> Drop for Channel<Out> {
    fn drop(&mut self) {
        self.is_open.set(false);
        self.wire.hang_up();
    }
}

impl Core {
    /// `hear` gets each message in turn, and `None` at the end.
    pub(super) fn open_channel<In: DeserializeOwned + 'static, Out: Serialize + 'static>(
        &self,
        wire: Rc<Wire>,
        hear: impl Fn(&mut Core, Option<In>) + Clone + 'static,
    ) -> Channel<Out> {
        let ((outbox, mut outgoing), is_open) = (mpsc::channel(BACKLOG), Rc::new(Cell::new(true)));
        let (shared, channel) =
            (self.shared.clone(), Channel { wire: wire.clone(), outbox, is_open: is_open.clone() });
        tokio::task::spawn_local(async move {
            let tell = |message: Option<In>| {
                let (hear, is_open, (done, is_done)) =
                    (hear.clone(), is_open.clone(), oneshot::channel::<()>());
                let _ = shared.calls.send(Call::Then(Box::new(move |core| {
                    // The next server is told it again.
                    let message = message.filter(|_| matches!(core.phase, Phase::Serving));
                    is_open.get().then(|| hear(core, message));
                    drop(done);
                })));
                is_done
            };
            let read = async {
                let mut frames = Frames::default();
                while let Ok(message) = wire.receive(&mut frames).await {
                    let _ = tell(Some(message)).await;
                }
            };
            let write = async {
                let mut messages = Vec::new();
                while outgoing.recv_many(&mut messages, BACKLOG).await > 0
                    && shared.archive.confirm(true).await.is_ok()
                {
                    let mut bytes = Vec::new();
                    messages.drain(..).for_each(|it| protocol::frame::put_json(&mut bytes, &it));
                    if wire.send_bytes(&bytes).await.is_err() {
                        break;
                    }
                }
            };
            tokio::select! {
                () = read => {}
                () = write => {}
            }
            wire.hang_up();
            drop(tell(None));
        });
        channel
    }
}
