//! The core's part of navi.
#![allow(unused)]

use std::rc::Rc;

use fleet::tools::args;
use protocol::team::Origin;

use super::Core;
use super::requests::Step;
use super::team::Pending;
use crate::server::wire::Wire;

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
    pub(super) fn take_up_navi(&mut self, stored: Stored) {
        let _ = &self.navi;
    }

    pub(super) fn take_navi_ask(
        &mut self,
        ask: protocol::navi::Ask,
        wire: &Rc<Wire>,
    ) -> anyhow::Result<Step> {
        match ask {}
    }

    pub(super) fn factory_status(&mut self, args: args::FactoryStatus, call: Pending) {}

    pub(super) fn project_message(&mut self, args: args::ProjectMessage, call: Pending) {}

    pub(super) fn chat_search(&mut self, args: args::ChatSearch, call: Pending) {}

    pub(super) fn chat_read(&mut self, args: args::ChatRead, call: Pending) {}

    /// After each event, before the roster's changes are stored.
    pub(super) fn settle_navi(&mut self, now: jiff::Timestamp) {}

    /// The messages of the Navi's that are still open, a line each, for a lead or the Navi that carries on.
    pub(super) fn recall_navi(&self, post: &fleet::team::Post) -> Vec<String> {
        Vec::new()
    }
}
