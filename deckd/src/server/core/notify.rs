//! Telling the person: on the desktop, in attached terminals, and through a command of their own.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use fleet::notices::Notice;
use fleet::text::{one_line, shorten};
use fleet::{Session, SessionId, State};
use jiff::Timestamp;
use tokio::task::{spawn_blocking, spawn_local};

use super::{Core, Event};
use crate::log::log;
use crate::os::{self, popup};
use crate::server::login_shell;
use crate::server::watcher::Audience;

const COMMAND_PATIENCE: Duration = Duration::from_secs(30);

impl Core {
    /// Kept in a file, so that it outlasts the server.
    pub(super) fn set_quiet(&self, until: Option<Timestamp>) -> io::Result<()> {
        fs::write(self.shared.paths.state.join("quiet"), until.unwrap_or_default().to_string())
    }

    fn is_quiet(&self, now: Timestamp) -> bool {
        let until =
            fs::read_to_string(self.shared.paths.state.join("quiet")).ok().and_then(|text| text.parse().ok());
        until > Some(now)
    }

    pub(super) fn send_due_notices(&mut self, now: Timestamp) {
        let (present, remind) = (&self.present, self.settings.notify_remind);
        let remind_at = |id| {
            present.get(&id).filter(|it| it.state.has_dialog() && !remind.is_zero()).map(|_| now + remind)
        };
        let due = self.notices.take_due(now, remind_at);
        let unseen = due.into_iter().filter(|&id| !self.live(id).is_some_and(|live| live.is_in_view()));
        let sessions: Vec<&Session> = unseen.filter_map(|id| self.present.get(&id)).collect();
        let Some(&&Session { id, state, .. }) = sessions.first().filter(|_| !self.is_quiet(now)) else {
            return;
        };

        self.notify(Notice::about(&sessions), Some((id, state)), sessions.len() == 1);
    }

    /// Of something that no session's state shows.
    pub(super) fn tell_person(&mut self, title: &str, body: &str) {
        if !self.is_quiet(Timestamp::now()) {
            self.notify(Notice { title: one_line(title), body: shorten(&one_line(body), 200) }, None, false);
        }
    }

    /// Passes on what a host has told its own person. It goes to no mirror, so two machines that follow each other
    /// do not pass it back and forth.
    pub(super) fn tell_of_notice(&mut self, host: &str, Notice { title, body }: &Notice) {
        if !self.is_quiet(Timestamp::now()) {
            let title = shorten(&one_line(&format!("{host}: {title}")), 200);
            self.notify_here(Notice { title, body: shorten(&one_line(body), 200) }, None, false);
        }
    }

    /// `first` is the first session that it is about.
    fn notify(&mut self, notice: Notice, first: Option<(SessionId, State)>, is_alone: bool) {
        self.watchers.of(Audience::Mirror).for_each(|it| it.tell(|it| it.rest.notices.push(notice.clone())));
        self.notify_here(notice, first, is_alone);
    }

    fn notify_here(&mut self, notice: Notice, first: Option<(SessionId, State)>, is_alone: bool) {
        self.watchers.of(Audience::Board).for_each(|it| it.tell(|it| it.rest.notices.push(notice.clone())));
        self.running.values().for_each(|it| it.live.notify(&notice, self.settings.notify_terminal));
        if self.settings.notify_popup {
            let offered = first.filter(|_| is_alone).and_then(|(id, _)| self.inbox.offer_popup(id));
            match offered.and_then(|(request, moot)| Some((request.id, notice.with_whole(request)?, moot))) {
                Some((id, notice, moot)) => {
                    let shared = self.shared.clone();
                    spawn_local(async move {
                        popup::ask(notice, moot).await.then(|| shared.tell(Event::PopupAllowed(id)))
                    });
                }
                None => drop(spawn_local(popup::show(notice.clone()))),
            }
        }
        if !self.settings.notify_command.trim().is_empty() {
            let mut command = Command::new("/bin/sh");
            command.args(["-c", &self.settings.notify_command]).stdout(Stdio::null());
            let about = [
                ("FM_TITLE", notice.title),
                ("FM_BODY", notice.body),
                ("FM_SESSION_ID", first.map(|(id, _)| id.to_string()).unwrap_or_default()),
                ("FM_STATE", first.map_or("", |(_, state)| state.word()).into()),
            ];
            spawn_blocking(move || {
                let environment = login_shell::environment();
                let command =
                    command.env_clear().envs(environment).envs(about).current_dir(os::home_or_root());
                match os::run_for(command, COMMAND_PATIENCE) {
                    Ok(status) if status.success() => {}
                    Ok(status) => log!("notify.command ended with {status}"),
                    Err(error) => log!("cannot run notify.command: {error}"),
                }
            });
        }
    }
}
