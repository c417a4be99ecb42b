//! One man page for a whole program. clap_mangen writes a page for each command, so this joins their sections.

use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::{descendants, full_name, is_explained, usage};

type Section = fn(&Man, &mut dyn Write) -> io::Result<()>;

pub fn page(program: &Command, see_also: &str) -> Result<String> {
    let man = manual(program.clone());
    let mut page = Roff::new().render();
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        page += &render(&man, section)?;
    }

    let commands = descendants(program);
    if !commands.is_empty() {
        page += ".SH COMMANDS\n";
    }
    for command in commands {
        page += &Roff::new().control("SS", [full_name(command)]).to_roff();
        let man =
            manual(command.clone().mut_args(|arg| if is_explained(&arg) { arg } else { arg.hide(true) }));
        page += &body(&man, Man::render_synopsis_section)?;
        page += ".PP\n";
        page += &body(&man, Man::render_description_section)?;
        page += &body(&man, Man::render_options_section)?;
        page += &notes(command, "PP", []);
    }

    page += &notes(program, "SH", ["NOTES"]);
    page += &Roff::new().control("SH", ["SEE ALSO"]).text([bold(see_also), roman("(1)")]).to_roff();
    Ok(page)
}

/// clap's own usage line shows `--` and repetition, which clap_mangen's leaves out.
fn manual(command: Command) -> Man {
    let (title, usage) = (command.get_name().to_uppercase(), usage(&command));
    // An empty date would vanish from the title line and shift the fields after it.
    Man::new(command.override_usage(usage)).title(title).date(" ").manual("User Commands")
}

/// A section, less the preamble that a page needs only once.
fn render(man: &Man, section: Section) -> Result<String> {
    let mut bytes = Vec::new();
    section(man, &mut bytes)?;
    Ok(String::from_utf8(bytes)?.replacen(&Roff::new().render(), "", 1))
}

/// A section without its headings.
fn body(man: &Man, section: Section) -> Result<String> {
    Ok(render(man, section)?.split_inclusive('\n').filter(|line| !line.starts_with(".SH")).collect())
}

/// What help prints last, with its line breaks kept, after the given request. Empty if there is nothing.
fn notes<const N: usize>(command: &Command, request: &str, args: [&str; N]) -> String {
    let Some(text) = command.get_after_long_help().or(command.get_after_help()) else { return String::new() };
    Roff::new()
        .control(request, args)
        .control("nf", [])
        .text([roman(text.to_string())])
        .control("fi", [])
        .to_roff()
}
