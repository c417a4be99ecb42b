//! The core's part of web.
#![allow(unused)]

use std::path::Path;

use jiff::Timestamp;

use super::Core;
use super::requests::Step;

#[derive(Default)]
pub struct State {}

#[derive(Default)]
pub struct Stored {}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored {})
    }
}

impl Core {
    pub(super) fn take_up_web(&mut self, stored: Stored) {
        let _ = &self.web;
    }

    pub(super) fn take_web_ask(&mut self, ask: protocol::web::Ask) -> anyhow::Result<Step> {
        match ask {}
    }

    /// The settings have changed.
    pub(super) fn settle_listener(&mut self) {}

    pub(super) fn drop_webhooks_of(&mut self, id: fleet::automation::AutomationId) {}
}
