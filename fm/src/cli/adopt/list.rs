//! The conversations that could be adopted, and choosing one.

use std::collections::HashSet;
use std::io::{self, Write};

use anyhow::{Context, ensure};
use fleet::{Session, SessionId};
use jiff::Timestamp;
use serde::Serialize;

use super::ask;
use crate::conversations::{self, Transcript, running, short};
use crate::failure::{print, say};
use crate::{attach, table};

/// How many are listed without `--all`.
const RECENT: usize = 20;

const NONE: &str = "there is no conversation to adopt; `fm claude` starts one";

/// Scripts rely on these names.
#[derive(Serialize)]
pub struct Row {
    id: String,
    cwd: Option<String>,
    title: String,
    updated_at: Timestamp,
    /// Of the Claude Code that has it open.
    pid: Option<u32>,
    /// The managed session that has it.
    session: Option<SessionId>,
    #[serde(skip)]
    transcript: Transcript,
}

pub struct List {
    rows: Vec<Row>,
    is_cut: bool,
}

impl List {
    /// This folder's first, then the newest. Only the transcripts that are listed are opened.
    pub fn read(sessions: &[Session], all: bool) -> anyhow::Result<List> {
        let (mut files, running) = (conversations::all()?, running::all()?);
        let here = std::env::current_dir().unwrap_or_default();
        files.sort_by_cached_key(|file| !file.is_from(&here));
        let managed: Vec<&Session> = sessions.iter().filter(|it| super::is_managed(it)).collect();
        // A team leaves many behind, which would crowd out the person's own.
        let of_tasks: HashSet<_> = sessions
            .iter()
            .filter(|it| it.post.as_ref().is_some_and(|it| it.task.is_some()))
            .filter_map(Session::conversation)
            .collect();
        let mut rows = files.into_iter().filter_map(|transcript| {
            let id = transcript.conversation.clone();
            let session =
                managed.iter().find(|session| session.conversation() == Some(&id)).map(|session| session.id);
            if (session.is_some() || of_tasks.contains(&*id)) && !all {
                return None;
            }
            let summary = transcript.summary().ok().filter(|summary| summary.prompted)?;
            let pid = running.iter().find(|it| it.presence.session_id == id).map(|it| it.presence.pid);
            let (title, updated_at) = (summary.title(), transcript.modified);
            Some(Row { id, cwd: summary.cwd, title, updated_at, pid, session, transcript })
        });
        let listed = rows.by_ref().take(if all { usize::MAX } else { RECENT }).collect();
        Ok(List { rows: listed, is_cut: rows.next().is_some() })
    }

    pub fn print(&self, json: bool) -> anyhow::Result<()> {
        match json {
            true => table::print_json(&self.rows)?,
            false if self.rows.is_empty() => say(NONE),
            false => print(self.table(crate::remote::prints_to_terminal(), false))?,
        }
        self.say_if_cut();
        Ok(())
    }

    pub fn choose(mut self) -> anyhow::Result<Transcript> {
        ensure!(!self.rows.is_empty(), NONE);
        io::stderr().write_all(self.table(true, true).as_bytes())?;
        self.say_if_cut();
        let count = self.rows.len();
        let answer = ask(&format!("Adopt which? [1-{count}, or Enter for none]"))?;
        ensure!(!answer.is_empty(), "nothing was adopted");
        let number = answer.parse::<usize>().ok().filter(|number| (1..=count).contains(number));
        let number =
            number.with_context(|| format!("that is not a number from 1 to {count}; nothing was adopted"))?;
        Ok(self.rows.swap_remove(number - 1).transcript)
    }

    fn say_if_cut(&self) {
        if self.is_cut {
            say("--all lists the rest, and `fm search` finds a conversation by what was said");
        }
    }

    fn table(&self, fits_terminal: bool, is_numbered: bool) -> String {
        let (now, home) = (Timestamp::now(), std::env::home_dir());
        let header =
            [if is_numbered { "#" } else { "ID" }, "AGE", "OPEN", "FOLDER", "TITLE"].map(String::from);
        let rows = self.rows.iter().zip(1..).map(|(row, number): (&Row, usize)| {
            let open = row.session.map(|id| format!("fm {id}")).or(row.pid.map(|pid| format!("pid {pid}")));
            [
                if is_numbered { number.to_string() } else { short(&row.id) },
                table::age(row.updated_at, now),
                open.unwrap_or_default(),
                table::folder(row.cwd.as_deref().unwrap_or_default(), home.as_deref()),
                row.title.clone(),
            ]
        });
        let width = attach::terminal_size().filter(|_| fits_terminal).map(|size| size.cols().into());
        table::render([header].into_iter().chain(rows), width)
    }
}
