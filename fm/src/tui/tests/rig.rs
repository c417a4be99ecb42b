//! An app with a clock that moves only when told to, and jobs that end only when told to.

use crossterm::event::{Event as Raw, KeyCode, KeyEvent, KeyModifiers};
use fleet::SessionId;
use fleet::card::Card;
use jiff::{SignedDuration, Timestamp};
use protocol::Waiting;
use protocol::watch::Update;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::fleet::{ago, all};
use super::output;
use crate::tui::app::{App, Event, Frame};
use crate::tui::model::Model;
use crate::tui::view::{Effect, Foreground, Job, Owner, Printed};

pub struct Rig {
    pub app: App,
    pub now: Timestamp,
    pub buffer: Buffer,
    pub frame: Frame,
    /// Every command that it has asked for, without `fm`.
    pub commands: Vec<String>,
    pub attached: Vec<SessionId>,
    /// What each job was given on its standard input.
    pub inputs: Vec<String>,
    /// What it has typed into sessions.
    pub typed: usize,
    jobs: Vec<(Owner, Job)>,
}

impl Rig {
    /// Before deckd has said anything.
    pub fn new(width: u16, height: u16) -> Rig {
        let now = ago(0);
        let model = Model { now, started_at: now, home: Some("/home/ada".into()), ..Model::default() };
        let (buffer, frame) = (Buffer::empty(Rect::new(0, 0, width, height)), Frame::default());
        Rig {
            app: App::new(model),
            now,
            buffer,
            frame,
            commands: Vec::new(),
            attached: Vec::new(),
            inputs: Vec::new(),
            typed: 0,
            jobs: Vec::new(),
        }
    }

    /// With the whole fleet, in view for long enough to be answered.
    pub fn busy(width: u16, height: u16) -> Rig {
        let mut rig = Rig::new(width, height);
        rig.update(all()).finish().wait(1000);
        rig
    }

    pub fn take(&mut self, event: Event) -> &mut Rig {
        self.app.take(event, self.now);
        while let Some(effect) = self.app.next_effect() {
            if let Effect::Run(owner, job) = effect {
                self.commands.push(job.args.join(" "));
                self.inputs.extend(job.input.clone());
                self.jobs.push((owner, job));
            } else if let Effect::Foreground(_, Foreground::Attach(id)) = effect {
                self.attached.push(id);
            } else if let Effect::Foreground(_, Foreground::Fm(args) | Foreground::Shown(args)) = effect {
                self.commands.push(args.join(" "));
            } else if let Effect::Type(_) = effect {
                self.typed += 1;
            }
        }
        self.wait(0)
    }

    pub fn wait(&mut self, millis: i64) -> &mut Rig {
        self.now += SignedDuration::from_millis(millis);
        self.buffer.reset();
        self.frame = self.app.draw(&mut self.buffer, self.now);
        self
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Rig {
        self.buffer = Buffer::empty(Rect::new(0, 0, width, height));
        self.take(Event::Input(Raw::Resize(width, height)))
    }

    pub fn update(&mut self, update: Update) -> &mut Rig {
        self.take(Event::Update(Box::new(update)))
    }

    pub fn change_card(&mut self, id: u64, change: impl FnOnce(&mut Card)) -> &mut Rig {
        let mut card = self.app.model.card(Some(SessionId(id))).unwrap().clone();
        change(&mut card);
        self.update(Update { cards: vec![card], ..Update::default() })
    }

    pub fn change_inbox(&mut self, change: impl FnOnce(&mut Vec<Waiting>)) -> &mut Rig {
        let mut inbox = self.app.model.inbox.clone();
        change(&mut inbox);
        self.update(Update { inbox: Some(inbox), ..Update::default() })
    }

    /// By their tmux names, with spaces between.
    pub fn press(&mut self, keys: &str) -> &mut Rig {
        for name in keys.split(' ') {
            let (modifiers, name) =
                name.strip_prefix("C-").map_or((KeyModifiers::NONE, name), |it| (KeyModifiers::CONTROL, it));
            let code = match name {
                "Space" => KeyCode::Char(' '),
                "Enter" => KeyCode::Enter,
                "Escape" => KeyCode::Esc,
                "Tab" => KeyCode::Tab,
                "BTab" => KeyCode::BackTab,
                "BSpace" => KeyCode::Backspace,
                "Up" => KeyCode::Up,
                "Down" => KeyCode::Down,
                "Left" => KeyCode::Left,
                "Right" => KeyCode::Right,
                "Home" => KeyCode::Home,
                "End" => KeyCode::End,
                "PgUp" => KeyCode::PageUp,
                "PgDn" => KeyCode::PageDown,
                _ => KeyCode::Char(name.parse().unwrap()),
            };
            self.take(Event::Input(Raw::Key(KeyEvent::new(code, modifiers))));
        }
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Rig {
        self.take(Event::Input(Raw::Paste(text.into())))
    }

    /// Selects a session by the palette, and looks at it for a second.
    pub fn go_to(&mut self, name: &str) -> &mut Rig {
        self.press(":").paste(name).press("Enter").wait(1000)
    }

    /// Ends every job, and those that follow from it, with what `print` makes of its command.
    pub fn finish_with(&mut self, print: impl Fn(&str) -> Printed) -> &mut Rig {
        while !self.jobs.is_empty() {
            let (owner, job) = self.jobs.remove(0);
            let digested = (job.digest)(print(&job.args.join(" ")));
            self.take(Event::Done(owner, job.say, digested));
        }
        self
    }

    pub fn finish(&mut self) -> &mut Rig {
        self.finish_with(|command| output::printed(output::of(command)))
    }

    pub fn print(&mut self, out: &str) -> &mut Rig {
        self.finish_with(|_| output::printed(out.into()))
    }

    pub fn fail(&mut self, why: &str) -> &mut Rig {
        self.finish_with(|_| Printed::failure(why.into()))
    }

    /// The commands so far that answer a request.
    pub fn answers(&self) -> Vec<&str> {
        let is_answer = |it: &&str| ["allow ", "deny ", "answer "].iter().any(|word| it.starts_with(word));
        self.commands.iter().map(String::as_str).filter(is_answer).collect()
    }

    pub fn rows(&self) -> Vec<String> {
        let row = |cells: &[ratatui::buffer::Cell]| {
            let (mut text, mut x) = (String::new(), 0);
            while let Some(cell) = cells.get(x) {
                text += cell.symbol();
                x += cell.symbol().width().max(1);
            }
            text.trim_end().to_owned()
        };
        self.buffer.content.chunks(self.buffer.area.width.into()).map(row).collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.rows().iter().any(|row| row.contains(text))
    }

    #[track_caller]
    pub fn see(&mut self, text: &str) -> &mut Rig {
        assert!(self.shows(text), "no {text:?} in\n{}", self.rows().join("\n"));
        self
    }
}
