//! A person who gives a lead one order after another, and approves its plan and its landing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testkit::Output;

use super::agents::{LEAD, PARTS};
use super::lab::{GLANCE, Lab, PATIENCE, text};
use super::post;
use super::tally::Count;
use crate::wait::{self, Deadline};

pub struct Lead {
    pub session: String,
    project: &'static str,
    repo: PathBuf,
    /// The orders that have landed.
    landed: Vec<String>,
}

impl Lead {
    pub fn start(lab: &Lab, project: &'static str) -> Result<Lead> {
        let (world, repo) = (&lab.world, lab.world.path(project));
        Output::of(world.command("git").args(["clone", "--quiet", "."]).arg(&repo)).success();
        let mut lead = Lead { session: String::new(), project, repo, landed: Vec::new() };
        lead.git(lab, &["remote", "remove", "origin"]);
        let check = format!("git add -A && git write-tree >>{}", world.path("tmp/passed").display());
        let fm = |args: &[&str]| Output::of(world.fm(args).current_dir(&lead.repo)).success();
        fm(&["config", "set", "--project", "check", &check]);
        fm(&["lead", "--detach", &format!("{LEAD}{project}")]);
        let row =
            lab.list(&["ls"])?.into_iter().find(|it| it["repo"] == project).context("no lead is listed")?;
        lead.session = text(&row, "id").to_owned();
        lab.until("a lead to start", || {
            Ok(lab.ledger.times(&format!("{LEAD}{project}")) > 0 && lab.is_at_rest(&lead.session)?)
        })?;
        Ok(lead)
    }

    /// Call it before any Claude Code runs, as each writes this file.
    pub fn trust(lab: &Lab, project: &str) -> Result<()> {
        let mut known: Value = serde_json::from_str(&lab.world.read("home/.claude.json"))?;
        known["projects"][&*lab.world.path(project).to_string_lossy()] =
            json!({"hasTrustDialogAccepted": true});
        lab.world.write("home/.claude.json", known.to_string());
        Ok(())
    }

    fn git(&self, lab: &Lab, args: &[&str]) -> String {
        Output::of(lab.world.command("git").args(args).current_dir(&self.repo)).success()
    }

    pub fn work(&mut self, lab: &Lab) -> Result<()> {
        for number in 0.. {
            if !lab.goes_on() && !self.landed.is_empty() {
                break;
            }
            let goal = format!("{}-{number}", self.project);
            if post::send(lab, &self.session, &format!("soak-order-{goal} please"))? {
                let order = self.see_through(lab, &goal).with_context(|| self.describe(lab))?;
                self.landed.push(order);
                self.audit(lab)?;
                lab.tally.add(Count::Order, 1);
                lab.tally.add(Count::Change, PARTS.len());
            }
            lab.pause(lab.beat())?;
        }
        Ok(())
    }

    /// Allows all that is asked until the order is closed, and returns its id. It may take long, but not stall.
    fn see_through(&self, lab: &Lab, goal: &str) -> Result<String> {
        let (base, mut may_land) = (self.git(lab, &["rev-parse", "main"]), false);
        let (mut deadline, mut seen, mut order) = (Deadline::after(PATIENCE), BTreeSet::new(), None);
        loop {
            match lab.list(&["orders"])?.iter().find(|it| it["title"] == goal) {
                Some(open) => order = Some(text(open, "id").to_owned()),
                None if let Some(order) = order => return Ok(order),
                None => {}
            }
            ensure!(
                may_land || self.git(lab, &["rev-parse", "main"]) == base,
                "{goal} has landed unapproved"
            );
            let requests = lab.list(&["inbox"])?;
            for request in requests.iter().filter(|it| it["repo"] == self.project && order.is_some()) {
                let summary = text(request, "summary");
                // With a full disk, an agent has to ask for its commands too.
                let is_expected =
                    summary.starts_with("land C") || request["kind"] == "plan" || request["tool"] == "Bash";
                ensure!(is_expected, "the person was asked what they should not be: {request}");
                may_land |= summary.contains(" on main:");
                // A reviewer that could not start leaves its verdict to the person.
                let is_flawed = summary.starts_with("land C")
                    && summary.ends_with(PARTS[1])
                    && !text(request, "body").contains("+mended");
                let answer: &[&str] =
                    if is_flawed { &["deny", "--reason", "Mend it."] } else { &["allow", "--confirm"] };
                let is_taken = lab.world.run(&[answer, &[text(request, "id")]].concat()).code == 0;
                lab.tally.add(if is_taken { Count::Answer } else { Count::Unanswered }, 1);
            }
            for row in lab.list(&["tasks"])?.iter().filter(|it| order.as_deref() == it["order"].as_str()) {
                if seen.insert(["id", "state", "change_state"].map(|key| text(row, key).to_owned())) {
                    deadline = Deadline::after(PATIENCE);
                    lab.tally.add(Count::Continued, usize::from(row["state"] == "failed"));
                }
            }
            deadline.check(&format!("{goal} to move on"))?;
            wait::sleep(GLANCE * 2)?;
        }
    }

    fn describe(&self, lab: &Lab) -> String {
        let tasks = lab.list(&["tasks"]).unwrap_or_default();
        let open =
            tasks.iter().filter(|it| it["project"].as_str() == self.repo.to_str() && it["state"] != "done");
        let sessions: String =
            open.filter_map(|it| it["session"].as_str()).map(|it| lab.describe(it)).collect();
        let listings = ["tasks", "train"].map(|it| crate::seeded::show(&lab.world, &[it])).concat();
        eprintln!("\n{listings}{sessions}");
        format!("in {}", self.project)
    }

    /// `main` has each commit of each order once, and has only been at trees that passed the check.
    pub fn audit(&self, lab: &Lab) -> Result<()> {
        let mut wanted = vec!["Start".to_owned()];
        for order in &self.landed {
            for (part, words) in PARTS.into_iter().zip([&["draft"][..], &["draft", "mended"]]) {
                let holds = lab.world.read(self.repo.join(format!("{order}-{part}")));
                ensure!(holds.lines().eq(words.iter().copied()), "{order}-{part} holds {holds:?}");
                wanted.extend(words.iter().map(|word| format!("{order}-{part} {word}")));
            }
        }
        let log = self.git(lab, &["log", "--no-merges", "--format=%s", "main"]);
        let mut commits: Vec<&str> = log.lines().collect();
        commits.sort_unstable();
        wanted.sort_unstable();
        ensure!(commits == wanted, "after {:?}, main has {commits:?}", self.landed);
        let (passed, trees) =
            (lab.world.read("tmp/passed"), self.git(lab, &["log", "-g", "--format=%T", "main"]));
        ensure!(
            trees.lines().count() == self.landed.len() + 1,
            "main has moved more often than orders landed"
        );
        ensure!(
            trees.lines().rev().skip(1).all(|it| passed.contains(it)),
            "main was at a tree that never passed"
        );
        ensure!(self.git(lab, &["status", "--short"]).is_empty(), "the checkout has not followed main");
        Ok(())
    }

    /// Of what fm made for the orders, only the train's own worktree may stay.
    pub fn expect_tidy(&self, lab: &Lab) -> Result<()> {
        let left = || self.git(lab, &["branch"]) + "\n" + &self.git(lab, &["worktree", "list"]);
        lab.until("branches and worktrees to be removed", || Ok(left().lines().count() <= 3))
            .with_context(left)
    }
}
