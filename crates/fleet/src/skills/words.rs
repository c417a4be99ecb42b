//! What the person and the lead are told of skills.

use std::path::Path;

use super::{MAIN_FILE, Offer, Skill, Source};
use crate::request::{Content, Format, Kind, RequestId};
use crate::team::words::{listed, quoted};
use crate::text::{counted, one_line, printable, printable_lines};

pub fn short(commit: &str) -> &str {
    commit.get(..12).unwrap_or(commit)
}

/// Where skills come from, what is in them and what the lint found.
pub fn overview(source: &Source, commit: &str, skills: &[Skill], findings: &[String]) -> String {
    let mut text = format!("Source: {}\nCommit: {commit}\n", printable(&source.to_string()));
    for Skill { name, description, folder, files, .. } in skills {
        let paths: Vec<_> = files.iter().map(|it| &*it.path).collect();
        let count = counted(files.len(), "file");
        text += &format!("\nfm:{name}  {}\n", one_line(description));
        text += &format!("  {count} in /{}: {}\n", printable(folder), printable(&paths.join(", ")));
    }
    text + &lint(findings)
}

pub fn lint(findings: &[String]) -> String {
    match findings {
        [] => "\nThe lint found nothing.\n".into(),
        _ => findings.iter().fold("\nThe lint found:\n".into(), |all, it| all + "  " + &one_line(it) + "\n"),
    }
}

/// Each skill's instructions, whole, and marked so that none of them can pass for ours.
pub fn instructions(skills: &[Skill]) -> String {
    let one = |skill: &Skill| {
        let text = skill.files.first().map(|it| String::from_utf8_lossy(&it.bytes)).unwrap_or_default();
        let lines: String = printable_lines(&text).map(|line| format!("> {line}\n")).collect();
        format!("\n{}/{MAIN_FILE}:\n{lines}", skill.name)
    };
    skills.iter().map(one).collect()
}

pub fn request(offer: Offer, skills: &[Skill], findings: &[String]) -> Content {
    Content {
        summary: one_line(&format!("install {} from {}", listed(&offer.names), offer.source)),
        body: overview(&offer.source, &offer.commit, skills, findings) + &instructions(skills),
        kind: Kind::Skill(Box::new(offer)),
        format: Format::Text,
        notes: Vec::new(),
    }
}

/// `files` is where the files of a skill called NAME would be.
pub fn approved(id: RequestId, offer: &Offer, files: &Path) -> String {
    format!(
        "The person approved {id}. Installed at {}: {}. Agents that start or resume from now on run them with \
         the Skill tool, as fm:NAME. One that is running, as you are, can read {} until then.",
        short(&offer.commit),
        offer.names.join(", "),
        files.join(MAIN_FILE).display(),
    )
}

pub fn denied(id: RequestId, offer: &Offer, reason: &str) -> String {
    format!("The person denied {id}. Not installed: {}.{}", offer.names.join(", "), quoted(reason))
}
