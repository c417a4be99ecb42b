//! A conversation from the model's side, for a director to choose the next reply by.

use serde_json::Value;

use super::script::list;

/// What the model was told before one of its replies.
#[derive(Debug, Default)]
pub struct Heard {
    /// The person's own words, without Claude Code's reminders. Empty if there were only tools' results.
    pub words: String,
    /// What the tools gave.
    pub results: String,
    /// Every text and result, each on lines of its own. A prompt that joined a running turn is only here.
    pub everything: String,
    /// Whether a tool failed or was refused.
    pub has_error: bool,
}

/// One for each reply in `body`, and a last for the reply that it asks for.
pub(super) fn all(body: &Value) -> Vec<Heard> {
    list(&body["messages"]).split(|message| message["role"] == "assistant").map(one).collect()
}

fn one(messages: &[Value]) -> Heard {
    let mut heard = Heard::default();
    for content in messages.iter().filter(|it| it["role"] == "user").map(|it| &it["content"]) {
        if let Some(words) = texts(content).rfind(|text| !text.trim_start().starts_with("<system-reminder>"))
        {
            heard.words = words.to_owned();
        }
        for result in list(content).iter().filter(|block| block["type"] == "tool_result") {
            heard.results.extend(texts(&result["content"]));
            heard.has_error |= result["is_error"] == true;
        }
    }
    for content in messages.iter().map(|it| &it["content"]) {
        let results = list(content).iter().flat_map(|block| texts(&block["content"]));
        heard.everything.extend(texts(content).chain(results).flat_map(|text| [text, "\n"]));
    }
    heard
}

fn texts(content: &Value) -> impl DoubleEndedIterator<Item = &str> {
    content.as_str().into_iter().chain(list(content).iter().filter_map(|block| block["text"].as_str()))
}
