use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Error, bail, ensure};
use fleet::caller::Privilege;
use fleet::memory::{Edit, EditId, Page, Place};
use fleet::tools::is_topic;
use jiff::Timestamp;
use protocol::memory::{Ask, File, Reply, all_topics, slug};
use protocol::{Request, Response, files};
use serde_json::json;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::project::Project;
use crate::table;

/// Print or edit what agents remember, and undo their changes to it
///
/// Memory is Markdown, with a bullet for each entry: your own file for all projects, and each project's MEMORY.md
/// and topics. New leads and tasks start with it.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
struct Which {
    /// Your own memory, which every project reads
    #[arg(short, long, conflicts_with = "topic")]
    user: bool,
    /// One of the project's topics, in place of its MEMORY.md
    topic: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print one file
    Show(Which),
    /// List the files, and how full they are
    #[command(alias = "list")]
    Ls {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Open one file in $VISUAL or $EDITOR
    Edit(Which),
    /// List the changes that agents have made, oldest first
    Log {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Revert one change, and tell the lead
    Undo {
        /// Such as E4
        edit: EditId,
    },
}

pub fn run(daemon: &Daemon, Args { action, project, which }: Args) -> Outcome {
    daemon.ensure_person(Privilege::Memory)?;
    let is_user = which.user;
    ensure!(action.is_none() || which.topic.is_none(), "give the topic after the subcommand");
    let file = |Which { user, topic }| {
        let place = match topic.as_deref().map(slug) {
            Some(_) if is_user => bail!("only a project's memory has topics; leave out --user"),
            None if user || is_user => {
                return File::find(&daemon.paths, None, Place::User).map_err(Error::msg);
            }
            Some(topic) if !is_topic(&topic) => {
                bail!("a topic's name is up to 48 letters, digits and dashes")
            }
            topic => topic.filter(|it| it != "memory").map_or(Place::Project, Place::Topic),
        };
        File::find(&daemon.paths, Some(&project.path()?), place).map_err(Error::msg)
    };
    match action.unwrap_or(Action::Show(which)) {
        Action::Show(which) => show(&file(which)?)?,
        Action::Edit(which) => edit(&file(which)?)?,
        Action::Ls { json } => return list(daemon, project.path_if_any()?.as_deref(), json),
        Action::Log { json } => log(&ask(daemon, Ask::Log { project: project.path_if_any()? })?, json)?,
        Action::Undo { edit } => ask(daemon, Ask::Undo(edit))?
            .iter()
            .for_each(|it| say(format_args!("undid {edit}, {}", it.summary()))),
    }
    Ok(ExitCode::SUCCESS)
}

fn ask(daemon: &Daemon, ask: Ask) -> anyhow::Result<Vec<Edit>> {
    match daemon.ask(Request::Memory(ask))? {
        Response::Memory(Reply::Edits(edits)) => Ok(edits),
        _ => Err(unexpected()),
    }
}

/// Says what agents would miss of it.
fn check(file: &File, page: &Page) -> anyhow::Result<()> {
    let (name, chars, limit) = (file.name(), page.chars(), file.place.limit());
    if chars > limit {
        say(format_args!(
            "{name} has {chars} characters, and agents are shown the first {limit}; shorten it"
        ));
    }
    page.flaw().map_or(Ok(()), |flaw| bail!("{name}: {flaw}"))
}

fn show(file: &File) -> anyhow::Result<()> {
    let page = file.read().map_err(Error::msg)?;
    if let Some(topic) = file.place.topic().filter(|_| !file.path.exists()) {
        bail!("there is no topic {topic}; `fm memory ls` lists them");
    }
    match page.plain() {
        text if text.is_empty() => {
            let which = if file.place == Place::User { Some("--user") } else { file.place.topic() };
            let which = which.map(|it| format!(" {it}")).unwrap_or_default();
            say(format_args!("{} is empty; `fm memory edit{which}` opens it", file.place))
        }
        text => print(text)?,
    }
    check(file, &page)
}

fn edit(file: &File) -> anyhow::Result<()> {
    let name = file.name();
    if !file.path.exists() {
        files::replace(&file.path, b"").with_context(|| format!("cannot write {name}"))?;
    }
    crate::editor::edit(&file.path)?;
    check(file, &file.read().map_err(Error::msg)?)?;
    say(format_args!("{name} holds from each agent's next start"));
    Ok(())
}

fn list(daemon: &Daemon, project: Option<&Path>, json: bool) -> Outcome {
    let topics = project.iter().flat_map(|it| all_topics(&daemon.paths, it)).map(Place::Topic);
    let (mut rows, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for place in [Place::User].into_iter().chain(project.map(|_| Place::Project)).chain(topics) {
        let file = File::find(&daemon.paths, project, place).map_err(Error::msg)?;
        match file.read() {
            Ok(page) => rows.push((file, page.chars())),
            Err(why) => {
                say(why);
                status = ExitCode::FAILURE;
            }
        }
    }
    if json {
        table::print_json(rows.iter().map(|(File { place, path }, chars)| {
            let path = path.to_string_lossy();
            json!({"scope": place.scope(), "topic": place.topic(), "path": path, "chars": chars, "limit": place.limit()})
        }))?;
    } else {
        let home = std::env::home_dir();
        let cells = |(File { place, path }, chars): &(File, usize)| {
            let (topic, path) = (place.topic().unwrap_or_default(), path.to_string_lossy());
            let size = format!("{chars}/{}", place.limit());
            [place.scope().to_owned(), topic.to_owned(), size, table::folder(&path, home.as_deref())]
        };
        table::print(["SCOPE", "TOPIC", "CHARS", "PATH"], rows.iter().map(cells))?;
    }
    Ok(status)
}

fn log(edits: &[Edit], json: bool) -> std::io::Result<()> {
    let by = |it: &Edit| it.by.map_or("person", |role| role.word());
    if json {
        return table::print_json(edits.iter().map(|it| {
            json!({
                "id": it.id, "at": it.at, "by": by(it), "scope": it.place.scope(), "topic": it.place.topic(),
                "removed": it.change.removed.as_ref().map(|it| it.text()), "added": it.change.added,
                "reason": it.reason, "undone": it.is_undone,
            })
        }));
    }
    if edits.is_empty() {
        say("no agent has changed this memory");
        return Ok(());
    }
    let now = Timestamp::now();
    let cells = |it: &Edit| {
        let change = format!("{}{}", if it.is_undone { "(undone) " } else { "" }, it.summary());
        [it.id.to_string(), table::age(it.at, now), by(it).to_owned(), change]
    };
    table::print(["ID", "AGE", "BY", "CHANGE"], edits.iter().map(cells))
}
