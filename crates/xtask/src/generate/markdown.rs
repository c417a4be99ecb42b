//! The command reference, as one Markdown page.

use clap::{Arg, Command};

use super::{descendants, full_name, is_explained, usage};

pub fn reference(fm: &Command, deckd: &Command) -> String {
    let commands = [descendants(fm), vec![deckd]].concat();
    let index: String = commands.iter().copied().map(index_row).collect();
    let sections: String = [fm].into_iter().chain(commands).map(section).collect();
    format!("# Commands\n\n| Command | Does |\n|---|---|\n{index}{sections}")
}

fn index_row(command: &Command) -> String {
    let (name, about) =
        (full_name(command), command.get_about().map(ToString::to_string).unwrap_or_default());
    format!("| [`{name}`](#{}) | {} |\n", name.replace(' ', "-"), cell(&about))
}

fn section(command: &Command) -> String {
    let mut out = format!("\n## {}\n\n```text\n{}\n```\n", full_name(command), usage(command));
    if let Some(about) = command.get_long_about().or(command.get_about()) {
        out += &format!("\n{about}\n");
    }
    let shown = command.get_arguments().filter(|arg| is_explained(arg));
    let rows: String = shown.map(argument_row).collect();
    if !rows.is_empty() {
        out += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    if let Some(notes) = command.get_after_long_help().or(command.get_after_help()) {
        out += &format!("\n```text\n{}\n```\n", notes.to_string().trim_end());
    }
    out
}

fn argument_row(arg: &Arg) -> String {
    let short = arg.get_short().filter(|_| arg.get_long().is_some()).map(|short| format!("-{short}, "));
    let mut help = arg.get_long_help().or(arg.get_help()).map(ToString::to_string).unwrap_or_default();
    if arg.get_action().takes_values() {
        let values: Vec<_> =
            arg.get_possible_values().iter().map(|it| format!("`{}`", it.get_name())).collect();
        if !values.is_empty() {
            help += &format!(" (one of {})", values.join(", "));
        }
        if let Some(default) = arg.get_default_values().first() {
            help += &format!(" (default `{}`)", default.display());
        }
    }
    format!("| `{}{}` | {} |\n", short.unwrap_or_default(), cell(&arg.to_string()), cell(&help))
}

fn cell(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace('|', "\\|")
}
