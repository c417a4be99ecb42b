//! Going on after something that takes a while, as nothing in the core may wait. Each sequel is an input of its
//! own, so the records may have changed by then.

use anyhow::bail;
use protocol::Response;
use tokio::sync::oneshot;
use tokio::task::{spawn_blocking, spawn_local};

use super::requests::Step;
use super::{Call, Core};

impl Core {
    /// Does work that waits, and goes on with its outcome.
    pub(super) fn then<T: 'static>(
        &self,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(&mut Core, T) + 'static,
    ) {
        let shared = self.shared.clone();
        spawn_local(async move {
            let outcome = work.await;
            let _ = shared.calls.send(Call::Then(Box::new(|core| then(core, outcome))));
        });
    }

    /// Likewise for work that blocks. A panic in it is an error.
    pub(super) fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
        then: impl FnOnce(&mut Core, anyhow::Result<T>) + 'static,
    ) {
        let work = spawn_blocking(work);
        self.then(async { work.await.unwrap_or_else(|_| bail!("deckd failed at it; see its log")) }, then);
    }

    /// Goes on once the store has all that this input changes, or has failed to take it.
    pub(super) fn after_commit(&self, then: impl FnOnce(&mut Core, Result<(), String>) + 'static) {
        self.then(self.shared.archive.confirm(true), then);
    }

    /// Answers a request with what `then` makes of the outcome of `work`.
    pub(super) fn answer_after<T: 'static>(
        &self,
        work: impl Future<Output = T> + 'static,
        then: impl FnOnce(&mut Core, T) -> anyhow::Result<Response> + 'static,
    ) -> Step {
        let (respond, step) = promise();
        self.then(work, |core, outcome| respond(then(core, outcome)));
        step
    }

    /// For a [`promise`] about a change.
    pub(super) fn respond_once_stored(
        &self,
        response: anyhow::Result<Response>,
        respond: impl FnOnce(anyhow::Result<Response>) + 'static,
    ) {
        let shared = self.shared.clone();
        spawn_local(async move { respond(async { Ok(shared.once_stored(response?).await) }.await) });
    }
}

/// What gives a request's response later, and the step that waits for that.
pub fn promise() -> (impl FnOnce(anyhow::Result<Response>), Step) {
    let (sender, response) = oneshot::channel::<anyhow::Result<Response>>();
    let response = async {
        let response = response.await.unwrap_or_else(|_| bail!("deckd is stopping; try again"));
        response.unwrap_or_else(|why| Response::Refused(format!("{why:#}")))
    };
    (|response| drop(sender.send(response)), Step::Later(Box::pin(response)))
}
