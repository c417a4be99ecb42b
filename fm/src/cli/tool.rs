use std::io::Read;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use fleet::tools::Tool;
use protocol::{Request, Response};
use serde_json::{Value, json};

use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print};
use crate::mcp::{MAX_INPUT_MB, parse};

/// Call a tool of leads and tasks, or list those that you have
///
/// You have a lead's tools, for the repository that you are in, and an agent has those of its role. The
/// result is printed as JSON. `fm tool NAME --help` shows a tool's parameters.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Args {
    /// The tool
    name: Option<String>,
    /// Its arguments, as a JSON object; - reads them from standard input
    #[arg(value_name = "JSON")]
    arguments: Option<String>,
    /// List the tools as JSON, with their schemas
    #[arg(long)]
    json: bool,
    /// Print help, for the tool if one is named
    #[arg(short, long)]
    help: bool,
}

pub fn run(daemon: &Daemon, Args { name, arguments, json, help }: Args) -> Outcome {
    match name {
        None if help => return super::run_here(["fm", "help", "tool"].map(Into::into).into()),
        None => list(daemon, json)?,
        Some(name) if help => print(Tool::find(&name, None).map_err(anyhow::Error::msg)?.help())?,
        Some(name) => {
            let arguments = arguments.map(read).transpose()?.unwrap_or(json!({}));
            crate::json::print(&daemon.tool(&name, arguments)?)?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn read(argument: String) -> anyhow::Result<Value> {
    let (mut bytes, limit) = (argument.into_bytes(), MAX_INPUT_MB << 20);
    if bytes == b"-" {
        bytes.clear();
        std::io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= limit, "the arguments are over the limit of {MAX_INPUT_MB} MB; send less");
    }
    parse(&bytes).context(r#"the arguments must be JSON, such as '{"taskId": "T7"}'"#)
}

fn list(daemon: &Daemon, as_json: bool) -> anyhow::Result<()> {
    let Response::Role(role) = daemon.ask(Request::Role)? else { return Err(unexpected()) };
    if role.is_none() && !as_json {
        bail!("only leads, their tasks and the person have tools, and this agent is none of them");
    }
    let tools = role.into_iter().flat_map(Tool::of);
    if as_json {
        let entry = |it: &Tool| json!({"name": it.name, "description": it.description(), "inputSchema": it.input_schema()});
        return Ok(crate::json::print(&tools.map(entry).collect::<Vec<_>>())?);
    }
    let width = Tool::ALL.iter().map(|it| it.name.len()).max().unwrap_or(0);
    Ok(print(tools.map(|it| format!("{:width$}  {}\n", it.name, it.summary())).collect::<String>())?)
}
