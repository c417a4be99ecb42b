//! The merge train, beside a queue that merges and checks one change at a time with plain git.

use std::fmt::Write;
use std::fs::File;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;
use testkit::Output;

use crate::bench::host::Host;
use crate::bench::host::Subject::Fm;
use crate::bench::project::fill;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, millis, puppet, turns};
use crate::wait;

const BATCH: usize = 16;
const TIME_TARGET: Target = Target::Below(100.0);

/// For each branch: clear what the last check left, merge, check, and move the target.
const QUEUE: &str = r#"for branch; do
    git -C ../queue checkout -qf --detach "$TARGET" && git -C ../queue clean -ffdq &&
        git -C ../queue merge -q --no-edit "$branch" || exit
    (cd ../queue && sh -c "$CHECK") || continue
    tip=$(git -C ../queue rev-parse HEAD)
    if [ "$TARGET" = main ]; then git merge -q --ff-only "$tip"; else git branch -qf "$TARGET" "$tip"; fi || exit
done"#;

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let mut rows = check_runs(&mut Yard::new(bench, 1)?)?;
    let (files, rounds) = (bench.sizes.train_files, bench.sizes.rounds);
    let mut yard = Yard::new(bench, files)?;
    yard.git(&["branch", "aside"]);
    for (target, place) in [("aside", "not checked out"), ("main", "checked out")] {
        let row = |what: &str, target| {
            Row::new(format!("ms a change, {files} files, target {place}: {what}"), target)
        };
        let mut own = [
            row("the train, alone", TIME_TARGET),
            row(&format!("the train, in a batch of {BATCH}"), TIME_TARGET),
            row("one at a time", Target::None),
        ];
        // The first makes the train's worktree.
        for (number, turn) in [0, 2].into_iter().chain(turns(own.len(), rounds)).enumerate() {
            let branches = yard.branches(if turn == 1 { BATCH } else { 1 }, None)?;
            rustix::fs::syncfs(File::open(yard.host.folder())?)?;
            let start = Instant::now();
            if turn == 2 { yard.queue(target, &branches) } else { yard.train(target, &branches) }?;
            let time = millis(start.elapsed()) / branches.len() as f64;
            yard.ensure_landed(target, &branches, None)?;
            if number >= 2 {
                own[turn].add(Fm, time);
            }
        }
        rows.extend(own);
    }
    Ok(rows)
}

fn check_runs(yard: &mut Yard) -> Result<Vec<Row>> {
    let mut runs = |bad: Option<usize>, by_train: bool| {
        // A new target, of which the train cannot know that it is green.
        let (target, before) = (format!("target-{}", yard.made), yard.checks());
        yard.git(&["branch", &target]);
        let branches = yard.branches(BATCH, bad)?;
        if by_train { yard.train(&target, &branches) } else { yard.queue(&target, &branches) }?;
        yard.ensure_landed(&target, &branches, bad)?;
        anyhow::Ok(yard.checks() - before)
    };
    let mut rows = Vec::new();
    let each_place = Vec::from_iter((0..BATCH).map(Some));
    for (what, cases, most) in
        [("all green", vec![None], 2.0), ("one bad, at its worst place", each_place, 10.0)]
    {
        for (by_train, who, target) in
            [(true, "the train", Target::AtMost(most)), (false, "one at a time", Target::None)]
        {
            let counts = cases.iter().map(|bad| runs(*bad, by_train)).collect::<Result<Vec<_>>>()?;
            let mut row = Row::new(format!("check runs for {BATCH} changes, {what}: {who}"), target);
            row.add(Fm, counts.into_iter().max().unwrap_or_default() as f64);
            rows.push(row);
        }
    }
    Ok(rows)
}

/// A repository whose check counts its runs, and fails if there is a file `bad`.
struct Yard {
    host: Host,
    check: String,
    /// What every branch starts from, so that each takes a true merge.
    start: String,
    made: usize,
}

impl Yard {
    fn new(bench: &Bench, files: usize) -> Result<Yard> {
        let host = Host::new(Fm, bench)?;
        fill(&host.world, files);
        let check = format!("echo >>{}; test ! -e bad", puppet::quote(&host.folder().join("checks")));
        host.world.ok(&["config", "set", "--project", "check", &check]);
        host.world.ok(&["config", "set", "--project", "review", "none"]);
        let mut yard = Yard { host, check, start: String::new(), made: 0 };
        yard.start = yard.git(&["rev-parse", "HEAD"]);
        yard.git(&["config", "gc.auto", "0"]);
        yard.git(&["worktree", "add", "--quiet", "--detach", "../queue"]);
        Ok(yard)
    }

    fn git(&self, args: &[&str]) -> String {
        Output::of(self.host.world.command("git").args(args)).success()
    }

    fn checks(&self) -> usize {
        self.host.world.read("tmp/checks").len()
    }

    /// New branches, each with one commit that writes a file of its own.
    fn branches(&mut self, count: usize, bad: Option<usize>) -> Result<Vec<String>> {
        let (mut names, mut stream) = (Vec::new(), String::new());
        for place in 0..count {
            self.made += 1;
            let (name, start) = (format!("change-{}", self.made), &self.start);
            let path = if bad == Some(place) { "bad".to_owned() } else { format!("src/0/{name}.rs") };
            writeln!(
                stream,
                "commit refs/heads/{name}\ncommitter A <a@example.com> now\ndata <<.\n{name}\n."
            )?;
            writeln!(stream, "from {start}\nM 644 inline {path}\ndata <<.\n// {name}\n.")?;
            names.push(name);
        }
        self.host.world.write("tmp/stream", stream);
        let import = "git fast-import --quiet --date-format=now <../tmp/stream";
        Output::of(self.host.world.command("sh").args(["-c", import])).success();
        Ok(names)
    }

    fn train(&self, target: &str, branches: &[String]) -> Result<()> {
        let world = &self.host.world;
        let ids = Output::of(world.fm(&["train", "add", "--onto", target]).args(branches)).success();
        if Output::of(world.fm(&["train", "wait"]).args(ids.lines())).code == 0 {
            return Ok(());
        }
        wait::until("the rest to land", || {
            Ok(world.json::<Vec<Value>>(&["train", "--json"]).iter().all(|it| it["state"] == "failed"))
        })
    }

    fn queue(&self, target: &str, branches: &[String]) -> Result<()> {
        let mut sh = self.host.world.command("sh");
        Output::of(
            sh.args(["-c", QUEUE, "queue"]).args(branches).env("TARGET", target).env("CHECK", &self.check),
        )
        .success();
        wait::check_signals()
    }

    fn ensure_landed(&self, target: &str, branches: &[String], bad: Option<usize>) -> Result<()> {
        let merged = self.git(&["branch", "--merged", target, "--format=%(refname:short)"]);
        for (place, branch) in branches.iter().enumerate() {
            let has_landed = merged.lines().any(|it| it == branch);
            ensure!(has_landed == (bad != Some(place)), "{target} is wrong about {branch}");
        }
        Ok(())
    }
}
