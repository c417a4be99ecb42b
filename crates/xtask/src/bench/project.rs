//! A project with a past, an open order and an MCP client, whose `claude` only says that it has started.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fleet::team::{Brief, Gate, Move, Mover, Order, OrderId, Task, TaskId, TaskState};
use jiff::Timestamp;
use protocol::Paths;
use serde_json::{Value, json};
use store::{Store, Table};
use testkit::{Output, World};

use super::bridge::Bridge;
use super::host::{Host, Subject};
use super::{Bench, puppet};

/// As deckd has them, which [`Project::new`] checks.
pub const ORDERS: Table<Order> = Table::new("orders", 1);
pub const TASKS: Table<Task> = Table::new("tasks", 1);
pub const TASKS_AN_ORDER: u64 = 10;

pub struct Project {
    pub order: Value,
    mcp: Child,
    bridge: Bridge,
    /// Gets a line from each `claude`.
    starts: File,
    pub host: Host,
}

impl Project {
    /// With this many finished tasks in the store, this many files in the repository, and one slot.
    pub fn new(bench: &Bench, tasks: usize, files: usize) -> Result<Project> {
        Project::with(bench, tasks, files, |_, _| Ok(()))
    }

    /// And with what `more` stores for the repository.
    pub fn with(
        bench: &Bench,
        tasks: usize,
        files: usize,
        more: impl FnOnce(&Store, &Path) -> Result<()>,
    ) -> Result<Project> {
        let host = Host::new(Subject::Fm, bench)?;
        let world = &host.world;
        world.ok(&["daemon", "stop", "--yes"]);
        let store = Store::open(&Paths::under(world.fm_home()).store())?;
        store_past(&store, &world.repo(), tasks as u64)?;
        more(&store, &world.repo())?;
        drop(store);
        fill(world, files);
        let starts = puppet::fifo(&host.folder().join("starts"))?;
        world.script("claude", &format!("echo >{}; exec cat", puppet::quote(&host.folder().join("starts"))));
        world.ok(&["config", "set", "agents.disk_gb", "0"]);
        world.ok(&["config", "set", "--project", "max_agents", "1"]);
        world.ok(&["config", "set", "--project", "plan_gate", "false"]);
        world.ok(&["daemon", "start"]);

        let mut mcp = world.fm(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let bridge =
            Bridge::open(mcp.stdin.take().context("no pipe")?, mcp.stdout.take().context("no pipe")?)?;
        let mut project = Project { order: Value::Null, mcp, bridge, starts, host };
        project
            .call("agents", json!({"taskId": TaskId(tasks as u64)}))
            .context("deckd lacks the stored tasks")?;
        project.order = project.call("brief", json!({"brief": brief(0)}))?.0["workstreamId"].take();
        Ok(project)
    }

    /// A tool's result over MCP, and how long it took.
    pub fn call(&mut self, name: &str, arguments: Value) -> Result<(Value, Duration)> {
        self.bridge.call(name, arguments)
    }

    /// Adds a writer that is like no other. Returns the result, and how long it took.
    pub fn spawn(&mut self) -> Result<(Value, Duration)> {
        let part = format!("part{}", self.bridge.calls);
        let paths = [format!("{part}/**")];
        self.call(
            "spawn_agent",
            json!({"workstreamId": self.order, "title": part, "prompt": part, "paths": paths}),
        )
    }

    pub fn wait_for_claude(&mut self) -> Result<()> {
        puppet::await_line(&mut self.starts, "a task's Claude to start")
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = self.mcp.kill().and_then(|()| self.mcp.wait());
    }
}

/// Commits this many files of 2 KB to the world's own repository.
pub fn fill(world: &World, files: usize) {
    fill_repo(world, &world.repo(), files).expect("fill the repository")
}

/// The same for any, which is on `main`. They are packed, and checked out.
pub fn fill_repo(world: &World, repo: &Path, files: usize) -> Result<()> {
    let mut git = world.command("git");
    let mut import = git.current_dir(repo).args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn()?;
    let mut stream = BufWriter::new(import.stdin.take().context("no pipe")?);
    let (who, now) = ("Test <test@example.com>", Timestamp::now().as_second());
    writeln!(
        stream,
        "commit refs/heads/main\ncommitter {who} {now} +0000\ndata 5\nFiles\nfrom refs/heads/main^0"
    )?;
    for number in 0..files {
        let text = format!("// Line of file {number:05}\n").repeat(90);
        writeln!(stream, "M 644 inline src/{}/{number}.rs\ndata {}\n{text}", number / 20, text.len())?;
    }
    drop(stream.into_inner()?);
    ensure!(import.wait()?.success(), "git did not take the files");
    Output::of(world.command("git").current_dir(repo).args(["reset", "--hard", "--quiet"])).success();
    Ok(())
}

pub fn brief(version: usize) -> Brief {
    let lines = || vec!["A line of an ordinary length, which says one thing about the work.".to_owned(); 3];
    let (goal, why) = (format!("Limit uploads, take {version}"), "They fill the disk.".to_owned());
    Brief { goal, why, pointers: lines(), constraints: lines(), done_when: lines() }
}

pub fn finished_task(id: u64, repo: &Path) -> Task {
    let (order, at) = (OrderId((id - 1) / TASKS_AN_ORDER + 1), Timestamp::now());
    let states = [TaskState::Queued, TaskState::Running, TaskState::Done];
    Task {
        state: TaskState::Done,
        prompt: "What there is to do, and how. ".repeat(40),
        result: Some("What was done, and why. ".repeat(30)),
        files: (0..5).map(|file| format!("src/{id}/{file}.rs")).collect(),
        history: states.map(|to| Move { at, by: Mover::Deckd, to, note: String::new() }).into(),
        ..Task::new(TaskId(id), order, repo.to_owned(), &format!("Old task {id}"), at)
    }
}

fn store_past(store: &Store, repo: &Path, tasks: u64) -> Result<()> {
    let closed_order = |id| Order {
        id: OrderId(id),
        project: repo.to_owned(),
        title: format!("Old order {id}"),
        text: String::new(),
        brief: brief(0),
        plan: None,
        gate: Gate::Off,
        cuts: Vec::new(),
        opened_at: Timestamp::now(),
        closed: Some((Timestamp::now(), "done".to_owned())),
        charter: None,
    };
    Ok(store.write(|changes| {
        (1..=tasks.div_ceil(TASKS_AN_ORDER)).try_for_each(|id| changes.put(ORDERS, id, &closed_order(id)))?;
        (1..=tasks).try_for_each(|id| changes.put(TASKS, id, &finished_task(id, repo)))
    })?)
}
