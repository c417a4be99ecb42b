//! The settings: each defined once in [`ALL`], and read from or written into TOML text.

pub mod agents;
pub mod automation;
mod editing;
mod general;
pub mod profile;
pub mod project;
pub mod train;

use jiff::SignedDuration;
use terminal::Prefix;
use toml_edit::{Document, Item, TableLike, Value};

pub use self::editing::{edit, unset};
pub use self::general::ALL;
pub use self::profile::Profile;
use crate::actions::Keymap;
use crate::notices::Style;
use crate::text::{printable, shorten};

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub projects: project::Projects,
    pub prefix: Prefix,
    /// The person's own.
    pub profiles: Vec<Profile>,
    pub lead_profile: String,
    /// The program that is Claude Code, and its first arguments. Never empty.
    pub claude_command: Vec<String>,
    pub history_max_mb: u32,
    pub history_days: u32,
    pub program_status: bool,
    /// Zero is never, here and for the reminder.
    pub park_after: SignedDuration,
    pub notify_popup: bool,
    pub notify_terminal: Style,
    pub notify_command: String,
    pub notify_grace: SignedDuration,
    pub notify_remind: SignedDuration,
    pub guard: bool,
    pub board_ascii: bool,
    pub board_keys: Keymap,
    pub board_mouse: bool,
    pub scan_root: String,
    /// Zero is never.
    pub offer_rule_after: u32,
    /// Zero is what the machine fits.
    pub max_agents: u32,
    /// On all hosts together. Zero is no limit.
    pub fleet_max_agents: u32,
    pub agent_disk_gb: u32,
    pub budget: Budget,
    /// Zero is never.
    pub breaker_wakes: u32,
    pub keep_awake: bool,
    pub usage_continues_own: bool,
    pub usage_reserve_percent: u32,
    pub web_listen: std::net::SocketAddr,
}

/// In US dollars. Zero is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub daily_usd: f64,
    pub monthly_usd: f64,
    pub order_usd: f64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            projects: project::Projects::new(),
            prefix: Prefix::DEFAULT,
            profiles: Vec::new(),
            lead_profile: profile::DEFAULT.into(),
            claude_command: vec!["claude".into()],
            history_max_mb: 256,
            history_days: 30,
            program_status: true,
            park_after: SignedDuration::ZERO,
            notify_popup: true,
            notify_terminal: Style::Auto,
            notify_command: String::new(),
            notify_grace: SignedDuration::from_secs(3),
            notify_remind: SignedDuration::from_mins(10),
            guard: false,
            board_ascii: false,
            board_keys: Keymap::default(),
            board_mouse: true,
            scan_root: "~".into(),
            offer_rule_after: 5,
            max_agents: 0,
            fleet_max_agents: 0,
            agent_disk_gb: 5,
            budget: Budget::default(),
            breaker_wakes: 30,
            keep_awake: false,
            usage_continues_own: false,
            usage_reserve_percent: 0,
            web_listen: ([127, 0, 0, 1], 7316).into(),
        }
    }
}

/// One field of [`Settings`], or of a [`project::Project`].
pub struct Setting<Of = Settings> {
    /// `section.name`, or a name alone.
    pub key: &'static str,
    pub help: &'static str,
    get: fn(&Of) -> Value,
    set: fn(&mut Of, &str) -> Result<(), String>,
}

fn switch(text: &str) -> Result<bool, String> {
    match &*normal(text) {
        "true" | "on" | "yes" => Ok(true),
        "false" | "off" | "no" => Ok(false),
        _ => Err("use true or false".into()),
    }
}

/// A list: an array in the file, or words quoted as for a shell.
fn words(text: &str) -> Result<Vec<String>, String> {
    shell_words::split(text).map_err(|error| error.to_string())
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> Value {
    items.into_iter().map(|it| it.to_string()).collect()
}

/// A number of units of this many seconds.
fn duration(text: &str, unit: u8) -> Result<SignedDuration, String> {
    let number = text.trim().parse::<f64>().ok().filter(|number| (0.0..=1e6).contains(number));
    number
        .map(|number| SignedDuration::from_secs_f64(number * f64::from(unit)))
        .ok_or("use a number from 0 to 1000000".into())
}

fn amount(time: SignedDuration, unit: u8) -> Value {
    number(time.as_secs_f64() / f64::from(unit))
}

fn number(number: f64) -> Value {
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}

pub(crate) fn dollars(text: &str) -> Result<f64, String> {
    let amount = text.trim().trim_start_matches('$').parse().ok().filter(|it| (0.0..=1e6).contains(it));
    amount.ok_or("use a number of dollars, such as 5 or 0.5, or 0 for no limit".into())
}

/// Zero is the caller's to explain.
fn count(text: &str) -> Result<u32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| *number <= 1000)
        .ok_or("use a whole number from 0 to 1000".into())
}

