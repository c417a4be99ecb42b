//! What fm says to leads and tasks. Its own lines start with `[fm]`, and another agent's words are quoted, so
//! that those can pass neither for fm's nor for the person's.

use std::fmt::Display;

use jiff::Timestamp;

use super::desk::{Asked, Topic, Wake};
use super::progress::Findings;
use super::{OrderId, Task, TaskId, TaskKind, TaskState};
use crate::request::RequestId;
use crate::text::{counted, one_line, printable_lines, shorten};

pub const FROM_LEAD: &str = "[fm] From your lead:\n";
const MAX_LISTED: usize = 10;
/// Spelling out hidden characters can make a text ten times as long, and a message has a limit.
const MAX_QUOTED_CHARS: usize = 18_000;

pub fn quoted(text: &str) -> String {
    let lines: String =
        printable_lines(&text.replace("\r\n", "\n")).map(|line| format!("\n> {line}")).collect();
    shorten(&lines, MAX_QUOTED_CHARS)
}

pub fn listed(items: &[impl Display]) -> String {
    let mut shown: Vec<String> =
        items.iter().take(MAX_LISTED).map(|it| shorten(&one_line(&it.to_string()), 200)).collect();
    shown.extend((items.len() > MAX_LISTED).then(|| format!("{} more", items.len() - MAX_LISTED)));
    shown.join(", ")
}

fn about(task: &Task, topic: Topic, rest: String, at: Timestamp) -> Wake {
    Wake {
        at,
        topic,
        text: format!("[fm] {} \"{}\" ({}) {rest}", task.id, one_line(&task.title), task.order),
    }
}

/// What git says of a writer whose turn is over.
pub fn facts(task: &Task, findings: &Result<Findings, String>) -> String {
    let (Some(branch), findings) = (task.branch(), findings) else { return String::new() };
    let it = match findings {
        Ok(findings) => findings,
        Err(why) => return format!("Its worktree could not be read: {}.", one_line(why)),
    };
    let mut facts = match it.commits {
        0 => format!("It made no commit on {branch}."),
        count => format!("{} on {branch}, changing {}.", counted(count, "commit"), listed(&it.files)),
    };
    if !it.uncommitted.is_empty() {
        facts += &format!(" Not committed: {}.", listed(&it.uncommitted));
    }
    if !it.is_on_branch {
        facts += " Its worktree is no longer on that branch.";
    }
    facts
}

pub fn result(task: &Task, facts: &str, held: &[TaskId], at: Timestamp) -> Wake {
    let has_failed = task.state == TaskState::Failed;
    let mut parts = vec![if has_failed { "failed." } else { "is done." }.to_owned(), facts.to_owned()];
    if has_failed && !held.is_empty() {
        parts.push(format!("{} cannot start until it is done.", listed(held)));
    }
    parts.extend(has_failed.then(|| "message_agent continues it.".to_owned()));
    parts.retain(|it| !it.is_empty());
    about(task, Topic::News, parts.join(" ") + &quoted(task.result.as_deref().unwrap_or_default()), at)
}

pub fn waiting(task: &Task, at: Timestamp) -> Wake {
    let said = quoted(task.result.as_deref().unwrap_or_default());
    about(task, Topic::Question, format!("has stopped, and waits for a message from you.{said}"), at)
}

pub fn trouble(task: &Task, what: &str, detail: &str, at: Timestamp) -> Wake {
    let rest =
        format!("{what}. It keeps its slot until you continue or stop it. Last seen:{}", quoted(detail));
    about(task, Topic::Question, rest, at)
}

pub fn question(task: &Task, question: &str, at: Timestamp) -> Wake {
    about(task, Topic::Question, format!("asks you this. Answer with message_agent.{}", quoted(question)), at)
}

