//! One request a connection, after the handshake, and what comes back.

use fleet::caller::Privilege;
use std::path::PathBuf;

use fleet::audit;
use fleet::event::Event;
use fleet::message::{Message, MessageId};
use fleet::notices::Style;
use fleet::request::answer::Answer;
use fleet::request::route::Via;
use fleet::request::{self, RequestId};
use fleet::rules::Rule;
use fleet::search::{LineHit, Query};
use fleet::sizing::Seat;
use fleet::team::{Order, OrderId, Role, Task};
use fleet::train::lane::Lane;
use fleet::train::{Change, ChangeId};
use fleet::{Kind, Session, SessionId, State, Worktree};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use terminal::{Palette, Size};

use crate::team::{Origin, ToolCall};
use crate::{Launch, OsText};

/// Set in every session to its id.
pub const SESSION_VARIABLE: &str = "FM_SESSION";
/// Set in a session that has hooks of its own, so that those of `fm init` stay out of it.
pub const HOOKED_VARIABLE: &str = "FM_HOOKED";

pub const MAX_LISTED_BODY: usize = 16 * 1024;

/// `session` is whatever the person typed for one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Status,
    /// Does nothing, but is refused as that act would be. For what the client does by itself.
    May(Privilege),
    List {
        all: bool,
    },
    Start(Box<Start>),
    Attach {
        session: String,
        attach: Attach,
    },
    Screen {
        session: String,
    },
    /// Answered with any number of [`Response::Lines`] and [`Response::Notice`], then `Done` or `Ended`.
    Logs {
        session: String,
        follow: bool,
        after: Option<Position>,
    },
    /// The last `limit` lines of its history that match. Answered with [`Response::Hits`].
    Search {
        session: String,
        query: Query,
        limit: usize,
    },
    Keys {
        session: String,
        keys: Vec<String>,
        literal: bool,
    },
    Kill {
        session: String,
    },
    Rename {
        session: String,
        name: String,
    },
    Remove {
        session: String,
    },
    /// Answered with one of [`Response::Sessions`].
    Describe {
        session: String,
    },
    /// As `Describe`, for the session that `Remove` would take: an ended one comes first.
    DescribeEnded {
        session: String,
    },
    /// As `Describe`, once the session is in one of these states or can no longer come to be. With
    /// none: once its turn is over or the person is needed.
    Wait {
        session: String,
        states: Vec<State>,
    },
    /// Interrupt the turn.
    Stop {
        session: String,
    },
    /// Answered with one of [`Response::Messages`], once it is stored. Asking again sends no second one.
    Send {
        session: String,
        text: String,
        is_command: bool,
        sent_at: Timestamp,
    },
    Messages {
        session: Option<String>,
        all: bool,
    },
    /// Answered once the message is delivered, has failed or is cancelled, or waits for another reason than `why`.
    AwaitMessage {
        id: MessageId,
        why: Option<String>,
    },
    Resend(MessageId),
    Cancel(MessageId),
    /// End the process and keep the conversation; with `relaunch`, start it again at once.
    Park {
        session: String,
        force: bool,
        relaunch: bool,
    },
    Resume {
        session: String,
        ssh_agent: Option<OsText>,
    },
    /// Count changes from now on.
    Review {
        session: String,
    },
    /// Answered with [`Response::Events`]: the last `limit` since `after`, and then, if `follow`, each new one.
    Events {
        session: Option<String>,
        after: Option<Timestamp>,
        limit: usize,
        follow: bool,
    },
    /// Answered with [`Response::Inbox`]. In a list of all, a body over [`MAX_LISTED_BODY`] is left out.
    Inbox {
        only: Option<RequestId>,
    },
    /// Answered with [`Response::Answered`] once it has landed.
    Answer {
        id: RequestId,
        answer: Answer,
    },
    /// The last `limit` rows between these times.
    Audit {
        repo: Option<String>,
        since: Option<Timestamp>,
        before: Option<Timestamp>,
        limit: usize,
    },
    /// Those of the repository with this main checkout, or of all that deckd knows.
    Rules {
        repo: Option<PathBuf>,
    },
    AddRule {
        repo: PathBuf,
        command: String,
    },
    RevokeRule {
        repo: PathBuf,
        rule: String,
    },
    /// From then on the connection carries the messages of [`crate::watch`].
    Watch,
    /// Likewise, for the deckd of another machine: with a row for each card, and nothing of this one's hosts.
    Mirror,
    /// Likewise, with nothing but the screens that are asked for.
    Screens,
    /// The person has looked at it since it finished.
    Seen {
        session: String,
    },
    /// No notifications until then.
    Quiet {
        until: Option<Timestamp>,
    },
    /// Starts or brings back the project's lead, and gives it `text`. Answered with [`Response::Started`].
    Lead {
        origin: Box<Origin>,
        text: Option<String>,
        skips_plan: bool,
        /// Asking again sends the text no second time.
        asked_at: Timestamp,
    },
    /// Answered with [`Response::Role`].
    Role,
    /// Answered with [`Response::Tool`], once what it changed is stored.
    Tool(Box<ToolCall>),
    /// From then on each frame is a JSON-RPC message of MCP. It is served whatever the client's version,
    /// since an agent's `fm mcp` outlives an upgrade, so it only ever gains fields.
    Mcp {
        origin: Option<Box<Origin>>,
    },
    /// The open orders, or all, or only this one. Answered with [`Response::Team`], with a page of their tasks.
    Team {
        only: Option<OrderId>,
        all: bool,
        /// The last task of the page before. The orders come with the first.
        after: Option<fleet::team::TaskId>,
    },
    /// Answered with [`Response::Task`].
    Task(fleet::team::TaskId),
    /// Where in their projects sessions have started, the latest first. Answered with [`Response::Folders`].
    Folders,
    /// The changes that have not ended, or all, or only this one. Answered with [`Response::Train`].
    Train {
        only: Option<ChangeId>,
        all: bool,
    },
    /// Answered with [`Response::Train`], with the changes that it was about, once that is stored.
    Steer {
        act: crate::train::Act,
        origin: Option<Box<Origin>>,
    },
    /// What the calling agent is to know as its conversation starts or goes on. Answered with [`Response::Text`].
    Recall(crate::team::Recall),
    Vault(crate::vault::Ask),
    Memory(crate::memory::Ask),
    Navi(crate::navi::Ask),
    Notes(crate::notes::Ask),
    Automation(crate::automation::Ask),
    Budget(crate::budget::Ask),
    Usage(crate::usage::Ask),
    Web(crate::web::Ask),
    Hosts(crate::hosts::Ask),
    Guests(Box<crate::guests::Visit>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    pub kind: Kind,
    pub name: Option<String>,
    pub repo: Option<String>,
    pub launch: Launch,
    /// How many of the arguments name the program, as against being the person's own for Claude Code.
    pub command_words: usize,
    /// Claude Code's first prompt.
    pub task: Option<String>,
    pub worktree: Option<Worktree>,
    /// The caller's own program, for the session's hooks to run.
    pub fm: Option<OsText>,
    pub size: Size,
    /// The session's start time. With `again`, it finds the session that an interrupted try started.
    pub asked_at: Timestamp,
    pub again: bool,
    /// Attach from the first byte on.
    pub attach: Option<Attach>,
}

