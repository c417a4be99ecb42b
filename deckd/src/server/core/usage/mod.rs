//! The core's part of usage.
#![allow(unused)]

use std::path::Path;

use jiff::Timestamp;

use super::Core;
use super::requests::Step;

#[derive(Default)]
pub struct State {
    standing: fleet::usage::Standing,
}

impl State {
    pub fn standing(&self) -> &fleet::usage::Standing {
        &self.standing
    }
}

#[derive(Default)]
pub struct Stored {}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored {})
    }
}

impl Core {
    pub(super) fn take_up_usage(&mut self, stored: Stored) {
        let _ = &self.usage;
    }

    pub(super) fn take_usage_ask(&mut self, ask: protocol::usage::Ask) -> anyhow::Result<Step> {
        match ask {}
    }

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_usage(&mut self, now: Timestamp) -> Option<Timestamp> {
        None
    }

    /// Why no agent may work. It completes "held, as".
    pub(super) fn usage_hold(&self) -> Option<String> {
        None
    }

    pub(super) fn usage_resume(
        &mut self,
        actor: &fleet::team::Actor,
        args: fleet::tools::args::UsageResume,
    ) -> anyhow::Result<serde_json::Value> {
        anyhow::bail!("not built yet")
    }
}
