//! Allowing without asking: rules, the grants of sessions and orders, and a project's `allow_safe`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use claude::{rules, trust};
use fleet::SessionId;
use fleet::audit::{Action, By, Row};
use fleet::request::answer::{Answer, Manner};
use fleet::request::{Content, Format, Kind, Request, RequestId};
use fleet::rules::{Grant, Rule};
use fleet::team::OrderId;
use fleet::text::{one_line, printable};
use fleet::tier::Tier;
use jiff::Timestamp;
use protocol::{Response, settings_file};

use super::{Open, Reply};
use crate::server::core::Core;
use crate::server::core::requests::Step;
use crate::server::rule_files;

struct RuleChange {
    repo: PathBuf,
    rule: String,
    is_wanted: bool,
    offer: Option<RequestId>,
    reply: Option<Reply>,
}

impl Core {
    fn repo_of(&self, session: SessionId) -> Option<PathBuf> {
        repo::main_path(Path::new(&self.record(session)?.cwd))
    }

    pub(super) fn order_grant(&self, request: &Request) -> Option<Grant> {
        let record = self.record(request.session)?;
        let (order, home) =
            self.guests.order_of(record.id).or_else(|| Some((record.post.as_ref()?.order?, None)))?;
        Grant::for_order(record, request.call.as_ref()?, order, home)
    }

    /// Answers a request if the person has said beforehand that it may go ahead. Only a hook is used, as it
    /// cannot be mistaken about the call.
    pub(super) fn allow_if_agreed(&mut self, id: RequestId) {
        let is_untried =
            |it: &&Open| it.hook.is_some() && it.answering.is_none() && it.request.miss.is_none();
        let Some(request) = self.inbox.open.get(&id).filter(is_untried).map(|it| &it.request) else { return };
        let own = request.call.as_ref().and_then(|call| Grant::of(request.session, call));
        let is_granted = |grant: &Grant| self.inbox.ledger.grants.iter().any(|it| it.covers(grant));
        let granted = own.into_iter().chain(self.order_grant(request)).find(is_granted);
        // A team's hooks have already let through all that its project allows.
        let is_alone = self.record(request.session).is_some_and(|it| it.post.is_none());
        let allows_safe =
            |repo: PathBuf| is_alone && settings_file::project(&self.settings, &repo).allow_safe;
        if let Some(grant) = granted.filter(|_| request.verdict.tier < Tier::Destructive) {
            let by = if grant.order.is_some() { By::Order } else { By::Grant };
            self.begin_answer(id, Answer::Allow(Manner::default()), by, None);
        } else if request.is_routine() && self.repo_of(request.session).is_some_and(allows_safe) {
            self.begin_answer(id, Answer::ROUTINE, By::Setting, None);
        }
    }

    /// Answers Claude Code's question whether the copy of a guest's repository is trusted, if the person has said so
    /// of the original. Otherwise it is theirs to answer.
    pub(super) fn trust_if_guest(&mut self, id: RequestId) {
        let is_due = |Open { request, answering, is_stored, .. }: &Open| {
            *is_stored
                && answering.is_none()
                && request.miss.is_none()
                && self
                    .guests
                    .trusted(request.session)
                    .is_some_and(|it| trust::is_asked(&request.content, it))
        };
        if self.inbox.open.get(&id).is_some_and(is_due) {
            self.begin_answer(
                id,
                Answer::Allow(Manner { is_confirmed: true, ..Manner::default() }),
                By::Setting,
                None,
            );
        }
    }

