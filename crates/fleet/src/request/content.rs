//! Plans and questions as the person is shown them.

use super::{Choice, Content, Format, Kind, Question};
use crate::text::{one_line, shorten};

pub const SUMMARY_CHARS: usize = 300;

impl Content {
    pub fn plan(body: String) -> Content {
        let title = body.lines().map(|line| line.trim_start_matches('#').trim()).find(|it| !it.is_empty());
        let summary = summarize(title.unwrap_or("a plan"));
        Content { kind: Kind::Plan, summary, body, format: Format::Markdown, notes: Vec::new() }
    }

    pub fn questions(questions: Vec<Question>) -> Content {
        let summary = summarize(&questions.iter().map(|it| &*it.question).collect::<Vec<_>>().join(" "));
        let body = questions.iter().map(describe).collect::<Vec<_>>().join("\n");
        Content { kind: Kind::Question(questions), summary, body, format: Format::Text, notes: Vec::new() }
    }
}

pub fn summarize(text: &str) -> String {
    shorten(&one_line(&shorten(&text.trim().replace('\n', " ⏎ "), 2 * SUMMARY_CHARS)), SUMMARY_CHARS)
}

fn describe(question: &Question) -> String {
    let several = if question.multi_select { " (any of these)" } else { "" };
    let options = question.options.iter().map(|Choice { label, description, preview }| {
        let preview: String = preview.lines().map(|line| format!("      {line}\n")).collect();
        format!("  - {label}: {description}\n{preview}")
    });
    format!("{}{several}\n{}", question.question, options.collect::<String>())
}
