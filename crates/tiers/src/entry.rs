//! One thing that is known of a command, a file or a tool.

use fleet::tier::Tier;
use serde::{Deserialize, Serialize};

/// Has one of `command`, `path` and `tool`. In patterns, `|` separates choices and `*` is any text.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// A name of its own, such as "my.deploy".
    pub id: String,
    /// "safe", "caution" or "destructive".
    #[cfg_attr(feature = "schema", schemars(with = "String", extend("enum" = ["safe", "caution", "destructive"])))]
    pub tier: Tier,
    /// A program and its subcommands, such as "git push". `?` is one word or none, `**` any number of words,
    /// and `%a|b` a name that has the word a or b in it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// Files, such as "*.pem|~/.aws/". One that ends in `/` includes all that is under it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub path: String,
    /// Tools by name, such as "mcp__docs__*".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub tool: String,
    /// Only with these arguments, such as "-f|--force". A space means "and".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub with: String,
    /// Not with one of these arguments, or not these files.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unless: String,
    /// Only if an argument or the input has one of these pieces of text.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub contains: String,
    /// The options that a safe command may have, with spaces between: `-v`; `-[abc]` for letters that combine;
    /// `-#` for a number; `--in=` takes a path, `--name:` any text, `-e!` the pattern, `-C>` a folder to run in;
    /// `@id` is all those of another entry.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub options: String,
    /// What a safe command's other arguments are. By default, paths in the repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub args: Option<Args>,
    /// The only other arguments that a safe command may have, or the only programs that it runs.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub only: String,
    /// What it runs in turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs: Option<Runs>,
    /// How many arguments come before what it runs, such as a host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip: Option<u8>,
    /// Which of its arguments it writes to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writes: Option<Writes>,
    /// What else follows from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
    /// The reason, to follow its name, such as "deletes files".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Args {
    Paths,
    /// At most one path.
    Path,
    None,
    /// Any literal words.
    Text,
    /// A pattern, then paths.
    Pattern,
    /// A sed script that only prints, then paths.
    Sed,
    /// Paths, where it follows the links in a folder.
    Trees,
    /// Paths, where `owner/name` is downloaded unless it is a folder.
    Sources,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    /// The rest of its words are a command, as with sudo.
    Command,
    /// The rest are a subcommand of the same program.
    Subcommand,
    /// The rest are joined into a shell script, as with ssh.
    Script,
    /// Any of its arguments may be a shell script.
    Scripts,
    /// It is a shell.
    Shell,
    /// It is an interpreter of another language.
    Code,
    /// The commands after -exec, as with find.
    Exec,
    /// It is a database's client.
    Sql,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Writes {
    All,
    /// The last, which may be a folder for the others.
    Last,
    /// The last, and it takes the others away.
    Moves,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// Of files: reading them counts, as well as changing them.
    Secret,
    /// Of a command: what it prints is from elsewhere, so running that is destructive.
    Fetches,
    /// It installs or holds instructions for an agent, which are checked.
    Instructions,
}

impl Entry {
    pub fn is_floor(&self) -> bool {
        self.id.starts_with("floor.")
    }

    /// Whether, if it is one of our Safe commands, it neither writes nor runs the project's code.
    pub(crate) fn only_looks(&self) -> bool {
        self.tier == Tier::Safe && ["unix.", "git.", "gh.", "fm."].iter().any(|it| self.id.starts_with(it))
    }

    /// What it is about, in short.
    pub fn subject(&self) -> String {
        format!("{}{}{} {}", self.command, self.path, self.tool, self.with).trim_end().to_owned()
    }

    /// The choices for a command's first word.
    pub(crate) fn program(&self) -> &str {
        self.command.split(' ').next().unwrap_or_default()
    }

    /// Whether it guesses from names, for programs and subcommands that no other entry knows.
    pub(crate) fn is_guess(&self) -> bool {
        self.id.starts_with("guess.")
    }

    /// What is wrong with it, if anything.
    pub(crate) fn fault(&self) -> Option<&'static str> {
        let subjects = [&self.command, &self.path, &self.tool].into_iter().filter(|it| !it.is_empty());
        let is_vague = |word: &str| {
            word.starts_with('%') || word.split('|').any(|it| it.trim_matches(['*', '?']).is_empty())
        };
        let is_safe = self.tier == Tier::Safe;
        let for_commands = [&self.with, &self.contains, &self.options, &self.only];
        if self.id.is_empty() {
            Some("its id is empty; give it a name such as \"my.deploy\"")
        } else if subjects.count() != 1 {
            Some("give it exactly one of \"command\", \"path\" and \"tool\"")
        } else if is_safe && !self.path.is_empty() {
            Some("a path cannot be made safe; disable the entry that raises it")
        } else if is_safe && !self.command.is_empty() && self.command.split(' ').any(is_vague) {
            Some("a safe command must be named; write out its program and subcommands")
        } else if is_safe && !matches!(self.runs, None | Some(Runs::Command | Runs::Subcommand)) {
            Some("a safe command can only run a \"command\" or a \"subcommand\"; make it \"caution\"")
        } else if self.command.is_empty() && for_commands.iter().any(|it| !it.is_empty()) {
            Some("\"with\", \"contains\", \"options\" and \"only\" are for commands; take them out")
        } else {
            None
        }
    }
}