fn whole_number(text: &str, max: u32) -> Result<u32, String> {
    let number = text.trim().parse().ok().filter(|number| (1..=max).contains(number));
    number.ok_or_else(|| format!("use a whole number from 1 to {max}"))
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .line.map(|line| format!("line {line}: ")).unwrap_or_default(), printable(.message))]
pub struct Mistake {
    pub line: Option<usize>,
    pub message: String,
}

impl Mistake {
    /// On the line of `text` that has the byte at `offset`.
    pub fn at(text: &str, offset: usize, message: String) -> Mistake {
        Mistake { line: Some(line_at(text, offset)), message }
    }
}

impl Setting {
    /// The setting with this key, in any letter case and with `-` for `_`.
    pub fn find(key: &str) -> Result<&'static Setting, Mistake> {
        Setting::among(ALL, key, "fm config get").map_err(|mistake| match project::find(key) {
            Ok(_) => Mistake { line: None, message: format!("{key} belongs to a project; {}", project::HOW) },
            Err(near) if !mistake.message.ends_with('?') && near.message.ends_with('?') => Mistake {
                line: None,
                message: format!("{} That belongs to a project; {}", near.message, project::HOW),
            },
            Err(_) => mistake,
        })
    }
}

impl<Of> Setting<Of> {
    /// `lister` is the command that lists `all`.
    fn among<'a>(all: &'a [Self], key: &str, lister: &str) -> Result<&'a Self, Mistake> {
        // No setting is nearly this long. More would only slow the search for a near one, and fill the message.
        let key = shorten(key, 80);
        let wanted = normal(&key);
        all.iter().find(|setting| setting.key == wanted).ok_or_else(|| {
            let name = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
            let near = all.iter().find(|it| {
                strsim::damerau_levenshtein(it.key, &wanted) <= 3 || name(it.key) == name(&wanted)
            });
            let hint =
                near.map_or(format!("`{lister}` lists them"), |it| format!("did you mean {}?", it.key));
            Mistake { line: None, message: format!("there is no setting {key}; {hint}") }
        })
    }

    /// The value as `fm config set` takes it.
    pub fn text(&self, settings: &Of) -> String {
        text_of(&(self.get)(settings))
    }

    /// The value as it is written in the file.
    pub fn toml(&self, settings: &Of) -> String {
        (self.get)(settings).to_string()
    }

    fn apply(&self, settings: &mut Of, text: &str) -> Result<(), Mistake> {
        (self.set)(settings, text).map_err(|why| Mistake {
            line: None,
            message: format!("{} cannot be \"{text}\": {why}", self.key),
        })
    }
}

fn normal(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Integer(number) => number.value().to_string(),
        Value::Array(words) => shell_words::join(words.iter().map(text_of)),
        other => other.clone().decorated("", "").to_string(),
    }
}

/// A file's bytes as text: UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> Result<String, Mistake> {
    match crate::text::decode(bytes) {
        // Text copied from a web page has no-break spaces, and an old Mac's lines end in CR.
        Ok(text) if text.contains('\n') => Ok(text.replace('\u{a0}', " ")),
        Ok(text) => Ok(text.replace('\u{a0}', " ").replace('\r', "\n")),
        Err(text) => {
            let line = text.find('\u{fffd}').map(|at| line_at(&text, at));
            Err(Mistake { line, message: "this is not UTF-8; save the file as UTF-8".into() })
        }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&b| b == b'\n').count()
}

fn document(text: &str) -> Result<Document<&str>, Mistake> {
    Document::parse(text).map_err(|error| Mistake {
        line: error.span().map(|span| line_at(text, span.start)),
        message: error.message().replace('\n', "; "),
    })
}

impl Settings {
    /// History, events and messages from before this are dropped.
    pub fn oldest_kept(&self, now: jiff::Timestamp) -> jiff::Timestamp {
        now - SignedDuration::from_hours(24 * i64::from(self.history_days))
    }

    pub fn history_max_bytes(&self) -> u64 {
        u64::from(self.history_max_mb) << 20
    }

    pub fn parse(text: &str) -> Result<Settings, Mistake> {
        let mut table = document(text)?.as_table().clone();
        let projects = project::take(&mut table, text)?;
        Ok(Settings { projects, ..read_table(&table, text, Setting::find)? })
    }
}

/// The values in `table`, which is part of `text`, over the defaults.
fn read_table<Of: Default>(
    table: &dyn TableLike,
    text: &str,
    find: fn(&str) -> Result<&'static Setting<Of>, Mistake>,
) -> Result<Of, Mistake> {
    let mut entries = Vec::new();
    collect(table, "", &mut entries);
    let (mut settings, mut seen) = (Of::default(), Vec::new());
    for (key, item, offset) in entries {
        let at_line = |mistake| Mistake { line: offset.map(|offset| line_at(text, offset)), ..mistake };
        let setting = find(&key).map_err(at_line)?;
        if seen.contains(&setting.key) {
            return Err(at_line(Mistake {
                line: None,
                message: format!("{} is set twice; keep one", setting.key),
            }));
        }
        seen.push(setting.key);
        setting.apply(&mut settings, &item.as_value().map(text_of).unwrap_or_default()).map_err(at_line)?;
    }
    Ok(settings)
}

