//! The tools that show the person something without asking.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, TEAM, define};
use crate::notes::ItemState;
use crate::team::{OrderId, Role, TaskId};
use crate::tools::schema::LINE;

/// Keep the project's checklist, which the person sees beside its orders. Only the items that you give change.
/// It returns the whole list, so call it with nothing to read that.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Checklist {
    #[serde(default)]
    #[schemars(length(max = 50))]
    pub items: Vec<ItemEdit>,
    /// These items are the whole list, in this order.
    #[serde(default)]
    pub replace: bool,
}

define!(Checklist, "checklist", LEAD,
    instead: "tell the lead what is left in your result",
    r#"{"items": [{"text": "Invoices can be exported", "state": "doing"}]}"#
);

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ItemEdit {
    /// The item to change. Leave it out to add one.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub id: Option<u64>,
    /// An outcome in plain words, with no status or ids.
    #[schemars(length(max = 200), pattern(LINE))]
    pub text: Option<String>,
    pub state: Option<ItemState>,
    /// Where the work on it is. An empty one clears it.
    pub link: Option<Link>,
    #[serde(default)]
    pub remove: bool,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Link {
    /// A pull request's address.
    #[schemars(length(max = 500), pattern(LINE))]
    pub pr: Option<String>,
    pub task_id: Option<TaskId>,
    pub workstream_id: Option<OrderId>,
}

/// Mark what you have just written as worth a look: something to see or try, or a risk. The board shows the mark
/// for a day at most, and nobody is notified. Not for routine news.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Nudge {
    /// What to look at, in a few words.
    #[schemars(length(max = 200), pattern(LINE))]
    pub reason: String,
}

define!(Nudge, "nudge", &[Role::Lead, Role::Navi],
    instead: "say it in your result",
    r#"{"reason": "the new export dialog"}"#
);

/// Show the person an image, such as a screenshot of a change. A copy is listed with the order. Give the
/// attachmentId that it returns when you speak of it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatImage {
    /// A PNG, JPEG, WebP or GIF file of up to 25 MiB, inside the folder that you started in.
    #[schemars(length(max = 1000), pattern(LINE))]
    pub path: String,
    /// By default your own order, or a lead's newest.
    pub workstream_id: Option<OrderId>,
}

define!(ChatImage, "chat_image", TEAM, r#"{"path": "shots/export.png"}"#);
