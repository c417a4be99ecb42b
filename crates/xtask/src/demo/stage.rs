//! The demo's world: its repositories, and a session for each scene.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use testkit::{Size, World, claude_code};

use super::scenes::Scene;
use super::{director, scenes, team};
use crate::wait::{self, Deadline};
use crate::workspace::{self, Profile};

/// The folders under `fixtures/demo`. The board starts in the first.
const REPOSITORIES: [&str; 3] = ["shop", "gateway", "handbook"];

/// Returns once each session is where its scene leaves it. `window` is the size that the board will have.
pub fn set(window: Size, program: Option<PathBuf>) -> Result<World> {
    let program = program.map_or_else(|| workspace::build_fm(Profile::Dev), Ok)?;
    wait::catch_signals()?;
    eprintln!("Preparing Claude Code {} (npm fetches it the first time)", claude_code::VERSION);
    let mut world = World::new(program).with_claude();
    world.model().direct(director::reply);
    furnish(&mut world)?;

    let scenes = scenes::all();
    eprintln!("Starting {} sessions and a lead in {} repositories", scenes.len(), REPOSITORIES.len());
    let Size { rows, cols } = pane(window);
    let size = format!("{cols}x{rows}");
    for scene in &scenes {
        let mut new = fm(&world, &["new", "--worktree", "--name", scene.name, "--size", &size, scene.task]);
        output(new.current_dir(world.path("home/src").join(scene.repository)))?;
    }
    let (lead, tasks) = (team::lead(), team::tasks());
    let mut order = fm(&world, &["lead", "--detach", "--size", &size, lead.task]);
    output(order.current_dir(world.path("home/src").join(lead.repository)))?;
    wait_for(&world, &scenes, "ls", "name")?;
    approve_plan(&world, &lead)?;
    wait_for(&world, &tasks, "tasks", "id")?;
    let is_checked = |it: &Value| !it["check_session"].is_null();
    wait::until("the first change's check", || Ok(list(&world, "train")?.iter().any(is_checked)))?;
    scenes.iter().chain(&tasks).for_each(|scene| world.model().release(scene.name));
    Ok(world)
}

fn list(world: &World, command: &str) -> Result<Vec<Value>> {
    Ok(serde_json::from_slice(&output(&mut fm(world, &[command, "--json"]))?)?)
}

/// Until each has its state in what `command` lists, where `key` is its name.
fn wait_for(world: &World, scenes: &[Scene], command: &str, key: &str) -> Result<()> {
    let deadline = Deadline::start();
    loop {
        let rows = list(world, command)?;
        let has_arrived = |scene: &&Scene| {
            rows.iter().any(|it| it[key] == scene.name && it["state"] == scene.state)
                && (scene.state != "running" || world.model().has_reached(scene.name))
        };
        let Some(late) = scenes.iter().find(|scene| !has_arrived(scene)) else { return Ok(()) };
        deadline
            .check(&format!("{} to be {}", late.name, late.state))
            .with_context(|| screen(world, late))?;
        wait::sleep(Duration::from_millis(200))?;
    }
}

fn screen(world: &World, scene: &Scene) -> String {
    format!("its screen:\n{}", world.run(&["screen", scene.name]).stdout)
}

/// Once the lead has queued all its tasks, so that the news does not cut its scene short.
fn approve_plan(world: &World, lead: &Scene) -> Result<()> {
    wait::until("the lead's plan", || Ok(world.model().has_reached(lead.name)))
        .with_context(|| screen(world, lead))?;
    world.model().release(lead.name);
    let inbox = list(world, "inbox")?;
    let plan = inbox.iter().find(|it| it["kind"] == "plan").and_then(|it| it["id"].as_str());
    output(&mut fm(world, &["allow", plan.context("the lead's plan is not in the inbox")?])).map(drop)
}

/// `fm ARGS`, in the first repository.
pub fn fm(world: &World, args: &[&str]) -> Command {
    let mut command = world.fm(args);
    command.current_dir(world.path("home/src").join(REPOSITORIES[0]));
    command
}

/// A size that fits beside the list, since watching a session does not resize it.
fn pane(window: Size) -> Size {
    Size { rows: window.rows.saturating_sub(3).max(20), cols: (window.cols / 5 * 3).max(44) - 1 }
}

fn furnish(world: &mut World) -> Result<()> {
    // Under the home folder, paths are shown with `~`.
    world.set_env("FM_HOME", world.path("home/.fm"));
    world.write("home/.npmrc", "update-notifier=false\n");
    world.write("home/.gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n");
    let sources = workspace::root().join("fixtures/demo");
    output(world.command("cp").arg("-R").arg(sources).arg(world.path("home/src")))?;

    let mut state: Value = serde_json::from_str(&world.read("home/.claude.json"))?;
    for name in REPOSITORIES {
        let folder = world.path("home/src").join(name);
        for args in [&["init", "--initial-branch=main"][..], &["add", "."], &["commit", "--message=Start"]] {
            output(world.command("git").args(args).current_dir(&folder))?;
        }
        state["projects"][folder.to_string_lossy().as_ref()] = json!({"hasTrustDialogAccepted": true});
    }
    world.write("home/.claude.json", state.to_string());
    let mut settings: Value = serde_json::from_str(&world.read("home/.claude/settings.json"))?;
    settings["permissions"]["allow"] = json!(["Edit(./**)"]);
    // Auto mode needs a real model to judge each action.
    settings["permissions"]["disableAutoMode"] = json!("disable");
    world.write("home/.claude/settings.json", settings.to_string());

    // What `fm doctor` would advise: the hooks, in the world's own home, and no popups, as it has no desktop.
    output(&mut fm(world, &["init"]))?;
    output(&mut fm(world, &["config", "set", "notify.popup", "false"]))?;
    // Its tasks are small, whatever the machine is.
    output(&mut fm(world, &["config", "set", "max_agents", "4"]))?;
    output(&mut fm(world, &["config", "set", "agents.disk_gb", "0"]))?;
    let mut check = fm(world, &["config", "set", "--project", "check", "node test/soak.js"]);
    output(check.current_dir(world.path("home/src").join(team::lead().repository)))?;
    // They are there to be looked at, and paused so that no schedule cuts into a scene.
    for (name, cron, prompt) in [
        ("deps", "0 6 * * 1", "Update the dependencies that are safe to, and run the tests."),
        ("flaky-tests", "30 2 * * *", "Run the tests twenty times, and mend any that fails only sometimes."),
    ] {
        output(&mut fm(world, &["auto", "add", name, "--cron", cron, "--prompt", prompt]))?;
        output(&mut fm(world, &["auto", "pause", name]))?;
    }
    Ok(())
}

/// Unlike the world's own helpers this does not panic, since Ctrl-C reaches the command too.
fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stdin(Stdio::null()).output()?;
    wait::check_signals()?;
    let (program, args) = (command.get_program().display(), Vec::from_iter(command.get_args()));
    ensure!(output.status.success(), "{program} {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
