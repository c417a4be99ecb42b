//! One simple command, by the entries for its program.

use fleet::tier::{Tier, Verdict};

use super::{Judge, MAX_DEPTH, too_much};
use crate::entry::{Args, Entry, Mark, Runs, Writes};
use crate::grammar::{self, Fit, Misfit};
use crate::pattern::{self, Found, file_name, is_option};
use crate::set::Listed;
use crate::shell::{self, Word};
use crate::site::Access;
use crate::verdict::{caution, highest, is_destructive, part, safe};

/// Options that name a file to write, in most programs that have them.
const OUTPUTS: &str =
    "-o|-O|--out|--output|--output-file|--output-document|--outfile|--out-file|of|-fprint|-fprintf|-fls";

/// A command, as its program is given it.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub args: &'a [Word],
    pub input: &'a [String],
}

impl Judge<'_> {
    pub(super) fn deeper(&mut self, judge: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if self.depth == MAX_DEPTH {
            return too_much();
        }
        self.depth += 1;
        let verdict = judge(self);
        self.depth -= 1;
        verdict
    }

    pub(super) fn command(&mut self, words: &[Word], input: &[String]) -> Verdict {
        let size = words.iter().map(|it| &it.text).chain(input).map(|it| 4 + it.len() / 4).sum::<usize>();
        if words.is_empty() || !self.spend(200 + size) {
            return too_much();
        }
        if let [setting, rest @ ..] = words
            && !rest.is_empty()
            && pattern::is_setting(&setting.text)
        {
            let inner = self.deeper(|it| it.command(rest, input));
            return if inner.tier == Tier::Safe {
                caution(format!("sets a variable: {}", part(&setting.text)))
            } else {
                inner
            };
        }
        let name = program_name(&words[0]);
        let call = Call { name: &name, args: &words[1..], input };
        if words[0].text.contains('/') && self.downloads.contains(file_name(&words[0].text)) {
            return super::inner::unseen(call);
        }
        let entries = self.set.commands(&name);
        let (mut fitting, mut unlisted, mut task) = (None, None, None);
        for listed in entries.iter().filter(|it| it.enabled && it.entry.tier == Tier::Safe) {
            match grammar::fit(self.set, listed.entry, words) {
                Ok(fit) => {
                    fitting = Some((listed, fit));
                    break;
                }
                Err(Misfit::Unlisted(why)) => unlisted = unlisted.or(Some(why)),
                Err(Misfit::Task(why)) => task = task.or(Some(why)),
                Err(Misfit::Other) => {}
            }
        }
        let is_ours = fitting.as_ref().is_some_and(|(it, _)| !it.personal);
        // Our options for a wrapper say exactly where the command in it starts.
        let is_exact = is_ours && fitting.as_ref().is_some_and(|(it, _)| it.entry.runs.is_some());
        let found = entries.iter().filter(|it| !is_exact || it.personal);
        let found: Vec<_> =
            found.filter_map(|it| Some((it, pattern::find(it.entry, call.args, input)?))).collect();
        let own = fitting.map(|(listed, fit)| self.fitting(listed.entry, words, &fit, input));

        let knows = |(it, found): &&(&Listed, Found)| {
            it.enabled && !it.entry.is_guess() && knows(it.entry, call, *found)
        };
        let is_known = own.is_some() || unlisted.is_some() || found.iter().any(|it| knows(&it));
        let mut verdicts = Vec::new();
        for &(Listed { entry, enabled, personal }, found) in &found {
            let counts = match entry.tier {
                Tier::Destructive => !(entry.is_guess() && is_known || asks_for_help(call, found)),
                Tier::Caution => *personal || own.is_none() && knows_as(entry, call, found),
                Tier::Safe => false,
            };
            verdicts.extend((*enabled && counts).then(|| describe(entry, call, found)));
            verdicts.extend(self.effects(entry, call, found));
        }
        // In our safe commands these are other options, such as grep's -o.
        if !is_ours && !pattern::word("*grep|rg|ls", &name) {
            verdicts.extend(self.outputs(call));
        }
        let unknown = || {
            caution(unlisted.or(task).unwrap_or_else(|| format!("{} is not a known command", name_of(words))))
        };
        verdicts.push(own.unwrap_or_else(unknown));
        highest(verdicts).unwrap_or_else(too_much)
    }

    /// A command that fits a safe entry is Safe if its files are ordinary, and what it runs is Safe.
    fn fitting(&mut self, entry: &Entry, words: &[Word], fit: &Fit, input: &[String]) -> Verdict {
        let name = shell::join(&words[..entry.command.split(' ').count()]);
        let before = self.folders.clone();
        // Programs differ on whether other paths start from the folder that an option names.
        let mut faults: Vec<_> =
            fit.values.iter().filter_map(|it| self.named_file(it, Access::Read)).collect();
        // An option may name a file to write, such as a report.
        let floor = fit
            .values
            .iter()
            .filter(|it| !it.starts_with('!'))
            .find(|it| self.named_file(it, Access::Write).is_some_and(|it| is_destructive(&it)));
        faults.extend(floor.map(|it| caution(format!("is given a protected file: {}", part(it)))));
        faults.extend(fit.folders.iter().filter_map(|folder| self.enter(folder)));
        let access = if entry.writes.is_some() { Access::Write } else { Access::Read };
        faults.extend(fit.paths.iter().filter_map(|path| self.named_file(path, access)));
        faults.extend(fit.paths.iter().filter_map(|path| match entry.args {
            Some(Args::Trees) => self.links_under(path),
            Some(Args::Sources) => self.fetched(path),
            _ => None,
        }));
        let faults = faults.into_iter().map(|it| Verdict { why: format!("{name} {}", it.why), ..it });
        let own = match entry.runs {
            Some(Runs::Subcommand) => self.deeper(|it| it.command(&[&words[..1], fit.rest].concat(), input)),
            Some(_) => self.deeper(|it| it.command(fit.rest, input)),
            None => safe(reason(&name, entry, "")),
        };
        self.folders = before;
        highest(faults.chain([own])).unwrap_or_else(too_much)
    }

    /// What follows from an entry beside its own tier.
    fn effects(&mut self, entry: &Entry, call: Call, found: Found) -> Vec<Verdict> {
        self.has_fetched |= entry.mark == Some(Mark::Fetches);
        let rest = &call.args[found.end..];
        if entry.mark == Some(Mark::Fetches) {
            let names = rest.iter().map(|it| it.text.as_str()).filter(|it| !is_option(it));
            self.downloads.extend(names.chain(value_of(OUTPUTS, rest)).map(|it| file_name(it).to_owned()));
        }
        let mut verdicts = Vec::new();
        if let Some(writes) = entry.writes {
            verdicts.extend(self.writes(writes, call.name, rest));
        }
        if entry.mark == Some(Mark::Instructions) {
            verdicts.push(self.instructions(call.name, rest.iter().map(|it| it.text.as_str())));
        }
        verdicts.extend(self.inner(entry, call, rest).filter(is_destructive));
        verdicts
    }

    fn writes(&mut self, writes: Writes, name: &str, args: &[Word]) -> Option<Verdict> {
        let mut paths: Vec<_> = args.iter().map(|it| it.text.as_str()).filter(|it| !is_option(it)).collect();
        if let Some(folder) = value_of("-t|--target-directory", args).next().filter(|_| writes != Writes::All)
        {
            paths.retain(|it| *it != folder);
            paths.push(folder);
        }
        let (last, sources) = paths.split_last()?;
        let placed = sources
            .iter()
            .filter(|_| writes != Writes::All)
            .map(|it| format!("{last}/{}", file_name(it.trim_end_matches('/'))));
        let mut targets: Vec<_> = placed.collect();
        let installs = targets.iter().take(1).any(|it| self.places.holds_instructions(&self.folders[0], it));
        if !last.ends_with('/') || writes == Writes::All || sources.is_empty() {
            targets.insert(0, last.to_string());
        }
        targets.extend(sources.iter().filter(|_| writes != Writes::Last).map(|it| it.to_string()));
        let floors = targets.iter().filter_map(|it| self.check(it, Access::Write)).find(is_destructive);
        let floors = floors.map(|it| Verdict { why: format!("{name} {}", it.why), ..it });
        floors.or_else(|| installs.then(|| self.instructions(name, sources.iter().copied())))
    }

    fn outputs(&mut self, call: Call) -> Option<Verdict> {
        let floor = value_of(OUTPUTS, call.args)
            .filter_map(|it| self.check(it, Access::Write))
            .find(is_destructive)?;
        Some(Verdict { why: format!("{} {}", call.name, floor.why), ..floor })
    }
}

