//! Skills as Claude Code reads them, and the plugin that brings them to an agent.

mod gather;
mod main_file;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use self::gather::gather;

/// It loads a plugin for one session.
pub const OPTION: &str = "--plugin-dir";
/// In a plugin, with its text. The name is what comes before the colon in `fm:NAME`.
pub const MANIFEST: (&str, &str) = (".claude-plugin/plugin.json", r#"{"name":"fm"}"#);
/// In a plugin. Each folder in it is a skill of that name, and may be a link.
pub const FOLDER: &str = "skills";

/// The rule that allows reading all that is in a folder.
pub fn reading_rule(folder: &Path) -> String {
    let escaped = |c| "\\*?[]".contains(c).then_some('\\').into_iter().chain([c]);
    format!("Read(/{}/**)", folder.to_string_lossy().chars().flat_map(escaped).collect::<String>())
}
