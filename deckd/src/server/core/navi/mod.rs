//! The Navi. It is the lead of its own folder, so it starts, wakes and asks the person as a lead does.

mod asking;
mod chat;
mod news;
mod status;

use anyhow::Context;
use fleet::navi::{Ask, Asks, words};
use fleet::team::{Order, OrderId, Post, Role};
use protocol::Response;
use protocol::navi::{self, Reply};
use protocol::team::Origin;
use store::Table;

use super::Core;
use super::requests::Step;
use crate::server::history::tables::sound;

const ASKS: Table<Ask> = Table::new("asks", 1);
const MAX_RECALLED: usize = 20;

#[derive(Default)]
pub struct State {
    pub asks: Asks,
}

#[derive(Default)]
pub struct Stored(Vec<Ask>);

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        sound(store, ASKS).map(Stored)
    }
}

impl Core {
    pub(super) fn take_up_navi(&mut self, stored: Stored) {
        self.navi.asks.take_up(stored.0);
    }

    pub(super) fn take_navi_ask(&mut self, ask: navi::Ask) -> anyhow::Result<Step> {
        match ask {
            navi::Ask::Start { origin, text, asked_at } => {
                let project = self.shared.paths.navi();
                protocol::paths::make_private(&project)
                    .with_context(|| format!("cannot make the Navi's folder, {}", project.display()))?;
                self.take_lead(Origin { project, ..*origin }, text, false, asked_at)
            }
            navi::Ask::Asks => {
                Ok(Response::Navi(Reply::Asks(self.navi.asks.all().cloned().collect())).into())
            }
        }
    }

    pub(super) fn save_asks(&mut self) {
        for id in self.navi.asks.take_changed() {
            self.shared.archive.put(ASKS, id.0, self.navi.asks.get(id).cloned());
        }
    }

    fn is_order_open(&self, id: OrderId) -> bool {
        self.team.roster.order(id).is_some_and(Order::is_open)
    }

    /// The messages of the Navi's that are still open, a line each, for a lead or the Navi that carries on.
    pub(super) fn recall_navi(&self, post: &Post) -> Vec<String> {
        let is_its =
            |it: &&Ask| post.role == Role::Navi || post.role == Role::Lead && it.project == post.project;
        let open = self.navi.asks.all().filter(is_its).filter(|it| it.is_open(|id| self.is_order_open(id)));
        let mut lines: Vec<String> = open.rev().take(MAX_RECALLED).map(words::line).collect();
        lines.reverse();
        lines
    }
}
