//! All that can be done on the board, and its keys. The footer, the help, the palette, the `board.keys` setting
//! and the manual come from this table. A key has one meaning everywhere.

use std::collections::BTreeMap;

use terminal::Key;

pub struct Definition {
    pub action: Action,
    pub name: &'static str,
    /// By their tmux names, with spaces between.
    keys: &'static str,
    /// For the footer.
    pub label: &'static str,
    pub help: &'static str,
    pub group: &'static str,
}

macro_rules! actions {
    ($($group:literal: $($action:ident $name:literal $keys:literal $label:literal $help:literal,)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Action { $($($action,)*)* }

        pub const ALL: &[Definition] = &[$($(
            Definition { action: Action::$action, name: $name, keys: $keys, label: $label, help: $help, group: $group },
        )*)*];
    };
}

actions! {
    "Moving":
    Up "up" "k Up" "up" "Move up",
    Down "down" "j Down" "down" "Move down",
    Left "left" "h Left" "left" "Move left, or to the previous file",
    Right "right" "l Right" "right" "Move right, or to the next file",
    PageUp "page_up" "PgUp C-u" "page up" "Scroll up",
    PageDown "page_down" "PgDn C-d" "scroll" "Scroll down",
    Top "top" "g Home" "top" "Go to the top",
    Bottom "bottom" "G End" "bottom" "Go to the bottom",
    Next "next" "." "next" "Go to the next session that needs you",
    Previous "previous" "-" "previous" "Go to the session that you were at before",
    Filter "filter" "/" "filter" "Filter what is listed",
    Back "back" "Escape" "back" "Clear the filter, go back, or put the banner away",
    ;
    "Answering":
    Confirm "confirm" "Space" "confirm" "Confirm that you have read a Destructive request",
    Allow "allow" "a" "allow" "Allow the request once, or approve the change",
    Deny "deny" "d" "deny" "Deny the request, which stops the turn, or reject the change",
    Reply "reply" "r" "reply" "Answer, give a secret, deny with a reason, send a message or a follow-up, or comment on a line",
    AllowSafe "allow_safe" "A" "allow all Safe" "Allow every Safe request, after listing them",
    AllowSession "allow_session" "S" "for the session" "Allow this exact command for the rest of its session",
    AllowOrder "allow_order" "Y" "for the order" "Allow this exact command to every task of its order",
    ;
    "A session":
    Open "open" "Enter" "attach" "Attach to the session full screen, or open what is selected",
    Focus "focus" "Tab" "focus" "Type into the session beside the list",
    Changes "changes" "c" "changes" "Review the session's changes, or the diff of a change",
    MarkReviewed "mark_reviewed" "m" "mark reviewed" "Mark the changes reviewed, or clear a project's marks",
    History "history" "H" "history" "Read the session's conversation or output",
    Timeline "timeline" "t" "timeline" "See the session's timeline",
    Explain "explain" "E" "explain" "See why the session is in its state",
    Shell "shell" "!" "shell" "Open a shell in the session's folder",
    Editor "editor" "e" "editor" "Open your editor in the session's folder, or on the selected file or automation",
    Stop "stop" "s" "stop" "Stop the session's turn, or the task",
    Nudge "nudge" "N" "nudge" "Nudge the session to go on",
    Park "park" "p" "park" "Park the session, which frees its memory, or pause the automation",
    Resume "resume" "P" "resume" "Resume the session, or the automation",
    Relaunch "relaunch" "R" "relaunch" "Relaunch the session on the newest Claude Code",
    Rename "rename" "i" "rename" "Rename the session",
    Kill "kill" "x" "kill" "Kill the session and all that it started, or the automation",
    Remove "remove" "X" "remove" "Remove an ended session with its worktree, a rule, an automation, or what a project keeps",
    ;
    "A team":
    Lead "lead" "L" "lead" "Open the project's lead, or start it with an order",
    Order "order" "W" "order" "See the order: its brief, plan, tasks and cost",
    AddTask "add_task" "T" "add task" "Add a task to the order",
    Retry "retry" "C-r" "retry" "Retry a task that failed or was stopped, or a change",
    CloseOrder "close_order" "C" "close order" "Close the order, which stops its tasks",
    ;
    "A project":
    Project "project" "b" "project" "See the project's checklist, memory, decisions, secrets, skills and images",
    Undo "undo" "z" "undo" "Undo the change to memory",
    ;
    "The train":
    Train "train" "M" "train" "See the merge train: each change, its reviews and its check",
    Finish "finish" "F" "finish" "Put the session's worktree, or the whole order, on the train",
    Deliver "deliver" "V" "pull request" "Push the order's branch, and open or update its pull request",
    Withdraw "withdraw" "Z" "withdraw" "Take the change off the train",
    ;
    "Automations":
    Automations "automations" "B" "automations" "See the automations, their runs and the budgets",
    RunNow "run_now" "f" "run now" "Run the automation now",
    ResumeAgents "resume_agents" "J" "resume" "Let the agents that a usage limit holds go on now",
    ;
    "The fleet":
    New "new" "n" "new" "Start a new session, or add an automation, a skill or a host where those are listed",
    Navi "navi" "@" "navi" "Open the Navi, the assistant above all projects, or start it",
    Adopt "adopt" "O" "adopt" "Adopt a plain claude or an earlier conversation",
    Inbox "inbox" "u" "inbox" "Open the inbox",
    Grid "grid" "v" "grid" "Watch many sessions in a grid",
    Group "group" "o" "group" "Group sessions by need or by project",
    Meanwhile "meanwhile" "w" "meanwhile" "See what happened while you were away",
    Audit "audit" "U" "audit" "See the audit",
    Cost "cost" "$" "cost" "See the cost by day, project and session",
    Hosts "hosts" "K" "hosts" "See, add and remove hosts",
    Settings "settings" "," "settings" "See and change settings and rules",
    Doctor "doctor" "D" "doctor" "See what is wrong, and the fixes",
    Palette "palette" ": C-k" "palette" "Find a session or an action, or search every conversation",
    Help "help" "?" "help" "See these keys",
    Redraw "redraw" "C-l" "redraw" "Draw the screen afresh",
    Suspend "suspend" "C-z" "suspend" "Suspend the board",
    Quit "quit" "q C-c" "quit" "Quit the view, or the board; sessions run on",
    ;
}

impl Action {
    pub fn definition(self) -> &'static Definition {
        &ALL[self as usize]
    }
}

