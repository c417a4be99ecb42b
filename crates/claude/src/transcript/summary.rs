//! Enough about a conversation to choose it from a list, from its two ends.

use fleet::text::shorten;
use serde::Deserialize;

use super::{Record, Speaker, lines_with};

const MAX_TITLE_CHARS: usize = 200;

#[derive(Debug, Default)]
pub struct Summary {
    /// The folder that it started in.
    pub cwd: Option<String>,
    /// Whether it has a prompt or a reply. Claude Code resumes no other.
    pub prompted: bool,
    first_words: Option<String>,
    titles: Titles,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Titles {
    custom_title: Option<String>,
    ai_title: Option<String>,
}

impl Summary {
    /// Takes whole lines from the start on, until the conversation turns out to be `prompted`.
    pub fn add_start(&mut self, lines: &[u8]) {
        self.add_titles(lines);
        for Record { cwd, entries, .. } in Record::all_in(lines) {
            self.cwd = self.cwd.take().or(cwd.map(Into::into));
            for entry in entries {
                if matches!(entry.speaker, Speaker::User | Speaker::Command) {
                    self.first_words = Some(one_line(&entry.text));
                }
                // A command that gets a reply, such as a skill, is as good as a prompt.
                self.prompted = matches!(entry.speaker, Speaker::User | Speaker::Claude | Speaker::Tool);
                if self.prompted {
                    return;
                }
            }
        }
    }

    /// Takes later lines. Claude Code repeats the title often, so the last few are enough.
    pub fn add_titles(&mut self, lines: &[u8]) {
        for titles in lines_with(lines, "Title\":").filter_map(crate::json::read::<Titles>) {
            self.titles.custom_title = titles.custom_title.or(self.titles.custom_title.take());
            self.titles.ai_title = titles.ai_title.or(self.titles.ai_title.take());
        }
    }

    /// The person's name for it, else Claude's, else the first prompt. It is not safe to print.
    pub fn title(&self) -> String {
        let titles = [&self.titles.custom_title, &self.titles.ai_title, &self.first_words];
        titles
            .into_iter()
            .flatten()
            .map(|title| one_line(title))
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }
}

fn one_line(text: &str) -> String {
    shorten(&text.split_whitespace().take(MAX_TITLE_CHARS).collect::<Vec<_>>().join(" "), MAX_TITLE_CHARS)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_title_is_the_best_that_there_is() {
        let user = |cwd, text| json!({"type": "user", "cwd": cwd, "message": {"content": text}}).to_string();
        let mut summary = Summary::default();
        summary.add_start(user("/a", "<command-name>/clear</command-name>").as_bytes());
        assert!(!summary.prompted);
        summary.add_start([user("/b", "fix\n  it"), user("/b", "later")].join("\n").as_bytes());
        assert_eq!(
            (summary.prompted, summary.cwd.as_deref(), &*summary.title()),
            (true, Some("/a"), "fix it")
        );
        summary.add_titles(br#"{"type":"ai-title","aiTitle":"Fix"}"#);
        assert_eq!(summary.title(), "Fix");
        summary.add_titles(b"{\"customTitle\":\"Mine\"}\n{\"aiTitle\":\"Newer\"}\n{\"customTitle\":\"Ha");
        assert_eq!(summary.title(), "Mine");
    }
}
