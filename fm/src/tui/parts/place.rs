//! Choosing where something starts: a host, and a repository there.

use std::any::Any;

use fleet::HostId;
use fleet::host::LOCAL;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::canvas::Canvas;
use super::look;
use super::picker::{Entry, Picker};
use crate::tui::hosts;
use crate::tui::model::Model;
use crate::tui::view::{Context, Job};

pub struct Place {
    pub host: HostId,
    /// Their paths are as the host knows them.
    pub repos: Picker<String>,
    /// What is said while none is listed. `None` while they are being looked for.
    nothing: Option<String>,
}

struct Repos(HostId, Result<Vec<Value>, String>);

impl Place {
    pub fn on(host: HostId) -> Place {
        Place { host, repos: Picker::new("part of its name, or a path"), nothing: None }
    }

    pub fn look(&mut self, context: &mut Context) {
        let host = self.host;
        self.nothing = context.model.trouble(host);
        if self.nothing.is_none() {
            let args = hosts::option(host).into_iter().chain(["repos".into(), "--json".into()]);
            context.run(Job::new(args).then(move |printed| Repos(host, printed.json())));
        }
    }

    pub fn is_looking(&self) -> bool {
        self.nothing.is_none()
    }

    /// Goes on to the next host, or the one before.
    pub fn turn(&mut self, is_back: bool, context: &mut Context) {
        let all: Vec<HostId> =
            [HostId::LOCAL].into_iter().chain(context.model.hosts.keys().copied()).collect();
        let index = all.iter().position(|it| *it == self.host).unwrap_or(0);
        *self = Place::on(all[(index + if is_back { all.len() - 1 } else { 1 }) % all.len()]);
        self.look(context);
    }

    pub fn is_for_one(digest: &dyn Any) -> bool {
        digest.is::<Repos>()
    }

    /// Returns whether it was this host's repositories.
    pub fn take(&mut self, digest: &dyn Any, model: &Model) -> bool {
        let Some(Repos(_, repos)) = digest.downcast_ref::<Repos>().filter(|it| it.0 == self.host) else {
            return false;
        };
        let prefix = self.host.qualify("");
        let entry = |it: &Value| {
            let path = it["path"].as_str()?;
            let path = path.strip_prefix(&prefix).unwrap_or(path);
            let note = it["source"].as_str().filter(|it| matches!(*it, "current" | "recent"));
            let label = if self.host.is_local() { model.folder(path) } else { fleet::text::printable(path) };
            Some(Entry {
                value: path.to_owned(),
                label,
                note: note.unwrap_or_default().into(),
                style: Style::new(),
            })
        };
        self.repos.set(repos.iter().flatten().filter_map(entry).collect(), false);
        self.nothing =
            Some(repos.as_ref().err().cloned().unwrap_or("No repository matches. A path will do.".into()));
        true
    }

    /// As `--repo` takes it. `None` is the board's own folder.
    pub fn folder(&self, model: &Model) -> Option<String> {
        let query = self.repos.query();
        let typed = match query.trim() {
            "" => None,
            typed if self.host.is_local() => Some(model.path(typed)),
            // A command starts in the home folder there.
            typed => Some(typed.strip_prefix('~').map_or(typed.into(), |rest| format!(".{rest}"))),
        };
        let is_path = query.starts_with(['/', '.', '~']);
        let folder =
            typed.clone().filter(|_| is_path).or(self.repos.chosen().map(|it| it.value.clone())).or(typed);
        folder.or((!self.host.is_local()).then(|| ".".into())).map(|it| self.host.qualify(it))
    }

    pub fn host_line(&self, model: &Model, is_active: bool) -> Line<'static> {
        let name = self.host.name().unwrap_or(LOCAL);
        let mut line = Line::from(if is_active { name.reversed() } else { name.bold() });
        line.extend(model.trouble(self.host).map(|_| Span::styled(format!(" {}", look::STALE), look::WARN)));
        line.extend(is_active.then(|| format!("  of {}", model.hosts.len() + 1).dim()));
        line
    }

    pub fn draw_repos(&mut self, canvas: &mut Canvas, area: Rect) {
        self.repos.draw(canvas, area, self.nothing.as_deref().unwrap_or("Looking…"));
    }
}
