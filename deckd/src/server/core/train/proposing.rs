//! Proposing a value for one of a project's settings, as a request.

use std::path::Path;

use fleet::audit::Action;
use fleet::request::answer::Answer;
use fleet::request::{Content, Format, Kind, RequestId};
use fleet::settings::project;
use protocol::settings_file;

use crate::server::core::Core;

impl Core {
    pub(in crate::server::core) fn proposal(&self, repo: &Path, wanted: &str) -> Option<RequestId> {
        self.inbox.find_by_kind(
            |kind| matches!(kind, Kind::Setting { project, key, .. } if project == repo && key == wanted),
        )
    }

    /// One that is open already serves.
    pub(in crate::server::core) fn propose_setting(
        &mut self,
        project: &Path,
        key: &str,
        value: &str,
        summary: &str,
        body: &str,
    ) -> RequestId {
        self.proposal(project, key).unwrap_or_else(|| {
            let kind =
                Kind::Setting { project: project.to_owned(), key: key.to_owned(), value: value.to_owned() };
            let notes = vec![format!("this sets {key} for {}", project.display())];
            let content = Content {
                kind,
                summary: summary.to_owned(),
                body: body.to_owned(),
                format: Format::Text,
                notes,
            };
            let waiting = self.yard.train.open().find(|it| it.repo == project);
            let session = waiting.and_then(|it| self.spokesman(it)).or(self.lead_of(project).map(|it| it.id));
            self.open_tool_request(session, content)
        })
    }

    /// An error leaves the request open.
    pub(in crate::server::core) fn apply_proposal(
        &mut self,
        kind: &Kind,
        answer: &Answer,
    ) -> anyhow::Result<()> {
        let Kind::Setting { project, key, value } = kind else { return Ok(()) };
        let is_allowed = matches!(answer, Answer::Allow(_));
        if is_allowed {
            settings_file::set_project(&self.shared.paths, project, project::find(key)?, value)?;
            self.reload_settings();
        }
        self.setting_answered(project, key, is_allowed);
        Ok(())
    }

    fn setting_answered(&mut self, project: &Path, key: &str, is_allowed: bool) {
        match key {
            "check" => self.team.roster.desk_mut(project).was_offered_check = true,
            "pull_requests" if !is_allowed => self.pushing_denied(project),
            _ => {}
        }
    }

    /// The request that a repository's changes wait for, if its `check` has yet to be settled.
    pub(super) fn check_to_settle(&mut self, repo: &Path, check: &str) -> Option<RequestId> {
        let open = self.proposal(repo, "check");
        if !check.is_empty() {
            open.into_iter().for_each(|id| self.withdraw_request(id, Action::Expired, "check has been set"));
            return None;
        } else if open.is_some() || self.team.roster.desk(repo).is_some_and(|it| it.was_offered_check) {
            return open;
        }
        let usual = repo::train::usual_check(repo)?;
        let body = format!(
            "This repository has no check set, and seems to be tested with:\n\n    {usual}\n\nAllow, and the train runs that \
             before it lands anything; tasks may run it unasked. Deny, and changes land unchecked. You are asked once; \
             `fm config set --project check COMMAND` sets another."
        );
        Some(self.propose_setting(repo, "check", &usual, &format!("check changes with `{usual}`?"), &body))
    }
}
