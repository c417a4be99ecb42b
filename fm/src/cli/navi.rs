use std::path::Path;
use std::process::ExitCode;

use fleet::navi::{AskId, projects};
use fleet::team::OrderId;
use fleet::text::{one_line, printable};
use jiff::Timestamp;
use protocol::navi::{Ask, Reply};
use protocol::{Request, Response};
use serde::Serialize;

use super::lead::{clean, join};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say};
use crate::{launch, table, team};

/// Talk to the Navi, one assistant above all projects, starting it if need be
///
/// It sees how every project stands and writes to their leads, and its files are confined to a folder of its
/// own. With --detach, or with no terminal, this prints the id of its session.
#[derive(clap::Args)]
pub struct Args {
    /// Leave it in the background
    #[arg(short, long)]
    detach: bool,
    /// List its messages to leads, with the orders that were opened for them
    #[arg(long, conflicts_with_all = ["text", "detach"])]
    asks: bool,
    /// With --asks, print one JSON array
    #[arg(long, requires = "asks")]
    json: bool,
    /// A message for it; - reads it from standard input
    text: Option<String>,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    id: AskId,
    at: Timestamp,
    project: &'a Path,
    text: &'a str,
    orders: &'a [OrderId],
    state: &'a str,
}

pub fn run(daemon: &Daemon, Args { detach, asks, json, text }: Args) -> Outcome {
    if asks {
        return list(daemon, json);
    }
    let (text, folder) = (clean(text)?, daemon.paths.navi());
    let start = launch::claude(&daemon.settings, Vec::new())?;
    if !folder.exists() {
        explain_trust(
            &folder,
            !detach && crate::attach::has_terminal() && crate::remote::caller().is_none(),
        )?;
    }
    let origin = launch::origin_of(folder, Some(start)).into();
    join(daemon, Request::Navi(Ask::Start { origin, text, asked_at: Timestamp::now() }), detach)
}

/// Attaching would hide this at once.
fn explain_trust(folder: &Path, will_attach: bool) -> std::io::Result<()> {
    say(format_args!(
        "the Navi gets a new, empty folder of its own, {}. Claude Code may ask once whether you trust it; {}",
        printable(&folder.to_string_lossy()),
        if will_attach {
            "choose Yes. Press Enter to go on"
        } else {
            "`fm inbox` has that, and `fm allow` says yes"
        }
    ));
    will_attach.then(|| std::io::stdin().read_line(&mut String::new())).transpose().map(drop)
}

fn list(daemon: &Daemon, as_json: bool) -> Outcome {
    let Response::Navi(Reply::Asks(asks)) = daemon.ask(Request::Navi(Ask::Asks))? else {
        return Err(unexpected());
    };
    let rows = asks.iter().map(|it| Row {
        id: it.id,
        at: it.at,
        project: &it.project,
        text: &it.text,
        orders: &it.orders,
        state: it.stage.word(),
    });
    if as_json {
        table::print_json(rows)?;
    } else if asks.is_empty() {
        say("the Navi has written to no lead; `fm navi TEXT` asks it to");
    } else {
        let cells = |it: Row| {
            let (age, project) = (table::age(it.at, Timestamp::now()), projects::name(it.project));
            [it.id.to_string(), age, project, it.state.to_owned(), team::ids(it.orders), one_line(it.text)]
        };
        table::print(["ID", "AGE", "PROJECT", "STATE", "ORDERS", "TEXT"], rows.map(cells))?;
    }
    Ok(ExitCode::SUCCESS)
}
