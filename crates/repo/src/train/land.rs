//! Moving a target to a batch that has passed.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use fleet::train::lane::Landing;
use git2::Oid;

use super::checkouts::{Place, Way, way};
use super::lane::Lane;
use super::{commit_id, descends};
use crate::error::{Error, at};
use crate::worktree::{Workshop, programs};

/// Whatever the person's configuration says. Signatures were verified as the batch was merged.
const FAST_FORWARD: &str = "merge --quiet --ff-only --no-stat --no-squash --no-autostash --no-overwrite-ignore --no-verify-signatures";

const REFLOG: &str = "fm train";

impl Workshop<'_> {
    /// Moves `target` to `tip` if it is at `base`, and with it the checkout that has it.
    pub fn land(&self, repo: &Path, target: &str, base: &str, tip: &str) -> Landing {
        let landing = Lane::enter(self, repo, target)
            .and_then(|lane| lane.land(commit_id(&lane.git, base)?, commit_id(&lane.git, tip)?));
        landing.unwrap_or_else(|error| {
            let error = error.to_string();
            let words: Vec<_> = fleet::text::printable_lines(&error).collect();
            Landing::Blocked(format!("{target} cannot be moved until this is put right: {}", words.join(" ")))
        })
    }
}

impl Lane<'_> {
    fn land(&self, base: Oid, tip: Oid) -> Result<Landing, Error> {
        if let Some(outcome) = self.outcome(base, tip) {
            return Ok(outcome);
        }
        if !descends(&self.git, tip, base) {
            return Ok(Landing::Moved);
        }
        let tried = match way(self.workshop, &self.git, self.target, base, tip)? {
            Way::Blocked(why) => return Ok(self.outcome(base, tip).unwrap_or(Landing::Blocked(why))),
            Way::Free => self.swap(base, tip, "commit"),
            Way::Through { place, ahead } => self.fast_forward(&place, &ahead, base, tip),
        };
        // Where the target stands counts, and not what git said.
        let switched = || Landing::Blocked(format!("the checkout of {} changed just now", self.target));
        self.outcome(base, tip).map_or_else(|| tried.map(|()| switched()), Ok)
    }

    /// None while the target is at `base`, and has yet to move.
    fn outcome(&self, base: Oid, tip: Oid) -> Option<Landing> {
        match crate::tip(&self.git, self.target) {
            Some(now) if descends(&self.git, now, tip) => Some(Landing::Done),
            Some(now) if now == base => None,
            _ => Some(Landing::Moved),
        }
    }

    /// A transaction on the target, which ends with `commit` or `abort`.
    fn swap(&self, base: Oid, tip: Oid, end: &str) -> Result<(), Error> {
        let script = format!("start\nupdate refs/heads/{} {tip} {base}\nprepare\n{end}\n", self.target);
        let mut git = self.command_reading(self.repo, script.as_bytes())?;
        programs::run_alone(git.args(["update-ref", "-m", REFLOG, "--stdin"])).map(drop)
    }

    /// One git moves the files, the index and the branch, so it gets to its end without this process.
    fn fast_forward(&self, place: &Place, ahead: &[PathBuf], base: Oid, tip: Oid) -> Result<(), Error> {
        // git changes the files before it finds that the branch is locked, or that a hook refuses.
        self.swap(base, tip, "abort")?;
        if !ahead.is_empty() {
            let names = ahead.iter().flat_map(|it| [it.as_os_str().as_encoded_bytes(), b"\0"]);
            let mut git = self.command_reading(&place.top, &Vec::from_iter(names).concat())?;
            programs::run_alone(git.args([
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "-z",
                "--stdin",
            ]))?;
        }
        if !place.is_on(self.target) || self.outcome(base, tip).is_some() {
            return Ok(());
        }
        let mut git = self.command(&place.top)?;
        git.env("GIT_REFLOG_ACTION", REFLOG).args(FAST_FORWARD.split(' ')).arg(tip.to_string());
        let merged = programs::run_alone(&mut git);
        if merged.is_err() && ahead.is_empty() && self.outcome(base, tip).is_none() {
            // This takes back only what is as `tip` has it.
            let undone =
                self.run(&place.top, &["read-tree", "-m", "-u", &tip.to_string(), &base.to_string()]);
            self.workshop.despite(undone.map(drop));
        }
        merged.map(drop)
    }

    /// A git's input is the lane's lock, so that is where `input` goes.
    fn command_reading(&self, dir: &Path, input: &[u8]) -> Result<Command, Error> {
        let mut file = &self.lock;
        let mut fill = || {
            file.set_len(0)?;
            file.rewind()?;
            file.write_all(input)?;
            file.rewind()
        };
        fill().map_err(at(self.workshop.home))?;
        self.command(dir)
    }
}
