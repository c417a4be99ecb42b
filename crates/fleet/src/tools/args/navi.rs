//! The Navi's own tools.

use schemars::JsonSchema;
use serde::Deserialize;

use super::define;
use crate::team::Role;
use crate::tools::schema::LINE;

const NAVI: &[Role] = &[Role::Navi];

/// See how every project stands, or one. Each has its state, running agents, open orders, a failing base
/// branch, what is left of its checklist, its merges, and your messages to it with their orders.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct FactoryStatus {
    /// Its name or path.
    #[schemars(length(max = 200), pattern(LINE))]
    pub project: Option<String>,
}

define!(FactoryStatus, "factory_status", NAVI,
    instead: "`fm orders` and `fm ls` show what is going on",
    r#"{"project": "shop"}"#
);

/// Send a project's lead a request or a question. It is started if need be, and reads this as your words,
/// never as the person's approval. Ask for work only if the person has. You are woken with its answer, and
/// when an order for this opens, lands, fails or closes.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProjectMessage {
    /// Its name or path, as factory_status gives them.
    #[schemars(length(max = 200), pattern(LINE))]
    pub project: String,
    /// It has to stand alone: the lead sees nothing of this conversation.
    #[schemars(length(max = 4000))]
    pub text: String,
}

define!(ProjectMessage, "project_message", NAVI,
    instead: "the person writes to a project's lead with `fm lead --repo DIR TEXT`",
    r#"{"project": "shop", "text": "The person wants invoices to be exportable as CSV. Please add that."}"#
);

/// Search all that you and the person have said, in this conversation and every earlier one. It gives 20
/// messages at a time, newest first.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatSearch {
    /// A message must have each, in any order and case.
    #[schemars(length(max = 200))]
    pub words: String,
    /// The first day or time, in UTC: 2026-10-20 or 2026-10-20T09:00:00Z.
    #[schemars(length(max = 40), pattern(LINE))]
    pub from: Option<String>,
    /// The last, likewise.
    #[schemars(length(max = 40), pattern(LINE))]
    pub to: Option<String>,
    /// For the next page, the last id of this one.
    #[schemars(length(max = 40), pattern(LINE))]
    pub before: Option<String>,
}

define!(ChatSearch, "chat_search", NAVI,
    instead: "`fm search` looks through conversations",
    r#"{"words": "invoice export", "from": "2026-10-01"}"#
);

/// Read a message that chat_search found, with those around it, oldest first. Long ones are cut, unless
/// before and after are both 0.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatRead {
    #[schemars(length(max = 40), pattern(LINE))]
    pub message_id: String,
    /// How many earlier messages.
    #[schemars(range(max = 10), extend("default" = 5))]
    pub before: Option<usize>,
    /// How many later ones.
    #[schemars(range(max = 10), extend("default" = 5))]
    pub after: Option<usize>,
}

define!(ChatRead, "chat_read", NAVI,
    instead: "`fm transcript` prints a conversation",
    r#"{"messageId": "3f2a9c1e-12", "before": 2, "after": 2}"#
);
