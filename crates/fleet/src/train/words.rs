//! What the train says to writers, reviewers and leads.

use super::{Change, ChangeState, Review, Reviewer, Source};
use crate::team::Mover;
use crate::team::words::quoted;
use crate::text::one_line;

fn name(change: &Change) -> String {
    let whose = change.task().map_or(one_line(&change.branch), |task| task.to_string());
    format!("[fm] Change {} \"{}\" ({whose})", change.id, one_line(&change.title))
}

pub fn merged(change: &Change, note: &str) -> String {
    format!("{} has landed on {}: {note}.", name(change), one_line(&change.target))
}

pub fn withdrawn(change: &Change, why: &str) -> String {
    format!("{} was {why}, and will not land.", name(change))
}

pub fn stuck(change: &Change, why: &str) -> String {
    format!("{} could not be merged: {}. change_enqueue tries it again.", name(change), one_line(why))
}

pub fn red(target: &str, log: &str) -> String {
    format!(
        "[fm] {} fails the project's check with no change on it, so no change is blamed, and only one that mends \
         this can land. The end of the output:{}",
        one_line(target),
        quoted(log)
    )
}

pub fn failure(change: &Change, why: &str, details: &str) -> String {
    let (target, branch) = (shell_words::quote(&change.target), one_line(&change.branch));
    let what = if change.state == ChangeState::Conflict { "resolve the conflicts" } else { "mend it" };
    let advice = match change.source {
        Source::Order => format!(
            "A writer of that order has to run `git merge {target}`, {what} and commit; then deliver it again."
        ),
        Source::Branch if change.by == Mover::Deckd => {
            format!("A writer of that order has to run `git merge {branch}`, {what} and commit.")
        }
        Source::Pull(_) => "It starts over when it is enqueued again.".to_owned(),
        _ => format!("On {branch}, run `git merge {target}`, {what}, and commit. It then goes on by itself."),
    };
    format!("{} did not land: {why}. {advice}{}", name(change), quoted(details))
}

/// Each finding on a line, after the summary.
pub fn review_text(review: &Review) -> String {
    let lines = review.findings.iter().map(|it| {
        let (line, weight) =
            (it.line.map(|line| format!(":{line}")), if it.is_blocking { "blocking" } else { "minor" });
        format!("\n{}{} ({weight}): {}", it.path, line.unwrap_or_default(), it.text)
    });
    review.summary.clone() + &lines.collect::<String>()
}

pub fn findings(change: &Change, review: &Review) -> String {
    let text = review_text(review);
    let text = if review.by == Reviewer::Person { format!(" Their words: {text}") } else { quoted(&text) };
    format!(
        "{} was sent back by {}. Fix what blocks it and commit; it is then reviewed again.{text}",
        name(change),
        review.by
    )
}

/// How to see all of it.
fn diff(change: &Change) -> String {
    format!("`git diff {}...{:.12}`", shell_words::quote(&change.target), change.commit)
}

pub fn for_lead(change: &Change) -> String {
    format!("{} waits for your review. Read {}, and then call review_agent.", name(change), diff(change))
}

pub fn for_reviewer(change: &Change) -> String {
    format!(
        "Review change {} \"{}\", which is to land on {}. {} shows it, and review_read has what its writer was asked \
         for and any earlier findings. Call report once, and then end your turn.",
        change.id,
        one_line(&change.title),
        one_line(&change.target),
        diff(change)
    )
}
