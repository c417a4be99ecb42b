//! `fm init` and `fm uninstall`. `systemctl` is always a script that records how it was called.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use testkit::claude_code::{complete_turn, submit};
use testkit::{Output, Signal, Terminal, Value, World, json, process, require, wait_for, wait_until};

use crate::support::*;

pub const SETTINGS: &str = "home/.claude/settings.json";
const UNIT: &str = "home/.config/systemd/user/fm.service";

/// Other tools' hooks, an empty list, and spellings that a JSON writer would not keep.
const WELL_USED: &str = "\u{feff}{\r\n\t\"model\": \"caf\\u00e9\",\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [{\"hooks\": \
    [{\"type\": \"command\", \"command\": \"say done\"}]}],\r\n\t\t\"PreToolUse\": [ ]\r\n\t},\r\n\
    \t\"cleanupPeriodDays\": 3.0e1\r\n}";

/// A world with bash for a shell. Each `systemctl` command succeeds unless `tmp/fail-COMMAND` exists.
pub fn desktop() -> World {
    let mut world = world();
    world.set_env("SHELL", "/bin/bash");
    world.script("systemctl", r#"echo "$*" >>"$TMPDIR/systemctl"; ! [ -e "$TMPDIR/fail-$2" ]"#);
    world.write("tmp/fail-is-failed", "");
    world
}

/// Every file, link and folder in the home folder.
fn home(world: &World) -> BTreeMap<PathBuf, (u32, String)> {
    let (mut found, mut folders) = (BTreeMap::new(), vec![world.path("home")]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap().flatten() {
            let (path, about) = (entry.path(), entry.metadata().unwrap());
            folders.extend(about.is_dir().then(|| path.clone()));
            let contents = fs::read(&path).unwrap_or_default().escape_ascii().to_string();
            found.insert(path, (about.permissions().mode(), contents));
        }
    }
    found
}

fn hook_command(world: &World, file: &str) -> String {
    let settings: Value = world.read(file).trim_start_matches('\u{feff}').parse().unwrap();
    let hook = &settings["hooks"]["SessionStart"][0]["hooks"][0];
    assert!(hook["timeout"].is_number(), "{hook}");
    hook["command"].as_str().unwrap().to_owned()
}

/// A copy of fm in a folder of this name.
fn another_fm(world: &World, folder: &str) -> PathBuf {
    let path = world.write(Path::new(folder).join("fm"), "");
    fs::rename(world.install(FM.as_ref(), "copy"), &path).unwrap();
    path
}

#[test]
fn init_only_adds_and_uninstall_brings_back_every_byte() {
    let world = desktop();
    world.write(SETTINGS, WELL_USED);
    world.write("home/.bashrc", b"# caf\xe9\nexport A=1");
    let before = home(&world);
    let everything = ["init", "--alias", "--service"];

    assert_contains(&world.ok(&[&everything[..], &["--dry-run"]].concat()), "+KillMode=process");
    assert!(home(&world) == before && !world.fm_home().exists());

    let told = world.ok(&everything);
    let backup = told.lines().find_map(|line| line.strip_prefix("  backup: ")).unwrap();
    assert_eq!(world.read(backup), WELL_USED);
    let text = world.read(SETTINGS);
    let mut added = text.chars();
    assert!(WELL_USED.chars().filter(|&c| c != ' ').all(|old| added.any(|new| new == old)), "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_contains(&hook_command(&world, SETTINGS), &format!("hook --state {}", world.fm_home().display()));

    let installed = home(&world);
    assert_eq!(world.ok(&everything).matches("Up to date").count(), 3);
    assert_eq!(world.ok(&["uninstall", "--dry-run"]).matches("Would remove").count(), 3);
    assert_eq!(home(&world), installed);

    let session = start_idle(&world, "s");
    assert_contains(&world.ok(&["uninstall"]), &world.fm_home().to_string_lossy());
    assert_eq!(home(&world), before);
    assert_eq!(world.session("s").pid, session.pid);
    assert_contains(&world.ok(&["uninstall"]), "Nothing to remove");
}

#[test]
fn uninstall_keeps_later_edits_and_needs_no_backup() {
    let world = desktop();
    world.write(SETTINGS, "{\n  \"model\": \"a\"\n}\n");
    for loses_data in [false, true] {
        let before = [world.read(SETTINGS), world.read("home/.bashrc")];
        world.ok(&["init", "--alias"]);
        let edit = |settings: &str| settings.replace("\"a", "\"aa");
        world.write(SETTINGS, edit(&world.read(SETTINGS)));
        world.write("home/.bashrc", world.read("home/.bashrc") + "later\n");
        if loses_data {
            fs::remove_dir_all(world.fm_home()).unwrap();
        }
        world.ok(&["uninstall"]);
        assert_eq!(world.read(SETTINGS), edit(&before[0]));
        assert_eq!(world.read("home/.bashrc"), format!("{}later\n", before[1]));
    }
}

#[test]
fn settings_that_claude_cannot_read_are_named_and_left_alone() {
    let world = desktop();
    for text in ["{\"model\":\"x\",}", "[]", "{/* mine */}"] {
        let path = world.write(SETTINGS, text);
        for command in ["init", "uninstall"] {
            assert_contains(&world.run(&[command]).failure(1), &path.to_string_lossy());
            assert_eq!(world.read(SETTINGS), text);
        }
    }
}

#[test]
fn links_and_modes_survive() {
    let world = desktop();
    let real = world.write("home/dotfiles/claude.json", "{}");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::remove_file(world.path(SETTINGS)).unwrap();
    symlink("../dotfiles/claude.json", world.path(SETTINGS)).unwrap();
    symlink("dotfiles/not-yet", world.path("home/.bashrc")).unwrap();
    let before = home(&world);

    world.ok(&["init", "--alias"]);
    assert!(world.path(SETTINGS).is_symlink() && world.path("home/.bashrc").is_symlink());
    assert_contains(&hook_command(&world, "home/dotfiles/claude.json"), " hook ");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    world.ok(&["uninstall"]);
    assert_eq!(home(&world), before);

    shell(&world, "mkfifo ~/dotfiles/not-yet").success();
    assert_contains(&world.run(&["init", "--alias"]).failure(1), "not a regular file");
}

#[test]
fn another_config_folder_is_honoured_and_remembered() {
    let world = desktop();
    let before = home(&world);
    Output::of(
        world.fm(&["init"]).env("CLAUDE_CONFIG_DIR", world.path("home/work/claude")).env("FM_HOME", ""),
    )
    .success();
    assert!(!hook_command(&world, "home/work/claude/settings.json").contains("--state"));
    assert!(!world.read(SETTINGS).contains("hooks"));
    Output::of(world.fm(&["uninstall"]).env("FM_HOME", "")).success();
    fs::remove_dir_all(world.path("home/.local")).unwrap();
    assert_eq!(home(&world), before);
}

#[test]
fn a_moved_fm_updates_its_entries_and_a_removed_one_is_harmless() {
    let world = desktop().with_claude();
    let before = home(&world);
    world.ok(&["init", "--alias", "--service"]);
    let count = world.read(SETTINGS).matches("\"command\":").count();

    let (old, moved) = (world.path("bin/fm").display().to_string(), another_fm(&world, "new $place"));
    assert_eq!(Output::of(world.command(&moved).arg("init")).success().matches("Updated").count(), 3);
    for file in [SETTINGS, UNIT, "home/.bashrc"] {
        assert!(world.read(file).contains("new $place/fm") && !world.read(file).contains(&old), "{file}");
    }
    assert_eq!(world.read(SETTINGS).matches("\"command\":").count(), count);
    let installed = world.read(SETTINGS);
    world.ok(&["uninstall"]);
    assert_eq!(home(&world), before);

    world.write(SETTINGS, installed);
    fs::remove_file(moved).unwrap();
    let output = shell(&world, &hook_command(&world, SETTINGS));
    assert_eq!((output.code, output.stdout + &output.stderr), (0, String::new()));
    // Far more than a pipe holds, for a hook that reads none of it.
    let terminal = Terminal::spawn(world.command("claude"), LARGE);
    complete_turn(&terminal, "alpha");
    submit(&terminal, &testkit::scripted(&"long ".repeat(20_000), json!([{"text": "omega", "repeat": 2}])));
    terminal.wait_for_text("omegaomega");
    complete_turn(&terminal, "last");
    terminal.screen(|screen| assert!(!screen.contains("hook"), "{screen}"));
}

#[test]
fn the_alias_works_in_each_shell_and_yields_once_fm_is_gone() {
    for name in ["bash", "zsh", "fish"].into_iter().filter(|name| require(name)) {
        let mut world = desktop();
        world.set_env("SHELL", format!("/bin/{name}"));
        world.set_env("ZDOTDIR", world.path("home/zsh"));
        world.script("claude", r#"echo "depth ${FM_DEPTH:-0}: $1""#);
        let fm = another_fm(&world, "it's a \\ $folder");
        Output::of(world.command(&fm).args(["init", "--alias"])).success();
        let run = |expected: &str| {
            let mut command = world.command(name);
            command.args(["-i", "-c", "claude '--a b' </dev/null"]);
            Terminal::spawn(command, LARGE).wait_for_text(expected);
        };
        run("depth 1: --a b");
        fs::remove_file(fm).unwrap();
        run("depth 0: --a b");
    }
}

#[test]
fn what_is_the_persons_own_is_not_replaced() {
    let world = desktop();
    world.ok(&["init"]);
    world.write("home/.bashrc", "\nalias claude='claude --verbose'\n");
    world.write(UNIT, "[Service]\nExecStart=/bin/true\n");
    let before = home(&world);
    let complaint = world.run(&["init", "--alias", "--service"]).failure(1);
    assert_contains(&complaint, "line 2 defines claude already");
    assert_contains(&complaint, "fm did not write it");
    assert_eq!(home(&world), before);
    world.ok(&["uninstall"]);
    assert!(world.path(UNIT).exists() && !world.read("tmp/systemctl").contains("able"));
}

#[test]
fn a_terminal_is_offered_the_alias_and_the_service_and_a_script_is_not() {
    let world = desktop();
    world.ok(&["init"]);
    assert!(!world.path("home/.bashrc").exists() && !world.path(UNIT).exists());

    let mut terminal = world.terminal(&["init"], LARGE);
    terminal.wait_for_text("Make claude run");
    terminal.write("y\r");
    terminal.wait_for_text("Start deckd at login");
    terminal.write("\r");
    assert_eq!(terminal.wait_for_exit(), 0);
    assert!(world.read("home/.bashrc").contains("alias claude") && !world.path(UNIT).exists());

    world.write("tmp/fail-show", "");
    assert_eq!(world.terminal(&["init"], LARGE).wait_for_exit(), 0);
    assert_contains(&world.run(&["init", "--service"]).failure(1), "no service manager");
    assert!(!world.path(UNIT).exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_unit_is_valid_and_its_restart_keeps_sessions() {
    let world = desktop();
    let fm = another_fm(&world, "100% $odd");
    Output::of(world.command(&fm).args(["init", "--service"])).success();
    assert_contains(&world.read("tmp/systemctl"), "--user daemon-reload\n--user enable --now fm.service\n");
    for line in ["/fm\" daemon run\n", "\nKillMode=process\n", "\nOOMPolicy=continue\n", "\"FM_HOME="] {
        assert_contains(&world.read(UNIT), line);
    }
    if require("systemd-analyze") {
        let output =
            Output::of(world.command("systemd-analyze").args(["--user", "verify"]).arg(world.path(UNIT)));
        assert!(output.code == 0 && !output.stderr.contains("fm.service"), "{output:?}");
    }

    // As systemd does under KillMode=process: SIGTERM to the main process alone.
    let serve = || {
        let service = world.terminal(&["daemon", "run"], LARGE);
        service.wait_for_text("listening");
        service
    };
    let stop = |mut service: Terminal| {
        service.signal(Signal::TERM);
        assert_eq!(service.wait_for_exit(), 0);
    };
    stop(serve());
    assert_eq!(world.processes(), [0; 0]);
    let service = serve();
    let session = start_idle(&world, "s");
    stop(service);
    let _service = serve();
    assert!(world.session("s").pid == session.pid && process::is_alive(session.pid.unwrap()));

    world.ok(&["uninstall"]);
    assert!(world.read("tmp/systemctl").ends_with("--user disable --now fm.service\n--user daemon-reload\n"));
}

#[test]
fn after_init_plain_claude_is_observed() {
    let world = desktop().with_claude();
    world.ok(&["init"]);
    world.ok(&["daemon", "start"]);
    let mut terminal = Terminal::spawn(world.command("claude"), LARGE);
    complete_turn(&terminal, "alpha");
    let row = wait_for("an idle session", || {
        let rows: Vec<Value> = world.json(&["ls", "--json"]);
        (rows.len() == 1 && rows[0]["state"] == "idle" && rows[0]["doing"] == "alphaalpha")
            .then(|| rows[0].clone())
    });
    assert_eq!((&row["kind"], &row["pid"]), (&json!("observed"), &json!(terminal.pid())));
    submit(&terminal, "/exit");
    assert_eq!(terminal.wait_for_exit(), 0);
    wait_for_end(&world, row["id"].as_str().unwrap());
}

#[test]
fn after_init_a_managed_session_counts_each_event_once() {
    let world = desktop().with_claude();
    world.ok(&["init"]);
    let mut terminal = world.terminal(&["claude"], LARGE);
    complete_turn(&terminal, "alpha");
    submit(&terminal, "/exit");
    assert_eq!(terminal.wait_for_exit(), 0);
    let hooks = || -> Vec<Value> {
        let events: Vec<Value> = world.json(&["events", "--json"]);
        events.iter().filter(|event| event["kind"] == "hook").map(|event| event["name"].clone()).collect()
    };
    wait_until("the last event", || hooks().contains(&json!("SessionEnd")));
    for name in ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"] {
        assert_eq!(hooks().iter().filter(|&seen| seen == name).count(), 1, "{name} in {:?}", hooks());
    }
    assert_eq!(world.sessions().len(), 1);
}
