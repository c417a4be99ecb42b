//! What is to be done with a pull request that has passed its review.

use fleet::team::words::listed;
use fleet::text::one_line;

use crate::records::{Check, Outcome, PullRequest};

/// What was reviewed.
#[derive(Clone, Debug)]
pub struct Reviewed {
    pub commit: String,
    /// As a remote-tracking branch, such as `origin/main`.
    pub target: String,
    /// It is so new that its checks may not have been announced yet.
    pub is_fresh: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Merge,
    Wait(String),
    Moved {
        head: String,
        doubt: Option<String>,
    },
    /// Why, and the details.
    Failed(String, String),
    Conflict,
    Closed,
    /// As this commit, and from this head.
    Merged {
        commit: String,
        head: String,
    },
}

/// `checks` are those of the reviewed commit.
pub fn verdict(request: &PullRequest, checks: &[Check], reviewed: &Reviewed) -> Verdict {
    let with = |outcome| checks.iter().filter(move |it| it.outcome() == outcome);
    let names = |outcome| listed(&with(outcome).map(|it| &it.name).collect::<Vec<_>>());
    let wait = |what: &str| Verdict::Wait(format!("waits for {what}"));
    if let Some(commit) = request.merged_as() {
        return Verdict::Merged { commit: one_line(commit), head: one_line(&request.head.sha) };
    }
    match request.mergeable_state.as_deref().unwrap_or_default() {
        _ if !request.is_open() => Verdict::Closed,
        _ if reviewed.target.split_once('/').is_none_or(|(_, base)| base != request.base.branch) => {
            Verdict::Failed(
                format!("its base was changed to {}", one_line(&request.base.branch)),
                String::new(),
            )
        }
        _ if request.head.sha != reviewed.commit => {
            Verdict::Moved { head: request.head.sha.clone(), doubt: request.doubt() }
        }
        _ if with(Outcome::Failed).next().is_some() => Verdict::Failed(
            format!("its checks failed on GitHub: {}", names(Outcome::Failed)),
            with(Outcome::Failed).take(20).map(|it| it.line() + "\n").collect(),
        ),
        _ if request.mergeable == Some(false) => Verdict::Conflict,
        _ if with(Outcome::Pending).next().is_some() => {
            wait(&format!("its checks on GitHub: {}", names(Outcome::Pending)))
        }
        _ if checks.is_empty() && reviewed.is_fresh => wait("its checks on GitHub to start"),
        _ if request.draft => wait("somebody to mark the draft as ready"),
        // An administrator's token would be let past these two.
        "blocked" => wait("what GitHub's rules for its base require, such as an approval"),
        "behind" => wait("its branch to be brought up to date, which GitHub's rules require"),
        _ if request.mergeable.is_none() => wait("GitHub to work out whether it can be merged"),
        _ => Verdict::Merge,
    }
}
