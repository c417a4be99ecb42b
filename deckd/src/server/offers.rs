//! deckd's end of a hook that waits for an answer.

use std::io;
use std::path::Path;
use std::time::Duration;

use protocol::frame::Frames;
use protocol::offer::{Obeyed, Offer, Order};
use tokio::sync::mpsc;

use super::Shared;
use super::core::Event;
use super::wire::Wire;

/// A subagent's hook may be hiding its dialog, so it leaves by itself unless the core keeps it.
const SUBAGENT_STAY: Duration = Duration::from_secs(2);
/// An edit of a larger file is shown without the lines around it.
const MAX_FILE_MB: u64 = 2;

/// Dropping it releases the hook.
pub type Line = mpsc::UnboundedSender<Order>;

pub async fn serve(shared: &Shared, wire: &Wire, frames: &mut Frames, offer: Offer) -> io::Result<()> {
    let mut give = async |order: Order| {
        wire.send(&order).await?;
        wire.receive::<Obeyed>(frames).await
    };
    // A hook that has given up still tells of a request.
    let is_brief = !offer.call.agent.is_empty() && !offer.is_staying;
    let is_waiting = give(Order::Stay(is_brief.then_some(SUBAGENT_STAY))).await.is_ok();
    let (offer, content) = tokio::task::spawn_blocking(move || {
        let path = claude::asking::edited_file(&offer.call).map(|path| Path::new(&offer.call.cwd).join(path));
        let old =
            path.filter(|it| it.is_file()).and_then(|it| protocol::files::read(&it, MAX_FILE_MB).ok()?);
        let old = old.map(|bytes| fleet::text::decode(&bytes).unwrap_or_else(|partly| partly));
        let content = claude::asking::content(&offer.call, old.as_deref());
        (offer, content)
    })
    .await?;

    let (nonce, (line, mut orders)) = (offer.call.nonce, mpsc::unbounded_channel());
    shared.tell(Event::Offered(Box::new((offer, content)), is_waiting.then_some(line)));
    let mut has_answered = false;
    while is_waiting && !has_answered {
        let order = tokio::select! {
            biased;
            _ = wire.wait_for_frame(frames) => break,
            order = orders.recv() => order.unwrap_or(Order::Leave(None)),
        };
        wire.send(&order).await.ok();
        match (order, wire.receive::<Obeyed>(frames).await) {
            (Order::Leave(None), _) => return Ok(()),
            (_, Err(_)) => break,
            (order, Ok(_)) => has_answered = matches!(order, Order::Leave(_)),
        }
    }
    if is_waiting {
        shared.tell(Event::HookLeft { nonce, has_answered });
    }
    Ok(())
}
