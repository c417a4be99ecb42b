use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::bail;
use fleet::SessionId;
use fleet::event::{Event, Source};
use fleet::text::one_line;
use jiff::Timestamp;
use protocol::{Request, Response, client};

use crate::daemon::{Daemon, TRIES, unexpected};
use crate::failure::{Outcome, print};
use crate::table;

/// Print what has happened: changes of state, hooks, messages and requests
#[derive(clap::Args)]
pub struct Args {
    /// Print new events as they happen; with --json, one object a line
    #[arg(short, long)]
    follow: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// How many past events to print [default: 200, none with --follow, or all with --since]
    #[arg(short = 'n', long)]
    limit: Option<usize>,
    /// Only after this day or time (2027-01-31, 2027-01-31T09:00), or for this long back (2h, 7d)
    #[arg(long, value_name = "WHEN", value_parser = super::audit::moment)]
    since: Option<Timestamp>,
    /// Only this session's
    session: Option<String>,
}

/// The most that fit in one answer.
const MAX_EVENTS: usize = 50_000;

pub fn run(daemon: &Daemon, Args { follow, json, limit, since, mut session }: Args) -> Outcome {
    let mut limit =
        limit.or(since.map(|_| MAX_EVENTS)).unwrap_or(if follow { 0 } else { 200 }).min(MAX_EVENTS);
    let (mut after, mut newest, mut tries) = (since, Timestamp::now(), 0);
    let mut names = Names { daemon, known: HashMap::new() };
    while tries < TRIES {
        let mut connection =
            daemon.open(&Request::Events { session: session.clone(), after, limit, follow })?;
        loop {
            let events = match connection.receive() {
                Ok(Response::Events(events)) => events,
                Ok(Response::Refused(why)) => bail!(why),
                Err(error) if client::is_lost(&error) => break,
                _ => return Err(unexpected()),
            };
            match (json, follow) {
                (true, false) => table::print_json(&events)?,
                (true, true) => events.iter().try_for_each(crate::json::print)?,
                (false, _) => print(events.iter().map(|event| line(event, &mut names)).collect::<String>())?,
            }
            if events.len() == MAX_EVENTS {
                crate::failure::say(format_args!(
                    "only the newest {MAX_EVENTS} are shown; name a session for older ones"
                ));
            }
            if !follow {
                return Ok(ExitCode::SUCCESS);
            }
            // If the server restarts, go on from here, and with this session whatever has its name by then.
            newest = events.iter().map(|event| event.at).fold(newest, Timestamp::max);
            session = session.map(|name| events.first().map_or(name, |event| event.session.to_string()));
            (after, limit, tries) = (Some(newest), MAX_EVENTS, 0);
        }
        tries += 1;
    }
    Err(daemon.keeps_dying())
}

struct Names<'a> {
    daemon: &'a Daemon,
    known: HashMap<SessionId, String>,
}

fn line(Event { at, session, kind, name, detail }: &Event, Names { daemon, known }: &mut Names) -> String {
    let who = known.entry(*session).or_insert_with(|| {
        daemon.describe(&session.to_string()).map_or(session.to_string(), |it| it.session.name)
    });
    let what = match kind {
        Source::State => format!("is {name}"),
        Source::Hook => one_line(name),
        Source::Message => format!("message {name}"),
        Source::Request => format!("request {name}"),
    };
    let time = protocol::local(*at).strftime("%m-%d %H:%M:%S").to_string();
    format!("{}\n", format!("{time}  {:<14}  {what:<18}  {}", one_line(who), one_line(detail)).trim_end())
}
