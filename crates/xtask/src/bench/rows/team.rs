//! What it costs to call a tool, to schedule a task and to start one.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use store::Store;
use testkit::Output;

use crate::bench::host::Subject::Fm;
use crate::bench::project::{Project, TASKS, brief, finished_task};
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, Sizes, millis, turns};
use crate::wait;

const CALL_TARGET: Target = Target::Below(2.0);
/// "As fast", with room for the noise in a ratio of two commits to disk.
const SCHEDULE_TARGET: Target = Target::Below(1.2);
const START_TARGET: Target = Target::Below(100.0);

const FEW: usize = 10;
/// Keeps deckd's work on one call out of the next sample.
const PAUSE: Duration = Duration::from_millis(5);
/// Longer than deckd leaves between two starts.
const STAGGER: Duration = Duration::from_millis(300);

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let sizes = &bench.sizes;
    let mut projects = [Project::new(bench, FEW, FEW)?, Project::new(bench, sizes.stored_tasks, FEW)?];
    let mut rows = calls(&mut projects[0], sizes)?;
    rows.extend(scheduling(&mut projects, sizes)?);
    rows.extend(listings(&mut projects[1], sizes)?);
    drop(projects);
    for (files, samples) in [(FEW, sizes.repeats * 2), (sizes.files, sizes.rounds)] {
        rows.extend(starts(&mut Project::new(bench, FEW, files)?, files, samples)?);
    }
    Ok(rows)
}

fn plain(label: impl Into<String>) -> Row {
    Row::new(label, Target::None)
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

fn calls(project: &mut Project, sizes: &Sizes) -> Result<Vec<Row>> {
    let store = Store::open(&project.host.world.fm_home().join("bare.redb"))?;
    let task = finished_task(1, &project.host.world.repo());
    let mut rows = [
        Row::new("ms for a tool call over MCP, p50: reading", CALL_TARGET),
        plain("ms for a tool call over MCP, p50: writing"),
        plain("ms for a bare commit to disk, p50"),
        plain("ms for `fm tool`: reading"),
        plain("ms for `fm tool`: writing"),
    ];
    for (number, turn) in turns(rows.len(), sizes.rounds * sizes.repeats * 4).enumerate() {
        let (read, write) =
            (json!({"taskId": "T1"}), json!({"workstreamId": project.order, "brief": brief(number)}));
        wait::sleep(PAUSE)?;
        let time = match turn {
            0 => project.call("agents", read)?.1,
            1 => project.call("brief", write)?.1,
            2 => timed(|| Ok(store.write(|changes| changes.put(TASKS, 1, &task))?))?,
            3 => project.host.time(&["tool", "agents", &read.to_string()])?.1,
            _ => project.host.time(&["tool", "brief", &write.to_string()])?.1,
        };
        rows[turn].add(Fm, millis(time));
    }
    let beyond =
        Row::comparing("ms of that call beyond the commit", CALL_TARGET, [&rows[1], &rows[2]], |a, b| a - b);
    let mut rows = Vec::from(rows);
    rows.insert(3, beyond);
    Ok(rows)
}

/// It leaves a task running in each project.
fn scheduling(projects: &mut [Project; 2], sizes: &Sizes) -> Result<Vec<Row>> {
    let pair =
        |what: &str| [FEW, sizes.stored_tasks].map(|count| plain(format!("ms {what}: {count} stored tasks")));
    let (mut queue, mut next) =
        (pair("to queue a task"), pair("from stopping a task to the next one's Claude"));
    let mut running = Vec::new();
    for project in projects.iter_mut() {
        running.push(project.spawn()?.0["taskId"].take());
        project.wait_for_claude()?;
    }
    for turn in turns(2, sizes.rounds * sizes.repeats) {
        let project = &mut projects[turn];
        wait::sleep(STAGGER)?;
        let (mut queued, time) = project.spawn()?;
        ensure!(queued["state"] == "queued", "a task did not wait for its slot: {queued}");
        queue[turn].add(Fm, millis(time));
        let stop = json!({"taskId": std::mem::replace(&mut running[turn], queued["taskId"].take())});
        wait::sleep(PAUSE)?;
        next[turn].add(
            Fm,
            millis(timed(|| project.call("stop_agent", stop).and_then(|_| project.wait_for_claude()))?),
        );
    }
    let with_ratio = |[few, many]: [Row; 2]| {
        let ratio =
            Row::comparing("the second of those over the first", SCHEDULE_TARGET, [&many, &few], |a, b| {
                a / b
            });
        [few, many, ratio]
    };
    Ok([queue, next].into_iter().flat_map(with_ratio).collect())
}

fn listings(project: &mut Project, sizes: &Sizes) -> Result<Vec<Row>> {
    let commands = ["tasks", "tasks --all", "orders", "orders --all"];
    let row = |what: &str| plain(format!("ms for {what}: {} stored tasks", sizes.stored_tasks));
    let mut rows = Vec::from(commands.map(|command| row(&format!("`fm {command}`"))));
    rows.push(row("`agents` over MCP"));
    for turn in turns(rows.len(), sizes.repeats) {
        wait::sleep(PAUSE)?;
        let time = match commands.get(turn) {
            Some(command) => project.host.time(&command.split(' ').collect::<Vec<_>>())?.1,
            None => project.call("agents", json!({}))?.1,
        };
        rows[turn].add(Fm, millis(time));
    }
    Ok(rows)
}

fn starts(project: &mut Project, files: usize, samples: usize) -> Result<[Row; 3]> {
    let mut task = plain(format!("ms from `spawn_agent` to its Claude: {files} files"));
    let mut git = plain(format!("ms for `git worktree add` alone: {files} files"));
    for (number, turn) in turns(2, samples).enumerate() {
        rustix::fs::syncfs(File::open(project.host.folder())?)?;
        wait::sleep(STAGGER)?;
        let start = Instant::now();
        if turn == 0 {
            let (spawned, _) = project.spawn()?;
            project.wait_for_claude()?;
            task.add(Fm, millis(start.elapsed()));
            project.call("stop_agent", json!({"taskId": spawned["taskId"]}))?;
        } else {
            let (branch, path) = (format!("plain-{number}"), format!("../tmp/plain-{number}"));
            let args = ["worktree", "add", "--quiet", "-b", &branch, &path];
            Output::of(project.host.world.command("git").args(args)).success();
            git.add(Fm, millis(start.elapsed()));
        }
    }
    let beyond = Row::comparing("ms of that start beyond git's", START_TARGET, [&task, &git], |a, b| a - b);
    Ok([task, git, beyond])
}
