//! The tool that delivers an order.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, define};
use crate::team::OrderId;
use crate::tools::schema::LINE;

/// Deliver an order once its changes have merged: push its branch, and open or update its one pull request.
/// With no forge, the person is asked to land it. It returns at once. Messages bring the outcome, and then
/// failed checks, comments and the merge. Call it again after fixes.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OpenPullRequest {
    pub workstream_id: OrderId,
    #[schemars(length(max = 200), pattern(LINE))]
    pub title: String,
    /// Markdown: what changed, why, and how it was checked.
    #[schemars(length(max = 20_000))]
    pub body: String,
    /// As for spawn_agent.
    #[schemars(length(max = 500), pattern(LINE))]
    pub repo: Option<String>,
}

define!(OpenPullRequest, "open_pull_request", LEAD,
    instead: "commit your work and end your turn; the lead delivers the order",
    r#"{"workstreamId": "W3", "title": "Export invoices as CSV", "body": "Adds GET /invoices.csv, with tests."}"#
);
