//! One request, whole, and the keys that answer it. They answer only the request that was drawn.

mod answering;
mod drawing;
mod guard;

use std::any::Any;

use fleet::request::{Content, Kind, Request, RequestId};
use fleet::tier::Verdict;
use jiff::{SignedDuration, Timestamp};

use self::guard::{Repeats, Sight};
use crate::tui::model::Model;
use crate::tui::parts::look;
use crate::tui::parts::scroll::Scroll;
use crate::tui::parts::text::{Lines, plain};
use crate::tui::parts::wording::lines;
use crate::tui::view::{Context, Job};

/// For this long after a request for a secret has gone, the key that gives one is still meant for it.
const LINGER: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub struct RequestPane {
    held: Option<Held>,
    repeats: Repeats,
    /// A request for a secret that went while it was in view, and when.
    lost: Option<(RequestId, Timestamp)>,
}

struct Held {
    id: RequestId,
    verdict: Verdict,
    /// When its host comes back it is read and guarded afresh.
    is_stale: bool,
    body: Scroll,
    is_loading: bool,
    sight: Sight,
    is_confirmed: bool,
    is_sending: bool,
    /// It asks for a secret, and the person has not begun to answer.
    awaits_value: bool,
}

struct Whole(RequestId, Result<Lines, String>);
struct Sent(RequestId);

impl RequestPane {
    pub fn show(&mut self, request: Option<&Request>, context: &mut Context) {
        let is_stale = request.is_some_and(|it| context.model.is_stale(it.id.host()));
        let is_same = |held: &Held| {
            request
                .is_some_and(|it| (it.id, &it.verdict, is_stale) == (held.id, &held.verdict, held.is_stale))
        };
        if self.held.as_ref().is_some_and(is_same) {
            return;
        }
        if let Some(held) = &self.held
            && held.awaits_value
            && context.model.waiting(Some(held.id)).is_none()
        {
            self.lost = Some((held.id, context.model.now));
        }
        self.held = request.map(|Request { id, content, verdict, .. }| {
            let (id, is_loading) = (*id, content.body.is_empty());
            if is_loading {
                let content = content.clone();
                context.run(Job::new(["inbox", "--json", &id.to_string()]).then(move |printed| {
                    let body = printed
                        .json::<serde_json::Value>()
                        .map(|rows| rows[0]["body"].as_str().unwrap_or_default().into());
                    Whole(id, body.map(|body| lines(&Content { body, ..content })))
                }));
            }
            let body =
                Scroll::new(if is_loading { plain("Reading it…", look::DIM) } else { lines(content) });
            Held {
                id,
                verdict: verdict.clone(),
                is_stale,
                body,
                is_loading,
                sight: Sight::default(),
                is_confirmed: false,
                is_sending: false,
                awaits_value: matches!(content.kind, Kind::Secret(_)),
            }
        });
    }

    /// Gives back what is not for it.
    pub fn take(&mut self, digest: Box<dyn Any>) -> Option<Box<dyn Any>> {
        let is = |id| move |held: &&mut Held| held.id == id;
        if let Some(&Sent(id)) = digest.downcast_ref() {
            self.held.as_mut().filter(is(id))?.is_sending = false;
            return None;
        }
        let Whole(id, lines) = match digest.downcast() {
            Ok(whole) => *whole,
            Err(other) => return Some(other),
        };
        let held = self.held.as_mut().filter(is(id))?;
        held.is_loading = lines.is_err();
        held.body = Scroll::new(lines.unwrap_or_else(|why| plain(&why, look::BAD)));
        held.sight = Sight::default();
        None
    }

    pub fn is_shown(&self) -> bool {
        self.held.is_some()
    }

    fn request<'a>(&self, model: &'a Model) -> Option<(&Held, &'a Request)> {
        let held = self.held.as_ref()?;
        Some((held, &model.waiting(Some(held.id))?.request))
    }

    fn just_lost(&self, model: &Model) -> Option<RequestId> {
        self.lost.filter(|&(_, at)| model.now < at + LINGER).map(|it| it.0)
    }
}
