//! The README and `docs/`: their commands, settings and links are real.

use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use crate::support::*;

#[derive(Default)]
struct Page {
    path: PathBuf,
    anchors: Vec<String>,
    links: Vec<String>,
    /// Code within a line.
    spans: Vec<String>,
    /// Each with its language.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: PathBuf) -> Page {
        let text = fs::read_to_string(&path).unwrap();
        let (mut page, mut words, mut language) = (Page { path, ..Page::default() }, String::new(), None);
        for event in TextMergeStream::new(Parser::new_ext(&text, Options::ENABLE_TABLES)) {
            match event {
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&words)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string())
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    language = Some(name.into_string())
                }
                Event::Text(text) => match language.take() {
                    Some(language) => page.blocks.push((language, text.into_string())),
                    None => words += &text,
                },
                Event::Code(code) => {
                    words += &code;
                    page.spans.push(code.into_string());
                }
                _ => {}
            }
        }
        page
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter(move |it| it.0 == language).map(|it| &*it.1)
    }

    /// The `fm` commands of its code blocks.
    fn examples(&self) -> Vec<Vec<String>> {
        let typed = self.blocks("console").flat_map(str::lines).filter_map(|it| it.strip_prefix("$ "));
        let lines = self.blocks("sh").flat_map(str::lines).chain(typed);
        lines.flat_map(|it| commands(it).unwrap_or_else(|| panic!("a quote is not closed: {it}"))).collect()
    }
}

/// As GitHub makes them.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

fn commands(line: &str) -> Option<Vec<Vec<String>>> {
    let words = shell_words::split(line).ok()?;
    let parts = words.split(|it| ["|", "&&", "<", ">"].contains(&&**it));
    Some(parts.filter(|it| it.first().is_some_and(|it| it == "fm")).map(<[_]>::to_vec).collect())
}

fn pages() -> Vec<Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let docs = root.join("docs").read_dir().unwrap().map(|it| it.unwrap().path());
    let docs = docs.filter(|it| it.extension().is_some_and(|it| it == "md"));
    [root.join("README.md")].into_iter().chain(docs).map(Page::read).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_to_every_page() {
    let (pages, mut faults) = (pages(), Vec::new());
    for page in &pages {
        for link in page.links.iter().filter(|it| !it.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = |it: &Page| it.path == path && it.anchors.iter().any(|it| it == anchor);
            if !path.exists() || !(anchor.is_empty() || pages.iter().any(has_anchor)) {
                faults.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    let unlisted = pages[1..].iter().filter(|page| !pages[0].links.iter().any(|it| page.path.ends_with(it)));
    faults.extend(unlisted.map(|it| format!("the README lacks {}", it.path.display())));
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_example_is_a_command_line_that_fm_takes() {
    let (mut fm, mut faults, mut count) = (fm::command(), Vec::new(), 0);
    fm.build();
    for page in pages() {
        // In a sentence a command may be cut short, or have a word in capitals for a value.
        let mentions =
            page.spans.iter().filter(|it| !it.contains('…')).filter_map(|it| commands(it)).flatten();
        let examples = page.examples().into_iter().map(|it| (it, true));
        for (words, is_whole) in examples.chain(mentions.map(|it| (it, false))) {
            count += 1;
            // fm takes a host's name off before it reads an id.
            let bare = words.iter().map(|it| it.strip_prefix("box:").unwrap_or(it));
            let Err(error) = fm.try_get_matches_from_mut(bare) else { continue };
            let is_fault = match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => false,
                // Other programs run these, and the command line does not list them.
                ErrorKind::InvalidSubcommand => {
                    !["bridge", "call", "complete", "gated", "hook", "recall", "statusline"]
                        .contains(&&*words[1])
                }
                kind => is_whole || kind == ErrorKind::UnknownArgument,
            };
            faults.extend(is_fault.then(|| format!("{}: {}\n{error}", page.path.display(), words.join(" "))));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 200, "only {count} commands were found");
}

#[test]
fn every_example_of_a_setting_is_read() {
    let (world, mut count) = (world(), 0);
    let file = world.fm_home().join("config.toml");
    for page in pages() {
        let mentions = page.spans.iter().filter_map(|it| commands(it)).flatten();
        for words in page.examples().into_iter().chain(mentions) {
            let args = Vec::from_iter(words[1..].iter().map(String::as_str));
            // A word in capitals stands for any.
            if let ["config", "set", "--project", key, value] | ["config", "set", key, value] = args[..]
                && key.starts_with(char::is_lowercase)
                && (value.is_empty() || !value.chars().all(char::is_uppercase))
            {
                world.ok(&args);
                count += 1;
            }
        }
        for text in page.blocks("toml") {
            world.write(&file, text);
            let output = world.run(&["config", "get"]);
            assert_eq!((output.code, &*output.stderr), (0, ""), "{text}");
        }
        for text in page.blocks("jsonc") {
            world.write(file.with_file_name("tiers.json"), text);
            let output = world.run(&["tier", "--", "ls"]);
            assert_eq!((output.code, &*output.stderr), (0, ""), "{text}");
        }
    }
    assert!(count > 20, "only {count} settings were found");
}
