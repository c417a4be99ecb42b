//! What an agent is told each time that its conversation starts, is resumed or is compacted.

use fleet::caller::Caller;
use fleet::notes::recall::{self, Section};
use fleet::notes::{Item, ItemState};
use fleet::team::Post;
use protocol::Response;
use protocol::team::Recall;

use crate::server::core::Core;
use crate::server::core::requests::Step;
use crate::server::wire::Wire;

impl Core {
    pub(in crate::server::core) fn recall(&mut self, wire: &Wire, part: Recall) -> anyhow::Result<Step> {
        let session = if let Caller::Agent(session) = self.caller(wire)? { session } else { None };
        if let Some(guest) = session.filter(|&id| self.guests.stay_in(id).is_some()) {
            return Ok(self.relay_recall(guest, part));
        }
        let post = session.and_then(|id| self.record(id)?.post.clone());
        Ok(match (post, part) {
            (Some(post @ Post { task: None, .. }), Recall::Work) => {
                Response::Text(self.recall_work(&post)).into()
            }
            (None, _) | (_, Recall::Work) => Response::Text(String::new()).into(),
            (Some(post), _) => self.recall_memory(&post, part)?,
        })
    }

    fn recall_work(&self, post: &Post) -> String {
        let (roster, project) = (&self.team.roster, &*post.project);
        let orders: Vec<_> = roster.open_orders().rev().filter(|it| it.project == project).collect();
        let mut tasks: Vec<_> = orders.iter().flat_map(|it| roster.tasks_of(it.id).rev()).collect();
        tasks.sort_by_key(|it| !it.state.is_open());
        let mut items: Vec<&Item> = self.notes_of(project).into_iter().flat_map(|it| &it.checklist).collect();
        items.sort_by_key(|it| it.state == ItemState::Done);
        let requests = self.inbox.requests().filter(|it| self.project_asking(it) == Some(project));
        let requests =
            requests.map(|it| format!("{} {}: {}", it.id, it.content.kind.word(), it.content.summary));
        let sections = [
            (
                "Open orders (`fm orders W3` prints one with its plan)",
                orders.iter().map(|it| recall::order_line(it)).collect(),
            ),
            ("Their tasks (`agents` has more)", tasks.into_iter().map(recall::task_line).collect()),
            ("Your checklist", items.into_iter().map(Item::line).collect()),
            ("Waiting for the person, so do not ask again", requests.collect()),
            ("Secrets and gated commands", self.recall_vault(project)),
            ("The Navi's messages", self.recall_navi(post)),
        ];
        recall::text(sections.map(|(title, lines)| Section { title, lines }).into(), Recall::MAX_CHARS)
    }

    /// The project whose lead made this request with a tool.
    fn project_asking<'a>(&'a self, request: &'a fleet::request::Request) -> Option<&'a std::path::Path> {
        let desk = || self.team.roster.desks().find(|desk| desk.asked().iter().any(|it| it.id == request.id));
        request.content.kind.project().or_else(|| Some(&desk()?.project))
    }
}