/// `rm` for `/bin/RM` and `$(which rm)`, and `prisma` for `prisma@latest`.
fn program_name(word: &Word) -> String {
    let last = || word.text.trim_end_matches([')', '`']).rsplit(' ').next().unwrap_or_default();
    let path = if word.is_output { last() } else { &word.text };
    file_name(path).split('@').next().unwrap_or_default().to_ascii_lowercase()
}

/// The program, and what looks like its subcommand.
fn name_of(words: &[Word]) -> String {
    let is_name =
        |word: &&Word| word.text.starts_with(char::is_alphabetic) && !word.text.contains([' ', '/', '.']);
    part(&shell::join(&words[..1 + words[1..].iter().take(2).take_while(is_name).count()]))
}

/// Whether an entry that was found says what the command is, so that no guess is needed.
fn knows(entry: &Entry, call: Call, found: Found) -> bool {
    entry.tier != Tier::Safe && entry.runs != Some(Runs::Subcommand) && knows_as(entry, call, found)
}

/// One that runs only some programs says nothing of its other uses.
fn knows_as(entry: &Entry, call: Call, found: Found) -> bool {
    entry.only.is_empty() || super::inner::starts(&[], entry, &call.args[found.end..]).next().is_some()
}

fn asks_for_help(call: Call, found: Found) -> bool {
    call.args[found.end..].iter().map(|it| &it.text).eq(["--help"])
}

fn value_of<'a>(options: &'static str, args: &'a [Word]) -> impl Iterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(at, arg)| match arg.text.split_once('=') {
        Some((name, value)) => pattern::exactly(options, name).then_some(value),
        None => args.get(at + 1).filter(|_| pattern::exactly(options, &arg.text)).map(|it| it.text.as_str()),
    })
}

/// Such as "git push --force overwrites history on the remote: origin main".
fn describe(entry: &Entry, call: Call, found: Found) -> Verdict {
    let args = || call.args.iter().map(|it| it.text.as_str()).enumerate();
    let name: Vec<_> =
        [call.name].into_iter().chain(args().filter(|it| found.names(it.0)).map(|it| it.1)).collect();
    let objects = args().skip(found.end).filter(|&(at, text)| !found.names(at) && !is_option(text));
    let objects: Vec<_> = objects.map(|it| it.1).take(8).collect();
    Verdict { tier: entry.tier, why: reason(&part(&name.join(" ")), entry, &part(&objects.join(" "))) }
}

pub(super) fn reason(name: &str, entry: &Entry, object: &str) -> String {
    let colon = if object.is_empty() { "" } else { ": " };
    match entry.why.as_str() {
        "" => format!("{name} is {} by the entry {}{colon}{object}", entry.tier.word(), entry.id),
        why => format!("{name} {why}{colon}{object}"),
    }
}
