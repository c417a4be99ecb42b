//! One scene as it is recorded: a Claude Code in a terminal, and all that it tells at each named moment.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Map;
use testkit::{Replies, Screen, Size, Terminal, Value, World, claude_code, json, scripted};

use super::steady;
use crate::wait;

/// A moment is taken once nothing has changed for this long. Claude Code then takes keys again, too.
const QUIET: Duration = Duration::from_millis(1500);
const PATIENCE: Duration = Duration::from_secs(30);
const STATUS: &str = "\x1b]7501;";

pub struct Take {
    terminal: Option<Terminal>,
    pub world: World,
    /// Added to the settings of the next start.
    pub settings: Value,
    moments: Map<String, Value>,
    hooks_taken: usize,
}

/// Claude Code runs bare here, so the world's `fm` need not exist.
pub fn world() -> World {
    World::new("unused").with_claude()
}

/// Claude Code sends this file with the first prompt, which keeps the script off the screen.
pub fn direct(world: &World, steps: Value) {
    world.write("repo/CLAUDE.md", scripted("For the scripted model:", steps));
}

impl Take {
    pub fn new() -> Take {
        let mut world = world();
        world.set_env(claude::NO_AGENT_VIEW, "1");
        // A hook prints what a scene has left for its event, once.
        let hook = r#"payload=$(cat); cd "$HOME/.."; printf '%s\n' "$payload" >> hooks; env > hook-variables
            case $payload in *'"PermissionRequest"'*) [ ! -e decision ] || { cat decision; rm decision; }; esac"#;
        world.script("hook", hook);
        world.script("line", r#"cd "$HOME/.."; cat > line.$$ && mv line.$$ line"#);
        let settings = json!({
            "hooks": claude::hooks::settings("hook"), "spinnerTipsEnabled": false, "skipWebFetchPreflight": true,
            "statusLine": {"type": "command", "command": "line"},
        });
        Take { terminal: None, world, settings, moments: Map::new(), hooks_taken: 0 }
    }

    /// Starts Claude Code in a terminal that asks for its status reports.
    pub fn start(&mut self, cols: u16, args: &[&str]) -> Result<()> {
        self.stop();
        let mut claude = self.world.command(self.world.path("bin/claude"));
        claude.arg("--settings").arg(self.world.write("settings.json", self.settings.to_string())).args(args);
        self.terminal = Some(Terminal::spawn_with(claude, Size { rows: 40, cols }, Replies::Off));
        self.until("its queries", |screen| screen.times_received("\x1b[c") > 0)?;
        let terminal = self.terminal();
        terminal.set_replies(Replies::On);
        if terminal.screen(|screen| screen.times_received(STATUS) > 0) {
            terminal.write(format!("{STATUS}?\x1b\\"));
        }
        terminal.write(Screen::DA1_REPLY);
        Ok(())
    }

    /// Starts it, and enters a prompt after which the model plays `steps`.
    pub fn play(&mut self, cols: u16, args: &[&str], steps: Value) -> Result<()> {
        direct(&self.world, steps);
        self.start(cols, args)?;
        self.prompt("go")
    }

    pub fn stop(&mut self) {
        self.terminal = None;
    }

    pub fn prompt(&mut self, text: &str) -> Result<()> {
        self.until("the input box", claude_code::is_idle)?;
        self.settle()?;
        self.terminal().paste(text);
        self.terminal().write("\r");
        Ok(())
    }

    pub fn press(&self, keys: &str) {
        self.terminal().write(keys);
    }

    /// Waits for `text` on the screen and then for quiet, and keeps that moment.
    pub fn moment(&mut self, name: &str, text: &str) -> Result<()> {
        self.until(&format!("{text:?}, for the moment \"{name}\""), |screen| screen.contains(text))?;
        let moment = self.settle().inspect_err(|_| self.keep("stuck", self.look()))?;
        self.hooks_taken += moment["hooks"].as_array().map_or(0, Vec::len);
        self.keep(name, moment);
        Ok(())
    }

    /// Like [`Take::moment`], with the status line's input and the file under `sessions/` as well.
    pub fn whole_moment(&mut self, name: &str, text: &str) -> Result<()> {
        self.moment(name, text)?;
        let presence = format!("home/.claude/sessions/{}.json", self.terminal().pid());
        for (key, file) in [("status_line", "line"), ("presence", &presence)] {
            self.moments[name][key] = serde_json::from_str(&self.world.read(file)).unwrap_or_default();
        }
        Ok(())
    }

