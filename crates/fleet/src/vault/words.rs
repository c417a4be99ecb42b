//! What the person is shown of a gated command or a secret, and what the lead is told.

use std::path::Path;

use jiff::SignedDuration;

use super::{Class, Gated, Outcome, Secret, Sink, Wanted};
use crate::request::content::summarize;
use crate::request::{Content, Format, Kind, RequestId};
use crate::team::words::quoted;
use crate::text::{one_line, printable, shorten};

/// As bash would read it back, on one line, with nothing that cannot be seen.
fn word(text: &str) -> String {
    if printable(text) == text && !text.contains(|c: char| c.is_whitespace() && c != ' ') {
        return shell_words::quote(text).into_owned();
    }
    let spell = |c: char| match c {
        '\n' | '\r' | '\t' | '\\' | '\'' => c.escape_default().to_string(),
        ' '..='~' => c.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("$'{}'", text.chars().map(spell).collect::<String>())
}

fn path(path: &Path) -> String {
    word(&path.to_string_lossy())
}

impl Gated {
    pub fn command(&self) -> String {
        self.argv.iter().map(|it| word(it)).collect::<Vec<_>>().join(" ")
    }

    pub fn content(self) -> Content {
        let class = match self.class {
            Class::Irreversible => "irreversible",
            Class::Money => "money",
            Class::Credential => "credential",
        };
        let mut notes = vec![
            format!("program: {}", path(&self.program)),
            format!("folder: {}", path(&self.cwd)),
            format!("class: {class}"),
            format!("time limit: {:#}", SignedDuration::from_secs(self.seconds.into())),
        ];
        let secrets = self.secrets.iter();
        notes.extend(
            secrets.map(|it| format!("secret: ${} is {}, from {}", it.name, it.key, it.sink.place())),
        );
        notes.extend(self.secrets.is_empty().then(|| "secrets: none".to_owned()));
        notes.extend(self.order.map(|id| format!("order: {id}")));
        notes.push(format!("reason: {}", one_line(&self.reason)));
        let body = self.command();
        Content {
            summary: summarize(&body),
            body,
            format: Format::Command,
            notes,
            kind: Kind::Gated(self.into()),
        }
    }

    /// How a wake or a list names it.
    pub fn title(&self, id: RequestId) -> String {
        format!("{id} ({})", shorten(&self.command(), 200))
    }
}

impl Sink {
    pub fn place(&self) -> String {
        match self {
            Sink::Env { path: file, name } => format!("the line for {name} in {}", path(file)),
            Sink::File(file) => format!("the file {}", path(file)),
            Sink::Order { order, name } => format!("the variable {name} of {order}'s agents"),
        }
    }
}

impl Wanted {
    pub fn content(self) -> Content {
        let mut lines = vec![format!("secret: {}", self.key), format!("goes to: {}", self.sink.place())];
        if self.is_tracked {
            lines.push("warning: git would track this file; add it to .gitignore first".into());
        }
        if self.replaces {
            let what = if self.sink.variable().is_some() { "the value" } else { "the whole file" };
            lines.push(format!("warning: this replaces {what} that is there now"));
        }
        lines.extend(self.sink.order().map(|id| {
            format!("warning: until {id} closes its agents can print it, into transcripts and to the model")
        }));
        Content {
            summary: summarize(&format!("{} for {}", self.key, self.sink.place())),
            body: lines.join("\n"),
            format: Format::Text,
            notes: vec![format!("reason: {}", one_line(&self.why))],
            kind: Kind::Secret(self.into()),
        }
    }
}

impl Outcome {
    /// What follows the command's name.
    pub fn words(&self) -> String {
        match self {
            Outcome::Ran(status) => format!("ended with status {status}"),
            Outcome::TimedOut => "was ended at its time limit, and may have done part of its work".into(),
            Outcome::Interrupted => "was interrupted, and may have done part of its work".into(),
            Outcome::NotRun(why) => format!("did not run: {}", one_line(why)),
            Outcome::Unknown => {
                "was cut off by a crash, and its outcome is unknown: it may have run in whole, in \
                                 part or not at all. Find out which before you ask again"
                    .into()
            }
        }
    }
}

/// `tail` is the end of its masked output.
pub fn ended(id: RequestId, gated: &Gated, outcome: &Outcome, tail: &str) -> String {
    let output = match (outcome, tail) {
        (Outcome::NotRun(_), _) | (_, "") => String::new(),
        _ => format!(" Its output ends:{}", quoted(tail)),
    };
    format!("[fm] The gated command {} {}.{output}", gated.title(id), outcome.words())
}

/// For a request that closed with nothing done. `how` is such as "was denied", and `reason` is the person's.
pub fn unmet(id: RequestId, kind: &Kind, how: &str, reason: &str) -> String {
    let said = if reason.is_empty() { String::new() } else { format!(" The person says:{}", quoted(reason)) };
    match kind {
        Kind::Gated(it) => format!("[fm] The gated command {} {how}, and did not run.{said}", it.title(id)),
        Kind::Secret(it) => format!("[fm] The request {id} for the secret {} {how}.{said}", it.key),
        kind => format!("[fm] Your {} request {id} {how}.{said}", kind.word()),
    }
}

pub fn given(Secret { request, key, sink, fingerprint, .. }: &Secret) -> String {
    let when = sink.order().map_or("", |_| " A task that is running gets it only once it is started again.");
    format!(
        "[fm] The person gave the secret {key} ({request}). It is in {}, with the fingerprint {fingerprint}.{when}",
        sink.place()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_argument_is_shown_so_that_it_can_be_no_other() {
        let argv = ["rm", "", " ", "a b", "a\nb", "a\\nb", "it's", "x\u{202e}\u{a0}'", "$HOME"];
        let gated = Gated { argv: argv.map(String::from).into(), ..Gated::default() };
        assert_eq!(gated.command(), r"rm '' ' ' 'a b' $'a\nb' 'a\nb' 'it'\''s' $'x\u202e\u00a0\'' '$HOME'");
    }
}
