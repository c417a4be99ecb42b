use fleet::skills::{Entry, Mode, Skill, Source, Tree};

use super::{gather, main_file};

/// An entry's id is its text.
struct Files(Vec<Entry>);

impl Tree for Files {
    fn entries(&self) -> &[Entry] {
        &self.0
    }

    fn read(&self, entry: &Entry, max: usize) -> Result<Option<Vec<u8>>, String> {
        Ok((entry.id.len() <= max).then(|| entry.id.clone().into_bytes()))
    }
}

fn skills(source: &str, files: &[(&str, &str)]) -> Result<Vec<Skill>, String> {
    let entry =
        |&(path, text): &(&str, &str)| Entry { path: path.into(), mode: Mode::Plain, id: text.into() };
    gather(&Files(files.iter().map(entry).collect()), &Source::parse(source, None).unwrap())
}

#[test]
fn each_file_belongs_to_the_nearest_skill() {
    let files = [
        (".agents/pdf/SKILL.md", "---\nname: pdf-tools\n---\n"),
        (".claude-plugin/plugin.json", ""),
        (".mcp.json", ""),
        ("SKILL.md", "Plain."),
        ("notes.md", ""),
        ("x/pdf/forms/a.md", ""),
        (
            "x/pdf/skill.MD",
            "\u{feff}\r\n---\r\nname: PDF Tools\r\ndescription: >\r\n  Fills\r\n  forms\r\n---\r\n",
        ),
    ];
    let found = |source| {
        let paths = |it: &Skill| it.files.iter().map(|it| &*it.path).collect::<Vec<_>>().join(" ");
        let line = |it: &Skill| format!("{}: {}: {}", it.name, it.description, paths(it));
        skills(source, &files).map(|all| all.iter().map(line).collect::<Vec<_>>())
    };
    let pdf = "pdf-tools: Fills forms: SKILL.md forms/a.md";
    assert_eq!(found("a/shop").unwrap(), [pdf, "shop: : SKILL.md notes.md"]);
    for source in ["a/shop@pdf", "a/shop@pdf-tools", "a/shop/tree/main/x"] {
        assert_eq!(found(source).unwrap(), [pdf]);
    }
    assert!(found("a/shop@doc").unwrap_err().contains("only shop, pdf-tools"));
    assert!(found("a/shop/tree/main/y").unwrap_err().contains("no SKILL.md"));
}

#[test]
fn paths_that_escape_and_too_much_are_refused() {
    let refusal =
        |files: &[(&str, &str)]| skills("a/b", &[files, &[("s/SKILL.md", "")]].concat()).unwrap_err();
    for path in ["s/../a", "s//etc/a", "s/a/./b", "s/a\nb", "s/a\\b"] {
        assert!(refusal(&[(path, "")]).contains("not a plain path"), "{path}");
    }
    assert!(refusal(&[("s/skill.md", "")]).contains("name of another"));
    assert!(refusal(&[("s/a", &"a".repeat(11 << 20)), ("s/b", &"a".repeat(11 << 20))]).contains("20 MB"));
    assert!(refusal(&[("t/SKILL.md", &"a".repeat(257 << 10))]).contains("256 KB"));
    let long = "a".repeat(250 << 10);
    for (count, path, text, limit) in [
        (1000, "s/#", "", "1000 files"),
        (50, "#/SKILL.md", "", "50 skills"),
        (5, "#/SKILL.md", &long, "1024 KB"),
    ] {
        let paths: Vec<_> = (0..count).map(|it| path.replace('#', &it.to_string())).collect();
        assert!(
            refusal(&paths.iter().map(|it| (&**it, text)).collect::<Vec<_>>()).contains(limit),
            "{limit}"
        );
    }
}

#[test]
fn what_acts_by_itself_is_seen_however_it_is_spelled() {
    for (text, power) in [
        ("---\nallowed-tools: Bash\n---\n", "allowed-tools"),
        ("---\n{\"hook\\x73\": {}}\n---\n", "has hooks"),
        ("---\na: &a {hooks: 1}\n<<: *a\n---\n", "has hooks"),
        ("---\ndescription: when: now\nhooks: 1\n---\n", "not YAML"),
        ("---\nhooks: 1 ---\n", "not YAML"),
        ("Today is !`date`.", "when it is loaded"),
        ("Today is $ARGUMENTS!`date`.", "when it is loaded"),
        ("```!\ndate\n```", "when it is loaded"),
    ] {
        assert!(main_file::read(text).powers.concat().contains(power), "{text}");
    }
    for text in ["---\ndescription: React hooks\n---\nUse `println!` here.", "---\n---\n", "hooks: 1"] {
        assert_eq!(main_file::read(text).powers, [""; 0], "{text}");
    }
}
