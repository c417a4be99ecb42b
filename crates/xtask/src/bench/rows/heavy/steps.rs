//! Doing a case's steps on one fleet.

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::board::Board;
use super::cases::Case;
use crate::bench::bridge::Bridge;
use crate::bench::fleets::Fleet;
use crate::bench::puppet::fifo;
use crate::wait;

pub struct Player {
    /// By session, and the person's under the empty name.
    bridges: HashMap<String, Bridge>,
    /// Hooks that may still wait, and the person's `fm mcp`.
    children: Vec<Child>,
    /// Without their `$`.
    variables: BTreeMap<String, String>,
    runs: usize,
    /// Open only while cases use it.
    board: Option<Board>,
    pub fleet: Fleet,
}

impl Player {
    pub fn new(fleet: Fleet) -> Result<Player> {
        let world = &fleet.host.world;
        let mut mcp = world.fm(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let bridge =
            Bridge::open(mcp.stdin.take().context("no pipe")?, mcp.stdout.take().context("no pipe")?)?;
        let variables = [
            ("LIVE", fleet.live[0].clone()),
            ("OLD", fleet.past.id(0).to_string()),
            ("ORDER", fleet.order.clone()),
            ("TASK", fleet.task.clone()),
            ("ROOT", world.path("").to_string_lossy().into_owned()),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
        Ok(Player {
            bridges: [(String::new(), bridge)].into(),
            children: vec![mcp],
            variables,
            runs: 0,
            board: None,
            fleet,
        })
    }

    /// Returns how long its timed step took.
    pub fn play(&mut self, case: &Case) -> Result<Duration> {
        self.runs += 1;
        self.board.take_if(|_| !case.steps.iter().any(|it| it.starts_with("view ")));
        self.variables.retain(|name, _| name.len() > 1);
        self.variables.insert("N".into(), self.runs.to_string());
        // Plain ones, from the oldest on.
        let next = self.variables.get("USED").map_or(Ok(0), |it| it.parse::<usize>())? + 2;
        if case.steps.iter().any(|it| it.contains("$SPARE")) {
            self.variables.insert("USED".into(), next.to_string());
            self.variables.insert("SPARE".into(), self.fleet.past.id(next).to_string());
        }
        let mut times = Vec::new();
        for step in &case.steps {
            let longest_first = self.variables.iter().rev();
            let step =
                longest_first.fold(step.clone(), |step, (name, it)| step.replace(&format!("${name}"), it));
            let (output, time) = self.step(&step).with_context(|| format!("in `{step}`"))?;
            self.note_ids(&output[..output.floor_char_boundary(20_000)]);
            times.push(time);
        }
        self.children.retain_mut(|it| matches!(it.try_wait(), Ok(None)));
        Ok(times[case.timed])
    }

    /// Keeps the highest id of each letter, and under `S` the last session's.
    fn note_ids(&mut self, output: &str) {
        let number = |id: &str| id.get(1..)?.parse::<u64>().ok();
        for word in output.split(|c: char| !c.is_ascii_alphanumeric()) {
            if word.len() == 8 && word.bytes().all(|it| it.is_ascii_hexdigit()) {
                self.variables.insert("S".into(), word.into());
            } else if word.starts_with(|c: char| c.is_ascii_uppercase() && !"NS".contains(c))
                && number(word) > self.variables.get(&word[..1]).and_then(|it| number(it))
            {
                self.variables.insert(word[..1].into(), word.into());
            }
        }
    }

    fn step(&mut self, step: &str) -> Result<(String, Duration)> {
        let ((verb, rest), host) = (step.split_once(' ').context("it is one word")?, &self.fleet.host);
        let (head, json) = rest.split_at(rest.find(" {").unwrap_or(rest.len()));
        let object = || serde_json::from_str::<Value>(if json.is_empty() { "{}" } else { json });
        let words = || shell_words::split(rest);
        match verb {
            "fm" => host.time(&Vec::from_iter(words()?.iter().map(|it| &**it))),
            "tty" => {
                let (_, time) = host.show(&Vec::from_iter(words()?[1..].iter().map(|it| &**it)), "@up@")?;
                Ok((String::new(), time))
            }
            "sh" | "until" => {
                let (start, mut printed) = (Instant::now(), Vec::new());
                wait::until("it to succeed", || {
                    let output = host.world.command("sh").args(["-c", rest]).output()?;
                    let why = String::from_utf8_lossy(&output.stderr);
                    ensure!(output.status.success() || verb == "until", "it failed: {why}");
                    printed = output.stdout;
                    Ok(output.status.success())
                })?;
                Ok((String::from_utf8_lossy(&printed).into_owned(), start.elapsed()))
            }
            "keep" => {
                let (name, value) = rest.split_once(' ').context("it has no value")?;
                self.variables.insert(name.into(), value.into());
                Ok(Default::default())
            }
            "tool" => {
                let (name, caller) = head.split_once(" by ").unwrap_or((head, ""));
                let (result, time) = self.bridge(caller)?.call(name, object()?)?;
                Ok((result.to_string(), time))
            }
            "view" => {
                let board = self.board.take().map_or_else(|| Board::open(host), Ok)?;
                Ok((String::new(), self.board.insert(board).go(serde_json::from_str(json)?)?))
            }
            "key" => Ok((String::new(), self.board.as_mut().context("no view is open")?.go_on()?)),
            "hook" => self.hook(head, object()?),
            _ => bail!("there is no such step"),
        }
    }

    fn bridge(&mut self, session: &str) -> Result<&mut Bridge> {
        if !self.bridges.contains_key(session) {
            let host = &self.fleet.host;
            let end = |suffix| fifo(&host.folder().join(session).with_extension(suffix));
            let (requests, replies) = (end("in")?, end("out")?);
            host.time(&["keys", session, "serve", "Enter"])?;
            self.bridges.insert(session.into(), Bridge::open(requests, replies)?);
        }
        self.bridges.get_mut(session).context("it has gone")
    }

    /// From the hook's start until deckd has dealt with it, or shows its request.
    fn hook(&mut self, event: &str, mut payload: Value) -> Result<(String, Duration)> {
        let (Fleet { host, live, past, .. }, is_status) = (&self.fleet, event == "StatusLine");
        let newest_request = || -> Result<String> {
            let inbox: Vec<Value> = serde_json::from_str(&host.time(&["inbox", "--json"])?.0)?;
            let ids = inbox.iter().filter_map(|it| it["id"].as_str()).max_by_key(|it| (it.len(), *it));
            Ok(ids.unwrap_or_default().into())
        };
        let before = (event == "PermissionRequest").then(newest_request).transpose()?;
        payload["hook_event_name"] = json!((!is_status).then_some(event));
        (payload["session_id"], payload["cwd"]) =
            (json!(live[0].clone() + "-live"), json!(host.world.repo()));
        payload["transcript_path"] = json!(past.transcript(0));
        let mut gate = host.world.command("sh");
        gate.args(["-c", r#"echo; read -r _; exec fm "$0" --session "$1""#]);
        gate.args([if is_status { "statusline" } else { "hook" }, &live[0]]);
        let mut hook = gate.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        hook.stdout.as_mut().context("no pipe")?.read_exact(&mut [0])?;
        let start = Instant::now();
        hook.stdin.take().context("no pipe")?.write_all(format!("\n{payload}").as_bytes())?;
        let Some(mut id) = before.clone() else {
            ensure!(hook.wait()?.success(), "it failed");
            // deckd reads the spool before it takes any call.
            self.bridge("")?.call("automation_list", json!({}))?;
            return Ok((String::new(), start.elapsed()));
        };
        wait::until("its request", || {
            id = newest_request()?;
            Ok(Some(&id) != before.as_ref() && !id.is_empty())
        })?;
        self.children.push(hook);
        Ok((id, start.elapsed()))
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.children.iter_mut().for_each(|it| drop(it.kill().and_then(|()| it.wait())));
    }
}