    /// The person's allow has landed.
    pub(super) fn note_allow(&mut self, request: &Request, manner: Manner) {
        let Some(grant) = request.call.as_ref().and_then(|call| Grant::of(request.session, call)) else {
            return;
        };
        let command = grant.command.trim().to_owned();
        let lasting =
            if manner.for_order { self.order_grant(request) } else { manner.for_session.then_some(grant) };
        if let Some(grant) =
            lasting.filter(|grant| !self.inbox.ledger.grants.iter().any(|it| it.covers(grant)))
        {
            // Other tasks may be waiting with the same command.
            let is_same = |it: &&Open| {
                it.request.id != request.id
                    && self.order_grant(&it.request).is_some_and(|it| grant.covers(&it))
            };
            let same: Vec<_> = self.inbox.open.values().filter(is_same).map(|it| it.request.id).collect();
            self.inbox.ledger.grants.push(grant);
            same.into_iter().for_each(|id| self.allow_if_agreed(id));
        }
        let repo = self.repo_of(request.session).filter(|_| request.is_routine());
        if let Some((repo, rule)) = repo.zip(rules::exact(&command).ok())
            && self.inbox.ledger.count(&repo, &command, self.settings.offer_rule_after)
        {
            let body = format!(
                "You have allowed this {} times. Allow it from now on, in every Claude Code session there?\n\n\
                 This adds {rule} to {}",
                self.settings.offer_rule_after,
                repo.join(rules::FILE).display()
            );
            let (kind, summary) = (Kind::Rule { repo, command }, format!("always allow {rule}?"));
            if let Some(verdict) = kind.verdict() {
                let content = Content { kind, summary, body, format: Format::Text, notes: Vec::new() };
                self.open_request(self.next_request(request.session, content, verdict, None));
            }
        }
        self.save_ledger();
    }

    pub(in crate::server::core) fn end_grants(&mut self, session: SessionId) {
        self.drop_grants(|grant| grant.session == session && grant.order.is_none());
    }

    pub(in crate::server::core) fn end_order_grants(&mut self, order: OrderId, home: Option<u64>) {
        self.drop_grants(|grant| grant.order_id() == Some(order) && grant.home == home);
    }

    fn drop_grants(&mut self, is_over: impl Fn(&Grant) -> bool) {
        if self.inbox.ledger.grants.extract_if(.., |grant| is_over(grant)).count() > 0 {
            self.save_ledger();
        }
    }

    pub(super) fn answer_rule_offer(&mut self, id: RequestId, answer: Answer, reply: Option<Reply>) {
        let Some(Kind::Rule { repo, command }) =
            self.inbox.open.get(&id).map(|it| it.request.content.kind.clone())
        else {
            return;
        };
        let response = match answer {
            Answer::Allow(_) => match self.rule_for(&repo, &command, Tier::Safe) {
                Ok(rule) => {
                    return self.change_rule(RuleChange {
                        repo,
                        rule,
                        is_wanted: true,
                        offer: Some(id),
                        reply,
                    });
                }
                Err(why) => Response::Refused(why.to_string()),
            },
            _ => {
                self.close_request(id, Action::Deny, "");
                Response::Answered(None)
            }
        };
        reply.map(|reply| reply.send(response));
    }

    fn rule_for(&mut self, repo: &Path, command: &str, highest: Tier) -> anyhow::Result<String> {
        let shown = one_line(command);
        let rule = rules::exact(command).map_err(|why| anyhow!("fm makes no rule of `{shown}`: {why}"))?;
        let (input, home) =
            (serde_json::json!({"command": command}), std::env::home_dir().unwrap_or_default());
        let verdict = self.reload_tiers().classify(&self.shared.paths, "Bash", &input, repo, &home);
        let (tier, why) = (verdict.tier.word(), one_line(&verdict.why));
        ensure!(
            verdict.tier <= highest,
            "fm makes no rule of `{shown}`: it is {tier} ({why}), so it is asked each time"
        );
        Ok(rule)
    }

    pub(in crate::server::core) fn add_rule(&mut self, repo: PathBuf, command: &str) -> anyhow::Result<Step> {
        let rule = self.rule_for(&repo, rules::command_of(command), Tier::Caution).inspect_err(|_| {
            self.audit(row(Action::Refused, &repo, command).saying("it cannot be a rule"));
        })?;
        Ok(self.reply_later(|core, reply| {
            core.change_rule(RuleChange { repo, rule, is_wanted: true, offer: None, reply: Some(reply) })
        }))
    }

