//! `fm hook` and `fm statusline`, which Claude Code runs. They always exit 0, and print only decisions.
//! Only the hook for a permission waits for deckd, and that for the end of a step under a limit. They skip the
//! command-line parser, as they run for every tool call.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use claude::asking::{end_turn, force_dialog, refuse_call, skip_dialog};
use claude::hooks::{Allowed, Hook};
use claude::launch::{parse_settings, status_line};
use fleet::request::Call;
use fleet::team::Role;
use fleet::tier::Tier;
use jiff::Timestamp;
use protocol::offer::{self, Offer};
use protocol::spool::{self, Envelope};
use protocol::tiering::{Ruling, Station, Tiers};
use protocol::{HOOKED_VARIABLE, Paths, settings_file};

/// Above any real payload, which can hold a whole file.
const MAX_PAYLOAD: u64 = 256 << 20;

#[derive(Default)]
struct Options<'a> {
    state: Option<&'a OsString>,
    config: Option<&'a OsString>,
    /// Of a lead or a task.
    station: Option<&'a OsString>,
    session: Option<fleet::SessionId>,
    /// The settings files that may hold the person's status line.
    files: &'a [OsString],
}

fn parse(mut args: &[OsString]) -> Options<'_> {
    let mut options = Options::default();
    loop {
        match args {
            [name, value, ..] if name == "--state" => options.state = Some(value),
            [name, value, ..] if name == "--config" => options.config = Some(value),
            [name, value, ..] if name == "--station" => options.station = Some(value),
            [name, value, ..] if name == "--session" => {
                options.session = value.to_str().and_then(|id| id.parse().ok())
            }
            files => return Options { files, ..options },
        }
        args = &args[2..];
    }
}

/// For a status line, goes on to run the person's own.
pub fn run(args: &[OsString]) {
    let (at, options, mut payload) = (Timestamp::now(), parse(args), Vec::new());
    // Whatever goes wrong, it is not for Claude Code to hear of.
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    let _ = io::stdin().take(MAX_PAYLOAD).read_to_end(&mut payload);
    let _ = report(at, &options, &payload);
    let _ = run_own_status_line(options.files, &payload);
}

fn report(at: Timestamp, options: &Options, payload: &[u8]) -> Option<()> {
    let is_headless =
        || std::env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|entry_point| claude::is_headless(&entry_point));
    if options.session.is_none() && (std::env::var_os(HOOKED_VARIABLE).is_some() || is_headless()) {
        return None;
    }
    if is_unreadable_call_of_navi(options, payload) {
        return writeln!(io::stdout(), "{}", refuse_call("fm cannot read this call; give it valid Unicode"))
            .ok();
    }
    let paths = Paths::given(options.state.map(Into::into), options.config.map(Into::into)).ok()?;
    let pid = std::env::var("CLAUDE_PID").ok().and_then(|pid| pid.parse().ok());
    let pid = pid.or_else(|| options.session.is_none().then(deckd::parent_beyond_shell)?);
    let (session, mut hook) = (options.session, Hook::trim(payload)?);
    let station = options.station.filter(|_| hook.event == "PreToolUse");
    let ruling = station.and_then(|station| rule(&paths, station, at, &mut hook, payload));
    // A turn's last step waits too, so that its cost is known before the next turn is begun.
    let gated = session.filter(|_| options.station.is_some() && hook.ends_step());
    let hold = gated
        .and_then(|id| protocol::budget::hold_after_step(&paths, id, at))
        .filter(|_| hook.event != "Stop");
    hook.is_held = hold.is_some();
    let is_spooled = spool::put(&paths, &Envelope { at, session, pid, hook: &hook }).is_ok();
    if !is_spooled {
        spool::hand_over(&paths, &Envelope { at, session, pid, hook: &hook });
    }
    let decision = match ruling {
        // Nothing is allowed that the audit will not have.
        Some(Ruling::Allow(ground)) if is_spooled => Some(skip_dialog(&format!("fm: {}", ground.word()))),
        Some(Ruling::Ask(why)) => Some(force_dialog(&format!("fm: {why}"))),
        Some(Ruling::Refuse(why)) => Some(refuse_call(&format!("fm: {why}"))),
        _ => hold.map(|why| end_turn(&format!("fm: held, as {why}"))),
    };
    if let Some(decision) = decision {
        return writeln!(io::stdout(), "{decision}").ok();
    }
    match &*hook.event {
        // With nobody at a terminal there is no dialog, and a hook that waited would hold the call up.
        "PermissionRequest" if payload.len() <= offer::MAX_CALL_BYTES && !is_headless() => {
            let call = hook.call(at, payload)?;
            let offer = Offer { session, pid, conversation: hook.conversation, call, is_staying: false };
            offer::make(&paths, offer, &mut io::stdout());
        }
        "UserPromptSubmit" if options.station.is_some() => protocol::loading::wait(&paths, session?),
        "PreToolUse" if settings_file::peek(&paths).guard => guard(&paths, &hook.call(at, payload)?)?,
        _ => {}
    }
    Some(())
}

/// Such as one with half a character in it. Saying nothing would leave it to the person's allow rules.
fn is_unreadable_call_of_navi(options: &Options, payload: &[u8]) -> bool {
    let station =
        options.station.and_then(|it| serde_json::from_slice::<Station>(it.as_encoded_bytes()).ok());
    station.is_some_and(|it| it.role == Role::Navi)
        && String::from_utf8_lossy(payload).contains(r#""hook_event_name":"PreToolUse""#)
        && serde_json::from_slice::<serde_json::Value>(payload).is_err()
}

/// For a lead or a task. This too does without deckd.
fn rule(paths: &Paths, station: &OsStr, at: Timestamp, hook: &mut Hook, payload: &[u8]) -> Option<Ruling> {
    let (station, call) = (serde_json::from_slice(station.as_encoded_bytes()).ok()?, hook.call(at, payload)?);
    let (settings, home) = (settings_file::peek(paths), std::env::home_dir().unwrap_or_default());
    let (verdict, ruling) = Tiers::load_or_last_good(paths).0.rule(paths, &settings, &station, &call, &home);
    if let Ruling::Allow(ground) = ruling {
        hook.allowed =
            Some(Allowed { ground, tier: verdict.tier, command: call.command().map(String::from) });
    }
    Some(ruling)
}

/// Makes a Destructive call ask. It does without deckd, so that it holds when that is not running.
fn guard(paths: &Paths, call: &Call) -> Option<()> {
    let (cwd, home) = (Path::new(&call.cwd), std::env::home_dir().unwrap_or_default());
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").map_or(cwd.to_owned(), Into::into);
    let verdict =
        Tiers::load_or_last_good(paths).0.classify_in(paths, &call.tool, &call.input, cwd, &project, &home);
    let why = format!("fm's guard: {}", fleet::text::one_line(&verdict.why));
    (verdict.tier == Tier::Destructive).then(|| writeln!(io::stdout(), "{}", force_dialog(&why)))?.ok()
}

fn run_own_status_line(files: &[OsString], payload: &[u8]) -> Option<()> {
    let line = status_line(files.iter().filter_map(|file| parse_settings(&std::fs::read(file).ok()?)))?;
    let mut own =
        Command::new("/bin/sh").args(["-c", line["command"].as_str()?]).stdin(Stdio::piped()).spawn().ok()?;
    let _ = own.stdin.take()?.write_all(payload);
    own.wait().ok().map(drop)
}
