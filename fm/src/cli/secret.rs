use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyModifiers};
use crossterm::{execute, terminal};
use fleet::caller::Privilege;
use fleet::request::{Content, RequestId};
use fleet::text::printable_lines;
use fleet::vault::{Secret, Value};
use protocol::vault::{Ask, Reply};
use protocol::{Request, Response};
use serde_json::json;

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};
use crate::project::Project;
use crate::table;
use crate::team::project_name;

/// Keys that follow Enter this soon are the next line of a paste.
const PASTE_GAP: Duration = Duration::from_millis(50);

/// List, give or remove a project's secrets
///
/// A lead asks for one, and you give it with `fm answer Q7 -`. No command shows a value.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    project: Project,
    /// List those of every project, as outside a repository
    #[arg(short, long, global = true, conflicts_with = "repo")]
    all: bool,
    /// Print one JSON array
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the secrets, each with its sink and fingerprint
    #[command(alias = "list")]
    Ls,
    Set(Set),
    /// Take a secret out of its sinks, and forget it
    #[command(alias = "remove")]
    Rm {
        /// Such as mail.api_key
        key: String,
    },
}

/// Give one that nobody has asked for, as for an automation. Its value is read from standard input
#[derive(clap::Args)]
struct Set {
    /// Such as mail.api_key
    key: String,
    /// Keep it as the whole of this file
    #[arg(long, value_name = "PATH", required_unless_present = "env", conflicts_with = "env")]
    file: Option<PathBuf>,
    /// Keep it as a line of this env file
    #[arg(long, value_name = "PATH")]
    env: Option<PathBuf>,
    /// The variable of that line, in place of the one that the key names
    #[arg(long, value_name = "NAME", requires = "env")]
    variable: Option<String>,
}

pub fn run(daemon: &Daemon, Args { action, project, all, json }: Args) -> Outcome {
    // A project that has lost its `.git` may still have secrets.
    let named = project.named()?;
    let request = match action.unwrap_or(Action::Ls) {
        Action::Set(args) => return set(daemon, &project, args).map(|()| ExitCode::SUCCESS),
        Action::Rm { key } => Ask::Remove { project: named.map_or_else(|| project.path(), Ok)?, key },
        Action::Ls => Ask::List { project: named.or_else(|| project.path().ok().filter(|_| !all)) },
    };
    match ask(daemon, request)? {
        Reply::Secrets(secrets) => list(&secrets, json)?,
        Reply::Removed { left } => left.iter().for_each(|it| {
            say(format_args!("{} is not what you gave any more, so it is left as it is", it.sink.place()))
        }),
        Reply::Given(_) => return Err(unexpected()),
    }
    Ok(ExitCode::SUCCESS)
}

fn ask(daemon: &Daemon, ask: Ask) -> anyhow::Result<Reply> {
    let Response::Vault(reply) = daemon.ask(Request::Vault(ask))? else { return Err(unexpected()) };
    Ok(reply)
}

/// As a request of the person's own, so that it has the same checks and audit.
fn set(daemon: &Daemon, project: &Project, Set { key, file, env, variable }: Set) -> anyhow::Result<()> {
    daemon.ensure_person(Privilege::Answer)?;
    let kind = if env.is_some() { "env" } else { "file" };
    let sink = format!("{kind}:local:{}", std::path::absolute(env.or(file).unwrap_or_default())?.display());
    std::env::set_current_dir(project.path()?)?;
    let asked = daemon.tool(
        "request_secret",
        json!({"key": key, "sink": sink, "envName": variable, "text": "fm secret set"}),
    )?;
    let id = serde_json::from_value(asked["requestId"].clone())?;
    let content = daemon.inbox(Some(id))?.pop().ok_or_else(unexpected)?.request.content;
    if !io::stdin().is_terminal() {
        printable_lines(&content.body).for_each(say);
    }
    give(daemon, id, &content)
        .inspect_err(|_| drop(daemon.tool("request_withdraw", json!({"requestId": id}))))
}

