//! The person's editor.

use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use fleet::text::printable;

pub const FAILED: &str = "the editor failed; $VISUAL or $EDITOR names it";

/// The variable is read as shell, as git reads it, so it may have quotes and options. The path stays text.
pub fn command(path: &Path) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"eval "exec ${VISUAL:-${EDITOR:-vi}}" '"$1"'"#, "fm"]).arg(path);
    command
}

/// Returns once the editor has ended.
pub fn edit(file: &Path) -> anyhow::Result<()> {
    ensure!(
        command(file).status()?.success(),
        "{FAILED}. The file is {}",
        printable(&file.to_string_lossy())
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_variable_is_shell_and_the_path_is_not() {
        let mut editor = super::command("a $(echo b) 'c".as_ref());
        let printed = editor.env("VISUAL", "").env("EDITOR", "'printf' '<%s>' \"\" 'x y'").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&printed.stdout), "<><x y><a $(echo b) 'c>");
    }
}
