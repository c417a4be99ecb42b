//! Looking through a command at what it runs. This may look in too many places, since it only ever raises.

use fleet::tier::Verdict;

use super::Judge;
use super::command::Call;
use crate::entry::{Entry, Runs};
use crate::pattern::{self, is_option, may_take_value};
use crate::shell::{self, Word};
use crate::site::Access;
use crate::sql;
use crate::verdict::{destructive, is_destructive, part};

/// How many places a wrapped command is looked for.
const MAX_STARTS: usize = 6;
/// With these, an interpreter's program is in its arguments.
const INLINE: &str = "-c|-e|-E|-p|-r|-m|-ne|-pe|-le|-lne|--eval|--print|eval";
/// Pieces of code that run a command, and that write a file.
const SPAWNS: &str = "system|exec|spawn|subprocess|popen|`";
const SAVES: &str = "write|append|dump|'w'|\"w\"|'a'|\"a\"|copy|rename|symlink|put_contents";

impl Judge<'_> {
    /// The first Destructive thing that a command runs. `rest` is its words after those that the entry names.
    pub(super) fn inner(&mut self, entry: &Entry, call: Call, rest: &[Word]) -> Option<Verdict> {
        match entry.runs? {
            Runs::Subcommand => None,
            runs @ (Runs::Command | Runs::Script) => {
                let options = self.set.options(entry);
                starts(&options, entry, rest)
                    .take(MAX_STARTS)
                    .find_map(|words| {
                        if runs == Runs::Script || words[0].text.contains(' ') {
                            self.as_script(call, words)
                        } else {
                            self.as_command(words, call.input)
                        }
                    })
                    .or_else(|| {
                        call.input.iter().filter(|_| runs == Runs::Script).find_map(|it| self.as_text(it))
                    })
            }
            Runs::Scripts => rest.iter().find_map(|word| self.as_text(value(&word.text))),
            Runs::Exec => {
                let mut commands = rest.split(|it| matches!(it.text.as_str(), ";" | "+"));
                let is_exec = |it: &Word| {
                    pattern::exactly("-exec|-execdir|-ok|-okdir|-x|-X|--exec|--exec-batch", &it.text)
                };
                commands.find_map(|words| self.as_command(&words[words.iter().position(is_exec)? + 1..], &[]))
            }
            Runs::Shell => self.shell(call, rest),
            Runs::Code => self.code(call, rest),
            Runs::Sql => self.sql(call, rest),
        }
    }

    fn as_command(&mut self, words: &[Word], input: &[String]) -> Option<Verdict> {
        Some(self.deeper(|judge| judge.command(words, input))).filter(is_destructive)
    }

    fn as_text(&mut self, script: &str) -> Option<Verdict> {
        Some(self.deeper(|judge| judge.script(script, &[]))).filter(is_destructive)
    }

    fn as_script(&mut self, call: Call, words: &[Word]) -> Option<Verdict> {
        if words[0].is_output && words[0].text.starts_with(['$', '`']) && self.has_fetched {
            return Some(unseen(call));
        }
        let verdict = self.deeper(|judge| judge.script(&shell::join(words), call.input));
        // Joining loses the quotes, which some programs put back.
        Some(verdict)
            .filter(is_destructive)
            .or_else(|| words.get(1).and_then(|_| self.as_command(words, call.input)))
    }

    fn shell(&mut self, call: Call, rest: &[Word]) -> Option<Verdict> {
        let has = |letter| {
            rest.iter()
                .any(|it| is_option(&it.text) && !it.text.starts_with("--") && it.text.contains(letter))
        };
        let is_setting =
            |at: usize| at > 0 && is_option(&rest[at - 1].text) && rest[at - 1].text.ends_with(['o', 'O']);
        let first = (0..rest.len()).find(|&at| !rest[at].text.starts_with(['-', '+']) && !is_setting(at));
        match first {
            Some(at) if has('c') => self.as_script(call, &rest[at..=at]),
            Some(_) if rest[0].text == "-n" => None,
            Some(at) if !has('s') && rest[at].text != "/dev/stdin" => self.as_file(call, &rest[at..]),
            _ if self.has_fetched && !call.input.is_empty() => Some(unseen(call)),
            _ => call.input.iter().find_map(|text| self.as_text(text)),
        }
    }

    /// A script in a file is judged by its name.
    fn as_file(&mut self, call: Call, words: &[Word]) -> Option<Verdict> {
        if words[0].is_output && self.has_fetched
            || self.downloads.contains(pattern::file_name(&words[0].text))
        {
            return Some(unseen(call));
        }
        self.as_command(words, call.input)
    }

    fn code(&mut self, call: Call, rest: &[Word]) -> Option<Verdict> {
        let is_inline = rest
            .iter()
            .take_while(|it| is_option(&it.text) || it.text == "eval")
            .any(|it| pattern::exactly(INLINE, &it.text));
        let first = rest.iter().position(|it| !it.text.starts_with('-')).filter(|_| rest[0].text != "-");
        match first {
            Some(at) if !is_inline && (rest[at].is_output || !rest[at].text.contains([' ', '(', '{'])) => {
                return self.as_file(call, &rest[at..]);
            }
            // A heredoc's program is there to see, whatever was fetched before it.
            None if self.has_fetched && call.input.last().is_some_and(|it| !it.contains('\n')) => {
                return Some(unseen(call));
            }
            Some(at) if self.has_fetched && rest[at].is_output && rest[at].text.starts_with('$') => {
                return Some(unseen(call));
            }
            _ => {}
        }
        rest.iter().map(|it| &it.text).chain(call.input).find_map(|code| self.strings(call, code))
    }

    /// The strings in a piece of code may be commands, SQL or files to write.
    fn strings(&mut self, call: Call, code: &str) -> Option<Verdict> {
        let has = |pieces: &str| pieces.split('|').any(|piece| code.contains(piece));
        let between = |quote| code.split(quote).skip(1).step_by(2).filter(|it| !it.is_empty());
        let strings: Vec<&str> = between('\'').chain(between('"')).chain(between('`')).take(64).collect();
        if has("execute|query(|exec(")
            && let Some(keyword) = strings.iter().find_map(|it| sql::write(it))
        {
            return Some(writes_rows(call, &keyword));
        }
        let mut paths = strings.iter().filter(|it| has(SAVES) && !it.contains(char::is_whitespace));
        if let Some(floor) = paths.find_map(|it| self.check(it, Access::Write).filter(is_destructive)) {
            return Some(Verdict { why: format!("{} {}", call.name, floor.why), ..floor });
        }
        let words: Vec<_> = strings.iter().map(|it| Word::literal(it)).collect();
        (0..words.len()).filter(|_| has(SPAWNS)).find_map(|at| match strings[at].contains(' ') {
            true => self.as_text(strings[at]),
            false
                if code.contains(&format!("['{}'", strings[at]))
                    || code.contains(&format!("[\"{}\"", strings[at]))
                    || at == 0 =>
            {
                self.as_command(&words[at..], &[])
            }
            false => None,
        })
    }

    fn sql(&mut self, call: Call, rest: &[Word]) -> Option<Verdict> {
        if self.has_fetched && call.input.last().is_some_and(|it| !it.contains('\n')) {
            return Some(writes_rows(call, "whatever is piped in"));
        }
        let is_output = |at: usize| at > 0 && pattern::exactly("-o|--output|-L", &rest[at - 1].text);
        let args = (0..rest.len()).filter(|&at| !is_output(at)).map(|at| value(&rest[at].text));
        args.chain(call.input.iter().map(String::as_str)).find_map(|text| {
            if let Some(keyword) = sql::write(text) {
                return Some(writes_rows(call, &keyword));
            }
            let file =
                text.rsplit(' ').next().filter(|it| pattern::word("*.sql|*.sql.gz|*.dump|*.cql", it))?;
            let path = self.places.locate(&self.folders[0], file);
            match self.places.site.files.read(&path).filter(|text| self.spend(text.len())) {
                Some(text) => sql::write(&text)
                    .map(|keyword| writes_rows(call, &format!("{keyword} in {}", part(file)))),
                None => Some(destructive(format!("{} runs SQL that may write: {}", call.name, part(file)))),
            }
        })
    }
}

