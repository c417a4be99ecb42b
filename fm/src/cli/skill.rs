use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail, ensure};
use fleet::caller::Privilege;
use fleet::skills::{Installed, Skill, Source, name_from, words};
use fleet::text::{one_line, printable, printable_lines, shorten};
use protocol::skills::{Shelf, lint};
use repo::source::Fetched;
use serde_json::json;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::daemon::Daemon;
use crate::failure::{Outcome, print, say};
use crate::progress::slow;
use crate::project::Project;
use crate::table;
use crate::worktree::{Interrupts, with_workshop};

const HOLDS: &str = "this holds from each agent's next start or resume, as by `fm relaunch lead`";

/// List, add, update or remove the skills that leads and tasks get
///
/// A skill comes from a git repository and is pinned to a commit. Agents see it as fm:NAME from their next
/// start or resume. Other sessions do not get it.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    project: Project,
    /// For every project and the Navi
    #[arg(short, long, global = true)]
    global: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the project's skills and the global ones
    #[command(alias = "list")]
    Ls {
        /// Those of every project
        #[arg(short, long)]
        all: bool,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Fetch, lint and install skills
    Add {
        /// owner/repo, owner/repo@skill, a GitHub URL (also with /tree/REF/PATH), a git URL or a path
        source: String,
        /// Only this skill of the source
        #[arg(long, value_name = "NAME")]
        skill: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Move skills to their source's newest commit, and show what changed
    Update {
        /// Only this one
        name: Option<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Remove a skill
    #[command(alias = "remove")]
    Rm {
        /// As `fm skill ls` shows it
        name: String,
    },
}

#[derive(clap::Args)]
struct Consent {
    /// Install without asking, whatever the lint finds
    #[arg(long)]
    confirm: bool,
    /// Refuse unless the source is still at this commit
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
}

pub fn run(daemon: &Daemon, Args { command, project, global }: Args) -> Outcome {
    // The Navi has no skills of its own.
    let here = project.path_if_any()?.filter(|it| *it != daemon.paths.navi());
    let shelf = Shelf::new(&daemon.paths, here.as_deref().filter(|_| !global));
    let command = command.unwrap_or(Command::Ls { all: false, json: false });
    if !matches!(command, Command::Ls { .. }) {
        daemon.ensure_person(Privilege::Skills)?;
        ensure!(
            global || here.is_some(),
            "this folder is not in a git repository; add --repo DIR or --global"
        );
    }
    match command {
        Command::Ls { all, json } => {
            list(&if all { shelf.all() } else { shelf.offered().into_values().collect() }, json)?
        }
        Command::Add { source, skill, consent } => add(daemon, &shelf, &source, skill.as_deref(), &consent)?,
        Command::Update { name, consent } => return update(daemon, &shelf, name.as_deref(), &consent),
        Command::Rm { name } => {
            let name = name_from(&name);
            ensure!(shelf.remove(&name).context("cannot remove it")?, missing(&shelf, &name));
            say(format_args!("removed {name}; {HOLDS}"));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(skills: &[Installed], json: bool) -> io::Result<()> {
    if json {
        // Scripts rely on these names.
        return table::print_json(skills.iter().map(|it| {
            json!({
                "name": it.name, "scope": it.scope(), "source": it.source.to_string(), "commit": it.commit,
                "description": it.description, "project": it.project,
            })
        }));
    }
    if skills.is_empty() {
        say("no skills are installed; `fm skill add SOURCE` installs some");
        return Ok(());
    }
    let cells = |it: &Installed| {
        let scope = it.project.as_deref().map_or("global".into(), crate::team::project_name);
        let (commit, about) = (words::short(&it.commit).to_owned(), shorten(&it.description, 100));
        [it.name.clone(), scope, commit, it.source.to_string(), about].map(|it| one_line(&it))
    };
    table::print(["NAME", "FOR", "COMMIT", "SOURCE", "DESCRIPTION"], skills.iter().map(cells))
}

fn missing(shelf: &Shelf, name: &str) -> String {
    match shelf.global().own().iter().any(|it| it.name == name) {
        true => format!("{name} is a global skill; add --global"),
        false => format!("there is no skill {name} here; `fm skill ls --all` lists them"),
    }
}

/// A source's commit, for as long as this lasts.
struct Download {
    commit: String,
    tree: Fetched,
    _folder: TempDir,
}

impl Download {
    fn new(daemon: &Daemon, interrupts: &Interrupts, source: &Source) -> anyhow::Result<Download> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let dir = folder.path();
        let commit = with_workshop(daemon, interrupts, dir, |it| {
            slow("fetching the skills", || it.fetch_source(source, dir))
        })?;
        Ok(Download { tree: Fetched::open(dir, &commit)?, commit, _folder: folder })
    }

    fn skills(&self, source: &Source) -> anyhow::Result<Vec<Skill>> {
        claude::skills::gather(&self.tree, source).map_err(|why| anyhow!(why))
    }
}

impl Consent {
    /// `more` is shown before the person is asked.
    fn get(&self, commit: &str, findings: &[String], more: &str) -> anyhow::Result<()> {
        let short = words::short(commit);
        let is_meant = self.commit.as_ref().is_none_or(|it| commit.starts_with(&it.to_lowercase()));
        ensure!(
            is_meant,
            "the source is at {short} now, so nothing is installed; look again without --commit"
        );
        if findings.is_empty() || self.confirm {
            return Ok(());
        }
        print(more)?;
        ensure!(
            io::stdin().is_terminal() && io::stderr().is_terminal(),
            "the lint found something, so nothing is installed; to go ahead, add --confirm --commit {short}"
        );
        let why = fleet::skills::verdict(findings).map(|it| one_line(&it.why)).unwrap_or_default();
        write!(io::stderr(), "\nfm: {why}\nInstall all the same? [y/N] ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing is installed");
        Ok(())
    }
}

fn add(
    daemon: &Daemon,
    shelf: &Shelf,
    text: &str,
    skill: Option<&str>,
    consent: &Consent,
) -> anyhow::Result<()> {
    let is_relative = matches!(text.split('/').next(), Some("." | ".."));
    let whole = is_relative.then(|| Path::new(text).canonicalize()).transpose();
    let whole = whole.with_context(|| format!("cannot use {}", printable(text)))?;
    let text = whole.as_ref().map_or(text.into(), |it| it.to_string_lossy());
    let source = Source::parse(&text, skill).map_err(|why| anyhow!(why))?;
    let (skills, commit) = {
        let download = Download::new(daemon, &Interrupts::watch()?, &source)?;
        (download.skills(&source)?, download.commit)
    };
    shelf.check_names(&source, &skills)?;
    let findings = lint(&skills);
    print(words::overview(&source, &commit, &skills, &findings))?;
    consent.get(&commit, &findings, &words::instructions(&skills))?;
    shelf.install(&source, &commit, &skills).context("cannot install")?;
    let names: Vec<_> = skills.iter().map(|it| &*it.name).collect();
    say(format_args!("installed {}; {HOLDS}", names.join(", ")));
    Ok(())
}

fn update(daemon: &Daemon, shelf: &Shelf, name: Option<&str>, consent: &Consent) -> Outcome {
    let mut installed = shelf.own();
    match name.map(name_from) {
        Some(name) => {
            installed.retain(|it| it.name == name);
            ensure!(!installed.is_empty(), missing(shelf, &name));
        }
        None if installed.is_empty() => {
            say("there are no skills to update here; --global is for the global ones")
        }
        None => {}
    }
    // All is read before anything is asked, so that Ctrl-C at a question leaves no download behind.
    let (interrupts, mut downloads, mut news) = (Interrupts::watch()?, HashMap::new(), Vec::new());
    for Installed { source, .. } in &installed {
        let key = (&source.url, &source.reference);
        let download = downloads.entry(key).or_insert_with(|| Download::new(daemon, &interrupts, source));
        news.push(match download {
            Ok(it) => it.skills(source).map(|skills| (it.commit.clone(), skills)),
            Err(why) if matches!(why.downcast_ref(), Some(repo::Error::Interrupted)) => bail!("interrupted"),
            Err(why) => Err(anyhow!("{why:#}")),
        });
    }
    drop(downloads);
    let mut status = ExitCode::SUCCESS;
    for (old, new) in installed.iter().zip(news) {
        if let Err(why) = new.and_then(|(commit, skills)| replace(shelf, old, &commit, &skills, consent)) {
            say(format_args!("{} stays as it is: {why:#}", old.name));
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

fn replace(
    shelf: &Shelf,
    old: &Installed,
    commit: &str,
    new: &[Skill],
    consent: &Consent,
) -> anyhow::Result<()> {
    let (name, from, to) = (&old.name, words::short(&old.commit), words::short(commit));
    let skill = new.iter().find(|it| it.name == *name);
    let skill = skill.context("its source has renamed it; remove it, and add it again")?;
    let (changes, new) = (changes(&shelf.files(name), skill)?, std::slice::from_ref(skill));
    if changes.is_empty() {
        let moved = if old.commit == commit { to.to_owned() } else { format!("{from} -> {to}") };
        print(format!("{name}: {moved}, no change\n"))?;
        consent.get(commit, &[], "")?;
        return Ok(if old.commit == commit { Ok(()) } else { shelf.install(&old.source, commit, new) }?);
    }
    let findings = lint(new);
    print(format!("{name}: {from} -> {to}\n{changes}{}", words::lint(&findings)))?;
    consent.get(commit, &findings, "")?;
    shelf.install(&old.source, commit, new)?;
    say(format_args!("updated {name}; {HOLDS}"));
    Ok(())
}

/// From the files in `folder` to the skill's, as a diff.
fn changes(folder: &Path, skill: &Skill) -> anyhow::Result<String> {
    let mut old = BTreeMap::new();
    for file in WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file()) {
        let path = file.path().strip_prefix(folder)?.to_string_lossy().into_owned();
        old.insert(path, (std::fs::read(file.path())?, file.path().metadata()?.mode() & 0o100 != 0));
    }
    let new: BTreeMap<_, _> =
        skill.files.iter().map(|it| (it.path.clone(), (it.bytes.clone(), it.is_executable))).collect();
    let mut text = String::new();
    for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let sides = [old.get(path), new.get(path)];
        let what = match sides {
            [before, after] if before == after => continue,
            [None, _] => "added",
            [_, None] => "removed",
            _ => "changed",
        };
        text += &format!("{what} {path}\n");
        let texts = sides.map(|it| str::from_utf8(it.map_or(&[], |it| &it.0)));
        if let [Ok(before), Ok(after)] = texts {
            let mut config = similar::TextDiff::configure();
            let diff = config.timeout(std::time::Duration::from_secs(1)).diff_lines(before, after);
            text += &diff.unified_diff().to_string();
        }
    }
    Ok(printable_lines(&text.replace("\r\n", "\n")).map(|line| line + "\n").collect())
}
