//! Adding and removing webhooks, and what comes of a delivery.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use fleet::automation::{AutomationId, Outcome, Trigger};
use fleet::team::words::listed;
use fleet::web::delivery::Delivery;
use fleet::web::{self, Hook, HookId, MAX_HOOKS, Marks};
use hyper::StatusCode;
use jiff::Timestamp;
use protocol::web::{HookRow, Scheme};
use protocol::{Response, files};
use serde_json::json;
use tokio::sync::oneshot;

use super::{HOOKS, SIGHTINGS};
use crate::server::core::requests::Step;
use crate::server::core::sequels::promise;
use crate::server::core::{Answer, Core};
use crate::server::history::Job;
use crate::server::http::{HookKey, Reply, digest, new_secret};
use crate::server::problems::Topic;

impl Core {
    fn secret_file(&self, id: HookId) -> PathBuf {
        self.shared.paths.state.join(format!("webhooks/{id}.secret"))
    }

    pub(super) fn read_secret(&self, id: HookId) -> Option<String> {
        let text = fleet::text::decode(&files::read(&self.secret_file(id), 1).ok()??).ok()?;
        Some(text.trim().to_owned()).filter(|it| !it.is_empty())
    }

    /// Its secret is on the disk before the webhook is stored.
    pub(super) fn add_hook(
        &mut self,
        automation: AutomationId,
        scheme: Scheme,
        events: &[String],
    ) -> anyhow::Result<Step> {
        self.check_not_killed(automation)?;
        let (events, secret) = (web::filters(events).map_err(anyhow::Error::msg)?, new_secret("fmh")?);
        ensure!(
            self.web.keys.lock().hooks.len() < MAX_HOOKS,
            "there are {MAX_HOOKS} webhooks already; `fm auto hook rm` removes one"
        );
        let id = HookId(self.edit_kept(|it| it.last_hook += 1).last_hook);
        let bearer = (scheme == Scheme::Bearer).then(|| digest(&secret));
        let key = HookKey::new(
            Hook { id, automation, bearer, events, last_at: None },
            bearer.is_none().then(|| secret.clone()),
        );
        let (file, kept) = (self.secret_file(id), key.secret.clone());
        let write = move || {
            let written = kept.map_or(Ok(()), |it| files::replace(&file, it.as_bytes()));
            written.with_context(|| format!("cannot write {}", file.display()))
        };
        let (respond, step) = promise();
        self.on_thread(write, move |core, written| {
            let added = written.and_then(|()| core.insert_hook(key, secret));
            if added.is_err() {
                core.shared.archive.send(Job::Discard(core.secret_file(id)));
            }
            core.respond_once_stored(added, respond);
        });
        Ok(step)
    }

    fn insert_hook(&mut self, key: HookKey, secret: String) -> anyhow::Result<Response> {
        let Hook { id, automation, .. } = key.hook;
        self.automations.get(automation).with_context(|| format!("{automation} has been deleted"))?;
        self.listen()?;
        let row = HookRow { secret: Some(secret), ..self.hook_row(&key.hook) };
        self.shared.archive.put(HOOKS, id.0, Some(key.hook.clone()));
        self.web.keys.lock().hooks.insert(id, key);
        self.hooks_changed();
        Ok(self.web_reply(vec![row], Vec::new()))
    }

    pub(super) fn list_hooks(&self, of: Option<AutomationId>) -> Response {
        let keys = self.web.keys.lock();
        let hooks = keys.hooks.values().filter(|it| of.is_none_or(|id| id == it.hook.automation));
        self.web_reply(hooks.map(|it| self.hook_row(&it.hook)).collect(), Vec::new())
    }

    fn hook_row(&self, hook: &Hook) -> HookRow {
        HookRow {
            id: hook.id,
            automation: hook.automation,
            url: web::url(self.web_address(), &format!("/hooks/{}", hook.id)),
            scheme: if hook.bearer.is_some() { Scheme::Bearer } else { Scheme::Github },
            events: hook.events.clone(),
            last_at: hook.last_at,
            secret: None,
        }
    }

