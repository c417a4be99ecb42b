use std::process::ExitCode;

use fleet::request::answer::Answer;
use fleet::request::{Content, Kind, RequestId};
use protocol::{Request, Response};

use super::send::text_or_stdin;
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, print, say};

/// Answer a question, give a secret, or choose an option of a dialog by its label
///
/// A secret is given only with `-`: from a pipe, or typed at a prompt that does not show it.
#[derive(clap::Args)]
pub struct Args {
    /// Such as Q7
    request: RequestId,
    /// One for each question: a label or its number, several joined by commas, or your own words; - reads it from standard input
    #[arg(required = true, allow_negative_numbers = true, value_name = "ANSWER")]
    answers: Vec<String>,
    /// A number is the answer itself, and not an option's number
    #[arg(long)]
    literal: bool,
}

pub fn run(daemon: &Daemon, Args { request, answers, literal }: Args) -> Outcome {
    let content = match daemon.inbox(Some(request)) {
        // Nobody is left typing a secret, in plain sight, for a request that has closed.
        Err(why) if answers == ["-"] => return Err(why),
        found => found.ok().and_then(|mut it| it.pop()).map(|it| it.request.content),
    };
    let mut answers: Vec<_> = match &content {
        Some(content @ Content { kind: Kind::Secret(_), .. }) if answers == ["-"] => {
            return super::secret::give(daemon, request, content).map(|()| ExitCode::SUCCESS);
        }
        // deckd refuses this, and need not see the words.
        Some(Content { kind: Kind::Secret(_), .. }) => Vec::new(),
        _ => answers.into_iter().map(text_or_stdin).collect::<anyhow::Result<_>>()?,
    };
    if !literal
        && answers.iter().any(|it| it.contains(|c: char| c.is_ascii_digit()))
        && let Some(Content { kind: Kind::Question(all), .. }) = &content
    {
        for (question, answer) in all.iter().zip(&mut answers) {
            question.by_number(answer).into_iter().for_each(|labels| *answer = labels);
        }
    }
    give(daemon, request, Answer::Reply(answers), "").map(|()| ExitCode::SUCCESS)
}

/// Sends an answer, and says that it has landed, followed by `more`.
pub fn give(daemon: &Daemon, id: RequestId, answer: Answer, more: &str) -> anyhow::Result<()> {
    let done = match answer {
        Answer::Allow(_) => "allowed",
        Answer::Deny(_) => "denied",
        Answer::Reply(_) => "answered",
    };
    match daemon.ask(Request::Answer { id, answer })? {
        Response::Answered(_) => print(format!("{done} {}{more}\n", crate::remote::own(id)))?,
        Response::Unverified(why) => say(why),
        _ => return Err(unexpected()),
    }
    Ok(())
}
