//! What was said in a record.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    /// A prompt. In a subagent's transcript it comes from the agent above.
    User,
    /// A slash command, or a shell command after `!`.
    Command,
    Claude,
    /// Claude's call of a tool.
    Tool,
    /// What a tool or a command gave back.
    Output,
    /// Claude Code itself: an interruption, an API error, a compaction.
    Notice,
}

impl Speaker {
    pub fn word(self) -> &'static str {
        match self {
            Speaker::User => "user",
            Speaker::Command => "command",
            Speaker::Claude => "claude",
            Speaker::Tool => "tool",
            Speaker::Output => "output",
            Speaker::Notice => "notice",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Entry<'a> {
    pub speaker: Speaker,
    pub tool: Option<Cow<'a, str>>,
    /// For a tool call, each string of its input on a line, its subject first. It is not safe to print.
    pub text: Cow<'a, str>,
}

/// A line of a transcript in which something was said.
#[derive(Debug)]
pub struct Record<'a> {
    pub at: Option<Timestamp>,
    pub cwd: Option<Cow<'a, str>>,
    pub entries: Vec<Entry<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Raw<'a> {
    r#type: Content<'a>,
    subtype: Content<'a>,
    timestamp: Content<'a>,
    cwd: Content<'a>,
    message: Block<'a>,
    attachment: Attachment<'a>,
    content: Content<'a>,
    is_meta: bool,
    is_compact_summary: bool,
    is_api_error_message: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    r#type: Content<'a>,
    prompt: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    r#type: Content<'a>,
    text: Content<'a>,
    content: Content<'a>,
    name: Content<'a>,
    input: Value,
}

/// A string, or a list of blocks.
#[derive(Default)]
struct Content<'a> {
    text: Cow<'a, str>,
    blocks: Vec<Block<'a>>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    /// Read as bytes, as serde_json refuses a string with half a surrogate pair, which JavaScript leaves when
    /// it cuts text.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list of blocks")
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(Content { text: decode(bytes), blocks: Vec::new() })
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(Content { text: decode(bytes).into_owned().into(), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Content { text: "".into(), blocks })
    }
}

/// The strict check is several times quicker than the lossy one.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

