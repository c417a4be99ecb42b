//! The core's part of notes.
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
    pub(super) fn take_up_notes(&mut self, stored: Stored) {
        let _ = &self.notes;
    }

    pub(super) fn take_notes_ask(
        &mut self,
        ask: protocol::notes::Ask,
        wire: &Rc<Wire>,
    ) -> anyhow::Result<Step> {
        match ask {}
    }

    pub(super) fn checklist(&mut self, args: args::Checklist, call: Pending) {}

    pub(super) fn nudge(&mut self, args: args::Nudge, call: Pending) {}

    pub(super) fn chat_image(&mut self, args: args::ChatImage, call: Pending) {}

    pub(super) fn recall(&mut self, wire: &Wire, part: protocol::team::Recall) -> anyhow::Result<Step> {
        Ok(protocol::Response::Text(String::new()).into())
    }

    /// Shows the person something quietly.
    pub(super) fn add_mark(&mut self, project: &std::path::Path, mark: fleet::notes::Mark) {}

    pub(super) fn drop_mark(&mut self, edit: fleet::memory::EditId) {}
}
