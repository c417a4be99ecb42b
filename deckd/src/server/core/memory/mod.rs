//! The core's part of memory.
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
    pub(super) fn take_up_memory(&mut self, stored: Stored) {
        let _ = &self.memory;
    }

    pub(super) fn take_memory_ask(
        &mut self,
        ask: protocol::memory::Ask,
        wire: &Rc<Wire>,
    ) -> anyhow::Result<Step> {
        match ask {}
    }

    pub(super) fn decide(&mut self, args: args::Decide, call: Pending) {}

    pub(super) fn decisions_search(&mut self, args: args::DecisionsSearch, call: Pending) {}

    pub(super) fn remember(&mut self, args: args::Remember, call: Pending) {}

    pub(super) fn forget_entry(&mut self, args: args::Forget, call: Pending) {}

    pub(super) fn memory_read(&mut self, args: args::MemoryRead, call: Pending) {}

    /// The part `Decisions`, `UserMemory` or `ProjectMemory`, with its heading, or nothing.
    pub(super) fn recall_memory(
        &mut self,
        post: &fleet::team::Post,
        part: protocol::team::Recall,
    ) -> anyhow::Result<Step> {
        Ok(protocol::Response::Text(String::new()).into())
    }
}
