//! The core's part of vault.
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
    pub(super) fn take_up_vault(&mut self, stored: Stored) {
        let _ = &self.vault;
    }

    pub(super) fn take_vault_ask(
        &mut self,
        ask: protocol::vault::Ask,
        wire: &Rc<Wire>,
    ) -> anyhow::Result<Step> {
        match ask {}
    }

    pub(super) fn gated_run(&mut self, args: args::GatedRun, origin: Option<Origin>, call: Pending) {}

    pub(super) fn request_secret(
        &mut self,
        args: args::RequestSecret,
        origin: Option<Origin>,
        call: Pending,
    ) {
    }

    pub(super) fn request_withdraw(&mut self, args: args::RequestWithdraw, call: Pending) {}

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_vault(&mut self, now: jiff::Timestamp) -> Option<jiff::Timestamp> {
        None
    }

    pub(super) fn vault_order_closed(&mut self, id: fleet::team::OrderId) {}

    /// The project's secrets and running gated commands, a line each, for a lead that carries on.
    pub(super) fn recall_vault(&self, project: &std::path::Path) -> Vec<String> {
        Vec::new()
    }
}
