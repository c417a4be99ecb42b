use std::process::ExitCode;

use protocol::client::Connection;
use protocol::handshake::{VERSION, Welcome};
use protocol::usage::Ask;
use protocol::{Request, Response};

use super::usage;
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};
use crate::table;

/// Show whether deckd is running, where its files are, and anything that is wrong
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(daemon: &Daemon, Args { json }: Args) -> Outcome {
    let (Response::Status { sessions, clients }, connection) = daemon.converse(Request::Status)? else {
        return Err(unexpected());
    };
    let Welcome { protocol, version, server_pid, keeper_pid, mut problems, .. } = connection.welcome;
    problems.extend(daemon.mistake.clone());
    problems.extend(crate::remote::troubles(&daemon.paths));
    // Not through `daemon`, which would say the problems once more.
    let standing = match Connection::request(&daemon.paths, &Request::Usage(Ask::Show))?.receive()? {
        Response::Usage(reply) => reply.standing,
        _ => return Err(unexpected()),
    };
    let paths = &daemon.paths;
    let [data, socket, settings, log] =
        [&paths.state, &paths.socket(), &paths.settings, &paths.log()].map(|path| path.display().to_string());
    print(if json {
        let status = serde_json::json!({
            "server_pid": server_pid, "keeper_pid": keeper_pid, "version": version, "fm_version": VERSION, "protocol": protocol,
            "sessions": sessions, "clients": clients, "problems": problems, "usage": usage::to_json(&standing),
            "data": data, "socket": socket, "settings": settings, "log": log,
        });
        format!("{status}\n")
    } else {
        let rows = [
            ("deckd", format!("{version}, server {server_pid}, keeper {keeper_pid}")),
            ("fm", VERSION.to_owned()),
            ("sessions", format!("{sessions} running, {clients} attached")),
            ("data", data),
            ("settings", settings),
            ("log", log),
        ];
        let problems = problems.into_iter().map(|problem| ("problem", problem));
        table::render(
            rows.into_iter()
                .chain(usage::rows(&standing))
                .chain(problems)
                .map(|(label, value)| [label.to_owned(), value]),
            None,
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
