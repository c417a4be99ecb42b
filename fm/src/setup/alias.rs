//! The `claude` alias: a marked block in a shell's start-up file. Such files are handled as bytes, since a
//! shell reads any encoding that ASCII is part of.

use std::ops::Range;
use std::path::Path;

use anyhow::{bail, ensure};
use serde::{Deserialize, Serialize};

const BEGIN: &str = "# >>> added by fm init >>>";
const END: &str = "# <<< added by fm init <<<";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    pub const ALL: [Shell; 3] = [Shell::Bash, Shell::Zsh, Shell::Fish];

    pub fn from_env() -> Option<Shell> {
        match Path::new(&std::env::var_os("SHELL")?).file_name()?.to_str()? {
            "bash" => Some(Shell::Bash),
            "zsh" => Some(Shell::Zsh),
            "fish" => Some(Shell::Fish),
            _ => None,
        }
    }

    /// Once fm is gone, `claude` is the plain one again.
    fn block(self, fm: &str) -> String {
        let body = if self == Shell::Fish {
            let fm = format!("'{}'", fm.replace('\\', "\\\\").replace('\'', "\\'"));
            format!("if test -x {fm}\n    function claude\n        {fm} claude $argv\n    end\nend")
        } else {
            let fm = shell_words::quote(fm);
            let command = format!("{fm} claude");
            format!("if [ -x {fm} ]; then\n    alias claude={}\nfi", shell_words::quote(&command))
        };
        format!("{BEGIN}\n{body}\n{END}\n")
    }
}

/// The file with the block at its end, or brought up to date wherever the person has put it.
pub fn add(file: &[u8], shell: Shell, fm: &str) -> anyhow::Result<Vec<u8>> {
    let block = shell.block(fm);
    if let Some(old) = find_block(file)? {
        return Ok([&file[..old.start], block.as_bytes(), &remove(&file[old.end..])?].concat());
    }
    ensure!(!file.contains(&0), "it is not text that a shell can read; save it as UTF-8");
    ensure!(
        shell == Shell::Fish || !lines(file).next().is_some_and(|line| line.ends_with(b"\r\n")),
        "it has Windows line ends, which the shell misreads; save it with LF"
    );
    if let Some(index) = lines(file).position(defines_claude) {
        bail!(
            "line {} defines claude already; remove that, and keep what it runs with \
             `fm config set claude.command COMMAND`",
            index + 1
        );
    }
    // The blank line also ends a last line that a backslash continues.
    let gap = match file.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    Ok([file, gap.as_bytes(), block.as_bytes()].concat())
}

/// The file without the block, or the blank line before it.
pub fn remove(file: &[u8]) -> anyhow::Result<Vec<u8>> {
    let mut file = file.to_vec();
    while let Some(block) = find_block(&file)? {
        let has_gap = file[..block.start].ends_with(b"\n\n");
        file.drain(block.start - usize::from(has_gap)..block.end);
    }
    Ok(file)
}

fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    file.split_inclusive(|&byte| byte == b'\n')
}

fn find_block(file: &[u8]) -> anyhow::Result<Option<Range<usize>>> {
    let (mut start, mut at) = (None, 0);
    for line in lines(file) {
        let is = |marker: &str| line.trim_ascii() == marker.as_bytes();
        match start {
            None if is(BEGIN) => start = Some(at),
            Some(start) if is(END) => return Ok(Some(start..at + line.len())),
            Some(_) if is(BEGIN) => break,
            _ => {}
        }
        at += line.len();
    }
    ensure!(start.is_none(), "\"{BEGIN}\" has no \"{END}\" after it; delete what is left of that block");
    Ok(None)
}

/// Whether a line starts the person's own alias, function or abbreviation, which ours would hide.
fn defines_claude(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let mut words = line.trim_start_matches('\u{feff}').split_whitespace().filter(|it| !it.starts_with('-'));
    match (words.next(), words.next()) {
        (Some("alias" | "function" | "abbr"), Some(name)) => {
            name.split(['=', '(', ';']).next() == Some("claude")
        }
        (Some(first), second) => {
            first.starts_with("claude()")
                || first == "claude" && second.is_some_and(|it| it.starts_with("()"))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_updated_where_it_is_and_removed_from_there() {
        let with = |fm| [&add(b"# caf\xe9\n", Shell::Zsh, fm).unwrap()[..], b"later\n"].concat();
        assert_eq!(add(&with("/old/fm"), Shell::Zsh, "/new/fm").unwrap(), with("/new/fm"));
        assert_eq!(remove(&with("/old/fm")).unwrap(), b"# caf\xe9\nlater\n");
    }

    #[test]
    fn a_block_without_its_end_takes_nothing_with_it() {
        let file = format!("{BEGIN}\nmine\n{}", Shell::Bash.block("/fm"));
        assert!(remove(file.as_bytes()).is_err() && add(file.as_bytes(), Shell::Bash, "/fm").is_err());
    }

    #[test]
    fn a_file_that_the_shell_would_misread_is_refused() {
        for file in [&b"if true; then :\r\nfi\r\n"[..], b"\xff\xfe#\0"] {
            assert!(add(file, Shell::Bash, "/fm").unwrap_err().to_string().contains("save it"));
        }
    }

    #[test]
    fn the_persons_own_claude_is_not_hidden() {
        for line in ["alias claude='x'", " alias claude x", "claude() {", "claude () {", "abbr -a claude x"] {
            assert!(defines_claude(line.as_bytes()), "{line}");
        }
        for line in ["# alias claude=x", "alias c=claude", "alias claude2=x", "claude --version", ""] {
            assert!(!defines_claude(line.as_bytes()), "{line}");
        }
    }
}
