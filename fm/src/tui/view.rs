//! What a view is, and what it can ask for. A new one is a file in `views/`, a row in `fleet::actions`, and a
//! line in [`super::commands::open`].

use std::any::Any;
use std::time::Duration;

use crossterm::event::MouseEvent;
use fleet::actions::Action;
use fleet::{HostId, SessionId};
use protocol::ViewerMessage;
use ratatui::layout::Rect;
use terminal::Size;

use super::model::Model;
use super::parts::canvas::Canvas;
use super::parts::row::Row;

pub const DRAFT_LOSS: &str = "esc again discards what you typed";

pub trait View {
    /// For the header.
    fn title(&self) -> &str;

    fn draw(&mut self, canvas: &mut Canvas, area: Rect);

    /// Once, when it opens.
    fn open(&mut self, _: &mut Context) {}

    /// After the model has changed, and after each key.
    fn refresh(&mut self, _: &mut Context) {}

    /// What it does itself, as against what it leaves to [`super::commands`].
    fn offer(&self, _: Action, _: &Model) -> Offer {
        Offer::No
    }

    /// Only for what it offers.
    fn act(&mut self, _: Action, _: &mut Context) {}

    /// Comes before the key's action, and returns whether that is the end of it.
    fn input(&mut self, _: &Input, _: &mut Context) -> bool {
        false
    }

    /// Takes what a job of its own came to.
    fn take(&mut self, _: Box<dyn Any>, _: &mut Context) {}

    /// The actions for the footer, the most needed first.
    fn footer(&self, _: &Model) -> Vec<Hint>;

    /// The session that actions are about.
    fn session(&self) -> Option<SessionId> {
        None
    }

    /// The row that is selected, in a view that lists orders or tasks.
    fn row(&self) -> Option<Row> {
        None
    }

    /// The sessions whose screens it shows, and the least milliseconds between two pictures.
    fn shows(&self) -> (Vec<SessionId>, u16) {
        (Vec::new(), 0)
    }

    /// The session that it types into.
    fn types_into(&self) -> Option<(SessionId, Size)> {
        None
    }