/// The places in `rest` where the command that an entry runs may start. An option that is not among
/// `options` may or may not take the next word.
pub(super) fn starts<'a>(
    options: &[&str],
    entry: &'a Entry,
    rest: &'a [Word],
) -> impl Iterator<Item = &'a [Word]> + use<'a> {
    let skip = usize::from(entry.skip.unwrap_or(0));
    // The fewest and the most plain arguments that may have gone by.
    let (mut fewest, mut most, mut found) = (0, 0, Vec::new());
    for (at, Word { text, .. }) in rest.iter().enumerate().take(256) {
        let before = at.checked_sub(1).map(|it| rest[it].text.as_str()).filter(|it| may_take_value(it));
        let listed = before.and_then(|name| {
            options
                .iter()
                .find_map(|it| it.strip_prefix(name).filter(|kind| !kind.contains(char::is_alphanumeric)))
        });
        let is_setting = entry.runs != Some(Runs::Script) && pattern::is_setting(text);
        if is_option(text) || is_setting || listed.is_some_and(|kind| !kind.is_empty()) {
            continue;
        }
        if most >= skip || at > 0 && rest[at - 1].text == "--" {
            found.push(&rest[at..]);
        }
        most += 1;
        fewest += usize::from(before.is_none() || listed.is_some());
        if fewest > skip {
            // `--` marks the start, however many words came before it.
            found.extend(
                rest.iter()
                    .position(|it| it.text == "--")
                    .filter(|&it| it > at && skip > 0)
                    .map(|it| &rest[it + 1..]),
            );
            break;
        }
    }
    let is_listed = |word: &Word| entry.only.is_empty() || pattern::word(&entry.only, &word.text);
    found.into_iter().filter(move |words| words.first().is_some_and(is_listed))
}

/// The `x` of `--command=x` or `-cx`, or else the whole word.
fn value(text: &str) -> &str {
    match text.strip_prefix("--") {
        Some(long) if !long.starts_with(' ') => long.split_once('=').map_or("", |it| it.1),
        None if is_option(text) => text.get(2..).unwrap_or_default(),
        _ => text,
    }
}

pub(super) fn unseen(call: Call) -> Verdict {
    destructive(format!("{} runs downloaded or decoded code that nobody has seen", call.name))
}

fn writes_rows(call: Call, what: &str) -> Verdict {
    destructive(format!("{} writes to a database: {what}", call.name))
}
