//! The tools for secrets, and for commands that only the person may let run.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{LEAD, define};
use crate::request::RequestId;
use crate::team::OrderId;
use crate::tools::schema::{KEY, LINE, VARIABLE, VERBATIM};
use crate::vault::Class;

/// Ask the person to let one command run that deploys, spends, deletes or uses a secret. If they confirm, fm
/// runs exactly that, once, with no shell and no input. A message brings its status and the end of its output,
/// with secrets masked, so end your turn instead of polling.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GatedRun {
    /// The program and its arguments. Nothing in them is expanded.
    #[schemars(length(min = 1, max = 64), inner(length(max = 4000), pattern(VERBATIM)))]
    pub argv: Vec<String>,
    pub class: Class,
    /// Why it has to run, for the person.
    #[schemars(length(max = 500))]
    pub reason: String,
    /// An absolute path. The default is the project's folder.
    #[schemars(length(max = 1000), pattern(LINE))]
    pub cwd: Option<String>,
    /// Secrets of request_secret's, as variables of the command.
    #[serde(default)]
    #[schemars(length(max = 20))]
    pub secret_env: Vec<SecretEnv>,
    #[schemars(range(min = 1, max = 14400), extend("default" = GatedRun::DEFAULT_SECONDS))]
    pub timeout_sec: Option<u32>,
    /// The request expires if this order closes first.
    pub workstream_id: Option<OrderId>,
}

impl GatedRun {
    pub const DEFAULT_SECONDS: u32 = 1800;
}

define!(GatedRun, "gated_run", LEAD,
    instead: "tell the lead what has to run, and it asks the person",
    r#"{"argv": ["git", "push", "origin", "v1.4.0"], "class": "irreversible", "reason": "Publish the release."}"#
);

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SecretEnv {
    #[schemars(pattern(VARIABLE))]
    pub name: String,
    #[schemars(length(max = 80), pattern(KEY))]
    pub secret_key: String,
}

/// Ask the person for a key, token or password. fm writes it to the sink, and a message brings you only a
/// fingerprint. Never ask for one in chat, and never read it from its sink; gated_run can use it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RequestSecret {
    /// Its name from now on.
    #[schemars(length(max = 80), pattern(KEY))]
    pub key: String,
    /// env:local:FILE for one NAME=value line, file:local:PATH for a whole file, or order:local:W3 for a
    /// variable of that order's tasks, from their next start until it closes. Paths are from the project.
    #[schemars(length(max = 1000), pattern(LINE))]
    pub sink: String,
    /// Why it is needed.
    #[schemars(length(max = 500))]
    pub text: String,
    /// The variable's name. The default for mail.api_key is MAIL_API_KEY.
    #[schemars(pattern(VARIABLE))]
    pub env_name: Option<String>,
    /// The request expires if this order closes first.
    pub workstream_id: Option<OrderId>,
}

define!(RequestSecret, "request_secret", LEAD,
    instead: "tell the lead which variable is needed, and it asks the person",
    r#"{"key": "mail.api_key", "sink": "env:local:.env", "text": "To send the receipts."}"#
);

/// Take back a request for a command, a secret or a skill, or a question, that the person has not answered.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RequestWithdraw {
    pub request_id: RequestId,
}

define!(RequestWithdraw, "request_withdraw", LEAD,
    instead: "tell the lead that it is no longer needed",
    r#"{"requestId": "Q4"}"#
);
