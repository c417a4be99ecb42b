//! Finding what to reply in a request.

use std::collections::{BTreeMap, HashMap};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::{Map, Value};

const MARKER: &str = "@@";

/// A prompt that makes the model play `steps`, a JSON list of [`Step`]s.
pub fn scripted(prompt: &str, steps: Value) -> String {
    format!("{prompt} {MARKER}{steps}")
}

/// One reply. Every field is optional, and they combine.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    pub thinking: Option<String>,
    pub text: Option<String>,
    /// Says `text` this many times.
    pub repeat: Option<usize>,
    /// One tool to call, with `input`.
    pub tool: Option<String>,
    pub input: Map<String, Value>,
    /// Several tools to call at once.
    pub tools: Vec<Call>,
    /// Seconds before the reply starts.
    pub delay: f64,
    /// The reply does not start until [`Model::release`](super::Model::release) is called with this name.
    pub hold: Option<String>,
    /// Like `hold`, but the content is streamed first and only the end is kept back.
    pub hold_end: Option<String>,
    /// Characters in each streamed piece; 40 by default.
    pub chunk: Option<usize>,
    /// Seconds before each streamed piece.
    pub chunk_delay: f64,
    pub stop_reason: Option<String>,
    /// Token counts to report in place of the defaults.
    pub usage: Map<String, Value>,
    pub headers: BTreeMap<String, String>,
    /// An HTTP status to fail with, and its `message`.
    pub error: Option<u16>,
    pub message: Option<String>,
    /// Fails only this many times, then plays the rest of the step.
    pub times: Option<u32>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    #[serde(default)]
    pub input: Map<String, Value>,
}

impl Step {
    pub(super) fn saying(text: &str) -> Step {
        Step { text: Some(text.to_owned()), ..Step::default() }
    }

    pub(super) fn limited(reset: SystemTime) -> Step {
        let reset =
            reset.duration_since(UNIX_EPOCH).expect("a time after 1970").as_secs_f64().ceil().to_string();
        let unified = [
            ("status", "rejected"),
            ("representative-claim", "five_hour"),
            ("reset", &reset),
            ("5h-reset", &reset),
            ("5h-utilization", "1.0"),
        ];
        let unified =
            unified.map(|(name, value)| (format!("anthropic-ratelimit-unified-{name}"), value.to_owned()));
        // With an API key, only a long wait keeps Claude Code from retrying.
        let headers = unified.into_iter().chain([("retry-after".into(), "3000".into())]).collect();
        Step { headers, ..Step::failing(429, "over the limit") }
    }

    pub(super) fn failing(status: u16, message: &str) -> Step {
        Step { error: Some(status), message: Some(message.to_owned()), ..Step::default() }
    }
}

/// Why a request was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A step of a conversation.
    Turn,
    Suggestion,
    Compaction,
    /// Anything else that offers no tools, such as asking for the session's title.
    Side,
    CountTokens,
    Unknown,
}

impl Kind {
    pub(super) fn of_message(body: &Value) -> Kind {
        let prompt = last_user_text(body);
        if prompt.contains("[SUGGESTION MODE") {
            Kind::Suggestion
        } else if prompt.contains("<summary>") && prompt.contains("summary of the conversation") {
            Kind::Compaction
        } else if list(&body["tools"]).is_empty() {
            Kind::Side
        } else {
            Kind::Turn
        }
    }
}

/// The step that the conversation in `body` has reached. `attempts` counts requests for steps that fail.
pub(super) fn next_step(body: &Value, attempts: &mut HashMap<String, u32>) -> Step {
    let messages = list(&body["messages"]);
    let is_reply = |message: &Value| message["role"] == "assistant";
    let newest = (0..messages.len())
        .rev()
        .filter(|&at| !is_reply(&messages[at]))
        .find_map(|at| Some((at, last_script(&text(&messages[at]))?)));
    let Some((at, script)) = newest else { return Step::default() };
    let played = messages[at..].iter().filter(|message| is_reply(message)).count();
    let Some(source) = script.get(played) else { return Step::default() };
    let mut step = match Step::deserialize(source) {
        Ok(step) => step,
        Err(error) => return Step::failing(400, &format!("mistake in the script: {error}")),
    };
    if let Some(times) = step.times {
        let attempt = attempts.entry(format!("{} {at} {played} {source}", body["metadata"])).or_default();
        *attempt += 1;
        step.error = step.error.filter(|_| *attempt <= times);
    }
    step
}

