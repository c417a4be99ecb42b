//! A lead's questions to the person, and the answers to its requests.

use anyhow::{Context, ensure};
use fleet::request::answer::Answer;
use fleet::request::{self, Content, Kind, RequestId};
use fleet::team::desk::{Asked, Desk};
use fleet::team::{Actor, words};
use fleet::tools::args::{AskUser, Choice, Question};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::calls::Pending;
use super::waking::Until;
use crate::server::core::Core;

/// For one project.
const MAX_UNANSWERED: usize = 20;

impl Core {
    pub(super) fn ask_user(&mut self, args: AskUser, call: Pending) {
        let is_blocking = args.blocking.unwrap_or(true);
        match self.open_question(&call, args.questions) {
            Ok(id) if is_blocking => self.hold_call(call, Until::Answered(id), None),
            opened => {
                let result = opened.and_then(|id| self.get_answer(&call.actor, id));
                self.conclude_call(call, result)
            }
        }
    }

    fn open_question(&mut self, call: &Pending, questions: Vec<Question>) -> anyhow::Result<RequestId> {
        let project = call.actor.project().map_err(anyhow::Error::msg)?;
        let asked = self.team.roster.desk(project).map_or(&[][..], Desk::asked);
        if let Some(repeated) = asked.iter().find(|it| it.key == call.key) {
            return Ok(repeated.id);
        }
        ensure!(
            asked.iter().filter(|it| it.reply.is_none()).count() < MAX_UNANSWERED,
            "{MAX_UNANSWERED} of your questions are unanswered, which is the limit; end your turn and wait"
        );
        let choice =
            |Choice { label, description }| request::Choice { label, description, preview: String::new() };
        let texts = questions.iter().map(|it| it.question.clone()).collect();
        let questions = questions.into_iter().map(|Question { question, header, multi_select, options }| {
            request::Question {
                question,
                header,
                multi_select,
                options: options.into_iter().map(choice).collect(),
            }
        });
        let id = self.open_tool_request(call.actor.session, Content::questions(questions.collect()));
        self.team.roster.desk_mut(project).add_asked(Asked {
            id,
            key: call.key,
            questions: texts,
            reply: None,
        });
        Ok(id)
    }

    /// With the desk that it is on.
    pub(super) fn question(&self, id: RequestId) -> Option<(&Desk, &Asked)> {
        self.team.roster.desks().find_map(|desk| Some((desk, desk.asked().iter().find(|it| it.id == id)?)))
    }

    pub(super) fn get_answer(&mut self, actor: &Actor, id: RequestId) -> anyhow::Result<Value> {
        let own = self
            .question(id)
            .filter(|(desk, _)| actor.is_person() || actor.project.as_ref() == Some(&desk.project));
        let (desk, asked) = own.with_context(|| {
            format!("{id} is none of your questions; give the questionId that ask_user gave you")
        })?;
        let pair = |(question, answer)| json!({"question": question, "answer": answer});
        let result = match &asked.reply {
            None => {
                let next = "The answer comes as a message. Go on with what you can, or end your turn.";
                return Ok(json!({"questionId": id, "state": "waiting", "next": next}));
            }
            Some(Ok(answers)) => {
                let answers: Value = asked.questions.iter().zip(answers).map(pair).collect();
                json!({"questionId": id, "state": "answered", "answers": answers})
            }
            Some(Err(reason)) => json!({"questionId": id, "state": "declined", "reason": reason}),
        };
        let project = desk.project.clone();
        if self.takes_wakes(actor, &project) {
            self.team.roster.desk_mut(&project).drop_wake_for(id);
        }
        Ok(result)
    }

    /// The person has answered a plan or a question.
    pub(in crate::server::core) fn tool_request_answered(&mut self, id: RequestId, answer: &Answer) {
        let Some(project) = self.question(id).map(|(desk, _)| desk.project.clone()) else {
            let refusal = matches!(answer, Answer::Deny(_)).then(|| answer.words());
            return self.plan_answered(id, refusal.as_deref());
        };
        let desk = self.team.roster.desk_mut(&project);
        let Some(asked) = desk.asked_mut(id) else { return };
        asked.reply =
            Some(if let Answer::Reply(replies) = answer { Ok(replies.clone()) } else { Err(answer.words()) });
        let wake = words::answer(asked, Timestamp::now());
        desk.add(wake);
    }

    /// For one that has no session: the order or project that it is about, and that project's name.
    pub(in crate::server::core) fn owner_of_request(
        &self,
        request: &request::Request,
    ) -> Option<(String, Option<String>)> {
        let id = match &request.content.kind {
            Kind::Landing(id) => return Some((id.to_string(), repo::name(&self.yard.train.get(*id)?.repo))),
            Kind::Setting { project, .. } => return Some(("train".to_owned(), repo::name(project))),
            Kind::Budget(it) => {
                return Some(("deckd".to_owned(), it.project.as_deref().and_then(repo::name)));
            }
            kind if kind.project().is_some() => {
                return Some(("lead".to_owned(), repo::name(kind.project()?)));
            }
            _ => request.id,
        };
        let plan = self.order_awaiting(id).map(|it| (it.id.to_string(), repo::name(&it.project)));
        plan.or_else(|| self.question(id).map(|(desk, _)| ("lead".to_owned(), repo::name(&desk.project))))
    }
}
