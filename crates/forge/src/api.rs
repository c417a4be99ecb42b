//! GitHub's REST API. `gh api` is the one command whose output has the status and the rate limit, and is the
//! same in every version of gh.

use fleet::text::one_line;
use fleet::train::{Pull, Style};
use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::programs::BRIEF;
use crate::records::{Check, Outcome, PullRequest, Remark};
use crate::reply::{self, Reply};
use crate::watch::Sight;
use crate::{Address, Error, Site, Subject};

/// Of a hundred each. A longer list is an error, as a part of it could mislead.
const MAX_PAGES: u32 = 50;
/// gh's exit code when it has no account.
const NEEDS_LOGIN: i32 = 4;

fn parse<T: DeserializeOwned>(body: Value) -> Result<T, Error> {
    let unread =
        |why: serde_json::Error| format!("cannot read GitHub's answer: {}", one_line(&why.to_string()));
    serde_json::from_value(body).map_err(|why| Error::Passing(unread(why)))
}

fn escaped(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, NON_ALPHANUMERIC)
}

pub(crate) fn address_of(pull: &Pull) -> Result<Address, Error> {
    let address = Subject::parse(&pull.url).and_then(|it| it.address);
    address.ok_or_else(|| Error::Lasting(format!("{} is not a pull request's address", pull.url)))
}

impl Site<'_> {
    fn call(&self, at: &Address, method: &str, path: &str, body: Option<Value>) -> Result<Reply, Error> {
        let path = format!("repos/{}/{}/{path}", at.owner, at.name);
        let mut args = vec!["api", "--include", "--hostname", &at.host, "--method", method, &path];
        args.extend(body.iter().flat_map(|_| ["--input", "-"]));
        let ran = self.run("gh", &args, &body.map(|it| it.to_string()).unwrap_or_default(), BRIEF)?;
        reply::read(&ran.stdout, &at.host, Timestamp::now()).unwrap_or_else(|| match ran.code {
            Some(NEEDS_LOGIN) => Err(Error::LoggedOut(at.host.clone())),
            _ => Err(Error::Passing(format!("gh got no answer from {}: {}", at.host, ran.complaint()))),
        })
    }

    /// Every page of the list at `pointer` in the answer.
    fn list<T: DeserializeOwned>(&self, at: &Address, path: &str, pointer: &str) -> Result<Vec<T>, Error> {
        let (mut all, joint) = (Vec::new(), if path.contains('?') { '&' } else { '?' });
        for page in 1..=MAX_PAGES {
            let mut reply = self.call(at, "GET", &format!("{path}{joint}per_page=100&page={page}"), None)?;
            all.extend(parse::<Vec<T>>(
                reply.body.pointer_mut(pointer).map(Value::take).unwrap_or_default(),
            )?);
            if !reply.has_next_page {
                return Ok(all);
            }
        }
        Err(Error::Lasting(format!("{path} on {at} has more than {MAX_PAGES} pages, which is fm's limit")))
    }

    pub(crate) fn check_access(&self, at: &Address) -> Result<(), Error> {
        match self.call(at, "GET", "pulls?per_page=1", None) {
            Err(Error::Refused { status: 404, .. }) => Err(Error::Lasting(format!(
                "gh's account cannot see {at}; check `git remote -v` and `gh auth status`"
            ))),
            reply => reply.map(drop),
        }
    }

    pub(crate) fn read_pull(&self, at: &Address, number: u64) -> Result<PullRequest, Error> {
        match self.call(at, "GET", &format!("pulls/{number}"), None) {
            Err(Error::Refused { status: 404, .. }) => Err(Error::Lasting(format!(
                "{at} has no pull request #{number} that gh's account can see; check the number and `gh auth status`"
            ))),
            reply => parse(reply?.body),
        }
    }

    pub fn pull_request(&self, pull: &Pull) -> Result<PullRequest, Error> {
        self.read_pull(&address_of(pull)?, pull.number)
    }

    pub fn checks(&self, pull: &Pull, commit: &str) -> Result<Vec<Check>, Error> {
        let (at, commit) = (address_of(pull)?, escaped(commit));
        let mut all: Vec<Check> = self.list(&at, &format!("commits/{commit}/check-runs"), "/check_runs")?;
        if all.iter().any(|it| it.outcome() == Outcome::Failed && it.later_namesakes(&all).next().is_some()) {
            let runs = match self.list(&at, &format!("actions/runs?head_sha={commit}"), "/workflow_runs") {
                // The account may not see them, and then every check counts.
                Err(Error::Refused { .. }) => Vec::new(),
                runs => runs?,
            };
            all = all.iter().filter(|it| !it.is_superseded(&all, &runs)).cloned().collect();
        }
        all.extend(self.list(&at, &format!("commits/{commit}/status"), "/statuses")?);
        Ok(all)
    }

    /// All that could be news for a lead.
    pub fn look_at(&self, pull: &Pull) -> Result<Sight, Error> {
        let (at, request, number) = (address_of(pull)?, self.pull_request(pull)?, pull.number);
        let checks = if request.is_open() { self.checks(pull, &request.head.sha)? } else { Vec::new() };
        let mut remarks = Vec::new();
        for (kind, list) in [("pulls", "reviews"), ("pulls", "comments"), ("issues", "comments")] {
            remarks.extend(self.list::<Remark>(&at, &format!("{kind}/{number}/{list}"), "")?);
        }
        Ok(Sight { request, checks, remarks })
    }

    /// Gives the open pull request from `head` (`OWNER:BRANCH`) this title and body, or opens one. With whether
    /// it is new.
    pub(crate) fn propose(
        &self,
        at: &Address,
        head: &str,
        base: &str,
        text: Value,
    ) -> Result<(Pull, bool), Error> {
        let path = format!("pulls?state=open&head={}", escaped(head));
        // Its base may have been changed there.
        let find = || {
            Ok(self.list::<PullRequest>(at, &path, "")?.into_iter().min_by_key(|it| it.base.branch != base))
        };
        let open = match find()? {
            Some(open) => open,
            None => {
                let mut new = text.clone();
                (new["head"], new["base"]) = (head.into(), base.into());
                match self.call(at, "POST", "pulls", Some(new)) {
                    // A gh that outlived the last server may have been quicker.
                    Err(refusal @ Error::Refused { status: 422, .. }) => find()?.ok_or(refusal)?,
                    reply => return Ok((parse::<PullRequest>(reply?.body)?.pull(), true)),
                }
            }
        };
        self.call(at, "PATCH", &format!("pulls/{}", open.number), Some(text))?;
        Ok((open.pull(), false))
    }

    /// GitHub merges it only if its head is `commit`. Returns the commit on its base that has it.
    pub fn merge(&self, pull: &Pull, commit: &str, style: Style) -> Result<String, Error> {
        let method = match style {
            Style::Merge => "merge",
            Style::Squash => "squash",
            Style::Rebase => "rebase",
        };
        let (path, body) =
            (format!("pulls/{}/merge", pull.number), json!({"sha": commit, "merge_method": method}));
        match self.call(&address_of(pull)?, "PUT", &path, Some(body)) {
            Err(Error::Refused { status, said }) => match self.pull_request(pull)? {
                now if now.is_open() && status != 409 && !said.contains("branch was modified") => {
                    Err(Error::Refused { status, said })
                }
                // The next look finds what has become of it.
                _ => Err(Error::Passing(format!("#{} changed as it was being merged", pull.number))),
            },
            reply => parse(reply?.body["sha"].take()),
        }
    }
}
