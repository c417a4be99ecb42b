//! One request to a webhook, from a sender that has its secret.

use encoding_rs::{Encoding, UTF_8};
use serde::Deserialize;

use super::Marks;
use crate::text::{one_line, shorten};

/// What GitHub sends to see that a webhook answers.
pub const PING: &str = "ping";
pub const MAX_EVENT_CHARS: usize = 100;
const MAX_ID_CHARS: usize = 100;

#[derive(Debug)]
pub struct Delivery {
    /// These three may be empty.
    pub event: String,
    pub action: String,
    pub id: String,
    pub marks: Marks,
    pub body: String,
}

impl Delivery {
    pub fn new(event: &str, id: &str, marks: Marks, content_type: &str, body: &[u8]) -> Delivery {
        #[derive(Deserialize)]
        struct Payload {
            action: String,
        }
        let (body, bound) =
            (text_of(content_type, body), |it: &str, max| shorten(&one_line(&shorten(it, max)), max));
        let action = serde_json::from_str(&body).map(|it: Payload| it.action).unwrap_or_default();
        Delivery {
            event: bound(event, MAX_EVENT_CHARS),
            action: bound(&action, MAX_EVENT_CHARS),
            id: bound(id, MAX_ID_CHARS),
            marks,
            body,
        }
    }

    pub fn is_ping(&self) -> bool {
        self.event.eq_ignore_ascii_case(PING)
    }
}

fn text_of(content_type: &str, body: &[u8]) -> String {
    let content_type = content_type.to_ascii_lowercase();
    // `curl -d` calls anything a form, so only GitHub's own is taken apart.
    if content_type.starts_with("application/x-www-form-urlencoded")
        && body.starts_with(b"payload=")
        && let [(_, payload)] = &form_urlencoded::parse(body).take(2).collect::<Vec<_>>()[..]
    {
        return payload.to_string();
    }
    let charset = content_type.split(';').find_map(|it| it.trim().strip_prefix("charset="));
    let encoding = charset.and_then(|it| Encoding::for_label_no_replacement(it.trim_matches('"').as_bytes()));
    encoding.unwrap_or(UTF_8).decode(body).0.into_owned()
}
