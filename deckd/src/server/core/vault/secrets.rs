//! Asking for secrets, and keeping track of where they are. A sink is written within one step of the loop, so two
//! writes to one file never cross, and nothing is written for a request that has closed.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use fleet::Launch;
use fleet::audit::{Action, By, Row};
use fleet::request::{Kind, RequestId};
use fleet::team::{Actor, OrderId};
use fleet::text::{one_line, shorten};
use fleet::tools::args::RequestSecret;
use fleet::vault::{Secret, Sink, Value, Wanted, words};
use jiff::Timestamp;
use protocol::team::Origin;
use protocol::vault::{Ask, Reply, sinks};
use protocol::{Response, files};

use super::places;
use crate::server::core::requests::Step;
use crate::server::core::team::Pending;
use crate::server::core::{Answer, Core};

/// For one project.
const MAX_SECRETS: usize = 200;
const SALT: &str = "salt";
const FINGERPRINT_BYTES: usize = 6;

impl Core {
    pub(in crate::server::core) fn secrets_of<'a>(
        &'a self,
        project: &'a Path,
    ) -> impl Iterator<Item = &'a Secret> {
        self.vault.secrets.values().filter(move |it| it.project == project)
    }

    pub(in crate::server::core) fn request_secret(
        &mut self,
        args: RequestSecret,
        origin: Option<Origin>,
        call: Pending,
    ) {
        let wanted = match wanted(args, &call.actor) {
            Ok(wanted) => wanted,
            Err(why) => return self.conclude_call(call, Err(why)),
        };
        let recipe = self.environment_for(&wanted.project, origin);
        let env = recipe.iter().flat_map(|it| &it.launch.env);
        let env: Vec<_> = env.map(|(name, value)| (name.to_os_string(), value.to_os_string())).collect();
        let paths = self.shared.paths.clone();
        self.on_thread(
            move || places::look_at(wanted, &paths, &env),
            |core, wanted| {
                let result = wanted.and_then(|wanted| core.ask_for_secret(wanted, &call.actor));
                core.conclude_call(call, result.map(super::waiting));
            },
        );
    }

    fn ask_for_secret(&mut self, wanted: Wanted, actor: &Actor) -> anyhow::Result<RequestId> {
        self.check_order_is_open(actor, wanted.order)?;
        self.check_order_is_open(actor, wanted.sink.order())?;
        self.check_room_for(&wanted)?;
        self.ask_once(actor, wanted.content())
    }

    fn check_room_for(&self, Wanted { project, sink, .. }: &Wanted) -> anyhow::Result<()> {
        if let Some(other) = self.vault.secrets.values().find(|it| it.sink.clashes_with(sink)) {
            bail!(
                "the secret {} is in {}, and this would spoil it; use another file",
                other.key,
                other.sink.place()
            );
        }
        ensure!(
            self.secrets_of(project).filter(|it| it.sink != *sink).count() < MAX_SECRETS,
            "the project has {MAX_SECRETS} secrets, its limit; the person removes one with `fm secret rm`"
        );
        Ok(())
    }

    pub(in crate::server::core) fn take_vault_ask(&mut self, ask: Ask) -> anyhow::Result<Step> {
        self.need_store("secrets are not known")?;
        let reply = match ask {
            Ask::List { project } => {
                let all = self
                    .vault
                    .secrets
                    .values()
                    .filter(|it| project.as_ref().is_none_or(|own| it.project == *own));
                return Ok(Response::Vault(Reply::Secrets(all.cloned().collect())).into());
            }
            Ask::Give { id, value } => Reply::Given(self.take_secret(id, &value)?.into()),
            Ask::Remove { project, key } => Reply::Removed { left: self.remove_secret(&project, &key)? },
        };
        Ok(Step::Now(Answer::Commit(Response::Vault(reply))))
    }

    fn take_secret(&mut self, id: RequestId, value: &Value) -> anyhow::Result<Secret> {
        let fingerprint = self.fingerprint(value)?;
        // The server died before it could say so.
        if let Some(secret) = self.vault.secrets.get(&id).filter(|it| it.fingerprint == fingerprint) {
            return Ok(secret.clone());
        }
        let Kind::Secret(wanted) = self.inbox.request(id).map_err(anyhow::Error::msg)?.content.kind.clone()
        else {
            bail!("{id} does not ask for a secret; `fm inbox {id}` shows it");
        };
        self.write_secret(id, &wanted, value)
            .map_err(|why| anyhow::anyhow!("{why:#}; {id} is still open"))?;
        let Wanted { project, key, sink, .. } = *wanted;
        self.forget_secrets(|it| it.sink == sink);
        let secret = Secret { request: id, project, key, sink, fingerprint, at: Timestamp::now() };
        self.withdraw_request(id, Action::Answer, &format!("fingerprint {}", secret.fingerprint));
        self.wake_for_request(&secret.project, id, words::given(&secret));
        self.vault.secrets.insert(id, secret.clone());
        self.save_secret(id);
        Ok(secret)
    }

    fn write_secret(&mut self, id: RequestId, wanted: &Wanted, value: &Value) -> anyhow::Result<()> {
        value.check().map_err(anyhow::Error::msg)?;
        self.check_room_for(wanted)?;
        let (state, place) = (&self.shared.paths.state, wanted.sink.place());
        let old = sinks::read(state, &wanted.sink).with_context(|| format!("cannot write {place}"))?;
        if !wanted.replaces && old.is_some_and(|old| old != *value) {
            self.revise_request(id, Wanted { replaces: true, ..wanted.clone() }.content());
            bail!("{place} has been given a value since you were asked; answer again to replace that");
        }
        let before = sinks::listed(state);
        sinks::relist(state, |all| all.push(wanted.sink.clone()))
            .context("cannot add it to the list of sinks")?;
        sinks::write(state, &wanted.sink, value)
            .inspect_err(|_| drop(sinks::relist(state, |all| *all = before)))
            .with_context(|| format!("cannot write {place}"))
    }

    /// After a crash, a sink with no record may have been written all the same.
    pub(super) fn mend_listing(&self) {
        let state = &self.shared.paths.state;
        let recorded: Vec<_> = self.vault.secrets.values().map(|it| it.sink.clone()).collect();
        let _ = sinks::relist(state, |all| {
            all.iter().for_each(|it| drop(sinks::drop_draft(state, it)));
            all.retain(|it| !recorded.contains(it) && !matches!(sinks::read(state, it), Ok(None)));
            all.extend(recorded);
        });
    }

    /// Keyed, so that a weak secret cannot be guessed from a transcript.
    fn fingerprint(&self, value: &Value) -> anyhow::Result<String> {
        let file = sinks::folder(&self.shared.paths.state).join(SALT);
        let mut salt = files::read(&file, 1)
            .with_context(|| format!("cannot read {}", file.display()))?
            .unwrap_or_default();
        if salt.is_empty() {
            salt.resize(32, 0);
            getrandom::fill(&mut salt).map_err(anyhow::Error::msg)?;
            files::replace(&file, &salt).with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(hex::encode(&hmac_sha256::HMAC::mac(value.expose(), salt)[..FINGERPRINT_BYTES]))
    }

    /// Returns those that it only forgot, as their sinks hold something else by now.
    fn remove_secret(&mut self, project: &Path, key: &str) -> anyhow::Result<Vec<Secret>> {
        let own = self.secrets_of(project).filter(|it| it.key.eq_ignore_ascii_case(key.trim()));
        let (own, mut left): (Vec<Secret>, _) = (own.cloned().collect(), Vec::new());
        ensure!(
            !own.is_empty(),
            "the project has no secret {}; `fm secret ls` lists them",
            one_line(&shorten(key, 80))
        );
        for secret in own {
            let (state, place) = (&self.shared.paths.state, secret.sink.place());
            let failure = || format!("cannot take it out of {place}");
            match sinks::read(state, &secret.sink) {
                Ok(Some(value))
                    if self.fingerprint(&value)? == secret.fingerprint || secret.sink.order().is_some() =>
                {
                    sinks::remove(state, &secret.sink).with_context(failure)?
                }
                Ok(None) => {}
                Err(error) if error.kind() != ErrorKind::Other => return Err(error).with_context(failure),
                // Such as a link, or a file that is not text.
                Ok(Some(_)) | Err(_) => left.push(secret.clone()),
            }
            sinks::relist(state, |all| all.retain(|it| *it != secret.sink)).with_context(failure)?;
            self.forget_secrets(|it| it.request == secret.request);
            self.audit_removal(&secret, By::Person, "");
        }
        Ok(left)
    }

    fn forget_secrets(&mut self, is_meant: impl Fn(&Secret) -> bool) -> Vec<Secret> {
        let gone: Vec<_> =
            self.vault.secrets.extract_if(.., |_, it| is_meant(it)).map(|(_, it)| it).collect();
        gone.iter().for_each(|it| self.save_secret(it.request));
        gone
    }

    fn audit_removal(&self, secret: &Secret, by: By, why: &str) {
        let what = format!("{} from {}", secret.key, secret.sink.place());
        let mut row = Row::new(Timestamp::now(), Action::SecretRemoved, by, &what).saying(why);
        row.repo = repo::name(&secret.project);
        self.audit(row);
    }

    pub(super) fn drop_order_secrets(&mut self, order: OrderId) {
        let gone = self.forget_secrets(|it| it.sink.order() == Some(order));
        gone.iter().for_each(|it| self.audit_removal(it, By::Deckd, "its order was closed"));
        if !gone.is_empty() {
            self.after_commit(|core, _| core.sweep_order_secrets());
        }
    }

    /// Removes the files that no record names.
    pub(super) fn sweep_order_secrets(&self) {
        let state = &self.shared.paths.state;
        let kept: Vec<_> = self.vault.secrets.values().map(|it| sinks::file(state, &it.sink)).collect();
        let all = sinks::folder(state).read_dir().into_iter().flatten().flatten().map(|it| it.path());
        all.filter(|it| !it.ends_with(SALT) && !kept.contains(it)).for_each(|it| drop(fs::remove_file(it)));
    }

    /// For a launch on its way to the keeper, which is stored nowhere.
    pub(in crate::server::core) fn add_order_secrets(
        &self,
        order: OrderId,
        launch: &mut Launch,
    ) -> anyhow::Result<()> {
        for Secret { key, sink, .. } in
            self.vault.secrets.values().filter(|it| it.sink.order() == Some(order))
        {
            let value = sinks::read(&self.shared.paths.state, sink)
                .with_context(|| format!("cannot read the secret {key}"))?;
            if let Some((name, value)) = sink.variable().zip(value) {
                launch.env.retain(|(other, _)| **other != *name);
                launch.env.push((name.into(), value.expose().into()));
            }
        }
        Ok(())
    }
}

fn wanted(args: RequestSecret, actor: &Actor) -> anyhow::Result<Wanted> {
    Ok(Wanted {
        project: actor.project().map_err(anyhow::Error::msg)?.to_owned(),
        sink: Sink::parse(&args.sink, &args.key, args.env_name.as_deref()).map_err(anyhow::Error::msg)?,
        order: args.workstream_id,
        key: args.key,
        why: args.text,
        ..Wanted::default()
    })
}
