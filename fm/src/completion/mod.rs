//! Tab completion. Each shell's script runs `fm complete SHELL …`, which puts the line to clap's engine.
//!
//! The scripts are ours because clap's for bash neither quotes what it offers nor survives a colon.

mod bash;
mod live;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, Command, ValueEnum, ValueHint};
use clap_complete::engine::{self, ArgValueCandidates, ArgValueCompleter, CompletionCandidate};
use fleet::text::{is_hidden, one_line, shorten};

use self::live::Kind;
use crate::failure::{Outcome, print, usage};
use crate::setup::alias::Shell;

/// The shell completes files better than we could. It does so when we exit with this status.
const WANTS_FILES: u8 = 3;
/// Stands for them among the candidates. No word holds it.
const FILES: &str = "\0";
const MAX_HELP_CHARS: usize = 80;

pub fn script(shell: Shell) -> &'static str {
    match shell {
        Shell::Bash => include_str!("fm.bash"),
        Shell::Zsh => include_str!("fm.zsh"),
        Shell::Fish => include_str!("fm.fish"),
    }
}

/// Installed scripts rely on these arguments. bash gives the line up to the cursor and the end of it that it will
/// replace; zsh gives the words; fish gives the words, with the last as it was typed.
pub fn run(args: &[OsString]) -> Outcome {
    let misused = || usage("`fm complete` is for the scripts that `fm completions SHELL` prints");
    let mut words: Vec<String> = args.iter().map(|it| it.to_string_lossy().into_owned()).collect();
    let shell = words.first().and_then(|it| Shell::from_str(it, false).ok()).ok_or_else(misused)?;
    words.remove(0);
    let mut line = bash::Line::default();
    match (shell, &mut words[..]) {
        (Shell::Bash, [typed, replaced]) => {
            line = bash::Line::read(typed, replaced);
            words = line.words.clone();
        }
        (Shell::Fish, [.., last]) => *last = bash::Line::read(last, "").words.pop().unwrap_or_default(),
        (Shell::Zsh, [_, ..]) => {}
        _ => return Err(misused()),
    }

    let mut lines = String::new();
    for (value, help) in offers(&words) {
        lines += &match shell {
            _ if value.ends_with(FILES) => return Ok(WANTS_FILES.into()),
            _ if value.contains(is_hidden) => continue,
            Shell::Bash => line.reply(&value),
            Shell::Zsh => {
                let escape = |text: &str| text.replace('\\', r"\\").replace(':', r"\:");
                escape(&value) + if help.is_empty() { "" } else { ":" } + &help.replace('\\', r"\\")
            }
            Shell::Fish => format!("{value}\t{help}"),
        };
        lines.push('\n');
    }
    print(lines)?;
    Ok(ExitCode::SUCCESS)
}

/// What the last word could be, each with a line about it.
fn offers(words: &[String]) -> Vec<(String, String)> {
    let [_, .., typed] = words else { return Vec::new() };
    let mut fm = crate::command();
    fm.build();
    let mut fm = with_values(fm, host_in(&words[..words.len() - 1]).as_deref());
    let found = engine::complete(&mut fm, words.iter().map(Into::into).collect(), words.len() - 1, None);
    let offers = found.unwrap_or_default().into_iter().filter(|it| !it.is_hide_set()).map(|it| {
        let help = it.get_help().map(|help| shorten(&one_line(&help.to_string()), MAX_HELP_CHARS));
        (it.get_value().to_string_lossy().into_owned(), help.unwrap_or_default())
    });
    // Options come with a dash, so that a lone session needs one Tab.
    offers.filter(|(value, _)| value.starts_with('-') == typed.starts_with('-')).collect()
}

fn host_in(words: &[String]) -> Option<String> {
    let apart = words.windows(2).find(|pair| pair[0] == "--host").map(|pair| pair[1].as_str());
    let host = apart.or_else(|| words.iter().find_map(|word| word.strip_prefix("--host=")));
    host.filter(|it| *it != fleet::host::LOCAL).map(Into::into)
}

/// Gives each argument its candidates, by the name of its value. None is looked up until the engine wants it.
fn with_values(command: Command, host: Option<&str>) -> Command {
    let name = command.get_bin_name().unwrap_or_default().to_owned();
    let complete = |arg: Arg| {
        let value = arg.get_value_names().and_then(|it| it.first()).map_or("", |it| it.as_str());
        let (kinds, host) = (Kind::all_of(&name, value), host.map(String::from));
        let is_path = matches!(
            arg.get_value_hint(),
            ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath | ValueHint::CommandWithArguments
        );
        if !arg.get_action().takes_values() {
            arg
        } else if is_path || value == "ARG" {
            arg.add(ArgValueCompleter::new(|_: &std::ffi::OsStr| vec![CompletionCandidate::new(FILES)]))
        } else if kinds.is_empty() {
            arg
        } else {
            arg.add(ArgValueCandidates::new(move || {
                let named = live::names(kinds.clone(), host.clone()).into_iter();
                named.map(|(name, about)| CompletionCandidate::new(name).help(Some(about.into()))).collect()
            }))
        }
    };
    command.mut_args(complete).mut_subcommands(|it| with_values(it, host))
}