pub fn missed(task: &Task, why: &str, text: &str, at: Timestamp) -> Wake {
    let rest =
        format!("may not have got this message of yours: {}.{}", one_line(why), quoted(&shorten(text, 300)));
    about(task, Topic::Question, rest, at)
}

pub fn overlap(task: &Task, other: TaskId, files: &[String], at: Timestamp) -> Wake {
    let rest = format!("and {other} have both changed {}. Their work may conflict.", listed(files));
    about(task, Topic::News, rest, at)
}

/// Something that the person did to a task.
pub fn by_person(task: &Task, what: &str, text: &str, at: Timestamp) -> Wake {
    about(task, Topic::News, format!("was {what} by the person.{}", quoted(text)), at)
}

pub fn order_by_person(order: OrderId, what: &str, at: Timestamp) -> Wake {
    Wake { at, topic: Topic::News, text: format!("[fm] The person has {what} {order}.") }
}

/// `refusal` is the person's reason, which may be empty.
pub fn plan(order: OrderId, request: RequestId, refusal: Option<&str>, at: Timestamp) -> Wake {
    let text = match refusal {
        None => format!("[fm] The person approved the plan for {order}. Its writers may start."),
        Some("") => format!(
            "[fm] The person refused the plan for {order}, with no reason. No writer starts. Ask what they want."
        ),
        Some(why) => format!(
            "[fm] The person refused the plan for {order}. No writer starts until a new plan, given with brief, \
             is approved. Their reason: {}",
            shorten(why, MAX_QUOTED_CHARS)
        ),
    };
    Wake { at, topic: Topic::Answer(request), text }
}

pub fn answer(asked: &Asked, at: Timestamp) -> Wake {
    let line = |(question, answer): (&String, &String)| format!("\n{} {answer}", one_line(question));
    let rest = match &asked.reply {
        Some(Ok(answers)) => format!(
            "answered {}:{}",
            asked.id,
            String::from_iter(asked.questions.iter().zip(answers).map(line))
        ),
        Some(Err(why)) => format!("did not want to answer {}. {why}", asked.id),
        None => format!("has not answered {}.", asked.id),
    };
    Wake {
        at,
        topic: Topic::Answer(asked.id),
        text: shorten(&format!("[fm] The person {rest}"), MAX_QUOTED_CHARS),
    }
}

pub fn reminder(task: &Task, findings: &Findings) -> String {
    let branch = task.branch().unwrap_or_default();
    let what = match findings.is_on_branch {
        true => format!("these are not committed: {}", listed(&findings.uncommitted)),
        false => format!("your worktree is no longer on {branch}"),
    };
    format!(
        "[fm] Only what is committed on {branch} counts, and {what}. Commit what belongs to the task, remove \
         what does not, and end your turn. You are reminded only once."
    )
}

impl Task {
    /// Its first prompt.
    pub fn first_message(&self) -> String {
        let Task { id, order, title, run, .. } = self;
        let mut head = format!("[fm] You are task {id} of order {order}: {}. ", one_line(title));
        head += &match (self.kind, self.branch(), &run.reviews) {
            (_, Some(branch), _) => format!("This folder is your own worktree, on the branch {branch}."),
            (TaskKind::Review, _, Some(subject)) => {
                format!("This folder has {} checked out, for you to review.", one_line(subject))
            }
            _ => "This folder is a checkout for you to read.".to_owned(),
        };
        if run.is_qa {
            head += " Run the software as its user would; reading it is not enough.";
        }
        if !self.paths.is_empty() {
            let paths: Vec<String> = self.paths.iter().map(|it| one_line(it)).collect();
            head += &format!(" Your files: {}.", paths.join(", "));
        }
        if !self.depends_on.is_empty() {
            head += &format!(" It follows {}.", listed(&self.depends_on));
        }
        if !run.unmerged.is_empty() {
            head += &format!(" These branches could not be merged into it: {}.", listed(&run.unmerged));
        }
        format!("{head}\n\n{}", self.prompt)
    }
}