const ALIKE: [(&str, &str); 3] = [("C-i", "Tab"), ("C-m", "Enter"), ("C-[", "Escape")];

/// The person's own keys, over those of the table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keymap(BTreeMap<Action, Vec<String>>);

impl Keymap {
    /// Words such as `allow=y`. An action that is named twice gets both keys, and `nudge=` gets none.
    pub fn parse(text: &str) -> Result<Keymap, String> {
        let mut keymap = Keymap::default();
        for word in shell_words::split(text).map_err(|error| error.to_string())? {
            let (name, key) =
                word.split_once('=').ok_or(format!("write {word} as ACTION=KEY, such as allow=y"))?;
            let named = ALL.iter().find(|it| it.name == name.trim().to_lowercase().replace('-', "_"));
            let action =
                named.ok_or(format!("there is no action {name}; `?` on the board lists them"))?.action;
            let (key, keys) = (key.trim(), keymap.0.entry(action).or_default());
            if key.len() == 1 && key.starts_with(|c: char| c.is_ascii_digit()) {
                return Err("digits pick options, so they cannot be bound".into());
            } else if key.len() > 1 && key.contains([',', ';']) && Key::named(key).is_none() {
                return Err(format!(
                    "in {word}, put spaces between the keys, such as 'allow=y deny=n new=+'"
                ));
            } else if let Some((_, same)) = ALIKE.iter().find(|it| Key::named(it.0) == Key::named(key)) {
                return Err(format!("terminals send {key} as {same}, so name that or another key"));
            } else if !key.is_empty() {
                Key::named(key)
                    .ok_or(format!("{key} is no key; use a name such as y, C-y, M-y, F2 or Enter"))?;
                keys.push(key.to_owned());
            }
        }
        for (&action, key) in
            keymap.0.iter().flat_map(|(action, keys)| keys.iter().map(move |key| (action, key)))
        {
            let has_it =
                |it: &&Definition| keymap.keys(it.action).any(|other| Key::named(other) == Key::named(key));
            if let Some(Definition { name, .. }) = ALL.iter().filter(|it| it.action != action).find(has_it) {
                return Err(format!(
                    "{key} is also the key of {name}; give that another, or none with {name}="
                ));
            }
        }
        Ok(keymap)
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = &str> {
        let own = self.0.get(&action);
        let usual = action.definition().keys.split(' ').filter(move |_| own.is_none());
        own.into_iter().flatten().map(String::as_str).chain(usual)
    }

    pub fn action(&self, key: Key) -> Option<Action> {
        ALL.iter()
            .map(|it| it.action)
            .find(|&action| self.keys(action).any(|name| Key::named(name) == Some(key)))
    }
}

impl std::fmt::Display for Keymap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let words = self.0.iter().flat_map(|(action, keys)| {
            let keys = keys.iter().map(String::as_str).chain(keys.is_empty().then_some(""));
            keys.map(|key| format!("{}={key}", action.definition().name))
        });
        let quote = |word: String| {
            if word.contains(['\'', '"', '\\']) { shell_words::quote(&word).into() } else { word }
        };
        f.write_str(&words.map(quote).collect::<Vec<String>>().join(" "))
    }
}

/// The keys, as a page of the manual.
pub fn reference() -> String {
    let mut page =
        "# Keys of the board\n\nThe names are for the [`board.keys` setting](board.md#settings).\n"
            .to_owned();
    for group in ALL.chunk_by(|a, b| a.group == b.group) {
        page += &format!("\n## {}\n\n| Keys | Does | Name |\n|---|---|---|\n", group[0].group);
        for Definition { name, keys, help, .. } in group {
            page += &format!("| `{}` | {help} | `{name}` |\n", keys.replace(' ', "` `"));
        }
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_one_meaning() {
        let keymap = Keymap::default();
        for Definition { action, .. } in ALL {
            assert!(keymap.keys(*action).all(|key| keymap.action(Key::named(key).unwrap()) == Some(*action)));
        }
    }

    #[test]
    fn keys_can_be_moved_but_not_shared() {
        let keymap = Keymap::parse("Allow=y allow=F2 deny=n new=").unwrap();
        let action = |key| keymap.action(Key::named(key).unwrap());
        assert_eq!(
            ["y", "f2", "n", "a"].map(action),
            [Some(Action::Allow), Some(Action::Allow), Some(Action::Deny), None]
        );
        assert_eq!(Keymap::parse(&keymap.to_string()), Ok(keymap));
        for (text, why) in [
            ("deny=n", "key of new"),
            ("alow=y", "no action"),
            ("allow=yes", "no key"),
            ("allow=1", "digits"),
            ("allow=C-i", "as Tab"),
            ("allow=y,deny=F2", "spaces"),
        ] {
            assert!(Keymap::parse(text).unwrap_err().contains(why), "{text}");
        }
    }
}
