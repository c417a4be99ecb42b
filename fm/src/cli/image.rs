use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, ensure};
use fleet::notes::{Image, ImageId};
use fleet::team::OrderId;
use jiff::Timestamp;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::failure::{Outcome, say};
use crate::project::Project;
use crate::{table, team};

/// List or open the images that agents have shown
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: Project,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List them. The last 50 of each project are kept
    #[command(alias = "list")]
    Ls {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
        /// Only those of this order, such as W3
        order: Option<OrderId>,
    },
    /// Open one in your viewer
    Open {
        /// Its id, such as F12
        image: ImageId,
    },
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    image: Image,
    project: PathBuf,
}

pub fn run(daemon: &Daemon, Args { project, action }: Args) -> Outcome {
    let mut rows = Vec::new();
    for notes in daemon.notes(project.named()?)? {
        rows.extend(notes.images.into_iter().map(|image| Row { image, project: notes.project.clone() }));
    }
    match action.unwrap_or(Action::Ls { json: false, order: None }) {
        Action::Ls { json, order } => {
            rows.retain(|it| order.is_none() || it.image.order == order);
            list(rows, json)?
        }
        Action::Open { image: id } => {
            let row = rows.into_iter().find(|it| it.image.id == id);
            open(
                &row.with_context(|| format!("there is no image {id}; `fm image ls` lists them"))?.image.path,
            )?
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(rows: Vec<Row>, json: bool) -> std::io::Result<()> {
    if json {
        return table::print_json(rows);
    } else if rows.is_empty() {
        say("there are no images; an agent shows one with its tool chat_image");
        return Ok(());
    }
    let cells = |Row { image: it, project }| {
        let (order, task) = (it.order.map(String::from), it.task.map(String::from));
        let age = table::age(it.at, Timestamp::now());
        [
            it.id.into(),
            team::project_name(&project),
            order.unwrap_or_default(),
            task.unwrap_or_default(),
            age,
            it.name,
        ]
    };
    table::print(["ID", "PROJECT", "ORDER", "TASK", "AGE", "NAME"], rows.into_iter().map(cells))
}

fn open(path: &Path) -> anyhow::Result<()> {
    let by_hand = format!("the image is {}", path.display());
    let is_set = |name| std::env::var_os(name).is_some_and(|it| !it.is_empty());
    let (has_desktop, program, origin) = match cfg!(target_os = "macos") {
        true => (!is_set("SSH_CONNECTION"), "open", "macOS"),
        false => (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"), "xdg-open", "xdg-utils"),
    };
    ensure!(has_desktop, "there is no desktop here to show it on; {by_hand}, which scp can fetch");
    // Some viewers run until they are closed, so nothing waits for this.
    let viewer = Command::new(program)
        .arg(path)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    viewer.map(drop).with_context(|| format!("cannot run {program}, which comes with {origin}; {by_hand}"))
}