    pub(super) fn remove_hook(&mut self, id: HookId) -> anyhow::Result<Step> {
        ensure!(self.drop_hooks(|it| it.id == id), "there is no webhook {id}; `fm auto hook ls` lists them");
        Ok(Step::Now(Answer::Commit(Response::Done)))
    }

    pub(in crate::server::core) fn drop_webhooks_of(&mut self, id: AutomationId) {
        self.drop_hooks(|it| it.automation == id);
    }

    /// Returns whether there were any.
    fn drop_hooks(&mut self, goes: impl Fn(&Hook) -> bool) -> bool {
        let gone: Vec<_> = self.web.keys.lock().hooks.extract_if(.., |_, it| goes(&it.hook)).collect();
        for &(id, _) in &gone {
            self.shared.archive.put(HOOKS, id.0, None);
            self.shared.archive.remove_all(SIGHTINGS, id.0 << 32..(id.0 + 1) << 32);
            self.shared.archive.send(Job::Discard(self.secret_file(id)));
        }
        self.hooks_changed();
        !gone.is_empty()
    }

    pub(super) fn hooks_changed(&mut self) {
        let is_lost = |it: &&HookKey| it.hook.bearer.is_none() && it.secret.is_none();
        let lost: Vec<_> = self.web.keys.lock().hooks.values().filter(is_lost).map(|it| it.hook.id).collect();
        if lost.is_empty() {
            self.shared.problems.clear(Topic::HookSecrets);
        } else {
            let message = format!(
                "every delivery to {} is refused, as its secret cannot be read; `fm auto hook rm` it and add another",
                listed(&lost)
            );
            self.shared.problems.set(Topic::HookSecrets, message);
        }
        self.touch_automations();
        self.settle_listener();
    }

    pub(super) fn take_delivery(&mut self, id: HookId, delivery: Delivery, reply: oneshot::Sender<Reply>) {
        let marks = delivery.marks;
        let answer = self.deliver_to_hook(id, delivery).unwrap_or_else(Reply::unauthorized);
        // Also a duplicate waits, as the first may not be stored yet.
        self.after_commit(move |core, stored| {
            // A run that could not be stored has failed.
            if stored.is_err() && answer.0 == StatusCode::ACCEPTED {
                core.note_delivery(id, marks, false);
            }
            let _ = reply.send(stored.map_or_else(|_| Reply::unavailable(), |()| answer));
        });
    }

    /// `None` if the webhook has just been removed.
    fn deliver_to_hook(&mut self, id: HookId, delivery: Delivery) -> Option<Reply> {
        let Delivery { marks, .. } = delivery;
        let ok = |result, why| Reply(StatusCode::OK, json!({"result": result, "why": why}));
        let hook = match self.web.keys.lock().hooks.get_mut(&id)? {
            it if it.seen.is_duplicate(marks) => {
                return Some(ok("duplicate", "a delivery with this id or signature has been taken already"));
            }
            it => {
                it.hook.last_at = Some(Timestamp::now());
                it.hook.clone()
            }
        };
        // What is ignored is remembered too, as the signature does not cover the event either.
        let (reply, is_final) = if delivery.is_ping() {
            (ok("pong", "a ping starts nothing"), true)
        } else if !hook.wants(&delivery.event, &delivery.action) {
            (ok("ignored", "this webhook is for other events"), true)
        } else {
            let trigger = Trigger::Webhook { event: delivery.event, delivery: delivery.id };
            let run = self.trigger_automation(hook.automation, trigger, delivery.body).ok()?;
            if run.outcome == Outcome::Skipped {
                (
                    Reply(StatusCode::CONFLICT, json!({"result": "skipped", "run": run.id, "why": run.note})),
                    false,
                )
            } else {
                (Reply(StatusCode::ACCEPTED, json!({"result": "started", "run": run.id})), true)
            }
        };
        self.note_delivery(id, marks, is_final);
        self.shared.archive.put(HOOKS, id.0, Some(hook));
        self.touch_automations();
        Some(reply)
    }

    fn note_delivery(&self, id: HookId, marks: Marks, is_final: bool) {
        let noted = self.web.keys.lock().hooks.get_mut(&id).and_then(|it| it.seen.note(marks, is_final));
        noted.inspect(|&it| self.store_sighting(id, it));
    }
}
