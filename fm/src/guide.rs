//! Finding the command that is wanted: the overall help by topic, and tips for wrong usage.

use std::ffi::OsString;

use clap::Command;
use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use fleet::text::printable;

/// Every command, once.
const TOPICS: [(&str, &str); 8] = [
    (
        "Sessions",
        "claude new run ls attach send wait stop keys messages rename park resume relaunch kill rm adopt",
    ),
    ("Requests", "inbox allow deny answer rules tier audit"),
    ("Looking", "diff screen logs transcript search events explain cost seen quiet"),
    ("Teams", "lead orders order tasks task train navi checklist nudges image"),
    ("Projects", "repos memory decisions secret skill role"),
    ("Automations and spending", "auto budget usage"),
    ("Other machines and programs", "host token mcp tool"),
    ("Setting up", "init doctor config status daemon gc completions uninstall help"),
];

/// What people type, and what it may stand for here.
const OTHER_WORDS: &[(&str, &[&str])] = &[
    ("list", &["ls", ""]),
    ("ls", &["", "get"]),
    ("show", &["", "get", "screen"]),
    ("ps", &["ls"]),
    ("sessions", &["ls"]),
    ("board", &[""]),
    ("start", &["new"]),
    ("create", &["add", "new"]),
    ("install", &["add"]),
    ("add", &["set"]),
    ("remove", &["rm"]),
    ("delete", &["rm"]),
    ("approve", &["allow"]),
    ("reject", &["deny"]),
    ("requests", &["inbox"]),
    ("settings", &["config"]),
    ("reset", &["unset"]),
    ("version", &["--version"]),
    ("-v", &["--version"]),
    ("order", &["orders"]),
    ("orders", &["order"]),
    ("task", &["tasks"]),
    ("tasks", &["task"]),
    ("automation", &["auto"]),
    ("automations", &["auto"]),
    ("merge", &["train add"]),
    ("finish", &["train add"]),
    ("order finish", &["train add"]),
    ("daemon status", &["status"]),
    ("restart", &["relaunch", "daemon restart"]),
];

/// By the name of an argument's value.
const LISTERS: [(&str, &str); 7] = [
    ("<SESSION", "ls"),
    ("<REQUEST", "inbox"),
    ("<ORDER", "orders"),
    ("<TASK", "tasks"),
    ("<CHANGE", "train"),
    ("<AUTOMATION", "auto"),
    ("<IMAGE", "image"),
];

/// A longer line gets no tip.
const MAX_WORDS: usize = 100;

/// Has the help of `fm`, which is built, list its commands under their topics.
pub fn by_topic(fm: Command) -> Command {
    let topic = |(heading, names): (&'static str, &'static str)| {
        let line = |name: &'static str| {
            Command::new(name)
                .about(fm.find_subcommand(name).and_then(Command::get_about).cloned().unwrap_or_default())
        };
        let list =
            Command::new("fm").subcommands(names.split(' ').map(line)).subcommand_help_heading(heading);
        let list = list.disable_help_flag(true).disable_help_subcommand(true).max_term_width(100);
        format!("{}\n", list.help_template("{all-args}").render_help().ansi())
    };
    let (topics, header) = (TOPICS.map(topic).concat(), *fm.get_styles().get_header());
    fm.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{topics}{header}Options:{header:#}\n{{options}}"
    ))
}

/// Adds what was probably meant, or where to find what is missing. `args` start with the program's name.
pub fn with_tip(args: &[OsString], mut error: clap::Error) -> clap::Error {
    if let Some(tip) = tip(args, &error) {
        for guess in [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg] {
            error.remove(guess);
        }
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![StyledStr::from(tip)]));
    }
    error
}

