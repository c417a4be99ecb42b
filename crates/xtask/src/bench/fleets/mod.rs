//! Whole fleets of any size: live sessions, a team at work, a past, and a large repository.

mod past;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use testkit::Output;

pub use self::past::Past;
use super::Bench;
use super::host::{Host, Subject};
use super::project::{brief, fill_repo};
use super::puppet::quote;
use crate::{wait, workspace};

/// Small repositories, among which the sessions and the past are spread. The first is the world's own.
const PROJECTS: [&str; 6] = ["repo", "shop", "api", "site", "billing", "infra"];
/// The repository of [`Scale::files`] files, in which no session is.
pub const LARGE: &str = "large";

#[derive(Clone, Copy)]
pub struct Scale {
    pub live: usize,
    /// The rest of the past is in proportion: see [`Past`].
    pub ended: usize,
    pub events: usize,
    /// Half history and half transcripts.
    pub megabytes: usize,
    pub files: usize,
}

impl Scale {
    pub fn over(self, divisor: usize) -> Scale {
        let [live, ended, events, megabytes, files] =
            [self.live, self.ended, self.events, self.megabytes, self.files].map(|it| it.div_ceil(divisor));
        Scale { live: live.max(3), ended: ended.max(20), events, megabytes, files }
    }

    /// The same present, after twenty sessions of the same sizes.
    pub fn without_past(self) -> Scale {
        Scale { live: self.live, files: 10, ..self.over(self.ended / 20) }
    }

    /// A fleet on its first day.
    pub fn newly(self) -> Scale {
        Scale { live: 3, ..self.without_past() }
    }
}

/// Its `claude` is a stand-in that shows a recorded screen. Typing `serve` and Enter makes it run `fm mcp` on the
/// FIFOs `ID.in` and `ID.out` in [`Host::folder`].
pub struct Fleet {
    pub host: Host,
    pub past: Past,
    /// The ids of the plain sessions, all idle. The first is in the world's own repository, as are all below.
    pub live: Vec<String>,
    /// An open order, and its running writer.
    pub order: String,
    pub task: String,
}

impl Fleet {
    /// It also has a daily automation, named `nightly`.
    pub fn build(bench: &Bench, scale: Scale) -> Result<Fleet> {
        let mut host = Host::new(Subject::Fm, bench)?;
        let world = &host.world;
        world.ok(&["daemon", "stop", "--yes"]);
        for name in PROJECTS[1..].iter().chain([&LARGE]) {
            let script =
                format!("git init -q -b main ../{name} && git -C ../{name} commit --allow-empty -m Start");
            Output::of(world.command("sh").args(["-c", &script])).success();
        }
        let past = Past::new(scale, PROJECTS.map(|name| world.path(name)).into(), world);
        std::thread::scope(|scope| {
            let stored = scope.spawn(|| past.store());
            past.write_transcripts()?;
            fill_repo(world, &world.repo(), 10)?;
            fill_repo(world, &world.path(LARGE), scale.files)?;
            stored.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;

        let transcript =
            world.write("home/.claude/projects/-live/live.jsonl", std::fs::read(past.transcript(0))?);
        world.script("claude", &stand_in(&transcript));
        for setting in
            ["agents.disk_gb 0", "max_agents 50", "notify.popup false", "--project plan_gate false"]
        {
            world.ok(&Vec::from_iter(["config", "set"].into_iter().chain(setting.split(' '))));
        }
        world.ok(&["daemon", "start"]);
        let start = |project: &PathBuf| {
            Ok(host.time(&["new", "--repo", &project.to_string_lossy()])?.0.trim().into())
        };
        let live = past.projects.iter().cycle().take(scale.live).map(start).collect::<Result<_>>()?;
        let tool = |name, arguments: serde_json::Value, key: &str| {
            let result: serde_json::Value = world.json(&["tool", name, &arguments.to_string()]);
            result[key].as_str().map(String::from).with_context(|| format!("{name} gave {result}"))
        };
        let order = tool("brief", json!({"brief": brief(0)}), "workstreamId")?;
        let work =
            json!({"workstreamId": order, "title": "Uploads", "prompt": "Limit them.", "paths": ["up/**"]});
        let task = tool("spawn_agent", work, "taskId")?;
        let hour = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(12)).strftime("0 %-H * * *");
        world.ok(&[
            "auto",
            "add",
            "nightly",
            "--prompt",
            "Tidy up.",
            "--cron",
            &hour.to_string(),
            "--tz",
            "UTC",
        ]);
        wait::until("the sessions to be idle", || {
            let sessions: Vec<testkit::Session> = world.json(&["ls", "--json"]);
            Ok(sessions.len() > scale.live
                && sessions.iter().filter(|it| it.state == "idle").count() >= scale.live)
        })?;

        let status = world.status();
        host.daemons =
            [status.server_pid, status.keeper_pid.context("no keeper")?].map(|it| it as i32).into();
        rustix::fs::syncfs(std::fs::File::open(host.folder())?)?;
        host.settle(&host.daemons)?;
        Ok(Fleet { host, past, live, order, task })
    }
}

/// With a first prompt it stays starting, as it could not confirm that.
fn stand_in(transcript: &Path) -> String {
    let recording = quote(&workspace::root().join("fixtures/claude/fullscreen.raw"));
    let payload = json!({
        "hook_event_name": "SessionStart", "source": "startup", "session_id": "%s-live",
        "transcript_path": transcript, "cwd": "%s",
    });
    format!(
        r#"[ "$1" = --version ] && exec echo "{version} (Claude Code)"
        stty -echo -icanon; cat {recording}; printf @up@
        for word; do [ "$word" = -- ] && has_prompt=1; done
        [ "$has_prompt" ] || printf '{payload}' "$FM_SESSION" "$PWD" | fm hook --session "$FM_SESSION"
        while read -r line; do
            case $line in *serve) fm mcp <"$TMPDIR/$FM_SESSION.in" >"$TMPDIR/$FM_SESSION.out" & esac
        done"#,
        version = past::VERSION,
    )
}
