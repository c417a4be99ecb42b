//! Which remotes are on a forge, and fetching from them.

use fleet::text::one_line;
use fleet::train::Pull;

use crate::api::address_of;
use crate::programs::LONG;
use crate::records::PullRequest;
use crate::{Address, Error, Site, Subject};

#[derive(Clone, Debug)]
pub struct Remote {
    pub name: String,
    pub address: Address,
}

impl Site<'_> {
    pub(crate) fn config(&self, key: &str) -> Option<String> {
        self.ask("git", &["config", "--get", key])
    }

    fn is_served(&self, address: &Address) -> bool {
        address.is_github()
            || self
                .workshop
                .env
                .iter()
                .any(|(name, host)| name == "GH_HOST" && host.eq_ignore_ascii_case(&address.host))
            || self.ask("gh", &["config", "get", "user", "--host", &address.host]).is_some()
    }

    /// Its URL is tried as written, as `insteadOf` rewrites it, and with ssh's alias for the host resolved.
    pub(crate) fn remote(&self, name: &str) -> Option<Remote> {
        let served = |url: &str| Address::of_remote(url).filter(|it| self.is_served(it));
        let address = served(&self.config(&format!("remote.{name}.url"))?).or_else(|| {
            let url = self.ask("git", &["remote", "get-url", "--", name])?;
            served(&url).or_else(|| {
                let Address { host, owner, name } =
                    Address::of_remote(&url).filter(|_| !url.starts_with("http"))?;
                let settings = self.ask("ssh", &["-G", &host])?;
                let host = settings.lines().find_map(|it| it.strip_prefix("hostname "))?;
                served(&format!("{host}:{owner}/{name}"))
            })
        })?;
        Some(Remote { name: name.to_owned(), address })
    }

    /// Those that gh could serve: first the one that `base` follows, then `origin`. No host is asked.
    pub fn remotes(&self, base: &str) -> Vec<Remote> {
        let bases = if base.is_empty() { vec!["main", "master"] } else { vec![base] };
        let followed = bases.into_iter().find_map(|base| self.config(&format!("branch.{base}.remote")));
        let names = self.ask("git", &["remote"]).unwrap_or_default();
        let mut all: Vec<Remote> = names.lines().filter_map(|name| self.remote(name)).collect();
        all.sort_by_key(|it| (Some(&it.name) != followed.as_ref(), it.name != "origin"));
        all
    }

    fn fetch(&self, remote: &Remote, refspec: &str) -> Result<(), Error> {
        let quiet =
            ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
        let ran =
            self.run("git", &[&["fetch"], &quiet[..], &["--", &remote.name, refspec]].concat(), "", LONG)?;
        let why = format!("cannot fetch from {}: {}", one_line(&remote.name), ran.complaint());
        match ran.is_ok() {
            true => Ok(()),
            false if why.contains("couldn't find remote ref") => Err(Error::Lasting(why)),
            false => Err(Error::Passing(why)),
        }
    }

    pub(crate) fn commit(&self, name: &str) -> Option<String> {
        self.ask(
            "git",
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")],
        )
    }

    /// Brings the remote-tracking branch up to date, and returns where it stands.
    pub(crate) fn fetch_branch(&self, remote: &Remote, branch: &str) -> Result<String, Error> {
        let tracking = format!("refs/remotes/{}/{branch}", remote.name);
        self.fetch(remote, &format!("+refs/heads/{branch}:{tracking}"))?;
        self.commit(&tracking).ok_or_else(|| Error::Passing(format!("cannot read {}", one_line(&tracking))))
    }

    /// Fetches its head, which is left for the caller to pin, and its base.
    fn fetch_ends(&self, remote: &Remote, request: &PullRequest) -> Result<(), Error> {
        self.fetch_branch(remote, &request.base.branch)?;
        self.fetch(remote, &format!("refs/pull/{}/head", request.number))?;
        match self.commit(&request.head.sha).as_ref() == Some(&request.head.sha) {
            true => Ok(()),
            false => {
                Err(Error::Passing(format!("#{} moved as it was being fetched; try again", request.number)))
            }
        }
    }

    /// For one that was looked up before, and has moved.
    pub fn fetch_again(&self, pull: &Pull, request: &PullRequest) -> Result<(), Error> {
        let (address, all) = (address_of(pull)?, self.remotes(""));
        // A repository that was renamed keeps its old address too.
        let remote = all.iter().find(|it| it.address == address).or(all.first());
        self.fetch_ends(remote.ok_or_else(|| no_remote(Some(&address)))?, request)
    }

    /// Finds an open pull request of one of the repository's own remotes, and fetches it.
    pub fn look_up(&self, subject: &Subject, base: &str) -> Result<(Remote, PullRequest), Error> {
        let is_meant = |remote: &Remote| subject.address.as_ref().is_none_or(|it| *it == remote.address);
        let remote = self
            .remotes(base)
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| no_remote(subject.address.as_ref()))?;
        let request = self.read_pull(&remote.address, subject.number)?;
        if !request.is_open() {
            let state = if request.merged_as().is_some() { "merged" } else { "closed" };
            return Err(Error::Lasting(format!("#{} is {state} already", request.number)));
        }
        self.fetch_ends(&remote, &request)?;
        Ok((remote, request))
    }
}

fn no_remote(address: Option<&Address>) -> Error {
    let place = address.map_or("on GitHub".to_owned(), |it| format!("at {it}"));
    Error::Lasting(format!(
        "the repository has no remote {place} that gh could serve; `git remote add` adds one, and `gh auth login` a host"
    ))
}
