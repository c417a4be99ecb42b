//! An automation's definition: each key defined once in [`ALL`], and read from or written into TOML text.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use toml_edit::Value;

use super::{Mistake, Setting, agents, document, dollars, list, profile, read_table, switch, words};
use crate::automation::AutomationId;
use crate::automation::schedule::{Schedule, find_zone, parse_cron};
use crate::message::clean;
use crate::tools::{is_key, is_variable};

pub const MAX_BYTES: usize = 64 << 10;
const MAX_NAME_CHARS: usize = 80;
const MAX_PROMPT_CHARS: usize = 8000;
const MAX_LISTED: usize = 100;

/// It is stored as JSON, so a new field needs a default. Empty is none, and zero no limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Definition {
    pub name: String,
    pub prompt: String,
    pub cron: String,
    pub tz: String,
    pub terms: Terms,
    pub daily_usd: f64,
    pub monthly_usd: f64,
    pub stop_at: String,
    pub stop_runs: u32,
    pub stops_when_done: bool,
}

/// What holds for one run's order, from its start to its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub plan_gate: bool,
    pub profile: String,
    /// Permission rules in Claude Code's syntax.
    pub tools: Vec<String>,
    /// Each a variable's name and a secret's key.
    pub secrets: Vec<(String, String)>,
    pub hosts: Vec<String>,
    pub sandbox: bool,
    pub run_usd: f64,
}

impl Default for Definition {
    fn default() -> Definition {
        let (name, prompt, cron, terms, stop_at, stop_runs, stops_when_done) = Default::default();
        let (tz, daily_usd, monthly_usd) = ("UTC".into(), 5.0, 50.0);
        Definition {
            name,
            prompt,
            cron,
            tz,
            terms,
            daily_usd,
            monthly_usd,
            stop_at,
            stop_runs,
            stops_when_done,
        }
    }
}

pub const ALL: &[Setting<Definition>] = &[
    Setting {
        key: "name",
        help: "What you call it.",
        get: |it| it.name.as_str().into(),
        set: |it, text| name(text).map(|name| it.name = name),
    },
    Setting {
        key: "prompt",
        help: "The order that each run gives the project's lead.",
        get: |it| it.prompt.as_str().into(),
        set: |it, text| bounded(text, MAX_PROMPT_CHARS).map(|prompt| it.prompt = prompt),
    },
    Setting {
        key: "plan_gate",
        help: "Whether each run's writers wait until you have approved its plan.",
        get: |it| it.terms.plan_gate.into(),
        set: |it, text| switch(text).map(|on| it.terms.plan_gate = on),
    },
    Setting {
        key: "profile",
        help: "The profile of its tasks, such as `standard`. If empty, the lead chooses.",
        get: |it| it.terms.profile.as_str().into(),
        set: |it, text| unless_blank(text, profile::name).map(|name| it.terms.profile = name),
    },
    Setting {
        key: "tools",
        help: "What its tasks may do unasked beyond the project's rules, such as `Bash(npm update *)`.",
        get: |it| list(&it.terms.tools),
        set: |it, text| agents::rules(text).and_then(few).map(|rules| it.terms.tools = rules),
    },
    Setting {
        key: "secrets",
        help: "The project's secrets that its writers get, and can print, each as `NPM_TOKEN=npm.token`.",
        get: |it| list(it.terms.secrets.iter().map(|(name, key)| format!("{name}={key}"))),
        set: |it, text| each(text, secret).map(|secrets| it.terms.secrets = secrets),
    },
    Setting {
        key: "hosts",
        help: "The hosts that its tasks may reach, such as `*.npmjs.org`. Naming one turns the sandbox on.",
        get: |it| list(&it.terms.hosts),
        set: |it, text| each(text, host).map(|hosts| it.terms.hosts = hosts),
    },
    Setting {
        key: "sandbox",
        help: "Whether its tasks' commands run in Claude Code's sandbox even with no hosts, and so with no network.",
        get: |it| it.terms.sandbox.into(),
        set: |it, text| switch(text).map(|on| it.terms.sandbox = on),
    },
    Setting {
        key: "schedule.cron",
        help: "When it runs: minute, hour, day, month and weekday, such as `0 9 * * 1-5`. If empty, only when triggered.",
        get: |it| it.cron.as_str().into(),
        set: |it, text| {
            unless_blank(text, |text| parse_cron(text).map(|_| text.into())).map(|cron| it.cron = cron)
        },
    },
    Setting {
        key: "schedule.tz",
        help: "The IANA time zone of the schedule and of `stop.at`.",
        get: |it| it.tz.as_str().into(),
        set: |it, text| find_zone(text.trim()).map(|zone| it.tz = zone.iana_name().unwrap_or("UTC").into()),
    },
    Setting {
        key: "budget.daily_usd",
        help: "What it may spend in a day. 0 is no limit.",
        get: |it| super::number(it.daily_usd),
        set: |it, text| dollars(text).map(|usd| it.daily_usd = usd),
    },
    Setting {
        key: "budget.monthly_usd",
        help: "What it may spend in a month. 0 is no limit.",
        get: |it| super::number(it.monthly_usd),
        set: |it, text| dollars(text).map(|usd| it.monthly_usd = usd),
    },
    Setting {
        key: "budget.order_usd",
        help: "What one run may spend. With 0, the project's cap for an order holds.",
        get: |it| super::number(it.terms.run_usd),
        set: |it, text| dollars(text).map(|usd| it.terms.run_usd = usd),
    },
    Setting {
        key: "stop.at",
        help: "The last day on which it runs, such as `2027-03-31`, or a time such as `2027-03-31 18:00`.",
        get: |it| it.stop_at.as_str().into(),
        set: |it, text| {
            unless_blank(text, |text| moment(text, TimeZone::UTC).map(|_| text.into()))
                .map(|at| it.stop_at = at)
        },
    },
    Setting {
        key: "stop.runs",
        help: "How many runs it makes in all. Those that are skipped do not count. 0 is no limit.",
        get: |it| i64::from(it.stop_runs).into(),
        set: |it, text| {
            text.trim().parse().map(|runs| it.stop_runs = runs).map_err(|_| "use a whole number".into())
        },
    },
    Setting {
        key: "stop.when_done",
        help: "Whether it stops once a run's lead says that nothing is left to do.",
        get: |it| it.stops_when_done.into(),
        set: |it, text| switch(text).map(|on| it.stops_when_done = on),
    },
];