    /// What closing it would cost, which is said first.
    fn loss(&self) -> Option<&'static str> {
        None
    }

    /// Whether it is drawn over the view below, and takes every key.
    fn is_dialog(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Offer {
    No,
    Yes,
    /// It belongs here, and cannot be done just now.
    Not(String),
}

impl Offer {
    pub fn when(is_possible: bool, why_not: impl Into<String>) -> Offer {
        if is_possible { Offer::Yes } else { Offer::Not(why_not.into()) }
    }

    pub fn among(action: Action, actions: &[Action]) -> Offer {
        if actions.contains(&action) { Offer::Yes } else { Offer::No }
    }

    /// For what needs that host.
    pub fn on(self, host: HostId, model: &Model) -> Offer {
        if self == Offer::No { self } else { model.trouble(host).map_or(self, Offer::Not) }
    }

    pub fn or(self, other: impl FnOnce() -> Offer) -> Offer {
        if self == Offer::No { other() } else { self }
    }
}

pub enum Hint {
    /// Shown while the action can be done.
    Action(Action),
    /// The same, under another label.
    As(Action, &'static str),
    /// A key that cannot be bound anew, as in a text field.
    Key(String, &'static str),
}

impl Hint {
    pub fn keys(pairs: &[(&str, &'static str)]) -> Vec<Hint> {
        pairs.iter().map(|&(key, label)| Hint::Key(key.to_owned(), label)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// By its tmux name.
    Key(String),
    Paste(String),
    Mouse(MouseEvent),
}

impl Input {
    pub fn key(&self) -> &str {
        if let Input::Key(name) = self { name } else { "" }
    }

    /// From 0, for the keys 1 to 9.
    pub fn digit(&self) -> Option<usize> {
        self.key().parse::<usize>().ok()?.checked_sub(1)
    }
}

/// An `fm` command. With no arguments it is only its digest.
pub struct Job {
    pub args: Vec<String>,
    pub input: Option<String>,
    pub delay: Duration,
    /// For the message line, if it succeeds. Then a failure is shown too.
    pub say: Option<String>,
    /// Runs on the job's own thread, so it may be slow.
    pub digest: Box<dyn FnOnce(Printed) -> Digested + Send>,
}

/// How a job went, and what it made for its view.
pub type Digested = (Printed, Option<Box<dyn Any + Send>>);

#[derive(Clone, Debug, Default)]
pub struct Printed {
    pub is_ok: bool,
    pub out: String,
    /// The start of `out` is missing.
    pub is_cut: bool,
    /// Its errors and warnings.
    pub said: String,
}

impl Printed {
    pub fn failure(said: String) -> Printed {
        Printed { said, ..Printed::default() }
    }

    pub fn words(stderr: &str) -> String {
        stderr.lines().map(|line| line.strip_prefix("fm: ").unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    pub fn text(self) -> Result<String, String> {
        if self.is_ok { Ok(self.out) } else { Err(self.said) }
    }

    /// A listing is of use even if its command goes on to fail.
    pub fn json<T: serde::de::DeserializeOwned>(self) -> Result<T, String> {
        serde_json::from_str(&self.out)
            .map_err(|error| if self.said.is_empty() { error.to_string() } else { self.said })
    }
}

impl Job {
    pub fn new<T: ToString>(args: impl IntoIterator<Item = T>) -> Job {
        let args = args.into_iter().map(|it| it.to_string()).collect();
        Job {
            args,
            input: None,
            delay: Duration::ZERO,
            say: None,
            digest: Box::new(|printed| (printed, None)),
        }
    }

    /// For its digest alone.
    pub fn none() -> Job {
        Job::new([""; 0])
    }

    pub fn on(command: &str, session: SessionId) -> Job {
        Job::new(command.split(' ').map(String::from).chain([session.to_string()]))
    }

    /// Text goes by standard input, where other users cannot see it and no part is an option.
    pub fn with_text(mut self, text: String) -> Job {
        self.args.push("-".into());
        Job { input: Some(text), ..self }
    }

    pub fn after(self, delay: Duration) -> Job {
        Job { delay, ..self }
    }

    pub fn saying(self, words: impl Into<String>) -> Job {
        Job { say: Some(words.into()), ..self }
    }

    /// What this makes of its output goes to [`View::take`].
    pub fn then<T: Any + Send>(self, digest: impl FnOnce(Printed) -> T + Send + 'static) -> Job {
        let digest = |printed: Printed| {
            let outcome = Printed { out: String::new(), said: printed.said.clone(), ..printed };
            (outcome, Some(Box::new(digest(printed)) as Box<dyn Any + Send>))
        };
        Job { digest: Box::new(digest), ..self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Foreground {
    Attach(SessionId),
    Shell(String),
    Editor(String),
    /// An `fm` command that needs the terminal. Its view is given an empty [`Edited`] once it has succeeded.
    Fm(Vec<String>),
    /// Likewise, but what it prints stays in view until Enter, and so does its failure.
    Shown(Vec<String>),
    /// The saved text goes to [`View::take`], as [`Edited`].
    Edit(String),
}

pub struct Edited(pub String);

/// What a view is given once a command has changed what it lists.
pub struct Changed;

/// The number of the view that asked.
pub type Owner = u64;

/// For the loop to perform.
pub enum Effect {
    Run(Owner, Job),
    Foreground(Owner, Foreground),
    Type(ViewerMessage),
    Redraw,
    Suspend,
    Quit,
}

/// For the app to carry out, once the view has returned.
pub enum Wish {
    Effect(Effect),
    Open(Box<dyn View>),
    Close(Owner),
    /// For that view's [`View::take`].
    Give(Owner, Box<dyn Any>),
    Do(Action),
    /// Go back to the board, at this session.
    Select(SessionId),
    Say(String),
    Warn(String),
}

pub struct Context<'a> {
    pub model: &'a Model,
    pub owner: Owner,
    pub wishes: &'a mut Vec<Wish>,
}

impl Context<'_> {
    pub fn wish(&mut self, wish: Wish) {
        self.wishes.push(wish);
    }

    pub fn run(&mut self, job: Job) {
        self.wish(Wish::Effect(Effect::Run(self.owner, job)));
    }

    pub fn run_all(&mut self, jobs: Vec<Job>) {
        jobs.into_iter().for_each(|job| self.run(job));
    }

    pub fn in_front(&mut self, program: Foreground) {
        self.wish(Wish::Effect(Effect::Foreground(self.owner, program)));
    }

    pub fn open(&mut self, view: impl View + 'static) {
        self.wish(Wish::Open(Box::new(view)));
    }

    pub fn close(&mut self) {
        self.wish(Wish::Close(self.owner));
    }

    pub fn say(&mut self, words: impl Into<String>) {
        self.wish(Wish::Say(words.into()));
    }

    pub fn warn(&mut self, words: impl Into<String>) {
        self.wish(Wish::Warn(words.into()));
    }
}

/// What [`Wish::Select`] gives the board.
pub struct Selected(pub SessionId);

/// What a view that types into a session is given when that can take no more.
pub struct FocusEnded;
/// The session that a job has started. It is selected, unless the person has gone on to something else.
pub struct Launched(pub Option<fleet::SessionId>);
