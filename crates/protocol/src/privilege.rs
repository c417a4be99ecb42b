//! Which requests only the person may make.

use fleet::caller::Privilege;

use crate::Request;

impl Request {
    /// `None` if it only looks, which agents may too. Every request is named, so a new one has to be judged.
    pub fn privilege(&self) -> Option<Privilege> {
        match self {
            Request::Status
            | Request::List { .. }
            | Request::Describe { .. }
            | Request::DescribeEnded { .. }
            | Request::Screen { .. }
            | Request::Logs { .. }
            | Request::Search { .. }
            | Request::Wait { .. }
            | Request::Messages { .. }
            | Request::AwaitMessage { .. }
            | Request::Watch
            | Request::Mirror
            | Request::Screens
            | Request::Inbox { .. }
            | Request::Audit { .. }
            | Request::Rules { .. }
            | Request::Team { .. }
            | Request::Task(_)
            | Request::Folders
            | Request::Train { .. }
            | Request::Role
            | Request::Recall(_)
            | Request::Events { .. } => None,
            // Each call is checked against the caller's role.
            Request::Tool(_) | Request::Mcp { .. } => None,
            Request::Answer { .. } => Some(Privilege::Answer),
            Request::AddRule { .. } | Request::RevokeRule { .. } => Some(Privilege::Rules),
            Request::Attach { attach, .. } => (!attach.seat.read_only).then_some(Privilege::Type),
            Request::Keys { .. }
            | Request::Send { .. }
            | Request::Resend(_)
            | Request::Cancel(_)
            | Request::Stop { .. } => Some(Privilege::Type),
            Request::Start(_) | Request::Resume { .. } | Request::Lead { .. } => Some(Privilege::Start),
            Request::Kill { .. } | Request::Park { .. } => Some(Privilege::End),
            Request::Rename { .. } => Some(Privilege::Rename),
            Request::Remove { .. } => Some(Privilege::Remove),
            Request::Review { .. } | Request::Seen { .. } => Some(Privilege::Review),
            Request::Steer { .. } => Some(Privilege::Train),
            Request::Quiet { .. } => Some(Privilege::Quiet),
            Request::Vault(ask) => ask.privilege(),
            Request::Memory(ask) => ask.privilege(),
            Request::Navi(ask) => ask.privilege(),
            Request::Notes(ask) => ask.privilege(),
            Request::Automation(ask) => ask.privilege(),
            Request::Budget(ask) => ask.privilege(),
            Request::Usage(ask) => ask.privilege(),
            Request::Web(ask) => ask.privilege(),
            Request::Hosts(ask) => ask.privilege(),
            Request::Guests(_) => Some(Privilege::Start),
            Request::May(privilege) => Some(*privilege),
        }
    }
}
