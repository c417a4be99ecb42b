//! The definition of each tool. Its doc comments are what a model reads, its `schemars` limits are what is
//! enforced, and `define!` gives its name, its roles and an example.

mod automations;
mod delivery;
mod memory;
mod navi;
mod notes;
mod orders;
mod questions;
mod reviews;
mod skills;
mod tasks;
mod usage;
mod vault;

pub use self::automations::*;
pub use self::delivery::OpenPullRequest;
pub use self::memory::*;
pub use self::navi::*;
pub use self::notes::*;
pub use self::orders::{Brief, BriefRead, Close, SetBrief};
pub use self::questions::{AskLead, AskUser, Choice, GetAnswer, Question};
pub use self::reviews::{ChangeEnqueue, Finding, Report, RequestReview, ReviewAgent, ReviewRead};
pub use self::skills::*;
pub use self::tasks::{
    AgentTranscript, Agents, MessageAgent, SpawnAgent, StopAgent, UpdateTask, WaitForAgents,
};
pub use self::usage::*;
pub use self::vault::*;
use crate::team::Role;

const LEAD: &[Role] = &[Role::Lead];
const TEAM: &[Role] = &[Role::Lead, Role::Writer, Role::Reader, Role::Reviewer];
const TASKS: &[Role] = &[Role::Writer, Role::Reader, Role::Reviewer];

/// `instead` is what a role that lacks the tool should do.
macro_rules! define {
    ($args:ident, $name:literal, $roles:expr, $(instead: $instead:literal,)? $example:literal) => {
        impl $args {
            pub(in crate::tools) const TOOL: crate::tools::Tool = crate::tools::Tool {
                name: $name,
                roles: $roles,
                instead: concat!($($instead)?),
                example: $example,
                schema: || {
                    static SCHEMA: std::sync::OnceLock<serde_json::Value> = std::sync::OnceLock::new();
                    SCHEMA.get_or_init(crate::tools::schema::of::<$args>)
                },
            };
        }
    };
}

use define;
