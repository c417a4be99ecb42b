//! A project with a past, an open order and an MCP client, whose `claude` only says that it has started.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fleet::team::{Brief, Gate, Move, Mover, Order, OrderId, Task, TaskId, TaskState};
use jiff::Timestamp;
use protocol::Paths;
use serde_json::{Value, json};
use store::{Store, Table};
use testkit::{Output, World};

use super::host::{Host, Subject};
use super::{Bench, puppet};
use crate::wait;

/// As deckd has them, which [`Project::new`] checks.
const ORDERS: Table<Order> = Table::new("orders", 1);
pub const TASKS: Table<Task> = Table::new("tasks", 1);
const TASKS_AN_ORDER: u64 = 10;

pub struct Project {
    pub order: Value,
    bridge: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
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
        more: impl FnOnce(&Store, &std::path::Path) -> Result<()>,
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

        let mut bridge = world.fm(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(bridge.stdout.take().context("no pipe")?);
        let mut project = Project { order: Value::Null, bridge, replies, calls: 0, starts, host };
        let client = json!({"name": "bench", "version": "1"});
        project.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        project.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        project
            .call("agents", json!({"taskId": TaskId(tasks as u64)}))
            .context("deckd lacks the stored tasks")?;
        project.order = project.call("brief", json!({"brief": brief(0)}))?.0["workstreamId"].take();
        Ok(project)
    }

    /// A tool's result over MCP, and how long it took.
    pub fn call(&mut self, name: &str, arguments: Value) -> Result<(Value, Duration)> {
        let (result, time) = self.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().with_context(|| format!("{name} gave {result}"))?;
        ensure!(result["isError"] != true, "{name} was refused: {text}");
        Ok((serde_json::from_str(text)?, time))
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<(Value, Duration)> {
        wait::check_signals()?;
        self.calls += 1;
        let (mut line, start) = (String::new(), Instant::now());
        self.send(&json!({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}))?;
        self.replies.read_line(&mut line)?;
        let (time, mut reply) = (start.elapsed(), serde_json::from_str::<Value>(&line)?);
        ensure!(reply["id"] == self.calls && reply["result"].is_object(), "{method} gave {line}");
        Ok((reply["result"].take(), time))
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.bridge.stdin.as_mut().context("no pipe")?.write_all(format!("{message}\n").as_bytes())?)
    }

    /// Adds a writer that is like no other. Returns the result, and how long it took.
    pub fn spawn(&mut self) -> Result<(Value, Duration)> {
        let part = format!("part{}", self.calls);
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
        let _ = self.bridge.kill().and_then(|()| self.bridge.wait());
    }
}

/// Commits this many files of 2 KB, and packs them.
pub fn fill(world: &World, files: usize) {
    for number in 0..files {
        world.write(
            format!("repo/src/{}/{number}.rs", number / 20),
            format!("// Line of file {number:05}\n").repeat(90),
        );
    }
    for args in [&["add", "--all"][..], &["-c", "gc.auto=0", "commit", "--message=Files"], &["gc"]] {
        Output::of(world.command("git").args(args)).success();
    }
}

pub fn brief(version: usize) -> Brief {
    let lines = || vec!["A line of an ordinary length, which says one thing about the work.".to_owned(); 3];
    let (goal, why) = (format!("Limit uploads, take {version}"), "They fill the disk.".to_owned());
    Brief { goal, why, pointers: lines(), constraints: lines(), done_when: lines() }
}

pub fn finished_task(id: u64, repo: &std::path::Path) -> Task {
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

fn store_past(store: &Store, repo: &std::path::Path, tasks: u64) -> Result<()> {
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