fn unless_blank(text: &str, read: impl FnOnce(&str) -> Result<String, String>) -> Result<String, String> {
    if text.trim().is_empty() { Ok(String::new()) } else { read(text.trim()) }
}

fn bounded(text: &str, max: usize) -> Result<String, String> {
    if text.trim().is_empty() {
        return Err("write something between the quotes".into());
    }
    let text = clean(text).map_err(|error| error.to_string())?;
    if text.chars().count() > max {
        Err(format!("the limit is {max} characters"))
    } else {
        Ok(text.trim().into())
    }
}

fn name(text: &str) -> Result<String, String> {
    match bounded(text, MAX_NAME_CHARS)? {
        name if name.contains('\n') => Err("give one line".into()),
        name if AutomationId::spelled(&name).is_some() => {
            Err("that would be taken for an id; choose another".into())
        }
        name => Ok(name),
    }
}

fn few<T>(all: Vec<T>) -> Result<Vec<T>, String> {
    if all.len() > MAX_LISTED { Err(format!("the limit is {MAX_LISTED}")) } else { Ok(all) }
}

fn each<T>(text: &str, read: fn(&str) -> Result<T, String>) -> Result<Vec<T>, String> {
    few(words(text)?)?.iter().map(|it| read(it)).collect()
}

fn secret(text: &str) -> Result<(String, String), String> {
    let pair = text.split_once('=').filter(|(name, key)| is_variable(name) && is_key(key));
    let pair = pair.map(|(name, key)| (name.to_owned(), key.to_owned()));
    pair.ok_or("write each as VARIABLE=key, with a key from `fm secret ls` and never its value".into())
}

fn host(text: &str) -> Result<String, String> {
    let is_label = |it: &str| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    match text.strip_prefix("*.").unwrap_or(text).split('.').all(is_label) {
        true => Ok(text.to_ascii_lowercase()),
        false => Err("give names such as github.com or *.npmjs.org, with no scheme, port or path".into()),
    }
}

/// The end of a day, or a time.
fn moment(text: &str, zone: TimeZone) -> Result<Timestamp, String> {
    let civil = match text.contains(':') {
        true => text.parse::<DateTime>(),
        false => text.parse::<Date>().map(|day| day.at(23, 59, 59, 0)),
    };
    let at = text.parse().or_else(|_| zone.to_timestamp(civil?));
    at.map_err(|_| "give a day such as 2027-03-31, or a time such as 2027-03-31 18:00".into())
}

