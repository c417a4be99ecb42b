//! The tools with which a task asks its lead, and a lead the person.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{TASKS, define};
use crate::request::RequestId;
use crate::team::Role;
use crate::tools::schema::LINE;

const ASKERS: &[Role] = &[Role::Lead, Role::Navi];

/// Ask the person what only they can decide. Ask when it comes up, and not what the code can tell you. The
/// call waits up to 100 seconds for the answer; a later one reaches you as a message, so end your turn
/// instead of polling.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AskUser {
    #[schemars(length(min = 1, max = 4))]
    pub questions: Vec<Question>,
    /// With false it returns at once, and the answer comes as a message.
    #[schemars(extend("default" = true))]
    pub blocking: Option<bool>,
}

define!(AskUser, "ask_user", ASKERS,
    instead: "use ask_lead, and the lead asks the person if it has to",
    r#"{"questions": [{"question": "Should the export include drafts?", "header": "Drafts",
        "options": [{"label": "No", "description": "Only invoices that were sent."}, {"label": "Yes"}]}],
        "blocking": false}"#
);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Question {
    /// It has to make sense to someone who has not followed your work.
    #[schemars(length(max = 2000))]
    pub question: String,
    /// Its topic, in a word or two.
    #[serde(default)]
    #[schemars(length(max = 40), pattern(LINE))]
    pub header: String,
    /// Whether several options may be chosen.
    #[serde(default)]
    pub multi_select: bool,
    /// Put the one that you recommend first.
    #[schemars(length(min = 2, max = 8))]
    pub options: Vec<Choice>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Choice {
    #[schemars(length(max = 200), pattern(LINE))]
    pub label: String,
    /// What follows from choosing it.
    #[serde(default)]
    #[schemars(length(max = 1000))]
    pub description: String,
}

/// See whether the person has answered a question of ask_user, and how. It does not wait.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GetAnswer {
    pub question_id: RequestId,
}

define!(GetAnswer, "get_answer", ASKERS,
    instead: "the answer to your ask_lead comes as a message",
    r#"{"questionId": "Q4"}"#
);

/// Ask your lead something that neither the brief nor the code settles. It returns at once, and the answer
/// comes as a message. Go on with what does not depend on it; if nothing is left, end your turn, and the
/// answer continues your task. Never include a secret's value.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AskLead {
    /// The question, the choices that you see, and which you would take.
    #[schemars(length(max = 4000))]
    pub question: String,
}

define!(AskLead, "ask_lead", TASKS,
    instead: "ask the person with ask_user, or a task with message_agent",
    r#"{"question": "Are amounts exported in cents or as decimals? I would use decimals."}"#
);
