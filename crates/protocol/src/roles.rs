//! Role files: the half of an agent's prompt that the person may write.

use std::path::{Path, PathBuf};

use fleet::team::Role;
use fleet::text::printable;

use crate::{Paths, settings_file};

/// It is sent with every request to the model.
const MAX_KB: usize = 64;

/// The file for all projects, or for the one with this main checkout. It need not be there.
pub fn path(paths: &Paths, role: Role, project: Option<&Path>) -> PathBuf {
    let mut folder = paths.settings.with_file_name("roles");
    folder.extend(project.map(|it| it.strip_prefix("/").unwrap_or(it)));
    let usual = folder.join(role.word()).with_extension("md");
    let is_meant =
        |it: &PathBuf| it.file_name().zip(usual.file_name()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    let others = || folder.read_dir().ok()?.flatten().map(|it| it.path()).filter(is_meant).min();
    if usual.exists() { usual } else { others().unwrap_or(usual) }
}

/// The project's own file, or else the one for all, with its text. A blank one is none.
pub fn find(paths: &Paths, role: Role, project: Option<&Path>) -> Result<Option<(PathBuf, String)>, String> {
    for file in project.map(Some).into_iter().chain([None]).map(|it| path(paths, role, it)) {
        let text = read(&file).map_err(|why| {
            format!("{}: {why}; mend or remove that role file", printable(&file.to_string_lossy()))
        })?;
        if !text.trim().is_empty() {
            return Ok(Some((file, text)));
        }
    }
    Ok(None)
}

fn read(file: &Path) -> Result<String, String> {
    let text = settings_file::read(file).map_err(|mistake| mistake.to_string())?.replace("\r\n", "\n");
    if text.len() > MAX_KB << 10 {
        Err(format!("it is over the limit of {MAX_KB} KB"))
    } else if text.contains('\0') {
        Err("it is not plain text in UTF-8".into())
    } else {
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_nearest_file_that_says_something_is_used() {
        let home = tempfile::tempdir().unwrap();
        let (paths, project) = (Paths::under(home.path().into()), Some(Path::new("/src/shop")));
        let found = || find(&paths, Role::Lead, project).map(|it| it.map(|(_, text)| text));
        let own = path(&paths, Role::Lead, project);
        fs::create_dir_all(own.parent().unwrap()).unwrap();
        assert_eq!(found(), Ok(None));
        fs::write(home.path().join("roles/Lead.MD"), "\u{feff}a\r\nb\r\n").unwrap();
        fs::write(&own, " \n").unwrap();
        assert_eq!(found(), Ok(Some("a\nb\n".into())));
        fs::write(&own, "ours").unwrap();
        assert_eq!(found(), Ok(Some("ours".into())));
        for (bytes, why) in [(vec![b'x'; 65 << 10], "limit of 64 KB"), (b"a\0b\0".into(), "not plain text")] {
            fs::write(&own, bytes).unwrap();
            assert!(found().unwrap_err().contains(why));
        }
    }
}
