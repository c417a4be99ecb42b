//! What the board knows of a session: only what it shows, so that it hears only of changes to that.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::agent::Checkout;
use crate::team::Post;
use crate::{Kind, Session, SessionId, State};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub id: SessionId,
    pub name: String,
    pub kind: Kind,
    pub repo: Option<String>,
    pub cwd: String,
    /// The tool, the question or the last words; for a program, its command.
    pub doing: String,
    pub state: State,
    pub state_since: Timestamp,
    pub started_at: Timestamp,
    pub pid: Option<u32>,
    pub exit_code: Option<i32>,
    pub checkout: Option<Checkout>,
    pub has_worktree: bool,
    /// It is one of the train's checks.
    pub is_check: bool,
    pub model: Option<String>,
    pub cost_usd: Option<f64>,
    /// The last day on which it cost anything, and how much.
    pub last_spend: Option<(Date, f64)>,
    pub is_unseen: bool,
    pub waiting_messages: usize,
    pub post: Option<Post>,
}

impl Card {
    pub fn of(session: &Session, waiting_messages: usize) -> Card {
        let agent = session.agent.as_deref();
        Card {
            id: session.id,
            name: session.name.clone(),
            kind: session.kind,
            repo: session.repo.clone(),
            cwd: session.cwd.clone(),
            doing: agent.map_or(Some(&*session.command), |_| session.doing()).unwrap_or_default().to_owned(),
            state: session.state,
            state_since: session.state_since,
            started_at: session.started_at,
            pid: session.pid,
            exit_code: session.exit_code,
            checkout: agent.and_then(|it| it.checkout.clone()),
            has_worktree: session.worktree.is_some(),
            is_check: session.lane.is_some(),
            model: agent.and_then(|it| Some(it.model.as_ref()?.what.clone())),
            cost_usd: agent.and_then(|it| it.cost_usd()),
            last_spend: agent.and_then(|it| it.spend.last_key_value()).map(|(day, usd)| (*day, *usd)),
            // A task's result goes to its lead.
            is_unseen: session.is_unseen && session.post.as_ref().is_none_or(|it| it.task.is_none()),
            waiting_messages,
            post: session.post.clone(),
        }
    }

    pub fn needs_person(&self) -> bool {
        self.state.has_dialog() || matches!(self.state, State::Limited | State::Failed | State::NoActivity)
    }
}

/// The session to go to from `current`: those that need the person, longest waiting first, or else those that
/// have finished unseen. It goes round, and is never `current`.
pub fn next_in_need<'a>(
    cards: impl IntoIterator<Item = &'a Card>,
    current: Option<SessionId>,
) -> Option<&'a Card> {
    let mut queue: Vec<&Card> = cards.into_iter().filter(|it| it.needs_person() || it.is_unseen).collect();
    queue.sort_by_key(|it| (!it.needs_person(), it.state_since, it.id));
    let after = queue.iter().position(|it| Some(it.id) == current).map_or(0, |index| index + 1);
    queue.get(after).or(queue.first()).copied().filter(|it| Some(it.id) != current)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_in_need_is_the_longest_waiting_and_then_the_unseen() {
        let card = |id: u32, state, is_unseen| {
            let since = Timestamp::from_second(id.into()).unwrap();
            Card {
                state,
                is_unseen,
                ..Card::of(&Session::new(SessionId(id.into()), String::new(), Kind::Claude, since), 0)
            }
        };
        let cards = [
            card(1, State::Done, true),
            card(2, State::Running, false),
            card(4, State::Failed, false),
            card(3, State::AskedYou, false),
        ];
        let next = |current| next_in_need(&cards, Some(SessionId(current))).map(|it| it.id.0);
        assert_eq!([2, 3, 4, 1].map(next), [3, 4, 1, 3].map(Some));
        assert_eq!(next_in_need(&cards[..2], Some(SessionId(1))), None);
    }
}
