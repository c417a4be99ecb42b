//! A request to a webhook.

use fleet::web::delivery::Delivery;
use fleet::web::{Digest, HookId};
use hyper::HeaderMap;
use tokio::sync::oneshot;

use super::keys::{digest, is_token, now};
use super::{Job, Reply, Visit, bearer, first};

impl Visit {
    pub(super) async fn deliver(
        &self,
        id: Option<HookId>,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Result<Reply, Reply> {
        let known =
            id.and_then(|id| self.keys.lock().hooks.get(&id).map(|it| (it.hook.bearer, it.secret.clone())));
        let (kept, secret) = known.unwrap_or_default();
        // Both are worked out for any id, so that the time taken does not tell which there are.
        let signature = signature(headers)
            .filter(|it| hmac_sha256::HMAC::verify(body, secret.as_deref().unwrap_or_default(), it));
        let has_token = bearer(headers).is_some_and(|it| is_token(&digest(&it), &kept.unwrap_or_default()));
        let signature = signature.filter(|_| secret.is_some());
        let id = id.filter(|_| signature.is_some() || has_token).ok_or_else(Reply::unauthorized)?;

        let name = first(headers, &["x-github-delivery", "x-delivery-id", "idempotency-key"]);
        let marks = [name.as_deref().map(digest), signature]
            .map(|hash| hash?.first_chunk().copied().map(u64::from_le_bytes));
        let is_within_rate =
            self.keys.lock().hooks.get_mut(&id).map(|it| {
                if it.seen.has(marks) { it.for_repeats.take(now()) } else { it.for_new.take(now()) }
            });
        self.admit(is_within_rate.ok_or_else(Reply::unauthorized)?)?;

        let [event, kind] = [&["x-github-event", "x-event"][..], &["content-type"]]
            .map(|names| first(headers, names).unwrap_or_default());
        let (reply, replied) = oneshot::channel();
        let delivery = Delivery::new(&event, &name.unwrap_or_default(), marks, &kind, body);
        let _ = self.jobs.send(Job::Deliver(id, delivery, reply));
        replied.await.map_err(|_| Reply::unavailable())
    }
}

fn signature(headers: &HeaderMap) -> Option<Digest> {
    hex::FromHex::from_hex(first(headers, &["x-hub-signature-256"])?.strip_prefix("sha256=")?).ok()
}
