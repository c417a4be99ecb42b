//! Deciding on which machines a command runs, and running it there.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use fleet::host::{self, LOCAL};
use fleet::request::Kind as RequestKind;
use fleet::text::printable;
use fleet::train::ChangeId;
use protocol::call::MAX_INPUT_MB;
use protocol::hosts::Known;
use protocol::{Paths, Request, Response};

use super::call::Remote;
use super::line::{Given, Kind, Line};
use super::{STAYS_HERE, converse, fans_out, resolve};
use crate::daemon::Daemon;
use crate::failure::{Outcome, report, says_yes, usage};
use crate::{attach, cli};

/// The board's first argument. It names the host of every id that is not this machine's, so none is looked for.
pub const BARE_IS_LOCAL: &str = "--bare-is-local";
static IS_BARE_LOCAL: AtomicBool = AtomicBool::new(false);

/// Runs a command that involves another host or names one. Any other is left to the caller.
pub fn route(args: &[OsString]) -> Option<Outcome> {
    if args.get(1).is_some_and(|it| it == BARE_IS_LOCAL) {
        IS_BARE_LOCAL.store(true, Ordering::Relaxed);
        let args = [&args[..1], &args[2..]].concat();
        return route(&args).or_else(|| Some(cli::run_here(args)));
    }
    let words = args.get(1..).filter(|_| !attach::is_upgraded())?;
    let may_name_host = words.iter().any(|it| may_name_host(it));
    // One word is a command with no ids.
    let paths = (may_name_host || words.len() > 1).then(Paths::from_env)?.ok()?;
    if !may_name_host && !fans_out(&paths) {
        return None;
    }
    let line = match Line::read(&crate::command(), words) {
        Err(error) if may_name_host && error.use_stderr() => cli::refuse(args, error),
        line => line.ok()??,
    };
    let daemon = Daemon::quiet(paths);
    match place(&daemon, &line) {
        Ok(parts)
            if line.hosts.is_empty()
                && parts.iter().all(|it| it.0 == LOCAL && it.1.words() == line.words()) =>
        {
            None
        }
        parts => Some(parts.and_then(|parts| run(&daemon, &line, parts))),
    }
}

fn may_name_host(word: &OsStr) -> bool {
    let first = word.as_encoded_bytes().split(u8::is_ascii_whitespace).next().unwrap_or_default();
    first.starts_with(b"--host") || first.contains(&b':')
}

/// Takes `box:` off the front of a value.
fn unqualify(kind: Kind, value: &mut OsString) -> Option<String> {
    let (host, mut rest) = host::split(value.to_str().filter(|_| kind != Kind::Other)?)?;
    if kind == Kind::Folder && !rest.starts_with(['/', '~']) && Path::new(value).exists() {
        return None;
    }
    // A script may put the host before an id that has it already.
    rest = host::split(rest).filter(|it| it.0 == host).map_or(rest, |it| it.1);
    let is_local = host.eq_ignore_ascii_case(LOCAL);
    // A host runs commands in its home folder.
    let rest = match rest
        .strip_prefix('~')
        .filter(|it| kind == Kind::Folder && !is_local && (it.is_empty() || it.starts_with('/')))
    {
        Some(inside) => format!(".{inside}"),
        None => rest.to_owned(),
    };
    let host = if is_local { LOCAL } else { host }.to_owned();
    *value = rest.into();
    Some(host)
}

/// The command as each host is to run it. There are several only for a list of ids, which is shared out.
fn place(daemon: &Daemon, line: &Line) -> anyhow::Result<Vec<(String, Line)>> {
    let mut line = line.clone();
    let is_list = |it: &Given| {
        it.kind != Kind::Other
            && it.arg.is_positional()
            && matches!(it.arg.get_action(), clap::ArgAction::Append)
    };
    let local = |it: &String| if it.eq_ignore_ascii_case(LOCAL) { LOCAL.to_owned() } else { it.clone() };
    let mut named: Vec<String> = line.hosts.iter().map(local).collect();
    let mut hosts: Vec<Vec<Option<String>>> = Vec::new();
    for given in &mut line.given {
        hosts.push(given.values.iter_mut().map(|value| unqualify(given.kind, value)).collect());
        named.extend(hosts.last().filter(|_| !is_list(given)).into_iter().flatten().flatten().cloned());
    }
    if let Some(other) = named.iter().find(|it| **it != named[0]) {
        let [one, other] = [&named[0], other].map(|it| printable(it));
        return Err(usage(&format!("this names both {one} and {other}, and can be about only one of them")));
    }

    let (mut known, mut whole, mut shares) =
        (None, named.first().cloned(), Vec::<(String, Vec<OsString>)>::new());
    let is_diff = line.command == "diff";
    for (given, hosts) in line.given.iter_mut().zip(hosts).filter(|it| it.0.kind != Kind::Other) {
        let is_list = is_list(given);
        for (value, host) in given.values.iter_mut().zip(hosts) {
            let is_change = is_diff && value.to_str().and_then(ChangeId::spelled).is_some();
            let kind = if is_change { Kind::Id } else { given.kind };
            let host = find(daemon, &mut known, kind, value, host.or(named.first().cloned()))?;
            match shares.iter_mut().find(|it| it.0 == host) {
                _ if !is_list && (host != LOCAL || whole.is_none()) => whole = Some(host),
                _ if !is_list => {}
                Some((_, values)) => values.push(value.clone()),
                None => shares.push((host, vec![value.clone()])),
            }
        }
    }
    if shares.is_empty() {
        return Ok(vec![(whole.unwrap_or(LOCAL.to_owned()), line)]);
    }
    let has_more_ids = line.given.iter().any(|it| it.kind != Kind::Other && !is_list(it));
    if has_more_ids && shares.iter().any(|it| it.0 != *named.first().unwrap_or(&shares[0].0)) {
        return Err(usage("these are on more than one host, and the options can be about only one"));
    }
    let share = |(host, values): (String, Vec<OsString>)| {
        let mut line = line.clone();
        line.given.iter_mut().filter(|it| is_list(it)).for_each(|it| it.values = values.clone());
        (host, line)
    };
    Ok(shares.into_iter().map(share).collect())
}

