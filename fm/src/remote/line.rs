//! A command line as clap reads it, but with `box:` allowed before each id, so that only what is an id is taken for one.

use std::ffi::{OsStr, OsString};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};

pub const HOST: &str = "on_host";

pub fn host_option() -> Arg {
    let help = "Do this on that host, or only on this machine with `local`";
    Arg::new(HOST).long("host").value_name("HOST").global(true).help(help).display_order(998)
}

/// What an argument's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Session,
    Request,
    /// Of anything else. With no host, it is this machine's.
    Id,
    Folder,
    Other,
}

fn kind(command: &str, arg: &Arg) -> Kind {
    let name = arg.get_value_names().and_then(<[_]>::first).filter(|_| arg.get_action().takes_values());
    match (command, name.map_or("", |it| it.as_str())) {
        ("new", "TASK") => Kind::Other,
        (_, "SESSION" | "SESSION|CHANGE") => Kind::Session,
        (_, "REQUEST") => Kind::Request,
        (_, "DIR" | "REPO") => Kind::Folder,
        (
            _,
            "MESSAGE" | "TASK" | "ORDER" | "ORDER|TASK" | "TASK|BRANCH" | "CHANGE" | "SUBJECT" | "AUTOMATION"
            | "RUN" | "IMAGE" | "DECISION" | "EDIT" | "CONVERSATION",
        )
        | ("auto hook rm", "ID")
        | ("budget raise", "NAME") => Kind::Id,
        _ => Kind::Other,
    }
}

#[derive(Clone)]
pub struct Given {
    pub arg: Arg,
    pub kind: Kind,
    /// A flag has none.
    pub values: Vec<OsString>,
    /// How many of the command's words come before it.
    depth: usize,
}

#[derive(Clone)]
pub struct Line {
    /// Such as `task add`. It is empty if there is none.
    pub command: String,
    /// Each `--host`.
    pub hosts: Vec<String>,
    pub given: Vec<Given>,
    /// The arguments of `claude`, which are not ours to read.
    pub verbatim: Vec<OsString>,
}

impl Line {
    /// `words` come after the program's name. `None` if they name no command of ours.
    pub fn read(fm: &Command, mut words: &[OsString]) -> Result<Option<Line>, clap::Error> {
        let mut line =
            Line { command: String::new(), hosts: Vec::new(), given: Vec::new(), verbatim: Vec::new() };
        loop {
            let (host, rest) = match words {
                [option, host, rest @ ..] if option == "--host" => (host.to_str(), rest),
                [option, rest @ ..] => (option.to_str().and_then(|it| it.strip_prefix("--host=")), rest),
                [] => return Ok(Some(line)),
            };
            let Some(host) = host else { break };
            line.hosts.push(host.to_owned());
            words = rest;
        }
        let Some(command) = fm.find_subcommand(&words[0]) else { return Ok(None) };
        let name = command.get_name().to_owned();
        if name == "claude" {
            return Ok(Some(Line { command: name, verbatim: words[1..].to_vec(), ..line }));
        }
        let mut command = command.clone().arg(host_option()).bin_name(format!("fm {name}"));
        command.build();
        let mut command = lenient(command, &name);
        let matches = command.try_get_matches_from_mut(words)?;
        line.hosts.extend(matches.get_one::<String>(HOST).cloned());
        line.take(&command, &matches);
        Ok(Some(line))
    }

    fn take(&mut self, command: &Command, matches: &ArgMatches) {
        self.command = format!("{} {}", self.command, command.get_name()).trim_start().to_owned();
        let next = matches.subcommand().and_then(|(name, it)| Some((command.find_subcommand(name)?, it)));
        for arg in command.get_arguments() {
            let id = arg.get_id().as_str();
            // The last command has the global ones too.
            if id == HOST
                || arg.is_global_set() && next.is_some()
                || matches!(arg.get_action(), ArgAction::Help | ArgAction::Version)
                || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            let values = matches.get_raw(id).filter(|_| arg.get_action().takes_values());
            self.given.push(Given {
                arg: arg.clone(),
                kind: kind(&self.command, arg),
                values: values.into_iter().flatten().map(OsStr::to_owned).collect(),
                depth: self.command.split(' ').count(),
            });
        }
        next.into_iter().for_each(|(command, matches)| self.take(command, matches));
    }

