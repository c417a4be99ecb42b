//! The core's part of skills.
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
    pub(super) fn take_up_skills(&mut self, stored: Stored) {
        let _ = &self.skills;
    }

    pub(super) fn take_skills_ask(
        &mut self,
        ask: protocol::skills::Ask,
        wire: &Rc<Wire>,
    ) -> anyhow::Result<Step> {
        match ask {}
    }

    pub(super) fn skill_install(&mut self, args: args::SkillInstall, origin: Option<Origin>, call: Pending) {}

    /// For any request from a tool. An error leaves it open.
    pub(super) fn skill_answered(
        &mut self,
        id: fleet::request::RequestId,
        kind: &fleet::request::Kind,
        answer: &fleet::request::answer::Answer,
    ) -> anyhow::Result<()> {
        Ok(())
    }
}