fn list(secrets: &[Secret], json: bool) -> io::Result<()> {
    if json {
        return table::print_json(secrets.iter().map(
            |Secret { key, project, sink, fingerprint, at, .. }| {
                json!({
                    "key": key, "project": project, "sink": sink.to_string(), "variable": sink.variable(),
                    "fingerprint": fingerprint, "at": at,
                })
            },
        ));
    } else if secrets.is_empty() {
        say(
            "there are no secrets; a lead asks for one when it needs it, and `fm secret set` gives one unasked",
        );
        return Ok(());
    }
    let row = |it: &Secret| {
        let (age, variable) =
            (table::age(it.at, jiff::Timestamp::now()), it.sink.variable().unwrap_or_default());
        [
            it.key.clone(),
            project_name(&it.project),
            it.fingerprint.clone(),
            age,
            variable.into(),
            it.sink.to_string(),
        ]
    };
    table::print(["KEY", "PROJECT", "FINGERPRINT", "AGE", "VARIABLE", "SINK"], secrets.iter().map(row))
}

/// Answers a request for a secret from standard input.
pub fn give(daemon: &Daemon, id: RequestId, content: &Content) -> anyhow::Result<()> {
    let text = if io::stdin().is_terminal() {
        daemon.ensure_person(Privilege::Answer)?;
        prompt([&content.body].into_iter().chain(&content.notes).map(String::as_str))?
    } else {
        // Enough that too long a value is still too long when it is decoded.
        let mut bytes = Vec::new();
        io::stdin().take(4 * Value::MAX_BYTES as u64).read_to_end(&mut bytes)?;
        fleet::text::decode(&bytes).ok().context("the value is not text of up to 64 KB; give it in base64")?
    };
    let Reply::Given(secret) = ask(daemon, Ask::Give { id, value: Value::from_lines(&text) })? else {
        return Err(unexpected());
    };
    let Secret { key, sink, fingerprint, .. } = *secret;
    let id = crate::remote::own(id);
    Ok(print(format!("answered {id}: {key} is in {}, with the fingerprint {fingerprint}\n", sink.place()))?)
}

pub fn prompt<'a>(about: impl IntoIterator<Item = &'a str>) -> anyhow::Result<String> {
    let shown: String = about.into_iter().flat_map(printable_lines).map(|line| line + "\r\n").collect();
    terminal::enable_raw_mode()?;
    let question = crossterm::style::Print(shown + "value (not shown): ");
    let typed =
        execute!(io::stderr(), EnableBracketedPaste, question).map_err(Into::into).and_then(|()| read_keys());
    terminal::disable_raw_mode()?;
    execute!(io::stderr(), DisableBracketedPaste, crossterm::style::Print("\n"))?;
    typed
}

/// Up to Enter. A paste is taken whole, or its later lines would go to the shell.
fn read_keys() -> anyhow::Result<String> {
    let (mut text, mut last) = (String::new(), None);
    loop {
        let event = event::read()?;
        let before = std::mem::replace(&mut last, event.as_key_event().map(|it| it.code));
        match event {
            Event::Paste(pasted) => text += &pasted.replace("\r\n", "\n").replace('\r', "\n"),
            Event::Key(key) => match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                // The second half of a CRLF.
                (KeyCode::Char('j'), true) if before == Some(KeyCode::Enter) && event::poll(PASTE_GAP)? => {}
                (KeyCode::Enter, _) | (KeyCode::Char('j'), true) if event::poll(PASTE_GAP)? => {
                    text.push('\n')
                }
                (KeyCode::Enter, _) | (KeyCode::Char('j' | 'd'), true) => return Ok(text),
                (KeyCode::Esc, _) | (KeyCode::Char('c'), true) => bail!("nothing was given"),
                (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = text.pop(),
                (KeyCode::Char('u'), true) => text.clear(),
                (KeyCode::Tab, _) => text.push('\t'),
                (KeyCode::Char(c), false) => text.push(c),
                _ => {}
            },
            _ => {}
        }
    }
}
