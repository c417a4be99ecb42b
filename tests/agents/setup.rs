//! A world for Claude to work in, and steps for its model.

use std::fs::File;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use super::prelude::*;

pub const SETTINGS: &str = "home/.claude/settings.json";

/// How long a test watches for something that must not happen, where nothing marks the end of the danger.
pub const A_WHILE: Duration = Duration::from_millis(1200);

/// Has two programs for Claude to run. `stall NAME` is allowed, and lasts until [`unstall`]. `risky NAME`
/// needs approval, and leaves a mark for [`has_run`].
pub fn claude_world() -> World {
    let mut world = world().with_claude();
    world.set_env("CLAUDE_CODE_MAX_RETRIES", "1");
    let marks = world.path("tmp");
    let marks = marks.display();
    world.script("risky", &format!(": >{marks}/$1.ran"));
    world.script("stall", &format!(": >{marks}/$1.ran; until [ -e {marks}/$1.go ]; do sleep 0.1; done"));
    edit_json(&world, SETTINGS, |settings| settings["permissions"]["allow"] = json!(["Bash(stall *)"]));
    world
}

/// All that the model has been sent.
pub fn told(world: &World) -> String {
    world.model().requests().iter().map(|request| request.body.to_string()).collect()
}

pub fn has_run(world: &World, name: &str) -> bool {
    world.path(format!("tmp/{name}.ran")).exists()
}

#[track_caller]
pub fn wait_for_run(world: &World, name: &str) {
    wait_until(&format!("Claude to run {name}"), || has_run(world, name));
}

pub fn unstall(world: &World, name: &str) {
    world.write(format!("tmp/{name}.go"), "");
}

#[track_caller]
pub fn set(world: &World, key: &str, value: &str) {
    world.ok(&["config", "set", key, value]);
}

/// Gives the login shell this world's environment, and then `more`. A test that resumes an ended session needs it.
pub fn write_profile(world: &World, more: &str) {
    // The machine's own profile resets PATH, and could lead to its own claude.
    set(world, "claude.command", world.path("bin/claude").to_str().unwrap());
    let mut profile = String::new();
    for (name, value) in world.command("sh").get_envs() {
        profile += &format!("export {}='{}'\n", name.display(), value.unwrap().display());
    }
    world.write("home/.profile", profile + more);
}

pub fn edit_json(world: &World, path: &str, edit: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_str(&world.read(path)).unwrap();
    edit(&mut value);
    world.write(path, value.to_string());
}

/// One entry of Claude's `hooks` setting.
pub fn hook(command: &str) -> Value {
    json!([{"hooks": [{"type": "command", "command": command}]}])
}

pub fn bash(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command}})
}

pub fn background(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command, "run_in_background": true}})
}

/// Says `word` twice over, which the prompt on the screen does not.
pub fn say(word: &str) -> Value {
    json!({"text": word, "repeat": 2})
}

pub fn question() -> Value {
    let options = ["Postgres", "SQLite"].map(|label| json!({"label": label, "description": "A database"}));
    let question =
        json!({"question": "Which database?", "header": "DB", "multiSelect": false, "options": options});
    json!({"tool": "AskUserQuestion", "input": {"questions": [question]}})
}

pub fn subagent(steps: Value) -> Value {
    let input =
        json!({"description": "Help", "subagent_type": "general-purpose", "prompt": scripted("help", steps)});
    json!({"tool": "Agent", "input": input})
}

/// A 429 of the kind that a subscription gets, which Claude does not retry.
pub fn usage_limit() -> Value {
    let headers = json!({"retry-after": "3000", "anthropic-ratelimit-unified-status": "rejected"});
    json!({"error": 429, "message": "You have hit your session limit", "headers": headers})
}

/// Checks that `condition` holds from now until `time` has passed.
#[track_caller]
pub fn assert_throughout(time: Duration, what: &str, mut condition: impl FnMut() -> bool) {
    const LOOKS: u32 = 6;
    for _ in 0..LOOKS {
        assert!(condition(), "it did not stay true that {what}");
        thread::sleep(time / LOOKS);
    }
    assert!(condition(), "it did not stay true that {what}");
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string")).to_owned()
}

/// An `fm` command that runs while the test goes on.
pub struct Running<'w> {
    world: &'w World,
    child: Child,
    files: String,
}

impl<'w> Running<'w> {
    pub fn start(world: &'w World, args: &[&str]) -> Running<'w> {
        let files =
            (0..).map(|n| format!("tmp/running-{n}")).find(|name| !world.path(name).exists()).unwrap();
        let file = |suffix| File::create(world.path(format!("{files}{suffix}"))).unwrap();
        let child =
            world.fm(args).stdin(Stdio::null()).stdout(file("")).stderr(file(".err")).spawn().unwrap();
        Running { world, child, files }
    }

    pub fn stdout(&self) -> String {
        self.world.read(&self.files)
    }

    pub fn stderr(&self) -> String {
        self.world.read(format!("{}.err", self.files))
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn finish(mut self) -> Output {
        let status = wait_for("fm to exit", || self.child.try_wait().unwrap());
        Output { code: status.code().unwrap(), stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
