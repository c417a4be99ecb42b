//! Answers, and which of them each request may have.

use serde::{Deserialize, Serialize};

use super::{Kind, Question, Request};
use crate::message;
use crate::text::{one_line, printable};
use crate::tier::Tier;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Allow(Manner),
    /// With no reason the turn stops. With one the agent reads it and goes on.
    Deny(Option<String>),
    /// One for each question, or the label of one option of a dialog.
    Reply(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manner {
    pub is_confirmed: bool,
    /// It was not chosen by itself: it is one of a batch, or comes from a popup or a setting.
    pub is_routine: bool,
    /// The same command is allowed for the rest of the session.
    pub for_session: bool,
    /// Likewise for every task of its order, until that is closed.
    #[serde(default)]
    pub for_order: bool,
}

impl Answer {
    pub const ROUTINE: Answer =
        Answer::Allow(Manner { is_confirmed: false, is_routine: true, for_session: false, for_order: false });

    pub fn word(&self) -> &'static str {
        match self {
            Answer::Allow(_) => "allow",
            Answer::Deny(_) => "deny",
            Answer::Reply(_) => "answer",
        }
    }

    /// The person's own words in it.
    pub fn words(&self) -> String {
        match self {
            Answer::Allow(Manner { for_session: true, .. }) => "for the rest of the session".to_owned(),
            Answer::Allow(Manner { for_order: true, .. }) => "for the rest of the order".to_owned(),
            Answer::Allow(_) => String::new(),
            Answer::Deny(reason) => reason.clone().unwrap_or_default(),
            Answer::Reply(replies) => replies.join("; "),
        }
    }

    /// The answer as it is to be sent, with labels as the request spells them, or why it may not be.
    pub fn checked(&self, request: &Request) -> Result<Answer, String> {
        let Request { id, content, verdict, .. } = request;
        let clean = |text: &str| message::clean(text).map_err(|error| error.to_string());
        match (self, &content.kind) {
            (_, Kind::Dialog { is_known: false }) => {
                Err(format!("fm does not know the dialog of {id}, so answer in its terminal"))
            }
            (Answer::Allow(_), Kind::Question(_)) => {
                Err(format!("{id} is a question; use `fm answer {id} …`"))
            }
            (Answer::Allow(_), Kind::Secret(_)) => Err(format!(
                "{id} asks for a secret; `fm answer {id} -` prompts for it, or reads it from a pipe"
            )),
            (Answer::Reply(_), Kind::Secret(_)) => Err(format!(
                "{id} asks for a secret, which is not taken as an argument, since your shell's history and `ps` \
                 show those; use `fm answer {id} -`"
            )),
            (Answer::Allow(manner), _) => check_allow(request, *manner).map(|()| self.clone()),
            (Answer::Deny(Some(_)), Kind::Dialog { .. }) => {
                Err(format!("{id} is Claude Code's own dialog, which takes no reason; use `fm deny {id}`"))
            }
            (Answer::Deny(reason), _) => {
                Ok(Answer::Deny(reason.as_deref().filter(|it| !it.trim().is_empty()).map(clean).transpose()?))
            }
            (Answer::Reply(replies), Kind::Question(questions)) if replies.len() == questions.len() => {
                let each =
                    questions.iter().zip(replies).map(|(question, it)| Ok(question.reply(&clean(it)?)));
                each.collect::<Result<_, _>>().map(Answer::Reply)
            }
            (Answer::Reply(replies), Kind::Question(questions)) => Err(format!(
                "{id} has {} question(s) and you gave {} answer(s); give one for each, in quotes if it has spaces",
                questions.len(),
                replies.len()
            )),
            (Answer::Reply(replies), Kind::Budget(raise)) if raise.period.is_some() => {
                crate::budget::parse_limit(&replies.join(" ")).map(|_| self.clone())
            }
            (Answer::Reply(_), _) if verdict.tier == Tier::Destructive => {
                Err(format!("{id} is destructive; use `fm allow --confirm {id}` or `fm deny {id}`"))
            }
            (Answer::Reply(replies), _) => {
                let chosen =
                    request.options.iter().find(|it| matches!(&replies[..], [one] if is_label(it, one)));
                chosen.map(|label| Answer::Reply(vec![label.clone()])).ok_or_else(|| {
                    let labels: String =
                        request.options.iter().map(|it| format!(", or \"{}\"", printable(it))).collect();
                    format!("{id} takes `fm allow`, or `fm deny`{labels}")
                })
            }
        }
    }
}

