//! Who is calling, and refusing all but the person what is the person's to do.

use fleet::caller::{Caller, Privilege};
use fleet::request::RequestId;

use super::Core;
use crate::log::log;
use crate::mark;
use crate::server::wire::Wire;

impl Core {
    /// This reads the process table, so ask only when the answer matters.
    pub(super) fn caller(&mut self, wire: &Wire) -> anyhow::Result<Caller> {
        let peer = wire.peer()?;
        // A plain `claude` is known by its hooks, and the first of them may be waiting there.
        self.read_spool();
        let session_of = |pid: &u32| self.present.values().find(|record| record.pid == Some(*pid));
        let nearest = peer.lineage.iter().find_map(session_of);
        Ok(Caller::of(mark::is_on(&peer), nearest.map(|record| (record.id, record.kind))))
    }

    /// Fails with what to tell the caller, unless that is known to be the person.
    pub(super) fn admit(
        &mut self,
        privilege: Privilege,
        about: Option<RequestId>,
        wire: &Wire,
    ) -> Result<(), String> {
        match self.caller(wire) {
            Ok(Caller::Person) => Ok(()),
            other => {
                let session = if let Ok(Caller::Agent(session)) = other { session } else { None };
                self.audit_intrusion(session, about, &format!("only the person may {}", privilege.words()));
                Err(self.refuse_caller(privilege, other))
            }
        }
    }

    fn refuse_caller(&mut self, privilege: Privilege, caller: anyhow::Result<Caller>) -> String {
        let what = privilege.words();
        match caller {
            Ok(caller) => {
                let session = if let Caller::Agent(Some(id)) = caller { self.record(id) } else { None };
                let whose = session.map(|record| format!(" of session {}", record.id)).unwrap_or_default();
                log!("did not let an agent{whose} {what}");
                privilege.refusal(session.map(|record| record.name.as_str()))
            }
            Err(why) => {
                log!("did not let an unknown caller {what}: {why:#}");
                format!(
                    "only the person may {what}, and deckd cannot tell who is calling ({why:#}); \
                     try again from a terminal on deckd's own system"
                )
            }
        }
    }
}