    /// `rule` is as the file has it, or its command.
    pub(in crate::server::core) fn revoke_rule(&mut self, repo: PathBuf, rule: String) -> Step {
        let is_meant = |it: &Grant| {
            it.command.trim() == rules::command_of(&rule) && self.repo_of(it.session).as_ref() == Some(&repo)
        };
        let (revoked, kept): (Vec<_>, _) = self.inbox.ledger.grants.iter().cloned().partition(is_meant);
        self.inbox.ledger.grants = kept;
        for grant in &revoked {
            let row = row(Action::RuleRevoked, &repo, &rule).in_session(self.record(grant.session));
            let scope = if grant.order.is_some() { "order" } else { "session" };
            self.audit(row.saying(&format!("for the rest of the {scope}")));
            self.save_ledger();
        }
        let (paths, had_grants) = (self.shared.paths.clone(), !revoked.is_empty());
        let (place, asked) = (repo.clone(), rule.clone());
        let remove = move || {
            let as_it_is = rule_files::list(&place).is_ok_and(|rules| rules.contains(&asked));
            let rule = if as_it_is { asked } else { rules::for_command(rules::command_of(&asked)) };
            let outcome = rule_files::set(&paths, &place, &rule, false).and_then(|is_changed| {
                let rule = printable(&rule);
                ensure!(is_changed || had_grants, "there is no rule {rule} there; `fm rules` lists them");
                Ok(is_changed)
            });
            Ok((rule, outcome))
        };
        self.reply_later(|core, reply| {
            core.on_thread(remove, |core, removed| {
                let (rule, outcome) = removed.unwrap_or_else(|why| (rule, Err(why)));
                core.rule_changed(
                    RuleChange { repo, rule, is_wanted: false, offer: None, reply: Some(reply) },
                    outcome,
                )
            })
        })
    }

    fn change_rule(&self, change: RuleChange) {
        let (paths, repo, rule) = (self.shared.paths.clone(), change.repo.clone(), change.rule.clone());
        self.on_thread(
            move || rule_files::set(&paths, &repo, &rule, change.is_wanted),
            |core, outcome| core.rule_changed(change, outcome),
        );
    }

    /// With whether the file changed.
    fn rule_changed(&mut self, change: RuleChange, outcome: anyhow::Result<bool>) {
        let RuleChange { repo, rule, is_wanted, offer, reply } = change;
        if let Ok(true) = outcome {
            let mut row = row(if is_wanted { Action::RuleAdded } else { Action::RuleRevoked }, &repo, &rule);
            row.request = offer;
            self.audit(row);
            let entry = (repo, rule);
            self.inbox.ledger.written.retain(|it| *it != entry);
            self.inbox.ledger.written.extend(is_wanted.then_some(entry));
            self.save_ledger();
        }
        offer
            .filter(|_| outcome.is_ok())
            .into_iter()
            .for_each(|id| self.close_request(id, Action::Allow, ""));
        let response =
            outcome.map_or_else(|why| Response::Refused(format!("{why:#}")), |_| Response::Answered(None));
        reply.map(|reply| reply.send(response));
    }

    pub(in crate::server::core) fn list_rules(&self, only: Option<PathBuf>) -> Step {
        let ledger = self.inbox.ledger.clone();
        let sessions = self.present.values().filter(|it| it.agent.is_some() && only.is_none());
        let folders: BTreeSet<String> = sessions.map(|it| it.cwd.clone()).collect();
        let list = move || {
            let granted = ledger.grants.iter().map(|grant| Rule {
                repo: repo::main_path(Path::new(&grant.cwd)).unwrap_or(grant.cwd.clone().into()),
                rule: rules::for_command(&grant.command),
                by_hand: false,
                session: grant.order.is_none().then_some(grant.session),
                order: grant.order_id(),
            });
            let granted = granted.filter(|it| only.as_ref().is_none_or(|repo| *repo == it.repo)).collect();
            let known = folders.iter().filter_map(|cwd| repo::main_path(Path::new(cwd)));
            let known = known.chain(ledger.written.iter().map(|(repo, _)| repo.clone()));
            let repos: BTreeSet<PathBuf> = only.map_or_else(|| known.collect(), |repo| [repo].into());
            let (mut rules, mut problems): (Vec<Rule>, _) = (granted, Vec::new());
            for repo in repos {
                let found = rule_files::list(&repo).map_err(|why| problems.push(format!("{why:#}")));
                rules.extend(found.into_iter().flatten().map(|rule| {
                    let by_hand = !ledger.written.iter().any(|(there, it)| *there == repo && *it == rule);
                    Rule { repo: repo.clone(), rule, by_hand, session: None, order: None }
                }));
            }
            Response::Rules { rules, problems }
        };
        Step::Later(Box::pin(async {
            tokio::task::spawn_blocking(list).await.unwrap_or_else(|why| Response::Refused(why.to_string()))
        }))
    }
}

fn row(action: Action, repo: &Path, rule: &str) -> Row {
    let mut row = Row::new(Timestamp::now(), action, By::Person, rule);
    row.repo = repo::name(repo);
    row
}