/// The host of one id, which becomes what that host calls it.
fn find(
    daemon: &Daemon,
    known: &mut Option<Vec<Known>>,
    kind: Kind,
    value: &mut OsString,
    named: Option<String>,
) -> anyhow::Result<String> {
    let named = named.or(IS_BARE_LOCAL.load(Ordering::Relaxed).then(|| LOCAL.to_owned()));
    let is_open =
        named.as_ref().is_none_or(|it| it == LOCAL) && matches!(kind, Kind::Session | Kind::Request);
    let Some(wanted) = value.to_str().filter(|_| is_open && fans_out(&daemon.paths)) else {
        return Ok(named.unwrap_or(LOCAL.to_owned()));
    };
    let found = match (&named, kind) {
        (Some(_), Kind::Session) => resolve::of_task(daemon, wanted),
        (Some(_), _) => None,
        (None, _) => {
            let hosts = match known {
                Some(known) => known,
                // With no deckd, the command itself says so or starts one.
                None if protocol::client::connect(&daemon.paths).is_err() => known.insert(Vec::new()),
                None => known.insert(super::known(&daemon.paths, true)?),
            };
            match (kind, wanted.parse()) {
                _ if hosts.is_empty() => None,
                (Kind::Session, _) => Some(resolve::session(daemon, hosts, wanted)?),
                (_, Ok(id)) => Some((resolve::request(daemon, hosts, id)?, wanted.to_owned())),
                _ => None,
            }
        }
    };
    Ok(found.map_or(LOCAL.to_owned(), |(host, id)| {
        *value = id.into();
        host
    }))
}

fn run(daemon: &Daemon, line: &Line, parts: Vec<(String, Line)>) -> Outcome {
    STAYS_HERE.store(!line.hosts.is_empty(), Ordering::Relaxed);
    if line.command.is_empty() && attach::has_terminal() {
        return crate::tui::run();
    }
    let is_together = line.command == "allow" && parts.len() > 1;
    let arguments = |line: &Line| {
        let mut words = line.words();
        is_together.then(|| words.insert(1, "--together".into()));
        words
    };
    let here = |line: &Line| Vec::from_iter(["fm".into()].into_iter().chain(arguments(line)));
    // Wrong usage is found before any part has run.
    parts.iter().filter(|it| it.1.command != "claude").for_each(|it| cli::check(here(&it.1)));
    let mut status = ExitCode::SUCCESS;
    for (host, mut line) in parts {
        let outcome = match &*host {
            LOCAL => cli::run_here(here(&line)),
            host => {
                take_file(&mut line).and_then(|file| run_there(daemon, host, &line, arguments(&line), file))
            }
        };
        let code = outcome.unwrap_or_else(|error| report(&error));
        status = if code == ExitCode::SUCCESS { status } else { code };
    }
    Ok(status)
}

/// A definition's file is on this machine, and goes as standard input.
fn take_file(line: &mut Line) -> anyhow::Result<Option<Vec<u8>>> {
    let files =
        line.given.iter_mut().filter(|it| line.command.starts_with("auto ") && it.arg.get_id() == "file");
    let Some(file) = files.flat_map(|it| &mut it.values).find(|it| *it != "-") else { return Ok(None) };
    let shown = printable(&file.to_string_lossy());
    let bytes = protocol::files::read(std::mem::replace(file, "-".into()).as_ref(), MAX_INPUT_MB as u64);
    bytes
        .with_context(|| format!("cannot read {shown}"))?
        .with_context(|| format!("there is no file {shown}"))
        .map(Some)
}

