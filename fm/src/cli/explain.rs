use std::process::ExitCode;

use fleet::activity::Seen;
use fleet::{Kind, Session, State};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::daemon::Daemon;
use crate::failure::{Outcome, print};
use crate::table;
use crate::told::Told;

/// Say why a session is in its state, and what each witness last said
///
/// For a lead or a task, also what it was told, and which tools it has and lacks.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Its id, name or repository
    session: String,
}

pub fn run(daemon: &Daemon, Args { json, session }: Args) -> Outcome {
    let (session, now) = (daemon.describe(&session)?.session, Timestamp::now());
    let Session { id, name, state, state_since, pid, exit_code, .. } = &session;
    let witnesses = session.agent.as_ref().map(|agent| agent.witnesses.clone()).unwrap_or_default();
    let why = why(&session, now);
    let told = Told::of(&daemon.paths, &session);
    if json {
        let witnesses = json!({
            "status": witnesses.status, "hooks": witnesses.turn, "screen": witnesses.screen,
            "process": {"pid": pid, "exit_code": exit_code},
        });
        let explained = json!({"id": id, "name": name, "state": state, "since": state_since, "why": why, "doing": session.doing(), "witnesses": witnesses, "told": told});
        crate::json::print(&explained)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut rows = vec![(
        "process",
        pid.map_or(exit_code.map_or("none".into(), |code| format!("ended with status {code}")), |pid| {
            pid.to_string()
        }),
    )];
    if let Some(agent) = &session.agent {
        rows.extend([
            ("status", said(&witnesses.status, now)),
            ("hooks", said(&witnesses.turn, now)),
            ("screen", said(&witnesses.screen, now)),
        ]);
        let tokens = agent.tokens();
        let facts = [
            (
                "request",
                witnesses
                    .open_ask()
                    .map(|_| "a hook announced a dialog, and nothing has closed it".to_owned()),
            ),
            ("doing", session.doing().map(fleet::text::one_line)),
            ("branch", agent.checkout.as_ref().and_then(|it| it.branch.clone())),
            (
                "changes",
                agent.checkout.as_ref().map(|it| {
                    format!("{}, +{} -{}", fleet::text::counted(it.files, "file"), it.added, it.removed)
                }),
            ),
            ("model", agent.model.as_ref().map(|it| it.what.clone())),
            ("mode", agent.permission_mode.as_ref().map(|it| it.what.clone())),
            ("context", agent.context_percent.as_ref().map(|it| format!("{:.0}% used", it.what))),
            (
                "tokens",
                Some(format!(
                    "{} in, {} out, {} read from cache, {} written to it",
                    tokens.input, tokens.output, tokens.cache_read, tokens.cache_write
                )),
            ),
            ("cost", Some(agent.cost_usd().map_or("unknown".into(), table::dollars))),
            ("conversation", session.conversation().map(String::from)),
            ("Claude Code", agent.version.clone()),
        ];
        rows.extend(facts.into_iter().filter_map(|(label, value)| Some((label, value?))));
    }
    rows.extend(told.iter().flat_map(Told::rows));
    let texts = told.as_ref().map(Told::texts).unwrap_or_default();
    let rows = table::render(rows.into_iter().map(|(label, value)| [format!("  {label}"), value]), None);
    print(format!(
        "{name} is {}, for {} now: {why}\n{rows}{texts}",
        state.word(),
        table::age(*state_since, now)
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn why(session: &Session, now: Timestamp) -> String {
    let verdict = session.agent.as_ref().map(|agent| agent.witnesses.decide(now).why).unwrap_or_default();
    match session.state {
        State::Exited => "its process has ended".into(),
        State::Parked => "it has no process, and its conversation is kept".into(),
        _ if session.kind == Kind::Program => "its process is alive".into(),
        State::Done => format!("{verdict}, and files have changed since its review baseline"),
        State::Reviewed => format!("{verdict}, and its changes were marked reviewed"),
        State::Starting => "it has not yet shown its input box or taken its task".into(),
        _ => verdict.into(),
    }
}

fn said(seen: &Option<Seen<impl Serialize>>, now: Timestamp) -> String {
    let Some(Seen { at, what }) = seen else { return "nothing".into() };
    let words = serde_json::to_value(what)
        .unwrap_or(Value::Null)
        .to_string()
        .replace(['{', '}', '"'], "")
        .replace(':', ": ");
    format!("{words}, {} ago", table::age(*at, now))
}
