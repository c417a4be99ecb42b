mod list;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use fleet::caller::Privilege;
use fleet::text::printable;
use fleet::{Kind, Launch, Session, SessionId};
use protocol::{Request, Response, Start};

use self::list::List;
use crate::conversations::running::{self, Running};
use crate::conversations::{self, Named, Transcript, never_prompted, short};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, usage};
use crate::{attach, launch};

/// Resume an earlier or plain Claude conversation as a managed session
///
/// With no argument this offers a list, starting with this folder's conversations. The session runs in the
/// conversation's own folder. If a plain claude still has the conversation open, fm asks to end that first,
/// and refuses while it is working. A conversation that is managed already is attached.
#[derive(clap::Args)]
pub struct Args {
    /// Print the session's id and do not attach
    #[arg(short, long)]
    detach: bool,
    /// End an idle plain claude that has the conversation open, without asking
    #[arg(short, long)]
    yes: bool,
    /// Only list conversations
    #[arg(short, long, conflicts_with_all = ["conversation", "detach", "yes"])]
    list: bool,
    /// List them as one JSON array
    #[arg(long, conflicts_with_all = ["conversation", "detach", "yes"])]
    json: bool,
    /// List every conversation, not only the first 20 that are neither a live session's nor a task's
    #[arg(short, long, conflicts_with = "conversation")]
    all: bool,
    /// A conversation's id or the start of it, or a session
    conversation: Option<String>,
}

