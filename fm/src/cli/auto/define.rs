//! Writing an automation's definition.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use fleet::automation::Definition;
use fleet::caller::Privilege;
use fleet::settings::automation::{self, ALL};
use fleet::text::printable;
use protocol::automation::{Act, Ask};
use protocol::settings_file;

use super::{One, ask, change, only_row, show};
use crate::cli::send::text_or_stdin;
use crate::daemon::Daemon;
use crate::editor;
use crate::failure::{print, say, says_yes};
use crate::project::Project;

/// Add one to this project, and print its id
///
/// Unless you set otherwise, its runs need no approval of a plan, and it may spend $5 a day and $50 a month. It runs
/// only while deckd does, and starts the project's lead with this shell's environment.
#[derive(clap::Args)]
pub struct Add {
    /// What you call it
    #[arg(required_unless_present = "file")]
    name: Option<String>,
    /// The order that each run gives the lead; - reads it from standard input
    #[arg(long, value_name = "TEXT", required_unless_present = "file", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// When it runs, such as '0 9 * * 1-5' or @daily
    #[arg(long, value_name = "EXPR")]
    cron: Option<String>,
    /// The IANA time zone of that, in place of this machine's
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
    /// Any other key of its definition, such as budget.daily_usd=2
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
    /// Start from the definition in this TOML file; - is standard input
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: Option<PathBuf>,
    #[command(flatten)]
    project: Project,
}

/// Change its definition in $VISUAL or $EDITOR
///
/// Each save is a revision, and a run keeps the one that it began with. One that is invalid, or would replace a
/// revision that you have not seen, is refused and kept in a file.
#[derive(clap::Args)]
pub struct Edit {
    /// Save the definition in this file instead; - is standard input
    #[arg(short, long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Refuse that unless this is still its last revision
    #[arg(long, value_name = "REVISION", requires = "file")]
    over: Option<u32>,
    #[command(flatten)]
    one: One,
}

/// Change one key of its definition
#[derive(clap::Args)]
#[command(after_long_help = keys())]
pub struct Set {
    #[command(flatten)]
    one: One,
    /// Such as schedule.cron
    key: String,
    /// Its new value; - reads it from standard input
    #[arg(allow_hyphen_values = true)]
    value: String,
}

fn keys() -> String {
    ALL.iter().fold("Keys:".into(), |text, it| format!("{text}\n  {}\n      {}", it.key, it.help))
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("give a key, = and its value")
}

fn read(file: &Path) -> anyhow::Result<String> {
    if file == "-" {
        return text_or_stdin("-".into());
    }
    let shown = printable(&file.to_string_lossy());
    ensure!(file.exists(), "there is no file {shown}");
    settings_file::read(file).context(shown)
}

pub fn add(daemon: &Daemon, Add { name, prompt, cron, tz, set, file, project }: Add) -> anyhow::Result<()> {
    let zone = jiff::tz::TimeZone::system();
    let tz = tz.or(zone.iana_name().filter(|_| file.is_none()).map(String::from));
    let given = [
        ("name", name),
        ("prompt", prompt.map(text_or_stdin).transpose()?),
        ("schedule.cron", cron),
        ("schedule.tz", tz),
    ];
    let mut edits = given.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).chain(set);
    let start = file.as_deref().map_or(Ok(Definition::template()), read)?;
    let text = edits.try_fold(start, |text, (key, value)| automation::edit(&text, &key, &value))?;
    Definition::parse(&text)?;
    let start = crate::launch::claude(&daemon.settings, Vec::new())?;
    let origin = crate::launch::origin_of(project.path()?, Some(start)).into();
    let row = only_row(ask(daemon, Ask::Add { text, origin })?)?;
    say(show::outlook(&row));
    Ok(print(format!("{}\n", row.id))?)
}

pub fn set(daemon: &Daemon, Set { one, key, value }: Set) -> anyhow::Result<()> {
    let (id, last) = show::last_revision(daemon, &one.automation)?;
    let text = automation::edit(&last.text, &key, &text_or_stdin(value)?)?;
    change(daemon, &id, Act::Save { text, over: last.number })
}

pub fn edit(daemon: &Daemon, Edit { file, over, one }: Edit) -> anyhow::Result<()> {
    daemon.ensure_person(Privilege::Automations)?;
    let (id, last) = show::last_revision(daemon, &one.automation)?;
    let over = over.unwrap_or(last.number);
    let save = |file: &Path| match read(file)? {
        text if text == last.text => {
            say("nothing has changed");
            Ok(())
        }
        text => change(daemon, &id, Act::Save { text, over }),
    };
    if let Some(file) = file {
        return save(&file);
    }
    let draft =
        tempfile::Builder::new().prefix(&format!("fm-{id}-")).suffix(".toml").tempfile()?.into_temp_path();
    std::fs::write(&draft, &last.text)?;
    let why = loop {
        if !editor::command(&draft).status()?.success() {
            ensure!(read(&draft).ok().as_ref() != Some(&last.text), editor::FAILED);
            break anyhow::anyhow!("the editor failed");
        }
        let Err(why) = save(&draft) else { return Ok(()) };
        let is_stale = show::last_revision(daemon, &id).is_ok_and(|(_, it)| it.number != over);
        if is_stale || !says_yes(&format!("{why:#}\nEdit it again?"))? {
            break why;
        }
    };
    let kept = shell_words::quote(&draft.keep()?.to_string_lossy()).into_owned();
    bail!("{why:#}\n{id} is as it was. Your text is kept, and `fm auto edit {id} --file {kept}` saves it")
}
