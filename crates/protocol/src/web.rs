//! What the person's commands for webhooks and tokens carry.

use std::path::PathBuf;

use fleet::automation::AutomationId;
use fleet::caller::Privilege;
use fleet::web::HookId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::automation::Named;
use crate::team::Origin;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    AddHook {
        of: Named,
        scheme: Scheme,
        events: Vec<String>,
    },
    Hooks(Option<Named>),
    RemoveHook(HookId),
    /// The project of `origin` is empty outside a repository.
    AddToken {
        name: String,
        origin: Box<Origin>,
    },
    Tokens,
    RemoveToken(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scheme {
    Github,
    Bearer,
}

/// The answer to a listing or an addition. A removal is answered with `Done`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub hooks: Vec<HookRow>,
    pub tokens: Vec<TokenRow>,
    pub warning: Option<String>,
}

/// Scripts rely on the names here and in [`TokenRow`].
#[derive(Debug, Serialize, Deserialize)]
pub struct HookRow {
    pub id: HookId,
    pub automation: AutomationId,
    pub url: String,
    pub scheme: Scheme,
    pub events: Vec<String>,
    pub last_at: Option<Timestamp>,
    /// Only as it is added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TokenRow {
    pub name: String,
    pub url: String,
    /// The one that it was made in.
    pub project: Option<PathBuf>,
    pub added_at: Timestamp,
    pub last_at: Option<Timestamp>,
    /// Only as it is added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
}

impl Ask {
    pub fn privilege(&self) -> Option<Privilege> {
        Some(Privilege::Web)
    }
}