fn run_there(
    daemon: &Daemon,
    host: &str,
    line: &Line,
    words: Vec<OsString>,
    file: Option<Vec<u8>>,
) -> Outcome {
    ensure!(host::check_name(host).is_ok(), host::unknown(host));
    let by_ssh = || {
        let command = shell_words::join(words.iter().map(|it| it.to_string_lossy()));
        format!("`ssh -t {host} fm {}`", printable(&command))
    };
    if line.stays_home() {
        return Err(usage(&format!(
            "`fm {}` is run on the machine that it is for, as in {}",
            line.command,
            by_ssh()
        )));
    } else if (line.needs_terminal() || line.command == "attach") && !attach::has_terminal() {
        return Err(usage(&format!("`fm {}` needs a terminal (over ssh, pass -t)", line.command)));
    }
    if protocol::client::connect(&daemon.paths).is_err() {
        ensure!(daemon.paths.has_hosts().exists(), host::unknown(host));
        daemon.start()?;
    }
    if let Some(session) = line.value("session").filter(|_| line.command == "attach") {
        return attach::at_host(&Daemon::at(daemon.paths.clone()), host, session, line.has("read_only"));
    } else if line.command == "daemon stop" && !line.has("yes") && io::stdin().is_terminal() {
        let question = format!("This ends every running session on {host}. Stop its deckd?");
        ensure!(says_yes(&question)?, "its deckd runs on");
    }
    let input = file.map_or_else(|| input(daemon, host, line), Ok)?;
    Remote::of(&daemon.paths, host, line, words, input).run()
}

/// All of standard input, if the command reads it. It is kept in memory alone.
fn input(daemon: &Daemon, host: &str, line: &Line) -> anyhow::Result<Vec<u8>> {
    let is_typed = io::stdin().is_terminal();
    let is_piped_prompt = !is_typed && line.verbatim.iter().any(|it| it == "-p" || it == "--print");
    if !line.reads_input() && !is_piped_prompt {
        return Ok(Vec::new());
    } else if is_typed && line.command == "secret set" {
        let key = line.value("key").unwrap_or_default();
        return Ok(cli::prompt_for_secret([&*format!("{key}, to be kept on {host}")])?.into());
    } else if let Some(id) = line.value("request").filter(|_| is_typed && line.command == "answer") {
        let Response::Inbox(mut found) =
            converse(&daemon.paths, host, &Request::Inbox { only: id.parse().ok() })?.0
        else {
            bail!("{host} gave an answer that this fm did not expect");
        };
        let content = found.pop().with_context(|| format!("{host}:{id} is not open"))?.request.content;
        if let RequestKind::Secret(_) = content.kind {
            let heading = format!("{host} asks for this, and will have it:");
            let shown = [&heading, &content.body].into_iter().chain(&content.notes);
            return Ok(cli::prompt_for_secret(shown.map(String::as_str))?.into());
        }
    }
    let (mut bytes, limit) = (Vec::new(), MAX_INPUT_MB << 20);
    io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= limit,
        "standard input is over the limit of {MAX_INPUT_MB} MB, so nothing was sent"
    );
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::super::line::tests::line;
    use super::*;

    fn placed(text: &str) -> String {
        let daemon = Daemon::quiet(Paths::under("/nowhere".into()));
        let show =
            |(host, line): &(String, Line)| format!("{host} {}", line.words().join(" ".as_ref()).display());
        match place(&daemon, &line(text)) {
            Ok(parts) => parts.iter().map(show).collect::<Vec<_>>().join("; "),
            Err(_) => "refused".to_owned(),
        }
    }

    #[test]
    fn ids_and_folders_choose_the_host_and_text_never_does() {
        for (text, expected) in [
            ("send box:s other:text", "box send -- s other:text"),
            ("send s note:this", "local send -- s note:this"),
            ("new fix:this", "local new fix:this"),
            ("new -r box:~/p fix:this", "box new --repo=./p fix:this"),
            (
                "allow box:Q1 Q2 other:Q3 box:box:Q4",
                "box allow -- Q1 Q4; local allow -- Q2; other allow -- Q3",
            ),
            ("--host box kill a local:b", "box kill -- a; local kill -- b"),
            ("task add --after T1 box:W1 a:b", "box task add --after=T1 -- W1 a:b"),
            ("memory undo --repo=box:/p E1", "box memory undo --repo=/p -- E1"),
            ("messages --cancel LOCAL:M1", "local messages --cancel=M1"),
            ("train add --after C1 box:T1", "box train add --after=C1 -- T1"),
            ("train add --after other:C1 box:T1", "refused"),
            ("--host other deny box:Q1", "refused"),
        ] {
            assert_eq!(placed(text), expected);
        }
    }
}
