//! The Navi's conversations, from Claude Code's transcripts.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use claude::transcript::{Record, Speaker};
use fleet::navi::chat::{Author, Chat, Said};
use fleet::tools::args::{ChatRead, ChatSearch};
use jiff::Timestamp;
use serde_json::Value;

use crate::server::core::Core;
use crate::server::core::team::Pending;

impl Core {
    pub(in crate::server::core) fn chat_search(&mut self, args: ChatSearch, call: Pending) {
        self.with_chat(call, move |chat| chat.search(&args));
    }

    pub(in crate::server::core) fn chat_read(&mut self, args: ChatRead, call: Pending) {
        self.with_chat(call, move |chat| chat.read(&args));
    }

    /// Claude Code keeps the conversations that started in one folder together, so this also finds those of
    /// sessions that fm has forgotten.
    fn with_chat(&self, call: Pending, look: impl FnOnce(&Chat) -> Result<Value, String> + Send + 'static) {
        let agent = call.actor.session.and_then(|id| self.record(id)?.agent.as_ref());
        let own = agent.into_iter().flat_map(|it| &it.conversations);
        let folders: BTreeSet<PathBuf> =
            own.filter_map(|it| Path::new(&it.transcript).parent().map(Path::to_owned)).collect();
        let work = move || {
            let files = folders.iter().filter_map(|it| it.read_dir().ok()).flatten().flatten();
            let mut paths: Vec<PathBuf> = files.map(|it| it.path()).collect();
            paths.sort();
            let all = paths.iter().filter_map(|it| said_in(it)).flatten();
            look(&Chat::new(all.collect())).map_err(anyhow::Error::msg)
        };
        self.on_thread(work, |_, found| call.show(found));
    }
}

/// A transcript only grows, so a message keeps its number.
fn said_in(path: &Path) -> Option<Vec<Said>> {
    let conversation = path.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|_| path.is_file())?;
    let (mut all, mut last) = (Vec::new(), Timestamp::UNIX_EPOCH);
    for line in BufReader::new(File::open(path).ok()?).split(b'\n').map_while(Result::ok) {
        let Some(Record { at, entries, .. }) = Record::parse(&line) else { continue };
        last = at.unwrap_or(last);
        for entry in entries {
            let author = match entry.speaker {
                Speaker::User if entry.text.starts_with("[fm] ") => Author::Fm,
                Speaker::User => Author::Person,
                Speaker::Claude => Author::Navi,
                _ => continue,
            };
            let id = format!("{conversation:.8}-{}", all.len() + 1);
            all.push(Said { id, at: last, author, text: entry.text.trim().to_owned() });
        }
    }
    Some(all)
}