/// After [`Response::Attached`] the connection carries raw frames and [`ViewerMessage`]s.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attach {
    pub seat: Seat,
    pub ssh_agent: Option<OsText>,
    /// How this terminal is notified when the setting is `auto`.
    #[serde(default)]
    pub notify: Style,
    /// It draws the session from [`crate::watch`], so it is sent no output.
    #[serde(default)]
    pub is_board: bool,
    /// Its terminal may be gone without its knowing, so it is sent [`Response::RollCall`].
    #[serde(default)]
    pub is_over_ssh: bool,
    /// The session that the client itself runs in.
    pub inside: Option<SessionId>,
    /// The terminal shows this session already; the connection was lost.
    pub again: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ViewerMessage {
    Resize(Size),
    /// The terminal is being asked for its colours, so replies about them should wait.
    Probing,
    Probed(Option<Palette>),
    /// These three are encoded as the session's program has asked. A key is given by its tmux name.
    Key(String),
    Paste(String),
    Mouse(terminal::Mouse),
}

/// A point in a session's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub block: u64,
    pub offset: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Done,
    /// Why not, and what to do instead.
    Refused(String),
    Status {
        sessions: usize,
        clients: usize,
    },
    Sessions(Vec<Listed>),
    Started(SessionId),
    Attached {
        id: SessionId,
        name: String,
    },
    Text(String),
    /// History up to `position`.
    Lines {
        id: SessionId,
        text: String,
        position: Position,
    },
    Hits {
        hits: Vec<LineHit>,
        /// Earlier ones were left out.
        more: bool,
    },
    Notice(String),
    /// The program suspended itself on this client's Ctrl-Z. Attaching again continues it.
    Suspended,
    /// Ask the terminal anything, and send [`ViewerMessage::Probed`] when it answers.
    RollCall,
    /// To a board: the program has copied this to the clipboard.
    Copied(terminal::Copied),
    /// The session is getting a new process. Attach again.
    Relaunching,
    Parked,
    Messages(Vec<Message>),
    Events(Vec<Event>),
    Update(Box<crate::watch::Update>),
    Inbox(Vec<Waiting>),
    /// With the way that it went, if it went to a session.
    Answered(Option<Via>),
    /// The answer was delivered, and this says why it may not count.
    Unverified(String),
    Audit(Vec<audit::Row>),
    Rules {
        rules: Vec<Rule>,
        /// The files that could not be read.
        problems: Vec<String>,
    },
    Ended {
        exit_code: Option<i32>,
    },
    /// Whose tools the caller has. The person has a lead's, and an agent that is in no team has none.
    Role(Option<Role>),
    /// A JSON object.
    Tool(serde_json::Value),
    Task(Box<Task>),
    Folders(Vec<fleet::OsText>),
    Team {
        orders: Vec<Order>,
        tasks: Vec<Task>,
        /// The tasks of other machines that have a slot here, each by its id there and its repository's copy.
        #[serde(default)]
        guests: Vec<(fleet::team::TaskId, PathBuf)>,
    },
    Train {
        changes: Vec<Change>,
        lanes: Vec<Lane>,
    },
    Vault(crate::vault::Reply),
    Memory(crate::memory::Reply),
    Navi(crate::navi::Reply),
    Notes(crate::notes::Reply),
    Automation(crate::automation::Reply),
    Budget(crate::budget::Reply),
    Usage(crate::usage::Reply),
    Web(crate::web::Reply),
    Hosts(crate::hosts::Reply),
    /// Nothing was sent to a host, as its link is down for this reason. It may come back.
    Unreachable(String),
}

/// A session with what is true of it only now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub session: Session,
    pub clients: usize,
    pub size: Option<Size>,
}

/// A request, with where it is from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub request: request::Request,
    pub name: String,
    pub repo: Option<String>,
}
