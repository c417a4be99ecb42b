//! What the bridge remembers of a conversation, so that a new server can take it over. No I/O.
//!
//! Requests go to deckd under the bridge's own numbers. So a client may use an id again, and the answer to
//! anything that is not owed to the client is simply dropped.

use std::collections::BTreeMap;

use protocol::frame;
use protocol::team::KEY_FIELD;
use serde_json::{Value, json};

/// How many requests may wait for an answer.
const MAX_WAITING: usize = 256;

pub const NOT_JSON: i32 = -32700;
pub const INVALID: i32 = -32600;
const FAILED: i32 = -32603;

#[derive(Default)]
pub struct Ledger {
    last_number: u64,
    waiting: BTreeMap<u64, Waiting>,
    /// The `initialize` that was accepted. A client that opens with `server/discover` needs none, as each
    /// of its requests says it all again.
    opening: Option<Value>,
}

struct Waiting {
    /// The client's own.
    id: Value,
    request: Value,
}

pub fn error(id: Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

impl Ledger {
    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Takes a message of the client's, and gives the frame for deckd, if any. The error is for the client.
    /// A tool call gets `key`, which it keeps however often it is sent.
    pub fn take(&mut self, mut message: Value, key: u64) -> Result<Vec<u8>, Value> {
        let mut frames = Vec::new();
        match (message.get("id").cloned(), message["method"].as_str()) {
            (None, Some("notifications/cancelled")) => {
                let id = &message["params"]["requestId"];
                let Some((&number, _)) = self.waiting.iter().rfind(|it| it.1.id == *id) else {
                    return Ok(frames);
                };
                self.waiting.remove(&number);
                message["params"]["requestId"] = number.into();
                frame::put_json(&mut frames, &message);
            }
            (None, Some(_)) => frame::put_json(&mut frames, &message),
            (Some(id), Some(_)) if self.waiting.len() >= MAX_WAITING => {
                return Err(error(
                    id,
                    FAILED,
                    &format!("{MAX_WAITING} calls are waiting; let some finish first"),
                ));
            }
            (Some(id), Some(method)) => {
                if method == "tools/call" {
                    prepare_call(&mut message, key);
                }
                self.last_number += 1;
                message["id"] = self.last_number.into();
                frame::put_json(&mut frames, &message);
                self.waiting.insert(self.last_number, Waiting { id, request: message });
            }
            // deckd asks nothing, so it has no use for an answer.
            _ if message.get("result").or(message.get("error")).is_some() => {}
            (id, None) => {
                return Err(error(id.into(), INVALID, "send one JSON-RPC object a line, with a method"));
            }
        }
        Ok(frames)
    }

    /// Takes a message of deckd's, and gives it as the client should have it, if at all.
    pub fn settle(&mut self, mut message: Value) -> Option<Value> {
        let Some(number) = message.get("id") else { return Some(message) };
        let Waiting { id, request } = self.waiting.remove(&number.as_u64()?)?;
        if request["method"] == "initialize" && message.get("result").is_some() {
            self.opening = Some(request);
        }
        message["id"] = id;
        Some(message)
    }

    /// The frames that bring a new server to where the last one was.
    pub fn replay(&self) -> Vec<u8> {
        let mut frames = Vec::new();
        if let Some(opening) = &self.opening {
            frame::put_json(&mut frames, opening);
            frame::put_json(&mut frames, &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
        self.waiting.values().for_each(|it| frame::put_json(&mut frames, &it.request));
        frames
    }

    /// Gives an error for each request that is waiting.
    pub fn give_up(&mut self, why: &str) -> Vec<Value> {
        std::mem::take(&mut self.waiting).into_values().map(|it| error(it.id, FAILED, why)).collect()
    }
}

fn prepare_call(message: &mut Value, key: u64) {
    let Some(Value::Object(params)) = message.get_mut("params") else { return };
    params.retain(|_, value| !value.is_null());
    if let Value::Object(meta) = params.entry("_meta").or_insert(json!({})) {
        meta.insert(KEY_FIELD.to_owned(), key.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(mut frames: &[u8]) -> Vec<Value> {
        std::iter::from_fn(|| {
            let (header, rest) = frames.split_first_chunk()?;
            let payload;
            (payload, frames) = rest.split_at(frame::payload_len(*header).unwrap());
            frame::json(payload).ok()
        })
        .collect()
    }

    fn send(ledger: &mut Ledger, id: &str, method: &str, key: u64) -> Value {
        let request = json!({"id": id, "method": method, "params": {"arguments": null}});
        messages(&ledger.take(request, key).unwrap()).remove(0)
    }

    fn answer(request: &Value) -> Value {
        json!({"id": request["id"], "result": {}})
    }

    #[test]
    fn a_new_server_gets_the_opening_and_what_is_unanswered_and_the_client_one_answer_for_each() {
        let mut ledger = Ledger::default();
        let opening = send(&mut ledger, "a", "initialize", 0);
        assert_eq!(ledger.settle(answer(&opening)), Some(json!({"id": "a", "result": {}})));
        let calls = [7, 8, 9].map(|key| send(&mut ledger, "a", "tools/call", key));
        assert_eq!(calls[0]["params"], json!({"_meta": {KEY_FIELD: 7}}));
        assert!(ledger.settle(answer(&calls[1])).is_some());

        let again = messages(&ledger.replay());
        assert_eq!([&again[0], &again[2], &again[3]], [&opening, &calls[0], &calls[2]]);
        let settled =
            [&opening, &calls[0], &calls[0], &calls[2]].map(|it| ledger.settle(answer(it)).is_some());
        assert_eq!((settled, ledger.is_waiting()), ([false, true, false, true], false));
    }

    #[test]
    fn a_cancelled_call_is_neither_sent_again_nor_answered() {
        let mut ledger = Ledger::default();
        let call = send(&mut ledger, "a", "tools/call", 7);
        let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": "a"}});
        assert_eq!(messages(&ledger.take(cancel.clone(), 0).unwrap())[0]["params"]["requestId"], call["id"]);
        assert_eq!((ledger.replay(), ledger.settle(answer(&call))), (Vec::new(), None));
        assert_eq!(ledger.take(cancel, 0), Ok(Vec::new()));
    }

    #[test]
    fn only_so_many_calls_wait() {
        let mut ledger = Ledger::default();
        (0..MAX_WAITING).for_each(|_| drop(send(&mut ledger, "a", "ping", 0)));
        assert_eq!(ledger.take(json!({"id": "b", "method": "ping"}), 0).unwrap_err()["id"], "b");
        assert_eq!(ledger.give_up("gone").len(), MAX_WAITING);
    }
}
