//! `fm doctor`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::SystemTime;

use testkit::{Signal, Value, World, claude_code, json, require};

use crate::setup::{SETTINGS, desktop};
use crate::support::*;

/// A world in which nothing is wrong.
fn healthy() -> World {
    let world = desktop();
    world.script("claude", &format!("echo '{} (Claude Code)'", claude_code::VERSION));
    world
}

struct Findings(Vec<Value>);

/// Also checks what always holds: the exit status follows the problems, and each finding has its fix.
#[track_caller]
fn doctor(world: &World) -> Findings {
    let output = world.run(&["doctor", "--json"]);
    let findings: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(output.code, i32::from(findings.iter().any(|it| it["level"] == "problem")), "{output:#?}");
    assert!(findings.iter().all(|it| it["fix"].is_string() == (it["level"] != "ok")), "{findings:#?}");
    Findings(findings)
}

impl Findings {
    #[track_caller]
    fn has(&self, check: &str, level: &str, text: &str) -> &Findings {
        let is_it =
            |it: &Value| it["check"] == check && it["level"] == level && it.to_string().contains(text);
        assert!(self.0.iter().any(is_it), "no {level} of {check} with {text:?} in {:#}", json!(self.0));
        self
    }
}

#[test]
fn a_fresh_install_has_no_problem_and_deckd_is_not_started() {
    let world = desktop().with_claude();
    let level = if claude_code::version() == claude_code::VERSION { "ok" } else { "advice" };
    doctor(&world).has("claude", level, claude_code::version()).has("hooks", "advice", "fm init");
    assert_contains(&world.ok(&["doctor"]), "fix: run `fm init`");
    assert!(world.processes().is_empty() && !world.fm_home().exists());

    world.ok(&["init", "--alias", "--service"]);
    world.ok(&["daemon", "start"]);
    let findings = doctor(&world);
    for check in ["git", "settings", "data", "deckd", "hooks", "alias", "service"] {
        findings.has(check, "ok", "");
    }
}

#[test]
fn claude_code_is_missing_broken_or_untested() {
    let world = desktop();
    doctor(&world).has("claude", "problem", "npm install");
    world.script("claude", "echo 'no such module' >&2; exit 3");
    doctor(&world).has("claude", "problem", "no such module");
    world.script("claude", "echo '9.9.9 (Claude Code)'");
    doctor(&world).has("claude", "advice", "9.9.9").has("claude", "advice", claude_code::VERSION);
    world.ok(&["doctor"]);
}

#[test]
fn an_old_git_is_found() {
    let world = healthy();
    for (version, level) in
        [("2.30.2", "problem"), ("2.37.1 (Apple Git-137.1)", "advice"), ("2.38.0", "ok"), ("3.0.0", "ok")]
    {
        world.script("git", &format!("echo 'git version {version}'"));
        doctor(&world).has("git", level, version);
    }
}

#[test]
fn faults_in_claudes_settings_are_found() {
    let world = healthy();
    world.ok(&["init"]);
    let good = world.read(SETTINGS);
    for (text, level, finding) in [
        ("{\"a\":1,}".to_owned(), "problem", "line 1 column 8"),
        (good.replacen('{', "{\"disableAllHooks\":true,", 1), "problem", "disableAllHooks"),
        (good.replace("\"Stop\"", "\"Setup\""), "problem", "incomplete"),
        (good.replace("bin/fm", "bin/old-fm"), "problem", "old-fm, which is gone"),
        (good.replace("--state ", "--state /other"), "advice", "another fm"),
    ] {
        world.write(SETTINGS, text);
        doctor(&world).has("hooks", level, finding);
    }
    world.ok(&["init"]);
    assert_eq!(world.read(SETTINGS), good);
}

#[test]
fn faults_in_fms_own_files_are_found() {
    let mut world = healthy();
    world.write("fm/config.toml", "[history\n");
    world.write("fm/store.redb.damaged-20260101-000000000", "");
    (0..1000).for_each(|number| drop(world.write(format!("fm/spool/{number}"), "")));
    doctor(&world).has("settings", "problem", "line 1").has("store", "advice", "damaged-2026").has(
        "spool",
        "advice",
        "1000 hook",
    );

    world.set_env("FM_HOME", world.path("fm/config.toml/below"));
    doctor(&world).has("data", "problem", "config.toml is not a folder");
}

#[test]
fn a_replaced_program_and_a_faulty_service_are_found() {
    let world = healthy();
    world.install(FM.as_ref(), "fm");
    world.ok(&["init", "--service"]);
    world.ok(&["daemon", "start"]);
    world.install(FM.as_ref(), "fm");
    world.write("tmp/fail-is-enabled", "");
    doctor(&world).has("deckd", "advice", "fm daemon restart").has("service", "advice", "not enabled");
    fs::remove_file(world.path("tmp/fail-is-failed")).unwrap();
    doctor(&world).has("service", "problem", "journalctl");
}

#[test]
fn nothing_that_hangs_holds_it_up() {
    let world = healthy();
    world.script("claude", "sleep 3600");
    world.ok(&["daemon", "start"]);
    let before = world.processes();
    world.signal(world.status().server_pid, Signal::STOP);
    File::open(world.write("fm/spool/old", "")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    doctor(&world).has("claude", "problem", "did not answer").has("deckd", "problem", "did not answer").has(
        "spool",
        "problem",
        "not taking",
    );
    assert_eq!(world.processes(), before);
}

#[test]
fn popups_are_checked_on_the_bus_that_deckd_has() {
    if !require("dbus-daemon") {
        return;
    }
    let mut world = healthy();
    world.ok(&["daemon", "start"]);
    let name = "org.freedesktop.Notifications";
    world.write(
        format!("services/{name}.service"),
        format!("[D-BUS Service]\nName={name}\nExec=/bin/false\n"),
    );
    let config = format!(
        "<busconfig><listen>unix:dir={}</listen><servicedir>{}</servicedir><policy context='default'>\
         <allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>",
        world.path("tmp").display(),
        world.path("services").display()
    );
    let mut bus = world.command("dbus-daemon");
    bus.args(["--print-address", "--config-file"]).arg(world.write("bus.conf", config));
    let mut bus = bus.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(bus.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    world.set_env("DBUS_SESSION_BUS_ADDRESS", &address);

    doctor(&world).has("popups", "advice", "deckd has no D-Bus session");
    world.ok(&["daemon", "stop"]);
    world.ok(&["daemon", "start"]);
    doctor(&world).has("popups", "ok", &address);
    bus.kill().and_then(|()| bus.wait()).unwrap();
}