fn check_allow(request: &Request, manner: Manner) -> Result<(), String> {
    let (id, tier, why) = (request.id, request.verdict.tier, one_line(&request.verdict.why));
    let confirm = if tier == Tier::Destructive { " --confirm" } else { "" };
    let lasts = manner.for_session || manner.for_order;
    if manner.is_routine && !request.is_routine() {
        Err(format!(
            "{id} is {} ({why}), so it is allowed only by itself: `fm allow{confirm} {id}`",
            tier.word()
        ))
    } else if lasts && tier == Tier::Destructive {
        Err(format!("{id} is destructive ({why}), so it is allowed only once: `fm allow --confirm {id}`"))
    } else if lasts && request.call.as_ref().and_then(|call| call.command()).is_none() {
        Err(format!("only a shell command can be allowed for a session or an order; use `fm allow {id}`"))
    } else if tier == Tier::Destructive && !manner.is_confirmed {
        Err(format!(
            "{id} is destructive ({why}); read it with `fm inbox {id}`, then `fm allow --confirm {id}`"
        ))
    } else {
        Ok(())
    }
}

/// Labels are the same whatever their letter case, spacing and kind of apostrophe.
pub fn is_label(label: &str, text: &str) -> bool {
    let plain =
        |text: &str| -> String { text.replace('’', "'").to_lowercase().split_whitespace().collect() };
    plain(label) == plain(text)
}

impl Question {
    /// The labels that `text` gives by their numbers in the dialog, unless they have numbers of their own.
    pub fn by_number(&self, text: &str) -> Option<String> {
        let is_numbered = !self.options.iter().any(|it| it.label.contains(|c: char| c.is_ascii_digit()));
        let label = |part: &str| {
            let by_number = || self.options.get(part.trim().parse::<usize>().ok()?.checked_sub(1)?);
            Some(&*self.options.iter().find(|it| is_label(&it.label, part)).or_else(by_number)?.label)
        };
        let labels = text.split(',').map(label).collect::<Option<Vec<_>>>()?;
        (is_numbered && (self.multi_select || labels.len() == 1)).then(|| labels.join(", "))
    }

    /// `text` with the labels in it spelled as they are offered. Anything else is free text.
    fn reply(&self, text: &str) -> String {
        let labels = || self.options.iter().map(|it| it.label.as_str());
        let label =
            |text: &str| labels().find(|it| *it == text.trim()).or(labels().find(|it| is_label(it, text)));
        let several = || text.split(',').map(label).collect::<Option<Vec<_>>>().filter(|_| self.multi_select);
        label(text).map(String::from).or(several().map(|labels| labels.join(", "))).unwrap_or(text.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::super::Choice;
    use super::super::tests::request;
    use super::*;

    fn reply(texts: &[&str]) -> Answer {
        Answer::Reply(texts.iter().map(|it| it.to_string()).collect())
    }

    #[test]
    fn each_tier_takes_only_its_own_manners() {
        let tiers = [Tier::Safe, Tier::Caution, Tier::Destructive];
        for ((is_confirmed, is_routine, for_session), allowed) in [
            ((false, false, false), [true, true, false]),
            ((true, false, false), [true, true, true]),
            ((true, true, false), [true, false, false]),
            ((true, false, true), [true, true, false]),
        ] {
            for (for_session, for_order) in [(for_session, false), (false, for_session)] {
                let answer = Answer::Allow(Manner { is_confirmed, is_routine, for_session, for_order });
                assert_eq!(
                    tiers.map(|tier| answer.checked(&request(Kind::Permission, tier)).is_ok()),
                    allowed
                );
            }
        }
    }

    #[test]
    fn a_label_is_no_way_around_a_confirmation() {
        let with_options = |tier| Request {
            options: vec!["Yes".into(), "Yes, and don’t ask again".into()],
            ..request(Kind::Permission, tier)
        };
        let lasting = reply(&["yes, and don't ask again"]);
        assert_eq!(lasting.checked(&with_options(Tier::Caution)), Ok(reply(&["Yes, and don’t ask again"])));
        assert!(reply(&["Yes, and"]).checked(&with_options(Tier::Caution)).is_err());
        assert!(reply(&["Yes"]).checked(&with_options(Tier::Destructive)).is_err());
    }

    #[test]
    fn replies_are_labels_where_they_can_be_and_otherwise_free_text() {
        let options = ["Auth", "Logs", "A, B"].map(|label| Choice {
            label: label.into(),
            description: String::new(),
            preview: String::new(),
        });
        let question = Question {
            question: "?".into(),
            header: String::new(),
            multi_select: true,
            options: options.into(),
        };
        let numbered = ["2", "2, auth", "4", "0"].map(|it| question.by_number(it).unwrap_or_default());
        assert_eq!(numbered, ["Logs", "Logs, Auth", "", ""]);
        let request = request(Kind::Question(vec![question]), Tier::Safe);
        for (given, sent) in
            [("logs,auth", "Logs, Auth"), ("a,b", "A, B"), ("2", "2"), ("auth, and more", "auth, and more")]
        {
            assert_eq!(reply(&[given]).checked(&request), Ok(reply(&[sent])));
        }
        assert!(
            reply(&["Auth", "Logs"]).checked(&request).is_err() && reply(&[" "]).checked(&request).is_err()
        );
    }
}