pub fn run(daemon: &Daemon, Args { detach, yes, list, json, all, conversation }: Args) -> Outcome {
    if list || json {
        List::read(&conversations::sessions(daemon)?, all)?.print(json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let named = match conversation {
        Some(wanted) => conversations::resolve(daemon, &wanted)?,
        None if io::stdin().is_terminal() => {
            Named::Conversation(List::read(&conversations::sessions(daemon)?, all)?.choose()?)
        }
        None => return Err(usage("with no terminal, name the conversation; `fm adopt --list` lists them")),
    };
    let transcript = match named {
        Named::Conversation(transcript) => transcript,
        Named::Session(session)
            if is_managed(&session) && (session.pid.is_some() || !is_prompted(&session)) =>
        {
            return show(daemon, session.id, detach);
        }
        Named::Session(session) => transcript_of(&session)?,
    };
    let id = &transcript.conversation;
    // One that has only just started may not have told deckd its conversation yet.
    let pids: Vec<u32> = running::with(id)?.map(|it| it.presence.pid).collect();
    let has_it_open =
        |it: &Session| it.pid.is_some_and(|pid| it.conversation() == Some(id) || pids.contains(&pid));
    if let Some(session) =
        conversations::sessions(daemon)?.iter().find(|it| is_managed(it) && has_it_open(it))
    {
        return show(daemon, session.id, detach);
    }

    // All that can be refused comes before anything is ended.
    daemon.start()?;
    daemon.ensure_person(Privilege::Start)?;
    let start = describe(daemon, &transcript)?;
    if !detach && !attach::has_terminal() {
        return Err(usage("attaching needs a terminal (over ssh, pass -t); --detach does not"));
    }
    free(daemon, id, yes)?;
    if !detach {
        return attach::new(daemon, start);
    }
    let Response::Started(id) = daemon.ask(Request::Start(start.into()))? else { return Err(unexpected()) };
    show(daemon, id, true)
}

/// Whether it is a Claude session of deckd's that runs or is parked.
fn is_managed(session: &Session) -> bool {
    session.kind == Kind::Claude && !session.has_ended()
}

fn is_prompted(session: &Session) -> bool {
    conversations::of(session).last().is_some_and(|current| current.prompted)
}

fn show(daemon: &Daemon, id: SessionId, detach: bool) -> Outcome {
    if !detach {
        return attach::existing(daemon, id.to_string(), false);
    }
    print(format!("{id}\n"))?;
    Ok(ExitCode::SUCCESS)
}

fn transcript_of(session: &Session) -> anyhow::Result<Transcript> {
    let name = &session.name;
    ensure!(
        session.kind != Kind::Program,
        "{name} is not a Claude session; `fm adopt --list` lists conversations"
    );
    let current = conversations::of(session).last().ok_or_else(|| never_prompted(name))?;
    match conversations::find(&current.id)? {
        Some(transcript) => Ok(transcript),
        None if !current.prompted => Err(never_prompted(name)),
        None => bail!(
            "{name}'s transcript, {}, is not under {}; if it still exists, set CLAUDE_CONFIG_DIR as that claude had it",
            printable(&current.transcript),
            conversations::claude_folder()?.display()
        ),
    }
}

/// `claude --resume`, as it would start from this shell in the conversation's folder.
fn describe(daemon: &Daemon, transcript: &Transcript) -> anyhow::Result<Start> {
    let what = format!("conversation {}", short(&transcript.conversation));
    let summary = transcript.summary().with_context(|| format!("cannot read the transcript of {what}"))?;
    let folder = summary.cwd.filter(|_| summary.prompted).ok_or_else(|| never_prompted(&what))?;
    std::env::set_current_dir(&folder)
        .with_context(|| format!("to adopt {what}, first bring back its folder, {}", printable(&folder)))?;
    let mut start =
        launch::claude(&daemon.settings, vec!["--resume".into(), (&transcript.conversation).into()])?;
    let Launch { env, cwd, .. } = &mut start.launch;
    env.iter_mut().filter(|(name, _)| **name == *"PWD").for_each(|(_, value)| *value = cwd.clone());
    Ok(start)
}

/// A process other than a managed session's that has the conversation open.
enum Holder {
    Process(Running),
    /// Known only by its hooks.
    Observed(Box<Session>),
}

/// Those that hold the conversation. It is an error if one of them may not be ended.
fn idle_holders(daemon: &Daemon, conversation: &str) -> anyhow::Result<Vec<(u32, Holder)>> {
    let mut observed = conversations::sessions(daemon)?;
    observed.retain(|it| {
        it.kind == Kind::Observed && it.pid.is_some() && it.conversation() == Some(conversation)
    });
    let mut holders = Vec::new();
    for process in running::with(conversation)? {
        let pid = process.presence.pid;
        let session = observed.iter().position(|it| it.pid == Some(pid)).map(|at| observed.remove(at));
        // Claude's own word comes first: no hook tells of an interrupted turn.
        let is_idle = process.presence.is_idle().or(session.as_ref().map(|it| it.state.is_at_rest()));
        ensure!(is_idle == Some(true), still_working(pid));
        holders.push(match session {
            _ if process.can_be_ended() => (pid, Holder::Process(process)),
            Some(session) => (pid, Holder::Observed(session.into())),
            None => bail!(
                "a claude that fm cannot reach (pid {pid}, perhaps in a container) has this conversation open; \
                 end it there, or if it is gone, delete {}",
                process.file.display()
            ),
        });
    }
    for (pid, session) in observed.into_iter().filter_map(|session| Some((session.pid?, session))) {
        ensure!(session.state.is_at_rest(), still_working(pid));
        holders.push((pid, Holder::Observed(session.into())));
    }
    Ok(holders)
}

fn still_working(pid: u32) -> String {
    format!(
        "a plain claude (pid {pid}) is working in this conversation, or has a dialog open; \
         try again when it is idle, or end it yourself"
    )
}

/// Ends whatever has the conversation open, as two processes would each write a history of their own.
fn free(daemon: &Daemon, conversation: &str, yes: bool) -> anyhow::Result<()> {
    let mut holders = idle_holders(daemon, conversation)?;
    if let Some((pid, _)) = holders.first().filter(|_| !yes) {
        let open = format!("plain claude (pid {pid}) has this conversation open");
        ensure!(io::stdin().is_terminal(), "a {open}; end it, or pass --yes for fm to end it");
        let answer = ask(&format!("A {open}. End it, with any draft and background commands? [y/N]"))?;
        ensure!(["y", "yes"].contains(&&*answer.to_lowercase()), "nothing was adopted");
        // It may have been given work meanwhile.
        holders = idle_holders(daemon, conversation)?;
    }
    holders.into_iter().try_for_each(|(_, holder)| match holder {
        Holder::Process(process) => process.end(),
        Holder::Observed(session) => daemon.ask(Request::Kill { session: session.id.to_string() }).map(drop),
    })
}

fn ask(question: &str) -> io::Result<String> {
    write!(io::stderr(), "{question} ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim().to_owned())
}