fn tip(args: &[OsString], error: &clap::Error) -> Option<String> {
    let words: Vec<&str> = args.iter().skip(1).map(|it| it.to_str()).collect::<Option<_>>()?;
    match error.kind() {
        ErrorKind::MissingRequiredArgument => {
            let missing = error.get(ContextKind::InvalidArg)?.to_string();
            let (_, lister) = LISTERS.into_iter().find(|it| missing.starts_with(it.0))?;
            Some(format!("`fm {lister}` lists them"))
        }
        // A tip repeats the line, which here may hold a secret.
        _ if words.len() > MAX_WORDS || words.iter().any(|it| ["answer", "secret"].contains(it)) => None,
        _ if words.first()?.starts_with("--host") => None,
        ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument | ErrorKind::ValueValidation => {
            // Only where clap sees no slip of the fingers.
            let is_name = error.get(ContextKind::SuggestedSubcommand).is_none();
            let has_more_words = error.kind() != ErrorKind::ValueValidation;
            let lines = reworded(&words).chain(shown(&words).filter(|_| is_name));
            let lines = lines.chain(quoted(&words).filter(|_| has_more_words));
            let meant = lines.into_iter().find(|it| is_right(it))?;
            Some(format!(
                "did you mean `{}`?",
                printable(format!("fm {}", shell_words::join(meant)).trim_end())
            ))
        }
        _ => None,
    }
}

fn is_right(words: &[String]) -> bool {
    let read = crate::command().try_get_matches_from(["fm"].into_iter().chain(words.iter().map(|it| &**it)));
    read.map_or_else(|error| error.kind() == ErrorKind::DisplayVersion, |_| true)
}

fn line(parts: [&[&str]; 3]) -> Vec<String> {
    parts.concat().into_iter().map(String::from).collect()
}

/// With other words for its command or its subcommand.
fn reworded<'a>(words: &'a [&'a str]) -> impl Iterator<Item = Vec<String>> + 'a {
    [0..2, 1..2, 0..1].into_iter().flat_map(move |range| {
        let typed = words.get(range.clone()).map(|it| it.join(" "));
        let ours = OTHER_WORDS.iter().find(|it| Some(it.0) == typed.as_deref()).map_or(&[][..], |it| it.1);
        ours.iter().map(move |ours| {
            line([&words[..range.start], &Vec::from_iter(ours.split_whitespace()), &words[range.end..]])
        })
    })
}

/// With `show` before a name that stands where a subcommand should.
fn shown(words: &[&str]) -> Option<Vec<String>> {
    words.split_at_checked(1).map(|(command, rest)| line([command, &["show"], rest]))
}

/// With a run of words as one argument, the shortest first.
fn quoted<'a>(words: &'a [&'a str]) -> impl Iterator<Item = Vec<String>> + 'a {
    (1..words.len()).rev().filter_map(move |start| {
        let end = start + words[start..].iter().take_while(|it| !it.starts_with('-')).count();
        (end > start + 1).then(|| line([&words[..start], &[&words[start..end].join(" ")], &words[end..]]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_help_has_every_command_under_one_topic() {
        let mut fm = crate::command();
        fm.build();
        let mut names = Vec::from_iter(fm.get_subcommands().map(|it| it.get_name().to_owned()));
        let mut listed = Vec::from_iter(TOPICS.iter().flat_map(|it| it.1.split(' ')));
        names.sort();
        listed.sort();
        assert_eq!(listed, names);
        let help = by_topic(fm).render_help().to_string();
        assert!(
            help.contains("\n\nRequests:\n  inbox   List what waits") && help.contains("--host"),
            "{help}"
        );
    }

    #[test]
    fn wrong_usage_gets_a_line_that_is_right() {
        for (typed, tip) in [
            ("send shop add some tests", "`fm send shop 'add some tests'`"),
            ("lead fix the thing -d", "`fm lead 'fix the thing' -d`"),
            ("auto add x --prompt do it --cron @daily", "--prompt 'do it' --cron"),
            ("task T1", "`fm tasks T1`"),
            ("orders close W1", "`fm order close W1`"),
            ("order finish W1", "`fm train add W1`"),
            ("train ls", "`fm train`"),
            ("inbox show Q1", "`fm inbox Q1`"),
            ("config list", "`fm config`"),
            ("auto deps", "`fm auto show deps`"),
            ("auto paues", "'pause'"),
            ("daemon status", "`fm status`"),
            ("board", "`fm`"),
            ("version", "`fm --version`"),
            ("attach", "`fm ls` lists"),
            ("allow", "`fm inbox` lists"),
            ("send shop", ""),
            ("--host box ps", ""),
            ("secret set key two words", ""),
        ] {
            let args = Vec::from_iter(["fm"].into_iter().chain(typed.split(' ')).map(OsString::from));
            let said = with_tip(&args, crate::command().try_get_matches_from(&args).unwrap_err()).to_string();
            assert!(said.contains(tip) && said.contains("tip:") != tip.is_empty(), "{typed}: {said}");
        }
    }
}
