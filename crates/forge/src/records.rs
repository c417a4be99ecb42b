//! What GitHub says of a pull request. All text here is somebody else's.

use fleet::train::Pull;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub html_url: String,
    pub title: String,
    pub state: String,
    #[serde(default)]
    pub draft: bool,
    pub merged_at: Option<String>,
    /// Until it is merged, that of a trial.
    pub merge_commit_sha: Option<String>,
    /// `None` while GitHub works it out.
    pub mergeable: Option<bool>,
    pub mergeable_state: Option<String>,
    pub head: End,
    pub base: End,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct End {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: String,
    /// `None` for a fork that has been deleted.
    pub repo: Option<Repository>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Repository {
    pub id: u64,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    /// Why no reviewer may be started on it unless the person says so: its worktree's setup would run its code.
    pub fn doubt(&self) -> Option<String> {
        let is_own = self.head.repo.is_some() && self.head.repo == self.base.repo;
        (!is_own).then(|| "it comes from a fork, so no agent is started in its code unasked".into())
    }

    pub fn merged_as(&self) -> Option<&str> {
        self.merged_at.as_ref().map(|_| self.merge_commit_sha.as_deref().unwrap_or(&self.head.sha))
    }

    pub fn pull(&self) -> Pull {
        Pull { number: self.number, url: fleet::text::one_line(&self.html_url) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pending,
    Passed,
    Failed,
}

/// A check run, or a commit status.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Check {
    /// Each run has its own.
    pub id: u64,
    #[serde(alias = "context")]
    pub name: String,
    /// A run has one once it has ended.
    #[serde(alias = "state")]
    pub conclusion: Option<String>,
    #[serde(alias = "target_url")]
    pub html_url: Option<String>,
    pub check_suite: Option<Suite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Suite {
    pub id: u64,
}

/// A run of a workflow of GitHub Actions. Its jobs are the checks of one suite.
#[derive(Clone, Debug, Deserialize)]
pub struct WorkflowRun {
    pub workflow_id: u64,
    pub event: String,
    pub check_suite_id: u64,
}

impl Check {
    /// Whether its workflow has run again for the same kind of event, as after an edit of the title. The name
    /// alone does not tell, as two workflows may have a job of one name.
    pub fn is_superseded(&self, all: &[Check], runs: &[WorkflowRun]) -> bool {
        let run_of = |check: &Check| {
            runs.iter().find(|it| Some(it.check_suite_id) == check.check_suite.map(|it| it.id))
        };
        let kind = |check| run_of(check).map(|it| (it.workflow_id, &it.event));
        self.later_namesakes(all)
            .any(|it| kind(self).is_some() && kind(it) == kind(self) && it.check_suite != self.check_suite)
    }

    /// One that was skipped says nothing.
    pub fn later_namesakes<'a>(&'a self, all: &'a [Check]) -> impl Iterator<Item = &'a Check> {
        all.iter().filter(|it| {
            it.name == self.name && it.id > self.id && it.conclusion.as_deref() != Some("skipped")
        })
    }

    pub fn outcome(&self) -> Outcome {
        match self.conclusion.as_deref() {
            None | Some("pending") => Outcome::Pending,
            Some("success" | "neutral" | "skipped") => Outcome::Passed,
            Some(_) => Outcome::Failed,
        }
    }

    pub fn line(&self) -> String {
        let [conclusion, url] =
            [&self.conclusion, &self.html_url].map(|it| it.as_deref().unwrap_or_default());
        fleet::text::shorten(&fleet::text::one_line(&format!("{}: {conclusion} {url}", self.name)), 300)
    }
}

/// A review, a comment on a line, or a comment on the whole.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Remark {
    /// Unlike `id`, it is unique among all three kinds.
    pub node_id: String,
    /// `None` if the account has been deleted.
    pub user: Option<User>,
    pub author_association: Option<String>,
    pub body: Option<String>,
    /// A review's.
    pub state: Option<String>,
    pub path: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct User {
    pub login: String,
}
