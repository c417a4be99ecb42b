//! What it costs to know a Claude session's state, to send it a message, and to park it.

use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec};
use serde_json::{Value, json};
use testkit::{Size, World, claude_code, scripted};

use crate::bench::host::Subject;
use crate::bench::report::{Row, Target};
use crate::bench::{Bench, COLS, ROWS, Sizes, millis, p95, process};
use crate::wait;

const HOOK_TARGET: Target = Target::Below(3.0);
const CHANGE_TARGET: Target = Target::Below(10.0);
const PARKED_TARGET: Target = Target::Below(50.0);

/// Keeps deckd's work on one event out of the next sample.
const PAUSE: Duration = Duration::from_millis(10);
/// Sessions that are parked before memory is first read, so that one-time costs are not counted.
const WARM_UP: usize = 3;

pub fn measure(bench: &Bench) -> Result<Vec<Row>> {
    let session = StandIn::start(bench)?;
    let mut rows = hooks(&session, &bench.sizes)?;
    rows.push(state_changes(&session, &bench.sizes)?);
    rows.extend(super::inbox::measure(&session, &bench.sizes)?);
    drop(session);
    rows.extend(parking(bench)?);
    Ok(rows)
}

fn hooks(session: &StandIn, sizes: &Sizes) -> Result<Vec<Row>> {
    let line = "    let total = items.iter().map(|item| item.price).sum::<u64>(); // \"cents\"\n";
    let measure = |(label, bytes): (&str, usize)| {
        let mut row = Row::new(format!("ms for a hook, p50: {label}"), HOOK_TARGET);
        let payload = session.payload(json!({
            "hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "a.rs"},
            "tool_response": {"file": {"content": line.repeat(bytes / line.len())}},
        }));
        for _ in 0..sizes.rounds * sizes.repeats * 4 {
            let (mut hook, start) = session.fire(&payload)?;
            ensure!(hook.wait()?.success(), "the hook failed");
            row.add(Subject::Fm, millis(start.elapsed()));
        }
        Ok(row)
    };
    let rows = [("1 KB payload", 1 << 10), ("1 MB payload", 1 << 20)].into_iter().map(measure).collect();
    wait::until("the hooks to be heard", || Ok(session.world.ok(&["events"]).contains("PostToolUse")))?;
    rows
}

fn state_changes(session: &StandIn, sizes: &Sizes) -> Result<Row> {
    let mut row = Row::new("ms from a hook's start to its state at a subscriber, p95", CHANGE_TARGET);
    let mut follower = session.world.fm(&["events", "--follow", "--json"]).stdout(Stdio::piped()).spawn()?;
    let mut events = follower.stdout.take().context("no pipe")?;
    let changes = [("UserPromptSubmit", "running"), ("Stop", "idle")];
    let mut change = |(event, state): (&str, &str)| -> Result<Option<f64>> {
        let (mut hook, start) = session.fire(&session.payload(json!({"hook_event_name": event})))?;
        let heard = hear(&mut events, state)?.then(|| millis(start.elapsed()));
        hook.wait()?;
        Ok(heard)
    };
    wait::until("the subscription", || Ok(change(changes[0])?.and(change(changes[1])?).is_some()))?;
    for _ in 0..sizes.rounds {
        let round = changes.into_iter().cycle().take(sizes.repeats * 10);
        let times = round.map(|it| change(it)?.context("a state change never reached the subscriber"));
        row.add(Subject::Fm, p95(times.collect::<Result<_>>()?));
    }
    follower.kill()?;
    follower.wait()?;
    Ok(row)
}

/// Reads events until one reports `state`. False if they stop coming first.
fn hear(events: &mut (impl Read + AsFd), state: &str) -> Result<bool> {
    let (mut heard, mut buffer) = (Vec::new(), [0; 4096]);
    let is_it = |event: Value| event["kind"] == "state" && event["name"] == state;
    let silence = Timespec { tv_sec: 3, tv_nsec: 0 };
    while !heard.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice).any(is_it) {
        if rustix::event::poll(&mut [PollFd::new(events, PollFlags::IN)], Some(&silence))? == 0 {
            return Ok(false);
        }
        let count = events.read(&mut buffer)?;
        ensure!(count > 0, "`fm events --follow` ended");
        heard.extend_from_slice(&buffer[..count]);
    }
    Ok(true)
}

