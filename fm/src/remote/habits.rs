//! What has to be known of a command to run it on another machine.

use std::time::Duration;

use super::line::Line;

impl Line {
    /// Whether running it twice does no harm. What is not named here is taken to act.
    pub fn only_reads(&self) -> bool {
        match &*self.command {
            "" | "ls" | "inbox" | "screen" | "logs" | "transcript" | "search" | "cost" | "events"
            | "explain" | "wait" | "status" | "doctor" | "audit" | "repos" | "orders" | "tasks"
            | "checklist" | "train" | "train wait" | "memory" | "memory show" | "memory log"
            | "decisions" | "nudges" | "secret" | "skill" | "rules" | "token" | "auto" | "auto show"
            | "auto history" | "auto runs" | "auto hook" | "budget" | "usage" | "image" | "config"
            | "config get" => true,
            "diff" => !self.has("mark_reviewed"),
            "messages" => !self.has("resend") && !self.has("cancel"),
            "tier" => !self.has("init"),
            "role" => !self.has("edit"),
            "adopt" => self.has("list") || self.has("json"),
            "lead" => self.has("find"),
            "navi" => self.has("asks"),
            command => command.ends_with(" ls") || self.has("dry_run"),
        }
    }

    /// The command that shows whether it took effect.
    pub fn witness(&self) -> &str {
        match self.command.split(' ').next().unwrap_or_default() {
            "allow" | "deny" | "answer" => "audit",
            "send" | "messages" => "messages --all",
            "task" | "tool" => "tasks --all",
            "order" => "orders --all",
            "train" => "train --all",
            "keys" | "stop" => "screen SESSION",
            "memory" => "memory log",
            "config" => "config get",
            "daemon" | "quiet" => "status",
            "gc" => "gc --dry-run",
            group @ ("auto" | "budget" | "usage" | "token" | "secret" | "skill" | "rules" | "decisions"
            | "nudges") => group,
            _ => "ls --all",
        }
    }

    /// Whether it is about the machine that it is typed on.
    pub fn stays_home(&self) -> bool {
        let group = self.command.split(' ').next().unwrap_or_default();
        matches!(group, "host" | "init" | "uninstall" | "mcp" | "completions") || self.command == "daemon run"
    }

    /// Whether it opens an editor or has the person choose.
    pub fn needs_terminal(&self) -> bool {
        match &*self.command {
            "memory edit" | "config edit" => true,
            "auto edit" => !self.has("file"),
            "role" => self.has("edit"),
            "adopt" => !self.only_reads() && !self.has("conversation"),
            _ => false,
        }
    }

    pub fn may_attach(&self) -> bool {
        matches!(&*self.command, "claude" | "run" | "lead" | "navi" | "adopt") || self.needs_terminal()
    }

    /// Input that it would not read is left for whatever a script runs next.
    pub fn reads_input(&self) -> bool {
        let takes_dash =
            |arg: &clap::Arg| arg.get_help().is_some_and(|it| it.to_string().contains("standard input"));
        self.command == "secret set"
            || self.has("jsonl")
            || self.given.iter().any(|it| it.values.iter().any(|it| it == "-") && takes_dash(&it.arg))
    }

    pub fn prints_secret(&self) -> bool {
        matches!(&*self.command, "token add" | "auto hook add" | "tool" | "claude")
    }

    pub fn prints_json(&self) -> bool {
        self.has("json")
            || self.has("jsonl")
            || self.command == "tool" && self.has("name") && !self.has("help")
    }

    /// Whether it prints the id of what it has made, which would be taken for this machine's.
    pub fn prints_number(&self) -> bool {
        matches!(&*self.command, "send" | "messages" | "task add" | "train add" | "auto add")
    }

    /// Whether commands in its output are fm's advice. Elsewhere they may be in a file or a transcript.
    pub fn prints_advice(&self) -> bool {
        let group = self.command.split(' ').next().unwrap_or_default();
        let advises =
            ["orders", "tasks", "train", "explain", "doctor", "status", "budget", "usage", "gc", "rm"];
        advises.contains(&group) && !self.prints_json()
    }

    pub fn timeout(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.value("timeout")?.parse().ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::super::line::tests::line;

    #[test]
    fn only_a_dash_that_stands_for_input_takes_it() {
        for text in
            ["send s -", "deny Q1 --reason -", "answer Q1 -", "tool x -", "auto add -f -", "tier --jsonl"]
        {
            assert!(line(text).reads_input(), "{text}");
        }
        for text in ["send s a", "keys s -", "run cat -", "search -"] {
            assert!(!line(text).reads_input(), "{text}");
        }
    }

    #[test]
    fn an_option_can_make_a_listing_act() {
        let texts = [
            "messages",
            "messages --cancel M1",
            "diff s",
            "diff --mark-reviewed s",
            "rm --dry-run s",
            "rm s",
        ];
        assert_eq!(texts.map(|it| line(it).only_reads()), [true, false, true, false, true, false]);
    }
}
