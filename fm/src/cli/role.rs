use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use claude::outfit::prompt::shipped_style;
use fleet::caller::Privilege;
use fleet::team::Role;
use fleet::text::{printable, printable_lines};
use protocol::{files, roles};

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};

/// Print or edit how a lead, a task or the Navi is told to work
///
/// A role file is the half of an agent's prompt that is yours. This prints the one in force here: the
/// project's own, or else yours for all projects, or else fm's. A change holds from an agent's next start, as
/// by `fm relaunch lead`. To go back, empty or remove the file.
#[derive(clap::Args)]
pub struct Args {
    /// Open yours in $VISUAL or $EDITOR, starting from the text in force
    #[arg(short, long)]
    edit: bool,
    /// Edit the one for the repository that you are in
    #[arg(short, long, requires = "edit")]
    project: bool,
    /// Whose
    #[arg(default_value = "lead", ignore_case = true, value_parser = parser())]
    role: Role,
}

fn parser() -> impl TypedValueParser<Value = Role> {
    let find = |word: String| Role::ALL.into_iter().find(|it| it.word().eq_ignore_ascii_case(&word));
    PossibleValuesParser::new(Role::ALL.map(Role::word)).try_map(move |word| find(word).ok_or("no such role"))
}

pub fn run(daemon: &Daemon, Args { edit, project, role }: Args) -> Outcome {
    let here = repo::main_path(".".as_ref());
    let in_force = |project| roles::find(&daemon.paths, role, project).map_err(|why| anyhow!(why));
    if !edit {
        let (source, text) = in_force(here.as_deref())?.map_or(
            (
                format!("fm's own; `fm role --edit {}` makes it yours", role.word()),
                shipped_style(role).into(),
            ),
            |(file, text)| (printable(&file.to_string_lossy()), text),
        );
        say(format_args!("this is {source}"));
        print(printable_lines(&text).map(|line| line + "\n").collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    daemon.ensure_person(Privilege::Settings)?;
    let outside = "this folder is not in a git repository; run `fm role --edit --project` inside one";
    let project = project.then(|| here.as_deref().context(outside)).transpose()?;
    let file = roles::path(&daemon.paths, role, project);
    let shown = printable(&file.to_string_lossy());
    if !file.exists() {
        let text = in_force(project)?.map_or(shipped_style(role).into(), |(_, text)| text);
        files::replace(&file, text.as_bytes()).with_context(|| format!("cannot write {shown}"))?;
    }
    crate::editor::edit(&file)?;
    in_force(project)?;
    say(format_args!("{shown} holds from each {}'s next start", role.word()));
    Ok(ExitCode::SUCCESS)
}