pub fn find(key: &str) -> Result<&'static Setting<Definition>, Mistake> {
    Setting::among(ALL, key, "fm auto set --help")
}

/// `text` with one key changed, and its comments as they were.
pub fn edit(text: &str, key: &str, value: &str) -> Result<String, Mistake> {
    super::editing::edit_under(&[], text, find(key)?, value)
}

impl Definition {
    pub fn parse(text: &str) -> Result<Definition, Mistake> {
        let mistake = |message| Mistake { line: None, message };
        if text.len() > MAX_BYTES {
            return Err(mistake(format!("the definition is over the limit of {} KB", MAX_BYTES >> 10)));
        }
        let it: Definition = read_table(document(text)?.as_table(), text, find)?;
        match [("name", it.name.len()), ("prompt", it.prompt.len())].into_iter().find(|(_, len)| *len == 0) {
            Some((key, _)) => {
                Err(mistake(format!("{key} is missing; add a line {key} = \"…\" above the first [table]")))
            }
            None => Ok(it),
        }
    }

    /// Every key at its default, under its help.
    pub fn template() -> String {
        let (mut text, mut table) = (String::new(), "");
        for setting in ALL {
            let (own, name) = setting.key.split_once('.').unwrap_or(("", setting.key));
            if std::mem::replace(&mut table, own) != own {
                text += &format!("\n[{own}]\n");
            }
            let value: Value = (setting.get)(&Definition::default());
            text += &format!("# {}\n{name} = {value}\n", setting.help.replace('`', ""));
        }
        text
    }

    /// An error if its zone has left this machine.
    pub fn schedule(&self) -> Result<Option<Schedule>, String> {
        (!self.cron.is_empty()).then(|| Schedule::new(&self.cron, &self.tz)).transpose()
    }

    pub fn stops_at(&self) -> Option<Timestamp> {
        (!self.stop_at.is_empty())
            .then(|| moment(&self.stop_at, find_zone(&self.tz).unwrap_or(TimeZone::UTC)).ok())?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEAST: &str = "name = 'deps'\nprompt = 'Update'\n";

    #[test]
    fn the_template_has_the_defaults_and_an_edit_keeps_its_comments() {
        let text = edit(&edit(&Definition::template(), "name", "deps").unwrap(), "prompt", "Update").unwrap();
        assert_eq!(Definition::parse(&text), Definition::parse(LEAST));
        assert!(text.starts_with("# What you call it.\nname = \"deps\"\n"), "{text}");
    }

    #[test]
    fn a_day_lasts_to_its_end_in_the_definitions_zone() {
        for (at, utc) in [
            ("2027-03-31", "2027-03-31T21:59:59Z"),
            ("'2027-01-31 18:00'", "2027-01-31T17:00:00Z"),
            ("2027-01-31T18:00:00Z", "2027-01-31T18:00:00Z"),
        ] {
            let text = format!("{LEAST}Schedule.TZ = 'europe/berlin'\r\nstop.at = {at}");
            assert_eq!(Definition::parse(&text).unwrap().stops_at(), utc.parse().ok());
        }
    }

    #[test]
    fn a_mistake_names_its_line_and_the_fix() {
        for (line, why) in [
            ("schedule.cron = '0 0 9 * * *'", "give minute, hour"),
            ("schedule.cron = '0 9 31 2 *'", "no day is like that"),
            ("schedule.tz = 'Berlin'", "such as Europe/Berlin"),
            ("cron = '@daily'", "did you mean schedule.cron?"),
            ("budget.daily_usd = -1", "dollars"),
            ("hosts = ['https://a.org/']", "no scheme"),
            ("secrets = ['token']", "VARIABLE=key"),
            ("stop.at = 'Friday'", "give a day"),
        ] {
            let mistake = Definition::parse(&format!("{LEAST}{line}")).unwrap_err();
            assert!(mistake.line == Some(3) && mistake.message.contains(why), "{mistake}");
        }
        assert!(Definition::parse("name = 'x'").unwrap_err().message.starts_with("prompt is missing"));
        assert!(Definition::parse("name = ''").unwrap_err().message.ends_with("between the quotes"));
    }
}
