//! A skill's source, then the path and the contents of each file in its commit.

use std::path::{Component, Path};

use fleet::skills::{Entry, Mode, Source, Tree, is_name, words};

use super::{assert_printable, assert_printable_lines};
use crate::input::Input;

struct Commit<'a> {
    entries: Vec<Entry>,
    input: &'a Input,
}

impl Tree for Commit<'_> {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn read(&self, entry: &Entry, max: usize) -> Result<Option<Vec<u8>>, String> {
        Ok(Some(self.input.part(entry.id.parse().unwrap()).to_vec()).filter(|it| it.len() <= max))
    }
}

pub fn check(input: &Input) {
    let source =
        Source::parse(&input.text(0), None).inspect_err(|why| assert_printable(why)).unwrap_or_default();
    assert_printable(&source.url);
    assert!(
        !source.url.starts_with('-') && !source.reference.iter().any(|it| it.starts_with('-')),
        "an option"
    );

    let entry = |at| Entry { path: input.text(at).into(), mode: Mode::Plain, id: (at + 1).to_string() };
    let commit =
        Commit { entries: (1..input.parts().count().min(12)).step_by(2).map(entry).collect(), input };
    let Ok(skills) = claude::skills::gather(&commit, &source).inspect_err(|why| assert_printable(why)) else {
        return;
    };
    for skill in &skills {
        assert!(is_name(&skill.name));
        let mut parts = skill.files.iter().flat_map(|it| Path::new(&it.path).components());
        assert!(
            parts.all(|it| matches!(it, Component::Normal(_))),
            "each file is written below the skill's folder"
        );
    }
    assert_printable_lines(&words::overview(
        &source,
        &"0".repeat(40),
        &skills,
        &tiers::lint::skills(&skills),
    ));
}