/// With the real Claude Code, whose own time is most of each figure but the memory.
fn parking(bench: &Bench) -> Result<Vec<Row>> {
    let Sizes { sessions, repeats, .. } = bench.sizes;
    let mut memory = Row::new(format!("KB a parked session: {sessions} sessions of one turn"), PARKED_TARGET);
    let mut send = Row::new("ms for `fm send`, to Claude's receipt", Target::None);
    let mut park = Row::new("ms to park", Target::None);
    let mut resume = Row::new("ms to resume, until idle", Target::None);

    let mut world = World::new(&bench.fm).with_claude();
    // A world's environment is smaller than a person's, and each parked session keeps one.
    (0..50).for_each(|number| world.set_env(&format!("VARIABLE_{number}"), "value ".repeat(10)));
    world.ok(&["daemon", "start"]);
    let status = world.status();
    let deckd = [status.server_pid, status.keeper_pid.context("no keeper")?].map(|pid| pid as i32);
    let settled_memory = || wait::sleep(Duration::from_secs(1)).and_then(|()| process::pss(&deckd));
    let time = |args: &[&str]| {
        let start = Instant::now();
        world.ok(args);
        millis(start.elapsed())
    };
    let prompt =
        scripted("Explain", json!([{"text": "Some words of a reply. ", "repeat": 100, "chunk": 400}]));
    let mut before = 0;
    for number in 1..=WARM_UP + sessions {
        wait::check_signals()?;
        let name = format!("repo-{number}");
        claude_code::wait_until_idle(&world.terminal(&["claude"], Size { rows: ROWS, cols: COLS }));
        world.ok(&["wait", &name, "--state", "idle"]);
        send.add(Subject::Fm, time(&["send", &name, &prompt]));
        world.ok(&["wait", &name]);
        park.add(Subject::Fm, time(&["park", &name]));
        if number == WARM_UP {
            before = settled_memory()?;
        }
    }
    memory.add(Subject::Fm, settled_memory()?.saturating_sub(before) as f64 / 1024.0 / sessions as f64);

    for _ in 0..repeats {
        resume.add(Subject::Fm, time(&["resume", "repo-1"]) + time(&["wait", "repo-1", "--state", "idle"]));
        world.ok(&["park", "repo-1"]);
    }
    Ok(vec![memory, send, park, resume])
}

/// A managed session whose `claude` does nothing, so that the benchmark can fire its hooks.
pub struct StandIn {
    pub world: World,
    pid: u32,
    /// The hook's command, as fm gave it to Claude.
    hook: String,
}

impl StandIn {
    pub fn start(bench: &Bench) -> Result<StandIn> {
        let world = World::new(&bench.fm);
        let script = r#"while [ "$1" != --settings ]; do shift; done
            if [ -f "$2" ]; then cat "$2"; else printf %s "$2"; fi >../tmp/settings; echo ready; exec cat"#;
        world.script("claude", script);
        world.terminal(&["claude"], Size { rows: ROWS, cols: COLS }).wait_for_text("ready");
        let settings: Value = serde_json::from_str(&world.read("tmp/settings"))?;
        let hook = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().context("no hook was set")?;
        let pid = world.session("repo-1").pid.context("the session has ended")?;
        let session = StandIn { world, pid, hook: hook.to_owned() };
        let start = session.payload(json!({"hook_event_name": "SessionStart", "source": "startup"}));
        session.fire(&start)?.0.wait()?;
        Ok(session)
    }

    pub fn payload(&self, mut fields: Value) -> String {
        fields["session_id"] = json!("6f1c0de0-5d3a-4c5e-9b7a-0123456789ab");
        fields["transcript_path"] = json!(self.world.path("tmp/transcript.jsonl"));
        fields["cwd"] = json!(self.world.repo());
        fields.to_string()
    }

    /// Runs the hook as Claude does, under `sh -c` with the payload on a pipe, and returns when that started.
    /// A shell that waits for a line stands in front, which leaves out the fork of this large process.
    pub fn fire(&self, payload: &str) -> Result<(Child, Instant)> {
        self.run_hook(&self.hook, self.pid, payload)
    }

    /// Makes another session of this world one whose turn is running.
    pub fn begin_turn_in(&self, id: &str, pid: u32) -> Result<()> {
        let hook = self.hook.replace(&self.world.session("repo-1").id.to_string(), id);
        for event in ["SessionStart", "UserPromptSubmit"] {
            let payload =
                self.payload(json!({"hook_event_name": event, "source": "startup", "prompt": "go"}));
            self.run_hook(&hook, pid, &payload.replace("6f1c0de0", id))?.0.wait()?;
        }
        Ok(())
    }

    fn run_hook(&self, hook: &str, pid: u32, payload: &str) -> Result<(Child, Instant)> {
        let mut gate = self.world.command("/bin/sh");
        gate.args(["-c", r#"echo; read -r _; exec /bin/sh -c "$0""#, hook]);
        let mut child =
            gate.env("CLAUDE_PID", pid.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdout.as_mut().context("no pipe")?.read_exact(&mut [0])?;
        let mut input = child.stdin.take().context("no pipe")?;
        wait::sleep(PAUSE)?;
        let start = Instant::now();
        input.write_all(b"\n")?;
        input.write_all(payload.as_bytes())?;
        Ok((child, start))
    }
}
