//! `cargo xtask generate`: the files that follow from the definitions of commands, settings and tools.

mod man;
mod markdown;

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgAction, Command};
use fm::Shell;

use crate::workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let mut drifted = Vec::new();
    for (name, text) in files()? {
        let path = workspace::root().join(name);
        if std::fs::read_to_string(&path).is_ok_and(|old| old == text) {
            continue;
        }
        if args.check {
            drifted.push(name);
        } else {
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            std::fs::write(&path, text).with_context(|| format!("cannot write {name}"))?;
            println!("wrote {name}");
        }
    }
    ensure!(drifted.is_empty(), "out of date: {}. Run `cargo xtask generate`.", drifted.join(", "));
    Ok(())
}

pub fn files() -> Result<Vec<(&'static str, String)>> {
    const NOTE: &str = "Written by `cargo xtask generate`: edit the definitions in the code, not this file.";
    let (fm, deckd) = (documented(fm::command()), documented(deckd::command()));
    Ok(vec![
        ("man/fm.1", man::page(&fm, "deckd")?),
        ("man/deckd.1", man::page(&deckd, "fm")?),
        ("completions/fm.bash", fm::completion_script(Shell::Bash).into()),
        ("completions/_fm", fm::completion_script(Shell::Zsh).into()),
        ("completions/fm.fish", fm::completion_script(Shell::Fish).into()),
        ("docs/commands.md", format!("<!-- {NOTE} -->\n{}", markdown::reference(&fm, &deckd))),
        ("crates/tiers/tiers.schema.json", tiers::schema()),
        ("docs/agent-tools.md", format!("<!-- {NOTE} -->\n{}", fleet::tools::reference())),
        ("docs/keys.md", format!("<!-- {NOTE} -->\n{}", fleet::actions::reference())),
        ("docs/settings.md", format!("<!-- {NOTE} -->\n{}", fleet::settings::reference())),
    ])
}

/// The program with its full names filled in, and without clap's `help` command at every level.
fn documented(program: Command) -> Command {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    program
}

/// Every command under `parent` that help shows, each followed by those under it.
fn descendants(parent: &Command) -> Vec<&Command> {
    let shown = parent.get_subcommands().filter(|command| !command.is_hide_set());
    shown.flat_map(|command| [vec![command], descendants(command)].concat()).collect()
}

/// As it is typed, such as `fm daemon stop`.
fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

/// The ways to call it, one to a line.
fn usage(command: &Command) -> String {
    let usage = command.clone().render_usage().to_string();
    usage.trim_start_matches("Usage:").lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// Whether an argument needs an entry of its own: not `--help`, nor one of which the usage line says all.
fn is_explained(arg: &Arg) -> bool {
    let is_help = matches!(arg.get_action(), ArgAction::Help | ArgAction::HelpLong | ArgAction::HelpShort);
    let has_text = arg.get_long_help().or(arg.get_help()).is_some() || !arg.get_possible_values().is_empty();
    !arg.is_hide_set() && !is_help && (has_text || !arg.is_positional())
}
