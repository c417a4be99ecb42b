//! What the demo's model says next: its scene's next step, unless the person has had their say.

use fleet::text::shorten;
use serde_json::json;
use testkit::model::{Heard, Step};

use super::scenes::{self, Scene, say};
use super::team;

const FROM_FM: &str = "[fm] ";

pub fn reply(conversation: &[Heard]) -> Step {
    let task = conversation.first().map_or("", |heard| heard.words.trim());
    // deckd says who a task is, ahead of its prompt.
    let mut all = scenes::all().into_iter().chain([team::lead()]).chain(team::tasks());
    let review =
        (task.starts_with(FROM_FM) && task.contains("Review change C")).then(|| team::reviewer(task));
    let scene = review.or_else(|| {
        all.find(|scene| task == scene.task || task.starts_with(FROM_FM) && task.ends_with(scene.task))
    });
    let scene = scene.unwrap_or_else(|| match task.strip_prefix(FROM_FM) {
        Some(rest) => team::improvised(rest.split_once("\n\n").map_or(rest, |(_, prompt)| prompt)),
        None => scenes::improvised(task),
    });
    let usage = json!({
        "input_tokens": 40,
        "output_tokens": 70 * scene.effort,
        "cache_creation_input_tokens": 400 * scene.effort,
        "cache_read_input_tokens": 18_000 + 4_000 * conversation.len(),
    });
    Step { usage: scenes::object(usage), ..choose(scene, conversation) }
}

fn choose(scene: Scene, conversation: &[Heard]) -> Step {
    let played = conversation.len().saturating_sub(1);
    let last = conversation.last().filter(|_| played > 0);
    match last {
        Some(heard) if heard.words.starts_with(FROM_FM) => {
            let news = heard.words.lines().filter_map(|line| line.strip_prefix(FROM_FM));
            say(&news
                .map(|it| it.split_inclusive(". ").next().unwrap_or(it).trim())
                .collect::<Vec<_>>()
                .join("\n"))
        }
        Some(heard) if !heard.words.is_empty() => say(&format!(
            "Noted: “{}”\n\nA real model would act on that now. This one is scripted, so the files stay as they are.",
            gist(&heard.words)
        )),
        Some(heard) if heard.results.contains("No such tool available: Write") => say(
            "A real lead would plan this now, and start tasks. This one is scripted; see the lead in gateway.",
        ),
        Some(heard) if heard.has_error => say(scene.if_refused),
        _ => {
            let mut step = scene.steps.into_iter().nth(played).unwrap_or_else(|| say("That is all."));
            let answer = last.and_then(|heard| answer(&heard.results)).unwrap_or("Your choice");
            step.text = step.text.map(|text| text.replace("{answer}", answer));
            step
        }
    }
}

/// The start of a message's own words. A comment on a diff has them after the code that it quotes.
fn gist(words: &str) -> String {
    let line =
        words.lines().map(str::trim).rfind(|line| !line.is_empty() && !line.starts_with(['<', '`', '>']));
    shorten(line.unwrap_or(words), 200).to_string()
}

/// Claude Code reports an answer as `"question"="answer"`.
fn answer(results: &str) -> Option<&str> {
    results.split_once("\"=\"")?.1.split('"').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(words: &str) -> Heard {
        Heard { words: words.into(), ..Heard::default() }
    }

    /// The text that follows `then`, once the scene that ends in `state` has come to its request.
    fn after_request(state: &str, then: Heard) -> String {
        let scene = scenes::all().into_iter().find(|scene| scene.state == state).unwrap();
        let asks = |step: &Step| matches!(step.tool.as_deref(), Some("Bash" | "AskUserQuestion"));
        let mut conversation = vec![words(scene.task)];
        conversation.resize_with(scene.steps.iter().position(asks).unwrap() + 1, Heard::default);
        conversation.push(then);
        reply(&conversation).text.unwrap()
    }

    #[test]
    fn an_answer_is_taken_up() {
        let results = r#"Answered: "Which?"="On paper". Go on."#.into();
        assert!(after_request("asked_you", Heard { results, ..Heard::default() }).starts_with("On paper"));
    }

    #[test]
    fn a_refused_command_is_not_reported_as_done() {
        assert!(after_request("needs_approval", Heard::default()).contains("are gone"));
        let refused = Heard { has_error: true, ..Heard::default() };
        assert!(after_request("needs_approval", refused).contains("still there"));
    }

    #[test]
    fn a_message_is_answered_in_any_session() {
        assert!(reply(&[words("anything"), words("round down")]).text.unwrap().contains("“round down”"));
    }
}
