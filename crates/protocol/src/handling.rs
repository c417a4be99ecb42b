//! What a client may do for a request when deckd is not there, or goes away.

use crate::train::Act;
use crate::{Request, automation, budget, hosts, memory, navi, usage, vault, web};

pub struct Handling {
    /// What only lists, or is about something that is running, starts none.
    pub starts_deckd: bool,
    /// Whether it may be sent again when the server dies before it has answered.
    pub can_repeat: bool,
}

const LOOKS: Handling = Handling { starts_deckd: false, can_repeat: true };
/// Twice has the effect of once, by its nature or by a key that it carries.
const SETTLES: Handling = Handling { starts_deckd: true, can_repeat: true };
const ACTS: Handling = Handling { starts_deckd: true, can_repeat: false };

impl Request {
    /// Every request is named, so a new one has to be judged.
    pub fn handling(&self) -> Handling {
        match self {
            Request::Answer { .. } => Handling { starts_deckd: false, can_repeat: false },
            Request::Automation(automation::Ask::Add { .. } | automation::Ask::Act { .. }) => ACTS,
            Request::Status
            | Request::List { .. }
            | Request::Attach { .. }
            | Request::Messages { .. }
            | Request::Inbox { .. }
            | Request::Audit { .. }
            | Request::Rules { .. }
            | Request::Team { .. }
            | Request::Task(_)
            | Request::Folders
            | Request::Train { .. }
            | Request::Notes(_)
            | Request::Automation(_)
            | Request::Budget(budget::Ask::List { .. } | budget::Ask::Step { .. })
            | Request::Hosts(hosts::Ask::List { .. })
            | Request::Memory(memory::Ask::Decisions { .. } | memory::Ask::Log { .. })
            | Request::Navi(navi::Ask::Asks)
            | Request::Usage(usage::Ask::Show)
            | Request::Vault(vault::Ask::List { .. } | vault::Ask::Give { .. })
            | Request::Web(web::Ask::Hooks(_) | web::Ask::Tokens) => LOOKS,
            Request::May(_)
            | Request::Start(_)
            | Request::Describe { .. }
            | Request::DescribeEnded { .. }
            | Request::Screen { .. }
            | Request::Logs { .. }
            | Request::Search { .. }
            | Request::Kill { .. }
            | Request::Wait { .. }
            | Request::Send { .. }
            | Request::AwaitMessage { .. }
            | Request::Cancel(_)
            | Request::Park { .. }
            | Request::Resume { .. }
            | Request::Review { .. }
            | Request::Seen { .. }
            | Request::Events { .. }
            | Request::AddRule { .. }
            | Request::Watch
            | Request::Mirror
            | Request::Screens
            | Request::Role
            | Request::Lead { .. }
            | Request::Tool(_)
            | Request::Mcp { .. }
            | Request::Recall(_)
            | Request::Guests(_)
            | Request::Quiet { .. }
            | Request::Steer { act: Act::Add { .. }, .. }
            | Request::Hosts(_)
            | Request::Navi(_)
            | Request::Vault(_) => SETTLES,
            Request::Keys { .. }
            | Request::Stop { .. }
            | Request::Resend(_)
            | Request::Rename { .. }
            | Request::Remove { .. }
            | Request::RevokeRule { .. }
            | Request::Steer { .. }
            | Request::Budget(_)
            | Request::Memory(_)
            | Request::Usage(_)
            | Request::Web(_) => ACTS,
        }
    }
}