/// Every value under `table`, with its dotted key and where that is in the text.
fn collect<'a>(table: &'a dyn TableLike, prefix: &str, entries: &mut Vec<(String, &'a Item, Option<usize>)>) {
    for (name, item) in table.iter() {
        match item.as_table_like() {
            Some(inner) => collect(inner, &format!("{prefix}{name}."), entries),
            None => entries.push((
                format!("{prefix}{name}"),
                item,
                table.key(name).and_then(|key| key.span()).map(|it| it.start),
            )),
        }
    }
}

/// The page about settings in the manual.
pub fn reference() -> String {
    let projects = include_str!("settings/project.md");
    let automations = "## Automations\n\nEach [automation](automations.md) has a document of its own, which `fm auto edit` opens.\n";
    let [general, project, automation] = [table_of(ALL), table_of(project::ALL), table_of(automation::ALL)];
    format!("{}\n{general}\n{projects}\n{project}\n{automations}\n{automation}", include_str!("settings.md"))
}

fn table_of<Of: Default>(all: &[Setting<Of>]) -> String {
    let row = |it: &Setting<Of>| format!("| `{}` | `{}` | {} |\n", it.key, it.toml(&Of::default()), it.help);
    format!("| Key | Default | Meaning |\n|---|---|---|\n{}", all.iter().map(row).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_can_be_set() {
        fn check<Of: Default>(all: &[Setting<Of>]) {
            for setting in all {
                let (mut values, default) = (Of::default(), setting.text(&Of::default()));
                setting.apply(&mut values, &default).unwrap();
                assert_eq!(setting.text(&values), default);
            }
        }
        check(ALL);
        check(project::ALL);
    }

    #[test]
    fn files_read_alike_however_they_were_saved() {
        let expected = Settings { history_days: 7, prefix: "C-b".parse().unwrap(), ..Settings::default() };
        let utf16: Vec<u8> =
            "\u{feff}history.days=7\nattach.prefix='C-b'".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            &b"[history]\ndays = 7\n[attach]\nprefix = \"C-b\"\n"[..],
            b"\xef\xbb\xbf\r\n[History]\r\n\r\nDAYS = \"7\" # a week\r\n[attach]\r\nprefix = 'ctrl+B'",
            &utf16,
        ] {
            assert_eq!(Settings::parse(&decode(bytes).unwrap()), Ok(expected.clone()));
        }
    }

    #[test]
    fn a_mistake_names_its_line_and_the_fix() {
        for (text, message) in [
            (
                "[history]\n\ndays = 0",
                "line 3: history.days cannot be \"0\": use a whole number from 1 to 36500",
            ),
            ("[history]\ndyas = 3", "line 2: there is no setting history.dyas; did you mean history.days?"),
            ("prefix = 'C-b'", "line 1: there is no setting prefix; did you mean attach.prefix?"),
            ("[history]\ndays = 1\nDays = 2", "line 3: history.days is set twice; keep one"),
            ("# mine\n[history\n", "line 2: "),
            (
                &format!("{} = 1", "k".repeat(9000)),
                &format!("line 1: there is no setting {}…;", "k".repeat(79)),
            ),
        ] {
            let mistake = Settings::parse(text).unwrap_err().to_string();
            assert!(mistake.starts_with(message), "{mistake}");
        }
    }

    #[test]
    fn editing_keeps_everything_else() {
        let days = Setting::find("history.days").unwrap();
        for (before, after) in [
            ("", "[history]\ndays = 9\n"),
            ("# mine\n", "# mine\n[history]\ndays = 9\n"),
            (
                "# top\r\n[History]\r\n# why\r\nDays = 0 # short\r\n",
                "# top\r\n[History]\r\n# why\r\nDays = 9 # short\r\n",
            ),
            ("history.max_mb = 5\n", "history.max_mb = 5\nhistory.days = 9\n"),
        ] {
            assert_eq!(edit(before, days, "9").as_deref(), Ok(after));
        }
        assert!(edit("", days, "soon").is_err() && edit("history = 1", days, "9").is_err());
    }

    #[test]
    fn every_value_shown_can_be_set_again() {
        let settings = Settings::parse("claude.command = ['~/my bin/claude', '--model', 'opus']").unwrap();
        let text = ALL.iter().fold(String::new(), |text, it| edit(&text, it, &it.text(&settings)).unwrap());
        assert_eq!(Settings::parse(&text), Ok(settings));
    }
}
