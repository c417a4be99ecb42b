//! Getting a branch to the forge as a pull request.

use fleet::team::Cut;
use fleet::text::one_line;
use fleet::train::Pull;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::programs::LONG;
use crate::{Error, Remote, Site};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    pub title: String,
    pub body: String,
}

#[derive(Debug)]
pub enum Sent {
    /// Nothing was pushed, as the branch lacks this commit of the remote-tracking branch `name`.
    Behind { name: String, commit: String },
    /// `unpushed` counts the commits of the local base that went with it, as the forge's base lacks them.
    Proposed { pull: Pull, is_new: bool, commit: String, unpushed: usize },
}

impl Site<'_> {
    /// Refuses a branch that would change nothing in `base`. Returns its tip.
    pub fn check_has_news(&self, cut: &Cut, base: &str) -> Result<String, Error> {
        let branch = one_line(&cut.branch);
        let tip = self.commit(&format!("refs/heads/{}", cut.branch));
        let tip = tip.ok_or_else(|| Error::Lasting(repo::Error::NoBranch(branch.clone()).to_string()))?;
        match self.holds(&["diff-tree", "--quiet", "-r", "--merge-base", base, &tip, "--"])? {
            true => Err(Error::Lasting(format!(
                "{branch} has nothing that {} lacks; a writer's work is there once its change has merged",
                one_line(&cut.base)
            ))),
            false => Ok(tip),
        }
    }

    /// Pushes the branch and opens or updates its pull request, unless it `must_be_current` and is not.
    pub fn deliver(&self, cut: &Cut, parcel: &Parcel, must_be_current: bool) -> Result<Sent, Error> {
        let no_remote = || Error::Lasting("the repository no longer has a remote that gh could serve".into());
        let remote = self.remotes(&cut.base).into_iter().next().ok_or_else(no_remote)?;
        let fork = self.config("remote.pushDefault").and_then(|name| self.remote(&name));
        let fork = fork.as_ref().unwrap_or(&remote);
        // First, so that nothing is pushed if gh cannot go on from there.
        self.check_access(&remote.address)?;
        let known = cut.pull.as_ref().map(|it| self.pull_request(it)).transpose()?;
        if let Some(closed) = known.filter(|it| !it.is_open() && it.merged_as().is_none()) {
            let url = closed.pull().url;
            return Err(Error::Lasting(format!(
                "{url} was closed; it is updated once somebody has reopened it"
            )));
        }
        let base = self.fetch_branch(&remote, &cut.base)?;
        let tip = self.check_has_news(cut, &base)?;
        if must_be_current && !self.holds(&["merge-base", "--is-ancestor", &base, &tip])? {
            return Ok(Sent::Behind { name: format!("{}/{}", remote.name, cut.base), commit: base });
        }
        self.push(fork, &cut.branch)?;
        let head = format!("{}:{}", fork.address.owner, cut.branch);
        let (pull, is_new) = self.propose(&remote.address, &head, &cut.base, json!(parcel))?;
        let unpushed = self.ask("git", &["rev-list", "--count", &format!("{base}..{}", cut.commit), "--"]);
        Ok(Sent::Proposed {
            pull,
            is_new,
            commit: tip,
            unpushed: unpushed.and_then(|it| it.parse().ok()).unwrap_or(0),
        })
    }

    fn push(&self, remote: &Remote, branch: &str) -> Result<(), Error> {
        let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
        let args = ["push", "--porcelain", "--no-follow-tags", "--", &remote.name, &refspec];
        let ran = self.run("git", &args, "", LONG)?;
        let (name, shown) = (one_line(&remote.name), one_line(branch));
        match ran.code {
            Some(0) => Ok(()),
            _ if ran.stdout.contains("[rejected]") => {
                self.fetch_branch(remote, branch)?;
                Err(Error::Lasting(format!(
                    "{name}/{shown} has commits that {shown} lacks, and fm never forces a push; a writer has to \
                     merge {name}/{shown} first"
                )))
            }
            // A hook, here or there.
            Some(1) => Err(Error::Lasting(format!("the push to {name} was refused: {}", ran.complaint()))),
            _ => Err(Error::Passing(format!("cannot push to {name}: {}", ran.complaint()))),
        }
    }
}