/// The last script in `text` that is not inside another. An inner one is a prompt for a subagent.
fn last_script(mut text: &str) -> Option<Vec<Value>> {
    let mut found = None;
    while let Some((_, rest)) = text.split_once(MARKER) {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        text = rest;
        if let Some(Ok(script)) = values.next() {
            found = Some(script);
            text = &rest[values.byte_offset()..];
        }
    }
    found
}

pub(super) fn last_user_text(body: &Value) -> String {
    list(&body["messages"]).iter().rfind(|message| message["role"] == "user").map(text).unwrap_or_default()
}

/// How often `word` is in what the model has not yet replied to, and which place in which conversation that is.
pub(super) fn news(body: &Value, word: &str) -> (String, usize) {
    let parts: Vec<_> = list(&body["messages"]).split(|message| message["role"] == "assistant").collect();
    let unanswered = parts.last().into_iter().copied().flatten();
    let count = unanswered.map(|message| message.to_string().matches(word).count()).sum();
    (format!("{} {}", body["metadata"], parts.len()), count)
}

pub(super) struct ToolResult {
    id: Value,
    pub tool: String,
    /// As JSON, like `text`.
    pub input: String,
    pub text: String,
}

/// Adds the results in `body` that are not yet `known`.
pub(super) fn note_results(body: &Value, known: &mut Vec<ToolResult>) {
    let blocks = || list(&body["messages"]).iter().flat_map(|message| list(&message["content"]));
    for result in blocks().filter(|block| block["type"] == "tool_result") {
        let id = &result["tool_use_id"];
        if !known.iter().rev().any(|it| it.id == *id)
            && let Some(call) = blocks().find(|block| block["id"] == *id)
        {
            let tool = call["name"].as_str().unwrap_or_default().to_owned();
            let (input, text) = (call["input"].to_string(), result["content"].to_string());
            known.push(ToolResult { id: id.clone(), tool, input, text });
        }
    }
}

fn text(message: &Value) -> String {
    match &message["content"] {
        Value::String(text) => text.clone(),
        blocks => {
            list(blocks).iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
    }
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Messages alternate between the user and the assistant.
    fn conversation(texts: &[&str]) -> Value {
        let roles = ["user", "assistant"].into_iter().cycle();
        let messages = roles.zip(texts).map(|(role, text)| json!({"role": role, "content": text}));
        json!({"messages": messages.collect::<Vec<_>>(), "tools": [{}]})
    }

    fn reply_to(texts: &[&str]) -> Option<String> {
        next_step(&conversation(texts), &mut HashMap::new()).text
    }

    #[test]
    fn the_newest_script_gives_a_step_for_each_reply() {
        let first = r#"go @@[{"text":"a"},{"text":"b"}]"#;
        assert_eq!(reply_to(&[first]).unwrap(), "a");
        assert_eq!(reply_to(&[first, "a", "more"]).unwrap(), "b");
        assert_eq!(reply_to(&[first, "a", r#"@@[{"text":"c"}]"#]).unwrap(), "c");
        assert_eq!(reply_to(&[first, "a", "more", "b", "more"]), None);
    }

    #[test]
    fn nested_scripts_and_stray_markers_are_passed_over() {
        assert_eq!(reply_to(&[r#"@@ -1 @@[{"text":"inner @@[{}]"}] @@["#]).unwrap(), "inner @@[{}]");
    }

    #[test]
    fn a_step_fails_as_often_as_it_says() {
        let body = conversation(&[r#"@@[{"error":529,"times":2}]"#]);
        let mut attempts = HashMap::new();
        assert_eq!([(); 3].map(|()| next_step(&body, &mut attempts).error), [Some(529), Some(529), None]);
    }

    #[test]
    fn a_misspelt_step_is_an_error() {
        let step = next_step(&conversation(&[r#"@@[{"txet":"a"}]"#]), &mut HashMap::new());
        assert!(step.message.unwrap().contains("txet"));
    }

    #[test]
    fn only_what_follows_the_last_reply_is_news() {
        assert_eq!(news(&conversation(&["one one"]), "one").1, 2);
        assert_eq!(news(&conversation(&["one", "one", "two"]), "one").1, 0);
    }

    #[test]
    fn side_requests_are_told_from_turns() {
        assert_eq!(Kind::of_message(&conversation(&["hello"])), Kind::Turn);
        assert_eq!(Kind::of_message(&conversation(&["[SUGGESTION MODE: …]"])), Kind::Suggestion);
        assert_eq!(Kind::of_message(&json!({"messages": []})), Kind::Side);
    }
}
