use std::io::{self, BufRead, Read};
use std::process::ExitCode;

use anyhow::Context;
use fleet::tier::{Tier, Verdict};
use protocol::tiering::Tiers;
use protocol::{Paths, files};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::{Outcome, print, say};
use crate::table;

const MAX_LINE_MB: u64 = 16;

/// Say how risky a command is, and why, without running it
///
/// The tier is safe, caution or destructive, for the repository that you are in. One argument is a shell
/// script, so quote it to include pipes: fm tier -- 'make && rm -r dist'. This needs no daemon.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Read lines of {"tool", "input"} from standard input, and print a {"tier", "why"} for each
    #[arg(long, group = "what")]
    jsonl: bool,
    /// List the entries with their ids: all, or those that mention WORD
    #[arg(long, group = "what", value_name = "WORD", num_args = 0..=1, default_missing_value = "")]
    list: Option<String>,
    /// Write tiers.schema.json for your editor, and an empty tiers.json if you have none
    #[arg(long, group = "what")]
    init: bool,
    #[arg(group = "what", value_name = "CMD", trailing_var_arg = true)]
    command: Vec<String>,
}

#[derive(Deserialize)]
struct Call {
    tool: String,
    #[serde(default)]
    input: Value,
}

pub fn run(paths: &Paths, args: Args) -> Outcome {
    if args.init {
        return init(paths);
    }
    let tiers = Tiers::load(paths).map_err(anyhow::Error::msg)?;
    if let Some(word) = args.list {
        return list(&tiers, &word.to_lowercase(), args.json);
    }
    let cwd = std::env::current_dir().context("cannot find the current folder")?;
    let home = std::env::home_dir().context("no home folder; set HOME")?;
    let classify = |tool: &str, input: &Value| tiers.classify(paths, tool, input, &cwd, &home);
    if args.jsonl {
        return lines(classify);
    }
    let command = match &args.command[..] {
        [script] => script.clone(),
        words => script(words),
    };
    let verdict = classify("Bash", &json!({"command": command}));
    print(if args.json {
        format!("{}\n", json!(verdict))
    } else {
        format!("{}: {}\n", verdict.tier.word(), verdict.why)
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Words that the caller's shell has already split. A leading `NAME=value` still sets a variable.
fn script(words: &[String]) -> String {
    let quote = |word: &String| match word.split_once('=') {
        Some((name, value)) if !name.is_empty() => {
            format!("{}={}", shell_words::quote(name), shell_words::quote(value))
        }
        _ => shell_words::quote(word).into_owned(),
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A line that cannot be read still gets its answer, so that the two stay in step.
fn lines(classify: impl Fn(&str, &Value) -> Verdict) -> Outcome {
    let (mut stdin, mut status) = (io::stdin().lock(), ExitCode::SUCCESS);
    for number in 1.. {
        let mut line = Vec::new();
        let call = match stdin.by_ref().take(MAX_LINE_MB << 20).read_until(b'\n', &mut line)? {
            0 => break,
            length if length as u64 == MAX_LINE_MB << 20 && !line.ends_with(b"\n") => {
                stdin.skip_until(b'\n')?;
                Err(format!("it is over the limit of {MAX_LINE_MB} MB"))
            }
            _ => match fleet::text::decode(&line) {
                Ok(text) if text.trim().is_empty() => continue,
                Ok(text) => serde_json::from_str::<Call>(text.trim()).map_err(|error| error.to_string()),
                Err(_) => Err("it is not UTF-8".into()),
            },
        };
        let verdict = call.map(|call| classify(&call.tool, &call.input)).unwrap_or_else(|error| {
            let error = fleet::text::shorten(&fleet::text::one_line(&error), 200);
            let why = format!("line {number} is not a {{\"tool\", \"input\"}} object: {error}");
            say(&why);
            status = ExitCode::FAILURE;
            Verdict { tier: Tier::Caution, why }
        });
        print(format!("{}\n", json!(verdict)))?;
    }
    Ok(status)
}

fn list(tiers: &Tiers, word: &str, json: bool) -> Outcome {
    let rows = tiers.entries().map(|it| (it, it.entry.subject()));
    let rows =
        rows.filter(|(it, subject)| it.entry.id.contains(word) || subject.to_lowercase().contains(word));
    if json {
        table::print_json(rows.map(|(it, _)| it))?;
        return Ok(ExitCode::SUCCESS);
    }
    let rows = rows.map(|(it, subject)| {
        let state = match (it.enabled, it.personal) {
            (false, _) => "disabled",
            (_, true) => "yours",
            _ if it.entry.is_floor() => "floor",
            _ => "",
        };
        [it.entry.id.clone(), it.entry.tier.word().into(), state.into(), subject]
    });
    table::print(["ID", "TIER", "", "MATCHES"], rows)?;
    Ok(ExitCode::SUCCESS)
}

fn init(paths: &Paths) -> Outcome {
    let (file, schema) = (paths.tiers(), paths.tiers().with_file_name(tiers::SCHEMA_NAME));
    let stub = (!file.exists()).then_some((&file, tiers::STUB));
    for (path, text) in [(&schema, tiers::SCHEMA)].into_iter().chain(stub) {
        files::replace(path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
        print(format!("Wrote {}\n", path.display()))?;
    }
    if stub.is_none() {
        print(format!("Kept {}\n", file.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}