    /// What makes the same command, without `--host`.
    pub fn words(&self) -> Vec<OsString> {
        let (mut words, names) = (Vec::new(), Vec::from_iter(self.command.split_whitespace()));
        for (depth, name) in (1..).zip(&names) {
            words.push(name.into());
            let (positional, named): (Vec<_>, Vec<_>) =
                self.given.iter().filter(|it| it.depth == depth).partition(|it| it.arg.is_positional());
            for Given { arg, values, .. } in named {
                let short = || format!("-{}", arg.get_short().unwrap_or_default());
                let option = OsString::from(arg.get_long().map_or_else(short, |it| format!("--{it}")));
                words.extend(values.is_empty().then(|| option.clone()));
                words.extend(values.iter().map(|value| OsString::from_iter([&*option, "=".as_ref(), value])));
            }
            // What follows the `--` of `new` is Claude's.
            let mut needs_dashes = depth == names.len() && self.command != "new";
            for Given { arg, values, .. } in positional {
                words.extend((std::mem::take(&mut needs_dashes) || arg.is_last_set()).then(|| "--".into()));
                words.extend_from_slice(values);
            }
        }
        words.extend_from_slice(&self.verbatim);
        words
    }

    /// By the name of its field.
    pub fn get(&self, name: &str) -> Option<&Given> {
        self.given.iter().find(|it| it.arg.get_id() == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.get(name)?.values.first()?.to_str()
    }
}

fn lenient(command: Command, path: &str) -> Command {
    command
        .args_conflicts_with_subcommands(false)
        .mut_args(|arg| match kind(path, &arg) {
            Kind::Other => arg,
            _ => arg.value_parser(clap::value_parser!(OsString)),
        })
        .mut_subcommands(|it| {
            let path = format!("{path} {}", it.get_name());
            lenient(it, &path)
        })
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn line(text: &str) -> Line {
        let words: Vec<OsString> = shell_words::split(text).unwrap().into_iter().map(Into::into).collect();
        Line::read(&crate::command(), &words).unwrap().unwrap()
    }

    #[test]
    fn only_our_own_host_option_is_taken_out() {
        for (text, hosts, words) in [
            ("--host a ls -a", "a", "ls --all"),
            ("send s --host=a --timeout 3 '--no wait'", "a", "send --timeout=3 -- s --no wait"),
            ("send s -- --host=a", "", "send -- s --host=a"),
            ("--host a claude --host b", "a", "claude --host b"),
            ("run -d ls --host b -- c", "", "run --detach -- ls --host b -- c"),
            ("new --host a -w go -- --host b", "a", "new --worktree go -- --host b"),
            ("train --host a add --after C1,C2 T1", "a", "train add --after=C1 --after=C2 -- T1"),
            ("secret -r a:/p --json list --host b", "b", "secret ls --repo=a:/p --json"),
            ("tool --help x", "", "tool --help -- x"),
            ("--host a", "a", ""),
        ] {
            let line = line(text);
            assert_eq!(line.hosts.join(" "), hosts, "{text}");
            assert_eq!(line.words().join(" ".as_ref()), words, "{text}");
        }
    }

    #[test]
    fn every_argument_that_is_an_id_is_known_as_one() {
        use std::any::TypeId;
        fn check(command: &Command, path: &str) {
            for arg in command.get_arguments() {
                let ids = [
                    TypeId::of::<fleet::request::RequestId>(),
                    TypeId::of::<fleet::message::MessageId>(),
                    TypeId::of::<fleet::team::TaskId>(),
                    TypeId::of::<fleet::team::OrderId>(),
                    TypeId::of::<fleet::train::ChangeId>(),
                    TypeId::of::<fleet::web::HookId>(),
                ];
                let is_id = ids.iter().any(|it| arg.get_value_parser().type_id() == *it)
                    || arg.get_action().takes_values()
                        && ["session", "sessions", "automation"].contains(&arg.get_id().as_str());
                let is_text = arg.get_help().is_some_and(|it| it.to_string().contains("standard input"));
                let is_routed = kind(path, arg) != Kind::Other;
                assert!(if is_routed { !is_text } else { !is_id }, "{path} {}", arg.get_id());
            }
            command.get_subcommands().for_each(|it| check(it, format!("{path} {}", it.get_name()).trim()));
        }
        let mut fm = crate::command();
        fm.build();
        check(&fm, "");
    }
}