impl<'a> Record<'a> {
    pub fn all_in(lines: &'a [u8]) -> impl Iterator<Item = Record<'a>> {
        let ends = memchr::memchr_iter(b'\n', lines).chain([lines.len()]);
        let lines = ends.scan(0, |start, end| Some(&lines[std::mem::replace(start, end + 1)..end]));
        lines.filter_map(Record::parse)
    }

    pub fn parse(line: &'a [u8]) -> Option<Record<'a>> {
        if is_bookkeeping(line) {
            return None;
        }
        match serde_json::from_slice(line) {
            Ok(raw) => Record::of(raw),
            Err(_) => Record::parse(&crate::json::mended(line)?).map(|it| it.into_owned()),
        }
    }

    fn into_owned(self) -> Record<'static> {
        let own = |text: Cow<'a, str>| Cow::Owned(text.into_owned());
        let entry = |Entry { speaker, tool, text }| Entry { speaker, tool: tool.map(own), text: own(text) };
        Record { at: self.at, cwd: self.cwd.map(own), entries: self.entries.into_iter().map(entry).collect() }
    }

    fn of(raw: Raw<'a>) -> Option<Record<'a>> {
        let (speaker, content) = match (&*raw.r#type.text, &*raw.subtype.text) {
            _ if raw.is_meta || raw.is_compact_summary => return None,
            ("user", _) => (Speaker::User, raw.message.content),
            ("assistant", _) if raw.is_api_error_message => (Speaker::Notice, raw.message.content),
            ("assistant", _) => (Speaker::Claude, raw.message.content),
            // A prompt that was taken up in the middle of a turn.
            ("attachment", _) if raw.attachment.r#type.text == QUEUED => {
                (Speaker::User, raw.attachment.prompt)
            }
            ("system", "local_command") => (Speaker::User, raw.content),
            ("system", "compact_boundary") => (Speaker::Notice, raw.content),
            _ => return None,
        };
        let mut entries = Vec::new();
        collect(speaker, content, &mut entries);
        entries.retain(|entry| entry.tool.is_some() || !entry.text.trim().is_empty());
        let cwd = Some(raw.cwd.text).filter(|cwd| !cwd.is_empty());
        (!entries.is_empty()).then(|| Record { at: raw.timestamp.text.parse().ok(), cwd, entries })
    }
}

const QUEUED: &str = "queued_command";

/// Tells the largest records, which copy requests and system prompts, by their start. This only saves time.
fn is_bookkeeping(line: &[u8]) -> bool {
    let start = &line[..line.len().min(200)];
    let first_object = memchr::memchr_iter(b'{', start).nth(1).map(|brace| line.split_at(brace));
    let attachment = first_object
        .filter(|(before, _)| before.ends_with(br#""attachment":"#))
        .and_then(|(_, object)| object.strip_prefix(br#"{"type":""#));
    line.starts_with(br#"{"type":"api-request"#)
        || attachment.is_some_and(|kind| !kind.starts_with(QUEUED.as_bytes()))
}

fn collect<'a>(speaker: Speaker, Content { text, blocks }: Content<'a>, entries: &mut Vec<Entry<'a>>) {
    if !text.is_empty() {
        let (speaker, text) = if speaker == Speaker::User { unwrap(text) } else { (speaker, text) };
        entries.push(Entry { speaker, tool: None, text });
    }
    for block in blocks {
        match &*block.r#type.text {
            "text" => collect(speaker, block.text, entries),
            "tool_result" => collect(Speaker::Output, block.content, entries),
            "tool_use" | "server_tool_use" => {
                let text = describe(&block.input).into();
                entries.push(Entry { speaker: Speaker::Tool, tool: Some(block.name.text), text });
            }
            "image" if speaker == Speaker::User => {
                entries.push(Entry { speaker, tool: None, text: "[image]".into() });
            }
            _ => {}
        }
    }
}

/// Claude Code records much as the user's that the person did not type, or typed differently.
fn unwrap(text: Cow<str>) -> (Speaker, Cow<str>) {
    if text.starts_with("[Request interrupted by user") {
        return (Speaker::Notice, text);
    }
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>")).unwrap_or_default();
        rest.rsplit_once(&format!("</{tag}>")).unwrap_or_default().0
    };
    let tag = text.strip_prefix('<').filter(|_| text.trim_end().ends_with('>'));
    let (speaker, plain) = match tag.and_then(|rest| rest.split_once('>')).unwrap_or_default().0 {
        "command-name" | "command-message" => {
            (Speaker::Command, format!("{} {}", inside("command-name"), inside("command-args")))
        }
        "bash-input" => (Speaker::Command, format!("!{}", inside("bash-input"))),
        "bash-stdout" => (Speaker::Output, format!("{}\n{}", inside("bash-stdout"), inside("bash-stderr"))),
        tag @ ("local-command-stdout" | "local-command-stderr") => (Speaker::Output, inside(tag).into()),
        "task-notification" => (Speaker::Notice, inside("summary").into()),
        "system-reminder" | "local-command-caveat" => (Speaker::Notice, String::new()),
        _ => return (Speaker::User, text),
    };
    (speaker, plain.trim().to_owned().into())
}

/// The keys of a tool's input that say best what the call is about.
const SUBJECTS: &[&str] =
    &["command", "file_path", "notebook_path", "pattern", "url", "query", "description"];

fn describe(input: &Value) -> String {
    fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
        match value {
            Value::String(text) => found.push(text),
            Value::Array(values) => values.iter().for_each(|value| strings(value, found)),
            Value::Object(values) => values.values().for_each(|value| strings(value, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    strings(input, &mut found);
    let subject = SUBJECTS.iter().find_map(|key| input[key].as_str());
    found.sort_by_key(|text| Some(*text) != subject);
    found.join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn said(line: impl ToString) -> Vec<String> {
        let line = line.to_string();
        let entries = Record::parse(line.as_bytes()).map(|record| record.entries).unwrap_or_default();
        let show = |it: &Entry| format!("{}: {}", it.tool.as_deref().unwrap_or(it.speaker.word()), it.text);
        entries.iter().map(show).collect()
    }

    #[test]
    fn a_reply_gives_its_words_and_calls() {
        let content = json!([
            {"type": "thinking", "thinking": "hmm"},
            {"type": "text", "text": "Looking."},
            {"type": "novel", "extra": {}},
            {"type": "tool_use", "name": "Bash", "input": {"description": "List", "command": "ls", "timeout": 5}},
        ]);
        let line = json!({"type": "assistant", "cwd": null, "message": {"content": content}});
        assert_eq!(said(line), ["claude: Looking.", "Bash: ls\nList"]);
    }

    #[test]
    fn what_the_person_typed_is_told_from_what_was_added() {
        for (content, expected) in [
            (json!("<b>hi</b>"), &["user: <b>hi</b>"][..]),
            (json!("<bash-input> is a tag"), &["user: <bash-input> is a tag"]),
            (json!("<bash-input>ls</bash-input>"), &["command: !ls"]),
            (
                json!("<command-name>/model</command-name>\n<command-args>x</command-args>"),
                &["command: /model x"],
            ),
            (json!("<system-reminder>x</system-reminder>"), &[]),
            (json!([{"type": "tool_result", "content": [{"type": "text", "text": "a"}]}]), &["output: a"]),
            (json!("[Request interrupted by user]"), &["notice: [Request interrupted by user]"]),
        ] {
            assert_eq!(said(json!({"type": "user", "message": {"content": content}})), expected);
        }
        let attached = |kind| json!({"attachment": {"type": kind, "prompt": "more"}, "type": "attachment"});
        assert_eq!(said(attached(QUEUED)), ["user: more"]);
        assert!(is_bookkeeping(attached("date").to_string().as_bytes()));
    }

    #[test]
    fn half_a_character_is_kept_and_half_a_line_is_not() {
        let line = r#"{"type":"user","message":{"content":"cut \ud83d"}}"#;
        assert!(said(line)[0].starts_with("user: cut \u{fffd}"));
        for end in 0..line.len() {
            assert!(said(&line[..end]).is_empty());
        }
        assert!(said(line.replace("user", "novel")).is_empty());
    }
}