    /// Ends Claude Code as a person would, and keeps its last hooks and the first conversation's transcript.
    pub fn exit(&mut self) -> Result<()> {
        self.prompt("/exit")?;
        self.terminal.take().expect("a started Claude Code").wait_for_exit();
        let hooks = self.lines("hooks");
        let transcript =
            self.lines(hooks.first().and_then(|it| it["transcript_path"].as_str()).unwrap_or_default());
        self.keep(
            "exit",
            json!({"hooks": hooks[self.hooks_taken..], "transcript": steady::transcript(transcript)}),
        );
        self.hooks_taken = hooks.len();
        Ok(())
    }

    pub fn keep(&mut self, name: &str, value: Value) {
        self.moments.insert(name.to_owned(), value);
    }

    /// The records of a file that has one on each line.
    pub fn lines(&self, file: &str) -> Vec<Value> {
        self.world.read(file).lines().flat_map(serde_json::from_str).collect()
    }

    pub fn finish(self) -> String {
        steady::text(&self.world, self.moments.into()) + "\n"
    }

    fn terminal(&self) -> &Terminal {
        self.terminal.as_ref().expect("a started Claude Code")
    }

    fn until(&mut self, what: &str, condition: impl Fn(&Screen) -> bool) -> Result<()> {
        let start = Instant::now();
        while !self.terminal().screen(&condition) {
            if start.elapsed() > PATIENCE {
                self.keep("stuck", self.look());
                bail!("gave up waiting for {what}");
            }
            wait::sleep(Duration::from_millis(20))?;
        }
        Ok(())
    }

    /// The dot before a tool that waits blinks. It is kept lit.
    fn settle(&self) -> Result<Value> {
        let (mut last, mut since, mut best) = (String::new(), Instant::now(), Value::Null);
        let dots = |look: &Value| look.to_string().matches('●').count();
        wait::until("Claude Code to come to rest", || {
            wait::sleep(Duration::from_millis(100))?;
            let look = self.look();
            let now = steady::text(&self.world, json!([look, self.lines("line")])).replace('●', " ");
            if now != last {
                (last, since, best) = (now, Instant::now(), look);
            } else if dots(&look) >= dots(&best) {
                best = look;
            }
            Ok(since.elapsed() > QUIET)
        })?;
        Ok(best)
    }

    fn look(&self) -> Value {
        let mut hooks = self.lines("hooks").split_off(self.hooks_taken);
        // A subagent's come at no fixed place among the session's own.
        hooks.sort_by_key(|it| it["agent_id"].is_string());
        self.terminal().screen(|it| json!({"screen": rows(it), "status": statuses(it), "hooks": hooks}))
    }
}

/// With dim text between `⟦` and `⟧`, and `‸` before the cursor's cell.
fn rows(screen: &Screen) -> Vec<String> {
    let mut rows = Vec::new();
    for (row, cells) in screen.appearance().cells.iter().enumerate() {
        let (mut text, mut is_dim) = (String::new(), false);
        for (col, cell) in cells.iter().enumerate() {
            // A space looks the same either way, and may or may not have been drawn.
            if cell.text != " " && cell.dim != is_dim {
                is_dim = cell.dim;
                text.push(if is_dim { '⟦' } else { '⟧' });
            }
            if screen.cursor() == (row as u16, col as u16) {
                text.push('‸');
            }
            text += &cell.text;
        }
        rows.push(text.trim_end_matches(' ').to_owned() + if is_dim { "⟧" } else { "" });
    }
    rows
}

/// The newest report for the session, and for each subagent or shell that has not been cleared.
fn statuses(screen: &Screen) -> Vec<String> {
    let output = String::from_utf8_lossy(screen.raw());
    let reports = output.split(STATUS).skip(1).filter_map(|it| it.split(['\x07', '\x1b']).next());
    let by_id: BTreeMap<_, _> =
        reports.map(|it| (it.split(':').find(|it| it.starts_with("id=")), it)).collect();
    by_id.into_values().filter(|it| *it != "?" && !it.contains("state=clear")).map(readable).collect()
}

/// With its message decoded, and last.
fn readable(report: &str) -> String {
    let (messages, fields): (Vec<_>, Vec<_>) = report.split(':').partition(|it| it.starts_with("msg="));
    let messages = messages.iter().flat_map(|it| BASE64_STANDARD.decode(&it["msg=".len()..]));
    fields.join(":") + &String::from_iter(messages.map(|it| format!(":msg={}", String::from_utf8_lossy(&it))))
}
